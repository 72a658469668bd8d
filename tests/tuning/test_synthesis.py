"""Synthesising dialogues."""

import pytest
from model_server import Scripted
from samples.dialogues import PAIR

from tutorloop.tuning import synthesis


@pytest.mark.parametrize(("solved_at", "keep"), [(3, False), (6, None), (99, False)])
def test_only_solved_dialogues_of_over_five_turns_are_kept(solved_at, keep):
    tutor = Scripted(lambda sent: f"Question {'again ' * len(sent)}?")
    student = Scripted(lambda sent: "It is 42." if len(sent) // 2 >= solved_at else "Hmm.")
    assert synthesis.synthesise(tutor, student, [PAIR], 0).keep is keep
    assert ("42" in tutor.asked[-1][0]["content"], "42" in student.asked[0][0]["content"]) == (
        True,
        False,
    )
