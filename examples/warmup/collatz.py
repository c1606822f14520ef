"""usage: pypy3 collatz.py [ITERATIONS]"""

import os
import sys
import time

CHANNEL = int(os.environ.get("WHYSLOWER_FD", "1"))


def report(start: int) -> None:
    end = time.monotonic_ns()
    os.write(CHANNEL, f"{end - start} ns @{end}\n".encode())


def collatz_steps(limit: int) -> int:
    steps = 0
    for number in range(1, limit):
        while number != 1:
            number = 3 * number + 1 if number & 1 else number >> 1
            steps += 1
    return steps


for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 200):
    started = time.monotonic_ns()
    collatz_steps(1500)
    report(started)
