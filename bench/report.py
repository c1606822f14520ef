"""`whyslower report` on large result files, beside the least that a script would have to do."""

import json
import random
import sys
from pathlib import Path
from typing import Callable, Iterator, TextIO

from common import WHYSLOWER, print_table, timed, trials, work_folder

Writer = Callable[[TextIO, int], None]

# Each loads the file and takes every benchmark's mean; none judges anything.
JSON_SCRIPT = """
import json, statistics, sys
document = json.load(open(sys.argv[1]))
groups = {}
for entry in document if isinstance(document, list) else next(reversed(document.values())):
    if "primaryMetric" in entry:
        groups[entry["benchmark"]] = [v for fork in entry["primaryMetric"]["rawData"] for v in fork]
    elif "times" in entry:
        groups[entry["command"]] = entry["times"]
    else:
        groups.setdefault(entry["run_name"], []).append(entry["real_time"])
for name, values in groups.items():
    print(name, statistics.fmean(values), statistics.median(values))
"""
TEXT_SCRIPT = """
import csv, statistics, sys
groups = {}
lines = open(sys.argv[1])
next(lines)
for row in csv.reader(lines) if sys.argv[1].endswith("csv") else map(str.split, lines):
    groups.setdefault(row[0], []).append(float(row[1 if len(row) == 2 else 2]))
for name, values in groups.items():
    print(name, statistics.fmean(values), statistics.median(values))
"""


def noisy(typical: float) -> float:
    return typical * random.lognormvariate(0, 0.03)


def write_entries(out: TextIO, size: int, entry: Callable[[int], object]) -> None:
    index = 0
    while out.tell() < size:
        out.write(("," if index else "") + json.dumps(entry(index), indent=2))
        index += 1


def hyperfine(out: TextIO, size: int) -> None:
    out.write('{"results": [')
    write_entries(
        out, size, lambda i: {"command": f"tool {i}", "times": [noisy(0.01) for _ in range(50000)]}
    )
    out.write("]}")


def google_benchmark(out: TextIO, size: int) -> None:
    def row(index: int) -> object:
        name = f"BM_Case/{index // 20}"
        counts = {"repetitions": 20, "repetition_index": index % 20, "iterations": 1000000}
        times = {"real_time": noisy(250), "cpu_time": noisy(249), "time_unit": "ns"}
        return {"name": name, "run_name": name, "run_type": "iteration", **counts, **times}

    out.write('{"context": {}, "benchmarks": [')
    write_entries(out, size, row)
    out.write("]}")


def jmh(out: TextIO, size: int) -> None:
    def entry(index: int) -> object:
        forks = [[noisy(80) for _ in range(20)] for _ in range(10)]
        metric = {"score": 80, "scoreUnit": "us/op", "rawData": forks}
        return {"benchmark": f"org.example.Bench.m{index}", "mode": "avgt", "primaryMetric": metric}

    out.write("[")
    write_entries(out, size, entry)
    out.write("]")


def write_lines(out: TextIO, size: int, first: str, line: Callable[[int], str]) -> None:
    written = out.write(first)
    index = 0
    while written < size:
        written += out.write(line(index))
        index += 1


def go(out: TextIO, size: int) -> None:
    write_lines(
        out,
        size,
        "goos: linux\n",
        lambda i: f"BenchmarkCase/n={i // 50}-8 \t 690848\t {noisy(1726):.0f} ns/op\t 64 B/op\n",
    )


def table(out: TextIO, size: int) -> None:
    write_lines(out, size, "name,time (ms)\n", lambda i: f"case {i % 500},{noisy(12):.6f}\n")


FORMATS: list[tuple[str, str, Writer]] = [
    ("hyperfine", "json", hyperfine),
    ("Google Benchmark", "json", google_benchmark),
    ("JMH", "json", jmh),
    ("Go", "txt", go),
    ("CSV", "csv", table),
]


def sample(writer: Writer, extension: str, megabytes: int) -> Path:
    path = work_folder("report") / f"{writer.__name__}-{megabytes}.{extension}"
    random.seed(1)
    with path.open("w") as out:
        writer(out, megabytes * 10**6)
    return path


def rows(megabytes: int) -> Iterator[list[object]]:
    for name, extension, writer in FORMATS:
        path = sample(writer, extension, megabytes)
        shown = timed([WHYSLOWER, "report", path])
        exported = timed([WHYSLOWER, "report", path, "--export-json", "/dev/null"])
        compared = timed([WHYSLOWER, "report", path, path])
        script = JSON_SCRIPT if extension == "json" else TEXT_SCRIPT
        peer = timed([sys.executable, "-c", script, path])
        path.unlink()
        seconds = [f"{run.seconds:.3f} s" for run in (shown, exported, compared, peer)]
        yield [name, *seconds, f"{shown.peak_mib:.0f} MiB", f"{peer.peak_mib:.0f} MiB"]


if __name__ == "__main__":
    for size_mb in sorted({1, trials(10), trials(100)}):
        print_table(
            f"Reading a result file of {size_mb} MB",
            ["Format", "Show", "Show and export JSON", "Compare two", "Python, means only"]
            + ["Peak memory", "Python's"],
            rows(size_mb),
        )
