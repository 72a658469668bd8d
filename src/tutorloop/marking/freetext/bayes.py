"""Marks by naive Bayes for each question, as McDonald, Knott, Zeng and Cohen (2011) do."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse

from tutorloop.files.model_files import Array
from tutorloop.marking.freetext.model import softmax
from tutorloop.marking.freetext.rubric import Judgement, LabelledReply, Rubric, says
from tutorloop.marking.freetext.words import BREAK, STOP_WORDS, Vocabulary, stem

FOLDS = 5


class FeatureSet(NamedTuple):
    stems: bool
    stop_words: bool  # are kept
    length: bool
    first_word: bool
    patterns: bool

    def of(self, words: Sequence[str], patterns: Sequence[str]) -> Iterator[str]:
        kept = (word for word in words if self.stop_words or word not in STOP_WORDS)
        yield from map(stem, kept) if self.stems else kept
        if self.length:
            yield f"length {len(words)}"
        if self.first_word and words:
            yield f"first {words[0]}"
        if self.patterns:
            yield from (f"says {pattern}" for pattern in patterns if says(words, pattern))


class NaiveBayes:
    def __init__(
        self,
        rubric: Rubric,
        vocabulary: Vocabulary,
        labels: Sequence[LabelledReply],
        weights: Sequence[float],
    ) -> None:
        self.rubric, self.vocabulary = rubric, vocabulary
        groups = rubric.classes
        self.patterns = [p for g in groups for ps in (g.if_it_says, *g.must_say) for p in ps]
        numbered = enumerate(groups)
        examples = [LabelledReply(text, at) for at, group in numbered for text in group.examples]
        classes = np.array([label.answer_class for label in (*examples, *labels)])
        counts = np.array([1] * len(examples) + [*weights])
        self.truth = np.eye(len(groups))[classes] * counts[:, None]
        self.texts = [self._words(label.reply) for label in (*examples, *labels)]
        options = product(*[(True, False)] * 4, {bool(self.patterns), False})
        # The most accurate, and of those the steadiest.
        self.features = max(map(FeatureSet._make, options), key=self._cross_validate)
        self.columns, table = self._tabulate(self.features)
        self.likelihoods, self.priors = _estimate(table, self.truth)

    def _words(self, text: str) -> list[str]:
        return [word for word in self.vocabulary.words(text) if word != BREAK]

    def _tabulate(self, features: FeatureSet) -> tuple[dict[str, int], sparse.csr_array]:
        columns: dict[str, int] = {}
        found = ({*features.of(words, self.patterns)} for words in self.texts)
        rows = [[columns.setdefault(name, len(columns)) for name in names] for names in found]
        cells = [at for row in rows for at in row]
        parts = (np.ones(len(cells)), cells, np.cumsum([0, *map(len, rows)]))
        return columns, sparse.csr_array(parts, (len(rows), len(columns)))

    def _cross_validate(self, features: FeatureSet) -> tuple[float, float]:
        table, scores = self._tabulate(features)[1], []
        folds = np.random.default_rng(0).permutation(len(self.texts)) % FOLDS
        for fold in range(FOLDS if len(folds) >= FOLDS else 0):
            likelihoods, priors = _estimate(table, self.truth * (folds != fold)[:, None])
            guesses = (table @ likelihoods + priors).argmax(1)
            scores.append((guesses == self.truth.argmax(1))[folds == fold].mean())
        return round(float(np.mean(scores or 0)), 9), -float(np.std(scores or 0))

    def judge(self, text: str) -> Judgement:
        names = {*self.features.of(self._words(text), self.patterns)} & self.columns.keys()
        chances = softmax(self.likelihoods[[self.columns[n] for n in names]].sum(0) + self.priors)
        is_right = [group.kind == 0 for group in self.rubric.classes]
        # With one class, or no word that it knows, it would only be repeating its prior.
        informed = np.isfinite(self.priors).sum() > 1 and any(" " not in name for name in names)
        doubt = "" if informed else "empty"
        return Judgement(tuple(chances.tolist()), chances[is_right].sum(), doubt)


def _estimate(table: sparse.csr_array, truth: Array) -> tuple[Array, Array]:
    """Estimates log chances, adding half to each count. An unseen feature counts for nothing."""
    counts, sizes = table.T @ truth, truth.sum(0)
    likelihoods = np.log((counts + 0.5) / (sizes + 1)) * counts.any(1, keepdims=True)
    return likelihoods, np.where(sizes > 0, np.log(sizes + 0.5), -np.inf)


def entropy(judgement: Judgement) -> float:
    """Returns the entropy of a judgement's chances, in bits."""
    chances = np.array([chance for chance in judgement.chances if chance > 0])
    return float(-(chances * np.log2(chances)).sum())
