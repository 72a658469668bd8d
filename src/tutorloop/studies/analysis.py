"""Works out all that a study's report says, analysing students as they were assigned."""

from collections import Counter
from typing import Any

import numpy as np

from tutorloop.files.model_files import Array
from tutorloop.studies import stats
from tutorloop.studies.participants import Participants

MEASURES = ("minutes", "dropped_out", "local_reward", "global_reward")
Results = dict[str, Any]


def analyse(data: Participants) -> Results:
    before, after = data["pretest"], data["posttest"]
    gains = stats.learning_gain(before, after, data.out_of or np.nan)
    missing = np.isnan(after) & ~_is_unmarked(data, "posttest")
    found: Results = {
        "conditions": data.conditions,
        "assigned_by": "student" if data.clusters is None else "class",
        "flow": _flow(data),
        "pretest": _measure(data, before),
        "posttest": _measure(data, after, before),
        "learning_gain": _measure(data, gains),
        "perfect_pretests": int((before >= (data.out_of or np.inf)).sum()),
        # Checks of how much the missing and the hasty matter.
        "if_missing_gained_nothing": _measure(data, np.where(missing, before, after), before),
        "without_rushed": _measure(data, np.where(data["rushed"] == 1, np.nan, after), before),
        "delayed": _measure(data, data["delayed"], before),
        **{name: _measure(data, data[name]) for name in MEASURES},
        "skills": {skill: _skill(data, skill) for skill in data.named("posttest:")},
        "ask_tell_ratio": {name: _ratio(data, rows) for name, rows in _groups(data).items()},
        "agree": {text: _measure(data, data[f"agree:{text}"]) for text in data.named("agree:")},
        "choice": {text: _tallies(data, data[f"choice:{text}"]) for text in data.named("choice:")},
    }
    if "second_posttest" in data.columns and len(data.conditions) == 2:
        second = data["second_posttest"]
        found["crossover"] = stats.crossover(before, after, second, data.condition)._asdict()
    return found


def _groups(data: Participants) -> dict[str, Array]:
    return {name: data["condition"] == name for name in data.conditions}


def _tallies(data: Participants, choices: Array) -> dict[str, Counter[str]]:
    return {name: Counter(filter(None, choices[rows])) for name, rows in _groups(data).items()}


def _is_unmarked(data: Participants, test: str) -> Array:
    waiting: Array = data[f"unmarked:{test}"] == 1
    return waiting


def _flow(data: Participants) -> dict[str, dict[str, int]]:
    stages = {"Assigned": np.ones(len(data), bool)}
    for label, column in (
        ("Took the post-test", "posttest"),
        ("Took the second post-test", "second_posttest"),
        ("Took the delayed test", "delayed"),
    ):
        if column in data.columns:
            stages[label] = np.isfinite(data[column]) | _is_unmarked(data, column)
    if tests := data.named("unmarked:"):
        stages["Waiting for marks"] = np.any([_is_unmarked(data, test) for test in tests], 0)
    stages["In the main analysis"] = np.isfinite(data["pretest"] + data["posttest"])
    return {
        label: {name: int(flags[rows].sum()) for name, rows in _groups(data).items()}
        for label, flags in stages.items()
    }


def _measure(data: Participants, values: Array, covariate: Array | None = None) -> Results:
    clusters = data.clusters
    means = {
        name: stats.mean(values[rows], None if clusters is None else clusters[rows])._asdict()
        for name, rows in _groups(data).items()
    }
    if not (test := stats.ancova(values, data.condition, covariate, clusters)):
        return {"means": means, "test": None}
    contrasts = {
        data.conditions[at]: c._asdict() | {"size": c.size._asdict()}
        for at, c in test.contrasts.items()
    }
    against = next(name for name in data.conditions if name not in contrasts and means[name]["n"])
    return {"means": means, "test": test._asdict() | {"contrasts": contrasts, "against": against}}


def _skill(data: Participants, skill: str) -> Results:
    before, after = data[f"pretest:{skill}"], data[f"posttest:{skill}"]
    gains = _measure(data, stats.learning_gain(before, after))
    return {"means": gains["means"], "test": _measure(data, after, before)["test"]}


def _ratio(data: Participants, rows: Array) -> dict[str, float | None]:
    asked, told = (float(np.nansum(data[name][rows])) for name in ("asked", "told"))
    return {"asked": asked, "told": told, "ratio": asked / told if told else None}
