"""Forecasts an exam score from other scores, and splits the forecast into Shapley values.

Boosted trees find interactions, and a ridge regression the many small effects that trees find
slowly. Shapley values add up, so those of their blend are the blend of theirs.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import nnls

from tutorloop.errors import InputError
from tutorloop.files import model_files
from tutorloop.files.model_files import Array

MIN_STUDENTS, FOLDS = 30, 5
COVERAGE = 0.8
MAX_CATEGORIES = 30  # of one column: the commonest
_TREES = {
    "max_depth": 4,
    "eta": 0.03,
    "subsample": 0.7,
    "colsample_bynode": 0.8,
    "min_child_weight": 3,
}
_ROUNDS = {"default": 200, "paper": 1000}

Columns = Mapping[str, Sequence[float] | Sequence[str]]  # NaN or "" where a value is missing


class Forecasts(NamedTuple):
    baseline: float
    shares: Array  # a column for each of the model's
    margin: float  # of the interval
    least: float = -math.inf  # of the scores that the model learned from
    most: float = math.inf

    @property
    def predicted(self) -> Array:
        predicted: Array = np.clip(self.baseline + self.shares.sum(1), self.least, self.most)
        return predicted

    @property
    def interval(self) -> Array:
        """Returns the low ends, then the high."""
        ends = self.predicted + np.array([[-self.margin], [self.margin]])
        within: Array = np.clip(ends, self.least, self.most)
        return within


def _xgboost() -> Any:
    try:
        import xgboost
    except Exception as error:  # it raises its own kind when OpenMP is missing
        raise InputError(
            f"Forecasts need XGBoost, which won't load. On macOS: brew install libomp. ({error})"
        ) from None
    return xgboost


@dataclass
class Forecaster:
    categories: dict[str, list[str] | None]  # for each column; nothing, if it holds numbers
    arrays: dict[str, Array]
    facts: dict[str, float]  # students, error, error_of_mean, margin, trees, least and most

    def _encode(self, columns: Columns) -> tuple[Array, Array]:
        """Returns the table as numbers, and which of the model's columns each comes from."""
        parts: list[Array] = []
        owners: list[int] = []
        for at, (name, kinds) in enumerate(self.categories.items()):
            if kinds is None:
                new = [np.array(columns[name], float)]
            else:
                cells = np.array([str(cell).casefold() for cell in columns[name]])
                new = [np.where(np.isin(cells, kinds), cells == kind, np.nan) for kind in kinds]
            parts, owners = parts + new, owners + [at] * len(new)
        return np.column_stack(parts), np.array(owners)

    def forecast(self, columns: Columns) -> Forecasts:
        table, owners = self._encode(columns)
        trees, line = _shares(self.arrays, table)
        blend = self.facts["trees"] * trees + (1 - self.facts["trees"]) * line
        baseline = float(blend[0, -1]) if len(blend) else 0
        shares = blend[:, :-1] @ np.eye(len(self.categories))[owners]
        # A forecast beyond the exam's scale is drawn in with its parts, so they still add up.
        least, most = self.facts.get("least", -math.inf), self.facts.get("most", math.inf)
        reach = shares.sum(1, keepdims=True)
        allowed = np.clip(reach, least - baseline, most - baseline)
        shares *= np.divide(allowed, reach, np.ones_like(reach), where=allowed != reach)
        return Forecasts(baseline, shares, self.facts["margin"], least, most)

    def dumps(self) -> bytes:
        header = {"categories": self.categories, "facts": self.facts}
        return model_files.pack("exam", header, self.arrays)

    @classmethod
    def loads(cls, data: bytes, name: str = "That") -> "Forecaster":
        header, arrays = model_files.unpack("exam", data, name)
        return cls(header["categories"], arrays, header["facts"])


def fit(
    columns: Columns, scores: Sequence[float], *, paper: bool = False, rising: bool = False
) -> Forecaster:
    """Fits a forecaster, unless it would mislead. With `rising`, more never lowers a forecast."""
    sat = ~np.isnan(target := np.array(scores, float))
    if sat.sum() < MIN_STUDENTS:
        raise InputError(
            f"A forecast needs exam scores for at least {MIN_STUDENTS} students, and there"
            f" are {sat.sum()}."
        )
    categories = {name: _categories(cells) for name, cells in columns.items()}
    model = Forecaster({name: kinds for name, kinds in categories.items() if kinds != []}, {}, {})
    if not model.categories:
        raise InputError("There is nothing to forecast from. Add columns of scores.")
    table, target = model._encode(columns)[0][sat], target[sat]
    folds = np.random.default_rng(0).permutation(len(target)) % FOLDS
    held = np.zeros((3, len(target)))  # forecasts by the trees, the line and the mean
    for fold in range(FOLDS):
        arrays = _fit_both(table[folds != fold], target[folds != fold], paper, rising)
        parts = _shares(arrays, table[folds == fold], exact=False)
        held[:2, folds == fold] = [part.sum(1) for part in parts]
        held[2, folds == fold] = target[folds != fold].mean()
    gap = held[0] - held[1]
    trees = 1.0 if paper else float(np.clip(gap @ (target - held[1]) / (gap @ gap + 1e-12), 0.3, 1))
    misses, plain = np.abs(held[1] + trees * gap - target), np.abs(held[2] - target)
    gains = plain**2 - misses**2
    error, error_of_mean = (math.sqrt((x**2).mean()) for x in (misses, plain))
    if gains.mean() <= 1.64 * gains.std() / math.sqrt(len(gains)):
        raise InputError(
            f"These scores don't forecast the exam clearly better than its average does (a typical"
            f" miss of {error:.3g} against {error_of_mean:.3g}), so there is no forecast."
        )
    # Conformal: this share of students who are like these fall within it.
    margin = np.sort(misses)[math.ceil(COVERAGE * (len(misses) + 1)) - 1]
    model.facts = {"students": len(target), "error": error, "error_of_mean": error_of_mean}
    model.facts |= {"margin": float(margin), "trees": trees}
    model.facts |= {"least": float(target.min()), "most": float(target.max())}
    model.arrays = _fit_both(table, target, paper, rising)
    return model


