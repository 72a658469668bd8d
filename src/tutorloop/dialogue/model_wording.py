"""Lets a language model word what the engine has decided, and keeps the plain words if it fails."""

import re

from tutorloop import events, llm
from tutorloop.course.posing import Posed
from tutorloop.course.template import fill
from tutorloop.dialogue.asking import open_questions
from tutorloop.dialogue.inputs import Reply, Voice
from tutorloop.dialogue.turn import Cue, Message, Turn
from tutorloop.display.render import escape, render
from tutorloop.marking.freetext.words import terms_in
from tutorloop.socratic import guard, prompts
from tutorloop.socratic.numbers import numbers_in
from tutorloop.socratic.profiles import without_names

_WORDED = ("right", "wrong", "hint")
_TASKS = {
    "say": (
        "The student's last reply was judged: {verdict}. That is final. Answer them, and get this"
        " across: {text}"
    ),
    "tie": (
        "Retell this story so that it is about the student's interests, with exactly the same"
        " quantities. Do not solve it: {text}"
    ),
    "own": (
        "This is the student's own problem. Ask a question that moves them on. Do not say whether"
        " they are right."
    ),
    "aside": "The student has asked a question. Answer it briefly, without solving the problem.",
}
_RULES = "Write plain text, and use no number that has not been given."
_KEPT = 0.3  # of a message's words, in a small model's rewording


def reword(turn: Turn) -> None:
    """Has the language model word one of the turn's messages. It is called at most once a turn."""
    voice, posed = turn.tutor.voice, open_questions(turn) if turn.tutor.voice else []
    if voice is None or not isinstance(turn.given, Reply) or _is_off_limits(turn, posed):
        return
    prose = ((at, m) for at, m in enumerate(turn.messages) if m.kind in _WORDED and _is_prose(m))
    worded = (Cue(at, "say", message.text) for at, message in prose)
    if not (cue := (turn.cue if voice.capable else None) or next(worded, None)):
        return
    verdict = next((e.verdict for e in turn.events if isinstance(e, events.Answered)), "no_answer")
    verdict = verdict if cue.task == "say" else "no_answer"
    story = _story(turn, posed)
    try:
        text = " ".join(voice.model.chat(_prompt(turn, voice, cue, story, verdict)).split())
        objection = _objection(turn, cue, text, posed, story, verdict) or _drift(voice, cue, text)
    except llm.Unavailable:
        text, objection = "", "unavailable"
    kept = text[: guard.MAX_LENGTH]
    turn.log(events.Worded(**turn.stamp, model=voice.model.name, text=kept, objection=objection))
    if objection:
        return
    if cue.task in ("tie", "aside"):
        lead = turn.phrase(f"model.{cue.task}")
        turn.messages.insert(cue.at, Message(f"{lead} {escape(text)}", "hint", True))
        return
    # The verdict is always heard in the engine's words, whatever tone the model takes.
    kind = turn.messages[cue.at].kind
    own, wrong = cue.task == "own", verdict == "incorrect"
    lead = turn.phrase("model.own") if own else turn.phrase("wrong.lead") * wrong
    turn.messages[cue.at] = Message(f"{lead} {escape(text)}".strip(), kind, True)


def _is_off_limits(turn: Turn, posed: list[Posed]) -> bool:
    """Whether the model must keep out. A guard can't catch every way to give words away."""
    lessons = {turn.stamp["lesson"], *(event.lesson for event in turn.events)}
    quiz = any(turn.course.lessons[name].quiz for name in lessons if name)
    if not turn.course.language.is_english:  # which is all that the guard reads
        return True
    caring = any(message.kind == "care" for message in turn.messages)
    return quiz or caring or any(not part.keys for part in posed)


def _is_prose(message: Message) -> bool:
    """Whether it has no picture, formula or quoted working, which rewording would lose."""
    return not re.search(r"!\[|(?<!\\)\$[^\d\s]|^>", message.markdown, re.M)


def _story(turn: Turn, posed: list[Posed]) -> str:
    """Returns what the student has been asked, without the steps that are still to come."""
    frames = [(turn.course.sections.get(frame.at), frame) for frame in turn.state.stack]
    texts = [fill(t.source, frame.values) for s, frame in frames if s and s.steps for t in s.prose]
    texts += [part.prompt for part in posed if any(part.section is s for s, _ in frames)]
    return render("\n\n".join(texts)).text


def _prompt(turn: Turn, voice: Voice, cue: Cue, story: str, verdict: str) -> list[llm.Message]:
    assert isinstance(turn.given, Reply)
    names = voice.names()
    story = cue.text if cue.task == "own" else story
    parts = (cue.text, story, turn.profile.strategy, turn.given.text)
    text, problem, strategy, reply = (without_names(part, names) for part in parts)
    if not voice.capable:
        ask = f"Say this to the student in your own words, and add nothing: {text}"
        return prompts.conversation(prompts.tutor("", strategy), [("student", ask)])
    task = _TASKS[cue.task].format(verdict=verdict.replace("_", " "), text=text)
    earlier = [(who, without_names(said, names)) for who, said in voice.history()]
    system = prompts.tutor(problem, strategy, more=f"{task}\n{_RULES}")
    return prompts.conversation(system, [*earlier, ("student", reply)])


def _objection(
    turn: Turn, cue: Cue, text: str, posed: list[Posed], story: str, verdict: str
) -> str:
    assert isinstance(turn.given, Reply)
    public = story if cue.task == "own" else f"{story}\n{cue.text}"
    whole = all(part.number is not None and not part.number % 1 for part in posed)
    if not whole and guard.writes_maths(text, public):
        return "gives the answer"
    # Repeating a wrong answer is how a model goes along with it, so only a right one may be.
    said = {"own": cue.text}.get(cue.task, turn.given.text if verdict == "correct" else "")
    secrets = [part.number for part in posed if part.number is not None]
    secrets += numbers_in(turn.given.text)[-1:] if verdict == "incorrect" else []
    return guard.objection(text, secrets, public, verdict, said)


def _drift(voice: Voice, cue: Cue, text: str) -> str:
    if cue.task == "tie" and set(numbers_in(text)) - {1} != set(numbers_in(cue.text)) - {1}:
        return "changes the quantities"
    if re.search("was judged|get this across|reply in at most|about the student:", text, re.I):
        return "repeats its instructions"
    words = set(terms_in(cue.text))
    kept = len(words & set(terms_in(text))) >= _KEPT * len(words)
    kept = kept and set(numbers_in(cue.text)) <= set(numbers_in(text))
    return "" if voice.capable or kept else "says something else"
