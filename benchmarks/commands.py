"""How long the commands take, on the OATutor algebra course and on ten copies of it.

python benchmarks/commands.py DATA/content/oatutor-algebra.tar.gz
"""

import argparse
import http.client
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from common import free_port, wait_for

PROGRAM = [sys.executable, "-m", "tutorloop"]


def seconds(*arguments, runs=1):
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        command = [*PROGRAM, *map(str, arguments)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)
        times.append(time.perf_counter() - began)
    return f"{statistics.median(times):.2f} s"


def first_message(course, data):
    """From launching the server to the start of a conversation."""
    port, began = free_port(), time.perf_counter()
    command = [*PROGRAM, "serve", course, "--guests", "--data", data, "--port", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        wait_for(port, "/")
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("POST", "/api/conversations", json.dumps({"course": course.name}))
        assert connection.getresponse().status == 200
        elapsed = time.perf_counter() - began
        largest = max(p.memory_info().rss for p in psutil.Process().children(recursive=True))
        return f"{elapsed:.2f} s, largest process {largest / 1e6:.0f} MB"
    finally:
        server.terminate()
        server.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    archive = parser.parse_args().archive
    with tempfile.TemporaryDirectory() as scratch:
        course, large = Path(scratch, "algebra"), Path(scratch, "large")
        print("--help:", seconds("--help", runs=11))
        print("import:", seconds("import", archive, "-o", course))
        shutil.copytree(course, large)
        for lesson in course.glob("*algebra*.md"):
            for copy in range(9):
                shutil.copy(lesson, large / f"copy{copy}-{lesson.name}")
        for folder in (course, large):
            data = Path(scratch, f"{folder.name}-data")
            print(f"{folder.name}, check:", seconds("check", folder))
            print(f"{folder.name}, chat:", seconds("chat", folder))
            print(f"{folder.name}, first serve:", first_message(folder, data))
            print(f"{folder.name}, restart:", first_message(folder, data))


if __name__ == "__main__":
    main()
