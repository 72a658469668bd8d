"""Fills in an item's typed answers, choices, blanks and marks, alike for every bank."""

import re
from collections.abc import Callable
from decimal import Decimal, InvalidOperation

from tutorloop.course.question_type import TICK_BOX, question_types
from tutorloop.display.render import escape
from tutorloop.importers.items import GAP, Item, Option, answer_of
from tutorloop.importers.result import Remark, Unconvertible

ESSAY = "It is an essay, which has no answer to mark by."
ALL_OR_NOTHING = "Its mark now needs all of the right choices, and none of the wrong."


def fill_or_skip(item: Item, fill: Callable[[Item], None]) -> Item | Remark:
    try:
        fill(item)
    except Unconvertible as reason:
        return Remark(item.source, str(reason))
    return item


def number(text: str | None) -> Decimal:
    try:
        value = Decimal((text or "").strip().replace(",", ".").replace("−", "-"))
        if value.is_finite() and abs(value.adjusted()) < 100:
            return value.normalize() + 0
    except InvalidOperation:
        pass
    raise Unconvertible(f"“{(text or '')[:40]}” is not a number.")


def range_option(low: Decimal, high: Decimal, credit: float, feedback: str) -> Option:
    return Option(f"{((low + high) / 2).normalize():f}", credit, feedback, abs(high - low) / 2)


def _catch_all(item: Item, option: Option) -> None:
    if option.credit > 0:
        raise Unconvertible("It gives marks for any answer at all.")
    item.wrong = option.feedback or item.wrong


def set_numbers(item: Item, options: list[Option]) -> None:
    """Sets numeric keys. A wrong range that surrounds the right one becomes two bands beside it."""
    item.type, right = "maths", next((o for o in options if o.credit >= 1 and o.text != "*"), None)
    for option in options:
        if option.text == "*":
            _catch_all(item, option)
            continue
        value, within = number(option.text), option.within or Decimal(0)
        middle = number(right.text) if right else value
        width = (right.within or Decimal(0)) if right else within
        if option.credit < 1 and abs(value - middle) <= max(within, width):
            bands = ((value - within, middle - width), (middle + width, value + within))
            credit, feedback = option.credit, option.feedback
            item.options += [range_option(a, b, credit, feedback) for a, b in bands if a < b]
        else:  # a wrong answer would otherwise take the right one's tolerance
            exact = not within and (option.credit >= 1 or not width)
            tolerance = None if exact else within
            item.options.append(option._replace(text=f"{value:f}", within=tolerance))


def set_words(
    item: Item, options: list[Option], *, case: bool = False, wildcards: bool = True
) -> None:
    """Sets text keys. Plain terms get the tutor's usual tolerance, and others must be exact."""
    item.type = "text"
    for option in options:
        if wildcards and option.text.strip() == "*":
            _catch_all(item, option)
        elif wildcards and re.search(r"(?<!\\)\*", option.text):
            pattern = option.text[:40]
            item.notes.append(f"The pattern {pattern} matches only the words without its *.")
            item.options.append(option._replace(text=option.text.replace("*", " ")))
        elif option.text.strip():
            item.options.append(option._replace(text=option.text.replace(r"\*", "*")))
    texts = [option.text.strip() for option in item.options]
    terms = all(re.fullmatch(r"[^\W\d_]{3,}(?: [^\W\d_]+)?", text) for text in texts)
    folded = {text.casefold() for text in texts}
    alike = len({text.removesuffix("s") for text in folded}) < len(folded)
    item.settings["exact"] = "case" if case else "" if terms and not alike else "yes"


def set_choices(item: Item, options: list[Option], *, several: bool) -> None:
    item.type = "several" if several else "choice"
    item.options = [o._replace(credit=float(o.credit > 0)) for o in options] if several else options
    if several and sum(0 < option.credit < 1 for option in options) > 1:
        item.notes.append(ALL_OR_NOTHING)


def add_blank(item: Item, blank: Item) -> str:
    """Adds a blank, and returns the Markdown for its place. One with choices lists them there."""
    has_choices = blank.type and question_types()[blank.type].word == TICK_BOX
    offered = sorted(option.text for option in blank.options) if has_choices else []
    if offered:
        by_case = len({*map(str.casefold, offered)}) < len(offered)
        blank.type, blank.settings["exact"] = "text", "case" if by_case else "yes"
    item.blanks.append(blank)
    strictness = filter(None, (item.settings.get("exact"), blank.settings.get("exact")))
    item.settings["exact"] = min(strictness, default="")
    item.wrong = item.wrong or blank.wrong
    return f"{GAP} ({len(item.blanks)}{': ' * bool(offered)}{escape(' / '.join(offered))})"


def finish(item: Item, general: str, points: str | None = None) -> None:
    """Adds the `general` feedback, which everyone gets, and makes the marks a difficulty."""
    if general:
        item.right = f"{item.right}\n\n{general}".strip()
        item.tell = f"{answer_of(item)}\n\n{general}"
    if item.type and (points or "").strip():
        weight = min(max(round(worth := number(points)), 1), 10)
        item.settings["difficulty"] = str(weight) if weight > 1 else ""
        if weight != worth:
            item.notes.append(f"It was worth {worth:f} marks, and now counts as {weight}.")
