"""Reads QTI 1.2, as Canvas writes it."""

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

_CANNOT = {"essay": answers.ESSAY, "file_upload": "It asks for a file, which the tutor can't take."}
_PLAIN_MARKING = (None, "TextEquivalence", "TextInChoices", "Equivalence")


class _Rule(NamedTuple):
    condition: Element
    equals: list[tuple[str, str]]  # a response and its value, but not those under a "not"
    score: float
    feedback: list[str]  # by name

    def comment(self, notes: dict[str, str]) -> str:
        return "\n\n".join(filter(None, map(notes.get, self.feedback)))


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
        drawn = (s for s in quiz.iter("section") if s.find("*/*/selection_number") is not None)
        pools = {question for section in drawn for question in section.iter("item")}
        for element in quiz.iter():
            if element.tag in ("sourcebank_ref", "bankentry_item", "itemref"):
                reason = "It draws on a bank that is kept elsewhere. Import that bank."
                yield Remark(f"{name}, {element.tag}", reason)
        for number, question in enumerate(quiz.iter("item"), 1):
            label = question.get("title", "")
            item = Item(label, group=title, source=f"{name}, question {number} ({label[:60]})")
            if question in pools:
                item.notes.append("It was drawn at random from a group. Everyone now gets it.")
            yield answers.fill_or_skip(item, partial(_read, question, files))


def _field(element: Element, label: str) -> str:
    fields = element.findall("itemmetadata/*/*") + element.findall("qtimetadata/*")
    found = (f.findtext("fieldentry", "") for f in fields if f.findtext("fieldlabel") == label)
    return next(found, "").strip()


def _within(element: Element, wanted: tuple[str, ...], *barred: str) -> Iterator[Element]:
    for child in element:
        if child.tag in wanted:
            yield child
        elif child.tag not in barred:
            yield from _within(child, wanted, *barred)


def _shown(markup: Markup, element: Element, *barred: str) -> str:
    texts = []
    for part in _within(element, ("mattext", "matemtext", "matimage"), *barred):
        if part.tag == "matimage":
            address = part.get("uri", "").replace(" ", "%20")
            texts.append(markup(f"![{part.get('label', '')}]({address})", "markdown"))
        else:
            form = "html" if "html" in part.get("texttype", "") else "plain"
            texts.append(markup(part.text, form))
    return "\n\n".join(filter(None, texts))


def _rules(question: Element) -> list[_Rule]:
    rules = []
    for rule in question.iter("respcondition"):
        if (condition := rule.find("conditionvar")) is not None:
            tests = _within(condition, ("varequal",), "not")
            equals = [(test.get("respident", ""), (test.text or "").strip()) for test in tests]
            added = (s for s in rule.findall("setvar") if s.get("action") != "Subtract")
            score = sum(float(answers.number(points.text)) for points in added)
            feedback = [f.get("linkrefid", "") for f in rule.findall("displayfeedback")]
            rules.append(_Rule(condition, equals, score, feedback))
    return rules


