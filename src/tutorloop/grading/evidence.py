"""Finds what one question has shown of a student's knowledge, allowing for corrections."""

from dataclasses import dataclass

from tutorloop import events
from tutorloop.grading.corrections import JUDGED, Log, corrected, credit_of


@dataclass
class Sign:
    """What one asking showed. Only the first attempt counts, and needing a hint counts as wrong."""

    turn: int
    credit: float | None  # from 0 to 1, or None while it waits for a mark
    observed: events.Observed | None = None  # None where only a teacher found anything to mark
    role: str = ""


def signs_in_turn(log: Log) -> list[Sign]:
    """Returns the signs in new events, on questions with nothing earlier that they could change."""
    answers = {turn: e for turn, e in log if isinstance(e, events.Answered)}
    signs = []
    for turn, event in log:
        if isinstance(event, events.Observed):
            answer = answers.get(turn)
            if answer and answer.question == event.question and answer.verdict in JUDGED:
                signs.append(Sign(turn, credit_of(answer.verdict, answer.credit), event))
            else:
                signs.append(Sign(turn, 0, event))
    return signs


def signs_in_history(history: Log, *, quiz: bool) -> list[Sign]:
    """Returns the signs in all of one question's events in a conversation."""
    signs = _signs_of_askings(history)
    if quiz:  # a changed answer replaces the one before
        for later in signs[1:]:
            signs[0].credit = later.credit
        del signs[1:]
    overrides = [(turn, e) for turn, e in history if isinstance(e, events.Overridden)]
    if not overrides or overrides[-1][1].credit is None:
        return signs
    # A teacher's mark is about the work that they saw, so a later run still speaks for itself.
    turn, override = overrides[-1]
    marked = [sign for sign in signs if sign.role == "main" and (quiz or sign.turn < turn)]
    for sign in marked:
        sign.credit = override.credit
    return signs if marked else [*signs, Sign(-1, override.credit)]


def _signs_of_askings(history: Log) -> list[Sign]:
    signs: list[Sign] = []
    # "Practise first" opens a second asking of a question on top of the first.
    roles: list[str] = []
    found: dict[int, Sign] = {}  # by depth
    for turn, event in corrected(history):
        if isinstance(event, events.Asked):
            roles.append(event.role)
        elif isinstance(event, events.Closed):
            found.pop(len(roles), None)
            roles.pop()
        elif isinstance(event, events.Observed) or (
            isinstance(event, events.Answered) and event.verdict in JUDGED
        ):
            if not (sign := found.get(len(roles))):
                credit: float | None = 0
                if isinstance(event, events.Answered):
                    credit = credit_of(event.verdict, event.credit)
                signs.append(sign := Sign(turn, credit, role=roles[-1]))
                found[len(roles)] = sign
            if isinstance(event, events.Observed):
                sign.turn, sign.observed = turn, event
    return signs
