"""Scoring a tutor's replies."""

import pytest


@pytest.mark.ml
def test_reference_scores():
    from tutorloop.tuning.scoring import scores

    wanted = ["How many apples are in each of the bags?"]
    assert scores(wanted, wanted)["mean"] > 99.9
    assert scores(["Trains run late."], wanted)["ROUGE-1"] == 0