def _read(question: Element, files: Files, item: Item) -> None:
    shown, rules = partial(_shown, Markup(item, files)), _rules(question)
    kind = _field(question, "question_type").removesuffix("_question")
    if (asked := question.find("presentation")) is None:
        raise Unconvertible("It has no text.")
    lists = list(asked.iter("response_lid"))
    typed = [*asked.iter("response_str"), *asked.iter("response_num")]
    if not kind and len(lists + typed) == 1:  # a Common Cartridge, or another maker's
        by_number = {"Multiple": "multiple_answers", "Ordered": "ordering"}
        if lists:
            kind = by_number.get(lists[0].get("rcardinality", ""), "multiple_choice")
        else:
            kind = "short_answer" if any(rule.equals for rule in rules) else "essay"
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
            comments[value] = comments.get(value) or rule.comment(notes)
            used.update(rule.feedback)

    def options(response: Element, *, plain: bool = False) -> list[Option]:
        found = []
        for label in response.iter("response_label"):
            key = (response.get("ident", ""), label.get("ident", ""))
            text = "".join(label.itertext()).strip() if plain else shown(label)
            found.append(Option(text, credits[key], comments.get(key, "")))
        return found

    if kind in ("multiple_choice", "true_false", "multiple_answers") and lists:
        answers.set_choices(item, options(lists[0]), several=kind == "multiple_answers")
        shuffled = any(choice.get("shuffle") == "Yes" for choice in asked.iter("render_choice"))
        item.settings["shuffle"] = "yes" if shuffled else ""
        item.notes += [answers.ALL_OR_NOTHING] if kind == "multiple_answers" else []
    elif kind == "short_answer":
        case = any(e.get("case") == "Yes" for e in question.iter("varequal"))
        words = [Option(key[1], credits[key], comments[key]) for key in comments]
        answers.set_words(item, words, case=case, wildcards=False)
    elif kind == "numerical":
        answers.set_numbers(item, [_range(rule, best, notes) for rule in rules if rule.score > 0])
        used.update(name for rule in rules for name in rule.feedback)
    elif kind == "matching":
        item.type = "matching"
        item.pairs = [(shown(left, "render_choice"), _right(options(left))) for left in lists]
        rights = {right for _, right in item.pairs}
        offered = options(lists[0]) if lists else []
        item.pairs += [("", option.text) for option in offered if option.text not in rights]
        item.pairs = [pair for pair in item.pairs if any(pair)]
    elif kind == "ordering" and lists and rules:
        texts = {label.get("ident"): shown(label) for label in lists[0].iter("response_label")}
        order = max(rules, key=lambda rule: rule.score).equals
        item.type, item.options = "ordering", [Option(texts.get(value, "")) for _, value in order]
        for end in lists[0].findall("render_extension/material"):
            item.prompt += f"\n\n{end.get('position', '').title()}: {shown(end)}"
    elif kind in ("fill_in_multiple_blanks", "multiple_dropdowns"):
        item.type, chosen = "blanks", kind == "multiple_dropdowns"
        for response in sorted(lists, key=lambda response: item.prompt.find(_place(response))):
            _blank(item, response, options(response, plain=True), chosen=chosen)
    elif kind != "text_only":
        unsupported = f"Questions of the type “{kind or 'unknown'}” are not supported."
        raise Unconvertible(_CANNOT.get(kind, unsupported))
    # Such as the comments on each pair of a matching question.
    unused = (text for name, text in notes.items() if name not in used)
    item.wrong = "\n\n".join(filter(None, [item.wrong, *unused]))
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
    if low and high:
        return answers.range_option(low[0], high[0], rule.score / best, rule.comment(notes))
    if not rule.equals:
        raise Unconvertible("Its answer has only one bound.")
    return Option(rule.equals[0][1], rule.score / best, rule.comment(notes))


def _place(response: Element) -> str:
    return escape(f"[{response.get('ident', '').removeprefix('response_')}]")


def _blank(item: Item, response: Element, options: list[Option], *, chosen: bool) -> None:
    labels = list(response.iter("response_label"))
    blank = Item(type="choice", options=options, notes=item.notes)
    listed = any(label.get("answer_type") in ("dropdown", "wordbank") for label in labels)
    if not (chosen or listed):
        marking = {label.get("scoring_algorithm") for label in labels} - {*_PLAIN_MARKING}
        if "TextRegex" in marking:
            raise Unconvertible("One of its blanks is marked by a regular expression.")
        item.notes += ["A blank that took near misses now needs its answer itself."] * bool(marking)
        # Canvas scores only the first answer of a blank in its file, but accepts them all.
        blank.options = []
        answers.set_words(blank, [option._replace(credit=1) for option in options], wildcards=False)
    place, gap = _place(response), answers.add_blank(item, blank)
    prompt = item.prompt
    item.prompt = prompt.replace(place, gap) if place in prompt else f"{prompt}\n\n{gap}"
