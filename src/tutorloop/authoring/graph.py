"""Lays out a lesson as boxes and arrows, in layers."""

from itertools import pairwise
from typing import NamedTuple

from fast_sugiyama import from_edges

from tutorloop.course import Lesson, Section

WIDTH, HEIGHT, _ACROSS, _DOWN = 200, 58, 224, 92
MAX_BOXES = 600


class Box(NamedTuple):
    address: str
    section: Section | None  # nothing, for a place in another lesson
    x: int
    y: int


class Arrow(NamedTuple):
    points: str
    origin: str
    target: str
    kind: str  # "next", "detour", or "when" into a section with a condition


class Graph(NamedTuple):
    boxes: list[Box]
    arrows: list[Arrow]
    width: int
    height: int


def lay_out(lesson: Lesson) -> Graph:
    sections = {section.address: section for section in [*lesson.all_sections()][:MAX_BOXES]}
    path = [p for s in lesson.path for p in (s, *s.steps) if p.address in sections]
    kinds = {(a.address, b.address): "when" if b.when else "next" for a, b in pairwise(path)}
    for address, section in sections.items():
        for target in (target for text in section.texts() for target in text.detours):
            if target != address and (target, address) not in kinds:
                kinds.setdefault((address, target), "detour")
    names = [*dict.fromkeys([*sections, *(target for _, target in kinds)])]
    number = {name: at for at, name in enumerate(names)}
    places: dict[str, tuple[int, int]] = {}
    left = 0
    edges = [(number[a], number[b]) for a, b in kinds]
    for positions, *_ in from_edges(edges, vertex_spacing=1, dummy_vertices=False) if edges else ():
        least, top = min(x for _, (x, _) in positions), max(y for _, (_, y) in positions)
        for at, (x, y) in positions:
            places[names[int(at)]] = left + round((x - least) * _ACROSS), round((top - y) * _DOWN)
        left = max(x for x, _ in places.values()) + _ACROSS
    for row, name in enumerate([name for name in names if name not in places]):
        places[name] = (left, row * _DOWN)
    arrows = [Arrow(_curve(places[a], places[b]), a, b, kind) for (a, b), kind in kinds.items()]
    width, height = (max((place[axis] for place in places.values()), default=0) for axis in (0, 1))
    boxes = [Box(name, sections.get(name), *places[name]) for name in names]
    return Graph(boxes, arrows, width + WIDTH + 4, height + HEIGHT + 4)


def _curve(start: tuple[int, int], end: tuple[int, int]) -> str:
    (x, y), (u, v) = (start[0] + WIDTH // 2, start[1] + HEIGHT), (end[0] + WIDTH // 2, end[1] - 2)
    return f"M{x} {y}C{x} {y + 22} {u} {v - 26} {u} {v}"
