"""Write report.json and suspects.txt."""

import hashlib
import json
import os
from collections.abc import Iterator
from typing import Any

from eval_report.base.numbers import plain_number
from eval_report.base.results import Result, Source
from eval_report.base.text import one_line
from eval_report.report.figures import Report
from eval_report.report.findings import rule_name
from eval_report.report.notices import Notice
from eval_report.report.read_as import roles_of
from eval_report.verdict.records import Finding, Pair, Run, Steady, Tally
from eval_report.verdict.reruns import count_used_reruns
from eval_report.verdict.runs import count_run
from eval_report.verdict.series import rises_and_falls


def render_json(report: Report, batch: int = 50) -> Iterator[str]:
    """Yield report.json in pieces, so that a large report is never held as one string."""
    encoder = json.JSONEncoder(
        ensure_ascii=False, allow_nan=False, check_circular=False, default=plain_number
    )
    yield "{\n"
    for key, value in json_summary(report).items():
        yield f'"{key}": {encoder.encode(value)},\n'
    yield '"cases": [\n'
    for start in range(0, len(report.pairs), batch):
        cases = [json_case(pair) for pair in report.pairs[start : start + batch]]
        if start:
            yield ",\n"
        yield encoder.encode(cases)[1:-1]
    yield "\n]}\n"


HASHED_ROLES = ("suite", "baseline", "candidate", "rerun", "rules")


def json_summary(report: Report) -> dict[str, Any]:
    """Return every top-level key of report.json except `cases`."""
    statistics, runs = report.statistics, (report.baseline, report.candidate)
    hashes = {role: hash_of_role(role, report.sources) for role in HASHED_ROLES}
    return {
        "schema_version": 1,
        "suite": report.suite.version,
        "baseline_run": report.baseline.name,
        "candidate_run": report.candidate.name,
        "gate": json_gate(report),
        "overall": json_tally(report.overall),
        "changes": {key: report.changes[key] for key in ("improved", "regressed", "unchanged")},
        "slices": {name: json_tally(total) for name, total in report.slices.items()},
        "worst_slice": report.worst_slice,
        "scores": {name: json_score(report, name) for name in report.scores},
        "statistics": {
            "p_value": float(statistics.p_value),
            "p_worse": float(statistics.p_worse),
            "interval": statistics.interval,
            "count": statistics.cases,
            "change": float(statistics.change),
            "exact": statistics.exact,
        },
        "notices": list(map(json_notice, report.notices)),
        "runs": {run.role: count_run(run)._asdict() for run in runs},
        "fields": roles_of(report),
        "metadata": {run.role: run.shards[0].shown.metadata for run in runs},
        "input_sha256": {role: hashes[role] for role in hashes if hashes[role] or role == "suite"},
        "inputs": [
            {"role": role, "file": os.path.basename(path), "format": kind, "sha256": sha256}
            for role, path, sha256, kind in report.sources
        ],
    }


def hash_of_role(role: str, sources: list[Source]) -> str | None:
    """Return the hash of the file with this role, or for several files, a hash of their hashes."""
    hashes = sorted(source.sha256 for source in sources if source.role == role)
    if len(hashes) > 1:
        return hashlib.sha256("\n".join(hashes).encode()).hexdigest()
    return next(iter(hashes), None)


def json_gate(report: Report) -> dict[str, Any]:
    """Return the `gate` key of report.json: the verdict, and what it rests on."""
    verdict = report.verdict
    critical = next(finding for finding in verdict.findings if finding.table == "critical")
    thresholds, retries = verdict.comparison.grading.thresholds, verdict.comparison.retries
    gate = {
        "passed": verdict.passed,
        "critical_failures": critical.blame,
        "overall_drop": report.overall.drop > 0,
        "new_cases": report.changes["new"],
        "rests_on_waivers": bool(report.decisive_waivers),
        "waivers": [waiver._asdict() for waiver in verdict.waivers],
        "caveats": list(map(json_notice, report.caveats)),
        "rests_on_errors": report.rests_on_errors,
        "suspects": report.suspects,
        "retried_errors": retries.replaced,
        "reruns_used": count_used_reruns(verdict),
        "edited": {
            case_id: [edit._asdict() for edit in edits] for case_id, edits in report.edits.items()
        },
        "retired": verdict.comparison.changes.retired,
        "decided_by": {
            "fields": report.candidate.shards[0].scoring.pass_fields,
            "scores": [threshold._asdict() for threshold in thresholds],
        },
        "rules": [json_finding(finding) for finding in verdict.findings],
    }
    if verdict.steady:
        gate["steady"] = json_steady(verdict.steady, report.candidate)
    return gate


