"""Reads Moodle XML."""

import base64
import html
import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

import nh3

from tutorloop.course.branches import parse_branch
from tutorloop.course.findings import Mistake
from tutorloop.importers.banks import answers
from tutorloop.importers.banks.markup import Files, Markup
from tutorloop.importers.items import Item, Option
from tutorloop.importers.result import Remark, Unconvertible
from tutorloop.importers.sources import BankFile

_CLOZE = re.compile(r"\{\d*:([A-Z_]+):((?:\\.|[^\\}])+)\}", re.S)
_PLACE = "\ufdef"
_CANNOT = {
    "essay": answers.ESSAY,
    "stack": "It is a STACK question, which needs Maxima to work out its text and answers.",
}


def read(file: BankFile) -> Iterator[Item | Remark]:
    group = ""
    for number, question in enumerate(file.xml.findall("question"), 1):
        if question.get("type") == "category":
            group = question.findtext("category/text", "").rpartition("/")[2].strip()
        else:
            title = question.findtext("name/text", "").strip()
            item = Item(title, group=group, source=f"{file.name}, question {number} ({title[:60]})")
            yield answers.fill_or_skip(item, partial(_read, question, file.find_picture))


class _Texts:
    def __init__(self, question: Element, item: Item, files: Files) -> None:
        packed = {
            f"@@PLUGINFILE@@{f.get('path', '/')}{f.get('name')}": f.text or ""
            for f in question.iter("file")
        }
        self.markup = Markup(
            item, lambda path: base64.b64decode(packed[path]) if path in packed else files(path)
        )

    def __call__(self, element: Element | None, text: str | None = None) -> str:
        if element is None:
            return ""
        text = element.findtext("text") if text is None else text
        return self.markup(text, element.get("format", "moodle"))


def _is_on(question: Element, name: str, default: str = "0") -> bool:
    return question.findtext(name, default).strip().lower() in ("1", "true")


def _plain(markup: str) -> str:
    is_html = re.search(r"</\w+>|&\w+;", markup)
    return (html.unescape(nh3.clean(markup, set())) if is_html else markup).strip()


def _read(question: Element, files: Files, item: Item) -> None:
    kind, asked = question.get("type"), question.find("questiontext")
    shown, found, options = _Texts(question, item, files), question.findall("answer"), []
    for answer in found:
        text = _plain(answer.findtext("text", ""))
        credit = float(answers.number(answer.get("fraction", "0"))) / 100
        options.append(Option(text, credit, shown(answer.find("feedback"))))
    item.right, item.wrong = (shown(question.find(f"{name}correctfeedback")) for name in ("", "in"))
    item.hints = [shown(hint) for hint in question.findall("hint")]
    item.settings["skills"] = ", ".join(tag.text or "" for tag in question.findall("tags/tag/text"))
    item.prompt = "" if kind in ("cloze", "gapselect", "ddwtos", *_CANNOT) else shown(asked)
    if kind == "multichoice":
        partly = shown(question.find("partiallycorrectfeedback"))
        single = _is_on(question, "single", "1")
        options = [
            o._replace(text=shown(a), feedback=o.feedback or partly * (single and 0 < o.credit < 1))
            for o, a in zip(options, found, strict=True)
        ]
        answers.set_choices(item, options, several=not single)
        item.settings["shuffle"] = "yes" * _is_on(question, "shuffleanswers")
    elif kind == "truefalse":
        item.type = "choice"
        item.options = sorted((o._replace(text=o.text.title()) for o in options), reverse=True)
    elif kind == "shortanswer":
        answers.set_words(item, options, case=_is_on(question, "usecase"))
    elif kind == "numerical":
        within = (answers.number(a.findtext("tolerance", "").strip() or "0") for a in found)
        options = [o._replace(within=w) for o, w in zip(options, within, strict=True)]
        answers.set_numbers(item, options)
        _units(question, item)
    elif kind in ("matching", "match"):
        item.type = "matching"
        item.pairs = [
            (shown(s), shown.markup(s.findtext("answer/text"), "plain"))
            for s in question.findall("subquestion")
        ]
    elif kind == "ordering":
        found.sort(key=lambda answer: answers.number(answer.get("fraction", "0")))
        item.type, item.options = "ordering", [Option(shown(answer)) for answer in found]
        item.notes.append("Its mark now needs every item in its place.")
    elif kind in ("cloze", "gapselect", "ddwtos") and asked is not None:
        _blanks(question, asked, shown, item)
    elif kind != "description":
        unsupported = f"Questions of the type “{kind}” are not supported."
        raise Unconvertible(_CANNOT.get(kind or "", unsupported))
    answers.finish(item, shown(question.find("generalfeedback")), question.findtext("defaultgrade"))


