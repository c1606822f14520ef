"""Is a padding-only edit called layout, and 5% more work code, on code that is not rigged?"""

import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, Iterator

from common import ROOT, hyperfine, need, print_table, timed, trials, whyslower, work_folder

FOLDER = work_folder("layout")
PADDINGS = (16, 32, 48, 64)
ROUNDS = 100
RUN = ("--run", "./program")


@dataclass
class Program:
    name: str
    source: str
    libraries: str

    @property
    def build(self) -> str:
        return f"cc -O2 $(cat settings) {self.source} {self.libraries} -o program"

    def side(self, padding: int, rounds: int) -> Path:
        folder = FOLDER / f"{Path(self.source).stem}-{padding}-{rounds}"
        folder.mkdir(exist_ok=True)
        shutil.copy(ROOT / "bench/layout" / self.source, folder)
        (folder / "settings").write_text(f"-DPADDING={padding} -DROUNDS={rounds}\n")
        return folder


def best_and_worst_padding(program: Program) -> tuple[int, int, str]:
    """Which offsets hurt, if any, depends on the processor. Also gives the right answer for the two."""
    sides = [program.side(padding, ROUNDS) for padding in PADDINGS]
    document = whyslower("compare", "-r", "30", "--build", program.build, *RUN, *sides).document
    ratios = [result.get("ratio", 1) for result in document["results"]]
    truth = "layout" if max(ratios) / min(ratios) > 1.01 else "same"
    return PADDINGS[ratios.index(min(ratios))], PADDINGS[ratios.index(max(ratios))], truth


def answer(document: dict[str, Any]) -> str:
    """The kind with most of the difference; the verdict itself if there is no difference."""
    shares: Counter[str] = Counter()
    for cause in document["causes"]:
        shares[cause["kind"]] += cause["share"]
    return shares.most_common(1)[0][0] if shares else document["comparisons"][0]["verdict"]


def peer(program: Program, old: Path, new: Path) -> str:
    for side in old, new:
        timed(["sh", "-c", program.build], cwd=side)
    run = hyperfine("-N", old / "program", new / "program")
    for side in old, new:
        (side / "program").unlink()
    before, after = (result["mean"] for result in run.document["results"])
    return f"{after / before - 1:+.1%} in {run.seconds:.1f} s, no cause"


def row(program: Program, edit: str, truth: str, old: Path, new: Path,
        count: int = 10) -> list[object]:
    runs = [whyslower("--build", program.build, *RUN, old, new) for _ in range(trials(count))]
    answers = Counter(answer(run.document) for run in runs)
    change = median(run.document["comparisons"][0]["ratio"] for run in runs) - 1
    seconds = [run.seconds for run in runs]
    return [
        program.name,
        edit,
        f"{change:+.1%}",
        f"{answers[truth]} of {len(runs)} `{truth}`",
        ", ".join(f"{count} `{kind}`" for kind, count in answers.items() if kind != truth) or "none",
        f"{median(seconds):.1f} s",
        f"{max(seconds):.1f} s",
        peer(program, old, new),
    ]


def rows() -> Iterator[list[object]]:
    for program in (
        Program("Tight loop", "loop.c", ""),
        Program("Static Lua", "lua_main.c", "-l:liblua5.4.a -lm"),
    ):
        best, worst, truth = best_and_worst_padding(program)
        old = program.side(best, ROUNDS)
        yield row(program, "padding only", truth, old, program.side(worst, ROUNDS))
        yield row(program, "5% more work", "code", old, program.side(best, ROUNDS + 5))
    yield row(program, "5% more of ten times the work", "code", program.side(best, 10 * ROUNDS),
              program.side(best, 10 * ROUNDS + 50), 2)


if __name__ == "__main__":
    need("liblua5.4-dev")
    print_table(
        "Layout or code",
        ["Program", "Edit", "As built", "Right", "Other answers", "Median", "Longest", "hyperfine"],
        rows(),
    )
