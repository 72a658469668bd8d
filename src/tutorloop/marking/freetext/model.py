"""Judges replies. A model shared by all questions goes first, and a question's own corrects it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np

from tutorloop.files import model_files
from tutorloop.files.model_files import Array
from tutorloop.marking.freetext.doubts import doubt_about
from tutorloop.marking.freetext.entailment import Entailment
from tutorloop.marking.freetext.features import Features, References, joined, likeness
from tutorloop.marking.freetext.reading import Reading
from tutorloop.marking.freetext.rubric import Judgement, LabelledReply, Rubric, says
from tutorloop.marking.freetext.words import Vocabulary

NOISE = 0.2  # in the labels, as the kernel regression sees it
MAX_LEARNED = 1500  # labels for one question. Fitting is cubic in them, and more add little
_DOUBTED = 0.6  # the most that a reply with a doubt against it is believed
_SETTLED = 0.95  # not right, so plainly that the slow stage is not asked


def softmax(scores: Array) -> Array:
    raised = np.exp(scores - scores.max(-1, keepdims=True))
    chances: Array = raised / raised.sum(-1, keepdims=True)
    return chances


@dataclass(frozen=True)
class SharedModel:
    """The model that all questions share, which marks one that has no labels yet."""

    embedder: str
    profile: Array  # weights, a column for each kind of label
    blend: Array  # weights of the signals in a question's model
    wording: Array | None = None  # likewise for the wording, once there are labels

    def chances(self, features: Features) -> Array:
        scores = features.profile @ self.profile
        return softmax(scores if self.wording is None else scores + features.wording @ self.wording)

    def arrays(self) -> dict[str, Array]:
        found = {"profile": self.profile, "blend": self.blend, "wording": self.wording}
        return {name: array for name, array in found.items() if array is not None}


@cache
def prior(embedder: str, kinds: int = 2) -> SharedModel:
    """Loads the shared model to use before there are labels. benchmarks/text_prior.py fits it."""
    fitted = json.loads(Path(__file__).with_name("prior.json").read_text("utf-8"))[embedder]
    profile = np.zeros((len(fitted["profile"]), kinds))
    profile[:, 0] = fitted["profile"]
    profile[-1, 0] += np.log(kinds - 1) / 2
    return SharedModel(embedder, profile, np.array(fitted["blend"]))


class PreparedRubric:
    """A rubric, with what is needed to read replies and compare them with it."""

    def __init__(self, rubric: Rubric, vocabulary: Vocabulary, embedder: str) -> None:
        self.rubric, self.vocabulary, self.embedder = rubric, vocabulary, embedder
        self.kinds = np.array([group.kind for group in rubric.classes])
        groups = sorted(enumerate(rubric.classes), key=lambda item: item[1].kind > 0)
        self.examples = [LabelledReply(text, at) for at, group in groups for text in group.examples]

    def read(self, text: str) -> Reading:
        return Reading(text, self.vocabulary, self.embedder)

    @cached_property
    def references(self) -> References:
        return References(self.read(self.rubric.prompt), [*map(self.read, self.rubric.references)])

    def describe(self, texts: Sequence[str]) -> Features:
        return joined([self.references.describe(self.read(text)) for text in texts])

    @cached_property
    def described(self) -> Features:
        """Returns the features of the author's examples."""
        rights = self.references.answers
        readings = [*rights, *(self.read(label.reply) for label in self.examples[len(rights) :])]
        return joined([self.references.describe(reading) for reading in readings])

    def spread(self, chances: Array) -> Array:
        """Shares out the chance of each kind of label among this question's classes."""
        spread: Array = chances[:, self.kinds] / np.bincount(self.kinds)[self.kinds]
        return spread

    def pool(self, chances: Array) -> Array:
        pooled: Array = chances @ np.eye(self.kinds.max() + 1)[self.kinds]
        return pooled


