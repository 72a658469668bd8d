"""Gives the help that a student can ask for: a hint, the explanation again, or an example."""

from tutorloop.course import Section
from tutorloop.course.posing import Posed, draw, pose
from tutorloop.course.template import fill, with_commas
from tutorloop.dialogue.turn import Turn
from tutorloop.socratic.numbers import numbers_in

# After this many replies that lead nowhere, the tutor moves things on.
MAX_STALLS = 6
_DRAWS = 20  # to find an example in which no answer happens to appear


def hint(turn: Turn, section: Section) -> bool:
    """Gives the next hint. Returns False if there is none left.

    A guided problem's last is a worked example. For some students that comes first instead.
    """
    guided = turn.course.owner_of(section).guided
    first = "example" not in turn.frame.used and "sensory" in turn.profile.styles
    if (first and _example_once(turn, section)) or _written_hint(turn, section):
        return True
    return guided and _example_once(turn, section)


def _example_once(turn: Turn, section: Section) -> bool:
    frame = turn.frame
    if "example" in frame.used:
        return False
    frame.used["example"] = 1
    if shown := example(turn, section):
        frame.helped, frame.waiting = True, False  # so that the question is put again
    return shown


def _written_hint(turn: Turn, section: Section) -> bool:
    assert section.question
    frame, hints = turn.frame, section.question.hints
    while frame.hints < len(hints):
        text, frame.hints = hints[frame.hints], frame.hints + 1
        if not turn.is_spent(text, frame.values):
            frame.helped = True
            turn.log_help(section.address, "hint")
            turn.speak(text, frame.values, "hint")
            return True
    return False


def explain(turn: Turn, section: Section) -> bool:
    """Says the nearest explanation, even one that pacing left out. Returns False if none."""
    found = [s for s in turn.course.lessons[section.lesson].path if s.kind == "explain"]
    found = found or [s for s in turn.lesson.path if s.kind == "explain"]
    if not found:
        return False
    nearest = next((s for s in reversed(found) if s.line < section.line), found[0])
    turn.log_help(section.address, "explain")
    turn.say(turn.phrase("help.explain"))
    turn.recite(nearest.prose, draw(nearest, {}, turn.random, first=True))
    return True


def repeat_prose(turn: Turn, section: Section) -> None:
    """Says again what came since the last pause."""
    texts = section.prose[: turn.frame.position]
    start = max((at + 1 for at, text in enumerate(texts[:-1]) if text.pause), default=0)
    turn.log_help("", "explain")
    turn.say(turn.phrase("help.explain"))
    turn.recite(texts[start:], turn.frame.values)


def example(turn: Turn, section: Section) -> bool:
    """Shows an author's example, or the question with other numbers. Returns False if it can't."""
    sections = turn.course.lessons[section.lesson].sections
    written = [other for other in sections if other.kind == "example"]
    seen = turn.state.stack[0].used.get("example", 0)
    if written and (seen < len(written) or written[seen % len(written)].parameters):
        chosen = written[seen % len(written)]
        turn.say(turn.phrase("help.example"))
        turn.recite(chosen.prose, draw(chosen, {}, turn.random))
    elif not _worked_example(turn, section):
        return False
    turn.state.stack[0].used["example"] = seen + 1
    turn.log_help(section.address if section.question else "", "example")
    return True


def _worked_example(turn: Turn, section: Section) -> bool:
    # Every question that is open, since a sub-question's example must not answer its parent.
    frames = [(turn.course.sections.get(frame.at), frame) for frame in turn.state.stack]
    open_now = [(s, frame.values) for s, frame in frames if s and s.parameters and not s.on_request]
    asking = [(s, values) for s, values in open_now if s.question or s.steps]
    checks = [s for s in turn.course.lessons[section.lesson].path if s.question and s.parameters]
    if not asking and (section.question or not checks):
        return False
    model = asking[-1][0] if asking else checks[0]
    parts = model.questions
    current = asking[-1][1] if asking else draw(model, {}, turn.random, first=True)
    # With few possible answers, as with yes or no, it is enough that the question differs.
    secrets = [pose(part, current).answer for part in parts if pose(part, current).keys]
    numbers = {pose(part, current).number for part in parts} if model.guided else set()
    for _ in range(_DRAWS):
        values = draw(model, {}, turn.random, avoid=secrets)
        posed = [pose(part, values) for part in parts]
        texts = [fill(text.source, values) for text in model.prose]
        # Whoever likes ideas gets the calculations alone, to find the pattern in.
        bare = model.guided and "intuitive" in turn.profile.styles
        for part in posed:
            texts += (part.prompt, worked_answer(turn, part))[bare:]
        if numbers.isdisjoint(numbers_in("\n".join(texts))):
            break
    else:
        return False
    if values == current or any(part.answer in secrets for part in posed):
        return False
    turn.say(turn.phrase("help.pattern" if bare else "help.example"))
    for text in ["\n\n".join(texts)] if model.guided else texts:
        turn.say(text)
    return True


def worked_answer(turn: Turn, posed: Posed) -> str:
    tell = posed.question.tell
    commas = turn.course.language.comma and posed.keys
    answer = with_commas(posed.answer, latex=True) if commas else posed.answer
    return fill(tell.source, posed.values) if tell else turn.phrase("tell.key", answer=answer)
