"""The concept map, on simulated students."""

import numpy as np
import pytest
from samples.answer_logs import TRAIN
from sklearn.metrics import silhouette_score

from tutorloop.tracing import concepts, models
from tutorloop.tracing.concepts import concept_map
from tutorloop.tracing.log import Log


def test_the_concept_map_finds_hidden_concepts_and_invents_none():
    found = concept_map(models.fit(log := Log.of(TRAIN)), log)
    assert sorted(map(sorted, found.concepts)) == [
        [f"s{n + 3 * k}" for k in range(3)] for n in range(3)
    ]
    assert {int(link.source[1]) % 3 == int(link.target[1]) % 3 for link in found.links} == {True}
    random = np.random.default_rng(0)
    one_ability = [
        (str(student), str(item), [str(item % 9)], random.logistic() < ability)
        for student, ability in enumerate(random.normal(size=300))
        for item in range(27)
    ]
    log = Log.of(one_ability)
    assert concept_map(models.fit(log), log) == ([], [log.skills])


@pytest.mark.parametrize("margin", [-1e-6, 1e-6])
def test_skills_are_grouped_only_if_the_silhouette_is_high_enough(monkeypatch, margin):
    lift = np.kron(np.eye(3), np.ones((4, 4))) + np.random.default_rng(0).uniform(0, 0.5, (12, 12))
    shapes = lift / np.linalg.norm(lift, axis=1, keepdims=True)
    silhouette = silhouette_score(shapes - shapes.mean(0), np.arange(12) // 4, metric="cosine")
    monkeypatch.setattr(concepts, "_DISTINCT", silhouette + margin)
    assert len(set(concepts._clusters(lift))) == (3 if margin < 0 else 1)
