"""Accuracy and speed of `check_maths`, beside math-verify and SymPy.

    pip install math-verify sympy
    python benchmarks/maths.py DATA/maths

Every pair is timed once, with our caches emptied first. SymPy's parser executes its input, so run
this only on data that you trust.
"""

import argparse
import csv
import logging
import signal
import statistics
import time
import tracemalloc
import warnings
from pathlib import Path

import math_verify
import sympy
from sympy.parsing import sympy_parser

from tutorloop.marking import check_maths, keys, sentence

TRANSFORMATIONS = (
    *sympy_parser.standard_transformations,
    sympy_parser.implicit_multiplication_application,
    sympy_parser.convert_xor,
    sympy_parser.convert_equals_signs,
    sympy_parser.rationalize,
)
MONSTERS = [
    "9^9^9^9",
    "1000000!",
    "(" * 900 + "1" + ")" * 900,
    "1" * 10_000_000,
    "+".join(f"1/{n}^400" for n in range(900, 960)),
    "*".join(["499!"] * 120),
    "+".join(f"sin({n}x)^2+cos({n}x)^2" for n in range(1, 20)) + "-18+x",
    "(x+1/3)^24*(x+1/7)^24=(x+1/11)^24",
    " or ".join(f"sin({n}x)>x^{n}" for n in range(1, 28)),
    " and ".join(f"{a}^2+{b}^2=1" for a, b in zip("abcdfghjk", "bcdfghjkx", strict=True)),
    "sin(x)>" + "+".join(["binomial(500,250)/binomial(500,249)"] * 22),
    "|x|=" + "+".join(["(3^2000/3^1999)"] * 30),
    "one two " * 240,
    "\n".join(f"sqrt(x+{n})=sin(x)" for n in range(30)),
    "a(1)=9, a(n)=a(n-1)^a(n-1)",
    "x" + "^x" * 55,
    "i think " * 245 + "6",
    "1 " * 999,
    "(" + "a " * 990,
]


def ours(key, reply, units):
    return check_maths(key, reply, units=units).verdict == "correct"


def with_math_verify(key, reply, units):
    return math_verify.verify(math_verify.parse(f"${key}$"), math_verify.parse(f"${reply}$"))


def with_sympy(key, reply, units):
    names = {"e": sympy.E, "i": sympy.I, "inf": sympy.oo}
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(5)
    try:
        a, b = (sympy.parse_expr(text, names, TRANSFORMATIONS) for text in (key, reply))
        if isinstance(a, sympy.Eq) and isinstance(b, sympy.Eq):
            ratio = sympy.simplify((a.lhs - a.rhs) / (b.lhs - b.rhs))
            return bool(ratio.is_number and ratio.is_finite and ratio != 0)
        return bool(a == b or sympy.simplify(a - b) == 0)
    except (Exception, KeyboardInterrupt):
        return False
    finally:
        signal.alarm(0)


def timed(check, *arguments):
    keys.parse_key.cache_clear()
    sentence._find_answer.cache_clear()
    began = time.perf_counter()
    result = check(*arguments)
    return result, (time.perf_counter() - began) * 1000


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    pairs, chats = read(folder / "equivalence.csv"), read(folder / "chatty_replies.csv")
    truth = [row["equivalent"] == "true" for row in pairs]
    logging.disable()
    warnings.simplefilter("ignore")
    print("checker      accuracy  wrong accepted  chat     median ms  p99 ms")
    medians = {}
    for name, check in (
        ("tutorloop", ours),
        ("math-verify", with_math_verify),
        ("SymPy", with_sympy),
    ):
        check("x+1", "1+x", False)
        said, times = zip(
            *(
                timed(check, r["expected"], r["student_input"], r["category"] == "units")
                for r in pairs
            ),
            strict=True,
        )
        right = sum(a == b for a, b in zip(said, truth, strict=True))
        accepted = sum(a and not b for a, b in zip(said, truth, strict=True))
        # The peers only accept or reject, so any rejection of a non-answer counts for them.
        chat = sum(
            check_maths(row["expected"], row["reply"]).verdict == row["verdict"]
            if check is ours
            else check(row["expected"], row["reply"], False) == (row["verdict"] == "correct")
            for row in chats
        )
        medians[name], p99 = statistics.median(times), statistics.quantiles(times, n=100)[98]
        print(
            f"{name:12} {right / len(pairs):8.1%}  {accepted:3} of {truth.count(False):<7} "
            f"{chat:3} of {len(chats)} {medians[name]:9.3f} {p99:7.1f}"
        )
    print(f"{medians['SymPy'] / medians['tutorloop']:.0f}x faster than SymPy at the median")
    monsters()


def monsters():
    targets = ("1", "x+1", "x=1", "x>1 or x<0", "a(1)=3, a(n)=a(n-1)+2")
    cases = [(key, reply) for key in targets for reply in MONSTERS]
    slowest = max(timed(check_maths, *case)[1] for case in cases)
    tracemalloc.start()
    for case in cases:
        timed(check_maths, *case)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    print(f"slowest of {len(cases)} monsters: {slowest:.0f} ms; peak memory {peak:.1f} MB")


if __name__ == "__main__":
    main()
