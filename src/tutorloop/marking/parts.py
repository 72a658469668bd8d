"""Cuts a reply into the several answers that matching, ordering and blanks ask for."""

import re

from tutorloop.marking.verdicts import NotMarkable, Verdict

_NUMBERED = re.compile(
    r"(?:^|(?<=[\s,;]))\(?(\d\d?)(?:[):]|\.(?!\d)| ?(?:->|→|=)|[ -]?(?=[A-Za-z](?:[\s,;.]|$))) *"
)
_SEPARATORS = (r"\n", ";", r", +(?:and |then )?| +and +| +then +|->|→|>|<", ",", r"\s+")


def split_parts(reply: str, count: int, *, lettered: bool) -> list[str]:
    """Splits answers given in order, or each after its number. With `lettered`, "BAC" is three."""
    reply = reply.strip()
    _, *pieces = _NUMBERED.split(reply)
    numbered = dict(zip(map(int, pieces[::2]), pieces[1::2], strict=True))
    # Among blanks, "1x; 2y" is not numbered.
    counted = sorted(map(int, pieces[::2])) == [*range(1, count + 1)]
    if counted and (lettered or re.match(r"\(?\d[).:]", reply)):
        return [numbered[number].strip(" ,;\n") for number in sorted(numbered)]
    if count == 1:
        return [reply]
    if lettered and re.fullmatch(rf"[A-Za-z]{{{count}}}", reply):
        return list(reply)
    for separator in _SEPARATORS:
        parts = [part.strip(" ,;") for part in re.split(separator, reply) if part.strip(" ,;")]
        if len(parts) == count:
            return parts
    raise NotMarkable(Verdict.NO_ANSWER, "letters" if lettered else "blanks", str(count))
