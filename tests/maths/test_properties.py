"""Equal rewritings are accepted, perturbed ones are not, and nothing raises."""

import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

from tutorloop.display.render import latex_fault
from tutorloop.marking import Verdict, check_maths
from tutorloop.marking.keys import Key, Rules, parse_key
from tutorloop.marking.maths import mark_maths
from tutorloop.marking.preview import preview
from tutorloop.maths import parse, printer, same, to_latex, to_text

ATOMS = st.sampled_from(["x", "y", "n", "2", "3", "7", "0.5", "12", "pi"])
SHAPES = ["({})+({})", "({})-({})", "({})({})", "({})/(({})^2+1)", "-({})+({})^2"]
SHAPES += ["sin({})+({})", "sqrt(({})^2+1)*({})", "abs({})-({})"]
EXPRESSIONS = st.recursive(
    ATOMS, lambda inner: st.builds(str.format, st.sampled_from(SHAPES), inner, inner), max_leaves=5
)
IDENTITIES = [
    ("({a})(({b})+({c}))", "({c})({a})+({a})*({b})"),
    ("(({a})+({b}))^2", "({a})^2+2({a})({b})+({b})^2"),
    ("({a})-({b})", "-(({b})-({a}))"),
    ("({a})/2+({b})/3", "(3({a})+2({b}))/6"),
    ("{a}", "({a})+({c})-({c})"),
]


@given(st.sampled_from(IDENTITIES), EXPRESSIONS, EXPRESSIONS, EXPRESSIONS)
def test_equal_rewritings_are_accepted_and_perturbed_ones_are_not(identity, a, b, c):
    key, reply = (side.format(a=a, b=b, c=c) for side in identity)
    assert check_maths(key, reply).verdict == Verdict.CORRECT
    for nudge in ("+1", "-0.001", "+x/100"):
        assert check_maths(key, reply + nudge).verdict == Verdict.INCORRECT


@given(EXPRESSIONS)
def test_what_is_printed_reads_back(text):
    node = parse(text)
    assert same(node, parse(to_text(node)))
    assert same(node, parse(to_latex(node)))
    assert not latex_fault(to_latex(node))


NUMBERS = st.integers(-9, 9)


@given(NUMBERS, NUMBERS, NUMBERS)
def test_equations_and_inequalities_agree_with_their_solutions(p, q, scale):
    assume(scale and p < q)
    product = f"({scale})(x-({p}))(x-({q}))"
    between = f"{product} {'<' if scale > 0 else '>'} 0"
    assert check_maths(f"{product} = 0", f"x = {q} or x = {p}").verdict == Verdict.CORRECT
    assert check_maths(f"{product} = 0", f"x = {q + 1} or x = {p}").verdict == Verdict.INCORRECT
    assert check_maths(between, f"({p}, {q})").verdict == Verdict.CORRECT
    assert check_maths(between, f"({p}, {q}]").verdict == Verdict.INCORRECT


@given(st.tuples(*[NUMBERS] * 6))
def test_systems_agree_with_their_solutions(numbers):
    a, b, c, d, x, y = numbers
    assume(a * d != b * c)
    system = f"({a})x+({b})y={a * x + b * y} and ({c})x+({d})y={c * x + d * y}"
    assert check_maths(system, f"x={x}, y={y}").verdict == Verdict.CORRECT
    assert check_maths(system, f"x={x}, y={y + 1}").verdict == Verdict.INCORRECT


KEYS = ["6", "0", "2x+1", "x=2 or x=3", "y<2x", "[1,2)", "{1,2}", "1, 2", "x+y=1, x=y", "sqrt(x)=2"]
KEYS += ["a(1)=3, a(n)=a(n-1)+2", "2i", "oo", "(1,2)", "n!", "1/3"]
BITS = [*"0129xyniae+-*/^=<>()[]{}|,.!%_±∪√²½ \n", " or ", " and ", "oo", "sin", "ln", "a(n)", " m"]
BITS += ["\\frac", "1e300", "999", "not ", " is ", " in ", "root(", "max(", "floor(", "°", "0.5"]
REPLIES = st.lists(st.sampled_from(BITS), max_size=12).map("".join) | st.text(max_size=30)


@pytest.mark.parametrize("key", KEYS)
@given(reply=REPLIES)
@example(reply="1e300²")
@example(reply="0<oo")
@example(reply="log(oo,i)=±n")
@example(reply="1e300=y/200!")
def test_nothing_raises_and_verdicts_repeat(key, reply):
    assert check_maths(key, reply) == check_maths(key, reply)
    check_maths("5 m/s", reply, units=True)
    preview(reply)
    for rules in (Rules(), Rules(figures=2), Rules("factored")):
        mark_maths([Key(parse_key(key), rules)], [], reply, "Solve $2x = 4$.")


@pytest.mark.parametrize(
    "reply",
    [
        "9^9^9^9",
        "1000000!",
        "(1000000)!",
        "((99!)!)!",
        "1e999999999",
        "2^(10^9)",
        "exp(exp(exp(99)))",
        "(" * 500 + "1" + ")" * 500,
        "-" * 1500 + "1",
        "1+" * 900 + "1",
        "9" * 1500,
        "1" * 10_000_000,
    ],
    ids=lambda reply: reply[:20],
)
@pytest.mark.parametrize("key", ["1", "x+1", "x=1", "{1,2}"])
def test_monsters_are_refused(key, reply):
    assert check_maths(key, reply).verdict == Verdict.UNREADABLE


@pytest.mark.parametrize("wrap", ["sqrt({})", "sin({})", "log_2({})", "({})!", "a({})", "a_({})"])
def test_printing_visits_each_part_of_a_nest_once(wrap, monkeypatch):
    text, write, visits = "x", printer._Printer.write, []
    for _ in range(10):
        text = wrap.format(text)
    node = parse_key(text)
    monkeypatch.setattr(printer._Printer, "write", lambda *given: visits.append(1) or write(*given))
    for show in (printer.to_text, printer.to_latex):
        visits.clear()
        show(node)
        assert 10 < len(visits) <= 21
