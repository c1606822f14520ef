"""`whyslower factors`: two of six factors, and which flag of -O3 matters."""

import os
import random
import shutil
import statistics
import subprocess
from pathlib import Path
from typing import Iterator

from common import ROOT, Timed, hyperfine, hyperfine_path, need, print_table, trials
from common import whyslower, work_folder

NAMES = "abcdef"
# usage: program ROUNDS MASK A B C D E F. With all of MASK on it does 5% more, and F adds 10%.
PROGRAM = """#include <stdlib.h>
static int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int main(int argc, char **argv)
{
    static int values[2000];
    int mask = atoi(argv[2]), on = 0;
    for (int i = 3; i < argc && i < 9; i++)
        on |= atoi(argv[i]) << (i - 3);
    double rounds = atoi(argv[1]) * (on & 32 ? 1.1 : 1) * (mask && (on & mask) == mask ? 1.05 : 1);
    unsigned state = 1;
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < 2000; i++)
            values[i] = (state = state * 1664525 + 1013904223) >> 8;
        qsort(values, 2000, sizeof *values, order);
    }
    return values[0] < 0;
}
"""


def summary(name: str, outcomes: list[tuple[bool, Timed]]) -> list[object]:
    seconds = [run.seconds for _, run in outcomes]
    return [name, f"{sum(right for right, _ in outcomes)} of {len(outcomes)}",
            f"{statistics.median(seconds):.1f} s", f"{max(seconds):.1f} s"]


def two_of(count: int, folder: Path, rounds: int, seed: int) -> tuple[bool, Timed]:
    """Factors beyond the first six change nothing."""
    needed = sorted(random.Random(seed).sample(NAMES, 2))
    mask = sum(1 << NAMES.index(name) for name in needed)
    names = [*NAMES, *(f"x{i}" for i in range(count - len(NAMES)))]
    settings = " ".join("{%s}" % name for name in names)
    run = whyslower("factors", *(word for name in names for word in ("-L", name, "0,1")),
                    f"./program {rounds} 0 {settings}", f"./program {rounds} {mask} {settings}",
                    cwd=folder)
    return run.document["factors"]["needed"] == needed, run


def which_flag(folder: Path) -> tuple[bool, Timed]:
    shutil.rmtree(folder / "cache", ignore_errors=True)
    run = whyslower("factors", "--flags", "-O2", "-O3", "--build", "gcc {flags} scale.c -o scale",
                    "--run", "./scale", folder / "flags")
    return any("vect" in flag for flag in run.document["factors"]["needed"]), run


def rows() -> Iterator[list[object]]:
    folder = work_folder("factors")
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    subprocess.run(["gcc", "-O2", "-xc", "-", "-o", folder / "program"], input=PROGRAM, text=True,
                   check=True)
    median = hyperfine("-N", "-r", "10", "./program 200 0", cwd=folder).document["results"][0]["median"]
    rounds = round(200 * 0.020 / median)
    yield summary("whyslower: two of six factors, 5% on 20 ms",
                  [two_of(6, folder, rounds, seed) for seed in range(trials(10))])
    yield summary("whyslower: two of sixty factors",
                  [two_of(60, folder, rounds, seed) for seed in range(trials(3))])
    one = hyperfine(f"./program {rounds} 0", f"./program {rounds} 3 1 1", cwd=folder).seconds
    yield ["hyperfine -L: all 64 combinations (64 times one that was timed)", "no verdict",
           f"{64 * one:.0f} s", ""]
    shutil.copytree(ROOT / "examples/flags", folder / "flags", dirs_exist_ok=True)
    yield summary("whyslower: which flag of -O3 speeds up examples/flags",
                  [which_flag(folder) for _ in range(trials(3))])


if __name__ == "__main__":
    need("gcc")
    hyperfine_path()
    print_table("Factors", ["Task", "Right", "Median time", "Longest"], rows())
