"""Fits the default model, never learning about an item from the student being predicted."""

import numpy as np

from tutorloop.files import Progress
from tutorloop.files.model_files import Array
from tutorloop.tracing import blend
from tutorloop.tracing.blend import CODES, FACTORS, LIMIT, ODDS, OF_SKILLS, PLAIN, Blend
from tutorloop.tracing.log import SPARE, Log
from tutorloop.tracing.tracer import Rows, logistic

_FOLDS = 8
_RELATED = 600  # skills, at most, whose links to one another are looked for
_NETWORK_FROM, _NETWORK_UP_TO = 3000, 1_500_000  # rows
_NEW = 0.02
_HIDDEN = (64, 32)
_BATCH, _STEPS, _EPOCHS = 512, 5000, 10


def fit_blend(log: Log, progress: Progress = iter, *, network: bool = True) -> Blend:
    width = len(log.skills) + SPARE
    loadings = np.zeros((width, FACTORS), np.float32)
    loadings[:, 0] = 0.8
    skill, repeat = np.zeros(width, np.float32), np.zeros(1, np.float32)
    model = Blend(log.skills, {"loadings": loadings, "skill": skill, "repeat": repeat})
    if not len(log):
        return model
    facts, expected = _fit_items(model, log)
    _fit_loadings(model, log, expected)
    if network and len(log) >= _NETWORK_FROM:
        # Every row has told of its item. The rest gains nothing from more than this many.
        sample = np.random.default_rng(0).random(len(log.students)) < _NETWORK_UP_TO / len(log)
        sample[log.student[0]] = True
        _fit_network(model, log.rows(chosen := sample[log.student]), facts[chosen], progress)
    return model


def _effects(
    model: Blend, name: str, keys: Array, log: Log, expected: Array, prior: float
) -> Array:
    """Stores each key's effect on the log odds, and returns each row's, from other students."""
    known, at = np.unique(keys, return_inverse=True)
    cells, size = at * _FOLDS + log.student % _FOLDS, len(known) * _FOLDS
    surprise, information = (
        np.bincount(cells, values, size).reshape(-1, _FOLDS).astype(np.float32)
        for values in (log.correct - expected, expected * (1 - expected))
    )

    def effect(surprise: Array, information: Array) -> Array:
        return np.stack([surprise / (information + prior), information / (information + 4)], -1)

    model.weights[f"{name}.keys"] = known
    model.weights[f"{name}.values"] = effect(surprise.sum(1), information.sum(1))
    others = effect(*(part.sum(1, keepdims=True) - part for part in (surprise, information)))
    held_out: Array = others.reshape(-1, 2)[cells]
    return held_out


def _offsets(groups: Array, log: Log, odds: Array, prior: float, size: int = 0) -> Array:
    """Takes one Newton step for each group's effect on the log odds."""
    expected = logistic(odds)
    information = np.bincount(groups, expected * (1 - expected), size)
    step: Array = np.bincount(groups, log.correct - expected, size) / (information + prior)
    return step.astype(np.float32)


def _fit_items(model: Blend, log: Log) -> tuple[Array, Array]:
    """Fits skills and items. Returns the rows' facts, and their chances for an average student."""
    places, shares = log.places(model.known)
    retry = (np.diff(log.item, prepend=-1) == 0) & (np.diff(log.student, prepend=-1) == 0)
    right = (log.correct.sum() + 1) / (len(log) + 2)
    skills = np.full(model.width, np.log(right / (1 - right)), np.float32)
    repeat, ability = np.zeros(1, np.float32), np.zeros(len(log), np.float32)
    first = places[log.tagging, 0]
    for _ in range(2):
        odds = (skills[places] * shares).sum(1)[log.tagging] + retry * repeat
        skills += _offsets(first, log, odds + ability, 2, model.width)
        base = (skills[places] * shares).sum(1)[log.tagging]
        repeat += _offsets(retry, log, base + retry * repeat + ability, 2, 2)[1]
        ability = _offsets(log.student, log, base + retry * repeat, 2)[log.student]
    model.weights |= {"skill": skills, "repeat": repeat}
    # An expectation equal to the result gives a row no weight, so retries and the rest stay apart.
    codes = log.item_codes[log.item]
    expected = np.where(retry, log.correct, logistic(base + ability))
    item = _effects(model, "item", codes, log, expected, 1.2)
    expected = np.where(retry, logistic(base + ability + repeat), log.correct)
    again = _effects(model, "again", codes, log, expected, 1.2)[:, 0] + repeat
    facts = np.column_stack([base + item[:, 0], base + again, item[:, 1], base])
    return facts, logistic(np.where(retry, facts[:, 1], facts[:, 0]))


def _covariance(log: Log, places: Array, expected: Array, size: int) -> tuple[Array, Array]:
    """Measures how doing better than expected on one skill goes with another, in log odds."""
    products, counts = np.zeros((size, size)), np.zeros((size, size))
    for start in range(0, len(log.students), 5000):
        first, last = np.searchsorted(log.student, [start, start + 5000])
        kept = np.arange(first, last)[places[first:last] < size]
        cells, chances = (log.student[kept] - start) * size + places[kept], expected[kept]
        surprise, information = (
            np.bincount(cells, values, 5000 * size).reshape(-1, size).astype(np.float32)
            for values in (log.correct[kept] - chances, chances * (1 - chances))
        )
        surprise, information = surprise / (information + 1), information / (information + 1)
        products += surprise.T @ surprise
        counts += information.T @ information
    return products, counts


