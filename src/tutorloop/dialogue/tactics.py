"""Decides whether to ask or tell a step, and keeps the features that the choice is made on."""

from tutorloop.course import Section
from tutorloop.dialogue.state import Tally
from tutorloop.dialogue.turn import Turn
from tutorloop.policies import TACTICS


def _tallies(turn: Turn, step: Section) -> tuple[Tally, Tally]:
    """Returns the tally of all steps, and that of the steps on this one's first skill."""
    tallies = turn.state.tallies
    return tallies.setdefault("", Tally()), tallies.setdefault(step.topics[0], Tally())


def _share(part: int, whole: int) -> float:
    return round(part / whole, 3) if whole else 0.5


def decide(turn: Turn, step: Section, number: int) -> str:
    """Chooses "ask" or "tell" for a step, whose frame is on top of its problem's.

    `policies.rules.FEATURES` says what the features mean.
    """
    assert step.question
    (every, own), state, problem = _tallies(turn, step), turn.state, turn.state.stack[-2]
    problem.asked_at = problem.asked_at if number else state.studied
    context = {
        "tells_since_ask": max(-every.run, 0),
        "asks_since_tell": max(every.run, 0),
        "share_asked": _share(every.asked, every.met),
        "share_asked_on_skill": _share(own.asked, own.met),
        "share_helped": _share(every.helped, every.asked),
        "seconds_studied": state.studied,
        "seconds_on_problem": round(state.studied - problem.asked_at, 1),
        "seconds_since_skill": round(state.studied - own.last, 1),
        "seconds_on_reply": state.gap,
        "step": number + 1,
        "steps_in_problem": len(turn.course.sections[problem.at].steps),
        "difficulty": step.difficulty,
        "prompt_words": len(step.question.prompt.source.split()),
        "steps_on_skill": own.met,
        "share_right": _share(every.right, every.asked),
        "share_right_on_skill": _share(own.right, own.asked),
        "streak": every.streak,
        "last_right_on_skill": min(own.streak, 1),
    }
    action = turn.decide("tactic", step.address, TACTICS, context)
    for tally in (every, own):
        tally.met, tally.last = tally.met + 1, state.studied
        tally.asked += action == "ask"
        tally.run = max(tally.run, 0) + 1 if action == "ask" else min(tally.run, 0) - 1
    return action


def count_answer(turn: Turn, step: Section, *, unaided: bool, helped: bool) -> None:
    for tally in _tallies(turn, step) if turn.state.tallies else ():
        tally.right, tally.helped = tally.right + unaided, tally.helped + helped
        tally.streak = tally.streak + 1 if unaided else 0