def _units(question: Element, item: Item) -> None:
    if unit := question.findtext("units/unit/unit_name", "").strip():
        if question.findtext("unitgradingtype", "0").strip() == "0":
            item.prompt += f"\n\n({unit})"
            item.notes.append(f"Its unit, {unit}, was optional. The number alone is now wanted.")
            return
        try:
            item.units = parse_branch(f"`1` in {unit}").rules.units
        except Mistake:
            reason = f"It needs the unit “{unit}”, which the tutor does not know."
            raise Unconvertible(reason) from None


def _blanks(question: Element, asked: Element, shown: _Texts, item: Item) -> None:
    text = asked.findtext("text", "")
    if question.get("type") == "cloze":
        pattern = _CLOZE
        blanks = [_cloze(found[1], found[2], shown, item) for found in pattern.finditer(text)]
        if len(set(re.findall(r"\{(\d*):[A-Z]", text)) - {""}) > 1:
            item.notes.append("Its blanks had different marks, and now count equally.")
    else:
        pattern = re.compile(r"\[\[(\d{1,3})\]\]")
        boxes = (o for o in question if o.tag in ("selectoption", "dragbox"))
        offered = [(_plain(box.findtext("text", "")), box.findtext("group")) for box in boxes]
        rights = [int(place) - 1 for place in pattern.findall(text)]
        if not all(0 <= right < len(offered) for right in rights):
            raise Unconvertible("One of its gaps names a choice that it does not have.")
        blanks = []
        for right in rights:
            answer, group = offered[right]
            words = dict.fromkeys(word for word, own in offered if own == group)
            blanks.append(Item(type="choice", options=[Option(w, w == answer) for w in words]))
    item.type, item.prompt = "blanks", shown(asked, pattern.sub(_PLACE, text))
    if item.prompt.count(_PLACE) != len(blanks):
        raise Unconvertible("One of its blanks is in a place that can't be shown.")
    for blank in blanks:
        item.prompt = item.prompt.replace(_PLACE, answers.add_blank(item, blank), 1)


def _cloze(kind: str, body: str, shown: _Texts, item: Item) -> Item:
    blank, options = Item(notes=item.notes), []
    for part in filter(str.strip, re.split(r"(?<!\\)~", body)):
        weight = re.match(r"\s*(?:=|%(-?\d+(?:[.,]\d+)?)%)", part)
        credit = float(answers.number(weight[1] or "100")) / 100 if weight else 0
        text, feedback, *_ = (
            re.sub(r'\\([}#~/"\\])', r"\1", p)
            for p in [*re.split(r"(?<!\\)#", part[weight.end() if weight else 0 :], maxsplit=1), ""]
        )
        options.append(Option(_plain(text), credit, shown.markup(feedback)))
    if any(0 < option.credit < 1 for option in options):
        item.notes.append("A partly right answer in a blank now earns nothing.")
    if kind in ("NUMERICAL", "NM"):
        parts = ((option, *option.text.partition(":")) for option in options)
        options = [o._replace(text=v, within=answers.number(w or "0")) for o, v, _, w in parts]
        answers.set_numbers(blank, options)
    elif re.match("SHORTANSWER|SA|MW", kind):
        answers.set_words(blank, options, case=kind.endswith("C"))
    elif re.match("MULTICHOICE|MC", kind) and "<img" not in body:
        blank.type, blank.options = "choice", options
    else:
        raise Unconvertible(f"A blank of the kind {kind}, or with pictures, is not supported.")
    return blank
