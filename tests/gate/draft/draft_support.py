"""Drafts rules with --init, and gates later runs under them."""

import tomllib

from support import Shards

from gate.rows_support import RowsTest

FAILING = (1, 5)


def day(failing=FAILING, cases=12, pass_field="passed", **columns):
    """One day's rows. A column is a constant, or {row: value} with the rest under "rest"."""
    rows = []
    for i in range(cases):
        row = {"id": f"case-{i}", "question": f"Question {i}?", "answer": f"Reply {i}."}
        if pass_field:
            row[pass_field] = i not in failing
        for name, value in columns.items():
            by_row = type(value) is dict and "rest" in value
            row[name] = value.get(i, value["rest"]) if by_row else value
        rows.append(row)
    return rows


class DraftTest(RowsTest):
    def init(self, content, *flags):
        contents = content if isinstance(content, Shards) else [content]
        paths = [self.write(self.scratch() / "run", each) for each in contents]
        return self.main("--init", *paths, *flags)

    def draft(self, content, *flags):
        outcome = self.init(content, *flags)
        self.assertEqual((outcome.code, outcome.err), (0, ""))
        return outcome.out

    def tables(self, content, *flags):
        """The tables of a draft that have anything in force."""
        tables = tomllib.loads(self.draft(content, *flags))
        return {name: keys for name, keys in tables.items() if keys}

    def under_draft(self, old, new, *flags):
        """Gate two runs under the rules that were drafted from the first."""
        return self.compare(old, new, rules=self.draft(old, *flags))
