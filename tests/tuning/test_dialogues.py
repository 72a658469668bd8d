"""Reviewing and splitting dialogues."""

from samples.dialogues import talk


def test_review_finds_a_told_answer_and_false_sums():
    assert talk().faults() == []
    told = talk("How many?", ("tutor", "As 6 + 7 = 12, it is 42."), ("student", "42"))
    assert told.faults() == ["false arithmetic", "the tutor gives the answer"]


def test_the_split_is_by_problem():
    parts = {talk(f"Problem {n}").part == talk(f" problem  {n}").part for n in range(200)}
    assert parts == {True}
    assert {talk(f"Problem {n}").part for n in range(200)} == {"train", "validation", "test"}
