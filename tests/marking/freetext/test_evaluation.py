"""Cross-validating a question's model."""

import pytest
from samples.free_text import LABELS, model
from sklearn import metrics

from tutorloop.marking.freetext import evaluation
from tutorloop.marking.freetext.rubric import LabelledReply


def test_cross_validation_finds_nothing_in_labels_that_mean_nothing():
    shuffled = [LabelledReply(text, at % 2) for at, (text, *_) in enumerate(LABELS)]
    assert evaluation.report(model(shuffled)).accuracy < 0.7
    report = evaluation.report(model(LABELS))
    assert report.curve[0][1] < report.accuracy == 1
    assert report.confusion == [[12, 0], [0, 12]]


def test_a_worse_model_is_held_back_unless_a_label_was_withdrawn():
    # One careless stroke, against everything labelled before.
    misleading = [
        LabelledReply(f"{text} {end}", 1 - at, 7)
        for text, at, _ in LABELS
        for end in ("too", "now")
    ]
    assert evaluation.is_no_worse(model(LABELS), model(LABELS[::3]))
    assert not evaluation.is_no_worse(model(LABELS + misleading), model(LABELS))
    assert evaluation.is_no_worse(model(LABELS[1:] + misleading), model(LABELS))


def test_accuracy_and_confusion_are_scikit_learns():
    labels = [LabelledReply(text, at if n % 5 else 0) for n, (text, at, _) in enumerate(LABELS)]
    given, guessed = [at for _, at, _ in labels], evaluation.cross_validate(model(labels)).argmax(1)
    report = evaluation.report(model(labels))
    assert report.confusion == metrics.confusion_matrix(given, guessed).tolist()
    assert report.confusion[0][1] != report.confusion[1][0]
    assert report.accuracy == pytest.approx(metrics.accuracy_score(given, guessed))
