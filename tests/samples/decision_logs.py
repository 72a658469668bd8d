"""Simulated logs of ask-or-tell decisions."""

import numpy as np

from tutorloop.policies import (
    tactics,
)


def steps(seed, students, effect, skills=1, moderator=2):
    """The effect may differ by skill, or by student and skill. The moderator may by skill."""
    random, shape = np.random.default_rng(seed), (students, skills, 12)
    features, asked = random.normal(size=(*shape, 6)), random.random(shape) < 0.5
    before = random.uniform(0.2, 0.6, shape[:2])
    high = np.stack([features[:, k, :, at] for k, at in enumerate(np.resize(moderator, skills))], 1)
    match = np.where(asked == (high > 0), 1, -1).mean(2)
    after = (before + 0.15 + effect * match + random.normal(0, 0.08, shape[:2])).clip(0, 1)
    student, skill, _ = (axis.ravel() for axis in np.indices(shape))
    columns = (
        student,
        skill,
        asked.ravel(),
        np.full(asked.size, 0.5),
        before.repeat(12),
        after.repeat(12),
    )
    return tactics.Steps(
        *columns, features.reshape(-1, 6), [f"k{n}" for n in range(skills)], "abcdef"
    )
