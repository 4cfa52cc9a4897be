"""Measure the gate against the floor: a process that only reads, hashes and parses the same files.

    python tests/benchmark.py            the headline ratios, at 1,000 and 100,000 cases
    python tests/benchmark.py growth     ten times the work, along each axis
    python tests/benchmark.py million    1,000,000 cases (needs about 3 GB of memory and minutes)

Runs are seeded. Each figure is the best of several whole processes under -I -S, gate and floor in turn. Unix only.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

GATE = str(Path(__file__).resolve().parents[1] / "eval_report.py")
FLOOR = """
import hashlib, json, sys
kept = []
for path in sys.argv[1:]:
    data = open(path, "rb").read()
    kept.append((hashlib.sha256(data).hexdigest(), json.loads(data)))
"""
# A child's peak memory starts at its parent's, so a small process of its own starts and measures it.
METER = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.executable, sys.argv[1:], {}, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""
WORDS = [
    f"{a}{b}{c}"
    for a in ("ta", "ren", "mo", "ki", "sul")
    for b in "aeiou"
    for c in ("", "n", "st", "ly", "ck")
]


def sentence(rng, length):
    return " ".join(rng.choices(WORDS, k=length // 5))[:length]


def labels(rng, cases):
    """Baseline labels, and the candidate's with 6% flipped."""
    before = [rng.random() < 0.7 for _ in range(cases)]
    return before, [passed != (rng.random() < 0.06) for passed in before]


def native(folder, cases, trials=1, slices=20, shards=1, patterns=0, scores=0, answers=None):
    rng = random.Random(1)
    rows = [
        {"id": f"case-{i}", "slice": f"s{i % slices}", "prompt": sentence(rng, 100)}
        for i in range(cases)
    ]
    (folder / "suite.json").write_text(json.dumps({"suite": "bench", "cases": rows}))
    arguments = ["--suite", folder / "suite.json"]
    sides = ([True] * cases, [False] * cases) if answers else labels(rng, cases)
    for side, (role, passes) in enumerate(zip(("baseline", "candidate"), sides, strict=True)):
        results = [
            {
                "id": f"case-{i}",
                "passed": passed,
                "output": answers(rng, i)[side] if answers else sentence(rng, 300),
            }
            | ({"trial": trial} if trials > 1 else {})
            | (
                {"scores": {f"score-{k}": round(rng.random(), 3) for k in range(scores)}}
                if scores
                else {}
            )
            for i, passed in enumerate(passes)
            for trial in range(trials)
        ]
        arguments.append(f"--{role}")
        for shard in range(shards):
            arguments.append(folder / f"{role}-{shard}.json")
            arguments[-1].write_text(
                json.dumps({"suite": "bench", "run": role, "results": results[shard::shards]})
            )
    if patterns or slices > 20:
        ids = json.dumps(
            [f"case-{i}*" if i % 10 else f"*-{i}" for i in range(1000, 1000 + patterns)]
        )
        (folder / "rules.toml").write_text(
            f'[critical]\nids = {ids}\n[slices."*"]\nmax_drop = 0.5\n'
        )
        arguments += ["--rules", folder / "rules.toml"]
    return arguments


def junit(rows):
    cases = (
        f'<testcase classname="t" name="c{i}"><system-out>{text}</system-out>{"" if ok else "<failure/>"}</testcase>'
        for i, ok, text in rows
    )
    return f"<testsuite>{''.join(cases)}</testsuite>"


WRITERS = {
    "promptfoo": lambda rows: "\n".join(
        json.dumps(
            {
                "testIdx": i,
                "success": ok,
                "testCase": {"vars": {"q": f"q{i}"}},
                "response": {"output": text},
            }
        )
        for i, ok, text in rows
    ),
    "inspect": lambda rows: json.dumps(
        {
            "status": "success",
            "eval": {"task": "t"},
            "samples": [
                {
                    "id": f"c{i}",
                    "input": f"q{i}",
                    "output": {"completion": text},
                    "scores": {"s": {"value": ok}},
                }
                for i, ok, text in rows
            ],
        }
    ),
    "lm-eval": lambda rows: "\n".join(
        json.dumps(
            {
                "doc_id": i,
                "doc": {"question": f"q{i}"},
                "resps": [[text]],
                "metrics": ["acc"],
                "acc": int(ok),
            }
        )
        for i, ok, text in rows
    ),
    "deepeval": lambda rows: json.dumps(
        {
            "testCases": [
                {"name": f"c{i}", "input": "q", "actualOutput": text, "success": ok}
                for i, ok, text in rows
            ]
        }
    ),
    "pydantic-evals": lambda rows: json.dumps(
        {
            "name": "n",
            "cases": [
                {"name": f"c{i}", "output": text, "assertions": {"a": {"value": ok}}}
                for i, ok, text in rows
            ],
        }
    ),
    "junit": junit,
}


