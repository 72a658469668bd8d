"""Runs every benchmark in turn, beside whichever peers are installed.

    python benchmarks/run.py DATA [--rasa PATH] [--only maths turns]

`make benchmarks DATA=…` installs the peers first.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("--rasa", help="the rasa program of a Rasa 3.6 environment")
parser.add_argument("--only", nargs="+")
options = parser.parse_args()
data, textbook = options.data, options.data / "content" / "oatutor-algebra.tar.gz"
arguments = {
    "turns": ["--rasa", options.rasa] if options.rasa else [],
    "maths": [data / "maths"],
    "text": [data / "answers"],
    "tracing": [data],
    "pacing": [],
    "tactics": ["--data", data / "policies"],
    "socratic": [data / "dialogues"],
    "commands": [textbook],
    "analysis": [],
    "editor": [textbook],
    "pages": [],
    "corrections": [],
    "load": ["--model"],
    "faults": [],
    "fuzz": [],
}
if unknown := set(options.only or ()) - arguments.keys():
    parser.error(f"there is no benchmark {min(unknown)}. Choose from: {', '.join(arguments)}")
failed = []
for name in options.only or arguments:
    print(f"\n== {name}, at {time.strftime('%H:%M')}", flush=True)
    script = Path(__file__).with_name(f"{name}.py")
    failed += [name] * bool(subprocess.run([sys.executable, script, *arguments[name]]).returncode)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
