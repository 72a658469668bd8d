"""How long the other commands take, on simulated tables of a usual size and of ten times that.

python benchmarks/analysis.py
"""

import csv
import tempfile
from contextlib import chdir
from random import Random

from commands import seconds

WORDS = (
    "the bulb is in a closed path gap battery terminal both connected not same open switch".split()
)


def write(name, header, rows):
    with open(name, "w", newline="") as file:  # noqa: PTH123
        csv.writer(file).writerows([header.split(), *rows])


def tables(students):
    draw = Random(students)
    ability, chance = [draw.random() for _ in range(students)], draw.random
    each = [(who, at) for who in range(students) for at in range(50)]

    def words():
        return " ".join(draw.choices(WORDS, k=draw.randint(3, 14)))

    pairs = [(draw.randint(2, 99), draw.randint(2, 99)) for _ in range(students * 10)]
    write(
        "maths.csv", "expected reply", [(f"{a}(x+{b})", f"{a}x+{a * b + b % 2}") for a, b in pairs]
    )
    write(
        "questions.csv",
        "question_id question reference_answer",
        [(n, "Why?", words()) for n in range(10)],
    )
    write("answers.csv", "question_id answer", [(n % 10, words()) for n in range(students * 2)])
    labelled = [(n % 10, words(), draw.choice(("correct", "incorrect"))) for n in range(students)]
    write("labelled.csv", "question_id answer label", labelled)
    log = [(who, f"q{at}", f"s{at % 10}", int(chance() < ability[who])) for who, at in each]
    write("log.csv", "student item skills correct", log)
    exam = [(a, chance(), chance(), 60 * a + 10 * chance()) for a in ability]
    write("exam.csv", "a b c exam", exam)
    steps = [
        (
            who,
            at % 5,
            draw.choice(("ask", "tell")),
            0.5,
            ability[who] / 2,
            ability[who],
            chance(),
            chance(),
        )
        for who, at in each
    ]
    write("steps.csv", "student skill action propensity pretest posttest f g", steps)
    rewards = [(who, draw.choice("ab"), chance(), chance(), chance()) for who, _ in each]
    write("rewards.csv", "student action reward f g", rewards)
    paced = [(who, at, draw.choice("ab"), chance(), 0.5) for who, at in each if at < 10]
    write("paced.csv", "student subject action reward propensity", paced)
    write(
        "study.csv",
        "condition pretest posttest",
        [("ab"[n % 2], a / 2, chance()) for n, a in enumerate(ability)],
    )


COMMANDS = """
mark maths maths.csv -o out.csv
mark text answers.csv --questions questions.csv --train labelled.csv --method quick -o out.csv
trace fit log.csv -o trace.model
trace predict trace.model log.csv -o out.csv
trace evaluate log.csv
trace report log.csv -o out.html
exam fit exam.csv --target exam -o exam.model
exam predict exam.model exam.csv -o out.csv
tactics induce steps.csv
tactics search rewards.csv
study analyse study.csv -o out.html
study evaluate paced.csv --policy constant
study power --students {students}
simulate sequences --students {students}
"""

if __name__ == "__main__":
    times = {line: [] for line in COMMANDS.strip().splitlines()}
    for students in (200, 2000):
        print(f"{students:,} students…", flush=True)
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            tables(students)
            for line, found in times.items():
                found.append(seconds(*line.format(students=students).split()))
    for line, found in times.items():
        print(f"{' '.join(line.split()[:2]):20}", *(f"{time:>9}" for time in found))