def tool(folder, cases, name):
    rng, arguments = random.Random(1), []
    for role, passes in zip(("baseline", "candidate"), labels(rng, cases), strict=True):
        (folder / role).write_text(
            WRITERS[name]((i, ok, sentence(rng, 300)) for i, ok in enumerate(passes))
        )
        arguments += [f"--{role}", folder / role]
    return arguments


def cost(*arguments):
    """CPU seconds and peak megabytes of one process."""
    command = [
        sys.executable,
        "-I",
        "-S",
        "-c",
        METER,
        sys.executable,
        "-I",
        "-S",
        *map(str, arguments),
    ]
    code, seconds, peak = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()
    if int(code) > 1:
        sys.exit("the measured process gave no verdict")
    return float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3)


def measure(make, rounds, with_floor=False, **sizes):
    with tempfile.TemporaryDirectory() as name:
        folder, gates, floors = Path(name), [], []
        arguments = make(folder, **sizes)
        for _ in range(rounds):
            shutil.rmtree(folder / "out", ignore_errors=True)
            gates.append(cost(GATE, *arguments, "--out-dir", folder / "out"))
            if with_floor:
                floors.append(
                    cost("-c", FLOOR, *(path for path in arguments if isinstance(path, Path)))
                )
        return (
            min(gates),
            min(floors, default=None),
            os.path.getsize(folder / "out" / "report.html") / 1e6,
        )


def ratios(sizes):
    for cases, rounds in sizes:
        (cpu, peak), (floor_cpu, floor_peak), page = measure(
            native, rounds, with_floor=True, cases=cases
        )
        print(
            f"{cases:>9,} cases: CPU {cpu:.3f} s, {cpu / floor_cpu:.2f} x floor ({floor_cpu:.3f} s); "
            f"memory {peak:.0f} MB, {peak / floor_peak:.2f} x floor; page {page:.2f} MB"
        )


def repetitive(rng, _):
    return ["".join(rng.choices(["ab ", "a ", "的"], k=250_000))[:500_000] for _ in range(2)]


def edited(_, index):
    rng = random.Random(index)
    words = sentence(rng, 3000).split()
    return " ".join(words), " ".join(word if rng.random() < 0.9 else "other" for word in words)


def growth():
    axes = [
        ("cases", native, {"cases": 10_000}, {"cases": 100_000}),
        (
            "cases with 3 scores",
            native,
            {"cases": 10_000, "scores": 3},
            {"cases": 100_000, "scores": 3},
        ),
        ("trials", native, {"cases": 2_000, "trials": 5}, {"cases": 2_000, "trials": 50}),
        (
            "slices, one a case",
            native,
            {"cases": 10_000, "slices": 10_000},
            {"cases": 100_000, "slices": 100_000},
        ),
        ("shards", native, {"cases": 10_000, "shards": 100}, {"cases": 100_000, "shards": 1_000}),
        (
            "patterns",
            native,
            {"cases": 20_000, "patterns": 500},
            {"cases": 20_000, "patterns": 5_000},
        ),
        *(
            (name, tool, {"cases": 10_000, "name": name}, {"cases": 100_000, "name": name})
            for name in WRITERS
        ),
    ]
    for name, make, *sizes in axes:
        small, large = (measure(make, 2, **size)[0][0] for size in sizes)
        print(f"{name:>20}: {small:.2f} s, then {large:.2f} s ({large / small:.1f} x)")
    for name, cases, answers in (
        ("2 answers of 500,000", 1, repetitive),
        ("400 changed of 3,000", 400, edited),
    ):
        print(f"{name:>20}: {measure(native, 2, cases=cases, answers=answers)[0][0]:.2f} s")


if __name__ == "__main__":
    modes = {"growth": growth, "million": lambda: ratios([(1_000_000, 4)])}
    modes[sys.argv[1]]() if sys.argv[1:] else ratios([(1_000, 100), (100_000, 20)])
