"""The default model: ratings, recent results and transfer between skills, in a small network.

`fitting` finds its weights. With none, it is a rating that starts from even odds.
"""

from collections.abc import Iterator

import numpy as np

from tutorloop.files.model_files import Array
from tutorloop.tracing.log import Log, code_of
from tutorloop.tracing.tracer import Rows, State, Tracer, logistic

FACTORS = 8
_SLOTS = 1024  # items remembered for each student
_RATES = np.array([1, 0.5, 0.2, 0.05, 0.01], np.float32)  # of the recency-weighted means
_SKILL_RATES = _RATES[:3]
_MIX = 1_000_003
# Signals that say what situation a row is in. They are looked up, rather than weighed.
CODES = 5
ODDS, PLAIN, LATENT = CODES, CODES + 1, CODES + 2
OF_SKILLS = ("recent", "switch")  # the situations that name no item
LIMIT = 6  # standard deviations, for the network's inputs


def look_up(weights: dict[str, Array], name: str, keys: Array) -> Array:
    """Returns each key's effect and how well it is known, or zeros for one never seen."""
    known = weights.get(f"{name}.keys")
    if known is None or not len(known):
        return np.zeros((len(keys), 2), np.float32)
    at = np.searchsorted(known, keys).clip(max=len(known) - 1)
    found: Array = weights[f"{name}.values"][at] * (known[at] == keys)[:, None]
    return found


def situations(signals: Array, rows: Rows) -> Iterator[tuple[str, Array]]:
    """Yields keys to the tables of how answers went in the same situation."""
    before, last, tries, recent, skill_before = signals[:, :CODES].astype(np.int64).T
    skill = rows.places[:, 0].astype(np.int64)
    yield "after", (rows.item * _MIX + before) * 5 + last
    yield "tries", rows.item * 16 + tries
    yield "form", rows.item * 8 + recent % 4 * 2 + (tries > 2)
    yield "recent", skill * 256 + recent
    yield "switch", (skill * _MIX + skill_before) * 5 + last


