"""What every knowledge model must do, on simulated students."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from samples.answer_logs import TEST, TRAIN

from tutorloop.tracing import evaluation, models
from tutorloop.tracing.log import Log


@cache
def fitted(method):
    return models.fit(Log.of(TRAIN), method)


@pytest.fixture(
    scope="module", params=["default", "bkt", pytest.param("dkt", marks=pytest.mark.ml)]
)
def model(request):
    return models.loads(fitted(request.param).dumps())


def test_each_model_beats_chance_and_the_default_beats_it(model):
    log = Log.of(TEST)
    own, best = (evaluation.score(log, m.predict(log)) for m in (model, fitted("default")))
    assert 0.6 < own.auc <= best.auc
    assert own.calibration_error < 0.06


def test_live_and_batch_agree_even_on_new_items_and_skills(model):
    answers = TEST[:150] + [("new", "j", ["t"], True), ("new", "k", ["t", "s1"], False)] * 3
    students, live = {}, []
    for student, item, skills, correct in answers:
        one = students.setdefault(student, model.student())
        live.append(one.predict(item, skills))
        one.observe(item, skills, correct)
    assert np.allclose(live, model.predict(Log.of(answers)), atol=1e-5)
    assert all(0.1 < chance < 0.9 for chance in live[-6:-4])


def test_changing_a_later_answer_changes_no_earlier_prediction(model):
    log = Log.of(TEST)
    before = model.predict(log)
    for at in (3, 8, 200):
        flipped = log.correct.copy()
        flipped[at:] = 1 - flipped[at:]
        after = model.predict(replace(log, correct=flipped))
        assert np.array_equal(after[: at + 1], before[: at + 1])
        assert not np.array_equal(after, before)


def test_a_class_with_no_history():
    student = models.fit(Log.of([])).student()
    first = student.mastery("a")
    assert (student.predict("q", ["a"]), first.value, first.answers) == (0.5, 0.5, 0)
    for item in "qrstuv":
        student.observe(item, ["a"], True)
    later = student.mastery("a")
    assert student.predict("w", ["a"]) > 0.7
    assert later.high - later.low < first.high - first.low
