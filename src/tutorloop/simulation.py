"""Simulated students, who learn, slip, hold misconceptions and drop out.

They are a way to try a course and the teacher's pages. They say nothing about real students.
"""

import math
from collections import Counter
from collections.abc import Iterator
from random import Random

from tutorloop import events
from tutorloop.course import Course
from tutorloop.course.posing import pose
from tutorloop.dialogue import Input, Reply, Start, State, step

_WRAPPINGS = ("{}", "{}", "{}", "{}", "I think it's {}", "{}?")


class SimulatedStudent:
    """Knows each skill or not, as in Bayesian knowledge tracing."""

    def __init__(self, seed: int | str) -> None:
        self.random = draw = Random(seed)
        self.prior = draw.betavariate(2, 3.5)
        self.learning = draw.betavariate(3, 6)  # the chance at each explanation, hint or answer
        self.slipping = draw.betavariate(2, 22)
        self.quitting = draw.betavariate(0.6, 90)  # the chance after each setback
        self.pace = draw.lognormvariate(math.log(14), 0.35)  # seconds a reply
        self.known: dict[str, bool] = {}
        self.beliefs: dict[str, bool] = {}  # by misconception tag
        self.gone = False

    def knows(self, skill: str) -> bool:
        return self.known.setdefault(skill, self.random.random() < self.prior)

    def believes(self, tag: str) -> bool:
        return self.beliefs.setdefault(tag, self.random.random() < 0.3)

    def seconds(self) -> float:
        return self.pace * self.random.lognormvariate(0, 0.5)

    def notice(self, course: Course, log: list[events.Event]) -> None:
        for event in log:
            if not event.lesson or course.lessons[event.lesson].quiz:
                continue
            if isinstance(event, events.Answered) and event.verdict == "incorrect":
                self.gone = self.gone or self.random.random() < self.quitting
                if self.beliefs.get(event.tag) and self.random.random() < self.learning:
                    self.beliefs[event.tag] = False  # tailored feedback may dislodge it
            taught = isinstance(event, events.Decided) and "explain" in event.action
            if taught or isinstance(event, (events.Helped, events.Closed)):
                section = course.sections.get(getattr(event, "question", ""))
                for skill in (section or course.lessons[event.lesson].path[-1]).topics:
                    self.known[skill] = self.knows(skill) or self.random.random() < self.learning

    def reply(self, course: Course, state: State) -> str:
        frame = state.stack[-1]
        section = course.sections.get(frame.at)
        if section is None or section.question is None:
            return self.random.choice(("ready", "ok", "yes"))
        posed = pose(section, frame.values, frame.order)
        knows = all(map(self.knows, section.topics))
        mistakes = posed.mistakes()
        held = [reply for reply, tag in mistakes.items() if tag and self.believes(tag)]
        chance = self.random.random()
        if held and chance < (0.15 if knows else 0.65):
            answer = self.random.choice(held)
        elif self.random.random() < (1 - self.slipping if knows else 0.15):
            answer = posed.right_reply
        elif not knows and self.random.random() < 0.4:
            quiz = course.lessons[section.lesson].quiz
            return self.random.choice(("idk", "skip") if quiz else ("hint", "I don't know", "hint"))
        else:
            answer = self.random.choice([*mistakes, *posed.guesses(self.random)])
        if posed.question.is_open:  # a rough stand-in for their own words
            kept = [word for word in answer.split() if self.random.random() < 0.8]
            return self.random.choice(_WRAPPINGS).format(" ".join(kept) or answer)
        return self.random.choice(_WRAPPINGS).format(answer) if posed.keys else answer


def take_course(course: Course, seed: int | str) -> tuple[bool, list[events.Event]]:
    """Whether one simulated student finished, and their log."""
    student = SimulatedStudent(seed)
    state, log = State(student.random.getrandbits(53)), []
    given: Input = Start(time=0)
    while True:
        state, _, new = step(course, state, given)
        log += new
        student.notice(course, new)
        if state.done or student.gone:
            return state.done, log
        given = Reply(student.reply(course, state), time=given.time + student.seconds())


def summarise(runs: Iterator[tuple[bool, list[events.Event]]]) -> dict[str, object]:
    counts: Counter[str] = Counter()
    tags: Counter[str] = Counter()
    for finished, log in runs:
        closed = [e for e in log if isinstance(e, events.Closed) and e.role == "main"]
        counts.update(students=1, finished=finished, events=len(log), questions=len(closed))
        counts.update(unaided=sum(event.unaided for event in closed))
        tags.update(e.tag for e in log if isinstance(e, events.Answered) and e.tag)
    return {"simulated": True, **counts, "misconceptions": dict(tags.most_common(10))}
