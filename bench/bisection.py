"""`whyslower bisect` against `git bisect run` with hyperfine, and its honesty in simulation."""

import os
import random
import shutil
import statistics
import subprocess
from pathlib import Path
from typing import Iterator

from common import ROOT, hyperfine, hyperfine_path, need, print_table, timed, trials
from common import whyslower, work_folder

COMMITS = 128
BUILD = "cc -O2 bench.c -o bench"
# Sorting and hashing, so that caches and the branch predictor add their usual noise. Commits differ
# in a number that is never read: on some processors another seed alone takes 45% longer.
PROGRAM = """#include <stdlib.h>
const int commit = %d;
static int order(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int main(void)
{
    static int values[2500];
    unsigned state = 1;
    for (int round = 0; round < %s; round++) {
        for (int i = 0; i < 2500; i++)
            values[i] = (state = state * 1664525 + 1013904223) >> 8;
        qsort(values, 2500, sizeof *values, order);
    }
    return values[0] < 0;
}
"""
# The peer at its quickest: one hyperfine run a step, against the midpoint of the ends' means.
PEER_STEP = """{build} 2>/dev/null || exit 125
'{hyperfine}' --style=none --export-json=- ./bench 2>/dev/null |
    jq -e '.results[0].mean < {midpoint}' >/dev/null"""


def git(folder: Path, *words: str) -> str:
    return subprocess.check_output(["git", *words], cwd=folder, text=True).strip()


def rounds_for_30_ms() -> int:
    folder = work_folder("bisect")
    (folder / "bench.c").write_text(PROGRAM % (1, "200"))
    subprocess.run(BUILD, shell=True, cwd=folder, check=True)
    seconds = hyperfine("-N", "-r", "10", "./bench", cwd=folder).document["results"][0]["median"]
    return 20 * max(1, round(10 * 0.030 / seconds))


def make_repository(seed: int, rounds: int, commits: int) -> tuple[Path, str]:
    """One commit adds 5% more work. Ten others, in three runs and away from it, do not build."""
    rng = random.Random(seed)
    culprit = rng.randrange(1, commits)
    broken = {start + i for size in (5, 3, 2) for start in [rng.randrange(1, commits - 6)]
              for i in range(size)} - {culprit - 1, culprit}
    stream = ""
    for n in range(commits):
        work = "oops" if n in broken else str(rounds * 21 // 20 if n >= culprit else rounds)
        source = PROGRAM % (n, work)
        stream += (f"commit refs/heads/main\ncommitter Bench <bench@example.invalid> {n + 1} +0000\n"
                   f"data <<END\nCommit {n} of history {seed}\nEND\n"
                   f"M 644 inline bench.c\ndata {len(source)}\n{source}\n")
    folder = work_folder("bisect") / "repository"
    shutil.rmtree(folder, ignore_errors=True)
    git(folder.parent, "init", "-q", "-b", "main", folder.name)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, text=True, check=True)
    git(folder, "reset", "-q", "--hard")
    git(folder, "tag", "good", f"main~{commits - 1}")
    return folder, git(folder, "rev-parse", f"main~{commits - 1 - culprit}")


def with_whyslower(folder: Path, culprit: str) -> tuple[bool, float]:
    cache = folder.parent / "cache"
    shutil.rmtree(cache, ignore_errors=True)
    os.environ["XDG_CACHE_HOME"] = str(cache)
    run = whyslower("bisect", "--no-explain", "--build", BUILD, "--run", "./bench",
                    "good..main", cwd=folder)
    return [found["commit"] for found in run.document["culprits"]] == [culprit], run.seconds


def with_git_bisect(folder: Path, culprit: str) -> tuple[bool, float]:
    good, seconds, means = "good", 0.0, []
    for end in (good, "main"):
        seconds += timed(["sh", "-c", f"git checkout -q {end} && {BUILD}"], folder).seconds
        run = hyperfine("./bench", cwd=folder)
        seconds += run.seconds
        means.append(run.document["results"][0]["mean"])
    step = PEER_STEP.format(build=BUILD, hyperfine=hyperfine_path(), midpoint=statistics.mean(means))
    git(folder, "bisect", "start", "main", good)
    run = timed(["git", "bisect", "run", "sh", "-c", step], folder, statuses=(0, 1, 2))
    return f"{culprit} is the first bad commit" in run.output, seconds + run.seconds


def real_rows() -> Iterator[list[object]]:
    rounds = rounds_for_30_ms()
    ours, peer = "whyslower bisect --no-explain", "git bisect run, hyperfine"
    for name, tool, commits, count in ((ours, with_whyslower, COMMITS, trials(20)),
                                       (peer, with_git_bisect, COMMITS, trials(3)),
                                       (ours, with_whyslower, 10 * COMMITS, trials(5)),
                                       (peer, with_git_bisect, 10 * COMMITS, trials(1))):
        outcomes = [tool(*make_repository(seed, rounds, commits)) for seed in range(count)]
        seconds = [outcome[1] for outcome in outcomes]
        yield [name, commits, f"{sum(outcome[0] for outcome in outcomes)} of {count}",
               f"{statistics.median(seconds):.1f} s", f"{max(seconds):.1f} s"]


def main() -> None:
    need("git", "gcc", "jq")
    hyperfine_path()
    simulated = timed([ROOT / "build/tests/bisect_simulation", str(trials(1000))])
    print_table("Bisect in simulation: one 5% step in 1,000 commits",
                ["Case", "Searches", "Commits named", "Right", "Stated probability", "Builds",
                 "Pairs"], (line.split("|") for line in simulated.output.splitlines()))
    print_table("Bisect: a 30 ms program, 5% more work, broken builds",
                ["Tool", "Commits", "Right", "Median time", "Longest"], real_rows())


if __name__ == "__main__":
    main()
