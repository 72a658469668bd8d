"""Judging replies. The answers are made up."""

import pytest
from samples.free_text import EMBEDDERS, KEY, LABELS, PROMPT, model, question

from tutorloop.marking.freetext.model import QuestionModel
from tutorloop.marking.freetext.rubric import SURE


@EMBEDDERS
def test_a_reference_answer_alone_is_enough(embedder):
    marker = model(embedder=embedder)
    assert marker.judge("presure increases as the particles hit the walls faster").right >= SURE
    assert marker.judge("the can is made of metal").right < 0.3


@EMBEDDERS
@pytest.mark.parametrize(
    ("key", "reply"),
    [
        (KEY, "The pressure decreases because the particles hit the walls faster"),
        (KEY, "The pressure increases because the particles hit the walls slower"),
        (KEY, "The pressure doesn't increase because the particles hit the walls faster"),
        (KEY, "The pressure increases because the particles never hit the walls faster"),
        (KEY, "pressure, increases, particles, hit, walls, faster"),
        (KEY, "walls the faster because pressure particles the increases hit the"),
        (KEY, PROMPT),
        (KEY, "it is not true that the pressure increases because the particles hit the walls"),
        ("The salt is soluble in warm water", "The salt is insoluble in warm water"),
        ("The reaction in the can is endothermic", "The reaction in the can is exothermic"),
        ("Heat flows from the flame to the metal", "Heat flows from the metal to the flame"),
        ("Steel is denser than the gas", "The gas is denser than steel"),
        ("The gas can not leave the can", "The gas can leave the can"),
        ("Speed rises and spacing falls", "Speed falls and spacing rises"),
    ],
)
def test_the_right_words_are_not_enough(embedder, key, reply):
    marker = model(embedder=embedder, key=key)
    assert marker.judge(key).right == 1
    assert marker.judge(reply).right < SURE


def test_required_terms():
    reply = "the pressure increases because the molecules hit the walls faster"
    assert model(must_say=(("particle", "mol*"),)).judge(reply).doubt == ""
    assert model(must_say=(("particle", "atom"),)).judge(reply).doubt == "missing-term"


@EMBEDDERS
def test_labels_teach_it_new_wordings(embedder):
    right, wrong = (
        "goes up since they smack into the sides harder",
        "the particles swell and expand",
    )
    taught = model(LABELS, embedder)
    assert model(embedder=embedder).judge(right).right < SURE <= taught.judge(right).right
    assert taught.judge(wrong).right <= 1 - SURE


def test_a_stored_model_judges_as_the_fitted_one_does():
    fitted = model(LABELS)
    loaded = QuestionModel.loads(question(), fitted.dumps())
    assert loaded.judge("they hit harder") == fitted.judge("they hit harder")
