"""Regret and speed of pacing policies on simulated students, beside Vowpal Wabbit and MABWiser.

    pip install vowpalwabbit mabwiser
    python benchmarks/pacing.py [--worlds 40] [--first 1000] [--no-peers] [--method NAME]

Every policy meets the same students. Each peer is shown at the best of several settings.
`PacingBandit` fits and chooses with the code that the server runs.
"""

import argparse
import time
from random import Random

import numpy as np

from tutorloop.policies import PACING_POLICIES, PacingBandit

LESSONS, STUDENTS, WARM = 11, 240, 30
SCENARIOS = ("shared", "lesson", "rough", "threshold")
FACTORS = np.array([[1, 1], [1, 0], [0, 1], [0, 0]])
Z = (np.arange(7) - 3) / 2


def world(scenario, random):
    """Log odds and log seconds, by lesson, score and action."""
    normal, cells = random.normal, np.zeros((LESSONS, 7, 4))
    odds = cells + normal(0.3, 0.6, (LESSONS, 1, 1)) + 0.5 * Z[:, None]
    logs = cells + normal(np.log(60), 0.3, (LESSONS, 1, 1)) - 0.1 * Z[:, None]
    if scenario == "rough":
        bands = [0, 0, 1, 1, 1, 2, 2]
        return odds + normal(0, 0.7, (LESSONS, 3, 4))[:, bands], logs + normal(
            0, 0.25, (LESSONS, 3, 4)
        )[:, bands]
    if (
        scenario == "threshold"
    ):  # of another shape: either kind of teaching will do, below some score
        needs = np.arange(7) < random.integers(1, 7, (LESSONS, 1))
        return odds - 2.0 * needs[..., None] * (FACTORS.sum(1) == 0), logs + (
            normal(0.3, 0.15, (LESSONS, 2)) @ FACTORS.T
        )[:, None]
    if scenario == "shared":
        spec = ((0.8, 0.6, 0.3), (-0.2, 0.2, 0.1), (0.35, 0.1, 0.1))
        effects = [normal(m, s, 2) + normal(0, d, (LESSONS, 2)) for m, s, d in spec]
    else:
        effects = [normal(m, s, (LESSONS, 2)) for m, s in ((0.8, 0.9), (0, 0.4), (0.35, 0.2))]
    gain, slope, cost = ((effect @ FACTORS.T)[:, None] for effect in effects)
    return odds + gain + slope * Z[:, None], logs + cost


def play(make, scenario, seed):
    """Regret per decision after the warm start, and seconds per decision with its update."""
    random = np.random.default_rng(seed)
    odds, logs = world(scenario, random)
    nodes, weights = np.polynomial.hermite_e.hermegauss(21)
    right = (weights / (1 + np.exp(-odds[..., None] - 0.8 * nodes))).sum(-1) / weights.sum()
    tail = np.exp(np.clip(0.45 * random.standard_t(4, 100_000), -2.5, 2.5)).mean() * np.exp(0.08)
    value = 150 * right - np.exp(logs) * tail
    policy, regret, spent = make(seed), 0, 0
    for student in range(STUDENTS):
        score, ability, pace = int(random.integers(7)), random.normal(0, 0.8), random.normal(0, 0.4)
        luck = random.logistic(size=(LESSONS, 1)) < odds[:, score] + ability
        delays = np.clip(0.45 * random.standard_t(4, (LESSONS, 1)), -2.5, 2.5)
        results = zip(luck.tolist(), np.exp(logs[:, score] + pace + delays).tolist(), strict=True)
        for lesson, (correct, seconds) in enumerate(results):
            start = time.perf_counter()
            action = policy(student, lesson, score, correct, seconds)
            spent += time.perf_counter() - start
            regret += (student >= WARM) * (
                value[lesson, score].max() - value[lesson, score, action]
            )
    return regret / (STUDENTS - WARM) / LESSONS, spent / STUDENTS / LESSONS


def ours(method, warm_start=WARM):
    def make(seed):
        bandit = PacingBandit(range(LESSONS), seed=seed, method=method, warm_start=warm_start)

        def policy(student, lesson, score, correct, seconds):
            decision = bandit.choose(student, lesson, score / 6)
            action = 3 - 2 * decision.explain - decision.practice
            bandit.observe(decision, correct=correct[action], seconds=seconds[action])
            return action

        return policy

    return make


def wabbit(scale):
    from vowpalwabbit import Workspace

    def make(seed):
        options = (
            f"--cb_explore_adf --squarecb --gamma_scale {scale} -q la -q za --cubic lza --quiet"
        )
        model, random = Workspace(options), Random(seed)
        arms = [f"|a one e:{e - 0.5} p:{p - 0.5}" for e, p in FACTORS]

        def policy(student, lesson, score, correct, seconds):
            lines = [f"shared |l l{lesson} all |z z:{(score - 3) / 2}", *arms]
            odds = [0.25] * 4 if student < WARM else model.predict(lines)
            action = random.choices(range(4), odds)[0]
            cost = (seconds[action] - 150 * correct[action]) / 150
            lines[action + 1] = f"0:{cost}:{odds[action]} {arms[action]}"
            model.learn(lines)
            return action

        return policy

    return make


def linucb(alpha):
    from mabwiser.mab import MAB, LearningPolicy

    def make(seed):
        models = [
            MAB([0, 1, 2, 3], LearningPolicy.LinUCB(alpha), seed=seed) for _ in range(LESSONS)
        ]
        random = Random(seed)

        def policy(student, lesson, score, correct, seconds):
            context = np.array([[1, (score - 3) / 2]])
            action = random.randrange(4) if student < WARM else models[lesson].predict(context)
            reward = (150 * correct[action] - seconds[action]) / 150
            models[lesson].partial_fit(np.array([action]), np.array([reward]), context)
            return action

        return policy

    return make


def measure(name, makers, seeds):
    tables = [
        np.array([[play(make, s, seed) for seed in seeds] for s in SCENARIOS]) for make in makers
    ]
    best = min(tables, key=lambda table: table[:3, :, 0].mean())
    regrets = ", ".join(
        f"{s} {r:.1f}" for s, r in zip(SCENARIOS, best[..., 0].mean(1), strict=True)
    )
    print(
        f"{name}: {regrets}; first three {best[:3, :, 0].mean():.2f};"
        f" {1e6 * best[..., 1].mean():.0f} µs",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--worlds", type=int, default=40)
    parser.add_argument("--first", type=int, default=1000, help="Tuning used seeds below 100.")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--method", action="append", choices=[*PACING_POLICIES])
    given = parser.parse_args()
    seeds = range(given.first, given.first + given.worlds)
    for method in given.method or ("uniform", "paper", "default"):
        measure(method, [ours(method)], seeds)
    if not given.method:
        measure("default with no warm start, as in a class", [ours("default", 0)], seeds)
    if not given.no_peers:
        measure("Vowpal Wabbit SquareCB", [wabbit(scale) for scale in (10, 100, 1000)], seeds)
        measure("MABWiser LinUCB", [linucb(alpha) for alpha in (0.3, 0.7)], seeds)
