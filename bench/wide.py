"""Twelve programs and five true effects, on a quiet machine and beside neighbours. It takes hours.

Arguments name the programs to run. BENCH_EFFECTS=0,5 and BENCH_MACHINES=quiet narrow it further.
"""

import os
import sys
from typing import Iterator, Sequence

from common import print_table, trials
from programs import (NEIGHBOURS, PROGRAMS, Program, Trial, case, coverage, machine, median_seconds,
                      our_trial, peer_trial, scaling_share)  # fmt: skip

EFFECTS = [int(percent) for percent in os.environ.get("BENCH_EFFECTS", "0,1,2,5,20").split(",")]
MACHINES = os.environ.get("BENCH_MACHINES", ",".join(["quiet", *NEIGHBOURS])).split(",")
TOOLS = {"whyslower": our_trial, "hyperfine": peer_trial}
HEADER = ["Program", "Machine", "Tool", "False alarms", "Misses", "Wrong `same`", "Covered",
          "Median, 5 and 20%", "Median, 0 to 2%"]  # fmt: skip
Results = list[tuple[int, Trial]]


def at(results: Results, *effects: int) -> list[Trial]:
    return [trial for effect, trial in results if effect in effects]


def share(chosen: Sequence[Trial], *verdicts: str) -> str:
    return f"{sum(trial.verdict in verdicts for trial in chosen)}/{len(chosen)}"


def score(results: Results) -> list[str]:
    """At 1 and 2%, which the threshold does not exceed, only coverage and time are scored."""
    large, small = at(results, 5, 20), at(results, 0, 1, 2)
    return [
        share(at(results, 0), "slower", "faster"),
        share(large, "same", "faster", "inconclusive"),
        share(large, "same"),
        coverage(large + small),
        *(f"{median_seconds(chosen):.1f} s" if chosen else "" for chosen in (large, small)),
    ]


def measure(program: Program, state: str) -> dict[str, Results]:
    results: dict[str, Results] = {tool: [] for tool in TOOLS}
    scaling_share(program)  # while the machine is quiet
    with machine(state):
        for effect in EFFECTS * trials(3):
            for tool, trial in TOOLS.items():
                results[tool].append((effect, trial(case(program, effect / 100))))
    return results


def rows(programs: Sequence[Program]) -> Iterator[list[str]]:
    for state in MACHINES:
        totals: dict[str, Results] = {tool: [] for tool in TOOLS}
        for program in programs:
            for tool, results in measure(program, state).items():
                totals[tool] += results
                yield [f"{program.name} ({program.kind})", state, tool, *score(results)]
        for tool, results in totals.items():
            yield ["All", state, tool, *score(results)]


if __name__ == "__main__":
    named = [program for program in PROGRAMS if program.name in sys.argv[1:] or not sys.argv[1:]]
    for title, held_out in ("Programs open to tuning", False), ("Programs held out", True):
        if chosen := [program for program in named if program.held_out == held_out]:
            print_table(title, HEADER, rows(chosen))
