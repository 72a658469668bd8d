"""Collects what one turn says and logs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import Literal, NamedTuple

from tutorloop import events
from tutorloop.course import Course, Lesson, Section
from tutorloop.course.model import Text
from tutorloop.course.parameters import Values, fingerprint
from tutorloop.course.posing import draw
from tutorloop.course.template import fill
from tutorloop.dialogue.inputs import Input, Tutor
from tutorloop.dialogue.state import Frame, Record, State
from tutorloop.display.render import render
from tutorloop.grading import Sheet
from tutorloop.maths import MathsError
from tutorloop.socratic.profiles import Profile

Kind = Literal["say", "lesson", "question", "right", "wrong", "hint", "tell", "care"]


class Message(NamedTuple):
    markdown: str
    kind: Kind = "say"
    worded: bool = False  # by a language model

    @property
    def text(self) -> str:
        return render(self.markdown).text


class Cue(NamedTuple):
    """A place among the messages where a capable model may speak."""

    at: int
    task: Literal["say", "tie", "own", "aside"]
    text: str = ""


class Turn:
    def __init__(self, course: Course, state: State, given: Input, tutor: Tutor) -> None:
        self.course, self.state, self.given, self.tutor = course, state, given, tutor
        self.messages: list[Message] = []
        self.events: list[events.Event] = []
        self.cue: Cue | None = None

    @cached_property
    def profile(self) -> Profile:
        return self.tutor.profile()

    @cached_property
    def random(self) -> Random:
        return Random(f"{self.state.seed}:{self.state.turn}")

    @property
    def order(self) -> tuple[str, ...]:
        return self.state.plan.lessons or self.course.order

    @property
    def frame(self) -> Frame:
        return self.state.stack[-1]

    @property
    def section(self) -> Section | None:
        """The section being played, or None between sections and after the end."""
        return self.course.sections.get(self.frame.at) if self.state.stack else None

    @property
    def lesson(self) -> Lesson:
        """The lesson being taken, even during a review of another."""
        return self.course.lessons[self.state.stack[0].at]

    @property
    def record(self) -> Record:
        return self.state.records.setdefault(self.lesson.id, Record())

    @property
    def stamp(self) -> events.Stamp:
        """The fields that every event has."""
        lesson = self.state.stack[0].at if self.state.stack else ""
        return {"time": self.given.time, "course": self.course.version, "lesson": lesson}

    def sheet(self) -> Sheet | None:
        """Returns a class conversation's marks so far, with any that a teacher has changed."""
        if sheet := self.tutor.records.sheet():
            for event in self.events:
                sheet.add(event, self.course)
        return sheet

    def log(self, event: events.Event) -> None:
        self.events.append(event)

    def log_help(self, question: str, given: str) -> None:
        self.log(events.Helped(**self.stamp, question=question, help=given))

    def say(self, markdown: str, kind: Kind = "say") -> None:
        self.messages.append(Message(markdown, kind))

    def recite(self, texts: Sequence[Text], values: Values, kind: Kind = "say") -> None:
        """Says an author's texts without taking their detours."""
        for text in texts:
            self.say(fill(text.source, values), kind)

    def enter_step(self, problem: Frame, step: Section) -> None:
        self.state.stack.append(Frame(step.address, problem.role, dict(problem.values)))

    def phrase(self, name: str, /, **fields: object) -> str:
        """Returns one of the tutor's phrases. Where there are several wordings, they take turns."""
        wordings, at = self.course.language.phrases[name], 0
        if len(wordings) > 1:
            at = self.state.said.get(name, self.state.seed) % len(wordings)
            self.state.said[name] = at + 1
        return wordings[at].format(**fields)

    def remember(self, verb: str, subject: str) -> None:
        fact = f"{verb} {subject}"
        if subject in self.course.watched and fact not in self.state.history:
            self.state.history.append(fact)

    def observe(self, section: Section, correct: bool | None) -> None:
        """Logs only the first sign of knowledge, so right after wrong never lowers mastery."""
        # Shared help that names no skill is about none.
        if not self.frame.observed and (section.skills or section.lesson in self.course.order):
            self.frame.observed = True
            skills, ease = [*section.topics], self.tutor.records.ease(section.address)
            observed = events.Observed(
                **self.stamp, question=section.address, skills=skills, correct=correct, ease=ease
            )
            self.log(observed)

    def decide(
        self, point: str, subject: str, allowed: Sequence[str], context: Mapping[str, float]
    ) -> str:
        context = {**self.given.student, **context}
        chances, policy, facts = self.tutor.policy.odds(point, subject, allowed, context)
        if len(chances) != len(allowed) or min(chances) < 0 or abs(sum(chances) - 1) > 1e-6:
            raise ValueError(f"The policy gave {chances}, which are not chances of {allowed}.")
        action, propensity = allowed[max(range(len(allowed)), key=chances.__getitem__)], 1.0
        if max(chances) < 1:  # a stream of its own, so that no policy changes the numbers drawn
            source = Random(f"{self.state.seed}:{self.state.turn}:{point}:{subject}")
            action, propensity = source.choices([*zip(allowed, chances, strict=True)], chances)[0]
        decided = events.Decided(
            **self.stamp,
            point=point,
            subject=subject,
            context={**context, **facts},
            allowed=[*allowed],
            action=action,
            propensity=propensity,
            policy=policy,
            chances=[*chances],
        )
        self.log(decided)
        return action

    def fresh_detours(self, text: Text, values: Values) -> list[str]:
        """Returns the text's detours that are neither under way nor already taken."""
        open_now = {frame.at for frame in self.state.stack}
        closed = (address for address in text.detours if address not in open_now)
        return [at for at in closed if self._visit(at, values) not in self.state.detours]

    def is_spent(self, text: Text, values: Values) -> bool:
        """Whether it only offers detours that would be repeats."""
        return bool(text.detours) and not self.fresh_detours(text, values)

    def speak(self, text: Text, values: Values, kind: Kind = "say", lead: str = "") -> None:
        """Says an author's text, and set off on its detours."""
        self.say(f"{lead} {fill(text.source, values)}".strip(), kind)
        addresses = self.fresh_detours(text, values)
        origin = self.frame.at
        for address in reversed(addresses):
            self.state.detours.append(self._visit(address, values))
            self.log_help(origin, address)
            # Help that can't be worked out for these numbers is left out, rather than failing.
            with suppress(MathsError):
                drawn = self._detour_values(address, values)
                self.state.stack.append(Frame(address, "detour", drawn))

    def _visit(self, address: str, values: Values) -> str:
        """Returns the name of a visit. New numbers make help new again, but not a review."""
        section = self.course.sections.get(address)
        if section and section.kind == "help" and values:
            return f"{address}@{fingerprint(values):x}"
        return address

    def _detour_values(self, address: str, values: Values) -> dict[str, str]:
        section = self.course.sections.get(address)
        if section is None:
            return {}
        return dict(draw(section, values if section.kind == "help" else {}, self.random))
