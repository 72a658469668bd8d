"""A made-up question about a gas, with labelled replies."""

from itertools import product

import pytest

from tutorloop.marking.freetext.model import PreparedRubric, QuestionModel, prior
from tutorloop.marking.freetext.rubric import AnswerClass, LabelledReply, Rubric
from tutorloop.marking.freetext.words import Vocabulary

EMBEDDERS = pytest.mark.parametrize("embedder", ["minilm", "letters"])


PROMPT = "What happens to the pressure of a gas when it is heated in a sealed can, and why?"


KEY = "The pressure increases because the particles hit the walls faster"


def question(embedder="minilm", prompt=PROMPT, key=KEY, **right):
    classes = (AnswerClass("right", 0, (key,), **right), AnswerClass("other", 1))
    return PreparedRubric(Rubric(prompt, classes), Vocabulary([prompt, key]), embedder)


def model(labels=(), embedder="minilm", **options):
    return QuestionModel.fit(question(embedder, **options), prior(embedder), labels)


def bouncing():
    ways = product(("bounce", "bang", "bump", "knock"), ("harder", "more often", "with more force"))
    return [f"goes up since they {verb} into the sides {how}" for verb, how in ways]


def swelling():
    ways = product(("swell", "expand", "puff out", "inflate"), ("with heat", "a lot", "like dough"))
    return [f"goes up since the particles {verb} {how}" for verb, how in ways]


LABELS = [
    LabelledReply(text, at) for at, texts in enumerate((bouncing(), swelling())) for text in texts
]
