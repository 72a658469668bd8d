"""Shows a student how a reply will be read. It is given no key, so it can give none away."""

import re
from typing import NamedTuple

from tutorloop.marking.prose import Expecting
from tutorloop.marking.sentence import find_answer
from tutorloop.marking.verdicts import NotMarkable, Verdict
from tutorloop.marking.working import LINE_BREAK
from tutorloop.maths import MathsError, ParseContext, to_latex
from tutorloop.maths.units import is_unit, quantity

_ENDS_IN_WORD = re.compile(r"[\d)] ?([^\W\d_]{2,}|(?<= )[^\W\d_])\S*$")


class Preview(NamedTuple):
    readings: list[str]  # in LaTeX; two if the type of question decides, as for "1,5"
    problem: str = ""


def preview(reply: str) -> Preview:
    """Returns how a reply would be read. Of working, only the line being typed is read."""
    line = LINE_BREAK.split(reply.strip())[-1]
    readings, problem = [], ""
    for expecting in _possibilities(line):
        try:
            node = find_answer(line, expecting)
            if expecting.context.units:
                quantity(node)
                return Preview([to_latex(node)])
            readings.append(to_latex(node))
        except NotMarkable as refusal:
            if refusal.mark.verdict == Verdict.AMBIGUOUS:
                problem = "it could mean more than one thing"
        except MathsError as error:
            problem = str(error)
    if readings and "," not in line:
        return Preview(readings[:1])
    return Preview(list(dict.fromkeys(readings)), "" if readings else problem)


def _possibilities(line: str) -> list[Expecting]:
    contexts = (ParseContext(), ParseContext(several=True))
    options = [Expecting(context, single=False, factorial=True) for context in contexts]
    found = _ENDS_IN_WORD.search(line)
    if found and is_unit(found[1]):
        options.insert(0, Expecting(ParseContext(units=True), numeric=True, factorial=True))
    return options
