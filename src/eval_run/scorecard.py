"""What people are shown of a finished run: a few lines, and a Markdown page beside the file."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eval_report.base.results import Case
from eval_report.base.sentences import Phrase, Text
from eval_report.report.headings import SLICE
from eval_report.report.markup import Markdown
from eval_run.rows import Row
from eval_run.stored import has_readable_grade


def summary(rows: list[Row], has_judge: bool) -> Iterator[Phrase]:
    """Yield the totals, the first error, and how many answers the judge left without a score."""
    yield totals(rows)
    errors = [row for row in rows if "error" in row]
    if errors:
        # The error is shown in backticks, so it can have none of its own.
        yield FIRST_ERROR(id=errors[0]["id"], error=errors[0]["error"].replace("`", ""))
    answered = [row for row in rows if row["output"] is not None]
    unscored = [row for row in answered if not has_readable_grade(row["scores"])]
    if has_judge and unscored:
        yield ANSWERS_WITHOUT_GRADE(n=len(unscored), total=len(answered))


FIRST_ERROR = Text(en="The first error, in {id}: {error}", zh="第一个错误（{id}）：{error}")
ANSWERS_WITHOUT_GRADE = Text(
    en="Answers without a readable grade from the judge: {n}/{total}.",
    zh="评委模型未给出有效评分的回答：{n}/{total}。",
)


def totals(rows: list[Row]) -> Phrase:
    passed = sum(row["passed"] for row in rows)
    errors = sum("error" in row for row in rows)
    return TOTALS(passed=passed, total=len(rows), errors=errors)


TOTALS = Text(
    en="Passed: {passed}/{total}. Errors: {errors}.",
    zh="通过 {passed}/{total}，出错 {errors}。",
)


def scorecard_path(out: Path) -> Path:
    return out.with_suffix(".md")


def scorecard(run: dict[str, Any], cases: dict[str, Case], lang: str) -> Iterator[str]:
    """Yield the blocks of a Markdown page about one run."""
    markdown = Markdown(lang)
    rows = run["results"]
    yield markdown.heading(1, run["run"])
    yield markdown.line(totals(rows))
    if run["metadata"]["partial"]:
        yield markdown.line(RUN_IS_PARTIAL)
    yield markdown.table([MEASURE, MEAN, RESULTS], mean_scores(rows))
    failures = [failure_cells(row) for row in rows if not row["passed"]]
    if failures:
        yield markdown.heading(2, FAILED_CASES)
        yield markdown.table([CASE, WHY], failures)
    tags = tags_from_weakest(rows, cases)
    if tags:
        yield markdown.heading(2, TAGS)
        yield markdown.table([SLICE, CASES_PASSED], tags)


RUN_IS_PARTIAL = Text(
    en="This run has only some of the cases, so the gate takes it only as a `--rerun`.",
    zh="本次只运行了部分用例，门禁只接受它作为 `--rerun` 的输入。",
)
MEASURE = Text(en="Measure", zh="指标")
MEAN = Text(en="Mean", zh="均值")
RESULTS = Text(en="Results", zh="结果数")
FAILED_CASES = Text(en="Failed cases", zh="未通过的用例")
CASE = Text(en="Case", zh="用例")
WHY = Text(en="Why", zh="原因")
TAGS = Text(en="Slices, from the weakest up", zh="分类（由弱到强）")
CASES_PASSED = Text(en="Cases passed", zh="通过的用例")


def mean_scores(rows: list[Row]) -> list[list[Any]]:
    """Return each score's name, its mean, and the number of results that have it."""
    measured = defaultdict(list)
    for row in rows:
        for name, value in row.get("scores", {}).items():
            if value is not None:
                measured[name].append(float(value))
    return [[name, statistics.mean(values), len(values)] for name, values in measured.items()]


def failure_cells(row: Row) -> list[Any]:
    name = row["id"]
    if "trial" in row:
        name = CASE_AND_TRIAL(id=row["id"], trial=row["trial"])
    why = row.get("error") or row.get("reason", "")
    return [name, " ".join(why.split())]


CASE_AND_TRIAL = Text(en="{id} (trial {trial})", zh="{id}（trial {trial}）")


def tags_from_weakest(rows: list[Row], cases: dict[str, Case]) -> list[list[Any]]:
    """Return each tag with its passes, by rising pass rate. In a tie, the larger comes first."""
    outcomes = defaultdict(list)
    for row in rows:
        for name in cases[row["id"]].slices():
            outcomes[name].append(row["passed"])

    def weakness(name: str) -> tuple[float, int, str]:
        return statistics.fmean(outcomes[name]), -len(outcomes[name]), name

    return [
        [name, PASSED_OF_TOTAL(passed=sum(outcomes[name]), total=len(outcomes[name]))]
        for name in sorted(outcomes, key=weakness)
    ]


PASSED_OF_TOTAL = Text(en="{passed}/{total}", zh="{passed}/{total}")
