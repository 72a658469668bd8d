"""Small charts as SVG. They take their colours from the page's classes, and never need them."""

from collections.abc import Sequence
from html import escape

_WIDTH, _HEIGHT, _LEFT, _BOTTOM, _PAD = 360, 190, 40, 26, 14


def _text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def _svg(parts: Sequence[str], height: float, label: str, width: float = _WIDTH) -> str:
    head = f'<svg class="chart" viewBox="0 0 {width:.0f} {height:.0f}" role="img"'
    return f'{head} aria-label="{escape(label)}">{"".join(parts)}</svg>'


def line(points: Sequence[tuple[str, float]], label: str) -> str:
    """Shares from 0 to 1, at evenly spaced places along the bottom."""

    def height(share: float) -> float:
        return _PAD + (1 - share) * (_HEIGHT - _BOTTOM - _PAD)

    step = (_WIDTH - _LEFT - 2 * _PAD) / max(len(points) - 1, 1)
    places = [(_LEFT + _PAD + at * step, height(share)) for at, (_, share) in enumerate(points)]
    parts = []
    for share in (0, 0.5, 1):
        parts.append(f'<path class="grid" d="M{_LEFT} {height(share)}H{_WIDTH}"/>')
        parts.append(_text(_LEFT - 4, height(share) + 4, f"{share:.0%}", "end"))
    parts.append(f'<path class="line" d="M{"L".join(f"{x:.1f} {y:.1f}" for x, y in places)}"/>')
    for (x, y), (name, _) in zip(places, points, strict=True):
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3.5"/>', _text(x, _HEIGHT - 8, name)]
    return _svg(parts, _HEIGHT, label)