class Blend(Tracer):
    method = "default"

    def facts(self, log: Log) -> Array:
        """Returns the log odds for a first meeting and a retry, their weight, and the skill's."""
        places, weights = log.places(self.known)
        skill = (self.weights["skill"][places] * weights).sum(1)[log.tagging]
        item = look_up(self.weights, "item", log.item_codes)[log.item]
        again = look_up(self.weights, "again", log.item_codes)[log.item, 0] + self.weights["repeat"]
        return np.column_stack([skill + item[:, 0], skill + again, item[:, 1], skill])

    def ease(self, item: str) -> float:
        return float(look_up(self.weights, "item", np.array([code_of(item)]))[0, 0])

    def initial_state(self, students: int) -> State:
        def zeros(*shape: int) -> Array:
            return np.zeros((students, *shape), np.float32)

        return {
            "latent": zeros(FACTORS),
            "doubt": zeros(FACTORS, FACTORS) + np.eye(FACTORS, dtype=np.float32),
            # Answers, summed surprise, last item, last result, last skill, rows on it, rating,
            # tries at the last item and at the one before.
            "counts": zeros(9),
            # On first tries and retries, of results and surprises.
            "means": zeros(2, 2, len(_RATES)),
            # Rating, its information, wins, losses, when last seen, latest results, then the means.
            "skills": zeros(self.width, 6 + 2 * len(_SKILL_RATES)),
            "items": zeros(_SLOTS, 5),  # which, how often met, first try's result, tries, when
        }

    def _loadings(self, rows: Rows) -> Array:
        each = self.weights["loadings"][rows.places]
        loadings: Array = np.einsum("nm,nmf->nf", rows.weights, each)
        return loadings

    def signals(self, state: State, rows: Rows) -> Array:
        everyone, counts = np.arange(len(rows.item)), state["counts"]
        short = _short(rows.item)
        met = state["items"][everyone, rows.item % _SLOTS]
        met = met * (met[:, :1] == short[:, None])
        retry = counts[:, 2] == short
        each = state["skills"][everyone[:, None], rows.places]
        own, first = np.einsum("nm,nmf->nf", rows.weights, each), each[:, 0]
        plain = np.where(retry, rows.facts[:, 1], rows.facts[:, 0])
        loadings = self._loadings(rows)
        latent = (loadings * state["latent"]).sum(1)
        spread = np.einsum("nf,nfg,ng->n", loadings, state["doubt"], loadings)
        same = counts[:, 4] == rows.places[:, 0] + 1
        gap = (counts[:, 0] - first[:, 4]) * (first[:, 4] > 0)
        tries, away = retry * counts[:, 7], (counts[:, 0] - met[:, 4]) * (met[:, 1] > 0)
        on_skill = (own[:, 1], own[:, 2], own[:, 3], gap)
        on_item = (met[:, 1], tries, same * counts[:, 5], met[:, 3], away)
        tallies = (counts[:, 0], *on_skill, *on_item, counts[:, 7], counts[:, 8])
        return np.vstack(
            [
                counts[:, 2],
                counts[:, 3] + 2 * (counts[:, 7] > 1),
                np.where(retry, np.minimum(tries, 4) * 2 + 1 + counts[:, 3], met[:, 2] + 1),
                first[:, 5],
                counts[:, 4],
                plain + latent + own[:, 0] + counts[:, 6],
                plain,
                latent,
                spread,
                own[:, 0],
                counts[:, 6],
                counts[:, 1] / (counts[:, 0] + 5),
                retry,
                same,
                met[:, 2],
                counts[:, 3],
                first[:, 5] % 8 == 7,
                np.log1p(tallies),
                own[:, 6:].T,
                state["means"].reshape(len(everyone), -1).T,
                rows.facts[:, 2:].T,
                (rows.weights[:, 0]),
                loadings[:, :4].T,
            ],
            dtype=np.float32,
        ).T

    def update(self, state: State, rows: Rows, signals: Array, correct: Array) -> None:
        everyone, counts = np.arange(len(correct)), state["counts"]
        expected = logistic(signals[:, ODDS])
        surprise, information = correct - expected, expected * (1 - expected)
        news = np.column_stack([2 * correct - 1, correct - logistic(signals[:, PLAIN])])
        # A Kalman filter, on the few factors that skills have in common.
        pull = np.einsum("nfg,ng->nf", state["doubt"], self._loadings(rows))
        gain = 1 / (1 + signals[:, LATENT + 1] * information)
        state["latent"] += pull * (surprise * gain)[:, None]
        state["doubt"] -= pull[:, :, None] * (pull * (information * gain)[:, None])[:, None]
        short, slot, skill = _short(rows.item), rows.item % _SLOTS, rows.places[:, 0] + 1
        retry = counts[:, 2] == short
        means = state["means"][everyone, retry * 1]
        state["means"][everyone, retry * 1] = means + _RATES * (news[:, :, None] - means)

        each = state["skills"][everyone[:, None], rows.places]
        each[..., 1] = each[..., 1] * 0.95 + information[:, None]
        each[..., 0] += surprise[:, None] / (each[..., 1] + 2.5)
        each[..., 2] += correct[:, None]
        each[..., 3] += 1 - correct[:, None]
        each[..., 4] = counts[:, :1] + 1
        # The latest four results as bits, after a leading 1.
        recent = np.maximum(each[..., 5], 1) * 2 + correct[:, None]
        each[..., 5] = np.where(recent < 32, recent, recent % 16 + 16)
        each[..., 6:] += np.tile(_SKILL_RATES, 2) * (news.repeat(3, 1)[:, None] - each[..., 6:])
        state["skills"][everyone[:, None], rows.places] = each

        met = state["items"][everyone, slot]
        counts[:, 8] = np.where(retry, counts[:, 8], counts[:, 7])
        counts[:, 7] = counts[:, 7] * retry + 1
        times = met[:, 1] * (met[:, 0] == short) + ~retry
        opening = np.where(retry, met[:, 2], news[:, 0])
        remembered = [short, times, opening, counts[:, 7], counts[:, 0]]
        state["items"][everyone, slot] = np.array(remembered).T
        counts[:, 0] += 1
        counts[:, 1] += news[:, 1]
        counts[:, 5] = counts[:, 5] * (counts[:, 4] == skill) + 1
        counts[:, 2], counts[:, 3], counts[:, 4] = short, correct + 1, skill
        counts[:, 6] = 0.99 * counts[:, 6] + 0.06 * surprise

    def inputs(self, signals: Array, rows: Rows) -> Array:
        tables = (look_up(self.weights, name, keys) for name, keys in situations(signals, rows))
        return np.hstack([signals[:, CODES:], *tables])

    def chances(self, signals: Array, rows: Rows) -> Array:
        if "layer0" not in self.weights:
            return logistic(signals[:, ODDS] / np.sqrt(1 + 0.4 * signals[:, LATENT + 1]))
        inputs = (self.inputs(signals, rows) - self.weights["centre"]) / self.weights["scale"]
        correction = forward(self.weights, inputs.clip(-LIMIT, LIMIT))[-1][:, 0]
        return logistic(signals[:, ODDS] + correction)


def forward(weights: dict[str, Array], inputs: Array) -> list[Array]:
    """Returns every layer's values. The last is a correction to the ratings' log odds."""
    layers = [inputs]
    for at in range(3):
        values = layers[-1] @ weights[f"layer{at}"] + weights[f"bias{at}"]
        layers.append(np.maximum(values, 0, out=values) if at < 2 else values)
    return layers


def _short(codes: Array) -> Array:
    """Shortens item codes to few enough bits for a float32 to hold."""
    short: Array = ((codes >> 8) % (2**24 - 1) + 1).astype(np.float32)
    return short
