"""--lockstep against plain pairs: its speed beside a bursty neighbour, and its bias."""

from itertools import product
from typing import Iterator

from common import print_table, trials, whyslower
from programs import (NEIGHBOURS, TOOLS, case, coverage, machine, median_seconds, our_trial, sqlite_of,
                      verdict_counts)  # fmt: skip


def speed_rows() -> Iterator[list[str]]:
    for neighbour, effect in product(NEIGHBOURS, (0.05, 0.03, 0)):
        sides = case(sqlite_of(0.06), effect)
        plain, lockstep = [], []
        with machine(neighbour):
            for _ in range(trials(5)):
                plain.append(our_trial(sides))
                lockstep.append(our_trial(sides, "--lockstep"))
        cells = [f"SQLite, {effect:+.0%}, {neighbour}"]
        for results in plain, lockstep:
            cells += [verdict_counts(results), coverage(results), f"{median_seconds(results):.1f} s"]
        yield cells + [f"{median_seconds(plain) / median_seconds(lockstep):.1f}"]


def measured_ratio(old_kib: int, new_kib: int, *options: str) -> str:
    sides = [f"{TOOLS}/chase {kib} 8000000" for kib in (old_kib, new_kib)]
    run = whyslower("compare", "-r", str(trials(30)), *options, *sides, statuses=(0, 1))
    if run.status:
        return "refused"
    result = run.document["comparisons"][0]
    return f"{result['ratio']:.3f} ({result['low']:.3f} to {result['high'] or float('inf'):.3f})"


def bias_rows() -> Iterator[list[str]]:
    for sizes in (16, 128), (64, 256), (128, 448), (256, 4096):
        yield ["%d and %d KiB" % sizes, measured_ratio(*sizes), measured_ratio(*sizes, "--lockstep")]


if __name__ == "__main__":
    header = ["Case", "Plain", "Covered", "Median", "Lockstep", "Covered", "Median", "Times sooner"]
    print_table("Beside a bursty neighbour", header, speed_rows())
    print_table("Unequal working sets", ["Pointer chasing", "Plain", "Lockstep"], bias_rows())
