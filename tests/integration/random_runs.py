"""Random cases and rules for the fuzzer, written as native runs or in any container of rows."""

import csv
import io
import json
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from plain_gate import SCORE, Case, Trial, exact
from support import Shards, lines

# --- Containers ---


def as_csv(rows, delimiter):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def nested(row):
    """A row in which "grade.verdict" is a key within a key."""
    made = {}
    for path, value in row.items():
        holder, _, key = path.rpartition(".")
        (made.setdefault(holder, {}) if holder else made)[key] = value
    return made


CONTAINERS = {
    "csv": partial(as_csv, delimiter=","),
    "csv with semicolons": partial(as_csv, delimiter=";"),
    "csv with tabs": partial(as_csv, delimiter="\t"),
    "array": lambda rows: json.dumps([nested(row) for row in rows]),
    "lines": lambda rows: lines(*rows),
    "under a key": lambda rows: json.dumps({"data": {"items": [nested(row) for row in rows]}}),
    "columns with data": lambda rows: json.dumps(
        {"columns": list(rows[0]), "data": [list(row.values()) for row in rows]}
    ),
    "pandas": lambda rows: json.dumps(
        {key: {index: row[key] for index, row in enumerate(rows)} for key in rows[0]}
    ),
}
USUAL_FIELDS = {"input": "question", "slice": "category"}
OWN_FIELDS = {
    "id": "ref",
    "input": "item.asked",
    "trial": "lap",
    "slice": "item.area",
    "error": "trouble",
    "passed": "grade.mark",
}
LABELS = {"pass": "Yes", "fail": "incorrect", "error": None, "skip": "skipped"}


class Style(NamedTuple):
    """How a job's files are written."""

    container: str  # or "native"
    named: bool  # the fields have names of their own, which [fields] gives
    pass_at: float | None  # the files have no verdict, and the score decides
    better: str
    repeats: bool  # each trial is a file


def draw_style(rng):
    container = rng.choice(["native"] * 3 + list(CONTAINERS))
    is_rows = container != "native"
    return Style(
        container=container,
        named=is_rows and rng.random() < 0.5,
        pass_at=rng.choice([None, None, 0.5]) if is_rows else None,
        better=rng.choice(["higher", "lower"]),
        repeats=rng.random() < 0.25,
    )


def as_row(style, name, case, number, trial):
    by_role = {
        "id": case.id,
        "input": f"What of {case.id}?" + " Again?" * (case.edited and name == "new"),
        "trial": number,
        "slice": case.slice,
        "error": "timed out" if trial.state == "error" and not style.pass_at else None,
        "passed": LABELS[trial.state] if style.named else trial.state == "pass",
    }
    if style.pass_at:
        del by_role["passed"]
    fields = OWN_FIELDS if style.named else USUAL_FIELDS
    score = None if trial.score is None else float(trial.score)
    row = {fields.get(role, role): value for role, value in by_role.items()}
    return row | {SCORE: score, "output": f"The {name} answer."}


def as_file(rng, style, name, trials):
    """One file of (case, trial number, trial), in any order."""
    rows = [as_row(style, name, *trial) for trial in rng.sample(trials, len(trials))]
    if style.container != "native":
        return CONTAINERS[style.container](rows)
    for row in rows:
        row["fingerprint"], row["scores"] = row.pop("question"), {SCORE: row.pop(SCORE)}
    return json.dumps({"suite": "v1", "run": name, "results": rows})


def as_side(rng, style, name, cases):
    trials = [(case, *each) for case in cases for each in enumerate(getattr(case, name))]
    if not style.repeats:
        return Shards([as_file(rng, style, name, trials)])
    return Shards(
        as_file(rng, style, name, [trial for trial in trials if trial[1] == number])
        for number in sorted({number for _, number, _ in trials})
    )


# --- Cases ---


def draw_trial(rng, style, chance, outages):
    """A trial that passes with this chance. Its score is in tenths, so that limits are met."""
    state = "pass" if rng.random() < chance else "fail"
    if rng.random() < outages:
        state = rng.choice(["error", "skip"]) if style.named and not style.pass_at else "error"
    if not style.pass_at:
        return Trial(state, None if rng.random() < outages else Fraction(rng.randint(-2, 10), 10))
    if state == "error":
        return Trial(state, None)
    margin = Fraction(rng.randint(0, 3) if state == "pass" else -rng.randint(1, 3), 10)
    return Trial(state, exact(style.pass_at) + (margin if style.better == "higher" else -margin))


