"""Runs the gate on tables of rows, and pastes the command that a refusal offers."""

import csv
import io
import shlex
import sys
from itertools import dropwhile

from support import GateTest

HALF = ("--scorer", "score", "--pass-at", "0.5")


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def table(**columns):
    """Rows from columns: table(id="ab", passed=[True, False])."""
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def graded(marks, name="passed"):
    """Cases a, b, c and so on, from marks: 1 passed and 0 failed."""
    return table(id="abcdefgh"[: len(marks)], **{name: [mark == "1" for mark in marks]})


def fields(*settings):
    return [f"--field={setting}" for setting in settings]


class RowsTest(GateTest):
    def compare(self, old, new, *flags, rules=None):
        return self.gate(None, old, new, rules, *flags)

    def read(self, content, *flags, rules=None):
        """Gate a file against a copy of itself, to see how it is read."""
        return self.compare(content, content, *flags, rules=rules)

    def report(self, outcome):
        self.assertEqual(outcome.err, "")
        return outcome.report

    def ids(self, outcome):
        return [case["id"] for case in self.report(outcome)["cases"]]

    def passes(self, outcome):
        """Whether each of the baseline's cases passed, as marks."""
        return "".join(f"{case['baseline']['passed']:d}" for case in self.report(outcome)["cases"])

    def roles(self, outcome):
        return self.report(outcome)["fields"]

    def means(self, outcome):
        """The baseline's figure for each score."""
        return {name: score["baseline"] for name, score in self.report(outcome)["scores"].items()}

    def offer(self, refusal):
        """The command that a refusal offers, or nothing."""
        self.assertRefused(refusal, "error: ")
        return refusal.err.partition("try: ")[2].partition("\n")[0]

    def paste(self, refusal, **values):
        """Run the command that is offered; with values, the one that has them as placeholders."""
        command = refusal.err.partition("fill in: ")[2].partition("\n")[0]
        command = command if values else self.offer(refusal)
        self.assertTrue(command, refusal.err)
        if sys.platform == "win32":  # PowerShell doubles a single quote within single quotes
            command = command.replace("''", "'\\''")
        words = shlex.split(command)
        for name, value in values.items():
            words = [word.replace(f"<{name.upper()}>", str(value)) for word in words]
        arguments = dropwhile(lambda word: not word.startswith("--"), words)
        return self.main(*arguments, folder=refusal.folder)

    def assertExit(self, outcome, code, cause):
        """Check the exit code, and if it is 2, that the message names this cause."""
        self.assertEqual(outcome.code, code, outcome.err)
        if code == 2:
            self.assertRefused(outcome, cause)

    def assertRegressed(self, outcome, *ids):
        """BLOCKED because the pass count fell, by exactly these cases."""
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(outcome.changed("regressed"), sorted(ids))
