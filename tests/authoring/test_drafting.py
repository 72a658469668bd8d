"""Drafts from a model."""

import json

import pytest
from helpers import course_of
from model_server import Scripted

from tutorloop.authoring.check import check_course
from tutorloop.authoring.drafting import draft_lesson
from tutorloop.errors import InputError


def test_a_draft_passes_check_and_its_faults_go_back_to_the_model():
    good = {
        "explanation": "## Odd\nAdd.",
        "question": "2 + 3?",
        "answer": 5,
        "wrong": [{"answer": "6", "feedback": "No."}],
    }
    bad = {
        "question": "$\\frak{1}{$?",
        "answer": "1",
        "wrong": [{"answer": "1", "feedback": "Same."}],
    }
    model = Scripted(
        lambda sent: (
            "Sure!" if len(sent) == 2 else f"```json\n{json.dumps({'parts': [good, bad]})}\n```"
        )
    )
    text, faults = draft_lesson(model, "Adding.")
    assert (check_course(course_of(text))[2:4], len(faults)) == ((1, []), 1)
    assert "Part 2" in model.asked[-1][-1]["content"]
    with pytest.raises(InputError, match="no usable question"):
        draft_lesson(Scripted("No."), "Adding.")
