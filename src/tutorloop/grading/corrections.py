"""Reads a log as it would have been, had the tutor given each reply its latest verdict."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tutorloop import events

Log = Sequence[tuple[int, events.Event]]  # with the turn of each
JUDGED = ("correct", "incorrect", "unsure")  # the verdicts that use up an attempt
MARKED = (*JUDGED, "unfinished")  # those of a reply that was read as an answer


def regrades_in(log: Log) -> dict[int, events.Regraded]:
    """Returns the latest regrade of each turn's reply."""
    return {event.turn: event for _, event in log if isinstance(event, events.Regraded)}


def corrected(log: Log) -> Iterator[tuple[int, events.Event]]:
    regrades = regrades_in(log)
    for turn, event in log:
        if isinstance(event, events.Answered) and (new := regrades.get(turn)):
            yield turn, replace(event, verdict=new.verdict, tag=new.tag, credit=new.credit)
        else:
            yield turn, event


def override_in(log: Log) -> float | None:
    """Returns the teacher's own mark, in the log of one question."""
    given = (event.credit for _, event in reversed(log) if isinstance(event, events.Overridden))
    return next(given, None)


def disputed_in(log: Log, turn: int) -> tuple[int, events.Answered]:
    """Returns the answer that a dispute at that turn is about, in the log of one question."""
    answers = [(at, e) for at, e in log if isinstance(e, events.Answered) and at < turn]
    return [(at, answer) for at, answer in answers if answer.verdict != "no_answer"][-1]


def credit_of(verdict: str, credit: float) -> float | None:
    """Returns what a verdict earns, from 0 to 1, or None if it is waiting for a mark."""
    return None if verdict == "unsure" else 1.0 if verdict == "correct" else credit
