"""Reads the head of a branch: its keys, what it requires and its misconception tag."""

import re
from fractions import Fraction
from typing import Any, NamedTuple

from tutorloop.course.blocks import slug
from tutorloop.course.findings import Mistake, suggest
from tutorloop.course.model import QuestionType
from tutorloop.marking.keys import FORMS, Rules
from tutorloop.maths import MathsError
from tutorloop.maths.units import quantity

_KEY = re.compile(r" *(?:`([^`]*)`|[\"“”]([^\"“”]*)[\"“”]|(yes|no|true|false)\b)", re.I)
_OR = re.compile(r" *(?:, *or|or|,)(?= *[`\"“”])", re.I)
_TERMS = re.compile(
    r" *,? *(?:and )?(must say|if it says)((?:(?: *,? *or|,)? *[\"“”][^\"“”]+[\"“”])+)", re.I
)
_TAG = re.compile(r"\(([\w -]+)\) *$")
_WORTH = re.compile(r"\bworth (\d\d?(?:\.\d+)?) ?%$", re.I)
_YES_NO = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
_NUMBER = r"(\d+(?:[.,]\d+)?|\.\d+)"
_EXAMPLES = (*FORMS, "in J", "within 2%", "within 0.1", "to 2 places", "to 3 figures")


class Head(NamedTuple):
    type: QuestionType | None
    keys: tuple[str, ...]
    rules: Rules
    tag: str
    feedback: str
    must_say: tuple[tuple[str, ...], ...]
    if_it_says: tuple[str, ...]
    worth: float


def parse_head(text: str) -> Head:
    """`text` follows the word right, wrong or almost."""
    keys: list[str] = []
    types: set[QuestionType] = set()
    while found := _KEY.match(text):
        group = found.lastindex or 1
        types.add("maths" if group == 1 else "text" if group == 2 else "yes-no")
        keys.append(_YES_NO[found[3].lower()] if group == 3 else found[group].strip())
        text = text[found.end() :]
        if not (joint := _OR.match(text)):
            break
        text = text[joint.end() :]
    if len(types) > 1 or "" in keys:
        raise Mistake(
            "A key is empty." if "" in keys else "This branch mixes kinds of key.",
            'Put maths in backticks, like `2x`, or wording in quotes, like "a term", not both.',
        )
    must_say: list[tuple[str, ...]] = []
    if_it_says: list[str] = []
    while types == {"text"} and (found := _TERMS.match(text)):
        patterns = tuple(re.findall(r"[\"“”]([^\"“”]+)[\"“”]", found[2]))
        if not all(re.match(r"\s*\w", pattern) for pattern in patterns):
            raise Mistake("A pattern must start with a word.", 'Write it like "cardio*".')
        if found[1].lower() == "must say":
            must_say.append(patterns)
        else:
            if_it_says += patterns
        text = text[found.end() :]
    options, _, feedback = text.partition(":")
    tag = _TAG.search(options)
    options = (options[: tag.start()] if tag else options).strip(" ,")
    if worth := _WORTH.search(options):
        options = options[: worth.start()].strip(" ,")
    if options and types != {"maths"}:
        shown = options.split("\n")[0]
        raise Mistake(
            f"I can't read “{shown}” in this branch.",
            "Put a colon before the feedback."
            if keys
            else f'Put maths in backticks, like `{shown.strip("`")}`, and wording in "quotes".',
        )
    rules = _rules([option.strip() for option in re.split(r",(?!\d)", options) if option.strip()])
    kind = types.pop() if types else None
    name = slug(tag[1]) if tag else ""
    return Head(
        kind,
        (*keys,),
        rules,
        name,
        feedback.strip(),
        (*must_say,),
        (*if_it_says,),
        float(worth[1]) / 100 if worth else 0,
    )


def _rules(options: list[str]) -> Rules:
    fields: dict[str, Any] = {}
    for option in options:
        lower = option.lower()
        if (form := lower.removeprefix("in ").replace("factorised", "factored")) in FORMS:
            fields["form"] = form
        elif found := re.fullmatch(rf"within {_NUMBER} *(%)?", lower):
            size = Fraction(found[1].replace(",", "."))
            fields |= {"within": size / 100 if found[2] else size, "relative": bool(found[2])}
        elif found := re.fullmatch(r"(?:to )?(\d\d?) (?:decimal )?places?", lower):
            fields["places"] = int(found[1])
        elif found := re.fullmatch(r"(?:to )?([1-9]\d?) (?:significant )?figures?", lower):
            fields["figures"] = int(found[1])
        elif lower.startswith("in "):
            fields["units"] = _units(option[3:].strip())
        else:
            usual = "Put a colon before feedback, or use: " + "; ".join(_EXAMPLES) + "."
            raise Mistake(
                f"I can't read “{option}” after the key.", suggest(lower, _EXAMPLES, usual)
            )
    if len(fields.keys() & {"within", "places", "figures"}) > 1:
        raise Mistake("The key has two rules for how exact to be.", "Keep one of them.")
    return Rules(**fields)


def _units(units: str) -> str:
    try:
        quantity(f"1 {units}")
    except MathsError as error:
        raise Mistake(f"In the key, {error}.", "Use symbols such as kg, m/s^2 or J.") from None
    return units
