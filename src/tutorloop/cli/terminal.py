"""Plays the chat in a terminal."""

import sys
import time
from collections import deque
from contextlib import suppress

from rich.console import Console

from tutorloop import llm
from tutorloop.course import Course
from tutorloop.course.findings import suggest
from tutorloop.dialogue import Chat, Message, Start, Tutor, Voice
from tutorloop.errors import InputError
from tutorloop.socratic.profiles import Profile

_STYLES = {"lesson": "bold", "question": "cyan", "right": "green", "wrong": "yellow"}
_UNPRINTABLE = dict.fromkeys({*range(32), *range(127, 160)} - {ord("\n")})


def converse(course: Course, lesson: str | None, seed: int | None, profile: Profile) -> None:
    """Reads replies from standard input until the course or the input ends."""
    name = (lesson or "").removesuffix(".md")
    if name and name not in course.order:
        usual = f"Choose from: {', '.join(course.order)}."
        raise InputError(f"There is no lesson “{name}”. {suggest(name, course.order, usual)}")
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=not sys.stdout.isatty())
    if sys.stdin.isatty():
        with suppress(ImportError):  # Windows edits lines without it
            import readline  # noqa: F401
        keys = "Say “map” for the lessons or “quit” to stop. End a line with \\ to add another.\n"
        console.print(keys, style="dim")
    if any(section.question and section.question.is_open for section in course.sections.values()):
        from tutorloop.marking.freetext import supplies

        supplies.embedder()
    history: deque[tuple[str, str]] = deque(maxlen=20)
    model = llm.configured()
    if isinstance(model, llm.LocalModel):
        llm.load_local(model.name)
    voice = Voice(model, llm.is_capable(), history=lambda: history) if model else None
    chat = Chat(course, seed=seed, tutor=Tutor(profile=lambda: profile, voice=voice))
    _show(console, chat.send(Start(name, time=time.time())))
    while not chat.state.done and (reply := _read()) is not None:
        try:
            _show(console, messages := chat.reply(reply))
            if all(message.kind != "care" for message in messages):
                history.extend([("student", reply), *(("tutor", m.text) for m in messages)])
        except InputError as error:
            console.print(str(error), style="yellow")


def _read() -> str | None:
    lines: list[str] = []
    while not lines or lines[-1].endswith("\\"):
        try:
            lines.append(input("… " if lines else "> ").removeprefix("\ufeff").strip())
        except (EOFError, KeyboardInterrupt):
            print()
            return None
        if not sys.stdin.isatty():
            print(lines[-1].translate(_UNPRINTABLE))
    print()
    reply = "\n".join(line.removesuffix("\\") for line in lines)
    return None if reply.lower() in ("quit", "exit") else reply


def _show(console: Console, messages: list[Message]) -> None:
    for message in messages:
        text = message.text.translate(_UNPRINTABLE)
        text = f"── {text} ──" if message.kind == "lesson" else text
        text += " (worded by a language model)" * message.worded
        console.print(text, style=_STYLES.get(message.kind), end="\n\n")
