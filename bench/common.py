"""What the benchmarks share: running whyslower and its peers, and printing Markdown tables."""

import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Iterable, Sequence

ROOT = Path(__file__).resolve().parent.parent
WHYSLOWER = os.environ.get("WHYSLOWER", str(ROOT / "build/whyslower"))
Words = Sequence[str | Path]


@dataclass
class Timed:
    seconds: float
    peak_mib: float
    status: int
    output: str

    @property
    def document(self) -> dict[str, Any]:
        return json.loads(self.output)


def trials(usual: int) -> int:
    """The usual number of trials, scaled by BENCH_SCALE."""
    return max(1, round(usual * float(os.environ.get("BENCH_SCALE", "1"))))


def work_folder(name: str) -> Path:
    """A folder for a benchmark's inputs, kept between runs."""
    folder = ROOT / "build/bench" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def need(*packages: str) -> None:
    subprocess.run([ROOT / "scripts/need", *packages], check=True)


def timed(words: Words, cwd: Path | None = None, statuses: Sequence[int] = (0,)) -> Timed:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.monotonic()
        child = subprocess.Popen(words, cwd=cwd, stdout=output, stderr=errors)
        _, wait_status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - start
        child.returncode = os.waitstatus_to_exitcode(wait_status)
        output.seek(0)
        errors.seek(0)
        if child.returncode not in statuses:
            raise RuntimeError(f"{words} gave status {child.returncode}: {errors.read()!r}")
        return Timed(seconds, usage.ru_maxrss / 1024, child.returncode, output.read().decode())


def whyslower(*words: str | Path, cwd: Path | None = None, statuses: Sequence[int] = (0,)) -> Timed:
    return timed([WHYSLOWER, *words, "--json"], cwd, statuses)


@cache
def hyperfine_path() -> str:
    """The newest hyperfine that conda-forge has."""
    prefix = subprocess.check_output([ROOT / "scripts/need-conda", "hyperfine"], text=True)
    return prefix.strip() + "/bin/hyperfine"


def hyperfine(*words: str | Path, cwd: Path | None = None) -> Timed:
    return timed([hyperfine_path(), "--style=none", "--export-json=-", *words], cwd)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as soon as it is made."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
