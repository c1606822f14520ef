"""Real programs with an adjustable amount of work, and trials of both tools on them."""

import math
import random
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import median
from typing import Callable, Iterator, Sequence

from common import ROOT, hyperfine, need, whyslower, work_folder

FOLDER = work_folder("compare")
TOOLS = ROOT / "build/tests"
NEIGHBOURS = ("greedy", "chatty")


@dataclass(frozen=True)
class Program:
    name: str
    kind: str
    executable: str  # each side runs a copy of its own, unless `in_place`
    arguments: Callable[[int], str]  # for an amount of work
    work: int
    step: int = 1  # the work is a multiple of this
    in_place: bool = False
    held_out: bool = False


@cache
def text_file(lines: int) -> Path:
    path = FOLDER / f"text-{lines}"
    generator = random.Random(1)
    words = [f"{generator.getrandbits(20 + i % 20):x}" for i in range(3000)]
    if not path.exists():
        path.write_text("".join(" ".join(generator.choices(words, k=8)) + "\n" for _ in range(lines)))
    return path


@cache
def java_class() -> Path:
    (FOLDER / "Words.java").write_text(
        "class Words { public static void main(String[] a) {"
        " var m = new java.util.TreeMap<String, Integer>();"
        ' for (int i = Integer.parseInt(a[0]); i > 0; i--) m.merge("k" + i % 999, 1, Integer::sum); } }'
    )
    subprocess.run(["javac", "Words.java"], cwd=FOLDER, check=True)
    return FOLDER


ORDERS = str(FOLDER / "orders")
SQLITE = Program("SQLite", "CPU", ORDERS, str, 26400, step=100)
PROGRAMS = [
    SQLITE,
    Program("sha256sum", "CPU, very short", "sha256sum", lambda n: f"{text_file(n)}", 2500),
    Program("zstd", "CPU", "zstd", lambda n: f"-q -6 -c {text_file(n)}", 50000),
    Program("perl", "interpreted", "perl",
            lambda n: f"-e 'my %h; $h{{$_ % 999}} .= q(x) for 1..{n}'", 500000),
    Program("node", "JIT", "node",
            lambda n: f"-e 'for (let i = 0; i < {n}; i++) JSON.parse(JSON.stringify({{i, a: [i]}}))'",
            100000),
    Program("sort", "memory", "sort", lambda n: f"--parallel=1 -S 200M {text_file(n)}", 200000),
    Program("dd", "I/O", "dd",
            lambda n: f"if=/dev/zero of={FOLDER}/written bs=4k count={n} oflag=dsync status=none", 200),
    Program("pigz", "threaded", "pigz", lambda n: f"-p 2 -c {text_file(n)}", 50000),
    Program("Python", "interpreted", "/usr/bin/python3",
            lambda n: f"-c 'sum(len(str(i * i % 9999)) for i in range({n}))'", 400000, held_out=True),
    Program("Lua", "interpreted", "lua5.4",
            lambda n: f"-e 'local t = {{}} for i = 1, {n} do t[i % 999] = tostring(i % 777) end'",
            100000, held_out=True),
    Program("Java", "JIT, threaded", "java", lambda n: f"-cp {java_class()} Words {n}", 1500000,
            in_place=True, held_out=True),
    Program("xz", "memory, very long", "xz", lambda n: f"-6 -T1 -c {text_file(n)}", 200000,
            held_out=True),
]  # fmt: skip


@cache
def prepare() -> None:
    need("zstd", "perl", "nodejs", "pigz", "lua5.4", "default-jdk-headless", "xz-utils")
    source = ROOT / "examples/compare/orders.c"
    subprocess.run(["cc", "-O2", source, "-l:libsqlite3.a", "-lm", "-o", ORDERS], check=True)


def command(program: Program, side: str, work: int) -> str:
    prepare()
    path = Path(shutil.which(program.executable) or program.executable)
    if not program.in_place:
        (FOLDER / side).mkdir(exist_ok=True)
        (FOLDER / side / path.name).unlink(missing_ok=True)
        path = Path(shutil.copy(path, FOLDER / side))
    return f"{path} {program.arguments(work)}"


@cache
def sqlite_of(seconds: float) -> Program:
    """SQLite with the work that takes so long here: hosts of one kind differ threefold."""
    work = SQLITE.work
    for _ in range(2):  # the time is not quite proportional to the work
        run = hyperfine("-N", "-r", "20", command(SQLITE, "old", work))
        work = round(work * seconds / run.document["results"][0]["median"] / SQLITE.step) * SQLITE.step
    return replace(SQLITE, work=work)


@cache
def scaling_share(program: Program) -> float:
    """The share of the time that grows with the work, from runs with half as much again."""
    more = program.work * 3 // 2
    sides = command(program, "old", program.work), command(program, "new", more)
    run = whyslower("compare", "--precision=1", "--max-time=8", "--min-runs=2", *sides)
    ratio = run.document["comparisons"][0]["ratio"]
    return (ratio - 1) / (more / program.work - 1)


@dataclass(frozen=True)
class Case:
    old: str
    new: str
    truth: float


def case(program: Program, effect: float) -> Case:
    """Fresh copies, the second with so much more work that it takes `effect` longer."""
    share = scaling_share(program) if effect else 1
    extra = round(program.work * effect / share / program.step) * program.step
    return Case(command(program, "old", program.work), command(program, "new", program.work + extra),
                1 + share * extra / program.work)  # fmt: skip


@dataclass(frozen=True)
class Trial:
    verdict: str
    covered: bool
    seconds: float
    ratio: float


def our_trial(sides: Case, *options: str) -> Trial:
    run = whyslower("compare", *options, sides.old, sides.new)
    result = run.document["comparisons"][0]
    covered = result["low"] <= sides.truth <= (result["high"] or math.inf)
    return Trial(result["verdict"], covered, run.seconds, result["ratio"])


def peer_trial(sides: Case) -> Trial:
    """hyperfine with its defaults, then Welch's test at 5%."""
    run = hyperfine(sides.old, sides.new)
    old, new = run.document["results"]
    variances = [side["stddev"] ** 2 / len(side["times"]) for side in (old, new)]
    freedom = sum(variances) ** 2 / sum(
        variance**2 / (len(side["times"]) - 1) for variance, side in zip(variances, (old, new))
    )
    # Student's 97.5% point, by the series of Abramowitz and Stegun 26.7.5.
    reach = (1.96 + 2.372 / freedom + 2.823 / freedom**2) * math.sqrt(sum(variances))
    gain = new["mean"] - old["mean"]
    verdict = "same" if abs(gain) <= reach else "slower" if gain > 0 else "faster"
    covered = abs(gain - (sides.truth - 1) * old["mean"]) <= reach
    return Trial(verdict, covered, run.seconds, new["mean"] / old["mean"])


def verdict_counts(results: Sequence[Trial]) -> str:
    words = ("slower", "same", "inconclusive", "faster")
    counts = [(sum(trial.verdict == word for trial in results), word) for word in words]
    return ", ".join(f"{count} {word}" for count, word in counts if count)


def median_seconds(results: Sequence[Trial]) -> float:
    return median(trial.seconds for trial in results)


def coverage(results: Sequence[Trial]) -> str:
    return f"{sum(trial.covered for trial in results)}/{len(results)}"


@contextmanager
def machine(state: str) -> Iterator[None]:
    """`state` is "quiet", or one of NEIGHBOURS."""
    neighbour = subprocess.Popen([TOOLS / "neighbour", state]) if state in NEIGHBOURS else None
    try:
        yield
    finally:
        if neighbour:
            neighbour.kill()
            neighbour.wait()
