"""Builds the small runs on which the doubts are tested."""

import re
import shlex

from gate.rows_support import RowsTest, as_csv, table


def rows(marks, **columns):
    """Cases a, b, c and so on. A text is split at its commas, and its blanks are None."""
    cells = {
        name: [cell or None for cell in own.split(",")] if isinstance(own, str) else own
        for name, own in columns.items()
    }
    return table(id="abcdef"[: len(marks)], passed=[mark == "1" for mark in marks], **cells)


def renamed(content, name):
    return [{(name if key == "passed" else key): row[key] for key in row} for row in content]


class DoubtsTest(RowsTest):
    def answers(self, refusal):
        """The flags of each answer that the first doubt offers."""
        help_line = re.search(r"help: .*", refusal.err)[0]
        return [shlex.split(flags) for flags in re.findall(r"`(--field [^`]*)`", help_line)]

    def weak(self, name, old, new, *flags, rules=None):
        files = (as_csv(renamed(content, name)) for content in (old, new))
        return self.compare(*files, *flags, rules=rules)

    def changing(self, name, before, after, *flags, marks=("101", "111"), **columns):
        old, new = (
            rows(own, **{name: cells}, **columns)
            for own, cells in zip(marks, (before, after), strict=True)
        )
        return self.compare(old, new, *flags)
