"""Reads logs of decisions from users' tables."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tutorloop.errors import InputError
from tutorloop.files import large_tables
from tutorloop.files.large_tables import LargeTable
from tutorloop.files.model_files import Array
from tutorloop.files.tables import Names, find_column, to_figure
from tutorloop.policies import mdp
from tutorloop.policies.offpolicy import Decisions
from tutorloop.policies.tactics import Steps

STUDENT, SKILL, ACTION = ("student", "student_id"), ("skill", "kc"), ("action", "priorTutorAction")
PROPENSITY, REWARD = ("propensity", "propensity_score"), ("reward",)
PRETEST, POSTTEST, SUBJECT = ("pretest",), ("posttest",), ("subject", "lesson")
_ASKS = {"ask": 1.0, "elicit": 1.0, "tell": 0.0}


def _read(path: Path, needs: Sequence[Names]) -> LargeTable:
    frame = large_tables.parse(str(path), large_tables.read_unpacked(path), needs)
    if not len(frame):
        raise InputError(f"{path} has no decisions under its header.")
    return frame


def _figures(
    frame: LargeTable, names: Names, *, share: bool = False, needed: bool = False
) -> Array:
    figures = frame.decoded(names, to_figure, "is not a number.")
    if share and (outside := (figures < 0) | (figures > 1)).any():
        frame.refuse(outside, names, "it must be from 0 to 1.")
    if needed and np.isnan(figures).any():
        frame.refuse(np.isnan(figures), names, "it is empty. Fill it in, or remove the row.")
    return figures


def _propensities(frame: LargeTable, names: Names) -> Array:
    chances = _figures(frame, names, share=True, needed=True)
    if (chances == 0).any():
        frame.refuse(chances == 0, names, "an action that was taken can't have had no chance.")
    return chances


def _named(frame: LargeTable, names: Names) -> tuple[Array, list[str]]:
    codes, kinds = frame.codes(names, fold=True)
    if "" in kinds and frame.has(names):
        frame.refuse(codes == kinds.index(""), names, "it is empty. Fill it in, or remove the row.")
    return codes, kinds


def _features(frame: LargeTable, used: Sequence[Names]) -> tuple[Array, list[str]]:
    """Reads every column of numbers that is not among those `used`."""
    taken, names = {find_column(frame.header, names) for names in used}, []
    for at, name in enumerate(frame.header):
        figures = [to_figure(cell) for cell in frame.text((name,)).head(50) if cell]
        if at not in taken and name and 2 * figures.count(None) < len(figures):
            names.append(name)
    columns = [_figures(frame, (name,)) for name in names]
    return np.column_stack(columns) if names else np.zeros((len(frame), 0)), names


def read_steps(path: Path) -> Steps:
    needs = (STUDENT, SKILL, ACTION, PROPENSITY, PRETEST, POSTTEST)
    frame = _read(path, needs)
    student, (skill, skills) = _named(frame, STUDENT)[0], _named(frame, SKILL)
    asked = frame.decoded(ACTION, lambda cell: _ASKS.get(cell.lower()), "is not ask or tell.") == 1
    pairs = student * np.int64(len(skills)) + skill
    _, first, pair = np.unique(pairs, return_index=True, return_inverse=True)
    tests = []
    for names in (PRETEST, POSTTEST):
        scores, one = _figures(frame, names, share=True), np.full(len(first), np.nan)
        np.fmax.at(one, pair, scores)  # it may be given on only one of their rows
        if (differs := np.abs(scores - one[pair]) > 1e-6).any():
            frame.refuse(differs, names, "this student has two scores on one skill. Give one.")
        tests.append(one[pair])
    features, named = _features(frame, needs)
    propensity, (before, after) = _propensities(frame, PROPENSITY), tests
    return Steps(student, skill, asked, propensity, before, after, features, skills, named)


def read_episodes(path: Path) -> tuple[mdp.Transitions, Array, list[str]]:
    """Reads a log for feature selection. Its features are the columns after the reward."""
    frame = _read(path, (STUDENT, ACTION, REWARD))
    student, (action, actions) = _named(frame, STUDENT)[0], _named(frame, ACTION)
    if len(actions) != 2:
        raise InputError(f"{path} must have two actions, and has {len(actions):,}.")
    up_to_reward = frame.header[: (find_column(frame.header, REWARD) or 0) + 1]
    features, names = _features(frame, [(name,) for name in up_to_reward])
    if not names or np.isnan(features).any():
        raise InputError(f"{path} needs features after its reward column, with no empty cell.")
    order, reward = np.argsort(student, kind="stable"), _figures(frame, REWARD, needed=True)
    return mdp.between_rows(student[order], action[order], reward[order]), features[order], names


def read_decisions(
    path: Path, action: str, reward: str, propensity: str, context: Sequence[str]
) -> Decisions:
    """Reads a log to evaluate policies on. With no column of students, each row is its own."""
    options = ((action, ACTION), (reward, REWARD), (propensity, PROPENSITY))
    chosen = [(given,) if given else usual for given, usual in options]
    extras = [(name,) for name in context]
    frame = _read(path, [*chosen, *extras])
    student = _named(frame, STUDENT)[0] if frame.has(STUDENT) else np.arange(len(frame))
    codes, actions = _named(frame, chosen[0])
    known = [_figures(frame, names) for names in (PRETEST, *extras) if frame.has(names)]
    columns = [(f"chance:{name}",) for name in actions]
    chances = [np.nan_to_num(_figures(frame, c, share=True)) for c in columns if frame.has(c)]
    return Decisions(
        student,
        _named(frame, SUBJECT)[0],
        codes,
        _figures(frame, chosen[1], needed=True),
        _propensities(frame, chosen[2]),
        np.column_stack(known) if known else np.zeros((len(frame), 0)),
        actions,
        np.column_stack(chances) if len(chances) == len(actions) else None,
    )
