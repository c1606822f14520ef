"""`whyslower diff`: link orders, single mutations, and large compilers against objdump."""

import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Iterator

from common import ROOT, WHYSLOWER, need, print_table, timed, trials, whyslower, work_folder

sys.path.append(str(ROOT / "tests/support"))
from mutants import Mutation, Program, link, output_of  # noqa: E402

WORK = work_folder("diff")
Row = tuple[object, ...]
CPP = """#include <iostream>
#include <regex>
int main(int, char **words) { std::cout << std::regex_match(words[2], std::regex(words[1])); }
"""
RUST = """fn main() {
    let mut counts = std::collections::BTreeMap::new();
    for word in std::fs::read_to_string("words").unwrap().split_whitespace() {
        *counts.entry(word.to_uppercase()).or_insert(0.0) += word.parse().unwrap_or(1.0);
    }
    println!("{counts:?}");
}
"""


def stripped(path: Path) -> Path:
    copy = path.with_suffix(".stripped")
    subprocess.run(["strip", path, "-o", copy], check=True)
    return copy


def changed_names(old: Path, new: Path) -> list[str]:
    functions = whyslower("diff", old, new).document["functions"]
    return [each["name"] for each in functions if each["status"] not in ("identical", "moved")]


def findings(old: Path, new: Path) -> set[str]:
    document = whyslower("diff", old, new).document
    return {str(each) for each in document["functions"] if "change" in each} | set(
        map(str, document["data"])
    )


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


def shuffled(command: list[str | Path], prefix: str, seed: int) -> Path:
    """Links with all sections in a random order. `prefix` passes an option to the C compiler."""
    output = WORK / f"{Path(command[0]).name}-{seed % 2}"
    options = "-fuse-ld=lld", f"-Wl,--shuffle-sections=*={seed + 1}"
    subprocess.run([*command, *(prefix + each for each in options), "-o", output], check=True)
    return output


def section_orders() -> Iterator[Row]:
    (WORK / "words.cc").write_text(CPP)
    (WORK / "words.rs").write_text(RUST)
    subprocess.run(["g++", "-O2", "-c", "words.cc"], cwd=WORK, check=True)
    count = trials(5)
    programs: list[tuple[str, list[str | Path], str]] = [
        ("C++, static libstdc++", ["g++", WORK / "words.o", "-static-libstdc++"], ""),
        ("Rust", ["rustc", "-O", WORK / "words.rs"], "-Clink-arg="),
    ]
    for title, command, prefix in programs:
        named = nameless = 0
        for seed in range(count):
            old, new = (shuffled(command, prefix, 2 * seed + side) for side in (0, 1))
            named += len(changed_names(old, new))
            nameless += len(changed_names(stripped(old), stripped(new)))
        yield title, len(whyslower("diff", old, new).document["functions"]), count, named, nameless


def data_mutations() -> Iterator[Row]:
    """One byte of data is changed, in another link order."""
    old, new, mutant = WORK / "old", WORK / "new", WORK / "mutant"
    program, rng = Program(new), random.Random(1)
    relocations = output_of("readelf", "-rW", new).splitlines()
    pointers = {int(line.split()[0], 16) for line in relocations if " R_" in line}
    old_stripped = stripped(old)
    unchanged = findings(old, new), findings(old_stripped, stripped(new))
    for name in ".rodata", ".data.rel.ro", ".data":
        start, offset, size = program.sections[name]
        used = [
            start + at
            for at in range(size)
            if program.bytes[offset + at] and (start + at) // 8 * 8 not in pointers
        ]
        count, named, nameless = trials(30), 0, 0
        for address in rng.sample(used, count):
            _, _, flipped = program.flip(name, address, 1)
            program.write(mutant, [Mutation(name, "", address, flipped)])
            named += bool(findings(old, mutant) - unchanged[0])
            nameless += bool(findings(old_stripped, stripped(mutant)) - unchanged[1])
        yield name, count, named, nameless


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
    yield race("ls and dir", "/bin/ls", "/bin/dir")
    yield race("SQLite, two link orders", WORK / "a", WORK / "b")
    old, new = (output_of(f"gcc-{n}", "-print-prog-name=cc1").strip() for n in (11, 12))
    yield race("cc1 of GCC 11 and 12, over ten times the size", old, new)


need("g++", "gcc-11", "gcc-12", "lld", "libsqlite3-dev", *([] if shutil.which("rustc") else ["rustc"]))
print_table(
    "diff: functions wrongly called changed between link orders of SQLite",
    ["Linker", "Pairs", "With symbols", "Stripped"],
    link_orders(),
)
print_table(
    "diff: functions wrongly called changed between orders of all sections",
    ["Program", "Functions", "Pairs", "With symbols", "Stripped"],
    section_orders(),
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
print_table(
    "diff: single changed bytes of SQLite's data that are reported",
    ["Section", "Tried", "With symbols", "Stripped"],
    data_mutations(),
)