def _categories(cells: Sequence[float] | Sequence[str]) -> list[str] | None:
    if not any(isinstance(cell, str) for cell in cells):
        return None
    kinds, counts = np.unique([str(cell).casefold() for cell in cells if cell], return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]
    return [str(kinds[at]) for at in commonest if counts[at] > 2]


def _terms(arrays: Mapping[str, Array], table: Array) -> Array:
    """Returns each column's value, whether it is missing, and its part in the row's mean."""
    missing, values = np.isnan(table), np.nan_to_num((table - arrays["mean"]) / arrays["spread"])
    present = np.maximum((~missing).sum(1, keepdims=True), 1)
    return np.stack([values, missing, 10 * values / present])


def _filled(arrays: Mapping[str, Array], table: Array) -> Array:
    """Fills gaps with the mean where the trees saw none, or they would treat one like a zero."""
    return np.where(np.isnan(table) & arrays["whole"], arrays["mean"], table)


def _fit_both(table: Array, target: Array, paper: bool, rising: bool) -> dict[str, Array]:
    present = np.maximum((~np.isnan(table)).sum(0), 1)
    mean = np.nansum(table, 0) / present
    spread = np.sqrt(np.nansum((table - mean) ** 2, 0) / present)
    spread, whole = np.where(spread > 0, spread, np.inf), np.isnan(table).sum(0) < 5
    arrays = {"mean": mean, "spread": spread, "whole": whole | rising}
    values, missing, shares = terms = _terms(arrays, table)
    arrays["centre"] = terms.mean(1)
    # Where more must mean better, a missing score is to say nothing.
    design = np.column_stack([values, missing * (not rising), shares.sum(1)])
    weights = _ridge(design - design.mean(0), target - target.mean(), rising)
    arrays["line"] = np.stack([*weights[:-1].reshape(2, -1), np.full(len(mean), weights[-1])])
    arrays["average"] = np.array(target.mean())
    settings: dict[str, object] = {"eta": 0.01} if paper else dict(_TREES)
    settings |= {"nthread": 1, "monotone_constraints": (int(rising),) * len(mean)}
    data = _xgboost().DMatrix(_filled(arrays, table), target, nthread=1)
    booster = _xgboost().train(settings, data, _ROUNDS["paper" if paper else "default"])
    return arrays | {"trees": np.frombuffer(booster.save_raw("ubj"), np.uint8)}


def _ridge(design: Array, target: Array, rising: bool) -> Array:
    """Fits ridge regression, with the penalty that has the least leave-one-out error."""
    left, sizes, _ = np.linalg.svd(design, full_matrices=False)

    def error(penalty: float) -> float:
        kept = sizes**2 / (sizes**2 + penalty)
        misses = target - left @ (kept * (left.T @ target))
        return float(((misses / (1 - left**2 @ kept - 1 / len(target))) ** 2).sum())

    damping = np.sqrt(min(np.logspace(-1, 4, 21), key=error)) * np.eye(design.shape[1])
    both = np.vstack([design, damping]), np.append(target, np.zeros(len(damping)))
    weights: Array = nnls(*both)[0] if rising else np.linalg.lstsq(*both)[0]
    return weights


def _shares(
    arrays: Mapping[str, Array], table: Array, *, exact: bool = True
) -> tuple[Array, Array]:
    """Returns the trees' and the line's Shapley values by column, with the baseline last."""
    booster = _xgboost().Booster({"nthread": 1}, model_file=bytearray(arrays["trees"].tobytes()))
    data = _xgboost().DMatrix(_filled(arrays, table), nthread=1)
    trees = booster.predict(data, pred_contribs=exact).astype(np.float64).reshape(len(table), -1)
    line = ((_terms(arrays, table) - arrays["centre"][:, None]) * arrays["line"][:, None]).sum(0)
    return trees, np.column_stack([line, np.full(len(table), arrays["average"])])
