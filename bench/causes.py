"""Does the bare command name the one function in which a 5% slowdown was planted?"""

import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from common import ROOT, need, print_table, timed, trials, whyslower, work_folder

FOLDER = work_folder("causes")
SLOWDOWN = 0.05
PEER_RUNS = 10

# The header that holds each function, and how hot the function is before the planting.
HOTTEST = ("stbi_zlib_compress", "stb_image_write.h", "the hottest, about 35%")
COLD = ("stbi__YCbCr_to_RGB_simd", "stb_image.h", "about 1%")
Target = tuple[str, str, str]


def build(target: Target, spins: int, name: str, rounds: int) -> Path:
    """Builds pictures.c with a chain of `spins` multiplications at the start of the function."""
    function, header, _ = target
    headers = FOLDER / "include/stb"
    shutil.copytree("/usr/include/stb", headers, dirs_exist_ok=True)
    delay = (
        f"for (unsigned long n = 0, x = 3; n < {spins}; n++) "
        '{ x *= x; __asm__ volatile("" : "+r"(x)); }'
    )
    text, count = re.subn(
        rf"^(.* {function}\(.*\)\n\{{)",
        lambda match: f"__attribute__((noinline)) {match[1]} {delay if spins else ''}",
        (headers / header).read_text(),
        flags=re.MULTILINE,
    )
    assert count == 1, f"{function} is not defined once in {header}"
    (headers / header).write_text(text)
    source, program = ROOT / "bench/programs/pictures.c", FOLDER / name
    repeated = FOLDER / "repeated.c"
    repeated.write_text(
        f'#define main once\n#include "{source}"\n#undef main\n'
        f"int main(void) {{ for (int i = 0; i < {rounds}; i++) if (once()) return 1; }}\n"
    )
    timed(["cc", "-O2", "-g", "-I", headers.parent, repeated, "-lm", "-o", program])
    return program


def measured_slowdown(old: Path, new: Path) -> float:
    result = whyslower("compare", "--precision", "0.5", "--max-time", "5", old, new)
    return float(result.document["comparisons"][0]["ratio"]) - 1


def plant(target: Target, spins: int, rounds: int) -> tuple[Path, Path, float]:
    """Both sides, and their measured difference. `spins` is a guess at a large slowdown."""
    old = build(target, 0, f"{target[0]}.{rounds}.old", rounds)
    probe = measured_slowdown(build(target, 0, "plain", 1), build(target, spins, "probe", 1))
    assert probe > 0, "the machine is too noisy to size the slowdown"
    new = build(target, round(spins * SLOWDOWN / probe), f"{target[0]}.{rounds}.new", rounds)
    return old, new, measured_slowdown(old, new)


def our_trial(old: Path, new: Path, function: str, profiler: str) -> tuple[bool, float]:
    result = whyslower("--profiler", profiler, old, new)
    causes = result.document["causes"]
    return bool(causes) and causes[0]["subject"] == function, result.seconds


def peer_trial(old: Path, new: Path, function: str) -> tuple[bool, float]:
    """perf record on ten runs of each side, then the first row of perf diff."""
    start = time.monotonic()
    for side, program in (("old", old), ("new", new)):
        copy = FOLDER / side / "pictures"  # perf diff pairs files by name
        copy.parent.mkdir(exist_ok=True)
        shutil.copy(program, copy)
        loop = f'for i in $(seq {PEER_RUNS}); do "$0"; done'
        timed(["perf", "record", "-q", "-N", "-o", f"{side}.data", "sh", "-c", loop, copy], FOLDER)
    table = timed(["perf", "diff", "-s", "symbol", "old.data", "new.data"], FOLDER).output
    gains = re.findall(r"\+([\d.]+)% +\[.\] (\S+)", table)
    first = max(gains, key=lambda gain: float(gain[0]), default=("0", ""))[1]
    return first == function, time.monotonic() - start


def summary(results: list[tuple[bool, float]]) -> list[str]:
    seconds = [time_s for _, time_s in results]
    right = sum(first and time_s <= 20 for first, time_s in results)
    median_s = statistics.median(seconds)
    return [f"{right} of {len(results)}", f"{median_s:.1f} s", f"{max(seconds):.1f} s"]


def perf_works() -> bool:
    words = ["perf", "record", "-q", "-N", "-o", "probe.data", "true"]
    return subprocess.run(words, cwd=FOLDER, capture_output=True).returncode == 0


def planted_rows(target: Target, spins: int, rounds: int, profilers: list[str]) -> list[list[str]]:
    old, new, slowdown = plant(target, spins, rounds)
    function, _, heat = target
    case = [f"`{function}` ({heat}), {rounds}× the work", f"{100 * slowdown:.1f}%"]
    count = 20 if rounds == 1 else 5
    rows = []
    for profiler in profilers:
        results = [our_trial(old, new, function, profiler) for _ in range(trials(count))]
        rows.append([*case, f"whyslower, {profiler} sampler", *summary(results)])
    if perf_works():
        results = [peer_trial(old, new, function) for _ in range(trials(3))]
        rows.append([*case, "perf record, perf diff (no verdict, no interval)", *summary(results)])
    return rows


def identical_row() -> list[str]:
    old = FOLDER / f"{COLD[0]}.1.old"
    kinds = []
    for _ in range(trials(6)):
        copy = FOLDER / "copy"
        copy.unlink(missing_ok=True)
        shutil.copy(old, copy)
        causes = whyslower("--threshold", "5", "--max-time", "10", old, copy).document["causes"]
        kinds.append({cause["kind"] for cause in causes})
    blamed = sum(bool(found - {"placement"}) for found in kinds)
    return [str(len(kinds)), str(blamed), str(sum("placement" in found for found in kinds))]


def main() -> None:
    need("libstb-dev", "linux-perf")
    cases = [
        (COLD, 20_000, 1, ["auto", "ptrace"]),
        (HOTTEST, 10_000_000, 1, ["auto"]),
        (COLD, 20_000, 10, ["auto"]),
    ]
    print_table(
        "A 5% slowdown planted in one function of the stb image libraries",
        ["Function", "Slowdown", "Tool", "Ranked first within 20 s", "Median time", "Longest"],
        (row for case in cases for row in planted_rows(*case)),
    )
    print_table(
        "Identical copies under the bare command",
        ["Trials", "Given a cause in the program", "Told apart by placement alone"],
        [identical_row()],
    )


if __name__ == "__main__":
    main()