def draw_cases(rng, style):
    old_trials, new_trials = rng.choice([1, 3, 3, 4, 5]), rng.choice([1, 1, 2, 3])
    outages, news = rng.choice([0, 0, 0.1, 0.4]), rng.choice([0, 0, 0.25])

    def trials(count, chance):
        return [draw_trial(rng, style, chance, outages) for _ in range(count)]

    cases = []
    for index in range(rng.randint(2, 8)):
        chance = rng.choice([1, 1, 1, 0.6, 0])
        is_added = index > 1 and rng.random() < news
        case = Case(
            id=f"case-{index}",
            slice=rng.choice(["billing", "safety"]),
            old=trials(0 if is_added else old_trials, chance),
            new=trials(new_trials, rng.choice([chance, chance, chance, 1, 0])),
            reruns=[],
            edited=not is_added and rng.random() < news / 2,
        )
        cases.append(case)
    return cases


def draw_reruns(rng, style, cases):
    """Files that each have one more attempt at some of the cases."""
    files = []
    for _ in range(rng.randint(0, 3)):
        chosen = rng.sample(cases, rng.randint(1, len(cases)))
        for case in chosen:
            case.reruns.append(draw_trial(rng, style, 0.4, 0.1))
        files.append(as_file(rng, style, "new", [(case, 0, case.reruns[-1]) for case in chosen]))
    return files


# --- Rules ---


def draw_rules(rng, style, cases):
    def some(chance=0.35, /, **choices):
        return {key: rng.choice(values) for key, values in choices.items() if rng.random() < chance}

    passing = {"max_drop": [0, 0.25, 0.5], "min_pass_rate": [0.2, 0.5], "max_regressions": [0, 2]}
    one = rng.choice(cases)
    score = some(
        min=[0.2, 0.4], max=[0.5, 0.8], max_worsening=[0, 0.1, "25%"], percentile=[10, 50, 95]
    )
    if not score.keys() - {"percentile"}:
        score = {}
    if score:
        score |= some(max_unscored=[1, 99])
    if "max_worsening" in score and "percentile" not in score:
        score |= some(0.6, alpha=[0.05, 0.3])
    if style.pass_at:
        score["pass_at"] = style.pass_at
    rules = some(
        critical=[some(ids=[[one.id]], slices=[[one.slice]], min_share=[0.5, 1])],
        slices=[{name: some(min_cases=[2, 4], **passing) for name in ("*", one.slice)}],
        waivers=[[{"id": rng.choice(cases).id, "reason": "known", "expires": "2099-01-01"}]],
    )
    rules |= some(
        0.7,
        overall=[some(**passing) | some(0.7, alpha=[0.03, 0.25])],
        steady=[{"alpha": 0.02}, {"alpha": 0.21}, {"failures": 2}, {"failures": 3}],
    )
    rules["cases"] = some(0.7, max_new=[1, 9], allow_added=[True, True, False])
    rules["cases"] |= some(max_error_rate=[0.25, 1], max_skip_rate=[0.25, 1])
    if style.pass_at or rng.random() < 0.5:
        rules["scores"] = {SCORE: {"better": style.better, **score}}
    if style.named:
        rules["fields"] = {
            role: path for role, path in OWN_FIELDS.items() if role != "passed" or not style.pass_at
        }
    return rules


class Job(NamedTuple):
    style: Style
    cases: list[Case]
    rules: dict[str, Any]
    suite: Any
    baseline: Shards
    candidate: Shards
    reruns: list[str]


def draw_job(rng):
    style = draw_style(rng)
    cases = draw_cases(rng, style)
    rules = draw_rules(rng, style, cases)
    suite = {"suite": "v1", "cases": [{"id": case.id, "slice": case.slice} for case in cases]}
    return Job(
        style=style,
        cases=cases,
        rules=rules,
        suite=suite if style.container == "native" else None,
        baseline=as_side(rng, style, "old", cases),
        candidate=as_side(rng, style, "new", cases),
        reruns=draw_reruns(rng, style, cases) if "steady" in rules or rng.random() < 0.05 else [],
    )
