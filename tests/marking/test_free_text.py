"""The parts of the free-text marker, and `tutorloop mark text`. The answers are made up."""

import csv
import json
from itertools import product

import numpy as np
import pytest
from helpers import run

from tutorloop.files.model_files import has_ml
from tutorloop.marking.freetext import evaluation
from tutorloop.marking.freetext.fitting import held_out_signals
from tutorloop.marking.freetext.grouping import group
from tutorloop.marking.freetext.model import Model, Question, prior
from tutorloop.marking.freetext.rubric import SURE, AnswerClass, Label, Rubric
from tutorloop.marking.freetext.words import Vocabulary

EMBEDDERS = pytest.mark.parametrize("embedder", ["minilm", "letters"])
PROMPT = "What happens to the pressure of a gas when it is heated in a sealed can, and why?"
KEY = "The pressure increases because the particles hit the walls faster"


def question(embedder="minilm", prompt=PROMPT, key=KEY, **right):
    classes = (AnswerClass("right", 0, (key,), **right), AnswerClass("other", 1))
    return Question(Rubric(prompt, classes), Vocabulary([prompt, key]), embedder)


def model(labels=(), embedder="minilm", **options):
    return Model.fit(question(embedder, **options), prior(embedder), labels)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("presure", "pressure"),
        ("perssure", "pressure"),
        ("nitrite", "nitrite"),
        ("hypotension", "hypotension"),
        ("efferent", "efferent"),
        ("alkine", "alkine"),  # as near to one term as to the other
        ("chemoreceptor", "chemoreceptor"),
        ("doesn't", "does not"),
    ],
)
def test_typos_are_mended_but_terms_never_become_other_terms(typed, read):
    known = Vocabulary(["pressure nitrate hypertension afferent alkane alkene baroreceptor"])
    assert " ".join(known.words(typed)) == read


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


def bouncing():
    ways = product(("bounce", "bang", "bump", "knock"), ("harder", "more often", "with more force"))
    return [f"goes up since they {verb} into the sides {how}" for verb, how in ways]


def swelling():
    ways = product(("swell", "expand", "puff out", "inflate"), ("with heat", "a lot", "like dough"))
    return [f"goes up since the particles {verb} {how}" for verb, how in ways]


LABELS = [Label(text, at) for at, texts in enumerate((bouncing(), swelling())) for text in texts]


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
    loaded = Model.loads(question(), fitted.dumps())
    assert loaded.judge("they hit harder") == fitted.judge("they hit harder")


def test_held_out_signals_are_those_of_a_model_without_that_batch():
    labels = [label._replace(batch=1 + at % 4) for at, label in enumerate(LABELS)]
    whole, rest = model(labels), model([label for label in labels if label.batch != 1])
    hidden = [at for at, label in enumerate(labels) if label.batch == 1]
    alike = whole.kernel[
        np.ix_(np.array(hidden) + 1, [whole.learned.index(x) for x in rest.learned])
    ]
    assert np.allclose(held_out_signals(whole)[hidden, :, 2], alike @ rest.weights, atol=1e-5)


def test_cross_validation_finds_nothing_in_labels_that_mean_nothing():
    shuffled = [Label(text, at % 2) for at, (text, *_) in enumerate(LABELS)]
    assert evaluation.report(model(shuffled)).accuracy < 0.7
    report = evaluation.report(model(LABELS))
    assert report.curve[0][1] < report.accuracy == 1
    assert report.confusion == [[12, 0], [0, 12]]


def test_a_worse_model_is_held_back_unless_a_label_was_withdrawn():
    # One careless stroke, against everything labelled before.
    misleading = [
        Label(f"{text} {end}", 1 - at, 7) for text, at, _ in LABELS for end in ("too", "now")
    ]
    assert evaluation.is_no_worse(model(LABELS), model(LABELS[::3]))
    assert not evaluation.is_no_worse(model(LABELS + misleading), model(LABELS))
    assert evaluation.is_no_worse(model(LABELS[1:] + misleading), model(LABELS))


@EMBEDDERS
def test_opposites_never_share_a_group(embedder):
    counts = {"the can gets rusty": 1, "the gas pressure goes down a lot": 2}
    counts |= {"the gas pressure goes up a lot": 2, "gas pressure goes up a lot i think": 1}
    groups = group(counts, Vocabulary([]), embedder)
    assert [set(found) for found in groups] == [
        set(list(counts)[2:]),
        {list(counts)[1]},
        {"the can gets rusty"},
    ]


