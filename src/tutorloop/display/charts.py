"""Draws small charts as SVG. They suit any theme, and none depends on colour to be read."""

from collections.abc import Sequence
from html import escape

_WIDTH, _HEIGHT, _LEFT, _BOTTOM, _PAD = 360, 190, 40, 26, 14
_ACCENT, _WARM = "#6472e8", "#c9741c"
_FAINT = 'stroke="currentColor" stroke-opacity=".25"'


def _text(x: float, y: float, words: str, anchor: str = "middle", limit: int = 26) -> str:
    words = words if len(words) <= limit else words[: limit - 1] + "…"
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def _svg(parts: Sequence[str], height: float, label: str, width: float = _WIDTH) -> str:
    head = f'<svg class="chart" viewBox="0 0 {width:.0f} {height:.0f}" font-size="12" role="img"'
    return f'{head} fill="currentColor" aria-label="{escape(label)}">{"".join(parts)}</svg>'


def _path(points: Sequence[tuple[float, float]]) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)


def _stroke(points: Sequence[tuple[float, float]]) -> str:
    return f'<path d="{_path(points)}" fill="none" stroke="{_ACCENT}" stroke-width="2"/>'


def line(points: Sequence[tuple[str, float]], label: str) -> str:
    """Draws a line of shares from 0 to 1, at evenly spaced places along the bottom."""

    def height(share: float) -> float:
        return _PAD + (1 - share) * (_HEIGHT - _BOTTOM - _PAD)

    step = (_WIDTH - _LEFT - 2 * _PAD) / max(len(points) - 1, 1)
    places = [(_LEFT + _PAD + at * step, height(share)) for at, (_, share) in enumerate(points)]
    parts = [_stroke(places)]
    for share in (0, 0.5, 1):
        parts.append(f'<path {_FAINT} d="M{_LEFT} {height(share)}H{_WIDTH}"/>')
        parts.append(_text(_LEFT - 4, height(share) + 4, f"{share:.0%}", "end"))
    for (x, y), (name, _) in zip(places, points, strict=True):
        parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5" fill="{_ACCENT}"/>')
        parts.append(_text(x, _HEIGHT - 8, name))
    return _svg(parts, _HEIGHT, label)


def trajectory(steps: Sequence[tuple[float, float, float, bool, float]], label: str) -> str:
    """Draws mastery. A step is an estimate, its range, whether it was right, and the one before."""
    width, height, steps = 200, 56, steps[-30:]
    across = [8 + at * min((width - 16) / max(len(steps) - 1, 1), 22) for at in range(len(steps))]
    ups = ([height - 5 - step[part] * (height - 10) for step in steps] for part in (0, 1, 2, 4))
    middle, low, high, before = ([*zip(across, up, strict=True)] for up in ups)
    # Other skills move it too, so each answer's own step is drawn from where it then stood.
    path = [p for (x, y), now in zip(before, middle, strict=True) for p in ((x - 5, y), now)]
    parts = [f'<path {_FAINT} d="M0 5H{width}M0 {height - 5}H{width}"/>', _stroke(path)]
    band = f'fill="{_ACCENT}" stroke="{_ACCENT}" stroke-width="6" stroke-linejoin="round"'
    band += ' opacity=".2"'
    parts.insert(0, f'<path d="{_path(low + high[::-1])}Z" {band}/>')
    for (x, y), step in zip(middle, steps, strict=True):
        strokes = f"M{x - 3:.1f} {y - 3:.1f}l6 6m0 -6l-6 6"
        cross = f'<path d="{strokes}" stroke="{_WARM}" stroke-width="2"/>'
        parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3"/>' if step[3] else cross)
    return _svg(parts, height, label, width)


def bars(rows: Sequence[tuple[str, float]], label: str) -> str:
    """Draws a bar for each value, on either side of zero."""
    left, lowest = 200, min((0, *(value for _, value in rows)))
    scale = (_WIDTH - left - 44) / (max((0, *(value for _, value in rows))) - lowest or 1)
    zero, height = left - lowest * scale, 24 * len(rows) + 4
    parts = [f'<path {_FAINT} d="M{zero:.1f} 0V{height}"/>']
    for at, (name, value) in enumerate(rows):
        y, colour = 24 * at + 6, _WARM if value < 0 else _ACCENT
        box = f'x="{zero + min(value, 0) * scale:.1f}" y="{y}" width="{abs(value) * scale:.1f}"'
        parts.append(f'<rect {box} height="16" fill="{colour}"/>')
        parts.append(_text(left - 8, y + 12, name, "end", 28))
        parts.append(_text(_WIDTH, y + 12, f"{value:+.1f}".replace("-", "−"), "end"))
    return _svg(parts, height, label)


