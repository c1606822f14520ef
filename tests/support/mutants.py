"""Links Debian's static SQLite in random orders, and makes single changes to the result.

Instructions and data are found with binutils, so nothing here rests on whyslower's own decoding.
usage: mutants.py link OUTPUT SEED [FLAG...]
       mutants.py mutate INPUT OUTPUT COUNT SEED    prints the function behind each change
"""

import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

MAIN = """#include <sqlite3.h>
int main(int argc, char **argv)
{
    sqlite3 *db;
    sqlite3_open(":memory:", &db);
    return sqlite3_exec(db, argv[argc - 1], 0, 0, 0);
}
"""


@dataclass
class Mutation:
    kind: str
    function: str
    address: int
    replacement: bytes


def output_of(*words: str | Path, cwd: Path | None = None) -> str:
    return subprocess.check_output(words, text=True, cwd=cwd)


def link(output: Path, seed: int, *flags: str) -> None:
    objects = output.parent / "sqlite-objects"
    if not (objects / "driver.o").exists():
        objects.mkdir(exist_ok=True)
        output_of("ar", "x", output_of("gcc", "-print-file-name=libsqlite3.a").strip(), cwd=objects)
        (objects / "driver.c").write_text(MAIN)
        output_of("gcc", "-O2", "-c", "driver.c", cwd=objects)
    order = sorted(objects.glob("*.o"))
    random.Random(seed).shuffle(order)
    output_of("gcc", *flags, *order, "-lm", "-o", output)


class Program:
    """An x86-64 executable, and every change that could be made to it."""

    def __init__(self, path: Path) -> None:
        self.bytes = path.read_bytes()
        rows = re.findall(r" (\S+) +PROGBITS +(\w+) (\w+) (\w+)", output_of("readelf", "-SW", path))
        self.sections = {name: [int(field, 16) for field in fields] for name, *fields in rows}
        rows = re.findall(r"^(\w+) (\w+) [rR] ", output_of("nm", "-S", path), re.MULTILINE)
        self.tables = {int(address, 16): int(size, 16) for address, size in rows}
        self.mutations: dict[str, list[Mutation]] = defaultdict(list)
        listing = output_of("objdump", "-d", "-j", ".text", "--insn-width=16", path)
        functions = re.findall(r"^\w+ <(.+)>:\n((?: .*\n)+)", listing, re.MULTILINE)
        uses = Counter(name.split(".")[0] for name, _ in functions)
        for name, body in functions:
            if uses[name.split(".")[0]] > 1 or "." in name:
                continue
            lines = re.findall(r" (\w+):\t([\w ]+)\t(.*)", body)
            for address, code, text in lines:
                for kind, at, new in self.changes(int(address, 16), bytes.fromhex(code), text):
                    self.mutations[kind].append(Mutation(kind, name, at, new))
            self.add_retargets(name, lines)

    def offset(self, address: int) -> int:
        return next(
            offset + address - start
            for start, offset, size in self.sections.values()
            if start <= address < start + size
        )

    def flip(self, kind: str, address: int, bits: int) -> tuple[str, int, bytes]:
        return kind, address, bytes([self.bytes[self.offset(address)] ^ bits])

    def changes(self, address: int, code: bytes, text: str) -> Iterator[tuple[str, int, bytes]]:
        last = address + len(code) - 1
        if re.match(r"(add|sub|cmp|and|sh[lr]|mov)\w* +\$0x", text):
            yield self.flip("immediate", last, 1)
        elif re.match(r"(mov|add|xor|test) +%\w+,%\w+$", text):
            yield self.flip("register", last, 8)
        elif re.match(r"mov +0x\w+\(%r(?!ip)\w+\),", text) and len(code) == 4:
            yield self.flip("field offset", last, 8)
        elif 0x70 <= code[0] <= 0x7F:
            yield self.flip("condition", address, 1)
        if "(%rip)" in text:
            yield from self.data_changes(address + len(code), text)

    def data_changes(self, end: int, text: str) -> Iterator[tuple[str, int, bytes]]:
        target = int(text.split("# ")[1].split()[0], 16)
        start, _, size = self.sections[".rodata"]
        if not start <= target < start + size:
            if text.startswith("mov ") and "$" not in text:
                yield self.flip("variable", end - 4, 8)
        elif "xmm" in text:
            yield self.flip("floating constant", target + 3, 1)
        elif text.startswith("lea") and target in self.tables:
            yield self.flip("table entry", target + self.tables[target] - 1, 1)
        elif text.startswith("lea"):
            data = self.bytes[self.offset(target) :][:400]
            if string := re.match(rb"[ -~]{3,}\0", data):
                yield self.flip("string", target + string.end() - 2, 1)
            elif data[3] == data[7] == 0xFF and data[:4] != data[4:8]:
                yield "jump table", target, data[4:8]

    def add_retargets(self, name: str, lines: list[tuple[str, str, str]]) -> None:
        """Sends a call or a jump to where the one before it goes."""
        for kind, opcode in ("callee", "e8 "), ("jump target", "e9 "):
            found = [
                (int(address, 16), int(text.split()[1], 16))
                for address, code, text in lines
                if code.startswith(opcode)
            ]
            for (_, other), (address, target) in zip(found, found[1:]):
                if other != target:
                    distance = (other - address - 5).to_bytes(4, "little", signed=True)
                    self.mutations[kind].append(Mutation(kind, name, address + 1, distance))

    def choose(self, count: int, seed: int) -> list[Mutation]:
        """Of every kind in turn, each in a function of its own while that kind has any left."""
        rng = random.Random(seed)
        kinds = sorted(self.mutations)
        chosen: list[Mutation] = []
        for turn in range(count):
            pool = self.mutations[kinds[turn % len(kinds)]]
            used = {each.function for each in chosen}
            chosen.append(rng.choice([each for each in pool if each.function not in used] or pool))
        return chosen

    def write(self, path: Path, mutations: list[Mutation]) -> None:
        changed = bytearray(self.bytes)
        for mutation in mutations:
            at = self.offset(mutation.address)
            changed[at : at + len(mutation.replacement)] = mutation.replacement
        path.write_bytes(changed)


def main(command: str, *words: str) -> None:
    if command == "link":
        link(Path(words[0]).absolute(), int(words[1]), *words[2:])
        return
    program = Program(Path(words[0]))
    mutations = program.choose(int(words[2]), int(words[3]))
    program.write(Path(words[1]), mutations)
    print(*(mutation.function for mutation in mutations), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
