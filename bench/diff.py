"""`whyslower diff`: link orders, single mutations, and two large compilers against objdump."""

import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Iterator

from common import ROOT, WHYSLOWER, need, print_table, timed, trials, whyslower, work_folder

sys.path.append(str(ROOT / "tests/support"))
from mutants import Program, link, output_of  # noqa: E402

WORK = work_folder("diff")
Row = tuple[object, ...]


def stripped(path: Path) -> Path:
    copy = path.with_suffix(".stripped")
    subprocess.run(["strip", path, "-o", copy], check=True)
    return copy


def changed_names(old: Path, new: Path) -> list[str]:
    functions = whyslower("diff", old, new).document["functions"]
    return [each["name"] for each in functions if each["status"] not in ("identical", "moved")]


def link_orders() -> Iterator[Row]:
    count = trials(10)
    for title, *flags in ("GNU ld",), ("GNU ld, -no-pie", "-no-pie"), ("lld", "-fuse-ld=lld"):
        named = nameless = 0
        for seed in range(count):
            link(WORK / "a", 2 * seed, *flags)
            link(WORK / "b", 2 * seed + 1, *flags)
            named += len(changed_names(WORK / "a", WORK / "b"))
            nameless += len(changed_names(stripped(WORK / "a"), stripped(WORK / "b")))
        yield title, count, named, nameless


def mutations() -> Iterator[Row]:
    """Each mutant is compared with another link order of the original."""
    old, new, mutant = WORK / "old", WORK / "new", WORK / "mutant"
    link(old, 1)
    link(new, 2)
    program = Program(new)
    symbols = (line.split() for line in output_of("nm", "--defined-only", new).splitlines())
    nameless = {name: f"sub_{int(address, 16):x}" for address, _, name in symbols}
    old_stripped = stripped(old)
    tried, found, found_stripped = Counter[str](), Counter[str](), Counter[str]()
    for mutation in program.choose(trials(100), seed=1):
        program.write(mutant, [mutation])
        tried[mutation.kind] += 1
        found[mutation.kind] += mutation.function in changed_names(old, mutant)
        found_stripped[mutation.kind] += nameless[mutation.function] in changed_names(
            old_stripped, stripped(mutant)
        )
    for kind in tried:
        yield kind, tried[kind], found[kind], found_stripped[kind]
    yield "all", tried.total(), found.total(), found_stripped.total()


def race(title: str, old: str | Path, new: str | Path) -> Row:
    ours = min((timed([WHYSLOWER, "diff", old, new]) for _ in range(3)), key=lambda t: t.seconds)
    pipeline = 'diff <(objdump -d "$0") <(objdump -d "$1") >/dev/null'
    peer = timed(["bash", "-c", pipeline, old, new], statuses=(1,))
    return (
        title,
        f"{ours.seconds:.2f} s",
        f"{ours.peak_mib:.0f} MiB",
        f"{peer.seconds:.1f} s",
        f"{peer.peak_mib:.0f} MiB",
        f"{peer.seconds / ours.seconds:.0f}×",
    )


def speed() -> Iterator[Row]:
    yield race("SQLite, two link orders", WORK / "a", WORK / "b")
    old, new = (output_of(f"gcc-{n}", "-print-prog-name=cc1").strip() for n in (11, 12))
    yield race("cc1 of GCC 11 and 12", old, new)


need("gcc-11", "gcc-12", "lld", "libsqlite3-dev")
print_table(
    "diff: functions wrongly called changed between link orders of SQLite",
    ["Linker", "Pairs", "With symbols", "Stripped"],
    link_orders(),
)
print_table(
    "diff: speed",
    ["Files", "whyslower", "Memory", "objdump and diff", "Memory", "Faster by"],
    speed(),
)
# Last, because a child's peak memory includes this script's.
print_table(
    "diff: single mutations of SQLite that are reported in their function",
    ["Mutation", "Tried", "With symbols", "Stripped"],
    mutations(),
)