def _fit_loadings(model: Blend, log: Log, expected: Array) -> None:
    """Fits factors to that covariance, drawn towards one general ability where data is thin."""
    size = min(len(model.skills), _RELATED)
    products, counts = _covariance(log, log.places(model.known)[0][log.tagging, 0], expected, size)
    apart = ~np.eye(size, dtype=bool)
    general = max((products[apart].sum() + 0.64 * 5) / (counts[apart].sum() + 5), 0.05)
    covariance = (products + general * 5) / (counts + 5)
    np.fill_diagonal(covariance, general)
    for _ in range(4):  # a skill's own variance is mostly noise, so it is inferred from the rest
        values, vectors = np.linalg.eigh(covariance)
        # Noise gives as large a negative value as a positive one.
        strengths = np.maximum(values[::-1][:FACTORS] + min(values[0], 0) * 0.8, 0)
        loadings = vectors[:, ::-1][:, :FACTORS] * np.sqrt(strengths)
        np.fill_diagonal(covariance, (loadings**2).sum(1))
    loadings *= np.where(loadings.sum(0) < 0, -1, 1)
    model.weights["loadings"][:, 0] = np.sqrt(general)
    model.weights["loadings"][:size, : loadings.shape[1]] = loadings


def _fit_network(model: Blend, log: Log, facts: Array, progress: Progress) -> None:
    # Some rows pass as new items, and some of those as new skills, so that it has met such rows.
    novelty = np.random.default_rng(0).random(len(log)) / _NEW
    new = np.flatnonzero(novelty < 1)
    facts[new, 0], facts[new, 2] = facts[new, 3], 0
    facts[new, 1] = facts[new, 3] + model.weights["repeat"]
    chosen, parts, found = zip(*model.replay(log, facts, progress), strict=True)
    order, signals = np.concatenate(chosen), np.concatenate(found)
    log, novelty = log.rows(order), novelty[order, None]
    rows = Rows(*map(np.concatenate, zip(*parts, strict=True)))
    odds = signals[:, ODDS].copy()
    # Without the item's own effect, which would carry each student's answers back to them.
    expected = logistic(odds - signals[:, PLAIN] + rows.facts[:, 3])
    tables = [
        _effects(model, name, keys, log, expected, 3)
        * (novelty >= (0.3 if name in OF_SKILLS else 1))
        for name, keys in blend.situations(signals, rows)
    ]
    inputs = np.hstack([signals[:, CODES:], *tables])
    sample = inputs[:: len(inputs) // 50_000 + 1]
    # The floor keeps what hardly varied here from being blown up elsewhere.
    model.weights |= {"centre": sample.mean(0), "scale": sample.std(0) + 0.05}
    inputs -= model.weights["centre"]
    inputs /= model.weights["scale"]
    model.weights |= _train(inputs.clip(-LIMIT, LIMIT, out=inputs), odds, log.correct)


def _train(inputs: Array, odds: Array, correct: Array) -> dict[str, Array]:
    """Trains the network by Adam, from no correction, so that little data changes little."""
    random, sizes = np.random.default_rng(0), (inputs.shape[1], *_HIDDEN, 1)
    shapes = {f"layer{at}": sizes[at : at + 2] for at in range(3)}
    shapes |= {f"bias{at}": sizes[at + 1 : at + 2] for at in range(3)}
    # One vector holds them all, so that a step of Adam is a few calls.
    ends = np.cumsum([np.prod(shape) for shape in shapes.values()])
    flat, slope, mean, square = np.zeros((4, ends[-1]), np.float32)
    weights, slopes = (
        {n: part.reshape(shapes[n]) for n, part in zip(shapes, np.split(v, ends[:-1]), strict=True)}
        for v in (flat, slope)
    )
    for at in range(2):
        weights[f"layer{at}"][:] = random.normal(0, sizes[at] ** -0.5, sizes[at : at + 2])
    steps = min(_EPOCHS * len(inputs) // _BATCH, _STEPS)
    epochs = range(steps * _BATCH // len(inputs) + 1)
    order = np.concatenate([random.permutation(len(inputs)) for _ in epochs])
    for step in range(steps):
        batch = order[step * _BATCH : (step + 1) * _BATCH]
        _backpropagate(weights, inputs[batch], odds[batch], correct[batch], slopes)
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope**2 - square)
        rate = 0.006 * min((step + 1) / 30, 1) * (1 - step / steps)
        flat -= rate * (mean / (np.sqrt(square) + 1e-3) + 0.1 * flat)
    return weights


def _backpropagate(
    weights: dict[str, Array], inputs: Array, odds: Array, correct: Array, slopes: dict[str, Array]
) -> None:
    """Writes the gradient of the summed log loss into `slopes`."""
    layers = blend.forward(weights, inputs)
    error = (logistic(odds + layers[-1][:, 0]) - correct)[:, None]
    for at in (2, 1, 0):
        slopes[f"layer{at}"][:], slopes[f"bias{at}"][:] = layers[at].T @ error, error.sum(0)
        error = (error @ weights[f"layer{at}"].T) * (layers[at] > 0) if at else error
