"""Ask-or-tell tactics and tests on bandit logs, with simulated students.

python benchmarks/tactics.py [--worlds 1000] [--data DATA/policies]
python benchmarks/tactics.py --mixed [--worlds 1000]
"""

import argparse
import time
from pathlib import Path

import numpy as np
from scipy import stats
from scipy.special import ndtr

from tutorloop.policies import files, mdp, offpolicy, tactics

NAMES = [f"f{at}" for at in range(18)]


def world(seed, students, effect, skills=1):
    random, shape = np.random.default_rng(seed), (students, skills, 20)
    moderator, ability = random.integers(14), random.normal(size=(students, 1))
    features, asked = random.normal(size=(*shape, 18)), random.random(shape) < 0.5
    features[..., 14:] += ability[..., None, None]
    match = np.where(asked == (features[..., moderator] > 0), 1, -1).mean(2)
    before = np.clip(0.45 + 0.12 * ability + random.normal(0, 0.05, shape[:2]), 0, 1)
    after = np.clip(before + 0.15 + effect * match + random.normal(0, 0.08, shape[:2]), 0, 1)
    student, skill, _ = (axis.ravel() for axis in np.indices(shape))
    columns = (
        student,
        skill,
        asked.ravel(),
        np.full(asked.size, 0.5),
        before.repeat(20),
        after.repeat(20),
    )
    return tactics.Steps(
        *columns, features.reshape(-1, 18), [*map(str, range(skills))], NAMES
    ), NAMES[moderator]


def value(tactic, moderator):
    """Exactly, for independent normal features. Only the moderator's side of zero matters."""
    total = 0
    for rule in tactic.rules:
        chance, lean = 1, 0
        for condition in rule.when:
            cut, side = condition.threshold, 1 if condition.above else -1
            if condition.feature == moderator:
                lean = side * ndtr(-abs(cut))
            else:
                chance *= ndtr(-side * cut / (2**0.5 if int(condition.feature[1:]) > 13 else 1))
        total += chance * lean * {"ask": 1, "tell": -1, "either": 0}[rule.action]
    return total


def measure(name, method, worlds, students, effect, skills=1):
    values, adopted = [], []
    for seed in range(1000, 1000 + worlds):
        steps, moderator = world(seed, students, effect, skills)
        found = method(steps).values()
        values.append(np.mean([value(tactic, moderator) for tactic in found]))
        adopted.append(any(tactic.adopted for tactic in found))
    print(
        f"{name}, {students} students, {skills} skills, effect {effect}: value"
        f" {np.mean(values):.3f}, adopted {np.mean(adopted):.1%}",
        flush=True,
    )


def mixed_world(seed, skills):
    """Each skill is (students, effect, moderator). A negative effect favours the opposite rule."""
    random, columns = np.random.default_rng(seed), []
    ability = random.normal(size=max(students for students, _, _ in skills))
    for skill, (students, effect, moderator) in enumerate(skills):
        features = random.normal(size=(students, 20, 18))
        features[..., 14:] += ability[:students, None, None]
        asked = random.random((students, 20)) < 0.5
        match = np.where(asked == (features[..., moderator] > 0), 1, -1).mean(1)
        before = np.clip(0.45 + 0.12 * ability[:students] + random.normal(0, 0.05, students), 0, 1)
        after = np.clip(before + 0.15 + effect * match + random.normal(0, 0.08, students), 0, 1)
        columns.append(
            (
                np.arange(students).repeat(20),
                np.full(asked.size, skill),
                asked.ravel(),
                np.full(asked.size, 0.5),
                before.repeat(20),
                after.repeat(20),
                features.reshape(-1, 18),
            )
        )
    joined = map(np.concatenate, zip(*columns, strict=True))
    return tactics.Steps(*joined, [*map(str, range(len(skills)))], NAMES)


def alike(skills, students, effect=0.1, moderator=0):
    return [(students, effect, moderator)] * skills


def some_helped(helped, skills, students, effect=0.1):
    return alike(helped, students, effect) + alike(skills - helped, students, 0)


def mixed_worlds():
    shares = [(n, 40) for n in (1, 2, 5, 10, 20, 30, 39, 40)] + [(n, 8) for n in (2, 4, 7, 8)]
    for helped, skills in shares:
        for students in (24, 64, 300, 1800):
            yield (
                f"{helped} of {skills}, {students} students",
                some_helped(helped, skills, students),
            )
    for helped, skills in ((10, 40), (4, 8), (8, 8)):
        for students in (64, 300):
            name = f"{helped} of {skills}, {students} students, half the effect"
            yield name, some_helped(helped, skills, students, 0.05)
    yield "4 of 600 students helped, 4 of 24 not", alike(4, 600) + alike(4, 24, 0)
    yield "4 of 24 students helped, 4 of 600 not", alike(4, 24) + alike(4, 600, 0)
    yield "1 of 1800 students helped, 20 of 30 not", alike(1, 1800) + alike(20, 30, 0)
    for n in (64, 300):
        yield (
            f"effects of 0.05 to 0.15, {n} students",
            [(n, e, 0) for e in np.linspace(0.05, 0.15, 8)],
        )
        yield (
            f"8, 8 by another rule, 8 not, {n} students",
            some_helped(8, 16, n) + alike(8, n, 0.1, 1),
        )
        yield (
            f"8, 8 by the opposite, 8 not, {n} students",
            some_helped(8, 16, n) + alike(8, n, -0.1),
        )
        yield f"7, and 1 by the opposite, {n} students", alike(7, n) + alike(1, n, -0.1)


