"""How long `pgo check`, `pgo repair` and `bundle` take, and what measuring through --via costs."""

import json
import random
import shutil
import subprocess
from pathlib import Path
from typing import Iterator

from common import WHYSLOWER, Timed, hyperfine, print_table, timed, trials, whyslower, work_folder

UNITS, FUNCTIONS_IN_UNIT = 10, 100
FUNCTION = """
long f{unit}_{n}(int count)
{{
    long *cells = take(count), sum = 0;
    if (!cells)
        return -1;
    touch();
    for (int i = 0; i < count; i++)
        if ((i + {n}) % 7 == 0)
            sum += cells[i];
    return sum;
}}
"""


def write_sources(folder: Path) -> None:
    for unit in range(UNITS):
        bodies = [FUNCTION.format(unit=unit, n=n) for n in range(FUNCTIONS_IN_UNIT)]
        head = "long *take(int) ATTRIBUTE;\nvoid touch(void);\n"
        (folder / f"unit{unit}.c").write_text(head + "".join(bodies))
    names = [f"f{unit}_{n}" for unit in range(UNITS) for n in range(FUNCTIONS_IN_UNIT)]
    (folder / "driver.c").write_text(
        "long cells[99];\nlong *take(int n) { return cells; }\nvoid touch(void) {}\n"
        + "".join(f"long {name}(int);\n" for name in names)
        + "int main(void) {"
        + "".join(f"{name}(99);\n" for name in names)
        + "}\n"
    )


def build(folder: Path, attribute: str) -> None:
    """A thousand functions, compiled and trained."""
    if (folder / "unit0.gcda").exists():
        return
    folder.mkdir(exist_ok=True)
    write_sources(folder)
    script = f"""gcc -O2 -fprofile-generate -ftest-coverage '-DATTRIBUTE={attribute}' -c unit*.c
        gcc -c driver.c && gcc -fprofile-generate *.o -o train && ./train"""
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True)


def replicate(source: Path, copies: int, pattern: str) -> Path:
    folder = source.with_name(f"{source.name}-{copies}")
    for copy in range(copies):
        (folder / str(copy)).mkdir(parents=True, exist_ok=True)
        for file in source.glob(pattern):
            shutil.copy(file, folder / str(copy))
    return folder


def fastest(runs: list[Timed]) -> str:
    best = min(runs, key=lambda run: run.seconds)
    return f"{best.seconds:.3f} s"


def doctor_rows() -> Iterator[list[object]]:
    work = work_folder("pgo")
    build(work / "sender", "")
    build(work / "receiver", "__attribute__((malloc))")
    for copies in (1, 10, 100):
        sender = replicate(work / "sender", copies, "*.gc??")
        receiver = replicate(work / "receiver", copies, "*.gcno")
        sides: list[str | Path] = ["--profile", sender, "--notes", receiver]
        count = range(trials(3))
        fitting = [whyslower("pgo", "check", *sides[:3], sender) for _ in count]
        misfit = [whyslower("pgo", "check", *sides) for _ in count]
        shutil.rmtree(work / "repaired", ignore_errors=True)
        repair = whyslower("pgo", "repair", *sides, "-o", work / "repaired")
        after = whyslower("pgo", "check", "--profile", work / "repaired", "--notes", receiver)
        files = [*sender.glob("*/*"), *receiver.glob("*/*")]
        yield [
            f"{misfit[0].document['checked']['functions']:,}",
            fastest(fitting),
            fastest(misfit),
            f"{len(misfit[0].document['findings']):,}",
            fastest([repair]),
            len(after.document["findings"]),
            fastest([timed(["gcov-dump", "-l", *files]) for _ in count]),
        ]


def bundle_rows() -> Iterator[list[object]]:
    work = work_folder("pgo")
    saved, bundle, archive = work / "result.json", work / "bundle.tar.gz", work / "plain.tar.gz"
    document = whyslower("compare", "-r", "3", "true", "true").document
    for runs in (1_000, 10_000, 100_000):
        for result in document["results"]:
            result["times"] = [random.randrange(10**7, 2 * 10**7) / 1e9 for _ in range(runs)]
        saved.write_text(json.dumps(document, indent=2))
        count = range(trials(3))
        yield [
            f"{runs:,}",
            fastest([whyslower("bundle", saved, "-o", bundle) for _ in count]),
            fastest([timed(["tar", "-C", work, "-czf", archive, saved.name]) for _ in count]),
            f"{bundle.stat().st_size / archive.stat().st_size:.2f}",
            fastest([timed([WHYSLOWER, "report", bundle]) for _ in count]),
        ]


def remote_rows() -> Iterator[list[object]]:
    for runs in (10, trials(1000)):
        words = ["-r", str(runs), "-N", "true", "true"]
        yield [
            runs,
            fastest([whyslower("compare", *words)]),
            fastest([whyslower("compare", "--via", "env", *words)]),
            fastest([hyperfine(*words)]),
        ]


print_table(
    "The profile doctor (1,000 compiled functions, copied into 1, 10 and 100 folders)",
    ["Functions", "check, all fit", "check, none fits", "Findings", "repair", "Findings left",
     "gcov-dump -l, which only prints them"],
    doctor_rows(),
)
print_table(
    "Bundles",
    ["Pairs", "bundle", "tar -czf, which leaves everything in", "Size against tar's", "report"],
    bundle_rows(),
)
print_table(
    "The cost of --via, without a network",
    ["Pairs of `true`", "Here", "--via env", "hyperfine, here"],
    remote_rows(),
)
