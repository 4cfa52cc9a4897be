"""Seeded inputs of any size for the benchmark. Each maker gives the gate's arguments."""

import csv
import json
import random
from pathlib import Path

FORMATS = Path(__file__).resolve().parent / "formats"
WORDS = [
    start + vowel + end
    for start in ("ta", "ren", "mo", "ki", "sul")
    for vowel in "aeiou"
    for end in ("", "n", "st", "ly", "ck")
]


def sentence(rng, length):
    return " ".join(rng.choices(WORDS, k=length // 5))[:length]


def two_runs(cases):
    """Each run's (number, question, answer, passed). The candidate has 6% of the labels flipped."""
    rng = random.Random(1)
    questions = [sentence(rng, 100) for _ in range(cases)]
    before = [rng.random() < 0.7 for _ in range(cases)]
    after = [passed != (rng.random() < 0.06) for passed in before]
    return {
        role: [(i, questions[i], sentence(rng, 300), passed) for i, passed in enumerate(labels)]
        for role, labels in (("baseline", before), ("candidate", after))
    }


def write_json(path, value):
    path.write_text(json.dumps(value), "utf-8")
    return path


def write_lines(path, values):
    path.write_text("".join(f"{json.dumps(value)}\n" for value in values), "utf-8")


def write_rules(folder, text):
    (folder / "rules.toml").write_text(text, "utf-8")
    return ["--rules", folder / "rules.toml"]


# --- Native files ---


def write_suite(folder, rows, slices):
    cases = [
        {"id": f"case-{i}", "slice": f"s{i % slices}", "prompt": question}
        for i, question, _, _ in rows
    ]
    return ["--suite", write_json(folder / "suite.json", {"suite": "bench", "cases": cases})]


def write_run(path, name, results):
    return write_json(path, {"suite": "bench", "run": name, "results": results})


def results_of(rows):
    return [{"id": f"case-{i}", "passed": passed, "output": text} for i, _, text, passed in rows]


def native(folder, cases, trials=1, slices=20, shards=1, scores=0):
    runs, rng = two_runs(cases), random.Random(2)
    arguments = write_suite(folder, runs["baseline"], slices)
    for role, rows in runs.items():
        results = results_of(rows)
        if trials > 1:
            results = [row | {"trial": trial} for row in results for trial in range(trials)]
        for row in results if scores else ():
            row["scores"] = {f"score-{k}": round(rng.random(), 3) for k in range(scores)}
        arguments.append(f"--{role}")
        for shard in range(shards):
            path = folder / f"{role}-{shard}.json"
            arguments.append(write_run(path, role, results[shard::shards]))
    if slices > 20:
        arguments += write_rules(folder, '[slices."*"]\nmax_drop = 0.5\n')
    return arguments


def patterns(folder, cases):
    """A critical pattern for every tenth case, each beginning with a star."""
    ids = [f"*-{i}" if i % 20 else f"*e-{i}*" for i in range(cases // 10, cases, 10)]
    return native(folder, cases) + write_rules(folder, f"[critical]\nids = {json.dumps(ids)}\n")


def repeats(folder, cases, files):
    runs = two_runs(cases)
    arguments = ["--repeats", *write_suite(folder, runs["baseline"], 20)]
    for role, rows in runs.items():
        arguments.append(f"--{role}")
        for n in range(files):
            arguments.append(write_run(folder / f"{role}-{n}.json", f"run-{n}", results_of(rows)))
    return arguments


def reruns(folder, cases, files):
    """Whole runs as reruns, so that every suspect fails again."""
    arguments = native(folder, cases) + write_rules(folder, "[steady]\nfailures = 1000\n")
    results = results_of(two_runs(cases)["candidate"])
    paths = [write_run(folder / f"rerun-{n}.json", "candidate", results) for n in range(files)]
    return [*arguments, "--rerun", *paths]


def changed_answers(folder, cases, length):
    """Every case regresses, and a tenth of its answer's words change."""
    rng, runs = random.Random(1), {"baseline": [], "candidate": []}
    for i in range(cases):
        words = sentence(rng, length).split()
        edited = [word if rng.random() < 0.9 else "other" for word in words]
        runs["baseline"].append((i, "question", " ".join(words), True))
        runs["candidate"].append((i, "question", " ".join(edited), False))
    arguments = write_suite(folder, runs["baseline"], 20)
    for role, rows in runs.items():
        arguments += [f"--{role}", write_run(folder / f"{role}.json", role, results_of(rows))]
    return arguments


# --- Other formats. A tool's rows are copies of one that it really wrote. ---


def real_json(name):
    return json.loads((FORMATS / name).read_text("utf-8"))


def own_rows(rows, scores=1):
    for i, question, answer, passed in rows:
        row = {"id": f"case-{i}", "question": question, "answer": answer, "passed": passed}
        row["category"] = f"s{i % 20}"
        yield row | {f"score_{k}": (len(answer) * (i + k) % 101) / 100 for k in range(scores)}


def write_csv(path, rows, scores=1):
    with open(path, "w", encoding="utf-8", newline="") as stream:
        table = csv.writer(stream)
        for index, row in enumerate(own_rows(rows, scores)):
            table.writerows([row, row.values()] if index == 0 else [row.values()])


def write_json_rows(path, rows):
    write_lines(path, own_rows(rows))


def write_promptfoo(path, rows):
    top = real_json("promptfoo/baseline.json")
    examples = {row["success"]: row for row in top["results"]["results"] if row["gradingResult"]}
    results = []
    for i, question, answer, passed in rows:
        example, variables = examples[passed], {"question": question, "expected": "yes"}
        test = examples[True]["testCase"] | {"description": f"case-{i}", "vars": variables}
        response = example["response"] | {"output": answer}
        own = {"testIdx": i, "testCase": test, "vars": variables, "response": response}
        results.append(example | own)
    write_json(path, top | {"config": {}, "results": top["results"] | {"results": results}})


def write_inspect(path, rows):
    top = real_json("inspect/baseline.json")
    example = top["samples"][0] | {"events": []}
    samples = []
    for i, question, answer, passed in rows:
        value = {"value": "C" if passed else "I"}
        scores = {name: score | value for name, score in example["scores"].items()}
        output = example["output"] | {"completion": answer}
        own = {"id": f"case-{i}", "input": question, "output": output, "scores": scores}
        samples.append(example | own)
    write_json(path, top | {"samples": samples, "reductions": []})


def write_lm_eval(path, rows):
    example = json.loads((FORMATS / "lm-eval/baseline.jsonl").read_text("utf-8").split("\n")[0])
    lines = []
    for i, question, answer, passed in rows:
        own = {"doc_id": i, "doc": {"question": question}, "resps": [[answer]]}
        lines.append(example | own | dict.fromkeys(example["metrics"], int(passed)))
    write_lines(path, lines)


def write_deepeval(path, rows):
    top = real_json("deepeval/baseline.json")
    cases = [
        top["testCases"][0]
        | {"name": f"case-{i}", "input": question, "actualOutput": answer, "success": passed}
        for i, question, answer, passed in rows
    ]
    write_json(path, top | {"testCases": cases})


def write_pydantic_evals(path, rows):
    top = real_json("pydantic-evals/baseline.json")
    example, cases = top["cases"][0], []
    for i, question, answer, passed in rows:
        checks = {name: check | {"value": passed} for name, check in example["assertions"].items()}
        own = {"name": f"case-{i}", "inputs": question, "output": answer, "assertions": checks}
        cases.append(example | own)
    write_json(path, top | {"cases": cases, "failures": []})


def write_junit(path, rows):
    failure = '<failure message="AssertionError">assert expected in answer</failure>'
    cases = [
        f'<testcase classname="evals.test_bench" name="test_answer[case-{i}]" time="0.{i % 997}">'
        f"{'' if passed else failure}<system-out>{answer}</system-out></testcase>"
        for i, _, answer, passed in rows
    ]
    path.write_text(f'<testsuites><testsuite name="x">{"".join(cases)}</testsuite></testsuites>')


WRITERS = {
    "csv": (".csv", write_csv),
    "json-rows": (".jsonl", write_json_rows),
    "junit": (".xml", write_junit),
    "promptfoo": (".json", write_promptfoo),
    "inspect": (".json", write_inspect),
    "lm-eval": (".jsonl", write_lm_eval),
    "deepeval": (".json", write_deepeval),
    "pydantic-evals": (".json", write_pydantic_evals),
}


def other_format(folder, cases, name, **more):
    ending, write = WRITERS[name]
    paths = []
    for role, rows in two_runs(cases).items():
        paths.append(folder / f"{role}{ending}")
        write(paths[-1], rows, **more)
    return paths


def doubtful(folder, cases, columns):
    """Columns that may each mark errors, beside as many gated scores. No doubt changes the PASS."""
    rng, rows = random.Random(1), []
    for i in range(cases):
        passed = i % 4 > 0
        row = {"id": f"case-{i}", "passed": passed}
        for k in range(columns):
            row[f"score_{k}"] = round(rng.random(), 3)
            row[f"tool_{k}_error"] = "failed" if not passed and rng.random() < 0.2 else ""
        rows.append(row)
    paths = [folder / "baseline.jsonl", folder / "candidate.jsonl"]
    for path in paths:
        write_lines(path, rows)
    limits = (
        f'[scores.score_{k}]\nbetter = "higher"\nmax_worsening = 0.1\n' for k in range(columns)
    )
    return [*paths, *write_rules(folder, "".join(limits))]


# --- Input that is refused ---


def sparse_rows(folder, rows, keys):
    """JSON Lines in which each row has one of very many keys."""
    paths = [folder / "baseline.jsonl", folder / "candidate.jsonl"]
    for path in paths:
        write_lines(path, ({"id": f"c{i}", "passed": True, f"k{i % keys}": 1} for i in range(rows)))
    return paths


def short_rows(folder, rows, name):
    """CSV files in which row i has the ID name(i)."""
    paths = [folder / "baseline.csv", folder / "candidate.csv"]
    for path in paths:
        lines = (f"{name(i)},question {i},{i % 3 > 0},{i % 7}\n" for i in range(rows))
        path.write_text("".join(["id,question,passed,score\n", *lines]))
    return paths


def blank_ids(folder, rows):
    return short_rows(folder, rows, lambda i: f"case-{i}" if i % 2 else "")


def many_rows(folder, rows):
    return short_rows(folder, rows, "case-{}".format)


def many_cases(folder, cases):
    ids = [f"case-{i}" for i in range(cases)]
    suite = {"suite": "bench", "cases": [{"id": case_id} for case_id in ids]}
    arguments = ["--suite", write_json(folder / "suite.json", suite)]
    for role in ("baseline", "candidate"):
        results = [{"id": case_id, "passed": True} for case_id in ids]
        arguments += [f"--{role}", write_run(folder / f"{role}.json", role, results)]
    return arguments
