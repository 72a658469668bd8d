"""Quantities: a number with units, converted exactly."""

import re
from fractions import Fraction
from functools import lru_cache

from msgspec import Struct

from tutorloop.maths.evaluate import Number, constant
from tutorloop.maths.nodes import Exact, MathsError, Node, minus, number, rewrite, walk
from tutorloop.maths.notation import plain
from tutorloop.maths.parser import parse
from tutorloop.maths.tokens import ParseContext

_BASES = ("m", "g", "s", "A", "K", "mol", "cd", "rad")
# Symbols and names, then the definition. Those in `_METRIC` take prefixes.
_METRIC = {
    "m metre meter": "", "g gram gramme": "", "s second sec": "", "A amp ampere": "",
    "K kelvin": "", "mol mole": "", "cd candela": "", "rad radian": "",
    "L l litre liter": "dm^3", "Hz hertz": "1/s", "N newton": "kg m/s^2", "Pa pascal": "N/m^2",
    "J joule": "N m", "W watt": "J/s", "C coulomb": "A s", "V volt": "W/A", "Ω ohm": "V/A",
    "F farad": "C/V", "S siemens": "A/V", "Wb weber": "V s", "T tesla": "Wb/m^2", "H henry": "Wb/A",
    "Bq becquerel": "1/s", "eV electronvolt": "1.602176634e-19 J", "cal calorie": "4.184 J",
    "Wh": "3600 J", "bar": "100000 Pa", "M molar": "mol/L", "Gy gray": "J/kg",
    "Sv sievert": "J/kg", "lm lumen": "cd rad^2", "lx lux": "lm/m^2",
}  # fmt: skip
_OTHERS = {
    "min minute": "60 s", "h hr hour": "60 min", "d day": "24 h", "wk week": "7 day",
    "yr year": "365.25 day", "t tonne": "1000 kg", "kilo": "kg", "ha hectare": "10000 m^2",
    "cc": "cm^3", "in inch inches": "2.54 cm", "ft foot feet": "12 in", "yd yard": "3 ft",
    "mi mile": "5280 ft", "lb pound": "453.59237 g", "oz ounce": "lb/16", "gal gallon": "231 in^3",
    "qt quart": "gal/4", "pt pint": "gal/8", "mph": "mi/h", "kph kmh": "km/h",
    "atm atmosphere": "101325 Pa", "mmHg": "133.322387415 Pa", "bpm": "1/min",
    "cup": "pt/2", "floz": "cup/8", "tbsp tablespoon": "floz/2", "tsp teaspoon": "tbsp/3",
    "lbf": "9.80665 lb m/s^2", "psi": "lbf/in^2", "torr": "atm/760", "Å angstrom": "1e-10 m",
    "kohm": "1000 ohm",
    "deg degree": "pi rad/180", "celsius": "K", "fahrenheit": "5 K/9",
}  # fmt: skip
_PREFIXES = {
    "T tera": 12, "G giga": 9, "M mega": 6, "k kilo": 3, "h hecto": 2, "d deci": -1, "c centi": -2,
    "m milli": -3, "μ u micro": -6, "n nano": -9, "p pico": -12,
}  # fmt: skip
# Where each scale has absolute zero.
_ZEROS = {"celsius": Fraction("273.15"), "fahrenheit": Fraction("459.67")}
_CONTEXT = ParseContext(units=True)
_SPELLINGS = [
    (re.compile(pattern, re.I), replacement)
    for pattern, replacement in (
        (r"(?:°|\bdeg(?:rees?)?) ?(?:c|celsius)\b", " celsius"),
        (r"(?:°|\bdeg(?:rees?)?) ?(?:f|fahrenheit)\b", " fahrenheit"),
        (r"°", " deg"),
        (r"\bper\b", "/"),
        (r"\bfl\.? oz\b", "floz"),
        (r"\b(?:square|sq) ([a-z]+)", r"\1^2"),
        (r"\b(?:cubic|cu) ([a-z]+)", r"\1^3"),
        (r"(?<=[a-df-z])(?<!sqrt)(-?[23]|-1)\b(?!\.\d)", r"^\1"),  # m2, s-1
        (r"(?<=[a-z])\.(?=[a-z])", " "),  # N.m
        (r"(?<=[a-z]{2}|\s[a-wyz]) (?=\d)", " + "),  # 5 ft 6 in
    )
]

Dimension = tuple[Exact, ...]
_NONE: Dimension = (0,) * len(_BASES)


class Quantity(Struct, frozen=True):
    size: Node  # in base units
    dimension: Dimension
    digits: Node  # the number as written, without its units

    @property
    def has_units(self) -> bool:
        return self.dimension != _NONE

    def fits(self, units: str) -> bool:
        """Whether it measures the same kind of thing as they do."""
        return self.dimension == quantity(f"1 {units}").dimension


def _spellings() -> dict[str, tuple[int, str]]:
    """Returns each way to write a unit, with the power of ten of its prefix and its table row."""
    found = {}
    for row in _METRIC:
        for prefixes, power in _PREFIXES.items():
            *short, long = prefixes.split()
            for name in row.split():
                for prefix in [long] if _is_name(name) else short:
                    found[prefix + name] = (power, row)
    found |= {name: (0, row) for row in _METRIC | _OTHERS for name in row.split()}
    plural = {f"{name}s": unit for name, unit in found.items() if _is_name(name)}
    return plural | {f"{name}s": found[name] for name in ("lb", "hr", "kg", "yd", "yr")} | found


