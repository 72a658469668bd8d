"""Reads one branch: its keys, what it requires, its misconception tag and its feedback."""

import re
from collections.abc import Mapping

from tutorloop.course.blocks import slug
from tutorloop.course.findings import Mistake
from tutorloop.course.model import Branch, Text
from tutorloop.course.question_type import (
    key_patterns,
    named_type,
    no_rules,
    question_types,
    recognise,
)

_OR = re.compile(r" *(?:, *or|or|,)(?= *[`\"“”])", re.I)
_FEEDBACK = re.compile(r"((?:[\"“”][^\"“”]*[\"“”]|[^:])*):?(.*)", re.S)  # after an unquoted colon
_TAG = re.compile(r"\(([\w -]+)\) *$")
_WORTH = re.compile(r"\bworth (\d\d?(?:\.\d+)?) ?%$", re.I)
_MARKED_AS = re.compile(r"marked as (?:an? )?([\w -]+)(?:,|$)", re.I)


def parse_branch(
    text: str,
    kind: str = "right",
    line: int = 0,
    so_far: str = "",
    settings: Mapping[str, str] = {},
) -> Branch:
    """Reads what follows right, wrong or almost. `so_far` is the type of the earlier branches."""
    keys, syntax, text = _keys(text)
    rules, feedback = _FEEDBACK.findall(text)[0]
    tag = _TAG.search(rules)
    rules = (rules[: tag.start()] if tag else rules).strip(" ,")
    if worth := _WORTH.search(rules):
        rules = rules[: worth.start()].strip(" ,")
    said = (Text(feedback.strip(), line),) if feedback.strip() else ()
    branch = Branch(kind, line, keys, tag=slug(tag[1]) if tag else "", feedback=said)
    branch = branch._replace(worth=float(worth[1]) / 100) if worth else branch
    if not keys:
        return no_rules(branch, rules)
    if named := _MARKED_AS.match(rules):
        found, rules = named_type(slug(named[1])), rules[named.end() :].strip()
        if found.syntax != syntax:
            fix = f"Write it like this: {found.example.partition('- ')[2].splitlines()[0]}"
            raise Mistake(f"This is not how a {found.name} question is written.", fix)
    elif not (so_far and (found := question_types()[so_far]).syntax == syntax):
        found = recognise(syntax, keys, settings)
    return found.read_rules(branch._replace(type=found.name), rules)


def _keys(text: str) -> tuple[tuple[str, ...], str, str]:
    """Returns the keys that the text starts with, the way they are written, and the rest."""
    keys, syntaxes, patterns = [], set(), key_patterns().items()
    while matches := [(s, found) for s, pattern in patterns if (found := pattern.match(text))]:
        syntax, found = matches[0]
        syntaxes.add(syntax)
        keys.append(found[1].strip())
        text = text[found.end() :]
        if not (joint := _OR.match(text)):
            break
        text = text[joint.end() :]
    if len(syntaxes) > 1 or "" in keys:
        fix = 'Put maths in backticks, like `2x`, or wording in quotes, like "a term", not both.'
        raise Mistake("A key is empty." if "" in keys else "This branch mixes kinds of key.", fix)
    return tuple(keys), "".join(syntaxes), text
