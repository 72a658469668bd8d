"""Pieces of HTML for a report, and the one self-contained file that holds them."""

from collections.abc import Iterable, Sequence
from html import escape

_STYLE = """
body { max-width: 60rem; margin: 0 auto; padding: 1rem; font: 1rem/1.5 system-ui, sans-serif; }
:root { color-scheme: light dark; }
.scroll { overflow-x: auto; margin: .5rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #8885; text-align: start; }
.chart { display: block; width: 100%; max-width: 30rem; }
td .chart { width: 12rem; }
.banner { padding: .6rem .9rem; border-radius: 10px; background: #c9741c33; }
""" + "".join(f".heat{at} {{ background: #6472e8{at * 24:02x}; }}" for at in range(5))


class Html(str):
    """Text that is already HTML. Anything else given to this module is escaped."""


def _safe(value: object) -> str:
    return value if isinstance(value, Html) else escape(str(value))


def element(tag: str, *content: object, kind: str = "") -> Html:
    opening = f'{tag} class="{kind}"' if kind else tag
    return Html(f"<{opening}>{''.join(map(_safe, content))}</{tag}>")


def table(label: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    def cell(at: int, value: object) -> str:
        if isinstance(value, Html) and value.startswith("<td"):
            return value
        return element("td", value) if at else f'<th scope="row">{_safe(value)}</th>'

    head = "".join(element("th", name) for name in header)
    body = "".join(f"<tr>{''.join(cell(*item) for item in enumerate(row))}</tr>" for row in rows)
    return Html(
        f'<div class="scroll" tabindex="0" role="region" aria-label="{escape(label)}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def heat(share: float, text: str) -> Html:
    return element("td", text, kind=f"heat{min(int(share * 5), 4)}")


def folded(summary: str, *content: object) -> Html:
    return element("details", element("summary", summary), *content)


def page(title: str, parts: Iterable[Html]) -> str:
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{element('title', title)}<style>{_STYLE}</style></head>"
        f"<body><main>{element('h1', title)}{''.join(parts)}</main></body></html>"
    )