def _is_name(name: str) -> bool:
    return len(name) > 2 and name.islower() and name not in ("mol", "rad", "cal", "bar")


_UNITS = _spellings()
_FOLDED: dict[str, set[tuple[int, str]]] = {}
for _name in _UNITS:
    _FOLDED.setdefault(_name.lower(), set()).add(_UNITS[_name])


def _find(name: str) -> tuple[int, str] | None:
    """Looks up a unit. Letter case matters only where it tells units apart, as in mJ and MJ."""
    if name in _UNITS:
        return _UNITS[name]
    options = _FOLDED.get(name.lower(), set())
    return next(iter(options)) if len(options) == 1 else None


def is_unit(name: str) -> bool:
    return _find(name) is not None or name in ("Nm", "Ns")


@lru_cache(maxsize=1024)
def _unit(name: str) -> Quantity:
    found = _find(name)
    if found is None:
        for cut in range(1, min(len(name), 6)):  # Nm, kgm
            if name[:cut] in _UNITS and name[cut:] in _UNITS:
                return quantity(f"{name[:cut]} {name[cut:]}")
        raise MathsError(f"I don't know the unit “{name}”")
    power, row = found
    prefix = number(Fraction(10) ** power)
    if definition := (_METRIC | _OTHERS)[row]:
        base = _measure(parse(definition, _CONTEXT))
        return Quantity(Node("mul", (prefix, base.size)), base.dimension, number(1))
    return Quantity(prefix, tuple(int(base == row.split()[0]) for base in _BASES), number(1))


def parse_quantity(text: str) -> Node:
    """Returns the tree of a quantity as written, in which each unit is a variable."""
    text = plain(text)
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    return parse(text, _CONTEXT)


def quantity(written: str | Node) -> Quantity:
    node = parse_quantity(written) if isinstance(written, str) else written
    measured = _measure(node)
    names = [part.text.lower() for part in walk(node) if part.op == "var"]
    if len(names) == 1 and names[0] in _ZEROS and measured.dimension == _unit("K").dimension:
        shifted = Node("add", (measured.digits, number(_ZEROS[names[0]])))
        size = Node("mul", (shifted, _unit(names[0]).size))
        return Quantity(size, measured.dimension, measured.digits)
    return measured


def in_units(value: Quantity, units: str) -> Node:
    """Returns the number of `units` that make up a quantity of the same dimension."""
    zero, one = (quantity(f"{count} {units}").size for count in (0, 1))
    above, step = (minus(size, zero) for size in (value.size, one))
    return Node("div", (above, step))


def _measure(node: Node) -> Quantity:
    dimension = _dimension(node)
    size = rewrite(node, lambda part: _unit(part.text).size if part.op == "var" else None)
    return Quantity(size, dimension, _without_units(node) or number(1))


def _without_units(node: Node) -> Node | None:
    if node.op == "var" or (node.op == "pow" and _without_units(node.args[0]) is None):
        return None
    if node.op not in ("mul", "div", "neg", "add"):
        return node
    kept = [_without_units(arg) for arg in node.args]
    if node.op == "div":
        return Node("div", (kept[0] or number(1), kept[1])) if kept[1] else kept[0]
    parts = tuple(part for part in kept if part)
    if node.op == "neg":
        return Node("neg", parts or (number(1),))
    return Node(node.op, parts) if len(parts) > 1 else next(iter(parts), None)


def _dimension(node: Node) -> Dimension:
    if node.op == "var":
        return _unit(node.text).dimension
    parts = [_dimension(arg) for arg in node.args]
    if all(part == _NONE for part in parts):
        return _NONE
    if node.op == "mul":
        return tuple(map(sum, zip(*parts, strict=True)))
    if node.op == "div":
        return tuple(a - b for a, b in zip(*parts, strict=True))
    power: Number = constant(node.args[1]) if node.op == "pow" else None
    if isinstance(power, (int, Fraction)):
        return tuple(exponent * power for exponent in parts[0])
    if node.op in ("add", "neg") and len(set(parts)) == 1:
        return parts[0]
    raise MathsError("its units don't fit together")


def split_units(written: str | Node) -> tuple[Node, str]:
    """Splits a quantity such as `9.8 m/s^2` into its number and its units."""
    node = parse_quantity(written) if isinstance(written, str) else written
    whole = quantity(node)
    if not whole.has_units:
        return whole.size, ""
    powers = _powers(node, 1)
    above, below = (
        [name if abs(n) == 1 else f"{name}^{_exponent(n)}" for name, n in powers if n * sign > 0]
        for sign in (1, -1)
    )
    units = "/".join([" ".join(above), *below])
    return (in_units(whole, units) if node.op == "add" else whole.digits), units


def _exponent(power: Exact) -> str:
    return str(abs(power)) if power.denominator == 1 else f"({abs(power)})"


def _powers(node: Node, power: Exact) -> list[tuple[str, Exact]]:
    if node.op == "var":
        return [(node.text, power)]
    if node.op == "pow":
        return _powers(node.args[0], power * (constant(node.args[1]) or 0))
    if node.op == "div":
        return _powers(node.args[0], power) + _powers(node.args[1], -power)
    parts = node.args[:1] if node.op == "add" else node.args  # 5 ft 6 in is so many feet
    return [pair for part in parts for pair in _powers(part, power)]
