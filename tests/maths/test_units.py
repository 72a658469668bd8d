"""Quantities with units."""

import pint
import pytest

from tutorloop.marking import Verdict, check_maths
from tutorloop.maths import units
from tutorloop.maths.evaluate import constant


def pairs(table):
    return [tuple(line.split(" ¦ ")) for line in table.strip().splitlines()]


SAME_QUANTITY = """
0.025 kg ¦ 25 g
0.025 kg ¦ 25 grams
0.025 kg ¦ it's about 25g i think
0.025 kg ¦ m = 0.025 KG
10 m/s ¦ 36 km/h
10 m/s ¦ ten metres per second
10 m/s ¦ 10 m s^-1
9.8 m/s^2 ¦ 9.8 m/s²
9.8 m/s^2 ¦ 9.8 m/s2
1500 J ¦ 1,5 kJ
1500 J ¦ 1.5 x 10^3 N m
66 in ¦ 5 ft 6 in
5 ft 6 in ¦ 66 inches
100 °C ¦ 212 °F
100 °C ¦ 373.15 K
50 Hz ¦ 50 /s
2 m^2 ¦ 2 square metres
3.6 MJ ¦ 1 kWh
"""

OTHER_QUANTITY = """
0.025 kg ¦ 0.025 g
5 mJ ¦ 5 MJ
5 m ¦ 5
5 ¦ 5 m
5 m s ¦ 5 ms
100 °C ¦ 100 K
"""


@pytest.mark.parametrize(("key", "reply"), pairs(SAME_QUANTITY))
def test_same_quantity(key, reply):
    assert check_maths(key, reply, units=True).verdict == Verdict.CORRECT


@pytest.mark.parametrize(("key", "reply"), pairs(OTHER_QUANTITY))
def test_other_quantity(key, reply):
    assert check_maths(key, reply, units=True).verdict == Verdict.INCORRECT


def test_every_unit_agrees_with_pint():
    registry = pint.UnitRegistry()
    spelt = {"kilo": "kg", "Wh": "watt_hour", "bpm": "1/min", "wk": "week", "M": "molar"}
    for row in units._METRIC | units._OTHERS:
        name = row.split()[0]
        if name in ("celsius", "fahrenheit"):
            continue
        theirs = registry.Quantity(1, spelt.get(name, name)).to_root_units()
        assert constant(units.quantity(f"1 {name}").size) == pytest.approx(theirs.magnitude), name
