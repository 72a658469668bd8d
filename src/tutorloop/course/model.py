"""The parts of a course: lessons, sections, questions and branches."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tutorloop.course.conditions import WhenCondition
from tutorloop.course.findings import Finding
from tutorloop.course.parameters import Parameter
from tutorloop.course.phrases import Language
from tutorloop.marking.keys import Rules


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
    type: str = ""  # the name of the question type that its keys belong to


class Choice(NamedTuple):
    text: Text
    right: bool


class Question(NamedTuple):
    """A question as it is written, before its numbers are drawn."""

    prompt: Text
    type: str = ""  # the name of its question type
    branches: tuple[Branch, ...] = ()  # the right ones first
    hints: tuple[Text, ...] = ()
    otherwise: tuple[Text, ...] = ()
    tell: Text | None = None
    attempts: int = 0
    shuffle: bool = False
    settings: Mapping[str, str] = {}  # those that question types add, such as `exact`

    # What its type has made of its list
    choices: tuple[Choice, ...] = ()
    pairs: tuple[tuple[Text, int], ...] = ()  # to be matched, each with the place of its choice
    blanks: tuple["Question", ...] = ()  # parts that have keys and branches of their own
    lines: tuple[Text, ...] = ()  # any others that start with its type's word
    in_words: bool = False  # a teacher can label its replies, and a model learn from them
    is_open: bool = False  # it takes a student's own words, rather than a term
    as_choice: "Question | None" = None  # the same question, put as a choice among its branches
    format: str = "words"  # which of those two is put, unless a teacher chooses

    @property
    def varies(self) -> bool:
        """Whether its example answers hold drawn numbers."""
        return any("@{" in key for branch in self.branches for key in branch.keys)

    @property
    def can_switch(self) -> bool:
        """Whether it could be put either in words or as a choice."""
        return self.as_choice is not None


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

    @property
    def questions(self) -> list["Section"]:
        """The sections that ask something: itself, or its steps."""
        return [part for part in (self, *self.steps) if part.question]

    def texts(self) -> Iterator[Text]:
        yield from self.prose
        if question := self.question:
            yield from (question.prompt, *question.lines, *question.hints, *question.otherwise)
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
        """Returns the questions that every student is asked, and so can be scored on."""
        always = [section for section in self.path if section.when is None]
        return [q for section in always for q in section.questions if q.when is None]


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

    @property
    def teaching(self) -> dict[str, str]:
        """The titles of the lessons that are not quizzes, by id and in order."""
        return {n: self.lessons[n].title for n in self.order if not self.lessons[n].quiz}

    @property
    def quizzes(self) -> dict[str, str]:
        """The titles of the quizzes, by id and in order."""
        return {n: self.lessons[n].title for n in self.order if self.lessons[n].quiz}

    def owner_of(self, question: Section) -> Section:
        """Returns the problem that a step belongs to, or else the question itself."""
        sections = self.lessons[question.lesson].sections if question.kind == "step" else ()
        return next((section for section in sections if question in section.steps), question)
