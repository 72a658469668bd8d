"""Builds the concept map, from how an answer on one skill changes what is expected on another."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from tutorloop.files.model_files import Array
from tutorloop.tracing.blend import Blend
from tutorloop.tracing.fitting import fit_blend
from tutorloop.tracing.log import Log
from tutorloop.tracing.tracer import Tracer

MAX_SKILLS = 120  # the commonest
_LINKS = 2  # into each skill, at most
_NOTICEABLE = 0.08  # in log odds
_DISTINCT = 0.3  # the mean silhouette from which skills are said to fall into concepts


class SkillLink(NamedTuple):
    source: str
    target: str
    after_right: float  # the chance on the target, after one right answer on the source
    after_wrong: float


class ConceptMap(NamedTuple):
    links: list[SkillLink]  # those that say more than that some students are stronger
    concepts: list[list[str]]


def influence(model: Tracer, skills: Sequence[str]) -> Array:
    """Returns a new student's chances, by result (wrong, right), skill answered and next skill."""
    if isinstance(model, Blend):  # its network has learned real sequences, which these are not
        model = Blend(model.skills, {k: v for k, v in model.weights.items() if "layer" not in k})
    pairs = [(right, a, b) for right in (False, True) for a in skills for b in skills]
    probes = Log.of(
        (str(number), f"\0{turn}", [skill], right)
        for number, (right, *both) in enumerate(pairs)
        for turn, skill in enumerate(both)
    )
    return model.predict(probes)[1::2].reshape(2, len(skills), len(skills))


def _lifts(chances: Array) -> tuple[Array, Array]:
    """Returns how far a result moves the log odds, and how far beyond what ability explains."""
    wrong, right = np.log(chances / (1 - chances))
    lift = right - wrong
    np.fill_diagonal(lift, 0)
    np.fill_diagonal(lift, lift.max(0))
    beyond = lift - np.outer(lift.mean(1), lift.mean(0)) / (lift.mean() or 1)
    np.fill_diagonal(beyond, -np.inf)
    return lift, beyond


def concept_map(model: Tracer, log: Log) -> ConceptMap:
    """Finds the links that show in the model, and in each third of the log it was fitted on."""
    skills, log = model.skills[:MAX_SKILLS], log.answered()
    if len(skills) < 3:
        return ConceptMap([], [skills])
    wrong, right = chances = influence(model, skills)
    lift, beyond = _lifts(chances)
    for third in range(3):
        part = fit_blend(log.rows(log.student % 3 == third), network=False)
        beyond[_lifts(influence(part, skills))[1] < _NOTICEABLE] = -np.inf
    links = [
        SkillLink(skills[a], target, float(right[a, b]), float(wrong[a, b]))
        for b, target in enumerate(skills)
        for a in np.argsort(-beyond[:, b])[:_LINKS]
        if beyond[a, b] > _NOTICEABLE
    ]
    groups = _clusters(lift + lift.T) if len(links) > len(skills) / 2 else np.zeros(len(skills))
    concepts = [[*compress(skills, groups == number)] for number in np.unique(groups)]
    return ConceptMap(sorted(links, key=lambda link: link.after_wrong - link.after_right), concepts)


def _clusters(lift: Array) -> Array:
    """Groups skills that influence the same others, into the best-separated number of groups."""
    shapes = lift / np.linalg.norm(lift, axis=1, keepdims=True)
    shapes -= shapes.mean(0)
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-9
    distances, tree = 1 - shapes @ shapes.T, linkage(shapes, "ward")
    best, most = np.zeros(len(lift)), _DISTINCT
    for count in range(2, min(len(lift) // 2, 12) + 1):
        groups = fcluster(tree, count, "maxclust") - 1
        member = np.eye(groups.max() + 1, dtype=bool)[groups]
        means = distances @ member / np.maximum(member.sum(0) - member, 1)
        own, other = means[member], np.where(member, np.inf, means).min(1)
        silhouette = ((other - own) / np.maximum(other, own)).mean() if member.shape[1] > 1 else 0
        if silhouette > most:
            best, most = groups, silhouette
    return best
