"""Measure the gate against the floor: a process that only reads, hashes and parses the same files.

    python tests/benchmark.py                  native files, at 1,000 and 100,000 cases
    python tests/benchmark.py formats [NAME]   the other formats, at 20,000 cases
    python tests/benchmark.py growth [AXIS]    ten times the work, along each axis
    python tests/benchmark.py refusals         input past a limit
    python tests/benchmark.py million          1,000,000 cases (needs minutes, and 5 GB of memory)

If `evalarc` is on the PATH, `formats` measures it too. Each figure is the best of several whole
processes, which take turns. Unix only.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import workloads

GATE = Path(__file__).resolve().parents[1] / "eval_report.py"
PYTHON = [sys.executable, "-I", "-S"]
EVALARC_READS = ("junit", "promptfoo", "inspect")
FLOOR = """
import hashlib, io, sys
kept = []
for path in sys.argv[1:]:
    data = open(path, "rb").read()
    if path.endswith(".csv"):
        import csv
        parsed = list(csv.DictReader(io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")))
    elif path.endswith(".xml"):
        from xml.etree import ElementTree
        parsed = ElementTree.fromstring(data)
    else:
        import json
        is_lines = path.endswith(".jsonl")
        parsed = list(map(json.loads, data.splitlines())) if is_lines else json.loads(data)
    kept.append((hashlib.sha256(data).hexdigest(), parsed))
"""
# A child's peak memory starts at its parent's, so a small process of its own starts and meters it.
METER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], {}, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(command, codes=(0, 1)):
    """The CPU time and the peak memory of one process; None if it has another exit code."""
    metered = [*PYTHON, "-c", METER, *map(str, command)]
    code, seconds, peak = subprocess.check_output(metered).split()
    if int(code) not in codes:
        return None
    return Cost(float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3))


def measure(make, rounds, others=(), refused=False, **sizes):
    """The best Cost of the gate and of the other programs, by name, and the page's megabytes."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        arguments = make(folder, **sizes)
        files = [word for word in arguments if isinstance(word, Path)]
        commands = {
            "floor": [*PYTHON, "-c", FLOOR, *files],
            "evalarc": [shutil.which("evalarc"), "diff", *files, "--output", folder / "out"],
            "gate": [*PYTHON, GATE, *arguments, "--out-dir", folder / "out"],
        }
        costs = {program: [] for program in (*others, "gate")}
        for _ in range(rounds):
            for program, found in costs.items():
                shutil.rmtree(folder / "out", ignore_errors=True)
                codes = [2] if refused and program == "gate" else [0, 1]
                found.append(cost(commands[program], codes))
        if None in costs["gate"]:
            sys.exit("the gate gave a verdict" if refused else "the gate gave no verdict")
        best = {program: min(found) for program, found in costs.items() if None not in found}
        return best, 0 if refused else (folder / "out" / "report.html").stat().st_size / 1e6


def against_the_floor(title, make, rounds, others=(), **sizes):
    best, page = measure(make, rounds, ["floor", *others], **sizes)
    floor = best.pop("floor")
    print(f"{title}: floor {floor.seconds:.2f} s, {floor.megabytes:.0f} MB; page {page:.1f} MB")
    for program, own in best.items():
        print(
            f"  {program}: {own.seconds:.2f} s ({own.seconds / floor.seconds:.2f} x), "
            f"{own.megabytes:.0f} MB ({own.megabytes / floor.megabytes:.2f} x)",
            flush=True,
        )


def native():
    against_the_floor("1,000 cases", workloads.native, rounds=30, cases=1_000)
    against_the_floor("100,000 cases", workloads.native, rounds=12, cases=100_000)


def formats(*names):
    for name in names or workloads.WRITERS:
        others = ["evalarc"] if name in EVALARC_READS and shutil.which("evalarc") else []
        rounds = 12 if name in ("csv", "json-rows", "junit") else 3
        against_the_floor(name, workloads.other_format, rounds, others, cases=20_000, name=name)


def million():
    against_the_floor("native", workloads.native, rounds=2, cases=1_000_000)
    against_the_floor("csv", workloads.other_format, rounds=2, cases=1_000_000, name="csv")


def refusals():
    for make, sizes in (
        (workloads.sparse_rows, {"rows": 50_000, "keys": 4_900}),
        (workloads.blank_ids, {"rows": 16_000}),
        (workloads.many_cases, {"cases": 1_000_001}),
        (workloads.many_rows, {"rows": 1_000_001}),
    ):
        against_the_floor(f"{make.__name__} {sizes}", make, rounds=3, refused=True, **sizes)


# Each axis: its maker, the sizes that stay, and those that grow tenfold.
AXES = {
    "cases with 3 scores": (workloads.native, {"scores": 3}, {"cases": 10_000}),
    "trials": (workloads.native, {"cases": 2_000}, {"trials": 5}),
    "slices, one a case": (workloads.native, {}, {"cases": 10_000, "slices": 10_000}),
    "shards of 100 cases": (workloads.native, {}, {"cases": 10_000, "shards": 100}),
    "cases and patterns": (workloads.patterns, {}, {"cases": 3_000}),
    "CSV rows": (workloads.other_format, {"name": "csv"}, {"cases": 20_000}),
    "columns": (workloads.other_format, {"name": "csv", "cases": 2_000}, {"scores": 20}),
    "doubtful columns and gated scores": (workloads.doubtful, {"cases": 1_000}, {"columns": 10}),
    "repeats": (workloads.repeats, {"cases": 2_000}, {"files": 5}),
    "reruns": (workloads.reruns, {"cases": 2_000}, {"files": 10}),
    "changed answers": (workloads.changed_answers, {"length": 3_000}, {"cases": 40}),
    "length of an answer": (workloads.changed_answers, {"cases": 1}, {"length": 50_000}),
}


def growth(start=""):
    for axis, (make, fixed, growing) in AXES.items():
        if not axis.startswith(start):
            continue
        grown = {key: 10 * size for key, size in growing.items()}
        small, large = (measure(make, 2, **fixed, **sizes)[0]["gate"] for sizes in (growing, grown))
        ratio = large.seconds / small.seconds
        print(f"{axis}, {grown}: {large.seconds:.2f} s, {ratio:.1f} x a tenth of it", flush=True)


if __name__ == "__main__":
    mode, *words = sys.argv[1:] or ["native"]
    modes = {each.__name__: each for each in (native, formats, growth, refusals, million)}
    modes[mode](*words)