@dataclass(eq=False)
class QuestionModel:
    """Judges replies to one question, by kernel regression on the shared model's errors."""

    question: PreparedRubric
    shared: SharedModel
    learned: Sequence[LabelledReply]  # the author's examples, then labels
    features: Features  # of those
    known: dict[str, int]  # the class of every labelled wording, learned from or not
    entailment: Entailment | None = None

    def __post_init__(self) -> None:
        self.classes = np.array([label.answer_class for label in self.learned])
        self.truth = np.eye(len(self.question.kinds))[self.classes]
        self.judge = lru_cache(maxsize=2048)(self._judge)

    @classmethod
    def fit(
        cls,
        question: PreparedRubric,
        shared: SharedModel,
        labels: Sequence[LabelledReply] = (),
        earlier: "QuestionModel | None" = None,
    ) -> "QuestionModel":
        """Fits to labels, reusing the features of replies that an `earlier` model has read."""
        latest, parts = labels[-MAX_LEARNED:], [question.described]
        rows = {label.reply: at for at, label in enumerate(earlier.learned if earlier else ())}
        for text, *_ in latest:
            if earlier and rows.get(text, -1) >= len(question.examples):
                parts.append(earlier.features.rows(np.array([rows[text]])))
            else:
                parts.append(question.references.describe(question.read(text)))
        learned = [*question.examples, *latest]
        return cls(question, shared, learned, joined(parts), known_from(question, labels))

    @cached_property
    def errors(self) -> Array:
        errors: Array = self.truth - self.question.spread(self.shared.chances(self.features))
        # Right examples show how freely an answer may be worded, if wrong ones offset them.
        rights = len(self.question.rubric.references)
        errors[:rights] *= min((len(self.question.examples) - rights) / rights, 1)
        return errors

    @cached_property
    def kernel(self) -> Array:
        return likeness(self.features, self.features).astype(np.float64)

    @cached_property
    def weights(self) -> Array:
        return solve(self.kernel, self.errors)

    def signals(self, features: Features, alike: Array, correction: Array, rows: Array) -> Array:
        """Returns, by reply and class: shared view, corrected view, correction, nearest example.

        `alike` compares the replies with those `rows` of what was learned.
        """
        first = self.question.spread(self.shared.chances(features))
        classes = range(first.shape[1])
        nearest = np.array([alike[:, self.classes[rows] == at].max(1, initial=0) for at in classes])
        # While only right answers are known, the nearest is always a right one.
        others = len(rows) - len(self.question.rubric.references)
        # The floors let labels overrule a shared model that is sure of itself.
        logs = np.log(first + 0.01), np.log(np.clip(first + correction, 0, 1) + 0.05)
        return np.stack([*logs, correction, nearest.T * others / (others + 5)], -1)

    @cached_property
    def _rights(self) -> list[Reading]:
        kinds = self.question.kinds
        return [self.question.read(text) for text, at, _ in self.learned if kinds[at] == 0]

    def doubt(self, reply: Reading, rows: Array | None = None) -> str:
        rights = self._rights
        if rows is not None:
            kept = np.isin(np.flatnonzero(self.question.kinds[self.classes] == 0), rows)
            rights = [right for right, keep in zip(rights, kept, strict=True) if keep]
        return doubt_about(reply, self.question.references.prompt, rights)

    def overruling(self, text: str) -> Judgement | None:
        """Returns a person's label for this wording, unless the author's examples say the same."""
        key = self.question.read(text).key
        if (found := self.known.get(key)) in (None, self._examples.get(key)):
            return None
        return self.conclude(np.eye(len(self.question.kinds))[found], "")

    @cached_property
    def _examples(self) -> dict[str, int]:
        return known_from(self.question, [])

    def _judge(self, text: str) -> Judgement:
        """Judges a reply in stages, cheapest first, stopping at the first that settles it."""
        question, reply = self.question, self.question.read(text)
        if (found := self.known.get(reply.key, self._triggered(reply))) is not None:
            return self.conclude(np.eye(len(question.kinds))[found], "")
        features, rows = question.references.describe(reply), np.arange(len(self.learned))
        alike = likeness(features, self.features)
        signals = self.signals(features, alike, alike @ self.weights, rows)
        chances, doubt = softmax(signals @ self.shared.blend), self.doubt(reply)
        if self.entailment and (chances[0] * (question.kinds > 0)).max() < _SETTLED:
            if (second := self.entailment.chances(reply, question.references)) is not None:
                chances = _mixed(chances, second, question.kinds, *self.entailment.blend)
        return self.conclude(chances[0], doubt, reply)

    def _triggered(self, reply: Reading) -> int | None:
        for at, group in enumerate(self.question.rubric.classes):
            if any(says(reply.words, pattern) for pattern in group.if_it_says):
                return None if reply.denies else at  # "not with an ECG"
        return None

    def conclude(self, chances: Array, doubt: str, reply: Reading | None = None) -> Judgement:
        """Applies the author's required terms and any doubt to the chances."""
        groups, is_right = self.question.rubric.classes, self.question.kinds == 0
        for at, group in enumerate(groups if reply else ()):
            assert reply
            if not all(any(says(reply.words, p) for p in options) for options in group.must_say):
                if not is_right[at]:
                    chances = np.where(np.arange(len(groups)) == at, 0, chances + 1e-9)
                elif chances[at] == chances[is_right].max():
                    doubt = doubt or "missing-term"
        chances = chances / chances.sum()
        most = _DOUBTED if doubt not in ("echo", "empty") else _DOUBTED / 3
        if doubt and (right := chances[is_right].sum()) > most:
            rest = np.where(is_right, 0, chances + 1e-9)
            chances = chances * is_right * most / right + rest * (1 - most) / rest.sum()
        return Judgement(tuple(chances.tolist()), float(chances[is_right].sum()), doubt)

    def dumps(self) -> bytes:
        facts = {"embedder": self.shared.embedder, "learned": self.learned, "known": self.known}
        arrays = {f"learned.{name}": part for name, part in self.features._asdict().items()}
        arrays |= self.shared.arrays() | {"own": self.weights}
        return model_files.pack("text", facts, arrays)

    @classmethod
    def loads(
        cls, question: PreparedRubric, data: bytes, slow: Entailment | None = None
    ) -> "QuestionModel":
        facts, arrays = model_files.unpack("text", data)
        features = Features(*(arrays.pop(f"learned.{name}") for name in Features._fields))
        learned, weights = [LabelledReply(*label) for label in facts["learned"]], arrays.pop("own")
        shared = SharedModel(facts["embedder"], **arrays)
        model = cls(question, shared, learned, features, facts["known"], slow)
        model.weights = weights
        return model


def _mixed(quick: Array, slow: Array, kinds: Array, ours: float, theirs: float) -> Array:
    kinds = np.minimum(kinds, slow.shape[1] - 1)  # untuned, it knows only right and not right
    pooled = quick @ np.eye(slow.shape[1])[kinds] + 1e-9
    mixed: Array = softmax(ours * np.log(pooled) + theirs * np.log(slow + 1e-9)) / pooled
    return quick * mixed[:, kinds]


def solve(kernel: Array, targets: Array) -> Array:
    return np.linalg.solve(kernel + NOISE * np.eye(len(kernel)), targets)


def known_from(question: PreparedRubric, labels: Sequence[LabelledReply]) -> dict[str, int]:
    """Maps each known wording to its class: its commonest label, and of those the latest."""
    votes: dict[str, list[int]] = {}
    for text, answer_class, _ in labels:
        votes.setdefault(question.read(text).key, []).insert(0, answer_class)
    examples = {question.read(text).key: at for text, at, _ in reversed(question.examples)}
    winners = {key: max(dict.fromkeys(given), key=given.count) for key, given in votes.items()}
    return examples | winners