@pytest.fixture
def mark(tmp_path):
    def write(name, *rows):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows(rows)
        return tmp_path / name

    def command(answers, *options, labels=None, header=("question_id", "answer", "label")):
        questions = write(
            "q.csv", ("question_id", "question", "reference_answer"), ("gas", PROMPT, KEY)
        )
        if labels:
            options += ("--train", write("t.csv", header, *labels))
        table = write("a.csv", ("note", "question_id", "answer", "label"), *answers)
        result = run(
            "mark", "text", table, "--questions", questions, "-o", tmp_path / "o.csv", *options
        )
        if result.returncode:
            return result.stderr
        with (tmp_path / "o.csv").open(encoding="utf-8") as stream:
            return list(csv.DictReader(stream))

    return command


def named(*names):
    return [("gas", text, names[at]) for text, at, _ in LABELS]


ANSWERS = [
    ("first", "gas", "goes up since they bump into the sides really hard", "junk"),
    ("second", "GAS", "goes up since the particles swell", "junk"),
    ("third", "gas", "", ""),
]


@pytest.mark.parametrize("method", ["quick", "naive-bayes"])
@pytest.mark.parametrize("names", [("correct", "swelling"), ("Right", "0")])
def test_the_command_keeps_the_table_and_adds_three_columns(mark, method, names):
    rows = mark(ANSWERS, "--method", method, labels=named(*names))
    assert [tuple(row.values())[:4] for row in rows] == ANSWERS
    assert list(rows[0])[4:] == ["predicted", "confidence", "sure"]
    assert [(row["predicted"], row["sure"]) for row in rows[:2]] == [(n, "true") for n in names]
    assert (rows[2]["predicted"], rows[2]["sure"]) != (names[0], "true")


def test_where_no_label_says_correct_the_one_nearest_the_reference_is_taken_as_right(mark):
    labels = [("gas", f"{KEY} {end}", "A") for end in ("now", "too", "then")] + named("B", "C")
    answers = [("", "gas", text, "") for text in (KEY, KEY.replace("increases", "decreases"))]
    rows = mark(answers, "--method", "quick", labels=labels)
    assert (rows[0]["predicted"], rows[0]["sure"], rows[1]["sure"]) == ("A", "true", "false")


def test_with_no_labels_it_says_correct_or_incorrect(mark):
    rows = mark([("", "gas", KEY, ""), ("", "gas", "no idea", "")], "--method", "quick")
    assert [row["predicted"] for row in rows] == ["correct", "incorrect"]


def test_naive_bayes_weighs_examples(mark):
    header, reply = ("question_id", "answer", "label", "weight"), [("", "gas", "it bursts", "")]
    for weight, expected in (("1", "common"), ("9", "rare")):
        labels = [("gas", "it bursts", "common", "")] * 3 + [("gas", "it bursts", "rare", weight)]
        rows = mark(reply, "--method", "naive-bayes", labels=labels, header=header)
        assert rows[0]["predicted"] == expected


def test_an_unknown_question_is_named_with_its_row(mark):
    assert "a.csv, row 3" in mark([ANSWERS[0], ("", "liquid", "x", "")], "--method", "quick")


def test_without_the_model_it_still_marks_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("TUTORLOOP_MODELS", str(tmp_path))
    table = tmp_path / "both.csv"
    table.write_text(f"question_id,question,reference_answer,answer\n1,Why?,{KEY},{KEY}!")
    result = run("mark", "text", table, "--questions", table, "-o", tmp_path / "o.csv", "--json")
    assert json.loads(result.stdout)["predicted"] == {"correct": 1}
    assert "tutorloop models" in result.stderr


@pytest.mark.skipif(not has_ml(), reason="the ml extra is not installed")
def test_the_tuned_entailment_model_learns_and_exports_for_any_length(tmp_path, monkeypatch):
    from tutorloop.marking.freetext import entailment, finetuning
    from tutorloop.marking.freetext.reading import MINILM

    (tmp_path / MINILM.folder.name).symlink_to(MINILM.folder)
    monkeypatch.setenv("TUTORLOOP_MODELS", str(tmp_path))
    entailment.DEBERTA.download()
    taught = model(LABELS)
    blend = finetuning.fine_tune({"gas": taught}, tmp_path / "tuned.onnx")
    tuned, asked = entailment.Entailment(tmp_path / "tuned.onnx", blend), taught.question
    replies = [
        "goes up since they bang into the sides really hard",
        "particles swell",
        "swell " * 300,
    ]
    right, *wrong = (tuned.chances(asked.read(text), asked.references)[0, 0] for text in replies)
    assert right > 0.6 > max(wrong)
