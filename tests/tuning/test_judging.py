"""A model as judge."""

from random import Random

from model_server import Scripted

from tutorloop.tuning import judging


def test_a_judge_that_favours_a_position_gives_a_tie():
    fair = Scripted(lambda sent: "A > B" if "A:\ngood" in sent[-1]["content"] else "B > A")
    judges = (fair, Scripted("A > B"), Scripted("Both are nice."))
    verdicts = [judging.duel(judge, "coherence", "", "good", "poor", 1) for judge in judges]
    assert verdicts == ["win", "tie", "unreadable"]
    entries = {"x": "good", "y": "poor"}
    assert {judging.rank(fair, "relevance", "", entries, Random(n))[0] for n in range(8)} == {"x"}
