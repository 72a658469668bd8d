"""What a course is made of."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tutorloop.course.conditions import WhenCondition
from tutorloop.course.findings import Finding
from tutorloop.course.language import Language
from tutorloop.course.parameters import Parameter
from tutorloop.marking.keys import Rules
from tutorloop.marking.text import is_phrase

QuestionType = Literal[
    "maths", "text", "yes-no", "choice", "several", "matching", "ordering", "blanks"
]


class Text(NamedTuple):
    """Markdown for one chat message. Its detours are played after it is said."""

    source: str
    line: int
    detours: tuple[str, ...] = ()  # addresses: "lesson" or "lesson#section"
    pause: bool = False  # wait for the student to be ready afterwards


class Branch(NamedTuple):
    kind: str  # "right", "wrong" or "almost"
    line: int
    keys: tuple[str, ...] = ()
    rules: Rules = Rules()
    tag: str = ""
    feedback: tuple[Text, ...] = ()  # the first time, then each `again`
    choice: int | None = None  # the choice that it belongs to
    must_say: tuple[tuple[str, ...], ...] = ()  # own words need one pattern from each of these
    if_it_says: tuple[str, ...] = ()  # any of these patterns sends a reply here
    worth: float = 0  # the share of the mark that a wrong answer earns


class Choice(NamedTuple):
    text: Text
    right: bool


class Question(NamedTuple):
    type: QuestionType
    prompt: Text
    branches: tuple[Branch, ...]  # the right ones first
    choices: tuple[Choice, ...]
    hints: tuple[Text, ...]
    otherwise: tuple[Text, ...]
    tell: Text | None
    attempts: int
    shuffle: bool
    format: str = "words"  # of a text question: how it is put, unless a teacher chooses
    exact: str = ""  # "yes" if a text answer must be spelt as its key is, or "case" for that too
    pairs: tuple[tuple[Text, int], ...] = ()  # to be matched, each with the place of its choice
    blanks: tuple["Question", ...] = ()

    @property
    def is_open(self) -> bool:
        """Whether it takes a student's own words, rather than a term."""
        rights = (key for branch in self.branches if branch.kind == "right" for key in branch.keys)
        return self.type == "text" and not self.exact and any(map(is_phrase, rights))

    @property
    def varies(self) -> bool:
        """Whether its example answers hold drawn numbers."""
        return any("@{" in key for branch in self.branches for key in branch.keys)

    @property
    def can_switch(self) -> bool:
        """Whether it could be put either in words or as a choice among its branches."""
        rights = sum(branch.kind == "right" for branch in self.branches)
        return self.type == "text" and 0 < len(self.branches) - rights < 26

    def as_choices(self) -> "Question":
        """Each branch's first example is a choice. Only the first right branch is one."""
        first, *others = self.branches
        offered = [first, *(branch for branch in others if branch.kind != "right")]
        branches = tuple(b._replace(keys=(), choice=at) for at, b in enumerate(offered))
        choices = tuple(Choice(Text(b.keys[0], b.line), b is first) for b in offered)
        attempts = min(self.attempts, len(choices) - 1)
        return self._replace(type="choice", branches=branches, choices=choices, attempts=attempts)


@dataclass(frozen=True, eq=False, slots=True)
class Section:
    kind: str  # in lower case, as in its heading
    id: str
    lesson: str
    line: int
    prose: tuple[Text, ...] = ()
    question: Question | None = None
    steps: tuple["Section", ...] = ()
    parameters: tuple[Parameter, ...] = ()
    first: tuple[Parameter, ...] = ()
    when: WhenCondition | None = None
    skills: tuple[str, ...] = ()
    credit: str = ""
    guided: bool = False  # a word problem, whose last step is its answer
    difficulty: int = 1  # its weight in a score

    @property
    def address(self) -> str:
        return f"{self.lesson}#{self.id}"

    @property
    def topics(self) -> tuple[str, ...]:
        """Its skills, or its lesson if the author named none."""
        return self.skills or (self.lesson,)

    @property
    def on_request(self) -> bool:
        """Whether it waits for a link or a request, rather than playing in its turn."""
        return self.kind in ("help", "example")

    def texts(self) -> Iterator[Text]:
        yield from self.prose
        if question := self.question:
            yield from (question.prompt, *question.hints, *question.otherwise)
            yield from (choice.text for choice in question.choices)
            yield from (text for text, _ in question.pairs)
            branches = (b for part in (question, *question.blanks) for b in part.branches)
            yield from (text for branch in branches for text in branch.feedback)
            if question.tell:
                yield question.tell


@dataclass(frozen=True, eq=False, slots=True)
class Lesson:
    id: str
    file: str
    title: str
    quiz: bool
    feedback: bool  # a quiz says whether each answer was right
    back: bool  # a quiz lets earlier answers be changed
    needs: tuple[str, ...]
    needs_line: int
    credit: str
    sections: tuple[Section, ...]  # as written
    path: tuple[Section, ...]  # those that play in turn

    @property
    def has_check(self) -> bool:
        return any(section.kind == "check" for section in self.path)

    def would_give_away(self, section: Section) -> bool:
        """Whether a quiz must leave the section out, since playing it would tell a result."""
        return self.quiz and not self.feedback and bool(section.when and section.when.tells_results)

    def all_sections(self) -> Iterator[Section]:
        for section in self.sections:
            yield from (section, *section.steps)

    def scored(self) -> list[Section]:
        """The questions that every student is asked, and so can be scored on."""
        always = [section for section in self.path if section.when is None]
        return [q for s in always for q in (s, *s.steps) if q.question and q.when is None]


@dataclass(frozen=True, eq=False, slots=True)
class Course:
    title: str
    version: str  # a digest of the text and media
    welcome: tuple[Text, ...]
    credits: tuple[str, ...]
    lessons: Mapping[str, Lesson]  # every file, including those that only hold shared help
    order: tuple[str, ...]  # the lessons that a student takes
    sections: Mapping[str, Section]  # by address
    watched: frozenset[str]  # the addresses that conditions ask about
    files: Mapping[str, str]  # the text that it was built from, by file name
    media: Mapping[str, str]  # from a path in that text to a name made of the file's digest
    findings: tuple[Finding, ...]
    language: Language

    def owner_of(self, question: Section) -> Section:
        """The problem that a step belongs to, or else the question itself."""
        sections = self.lessons[question.lesson].sections if question.kind == "step" else ()
        return next((section for section in sections if question in section.steps), question)
