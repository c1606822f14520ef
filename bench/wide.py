"""Twelve programs, five true effects, a quiet and a noisy machine. It takes hours.

Arguments name the programs to run. BENCH_EFFECTS=0,5 and BENCH_MACHINES=quiet narrow it further.
"""

import os
import sys
from typing import Iterator, Sequence

from common import print_table, trials
from programs import (PROGRAMS, Program, Trial, case, coverage, machine, median_seconds, our_trial,
                      peer_trial, scaling_share)  # fmt: skip

EFFECTS = [int(percent) for percent in os.environ.get("BENCH_EFFECTS", "0,1,2,5,20").split(",")]
MACHINES = os.environ.get("BENCH_MACHINES", "quiet,noisy").split(",")
HEADER = ["Program", "Machine", "Tool", "False alarms", "Misses", "Wrong `same`", "Covered", "Median"]
Results = dict[int, list[Trial]]


def share(results: Results, effects: Sequence[int], verdicts: Sequence[str]) -> str:
    chosen = [trial for effect in effects for trial in results.get(effect, [])]
    return f"{sum(trial.verdict in verdicts for trial in chosen)}/{len(chosen)}"


def score(results: Results) -> list[str]:
    """At 1 and 2%, which the threshold does not exceed, only coverage and time are scored."""
    everything = [trial for runs in results.values() for trial in runs]
    return [
        share(results, [0], ["slower", "faster"]),
        share(results, [5, 20], ["same", "faster", "inconclusive"]),
        share(results, [5, 20], ["same"]),
        coverage(everything),
        f"{median_seconds(everything):.1f} s",
    ]


def rows(programs: Sequence[Program]) -> Iterator[list[str]]:
    for program in programs:
        scaling_share(program)  # while the machine is quiet
        for state in MACHINES:
            ours: Results = {effect: [] for effect in EFFECTS}
            theirs: Results = {effect: [] for effect in EFFECTS}
            with machine(state == "noisy"):
                for effect in EFFECTS * trials(3):
                    ours[effect].append(our_trial(case(program, effect / 100)))
                    theirs[effect].append(peer_trial(case(program, effect / 100)))
            yield [f"{program.name} ({program.kind})", state, "whyslower", *score(ours)]
            yield ["", "", "hyperfine", *score(theirs)]


if __name__ == "__main__":
    named = [program for program in PROGRAMS if program.name in sys.argv[1:] or not sys.argv[1:]]
    print_table("Programs open to tuning", HEADER, rows([p for p in named if not p.held_out]))
    print_table("Programs held out", HEADER, rows([p for p in named if p.held_out]))
