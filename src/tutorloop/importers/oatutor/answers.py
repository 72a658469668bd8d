"""Writes an OATutor answer as a question's branches."""

import re
from collections.abc import Callable

from tutorloop.importers.oatutor.content import PoolEntry
from tutorloop.importers.oatutor.markup import latex
from tutorloop.importers.result import Unconvertible
from tutorloop.marking import Verdict
from tutorloop.marking.keys import Key, parse_key
from tutorloop.marking.maths import mark_maths
from tutorloop.marking.text import normalise
from tutorloop.maths import MathsError, same, to_text
from tutorloop.maths.shapes import is_statement
from tutorloop.maths.structure import signature

_WORDS = re.compile(r"[A-Za-z]{3,}|[A-Z]|[A-Za-z ]*[A-Za-z]{4,} [A-Za-z]{2,}.*")
_REWRITE = re.compile(r"\b(simplify|add|subtract|multiply|divide|factor)\b", re.I)
_OTHER_TASK = re.compile(r"\b(evaluate|when|round|if|greatest|least|coefficient)\b", re.I)


def branches(
    item: PoolEntry, prompt: str, show: Callable[[str], str], note: Callable[[str], None]
) -> tuple[list[str], str]:
    """Returns the lines for the right answer or the choices, and that answer in Markdown."""
    answers = [str(answer).strip() for answer in item.step_answer or item.hint_answer]
    if not any(answers):
        raise Unconvertible("It has no answer.")
    kind = item.problem_type.strip().lower()
    if kind == "multiplechoice":
        choices = [str(choice).strip() for choice in item.choices]
        return _choices(choices, answers, show, note), show(answers[0])
    if kind not in ("textbox", "matrixinput"):
        raise Unconvertible(f"Questions of type “{item.problem_type}” are not supported.")
    if item.answer_type == "string" and answers[0] in ("y", "n"):
        word = "yes" if answers[0] == "y" else "no"
        return [f"- right {word}"], word
    keys = [_maths_key(answer, prompt) for answer in answers]
    if all(keys):
        _doubt(item, str(keys[0]), prompt, note)
        return ["- right " + " or ".join(f"`{key}`" for key in keys)], show(answers[0])
    wordings = [re.sub(r"\$\$|[\"“”]", "", answer) for answer in answers]
    if not all(map(normalise, wordings)):
        raise Unconvertible(f"Its answer, “{answers[0]}”, can't be typed as maths or as words.")
    if not _WORDS.fullmatch(wordings[0]):
        note(f"Its answer, “{wordings[0]}”, is not readable maths, so it is matched as text.")
    return ["- right " + " or ".join(f'"{text}"' for text in wordings)], show(answers[0])


def _choices(
    choices: list[str], answers: list[str], show: Callable[[str], str], note: Callable[[str], None]
) -> list[str]:
    # Two choices that differ by a full stop are one choice.
    right, texts = show(answers[0]).rstrip("."), [show(choice) for choice in choices if choice]
    shown = {text: text.rstrip(".") == right for text in {t.rstrip("."): t for t in texts}.values()}
    if len(shown) < len(choices):
        note("A repeated or empty choice was left out.")
    if not any(shown.values()):
        raise Unconvertible("Its answer is not one of its choices.")
    if len(shown) < 2:
        raise Unconvertible("It has only one choice.")
    return [f"- [{'x' if right else ' '}] {indent(text)}" for text, right in shown.items()]


def indent(text: str) -> str:
    return text.replace("\n\n", "\n\n  ")


def _maths_key(answer: str, prompt: str) -> str | None:
    """Returns the answer as a student would type it, or None if marking would not accept that."""
    source = latex(answer.replace("$$", " "))
    if _WORDS.fullmatch(source):
        return None
    if "$$" not in answer and not re.fullmatch(r"\$?[1-9]\d{0,2}(,000)+|\$[\d,.]+", source):
        source = source.replace(",", ", ")  # here "8,13" is a list
    try:
        node = parse_key(source)
        text = to_text(node)
        if signature(parse_key(text)) != signature(node) and not same(parse_key(text), node):
            text = source
        key = Key(parse_key(text))
    except MathsError:
        return None
    return text if mark_maths([key], [], key.text(), prompt).verdict == Verdict.CORRECT else None


def _doubt(item: PoolEntry, key: str, prompt: str, note: Callable[[str], None]) -> None:
    """Notes a question that only asks for rewriting, but whose key has another value."""
    shown = re.fullmatch(r"\$\$([^$]+)\$\$\.?", item.step_title.strip())
    if not shown or item.step_body or not _REWRITE.search(prompt) or _OTHER_TASK.search(prompt):
        return
    try:
        given, wanted = parse_key(latex(shown[1])), parse_key(key)
        if is_statement(given) or given.op == "list" or same(wanted, given):
            return
    except MathsError:
        return
    note(f"Check its key: {key} does not equal the question's {to_text(given)} for all values.")
