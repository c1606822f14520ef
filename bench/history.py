"""How well and how soon `whyslower history` finds changes, beside the ruptures library."""

import json
import math
import random
import subprocess
from pathlib import Path
from typing import Callable, Iterator

from common import ROOT, print_table, timed, trials, whyslower, work_folder

Steps = set[tuple[str, int]]
Table = dict[str, list[float]]
Noise = Callable[[random.Random, int], list[float]]
FOLDER = work_folder("history")
# PELT in C, with the kernel that bounds what a spike costs.
RUPTURES = """
import collections, csv, json, sys, numpy, ruptures
table = collections.defaultdict(list)
for _, name, value in list(csv.reader(open(sys.argv[1])))[1:]:
    table[name].append(float(value))
search = lambda values: ruptures.KernelCPD("rbf", min_size=5).fit_predict(
    numpy.log(values), pen=float(sys.argv[2]))[:-1]
print(json.dumps([[name, int(i)] for name, values in table.items() for i in search(values)]))
"""


def student(rng: random.Random) -> float:
    return rng.gauss(0, 1) / math.sqrt(rng.gammavariate(1.5, 2) / 3)


def heavy_tailed(rng: random.Random, count: int) -> list[float]:
    """Student's t with three degrees of freedom, scaled by 1.5%; 2% of the points are spikes."""
    return [
        math.exp(0.015 * student(rng)) * (rng.uniform(1.1, 2) if rng.random() < 0.02 else 1)
        for _ in range(count)
    ]


def wandering(rng: random.Random, count: int) -> list[float]:
    """1.5% in all, with a correlation of 0.5 between neighbours."""
    state = 0.0
    return [math.exp(state := state / 2 + rng.gauss(0, 0.013)) for _ in range(count)]


def make_table(series: int, points: int, noise: Noise) -> tuple[Table, Steps]:
    """Each series has none to three steps of 5%, at least 20 points apart."""
    rng = random.Random(series)
    # Drawing ten million values would take longer than everything that is timed.
    pool = noise(rng, min(series, 500) * points)
    table: Table = {}
    steps: Steps = set()
    for number in range(series):
        name, start = f"bench{number}", number * points % (len(pool) - points + 1)
        values = pool[start : start + points]
        for third in rng.sample(range(3), number % 4):
            index = third * (points // 3 - 7) + rng.randrange(20, points // 3 - 7)
            factor = rng.choice([1.05, 1 / 1.05])
            values[index:] = [value * factor for value in values[index:]]
            steps.add((name, index))
        table[name] = values
    return table, steps


def write_csv(table: Table, path: Path) -> Path:
    with path.open("w") as file:
        file.write("commit,name,value\n")
        for name, values in table.items():
            file.writelines(f"r{i},{name},{value:.5f}\n" for i, value in enumerate(values))
    return path


def ruptures(path: Path, penalty: float) -> tuple[Steps, float]:
    prefix = subprocess.check_output([ROOT / "scripts/need-conda", "ruptures"], text=True).strip()
    run = timed([f"{prefix}/bin/python", "-c", RUPTURES, path, str(penalty)])
    return {(name, index) for name, index in json.loads(run.output)}, run.seconds


def score(found: Steps, steps: Steps) -> list[str]:
    right = sum(any((name, i + gap) in found for gap in range(-2, 3)) for name, i in steps)
    f1 = 2 * right / (len(found) + len(steps))
    return [f"{right}/{len(steps)}", str(len(found) - right), f"{f1:.3f}"]


def changes(*words: str | Path) -> tuple[Steps, float, float]:
    run = whyslower("history", "changes", *words)
    return {(c["name"], c["index"]) for c in run.document["changes"]}, run.seconds, run.peak_mib


def accuracy_rows() -> Iterator[list[str]]:
    for title, noise in ("heavy tails and spikes", heavy_tailed), ("wandering", wandering):
        table, steps = make_table(200, 300, noise)
        path = write_csv(table, FOLDER / "small.csv")
        found, seconds, _ = changes(path)
        yield [title, "whyslower", *score(found, steps), f"{seconds:.2f} s"]
        for penalty in 2, 4, 8:
            found, seconds = ruptures(path, penalty)
            yield [title, f"ruptures, penalty {penalty}", *score(found, steps), f"{seconds:.2f} s"]


def cost(seconds: float, peak_mib: float) -> list[str]:
    return [f"{seconds:.1f} s", f"{peak_mib:.0f} MiB"]


def scale_rows() -> Iterator[list[str]]:
    for series in trials(1000), trials(10000):
        table, steps = make_table(series, 1000, heavy_tailed)
        csv, database = write_csv(table, FOLDER / "large.csv"), FOLDER / "large.db"
        database.unlink(missing_ok=True)
        added = whyslower("history", "add", "--db", database, csv)
        yield [f"{series:,}", "add from CSV", "", *cost(added.seconds, added.peak_mib)]
        for title, path in ("changes from CSV", csv), ("changes from SQLite", database):
            found, seconds, peak = changes(path)
            yield [f"{series:,}", title, score(found, steps)[2], *cost(seconds, peak)]
            path.unlink()


if __name__ == "__main__":
    print_table(
        "History: 200 series of 300 points, steps of 5% in 1.5% noise",
        ["Noise", "Detector", "Found within 2 points", "Other alarms", "F1", "Time"],
        accuracy_rows(),
    )
    print_table(
        "History: series of 1,000 points",
        ["Series", "Command", "F1", "Time", "Memory"],
        scale_rows(),
    )
