"""The base class of knowledge models, which run the same code on one live student as on a log."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from tutorloop.files import Progress, model_files
from tutorloop.files.model_files import Array
from tutorloop.tracing.log import SPARE, Log, tagging_of
from tutorloop.tracing.mastery import Estimate, Mastery

State = dict[str, Array]  # each with a row for each student


class Rows(NamedTuple):
    item: Array  # its code
    places: Array  # of its skills
    weights: Array  # of those, which add up to 1
    facts: Array  # whatever the model knows of the row beforehand


def logistic(odds: Array) -> Array:
    chances: Array = 0.5 + 0.5 * np.tanh(odds / 2)
    return chances


class Tracer(ABC):
    method: ClassVar[str]

    def __init__(self, skills: Sequence[str], weights: dict[str, Array]) -> None:
        self.skills, self.weights, self.width = list(skills), weights, len(skills) + SPARE
        self.known = {skill: at for at, skill in enumerate(skills)}

    @abstractmethod
    def initial_state(self, students: int) -> State: ...

    @abstractmethod
    def signals(self, state: State, rows: Rows) -> Array:
        """Returns signals about each student's next answer, from their state alone."""

    @abstractmethod
    def update(self, state: State, rows: Rows, signals: Array, correct: Array) -> None: ...

    def facts(self, log: Log) -> Array:
        return np.zeros((len(log), 0), np.float32)

    def chances(self, signals: Array, rows: Rows) -> Array:
        return signals[:, 0]

    def ease(self, item: str) -> float:
        """Returns how much easier an item is than its skills' others, in log odds."""
        return 0

    def rows(self, log: Log, facts: Array | None = None) -> Rows:
        places, weights = log.places(self.known)
        facts = self.facts(log) if facts is None else facts
        return Rows(log.item_codes[log.item], places[log.tagging], weights[log.tagging], facts)

    def replay(
        self, log: Log, facts: Array | None = None, progress: Progress = iter
    ) -> Iterator[tuple[Array, Rows, Array]]:
        """Runs through a log, yielding each group of students' row numbers, rows and signals."""
        for chosen, active in progress(list(log.walk(self.width))):
            rows = self.rows(part := log.rows(chosen), None if facts is None else facts[chosen])
            state, start, signals = self.initial_state(active[0]), 0, []
            for count in active:
                if count < len(next(iter(state.values()))):
                    state = {name: array[:count] for name, array in state.items()}
                now = Rows(*(column[start : start + count] for column in rows))
                signals.append(self.signals(state, now))
                self._update_known(state, now, signals[-1], part.correct[start : start + count])
                start += count
            yield chosen, rows, np.concatenate(signals)

    def _update_known(self, state: State, rows: Rows, signals: Array, correct: Array) -> None:
        """Updates the state, leaving a student as they were if their row has no result."""
        unknown = np.flatnonzero(np.isnan(correct))
        kept = {name: array[unknown] for name, array in state.items() if len(unknown)}
        self.update(state, rows, signals, np.fmax(correct, 0))
        for name, values in kept.items():
            state[name][unknown] = values

    def predict(self, log: Log, progress: Progress = iter) -> Array:
        """Predicts the chance that each answer is right, from that student's earlier rows only."""
        chances = np.zeros(len(log), np.float32)
        for chosen, rows, signals in self.replay(log, None, progress):
            chances[chosen] = self.chances(signals, rows)
        return chances.clip(1e-4, 1 - 1e-4)

    def outlook(self, answers: Sequence[tuple[str, Sequence[str], bool]]) -> dict[str, float]:
        """Predicts a new item of each skill, after one student's (item, skills, correct)."""
        skills = [*dict.fromkeys(skill for _, named, _ in answers for skill in named)]
        probes = [("\0", [skill], False) for skill in skills]
        log = Log.of(("", *answer) for answer in (*answers, *probes))
        log.correct[len(answers) :] = np.nan
        return dict(zip(skills, self.predict(log)[len(answers) :].tolist(), strict=True))

    def student(self) -> "LiveStudent":
        return LiveStudent(self)

    def dumps(self) -> bytes:
        facts = {"method": self.method, "skills": self.skills}
        return model_files.pack("tracing", facts, self.weights)


class LiveStudent:
    """Follows one student live. Each answer takes the same time, however many came before."""

    def __init__(self, tracer: Tracer) -> None:
        self.tracer, self.state, self._mastery = tracer, tracer.initial_state(1), Mastery()

    def _row(self, item: str, skills: Sequence[str]) -> Rows:
        return self.tracer.rows(Log.of([("", item, skills, False)]))

    def predict(self, item: str, skills: Sequence[str] = ()) -> float:
        row = self._row(item, skills)
        chances = self.tracer.chances(self.tracer.signals(self.state, row), row)
        return float(chances.clip(1e-4, 1 - 1e-4)[0])

    def observe(self, item: str, skills: Sequence[str], correct: bool) -> None:
        row, result = self._row(item, skills), np.array([correct], np.float32)
        self.tracer.update(self.state, row, self.tracer.signals(self.state, row), result)
        self._mastery.observe(tagging_of(skills, item), correct, self.tracer.ease(item))

    def mastery(self, skill: str) -> Estimate:
        return self._mastery.of(skill)
