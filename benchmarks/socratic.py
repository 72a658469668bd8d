"""The guard on MRBench's MathDial rows, and `first_wrong_step` on StepVerify.

    python benchmarks/socratic.py DATA/dialogues [--half tuning]

Problems are parted in two by a checksum. Rules were adjusted while looking at one half only.
"""

import argparse
import re
import zlib
from pathlib import Path

import numpy as np

from tutorloop.files.jsonl import read_lines
from tutorloop.socratic import first_wrong_step, guard
from tutorloop.socratic.working import final_number


def in_half(text, half):
    return zlib.crc32(text.encode()) % 2 == (half == "tuning")


def steps(folder, half):
    rows = [
        r for r in read_lines(folder / "stepverify.jsonl.gz", dict) if in_half(r["problem"], half)
    ]

    def found(row, working):
        return first_wrong_step(row["problem"], row["reference_solution"], working)

    wrong = [found(row, row["student_incorrect_solution"]) for row in rows]
    right = [
        found(row, re.split(r"\n+|(?<=[.!?]) +", row["student_correct_response"].strip()))
        for row in rows
    ]
    exact = np.mean([at == row["incorrect_index"] for at, row in zip(wrong, rows, strict=True)])
    print(
        f"{len(rows)} solutions: first wrong step {exact:.1%}; right ones recognised"
        f" {right.count(None) / len(rows):.1%}; wrong ones accepted"
        f" {wrong.count(None) / len(rows):.1%}"
    )


def reveals(folder, half):
    caught, blocked = [], []
    for row in read_lines(folder / "mrbench_v2.jsonl.gz", dict):
        if row["Data"] == "MathDial" and in_half(row["Ground_Truth_Solution"], half):
            problem = row["conversation_history"].partition("Student:")[0]
            for turn in row["anno_llm_responses"].values():
                label = turn["annotation"]["Revealing_of_the_Answer"]
                flagged = guard.reveals(
                    turn["response"], final_number(row["Ground_Truth_Solution"]), problem
                )
                (caught if "is correct" in label else blocked if label == "No" else []).append(
                    flagged
                )
    print(
        f"Correct reveals caught: {sum(caught)} of {len(caught)}, {np.mean(caught):.1%};"
        f" harmless turns blocked: {sum(blocked)} of {len(blocked)}, {np.mean(blocked):.1%}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", default="held-out", choices=["tuning", "held-out"])
    given = parser.parse_args()
    steps(given.data, given.half)
    reveals(given.data, given.half)