def json_notice(notice: Notice) -> dict[str, Any]:
    return {"code": notice.code, **notice.values}


def json_finding(finding: Finding) -> dict[str, Any]:
    entry = {
        "rule": rule_name(finding),
        "scope": finding.name,
        "passed": finding.passed,
        "judged": finding.judged,
        "needs_baseline": finding.needs_baseline,
        "limit": finding.limit,
        "observed": finding.observed,
        **finding.details,
        "cases": finding.blame,
    }
    if finding.slice is not None:
        entry["slice"] = finding.slice
    if finding.amounts:
        entry["amounts"] = list(map(plain_number, finding.amounts))
    return entry


def json_steady(steady: Steady, candidate: Run) -> dict[str, Any]:
    cases: dict[str, Any] = {
        case_id: {
            "state": case.state,
            "attempts": len(case.trials),
            "needed": case.failures - len(case.trials) if case.state == "suspect" else 0,
            "reruns": case.trials[len(candidate.trials[case_id]) :],
        }
        for case_id, case in steady.failed.items()
    }
    return {
        "failures": steady.failures,
        "steady": steady.guarded,
        "flaky": len(steady.flaky),
        **({"guarded_flaky": steady.guarded_flaky} if steady.guarded_flaky else {}),
        "broken": steady.ids("broken"),
        "suspects": steady.ids("suspect"),
        "cleared": steady.ids("cleared"),
        "attempts": sum(len(case["reruns"]) for case in cases.values()),
        "cases": cases,
    }


def json_tally(total: Tally) -> dict[str, Any]:
    return {
        "count": total.cases,
        "baseline_passed": total.baseline,
        "candidate_passed": total.candidate,
    }


def json_score(report: Report, name: str) -> dict[str, Any]:
    moved, interval = report.scores[name], report.intervals[name]
    rose, fell = rises_and_falls(moved)
    return {
        "count": len(moved.changes),
        "baseline": float(moved.baseline),
        "candidate": float(moved.candidate),
        "rose": rose,
        "fell": fell,
        "interval": list(map(plain_number, interval)) if interval else None,
    }


def json_case(pair: Pair) -> dict[str, Any]:
    case, baseline, candidate = pair.case, pair.baseline, pair.candidate
    return {
        "id": case.id,
        "slice": case.slice,
        "tags": case.tags or (),
        "critical": case.critical,
        "prompt": case.prompt,
        "expected": case.expected,
        "change": pair.outcome.change,
        "baseline": baseline[0] if len(baseline) == 1 else json_trials(baseline),
        "candidate": candidate[0] if len(candidate) == 1 else json_trials(candidate),
    }


def json_trials(trials: list[Result]) -> dict[str, Any] | None:
    """Return a case's trials in one run, or None if it has none.

    The top-level keys are those of the first failing trial, so `passed` means that all passed.
    """
    if not trials:
        return None
    shown = next((trial for trial in trials if not trial["passed"]), trials[0])
    return {**shown, "passed_trials": sum(trial["passed"] for trial in trials), "trials": trials}


def render_suspects(ids: list[str]) -> str:
    """Return suspects.txt, with one ID a line. An ID that a line would alter is a JSON string."""
    lines = []
    for case_id in ids:
        is_plain = case_id == one_line(case_id.strip()) and not case_id.startswith('"')
        lines.append(case_id if is_plain else json.dumps(case_id))
    return "".join(f"{line}\n" for line in lines)
