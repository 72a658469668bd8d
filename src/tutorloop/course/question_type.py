"""Declares how a question type is written in a lesson, and finds the types that are installed.

A type is a `QuestionType`, and a subclass of `posing.Posed` that puts and marks its questions.
"""

import logging
import pkgutil
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from typing import Any, Literal, NamedTuple

from tutorloop.course.findings import Mistake, suggest
from tutorloop.course.model import Branch, Question, Text
from tutorloop.course.parameters import Values
from tutorloop.course.phrases import OWN_PHRASES
from tutorloop.course.template import fill
from tutorloop.errors import InputError
from tutorloop.plugins import PluginError, PluginTable

GROUP = "tutorloop.question_types"  # the package of built-in types, and the entry points of others
BACKTICKS, QUOTES = r"`([^`]*)`", r"[\"“”]([^\"“”]*)[\"“”]"
TICK_BOX = "[ ]"
BRANCH_WORDS = ("right", "wrong", "almost", "again", "hint", "else", "tell")


class EditorForm(NamedTuple):
    """A type's place in the editor's Question form."""

    label: str  # completes "Students answer by"
    answers: Literal["lines", "choices", "pairs", "parts"] = "lines"  # what is typed into it
    position: int = 100  # in the list of types


def no_rules(branch: Branch, text: str) -> Branch:
    """Refuses anything after a branch's keys."""
    if not text:
        return branch
    shown = text.split("\n")[0]
    fix = f'Put maths in backticks, like `{shown.strip("`")}`, and wording in "quotes".'
    fix = "Put a colon before the feedback." if branch.keys else fix
    raise Mistake(f"I can't read “{shown}” in this branch.", fix)


def _keep_line(question: Question, source: str, as_text: Callable[[str], Text]) -> Question:
    return question._replace(lines=(*question.lines, as_text(source)))


@dataclass(frozen=True, kw_only=True, eq=False)
class QuestionType:
    """How one type of question is written. Its functions raise `Mistake` to refuse a lesson."""

    posed: type[Any]  # its subclass of `Posed`
    example: str  # a question without its heading, which the contract test plays
    name: str = ""  # the table fills in that of its module or entry point

    # Its answers are keys after `- right`, or else lines of its own such as `- order: egg`.
    key: str = BACKTICKS  # a pattern whose group is one key
    word: str = ""  # starts each of those lines, or is `TICK_BOX`
    has_parts: bool = False  # each of them holds a key and branches, as a blank does
    settings: Mapping[str, Sequence[str]] = field(default_factory=dict)  # with any fixed values
    # Among types that are written alike, a question has the one that it names, or else the one
    # that recognises its right answers and settings, or else the usual one.
    recognises: Callable[[Sequence[str], Mapping[str, str]], bool] = lambda *_: False
    usual: bool = False

    # Reading: what follows a branch's keys, one of its own lines, and then the whole question.
    read_rules: Callable[[Branch, str], Branch] = no_rules
    read_line: Callable[[Question, str, Callable[[str], Text]], Question] = _keep_line
    attempts: Callable[[Question], int] = lambda _: 3  # unless the author says
    finish: Callable[[Question], Question] = lambda question: question
    read_key: Callable[[str, Branch, Values], object] = lambda key, _, values: fill(key, values)

    # Writing, for the editor and the importers.
    form: EditorForm | None = None
    write_key: Callable[[str], str] = lambda answer: f"`{answer.replace('`', '')}`"
    write_settings: Callable[[Sequence[str]], Mapping[str, str]] = lambda _: {}

    # Its phrases, in English. They join the course's language file.
    instruction: str = ""  # follows the question
    notes: Mapping[str, str] = field(default_factory=dict)  # by the name in `Mark.note`

    @property
    def syntax(self) -> str:
        return self.word or self.key

    def written_key(self, answer: str) -> str:
        """Returns an answer as a branch's key, naming this type if it would not be recognised."""
        key = self.write_key(" ".join(answer.split()))
        recognised = recognise(self.syntax, [answer], {}) is self
        return key if recognised else f"{key} marked as {self.name}"


@cache
def _discover() -> tuple[PluginTable[QuestionType], dict[str, QuestionType], dict[str, str]]:
    """Returns the table, the types in it that can be used, and why each other can't."""
    names = [module.name for module in pkgutil.iter_modules(import_module(GROUP).__path__)]
    built_in = {name.replace("_", "-"): import_module(f"{GROUP}.{name}").TYPE for name in names}
    table, types, faults = PluginTable(GROUP, QuestionType, built_in), {}, {}
    owners = {f"the word “{word}”": "tutorloop" for word in BRANCH_WORDS}
    owners |= {f"the note “{note}”": "tutorloop" for note in tomllib.loads(OWN_PHRASES)["note"]}
    for name, kind in table.items():
        claims = [f"the note “{note}”" for note in kind.notes]
        claims += [f"the word “{kind.word}”"] * (kind.word not in ("", TICK_BOX))
        claims += [f"every answer written like {kind.syntax}"] * kind.usual
        if taken := next((claim for claim in claims if claim in owners), None):
            faults[name] = f"The question type “{name}” claims {taken}, as {owners[taken]} does."
            logging.getLogger(__name__).warning(faults[name])
        else:
            types[name] = replace(kind, name=name)
            owners |= dict.fromkeys(claims, name)
    ordered = sorted(types.values(), key=lambda kind: kind.form.position if kind.form else 0)
    return table, {kind.name: kind for kind in ordered}, faults


def question_types() -> Mapping[str, QuestionType]:
    """Returns the types by name. A plug-in that is broken or clashes is logged and left out."""
    return _discover()[1]


def named_type(name: str) -> QuestionType:
    """Returns the type that a lesson names, or raises a `Mistake` that says why there is none."""
    table, types, faults = _discover()
    if name in types:
        return types[name]
    try:
        table.require(name)
    except PluginError as error:
        raise Mistake(str(error), "Until then, this question can't be played.") from None
    except InputError:
        fix = suggest(name, types, f"Install its package, or use one of: {', '.join(types)}.")
        raise Mistake(f"The question type “{name}” is not installed.", fix) from None
    raise Mistake(faults[name], "Upgrade or uninstall one of them.")


def recognise(syntax: str, answers: Sequence[str], settings: Mapping[str, str]) -> QuestionType:
    """Returns the type of a question whose answers are written in that way."""
    alike = [kind for kind in question_types().values() if kind.syntax == syntax]
    found = [kind for kind in alike if kind.recognises(answers, settings)]
    found = found or [kind for kind in alike if kind.usual] or alike
    if len(found) > 1:
        message = f"This could be a {' or a '.join(kind.name for kind in found)} question."
        raise Mistake(message, f"Say which after its key, like “marked as {found[0].name}”.")
    return found[0]


@cache
def types_by_word() -> Mapping[str, QuestionType]:
    """Returns the types that have lines of their own, by the word that starts them."""
    return {kind.word: kind for kind in question_types().values() if kind.word.isalpha()}


@cache
def key_patterns() -> Mapping[str, re.Pattern[str]]:
    """Returns each way in which a key may be written, compiled."""
    keys = (kind.key for kind in question_types().values() if not kind.word)
    return {key: re.compile(f" *(?:{key})", re.I) for key in keys}
