"""Expected cumulative reward, and the greedy search."""

import os
from pathlib import Path

import numpy as np
import pytest
from samples.decision_logs import steps

from tutorloop.policies import (
    files,
    mdp,
)


def test_the_papers_method_adopts_even_with_no_effect():
    assert mdp.greedy_ecr(steps(0, 60, 0))["k0"].adopted


def test_value_iteration_on_a_problem_worked_by_hand():
    # From state 0, action 1 earns 1 and leads to state 1, where action 0 earns 10 and ends.
    moves = mdp.Transitions(*map(np.array, ([0, 1, 0], [1, 0, 0], [1.0, 10, 3], [1, -1, -1], [0])))
    assert mdp.solve(moves, np.array([[0, 1]]))[0] == pytest.approx([10])


def test_reference_values_for_expected_cumulative_reward():
    path = Path(os.environ.get("TUTORLOOP_TEST_DATA", ""), "policies", "deep_thought.csv.gz")
    if not path.is_file():
        pytest.skip("the Deep Thought log is absent")
    moves, table, names = files.read_episodes(path)
    chosen = "cumul_TotalPSTime difficultProblemCountSolved ruleScoreEQUIV F1Score ruleScoreIMPL"
    chosen += " ruleScoreSIMP cumul_NextStepClickCountWE SeenWEinLevel"
    raw, split = (
        table[:, [*map(names.index, text.split())]] for text in ("Level probDiff", chosen)
    )
    split = mdp.above_median(split)
    parts = (raw[:, :1], raw[:, 1:], raw, split[:, :1], split[:, :4], split)
    states = (np.unique(part, axis=0, return_inverse=True)[1].ravel() for part in parts)
    found = [mdp.solve(moves, numbered[None])[0][0] for numbered in states]
    assert found == pytest.approx(
        [11.636205, 22.008275, 30.895030, 15.157847, 35.383913, 46.419140], abs=1e-6
    )