def measure_mixed(method, worlds, skills, first_seed=7000):
    """Of helped skills, those given a rule that helps. Of the rest, those given any rule."""
    effects, adopted, helps = np.array([effect for _, effect, _ in skills]), [], []
    for seed in range(first_seed, first_seed + worlds):
        found = method(mixed_world(seed, skills)).values()
        adopted.append([tactic.adopted for tactic in found])
        values = [value(t, NAMES[at]) for t, (_, _, at) in zip(found, skills, strict=True)]
        helps.append(effects * values > 0)
    adopted, helps = np.array(adopted), np.array(helps)
    unhelped = f"{adopted[:, effects == 0].mean():.1%}" if 0 in effects else "none"
    wrong = (adopted & ~helps).sum() / max(adopted.sum(), 1)
    return f"helped {helps[:, effects != 0].mean():.1%}, unhelped {unhelped}, wrong {wrong:.1%}"


def mixed(worlds):
    """`wrong` is the share of all adopted rules that do not help their skill."""
    for name, skills in mixed_worlds():
        # Large worlds are slow, and vary little.
        runs = max(worlds * 100 // max(sum(students for students, _, _ in skills), 500), 3)
        print(f"{name}, {runs} worlds: {measure_mixed(tactics.induce, runs, skills)}", flush=True)
    for helped, skills, students in ((10, 40, 300), (4, 8, 300), (7, 8, 300), (8, 8, 64)):
        runs = max(worlds * 50 // (skills * students), 3)
        found = measure_mixed(tactics.induce_live, runs, some_helped(helped, skills, students))
        print(
            f"live, {helped} of {skills}, {students} students, {runs} worlds: {found}", flush=True
        )


def null_bandit(seed, size=400):
    """Thompson sampling between two actions that are the same."""
    random, counts, sums, rows = np.random.default_rng(seed), [1, 1], [0, 0], []
    for draw, reward in zip(random.random(size), random.normal(size=size), strict=True):
        gap = (sums[1] / counts[1] - sums[0] / counts[0]) / (1 / counts[0] + 1 / counts[1]) ** 0.5
        chance = min(max(ndtr(gap), 0.002), 0.998)
        action = int(draw < chance)
        counts[action], sums[action] = counts[action] + 1, sums[action] + reward
        rows.append((action, reward, 1 - chance, chance))
    table = np.array(rows)
    action, chances = table[:, 0].astype(int), table[:, 2:]
    own = chances[np.arange(size), action]
    return offpolicy.Decisions(
        np.arange(size), action * 0, action, table[:, 1], own, table[:, :0], "ab", chances
    )


def false_positives(worlds):
    plain, ours = [], []
    for log in map(null_bandit, range(worlds)):
        plain.append(
            stats.ttest_ind(*(log.reward[log.action == at] for at in (0, 1))).pvalue < 0.05
        )
        if found := offpolicy.compare_actions(log, 0, 1):
            ours.append(found[1] < 0.05)
    print(
        f"False positives on a bandit's log: t-test {np.mean(plain):.1%}; ours"
        f" {np.mean(ours):.1%} of the {len(ours) / worlds:.0%} that it answers"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--worlds", type=int, default=1000)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--mixed", action="store_true", help="only worlds whose skills differ")
    given = parser.parse_args()
    if given.mixed:
        mixed(given.worlds)
        parser.exit()
    if given.data:
        moves, table, names = files.read_episodes(given.data / "deep_thought.csv.gz")
        start = time.perf_counter()
        chosen = mdp.select_features(moves, table, 8)
        print(
            [(names[at], round(worth, 6)) for at, worth in chosen],
            f"{time.perf_counter() - start:.2f} s",
        )
    for students, effect in ((300, 0.1), (64, 0.1), (300, 0)):
        measure("default", tactics.induce, given.worlds, students, effect)
        measure("greedy-ecr", mdp.greedy_ecr, given.worlds // 4, students, effect)
    for effect in (0.1, 0):
        measure("default", tactics.induce, given.worlds // 2, 64, effect, skills=8)
    measure("live", tactics.induce_live, given.worlds // 2, 300, 0.1)
    measure("live, every refit", tactics.induce_live, given.worlds // 2, 1800, 0)
    false_positives(4 * given.worlds)
