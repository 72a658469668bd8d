"""Has a language model draft a lesson from a teacher's notes.

It is asked for data and not for lesson text, so what it gets wrong is one section and not the file.
"""

import msgspec
from msgspec import Struct

from tutorloop import llm
from tutorloop.authoring.importing import fault_in
from tutorloop.errors import InputError
from tutorloop.importers import items
from tutorloop.importers.items import Item, Option

MAX_NOTES, TRIES, SECONDS = 20_000, 3, 120
_ASK = """You write short lessons from a teacher's notes. Use only what the notes say.
Reply with JSON alone, with two to five parts, in this form:
{"title": "Doubling", "parts": [{"explanation": "To double a number, add it to itself.",
"question": "What is double 6?", "answer": "12",
"wrong": [{"answer": "8", "feedback": "You added 2. Add 6 instead."}],
"hint": "Think of two piles of 6.", "solution": "6 + 6 = 12."}]}"""


class _Wrong(Struct):
    answer: str | float
    feedback: str = ""


class _Part(Struct):
    question: str
    answer: str | float
    explanation: str = ""
    wrong: list[_Wrong] = []
    hint: str = ""
    solution: str = ""


class _Lesson(Struct):
    parts: list[_Part]
    title: str = ""


def _text(answer: str | float) -> str:
    return answer.strip() if isinstance(answer, str) else f"{answer:.15g}"


def _sections(part: _Part, taken: set[str]) -> str:
    options = [Option(_text(part.answer))]
    options += [Option(_text(wrong.answer), 0, wrong.feedback) for wrong in part.wrong]
    name, kind = items.new_name(part.question, taken), items.typed_as(options[0].text)
    asked = Item(name, kind, part.question, options, hints=[part.hint], tell=part.solution)
    told = Item(items.new_name(f"about {name}", taken), prompt=part.explanation)
    explanation = items.write(told, "Explain") + "\n" if part.explanation.strip() else ""
    return explanation + items.write(asked)


def draft_lesson(model: llm.Model, notes: str) -> tuple[str, list[str]]:
    """Returns a draft that passes `check`, and why any part was left out after being sent back."""
    if not 0 < len(notes.strip()) <= MAX_NOTES:
        raise InputError(f"Give 1 to {MAX_NOTES:,} characters of notes.")
    messages = [{"role": "system", "content": _ASK}, {"role": "user", "content": notes}]
    title, best, faults = "", list[str](), list[str]()
    for _ in range(TRIES):
        said = model.chat(messages, 1500, 0.3)
        try:
            lesson = msgspec.json.decode(said[said.find("{") : said.rfind("}") + 1], type=_Lesson)
        except (msgspec.MsgspecError, RecursionError) as error:
            found = [f"That is not JSON in the form asked for: {error}."]
        else:
            taken: set[str] = set()
            texts = [_sections(part, taken) for part in lesson.parts[:20]]
            checked = [
                (t, "Pictures are not allowed." if "![" in t else fault_in(t)) for t in texts
            ]
            found = [f"Part {at}: {fault}" for at, (_, fault) in enumerate(checked, 1) if fault]
            if len(sound := [text for text, fault in checked if not fault]) >= len(best):
                title = " ".join(lesson.title.replace("<", "").split())[:100]
                best, faults = sound, found
        if best and not found:
            break
        again = "\n".join([*found, "Send all of it again, corrected."])
        messages[2:] = [{"role": "assistant", "content": said}, {"role": "user", "content": again}]
    if not best:
        advice = "Try other notes, or a larger model."
        raise InputError(f"{model.name} wrote no usable question in {TRIES} tries. {advice}")
    advice = "Check every fact and answer, and then delete this line."
    warning = f"<!-- Drafted by a language model. {advice} -->"
    return "\n".join([f"---\ntitle: {title or 'Draft'}\n---\n\n{warning}\n", *best]), faults
