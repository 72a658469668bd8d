"""Writes one OATutor problem as sections of a lesson."""

import re
from collections.abc import Mapping

import filetype

from tutorloop.course.blocks import slug
from tutorloop.display.render import IMAGES
from tutorloop.importers.oatutor.answers import branches, indent
from tutorloop.importers.oatutor.content import PoolEntry, decode
from tutorloop.importers.oatutor.markup import markdown
from tutorloop.importers.result import Imported, Remark, Unconvertible

_KEEP_ORDER = re.compile(r"\b(above|below|both|neither)\b|^(yes|no|true|false)$", re.I)


def credit(item: PoolEntry) -> str:
    """Writes the source and licence, which OATutor gives as `address <name>`, as links."""
    parts = (" ".join(part.split()) for part in (item.oer, item.license))
    return ", ".join(re.sub(r"^(\S+) <(.*)>$", r"[\2](\1)", part) for part in parts if part)


class ProblemWriter:
    def __init__(
        self, name: str, files: Mapping[str, bytes], skills: Mapping[str, list[str]], into: Imported
    ) -> None:
        self.name, self.files, self.skills, self.into = name, files, skills, into
        folders = {path.split("/")[1] for path in files if path.startswith("steps/")}
        self.step_names = sorted(folders, key=lambda name: (len(name), name))
        self.item = PoolEntry()
        self.help_credits: set[str] = set()
        self.figures: dict[str, bytes] = {}
        self.notes: list[Remark] = []

    def open(self) -> None:
        self.item = decode(self.files.get(f"{self.name}.json"), PoolEntry, f"{self.name}.json")
        if not self.step_names:
            raise Unconvertible("It has no steps.")

    def skip(self, reason: str) -> None:
        self.into.skipped += [Remark(name, reason) for name in self.step_names or [self.name]]

    def write(self, lesson_credit: str) -> str:
        """Returns the lesson text, and records steps that can't be converted as skipped."""
        try:
            title = self._show(self.item.title, self.item)
            opening = _join(f"**{title}**" if title else "", self._show(self.item.body, self.item))
        except Unconvertible as error:
            self.skip(str(error))
            return ""
        own = credit(self.item)
        settings = [f"credit: {own}"] if own and own != lesson_credit else []
        single = len(self.step_names) == 1
        steps, helps = [], []
        for name in self.step_names:
            try:
                step, help_ = self._step(name, opening, settings if single else [], single)
            except Unconvertible as error:
                self.into.skipped.append(Remark(name, str(error)))
            else:
                steps.append(step)
                helps += help_
        if not steps:
            return ""
        self.into.questions += len(steps)
        self.into.files |= self.figures
        self.into.notes += dict.fromkeys(self.notes)
        head = [] if single else [f"## Problem: {slug(self.name)}", *settings, opening]
        return _join(*head, *steps, *helps)

    def _step(
        self, name: str, opening: str, settings: list[str], single: bool
    ) -> tuple[str, list[str]]:
        folder = f"steps/{name}"
        step = decode(self.files.get(f"{folder}/{name}.json"), PoolEntry, f"{name}.json")
        step.id, step.variabilization = name, self.item.variabilization | step.variabilization
        pathways = sorted(path for path in self.files if path.startswith(f"{folder}/tutoring/"))
        pathways.sort(key=lambda path: "DefaultPathway" not in path)
        hints = decode(self.files[pathways[0]], list[PoolEntry], pathways[0]) if pathways else []
        self.notes += [Remark(name, f"The extra pathway {p} was left out.") for p in pathways[1:]]
        asked = _join(self._show(step.step_title, step), self._show(step.step_body, step))
        helps: list[str] = []
        if skills := self.skills.get(name):
            settings = [f"skills: {', '.join(skills)}", *settings]
        heading = f"## Question: {slug(name)}" if single else f"### Step: {slug(name)}"
        prompt = _join(opening, asked) if single else asked or opening
        return self._question(heading, settings, prompt, opening, step, hints, helps), helps

    def _question(
        self,
        heading: str,
        settings: list[str],
        prompt: str,
        context: str,
        item: PoolEntry,
        hints: list[PoolEntry],
        helps: list[str],
    ) -> str:
        if not prompt:
            raise Unconvertible("It has no text.")
        lines, answer = branches(
            item,
            _join(context, prompt),
            lambda source: self._show(source, item),
            lambda reason: self.notes.append(Remark(item.id, reason)),
        )
        if lines[0].startswith("- [") and not any(_KEEP_ORDER.search(line[6:]) for line in lines):
            settings = [*settings, "shuffle: yes"]  # as OATutor does
        for number, hint in enumerate(hints, 1):
            # Ids in a pathway are not always unique, but positions are.
            hint.id = f"{item.id}-h{number}"
            hint.variabilization = item.variabilization | hint.variabilization
            lines += self._hint(hint, helps)
        lines.append(f"- tell: The answer is {indent(answer.removesuffix('.'))}.")
        return _join(heading, "\n".join(settings), prompt, "\n".join(lines))

    def _hint(self, hint: PoolEntry, helps: list[str]) -> list[str]:
        self.help_credits.add(credit(hint))
        try:
            title, text = self._show(hint.title, hint), self._show(hint.text, hint)
        except Unconvertible as error:
            self.notes.append(Remark(hint.id, f"This hint was left out. {error}"))
            return []
        if hint.type == "scaffold":
            try:
                at, heading = len(helps), f"## Help: {slug(hint.id)}"
                section = self._question(
                    heading, [], text or title, "", hint, hint.sub_hints, helps
                )
                helps.insert(at, section)
                label = title if text and title and "\n" not in title else "Try a smaller step."
                return [f"- hint: [{label}](#{slug(hint.id)})"]
            except Unconvertible as error:
                self.notes.append(Remark(hint.id, f"This scaffold became a plain hint. {error}"))
        said = _join(f"**{title}**" if title and "\n" not in title else title, text)
        lines = [f"- hint: {indent(said)}"] if said else []
        for number, inner in enumerate(hint.sub_hints, 1):
            inner.id = f"{hint.id}-h{number}"
            lines += self._hint(inner, helps)
        return lines

    def _show(self, source: str, item: PoolEntry) -> str:
        for name, options in item.variabilization.items():
            if options and f"@{{{name}}}" in source:
                source = source.replace(f"@{{{name}}}", str(options[0]))
                self.notes.append(Remark(self.name, "Only its first set of variables is used."))
        return markdown(source, self._figure)

    def _figure(self, name: str) -> str:
        data = self.files.get(f"figures/{name}")
        if data is None:
            raise Unconvertible(f"Its figure, {name}, is missing.")
        # Every figure is called .gif, whatever it is.
        extension = f".{filetype.guess_extension(data)}"
        if extension not in IMAGES:
            raise Unconvertible(f"Its figure, {name}, is not an image that browsers show.")
        path = f"figures/{slug(self.name)}-{slug(name.rpartition('.')[0])}{extension}"
        self.figures[path] = data
        return f"![Figure for this problem]({path})"


def _join(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
