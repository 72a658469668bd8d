"""Guides a word problem: its opening, answers that run ahead, pasted working, and its close."""

from itertools import pairwise

from tutorloop.course import Section
from tutorloop.course.posing import Posed, pose
from tutorloop.course.template import fill
from tutorloop.dialogue import asking, support
from tutorloop.dialogue.turn import Cue, Turn
from tutorloop.display.render import escape, render
from tutorloop.marking import Mark, Verdict
from tutorloop.marking.intents import intent_of
from tutorloop.socratic import first_wrong_step, guard
from tutorloop.socratic.numbers import calculations_in, has_false_sum, numbers_in, quantities_in
from tutorloop.socratic.working import ends_at, results_in, steps_in

_UNSTATED = (2, 10, 100)  # numbers that halving, doubling and percentages bring in


def introduce(turn: Turn, problem: Section) -> None:
    """Restates the story that was just told, in the student's style."""
    values, styles = turn.frame.values, turn.profile.styles
    story = render("\n\n".join(fill(text.source, values) for text in problem.prose)).text
    steps = [pose(step, values) for step in problem.steps]
    if turn.profile.interests:
        turn.cue = Cue(len(turn.messages), "tie", story)
    given = quantities_in(story)
    if any(quantity.isdecimal() for quantity in given):  # or "17 and 5 people" would read as one
        given = [quantity.split()[0] for quantity in given]
    figures = [f"**{escape(quantity)}**" for quantity in given]
    known = " and ".join(filter(None, [", ".join(figures[:-1]), *figures[-1:]]))
    parts = [turn.phrase("guided.known", known=known)] if known else []
    # A later question may be worded with an earlier answer.
    secrets = [step.number for step in steps if step.number is not None]
    safe = [
        " ".join(step.prompt.lstrip("> ").split())
        for step in steps
        if not any(guard.reveals(render(step.prompt).text, secret, story) for secret in secrets)
    ]
    if "global" in styles and 1 < len(steps) == len(safe):
        plan = (f"{number}. {prompt}" for number, prompt in enumerate(safe, 1))
        parts += [turn.phrase("guided.plan"), "\n".join(plan)]
    elif len(steps) > 1:
        parts.append(turn.phrase("guided.steps", steps=len(steps)))
    if "reflective" in styles:
        parts.append(turn.phrase("guided.reflective"))
    elif len(steps) > 1 and ("active" in styles or not turn.record.asked):
        parts.append(turn.phrase("guided.active" if "active" in styles else "guided.ahead"))
    if parts:
        turn.say("\n\n".join(parts))


def _ahead(turn: Turn, section: Section) -> list[Posed]:
    """Returns the open step, and those after it that everyone is asked."""
    problem = turn.course.sections[turn.state.stack[-2].at]
    later = problem.steps[problem.steps.index(section) + 1 :]
    return [pose(step, turn.frame.values) for step in (section, *(s for s in later if not s.when))]


def find_step(turn: Turn, section: Section, reply: str, mark: Mark) -> tuple[Section, Mark]:
    """Finds the step that a reply answers, and opens it. Returns it with the reply's mark."""
    story, ahead = render(asking.problem_text(turn)).text, _ahead(turn, section)
    lines, given = steps_in(reply), set(numbers_in(story))
    working = sum(bool(results_in(line)) for line in lines) > 1
    if not working and (mark.verdict != Verdict.INCORRECT or not mark.reading):
        return section, mark
    sums, route = list(calculations_in(reply)), turn.frame.route
    # A sum that doesn't go on from their own route shows that the route was a guess.
    turn.frame.helped |= bool(sums) and route is not None and route not in sums[0].operands
    for posed in reversed(ahead):
        # Only repeating one of the story's numbers shows nothing.
        if posed.number is None or (posed.number in given and not working):
            continue
        answer = f"{posed.number:.15g}" if working and ends_at(posed.number, lines, given) else ""
        found = posed.mark(answer if working else reply, story)[0]
        if found.verdict == Verdict.CORRECT:
            _run_ahead(turn, ahead[: ahead.index(posed) + 1])
            slip = next(filter(has_false_sum, lines), "") if working else ""
            note = "despite" if slip else ""
            return posed.section, Mark(found.verdict, note, slip, found.found, found.matched)
    if working:
        problem = turn.course.sections[turn.state.stack[-2].at]
        told = [support.worked_answer(turn, pose(s, turn.frame.values)) for s in problem.steps]
        reference = render("\n\n".join([*told, ahead[-1].right_reply])).text
        wrong = lines[first_wrong_step(story, reference, lines) or 0]
        reading = f"{results_in(reply)[-1]:.15g}"
        return section, Mark(Verdict.INCORRECT, "first-wrong-step", wrong, reading)
    # With any other number in it, a sum could be made to come to any guess.
    follows = sums and sums[0].holds and set(sums[0].operands) <= {*given, route, *_UNSTATED}
    if len(ahead) > 1 and mark.matched is None and follows:
        turn.frame.route = sums[-1].stated
        return section, Mark(Verdict.UNFINISHED, "other-route", found=mark.found)
    return section, mark


def _run_ahead(turn: Turn, steps: list[Posed]) -> None:
    """Closes all but the last of these steps, which the student has got past by themselves."""
    if len(steps) == 1:
        return
    problem, helped = turn.state.stack[-2], turn.frame.helped or turn.frame.attempts > 0
    order = turn.course.sections[problem.at].steps
    for posed, following in pairwise(steps):
        asking.close(turn, posed.section, "passed")
        problem.position += order.index(following.section) - order.index(posed.section)
        turn.enter_step(problem, following.section)
        turn.frame.waiting, turn.frame.helped = True, helped
        asking.begin(turn, following.section)
    turn.say(turn.phrase("guided.final" if steps[-1].section is order[-1] else "guided.later"))
    if steps[-1].section is not order[-1]:
        turn.say(steps[-1].prompt)


def skip(turn: Turn, section: Section) -> None:
    """Skips the whole problem without telling it, or skipping would be a way to get its answers."""
    problem = turn.state.stack[-2]
    turn.observe(section, False)
    for posed in _ahead(turn, section):
        if posed.section is not section:
            turn.enter_step(problem, posed.section)
            asking.begin(turn, posed.section)
        asking.close(turn, posed.section, "skipped")
    turn.state.stack.pop()
    turn.say(turn.phrase("guided.skipped"))


def reflect(turn: Turn) -> None:
    interests, styles = turn.profile.interests, turn.profile.styles
    own = interests and turn.record.asked % 2
    name = "own" if own else "pattern" if "intuitive" in styles else "reflect"
    turn.frame.waiting = True
    turn.say(turn.phrase(f"guided.{name}", interests=escape(interests)), "question")


def hear_reflection(turn: Turn, reply: str) -> None:
    turn.frame.waiting = False
    if not intent_of(reply):
        turn.say(turn.phrase("guided.thanks"))
