"""Turns per CPU-second through HTTP, every turn stored, beside Rasa.

    python benchmarks/turns.py --rasa PATH/TO/ITS/bin/rasa

Each side holds the same number of conversations of 100 turns, four at a time, over loopback.
CPU time is that of all the server's processes.
"""

import argparse
import http.client
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from common import free_port, wait_for

WINDOWS = ((1, 10), (11, 80), (81, 100))
RASA_FILES = {
    "config.yml": """
recipe: default.v1
language: en
pipeline: [{name: KeywordIntentClassifier}]
policies: [{name: RulePolicy}]
""",
    "domain.yml": """
version: "3.1"
intents: [answer, hint, ready]
responses:
  utter_feedback: [{text: "Not quite. Have another go."}]
  utter_hint: [{text: "Compare two terms that sit side by side."}]
  utter_question: [{text: "What is the common difference of 2, 8, 14, 20?"}]
""",
    "data/bot.yml": """
version: "3.1"
nlu:
  - {intent: answer, examples: "- think\\n- answer"}
  - {intent: hint, examples: "- hint\\n- help"}
  - {intent: ready, examples: "- ready\\n- ok"}
rules:
  - {rule: answer, steps: [{intent: answer}, {action: utter_feedback}]}
  - {rule: hint, steps: [{intent: hint}, {action: utter_hint}]}
  - {rule: ready, steps: [{intent: ready}, {action: utter_question}]}
""",
    "endpoints.yml": "tracker_store: {type: SQL, dialect: sqlite, db: tracker.db}",
    "credentials.yml": "rest:",
}


class Student:
    """Sends varied replies: guesses in sentences, requests for hints, and "ready"."""

    def __init__(self, port, number):
        self.port, self.number, self.random = port, number, random.Random(number)
        self.headers = {"Content-Type": "application/json"}

    def talk(self, turns):
        self.connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        for _ in range(turns):
            guess = f"I think it's {self.random.randint(-9, 60)}"
            self.say(self.random.choice([guess, guess, guess, "hint", "ready"]))
        self.connection.close()

    def post(self, path, body):
        self.connection.request("POST", path, json.dumps(body), self.headers)
        response = self.connection.getresponse()
        content = json.loads(response.read())
        assert response.status == 200 and content, content
        return content


class OurStudent(Student):
    begun = None

    def say(self, text):
        if self.begun is None:  # starting the conversation is charged to turn 1
            self.begun = self.last = self.post("/api/conversations", {"course": "sequences"})
            self.headers["Authorization"] = f"Bearer {self.begun['token']}"
        assert not self.last["done"]
        text = "ready" if self.last["view"]["wants"] == "ready" else text
        path = f"/api/conversations/{self.begun['id']}/turns"
        self.last = self.post(path, {"turn": self.last["turn"], "text": text})


class RasaStudent(Student):
    def say(self, text):
        self.post("/webhooks/rest/webhook", {"sender": str(self.number), "message": text})


def measure(server, port, kind, count):
    try:
        wait_for(port, "/")
        time.sleep(15)  # for what each does once, at its start
        processes = [psutil.Process(server.pid), *psutil.Process(server.pid).children(True)]

        def cpu():
            return sum(sum(process.cpu_times()[:4]) for process in processes)

        kind(port, -1).talk(5)  # both load things on first use
        students, result = [kind(port, number) for number in range(count)], {}
        for first, last in WINDOWS:
            turns, before, began = last - first + 1, cpu(), time.perf_counter()
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(kind.talk, students, [turns] * count))
            result[first, last] = count * turns / (cpu() - before)
            print(
                f"  turns {first}-{last}: {result[first, last]:.0f} per CPU-second,"
                f" {count * turns / (time.perf_counter() - began):.0f} per second",
                flush=True,
            )
        print(f"  largest process: {max(p.memory_info().rss for p in processes) / 1e6:.0f} MB")
        return result
    finally:
        server.terminate()
        server.wait()


def ours(folder, count):
    port = free_port()
    command = [sys.executable, "-m", "tutorloop", "demo", "--port", str(port), "--data", folder]
    return measure(subprocess.Popen(command, stdout=subprocess.DEVNULL), port, OurStudent, count)


def rasa(program, folder, count):
    for name, text in RASA_FILES.items():
        Path(folder, name).parent.mkdir(exist_ok=True)
        Path(folder, name).write_text(text)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
    quiet["env"] = os.environ | {"RASA_TELEMETRY_ENABLED": "false"}
    subprocess.run([program, "train"], check=True, **quiet)
    port = free_port()
    server = subprocess.Popen([program, "run", "-i", "127.0.0.1", "-p", str(port)], **quiet)
    return measure(server, port, RasaStudent, count)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rasa", help="the rasa program of a Rasa 3.6 environment")
    parser.add_argument("--conversations", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        print("tutorloop")
        mine = ours(one, options.conversations)
        if options.rasa:
            print("Rasa")
            theirs = rasa(options.rasa, other, options.conversations)
            for first, last in WINDOWS:
                print(f"turns {first}-{last}: {mine[first, last] / theirs[first, last]:.1f}x Rasa")


if __name__ == "__main__":
    main()
