"""QTI 1.2, as Canvas writes it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from xml.etree.ElementTree import Element

from tutorloop.display.render import escape
from tutorloop.importers.banks import answers
from tutorloop.importers.banks.markup import Files, Markup
from tutorloop.importers.items import Item, Option
from tutorloop.importers.result import Remark, Unconvertible
from tutorloop.importers.sources import BankFile

_CANNOT = {
    "essay": "It is an essay, which has no answer to mark by.",
    "file_upload": "It asks for a file, which the tutor can't take.",
}
_PLAIN_MARKING = (None, "TextEquivalence", "TextInChoices", "Equivalence")


class _Rule(NamedTuple):
    condition: Element
    equals: list[tuple[str, str]]  # a response and its value, but not those under a "not"
    score: float
    feedback: list[str]  # by name


def read(file: BankFile) -> Iterator[Item | Remark]:
    quizzes = {quiz.get("ident") for quiz in file.xml.findall("assessment")}
    if file.xml.tag == "assessmentItem":
        yield Remark(file.name, "It is QTI 2, and only QTI 1.2 is read. Export it as that.")
    elif not (file.name == "assessment_qti.xml" and quizzes and quizzes <= file.seen):
        yield from _read_quizzes(file.name, file.xml, file.find_picture)
    file.seen.update(quizzes)


def _read_quizzes(name: str, root: Element, files: Files) -> Iterator[Item | Remark]:
    for quiz in root.findall("assessment") + root.findall("objectbank") or [root]:
        title = quiz.get("title") or _field(quiz, "bank_title")
        pools = {
            question
            for s in quiz.iter("section")
            if s.find("*/*/selection_number") is not None
            for question in s.iter("item")
        }
        for reference in (
            e for e in quiz.iter() if e.tag in ("sourcebank_ref", "bankentry_item", "itemref")
        ):
            yield Remark(
                f"{name}, {reference.tag}",
                "It draws on a bank that is kept elsewhere. Import that bank.",
            )
        for number, question in enumerate(quiz.iter("item"), 1):
            label = question.get("title", "")
            item = Item(label, group=title, source=f"{name}, question {number} ({label[:60]})")
            item.notes += ["It was drawn at random from a group. Everyone now gets it."] * (
                question in pools
            )
            yield answers.attempt(item, partial(_read, question, files))


def _field(element: Element, label: str) -> str:
    fields = element.findall("itemmetadata/*/*") + element.findall("qtimetadata/*")
    return next(
        (f.findtext("fieldentry", "").strip() for f in fields if f.findtext("fieldlabel") == label),
        "",
    )


def _within(element: Element, wanted: tuple[str, ...], *barred: str) -> Iterator[Element]:
    for child in element:
        if child.tag in wanted:
            yield child
        elif child.tag not in barred:
            yield from _within(child, wanted, *barred)


def _shown(markup: Markup, element: Element, *barred: str) -> str:
    texts = (
        markup(part.text, "html" if "html" in part.get("texttype", "") else "plain")
        if part.tag != "matimage"
        else markup(
            f"![{part.get('label', '')}]({part.get('uri', '').replace(' ', '%20')})", "markdown"
        )
        for part in _within(element, ("mattext", "matemtext", "matimage"), *barred)
    )
    return "\n\n".join(filter(None, texts))


def _rules(question: Element) -> list[_Rule]:
    rules = []
    for rule in question.iter("respcondition"):
        if (condition := rule.find("conditionvar")) is not None:
            equals = [
                (e.get("respident", ""), (e.text or "").strip())
                for e in _within(condition, ("varequal",), "not")
            ]
            score = sum(
                float(answers.number(s.text))
                for s in rule.findall("setvar")
                if s.get("action") != "Subtract"
            )
            rules.append(
                _Rule(
                    condition,
                    equals,
                    score,
                    [f.get("linkrefid", "") for f in rule.findall("displayfeedback")],
                )
            )
    return rules


def _read(question: Element, files: Files, item: Item) -> None:
    shown, rules = partial(_shown, Markup(item, files)), _rules(question)
    kind = _field(question, "question_type").removesuffix("_question")
    if (asked := question.find("presentation")) is None:
        raise Unconvertible("It has no text.")
    lists, typed = (
        list(asked.iter("response_lid")),
        [*asked.iter("response_str"), *asked.iter("response_num")],
    )
    if not kind and len(lists + typed) == 1:  # a Common Cartridge, or another maker's
        by_number = {"Multiple": "multiple_answers", "Ordered": "ordering"}
        kind = (
            by_number.get(lists[0].get("rcardinality", ""), "multiple_choice")
            if lists
            else "short_answer"
            if any(rule.equals for rule in rules)
            else "essay"
        )
    notes = {note.get("ident", ""): shown(note) for note in question.findall("itemfeedback")}
    general, item.right, item.wrong = (
        notes.pop(f"{name}_fb", "") for name in ("general", "correct", "general_incorrect")
    )
    item.prompt = shown(asked, "response_lid", "response_str", "response_num")
    best, used = max((rule.score for rule in rules), default=0) or 1, set()
    credits: dict[tuple[str, str], float] = defaultdict(float)
    comments: dict[tuple[str, str], str] = {}
    for rule in rules:
        for value in rule.equals:
            credits[value] = max(credits[value], rule.score / best)
            comments[value] = comments.get(value) or "\n\n".join(
                filter(None, map(notes.get, rule.feedback))
            )
            used.update(rule.feedback)

    def options(response: Element, *, plain: bool = False) -> list[Option]:
        labels = (
            ((response.get("ident", ""), label.get("ident", "")), label)
            for label in response.iter("response_label")
        )
        return [
            Option(
                "".join(e.itertext()).strip() if plain else shown(e),
                credits[key],
                comments.get(key, ""),
            )
            for key, e in labels
        ]

    if kind in ("multiple_choice", "true_false", "multiple_answers") and lists:
        answers.set_choices(item, options(lists[0]), several=kind == "multiple_answers")
        item.settings["shuffle"] = "yes" * any(
            c.get("shuffle") == "Yes" for c in asked.iter("render_choice")
        )
        item.notes += ["Its mark now needs all of the right choices, and none of the wrong."] * (
            kind == "multiple_answers"
        )
    elif kind == "short_answer":
        case = any(e.get("case") == "Yes" for e in question.iter("varequal"))
        answers.set_words(
            item,
            [Option(key[1], credits[key], comments[key]) for key in comments],
            case=case,
            wildcards=False,
        )
    elif kind == "numerical":
        answers.set_numbers(item, [_range(rule, best, notes) for rule in rules if rule.score > 0])
        used.update(name for rule in rules for name in rule.feedback)
    elif kind == "matching":
        item.type = "matching"
        item.pairs = [(shown(left, "render_choice"), _right(options(left))) for left in lists]
        rights = {right for _, right in item.pairs}
        item.pairs += [
            ("", o.text) for left in lists[:1] for o in options(left) if o.text not in rights
        ]
        item.pairs = [pair for pair in item.pairs if any(pair)]
    elif kind == "ordering" and lists and rules:
        texts = {label.get("ident"): shown(label) for label in lists[0].iter("response_label")}
        order = max(rules, key=lambda rule: rule.score).equals
        item.type, item.options = "ordering", [Option(texts.get(value, "")) for _, value in order]
        item.prompt += "".join(
            f"\n\n{m.get('position', '').title()}: {shown(m)}"
            for m in lists[0].findall("render_extension/material")
        )
    elif kind in ("fill_in_multiple_blanks", "multiple_dropdowns"):
        item.type = "blanks"
        for response in sorted(lists, key=lambda response: item.prompt.find(_place(response))):
            _blank(
                item, response, options(response, plain=True), chosen=kind == "multiple_dropdowns"
            )
    elif kind != "text_only":
        raise Unconvertible(
            _CANNOT.get(kind, f"Questions of the type “{kind or 'unknown'}” are not supported.")
        )
    # Such as the comments on each pair of a matching question.
    item.wrong = "\n\n".join(
        filter(None, [item.wrong, *(text for name, text in notes.items() if name not in used)])
    )
    answers.finish(item, general, _field(question, "points_possible"))


def _right(options: list[Option]) -> str:
    if not any(option.credit > 0 for option in options):
        raise Unconvertible("One of its pairs has no right answer.")
    return max(options, key=lambda option: option.credit).text


def _range(rule: _Rule, best: float, notes: dict[str, str]) -> Option:
    low, high = (
        [answers.number(e.text) for e in rule.condition.iter() if e.tag.startswith(tag)]
        for tag in ("vargt", "varlt")
    )
    feedback = "\n\n".join(filter(None, map(notes.get, rule.feedback)))
    if low and high:
        return answers.between(low[0], high[0], rule.score / best, feedback)
    if not rule.equals:
        raise Unconvertible("Its answer has only one bound.")
    return Option(rule.equals[0][1], rule.score / best, feedback)


def _place(response: Element) -> str:
    return escape(f"[{response.get('ident', '').removeprefix('response_')}]")


def _blank(item: Item, response: Element, options: list[Option], *, chosen: bool) -> None:
    labels = list(response.iter("response_label"))
    blank = Item(type="choice", options=options, notes=item.notes)
    if not (
        chosen or any(label.get("answer_type") in ("dropdown", "wordbank") for label in labels)
    ):
        marking = {label.get("scoring_algorithm") for label in labels} - {*_PLAIN_MARKING}
        if "TextRegex" in marking:
            raise Unconvertible("One of its blanks is marked by a regular expression.")
        item.notes += ["A blank that took near misses now needs its answer itself."] * bool(marking)
        # Canvas scores only the first answer of a blank in its file, but accepts them all.
        blank.options = []
        answers.set_words(blank, [option._replace(credit=1) for option in options], wildcards=False)
    place, gap = _place(response), answers.gap(item, blank)
    item.prompt = (
        item.prompt.replace(place, gap) if place in item.prompt else f"{item.prompt}\n\n{gap}"
    )
