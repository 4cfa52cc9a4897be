"""Builds small runs for stories about a pull request, and gates each story."""

import csv
import io
import json
from typing import NamedTuple

from gate.rows_support import RowsTest

SIZE = 16
USUAL_FAILURES = (1, 9)
ONE_FIXED = (1,)  # The rows that still fail.
BROKEN = (2, 3, 4, 5, 6, 7)
GATED_TIME = '[scores.elapsed_s]\nbetter = "lower"\nmax_worsening = "20%"\n'
MAY_CHANGE = "[cases]\nmay_change = true\n"
ABSENT = object()  # A JSON row has no such key, and a CSV row has a blank cell.


def on(numbers, value, otherwise=ABSENT):
    """Return a column that holds `value` in the rows with these numbers."""
    return lambda n: value if n in numbers else otherwise


def near(value, step):
    """Return a column of numbers that vary a little around `value`."""
    return lambda n: round(value + step * (n * 7 % 5 - 2), 4)


def rows_of(columns, size):
    cells = [{k: v(n) if callable(v) else v for k, v in columns.items()} for n in range(size)]
    return [{key: cell for key, cell in row.items() if cell is not ABSENT} for row in cells]


def english(failing=USUAL_FAILURES, size=SIZE, **columns):
    usual = {
        "case_id": lambda n: f"trip-{n:02}",
        "topic": lambda n: ["visa", "luggage"][n % 2],
        "question": lambda n: f"What applies to trip {n}?",
        "response": lambda n: f"{'No idea' if n in failing else 'The rule'} for trip {n}.",
        "is_correct": on(failing, False, True),
    }
    return rows_of(usual | columns, size)


def chinese(failing=USUAL_FAILURES, size=SIZE, **columns):
    usual = {
        "用例编号": lambda n: f"TC{n:03}",
        "场景": lambda n: ["退款", "物流"][n % 2],
        "问题": lambda n: f"订单 {n} 怎么处理？",
        "模型回答": lambda n: f"订单 {n} {'不清楚' if n in failing else '按规定处理'}。",
        "是否通过": on(failing, "否", "是"),
    }
    return rows_of(usual | columns, size)


def scores_around(value):
    return lambda n: value * 0.4 if n in USUAL_FAILURES else round(value * (1 + n % 4 / 100), 4)


def english_scores(value):
    return english(is_correct=ABSENT, relevance=scores_around(value))


def chinese_scores(value):
    return chinese(是否通过=ABSENT, 得分=scores_around(value))


def checks(failing, empty=()):
    """Return a column of lists of two checks, of which one fails in these rows."""

    def checks_of(n):
        return [{"name": "tone", "ok": True}, {"name": "facts", "ok": n not in failing}]

    return lambda n: [] if n in empty else checks_of(n)


def as_text(run, suffix):
    if isinstance(run, str):
        return run
    if suffix == "json":
        return json.dumps(run, ensure_ascii=False)
    if suffix == "jsonl":
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in run)
    text = io.StringIO()
    writer = csv.DictWriter(text, list({key: None for row in run for key in row}))
    writer.writeheader()
    writer.writerows(run)
    return text.getvalue()


class Story(NamedTuple):
    suffix: str
    baseline: object
    candidate: object
    setup: object = None  # The run on the day of set-up, if it differs from the baseline.
    flags: str = ""  # Given to `--init`, or to the comparison if there is no draft.
    add: str = ""  # Rules that follow the draft, or that stand alone.
    is_drafted: bool = True
    says: str = ""  # What the refusal says, if the story ends in one.


class StoryTest(RowsTest):
    def outcome_of(self, story):
        old, new, setup = (
            as_text(run, story.suffix)
            for run in (story.baseline, story.candidate, story.setup or story.baseline)
        )
        if not story.is_drafted:
            return self.compare(old, new, *story.flags.split(), rules=story.add or None)
        path = self.write(self.scratch() / f"setup.{story.suffix}", setup)
        draft = self.main("--init", path, *story.flags.split())
        self.assertEqual((draft.code, draft.err), (0, ""))
        return self.compare(old, new, rules=draft.out + story.add)
