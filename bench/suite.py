"""A gate of 40 real benchmarks: false alarms on identical copies, and one 5% regression."""

import math
import random
import shutil
import statistics
from pathlib import Path
from typing import Any

from common import hyperfine, print_table, trials, whyslower, work_folder

FOLDER = work_folder("suite")
Gate = tuple[set[str], float]  # the benchmarks that were called slower, and the seconds taken
GATE_SECONDS = (4, 12, 120)  # about the peer's time; a short gate; enough to end by itself
REGRESSED = "md5sum 4"
# Each program, its arguments, and the lines of input that take it a few milliseconds.
PROGRAMS = [
    ("md5sum", "", 30000),
    ("sha1sum", "", 15000),
    ("b2sum", "", 20000),
    ("gzip", "-1 -c", 1200),
    ("sort", "--parallel=1", 4000),
    ("grep", "-cE '[0-9]{3}f+ '", 6000),
    ("sed", "s/a/b/g", 3000),
    ("wc", "-w", 8000),
]


def write_input(path: Path, lines: int) -> None:
    generator = random.Random(1)
    words = [f"{generator.getrandbits(32):08x}" for _ in range(3000)]
    path.write_text("".join(" ".join(generator.choices(words, k=8)) + "\n" for _ in range(lines)))


def make_side(side: str, extra_work: float) -> dict[str, str]:
    """Copies the programs into a folder of the side's own, and returns the commands."""
    (FOLDER / side).mkdir(exist_ok=True)
    commands = {}
    for program, arguments, lines in PROGRAMS:
        shutil.copy(shutil.which(program) or program, FOLDER / side)
        for size in range(5):
            name, data = f"{program} {size}", f"{program}-{size}.txt"
            factor = (1 + size / 4) * (1 + extra_work * (name == REGRESSED))
            write_input(FOLDER / side / data, round(lines * factor))
            commands[name] = f"{{side}}/{program} {arguments} {{side}}/{data}"
    return commands


def our_gate(new: str, seconds: int) -> Gate:
    options = ["--fail-if", "slower", "--total-time", str(seconds)]
    run = whyslower("suite", "old", new, *options, cwd=FOLDER, statuses=(0, 3))
    gated = [entry for entry in run.document["comparisons"] if not entry.get("aside")]
    return {entry["name"] for entry in gated if entry["verdict"] == "slower"}, run.seconds


def looks_slower(old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Welch's test at 5%, and a change above the same threshold of 2%."""
    error = math.sqrt(sum(side["stddev"] ** 2 / len(side["times"]) for side in (old, new)))
    return new["mean"] - old["mean"] > max(2.05 * error, 0.02 * old["mean"])


def peer_gate(commands: dict[str, str], new: str) -> Gate:
    lines = [line.replace("{side}", side) for line in commands.values() for side in ("old", new)]
    run = hyperfine("-N", "--warmup=1", "--runs=15", *lines, cwd=FOLDER)
    results = run.document["results"]
    pairs = zip(commands, results[::2], results[1::2])
    return {name for name, old, later in pairs if looks_slower(old, later)}, run.seconds


def row(tool: str, unchanged: list[Gate], changed: list[Gate]) -> list[str]:
    failed = sum(bool(slower) for slower, _ in unchanged)
    caught = sum(REGRESSED in slower for slower, _ in changed)
    seconds = statistics.median(seconds for _, seconds in unchanged + changed)
    counts = [f"{failed} of {len(unchanged)}", f"{caught} of {len(changed)}"]
    return [tool, *counts, f"{seconds:.1f} s"]


def main() -> None:
    commands = make_side("old", 0)
    make_side("new", 0)
    make_side("bad", 0.055)  # start-up is about a tenth of its time, so this is 5% in all
    sections = [f"[{name}]\nrun = {command}\n" for name, command in commands.items()]
    (FOLDER / "whyslower.ini").write_text("".join(sections))
    rows = []
    for seconds in GATE_SECONDS:
        counts = (("new", 20), ("bad", 5)) if seconds < 60 else (("new", 2), ("bad", 1))
        ours = [[our_gate(side, seconds) for _ in range(trials(n))] for side, n in counts]
        rows.append(row(f"whyslower suite --total-time {seconds}", *ours))
    peers = [[peer_gate(commands, side) for _ in range(trials(3))] for side in ("new", "bad")]
    print_table(
        f"A gate of {len(commands)} benchmarks",
        ["Tool", "Gates failed, nothing changed", "One 5% regression caught", "Time for a gate"],
        [*rows, row("hyperfine, 15 runs, and a t-test", *peers)],
    )


if __name__ == "__main__":
    main()
