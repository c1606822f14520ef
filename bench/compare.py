"""Seconds to the right verdict, against hyperfine.

With the arguments OLD COPY PLUS5, three command lines, it measures those instead.
"""

import sys
from statistics import median
from typing import Callable, Iterator

from common import hyperfine, print_table, timed, trials, whyslower
from programs import (TOOLS, Case, case, coverage, machine, median_seconds, our_trial, peer_trial,
                      sqlite_of, verdict_counts)  # fmt: skip

HEADER = ["Case", "whyslower", "Covered", "Median", "hyperfine", "Covered", "Median", "Time ratio"]


def row(title: str, sides: Callable[[], Case], count: int, peer_count: int, *options: str) -> list[str]:
    ours, theirs = [], []
    for trial in range(trials(count)):
        ours.append(our_trial(sides(), *options))
        if trial < trials(peer_count):
            theirs.append(peer_trial(sides()))
    cells = [title]
    for results in ours, theirs:
        cells += [verdict_counts(results), coverage(results), f"{median_seconds(results):.2f} s"]
    return cells + [f"{median_seconds(ours) / median_seconds(theirs):.2f}"]


def headline_rows() -> Iterator[list[str]]:
    program = sqlite_of(0.06)
    yield row("SQLite, 5% more work", lambda: case(program, 0.05), 20, 5)
    yield row("SQLite, 20% more work", lambda: case(program, 0.2), 10, 3)
    yield row("SQLite, identical copies", lambda: case(program, 0), 10, 5)


def false_alarm_rows() -> Iterator[list[str]]:
    short = sqlite_of(0.01)
    for state, count in ("quiet", 100), ("greedy", 50), ("chatty", 50):
        with machine(state):
            yield row(f"SQLite at 10 ms, {state}", lambda: case(short, 0), count, 5)


def overhead_rows() -> Iterator[list[str]]:
    ours, theirs = [], []
    for _ in range(trials(30)):
        ours.append(whyslower("compare", "-r", "500", "true", "true"))
        theirs.append(hyperfine("-N", "-r", "500", "true", "true"))
    whole = [median(run.seconds for run in runs) for runs in (ours, theirs)]
    each = [median(run.document["results"][0]["mean"] for run in runs) for runs in (ours, theirs)]
    yield ["In all", *(f"{seconds:.3f} s" for seconds in whole), f"{whole[0] / whole[1]:.2f}"]
    yield ["Reported for one", *(f"{s * 1e6:.0f} µs" for s in each), f"{each[0] / each[1]:.2f}"]


def growth_rows() -> Iterator[list[str]]:
    for sides, runs in (2, 10), (2, 5000), (10, 100), (100, 100):
        words = ["-r", str(runs), "-P", "n", "1", str(sides), "true {n}"]
        cells = [str(sides), f"{runs:,}"]
        for run in whyslower("compare", *words), hyperfine("-N", *words):
            cells.append(f"{run.seconds:.3f} s")
        yield cells


def judge_rows() -> Iterator[list[str]]:
    for pairs in 10_000, 100_000, 1_000_000:
        run = timed([TOOLS / "long_comparison", str(pairs)])
        each = [f"{float(seconds) / pairs * 1e6:.0f} µs" for seconds in run.output.split()]
        yield [f"{pairs:,}", *each, f"{run.peak_mib:.0f} MiB"]


def given_rows(old: str, copy: str, plus5: str) -> Iterator[list[str]]:
    yield row("5% more work", lambda: Case(old, plus5, 1.05), 10, 4)
    yield row("Identical copies, `--threshold 5`", lambda: Case(old, copy, 1), 20, 4, "--threshold=5")


if __name__ == "__main__":
    if len(sys.argv) == 4:
        print_table("The given programs", HEADER, given_rows(*sys.argv[1:]))
    else:
        print_table("Time to a verdict", HEADER, headline_rows())
        print_table("1,000 runs of `true`", ["", "whyslower", "hyperfine -N", "Ratio"], overhead_rows())
        print_table("More runs and sides", ["Sides", "Runs", "whyslower", "hyperfine -N"], growth_rows())
        print_table("The judge's cost for each simulated pair", ["Pairs", "Judging", "Reporting", "Memory"],
                    judge_rows())  # fmt: skip
        print_table("False alarms on identical copies", HEADER, false_alarm_rows())
