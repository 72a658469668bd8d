"""`tutorloop tactics` and `tutorloop study`."""

import csv
import json

import numpy as np
import pytest
from helpers import run
from in_process import run_here
from samples.decision_logs import steps

from tutorloop.policies import (
    files,
    offpolicy,
)


def test_the_induce_command(tmp_path):
    made = steps(0, 200, 0.2)
    with (tmp_path / "log.csv").open("w", newline="") as stream:
        table = csv.writer(stream, delimiter=";")
        table.writerow(
            ["Student", "Skill", "Action", "Propensity", "Pretest", "Posttest", *made.names, "note"]
        )
        for at, who in enumerate(made.student):
            scores = (made.pretest[at], "" if who == 7 else made.posttest[at])
            table.writerow(
                [
                    who,
                    "Work" if at else "work",
                    ("TELL", "Ask")[int(made.asked[at])],
                    "0,5",
                    *scores,
                    *made.features[at],
                    "x",
                ]
            )
    for method in ("default", "live", "greedy-ecr"):
        (found,) = json.loads(
            run_here("tactics", "induce", tmp_path / "log.csv", "--method", method, "--json").stdout
        )["skills"].values()
        assert (found["adopted"], "c" in found["features"], found["students"]) == (
            True,
            True,
            180 if method == "live" else 199,
        )


def test_the_analyse_command_counts_classes_when_they_were_assigned(tmp_path):
    random, rows = np.random.default_rng(0), ["Group,Class,Pre-test,Post-test"]
    for room, level in enumerate((0, 3, 1, 5)):
        rows += [
            f"{('control', 'New')[room % 2]},{room},{n % 5},{n % 5 + level + random.random():.1f}"
            for n in range(30)
        ]
    (table := tmp_path / "t.csv").write_text("\n".join([*rows, "new,1,12,"]))
    alone, grouped = (
        json.loads(run("study", "analyse", table, "--out-of", 12, "--json", *more).stdout)
        for more in ((), ("--cluster", "class", "-o", tmp_path / "r.html"))
    )
    assert alone["posttest"]["test"]["p"] < 0.001 < 0.05 < grouped["posttest"]["test"]["p"]
    assert (grouped["flow"]["Assigned"]["New"], grouped["flow"]["Took the post-test"]["New"]) == (
        61,
        60,
    )
    assert "each counts once" in (tmp_path / "r.html").read_text("utf-8")


def test_reference_values_for_ancova_and_off_policy_evaluation(outside_data):
    folder = outside_data / "policies"
    found = json.loads(
        run_here("study", "analyse", folder / "electric_company.csv.gz", "--json").stdout
    )
    test = found["posttest"]["test"]
    figures = [test["contrasts"]["1"][name] for name in ("effect", "standard_error")]
    assert [*figures, test["f"], test["p"]] == pytest.approx(
        [4.733900, 1.160147, 16.649926, 6.62484e-05], rel=1e-5
    )
    log = files.read_decisions(folder / "obd_men_bts.csv.gz", "item_id", "click", "", ())
    found = offpolicy.evaluate(log, offpolicy.target_chances(log, "uniform"))
    assert [found[1].value, found[2].value, found[4]] == pytest.approx(
        [0.003008626, 0.003189423, 655.71], rel=1e-6
    )