def arcs(
    names: Sequence[str],
    declared: Sequence[tuple[int, int]],
    found: Sequence[tuple[int, int, float]],
    label: str,
) -> str:
    """Draws links between names: declared ones dashed on the left, and found ones on the right."""
    left, right, height = 95, _WIDTH - 95, 26 * len(names) + 8
    parts = [_text(_WIDTH / 2, 26 * at + 20, name) for at, name in enumerate(names)]
    strongest = max((weight for *_, weight in found), default=1)
    links = [(a, b, left, -1, 'stroke="currentColor" stroke-dasharray="4 3"') for a, b in declared]
    for a, b, weight in found:
        style = f'stroke="{_ACCENT}" stroke-width="{0.5 + 2.5 * weight / strongest:.1f}"'
        links.append((a, b, right, 1, style))
    for a, b, x, side, style in links:
        start, end = 26 * a + 19, 26 * b + 13
        out, tip = x + side * min(25 + abs(end - start) / 3, 118), x + side * 7
        curve = f"M{x} {start}C{out} {start} {out} {end} {tip} {end}"
        parts.append(f'<path d="{curve}" fill="none" {style}/>')
        parts.append(f'<path d="M{x} {end}L{tip} {end - 4}v8Z"/>')
    return _svg(parts, height, label)


def intervals(
    rows: Sequence[tuple[str, float, float | None, float | None]], form: str, label: str
) -> str:
    """Draws a dot for each value, on a line for its interval."""
    ends = [x for _, *figures in rows for x in figures if x is not None]
    left, lowest, height = 140, min(ends), 26 * len(rows) + 24
    scale = (_WIDTH - left - _PAD) / (max(ends) - lowest or 1)
    parts = [f'<path {_FAINT} d="M{left} {height - 20}H{_WIDTH - _PAD}"/>']
    parts.append(_text(left, height - 5, f"{lowest:{form}}", "start"))
    parts.append(_text(_WIDTH - _PAD, height - 5, f"{max(ends):{form}}", "end"))
    for at, (name, value, low, high) in enumerate(rows):
        y = 26 * at + 14
        x, *reach = (left + (n - lowest) * scale for n in (value, low, high) if n is not None)
        parts.append(_stroke([(end, y) for end in reach or [x]]))
        parts.append(f'<circle cx="{x:.1f}" cy="{y}" r="4.5"/>')
        parts.append(_text(left - 12, y + 4, name, "end", 18))
    return _svg(parts, height, label)


def shares(rows: Sequence[tuple[str, Sequence[float]]], kinds: Sequence[str], label: str) -> str:
    """Draws a bar for each row, parted among up to four kinds, which letters tell apart."""
    left, top, colours = 150, 40, ("#3644b8", "#5160e0", "#8a4b00", "#595d73")

    def box(x: float, y: float, width: float, kind: int) -> str:
        letter = f'<g fill="#fff">{_text(x + width / 2, y + 13, "ABCD"[kind])}</g>' * (width > 12)
        place = f'x="{x:.1f}" y="{y}" width="{max(width - 1, 0):.1f}" height="18"'
        return f'<rect {place} fill="{colours[kind]}"/>{letter}'

    parts = []
    for at, name in enumerate(kinds):
        across, down = at % 2 * 180, at // 2 * 19
        parts += [box(across, down, 18, at), _text(across + 24, down + 13, name, "start")]
    for at, (name, values) in enumerate(rows):
        y, x = top + 8 + 22 * at, float(left)
        parts.append(_text(left - 6, y + 13, name, "end", 21))
        for kind, value in enumerate(values):
            parts.append(box(x, y, width := value * (_WIDTH - left), kind))
            x += width
    return _svg(parts, top + 10 + 22 * len(rows), label)
