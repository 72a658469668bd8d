"""Scoring a tutor's replies."""

import pytest

from tutorloop.files.model_files import has_ml

needs_ml = pytest.mark.skipif(not has_ml(), reason="needs the ml extra")


@needs_ml
def test_reference_scores():
    from tutorloop.tuning.scoring import scores

    wanted = ["How many apples are in each of the bags?"]
    assert scores(wanted, wanted)["mean"] > 99.9
    assert scores(["Trains run late."], wanted)["ROUGE-1"] == 0
