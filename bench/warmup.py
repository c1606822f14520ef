"""How fast and how rightly `whyslower warmup` classifies, and what it says of real runtimes."""

import json
import random
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any, Iterator

from common import ROOT, hyperfine, print_table, timed, trials, whyslower, work_folder

WORK = work_folder("warmup")
EXAMPLES = ROOT / "examples/warmup"
Row = list[object]
# PELT on each process, as in Barrett et al. (2017); it finds the change points and nothing more.
RUPTURES = """
import math, sys, numpy, ruptures
for part in open(sys.argv[1]).read().split("\\n\\n"):
    logs = numpy.log(numpy.array(part.split()[::2], float))
    ruptures.KernelCPD("linear", min_size=5).fit_predict(logs / 0.03, pen=15 * math.log(len(logs)))
"""


def conda(spec: str) -> str:
    return subprocess.check_output([ROOT / "scripts/need-conda", spec], text=True).strip()


def process(rng: random.Random, length: int, step: int = 0, bursts: int = 0) -> list[float]:
    times = [(1.3e-3 if i < step else 1e-3) * rng.lognormvariate(0, 0.03) for i in range(length)]
    for _ in range(bursts):
        start, height = rng.randrange(length), rng.uniform(1.1, 3)
        for i in range(start, min(length, start + rng.randint(1, length // 12))):
            times[i] *= height
    return times


def recording(processes: list[list[float]]) -> Path:
    path = WORK / "times.txt"
    path.write_text("\n\n".join("\n".join(f"{t * 1e3:.5f} ms" for t in p) for p in processes))
    return path


def speed() -> Iterator[Row]:
    rng = random.Random(1)
    for name, step in ("flat", 0), ("drop at 260", 260):
        for length in 3000, 30000:
            tool = [ROOT / "build/tests/classify", str(length), str(step)]
            milliseconds, shape, start = subprocess.check_output(tool, text=True).split()
            path = recording([process(rng, length, step) for _ in range(10)])
            whole = min((whyslower("warmup", "--series", path) for _ in range(3)), key=lambda r: r.seconds)
            runs = [whole]
            if length == 3000:  # ruptures is quadratic on a flat series
                runs.append(timed([f"{conda('ruptures')}/bin/python", "-c", RUPTURES, path]))
            costs = [f"{run.seconds * 1e3:.0f} ms, {run.peak_mib:.0f} MiB" for run in runs] + ["not run"]
            yield [name, length, f"{shape}, from {start}", f"{milliseconds} ms", *costs[:2]]


def accuracy() -> Iterator[Row]:
    rng, count = random.Random(2), trials(200)
    for name, step, bursts in ("drop at 260, found within 5", 260, 0), ("3 bursts, flat", 0, 3):
        for processes in 1, 3, 10:
            right = 0
            for _ in range(count):
                path = recording([process(rng, 500, step, bursts) for _ in range(processes)])
                series = whyslower("warmup", "--series", path).document["series"][0]
                shape = "warmup" if step else "flat"
                right += series["class"] == shape and abs(series["steady_from"] - step) <= 5
            yield [name, processes, f"{right} of {count}"]


def verdicts(document: dict[str, Any]) -> str:
    return ", ".join(f"{c['phase']} {c['verdict']}" for c in document["comparisons"])


def dotnet() -> Iterator[Row]:
    commands = []
    for version in 8, 9:
        runtime, folder = f"{conda(f'dotnet-sdk={version}')}/lib/dotnet/dotnet", WORK / f"net{version}"
        if not folder.exists():
            subprocess.check_output([EXAMPLES / "dotnet/build", runtime, folder])
        commands.append(f"{runtime} {folder}/prefix.dll")
    for _ in range(trials(2)):
        run = whyslower("warmup", "--threshold", "10", "--max-time", "12", *commands)
        tiers = [cause.get("tier") for cause in run.document.get("causes", [])]
        yield ["whyslower warmup", f"{verdicts(run.document)}; tier {tiers}", f"{run.seconds:.0f} s"]
    run = hyperfine("-N", *commands)
    old, new = (result["mean"] for result in run.document["results"])
    yield ["hyperfine", f"whole process {new / old - 1:+.0%}", f"{run.seconds:.0f} s"]


def labels() -> Iterator[Row]:
    for name, example in ("one loop", "twins.jl"), ("tables near the cache's size", "tables.jl"):
        run = whyslower("warmup", "--max-time", "20", f"{conda('julia')}/bin/julia {EXAMPLES / example}")
        code = json.dumps([function["status"] for function in run.document["functions"]])
        causes = json.dumps([cause["kind"] for cause in run.document.get("causes", [])])
        yield [f"Julia, {name}", f"{verdicts(run.document)}; code {code}; causes {causes}"]

    script = WORK / "luck.awk"
    script.write_text("""BEGIN { srand(seed); luck = rand() < 0.5 ? 1.1 : 1 / 1.1
        for (i = 0; i < 30; i++) printf "a: %f ms\\nb: %f ms\\n", 2 + rand() / 50, (2 + rand() / 50) * luck }""")
    command = f"awk -v seed=$(od -An -N3 -tu4 /dev/urandom | tr -d ' ') -f {script}"
    said = Counter(
        whyslower("warmup", "--max-time", "0.5", command).document["comparisons"][1]["verdict"]
        for _ in range(trials(200))
    )
    yield ["labels a random 10% apart", ", ".join(f"{n} {word}" for word, n in said.most_common())]


print_table(
    "Classifying ten processes",
    ["Series", "Iterations", "Result", "Classifying", "Whole command", "ruptures"],
    speed(),
)
print_table("Simulated series of 500 iterations", ["Case", "Processes", "Right"], accuracy())
print_table(".NET 8 against .NET 9", ["Tool", "Answer", "Time"], dotnet())
print_table("Two functions in one process", ["Program", "Answer"], labels())
