"""Writes a study's report, as HTML for a page or for a file of its own."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from tutorloop.display import charts
from tutorloop.display.reports import Html, element, folded, table
from tutorloop.errors import InputError
from tutorloop.policies import offpolicy
from tutorloop.studies.analysis import Results, analyse
from tutorloop.studies.participants import Participants, meaning

_TITLES = {
    "minutes": "Minutes of study",
    "dropped_out": "Drop-out",
    "local_reward": "Reward for each lesson",
    "global_reward": "Reward for the whole course",
}
_POLICIES = {
    "uniform": "At random",
    "constant": "The best action for each lesson",
    "regression": "Regression on the pre-test",
    "lasso": "Lasso on all that is known",
}


def interval(found: Mapping[str, float | None], form: str = ".3g", key: str = "value") -> str:
    if found[key] is None:
        return "–"
    ends = "" if found["low"] is None else f" ({found['low']:{form}} to {found['high']:{form}})"
    return f"{found[key]:{form}}{ends}"


def _p(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def sections(data: Participants, log: offpolicy.Decisions | None = None) -> Iterator[Html]:
    found = analyse(data)
    score = ".1%" if data.out_of == 1 else ".4g"
    unit = "Classes were assigned, so each counts once." if found["assigned_by"] == "class" else ""
    counted = "Everyone is counted in the condition that they were assigned."
    yield element("p", f"{counted} Brackets hold 95% intervals. {unit}")
    yield element("h2", "Who took part")
    if data.flow:
        yield table("Before assignment", ["Stage", "Students"], data.flow)
    stages = ([stage, *counts.values()] for stage, counts in found["flow"].items())
    yield table("After assignment", ["Stage", *data.conditions], stages)
    yield from _learning(found, score)
    for name, title in _TITLES.items():
        yield from _measure(title, found[name], ".0%" if name == "dropped_out" else ".1f")
    if any(row["asked"] + row["told"] for row in found["ask_tell_ratio"].values()):
        yield element("h2", "Asking and telling")
        rows = (
            [name, int(r["asked"]), int(r["told"]), f"{r['ratio']:.2f}" if r["told"] else "–"]
            for name, r in found["ask_tell_ratio"].items()
        )
        yield table("Asking and telling", ["Condition", "Asked", "Told", "Ratio"], rows)
    yield from _survey(data, found)
    if log:
        yield element("h2", "Other ways of pacing")
        yield from policies(log)
    yield element("h2", "Codebook")
    yield table("Codebook", ["Column", "Meaning"], ((name, meaning(name)) for name in data.columns))


def _learning(found: Results, score: str) -> Iterator[Html]:
    yield from _measure("Post-test", found["posttest"], score)
    if found["posttest"]["test"]:
        yield element(
            "p",
            "That difference is adjusted for the pre-test (ANCOVA), as the delayed one is."
            " It is the main test. The others are not corrected for their number.",
        )
    checks = (
        ("if_missing_gained_nothing", "If those with no post-test gained nothing"),
        ("without_rushed", "Without those who rushed"),
    )
    for name, title in checks:
        if (test := found[name]["test"]) and test != found["posttest"]["test"]:
            yield element("h3", title)
            yield _contrasts(title, test, score)
    if both := found.get("crossover"):
        first, second = found["conditions"]
        yield element(
            "p",
            f"Among the {both['n']} who took both, the gain under {second} less that under"
            f" {first} was {interval(both, score)}. That assumes that neither changes how"
            " much the other then teaches.",
        )
    yield from _measure("Pre-test", found["pretest"], score)
    yield from _measure("Proportional learning gain", found["learning_gain"], ".0%")
    if perfect := found["perfect_pretests"]:
        yield element(
            "p",
            f"Perfect pre-tests: {perfect}. Those students had nothing to gain, so they are"
            " left out here, but not from the ANCOVA.",
        )
    if found["skills"]:
        yield element("h3", "By skill")
        rows = []
        for skill, result in found["skills"].items():
            gains = (interval(mean, ".0%") for mean in result["means"].values())
            rows.append([skill, *gains, _p(result["test"]["p"]) if result["test"] else "–"])
        yield table("Gain by skill", ["Skill", *found["conditions"], "ANCOVA p"], rows)
    yield from _measure("Delayed post-test", found["delayed"], score)


def _measure(title: str, found: Results, form: str, level: str = "h2") -> Iterator[Html]:
    means = {name: mean for name, mean in found["means"].items() if mean["n"]}
    if not means:
        return
    yield element(level, title)
    points = [(name, m["value"], m["low"], m["high"]) for name, m in means.items()]
    yield Html(charts.intervals(points, form, f"{title}, which the table below gives"))
    rows = ([name, mean["n"], interval(mean, form)] for name, mean in means.items())
    yield table(f"{title}: means", ["Condition", "Students", "Mean"], rows)
    test = found["test"]
    yield _contrasts(title, test, form) if test else element("p", "There is too little to compare.")


def _contrasts(title: str, test: Results, form: str) -> Html:
    rows = (
        [name, interval(c, form, "effect"), interval(c["size"], ".2f"), _p(c["p"])]
        for name, c in test["contrasts"].items()
    )
    header = [f"Against {test['against']}", "Difference", "Hedges' g", "p"]
    overall = "F({}, {}) = {:.2f}, p: {}".format(*test["freedom"], test["f"], _p(test["p"]))
    footnote = element("p", element("small", overall))
    return Html(table(f"{title}: differences", header, rows) + footnote)


def _survey(data: Participants, found: Results) -> Iterator[Html]:
    if found["agree"] or found["choice"] or data.named("open:"):
        yield element("h2", "Preferences")
    for text, result in found["agree"].items():
        yield from _measure(f"“{text}” (1 to 5)", result, ".2f", "h3")
    for text, counts in found["choice"].items():
        options = sorted({option for tally in counts.values() for option in tally})
        yield element("h3", text)
        rows = ([option, *(tally[option] for tally in counts.values())] for option in options)
        yield table(text, ["Option", *counts], rows)
    for text in data.named("open:"):
        answers = zip(data["condition"], data[f"open:{text}"], strict=True)
        said = sorted((condition, words) for condition, words in answers if words)
        yield folded(f"{text} ({len(said)})", table(text, ["Condition", "Answer"], said))


def policies(log: offpolicy.Decisions) -> Iterator[Html]:
    """Reports what other policies would have earned, and how the actions compare."""
    rows = []
    for policy, name in _POLICIES.items():
        try:
            result = offpolicy.evaluate(log, offpolicy.target_chances(log, policy))
            estimates = (interval(e._asdict(), ".0f") if e else "–" for e in result[:4])
            rows.append([name, *estimates, f"{result.effective_sample_size:.0f}"])
        except InputError as refusal:
            rows.append([name, Html(f'<td colspan="5">{element("small", refusal)}</td>')])
    yield element(
        "p",
        "The reward for each lesson that they would have earned. Those that are learned are"
        " scored on students that they were not fitted on.",
    )
    methods = ["Replay", "Inverse propensity", "Self-normalised", "Doubly robust"]
    yield table("Other policies", ["Policy", *methods, "Effective sample size"], rows)
    compared = [
        [f"{log.actions[a]}, less {log.actions[b]}", interval(r[0]._asdict(), ".0f"), _p(r[1])]
        for a, b in combinations(range(len(log.actions)), 2)
        if (r := offpolicy.compare_actions(log, a, b))
    ]
    if compared:
        yield table("Actions", ["Actions", "Difference in reward", "p"], compared)
