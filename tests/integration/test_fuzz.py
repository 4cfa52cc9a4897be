"""Fuzz the gate with Hypothesis: no input may crash it, and plain_gate.py must agree with it.

By default the run is short and seeded. FUZZ_EXAMPLES=20000 makes it long and random. Keep each
find as a unit test.
"""

import csv
import io
import json
import os
import re
import tomllib
import unittest
from collections import Counter

import plain_gate
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from random_runs import OWN_FIELDS, draw_job
from support import FIXTURES, FORMATS, ROOT, GateTest, lines

EVERYTHING = ROOT / "tests/cases/everything"
SEEDS = [
    [*(FIXTURES / f"{role}.json" for role in ("suite", "baseline", "candidate")), None],
    *[
        [
            *(EVERYTHING / f"{role}.jsonl" for role in ("suite", "baseline", "candidate")),
            EVERYTHING / "rules.toml",
        ]
    ]
    * 6,
    *(
        [None, old, old.with_stem("candidate"), None]
        for old in sorted(FORMATS.glob("*/baseline.*"))
    ),
]
UNREAD = {
    "events",
    "events_data",
    "messages",
    "tokenUsage",
    "componentResults",
    "plan",
    "stats",
    "reductions",
}
ODD = [
    *(None, True, False, 0, 1, -1, 2, 0.5, 1e308, -1e308, 5e-324, 10**400),
    *(float("nan"), float("inf"), "", " ", "*", "1", "10%", "\ud83d", "x" * 2000),
    *("0,5", "1e999", "skip", "error", "Total", "#", ".", "a.b", "[", "²", "id", "case-0"),
    *([], [None], [[]], [1], ["a"], {}, {"value": None}, {"a": {}}),
]
VALUES = st.sampled_from(ODD) | st.text(max_size=5)
SCRAPS = st.sampled_from(
    [b"", b'"', b"{", b"]", b"\n", b"<", b"&#0;", b"\\ud800", b"<error/>", b"\xff"]
) | st.binary(max_size=4)

# Where several causes hold, the two readings may meet another first. None is about the files' form.
REFUSALS_OF_THE_RULES = re.compile(
    "No case is left|`--rerun` has no effect|over the limit of|was skipped|edited since"
    "|name the slice|matches nothing|has the score|needs a baseline of|leave only|saw only"
)

LONG = int(os.environ.get("FUZZ_EXAMPLES", 0))
fuzz = settings(
    max_examples=LONG or 400,
    derandomize=not LONG,
    deadline=None,
    database=None,
    suppress_health_check=HealthCheck,
)


def places(value):
    """Every (container, key) in a document, but for bulky parts that no reader looks at."""
    keys = (
        value.keys() - UNREAD
        if type(value) is dict
        else range(len(value))
        if type(value) is list
        else ()
    )
    for key in sorted(keys):
        yield value, key
        yield from places(value[key])


def toml(value):
    if type(value) is dict:
        return (
            "{"
            + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items())
            + "}"
        )
    if type(value) is list:
        return f"[{', '.join(map(toml, value))}]"
    return (
        repr(value)
        if type(value) is float
        else json.dumps(value or False if value is None else value, default=str)
    )


def rules_text(rules):
    return "\n".join(f"{key} = {toml(value)}" for key, value in rules.items())


def with_other_cells(draw, path):
    text = path.read_text("utf-8")
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    for _ in range(draw(st.integers(1, 2))):
        row = rows[draw(st.integers(0, len(rows) - 1))]
        index = draw(st.integers(0, len(row)))
        row[index : index + 1] = map(str, draw(st.lists(VALUES, max_size=2) | st.tuples(VALUES)))
    changed = io.StringIO()
    csv.writer(changed, delimiter=delimiter).writerows(rows)
    return changed.getvalue().encode(errors="backslashreplace")


def with_other_values(draw, path):
    if path.suffix == ".csv":
        return with_other_cells(draw, path)
    text = path.read_text("utf-8")
    if path.suffix == ".xml":
        found = draw(st.sampled_from(list(re.finditer(r'(?<==")[^"]*', text))))
        return (text[: found.start()] + str(draw(VALUES)) + text[found.end() :]).encode(
            errors="replace"
        )
    if path.suffix == ".jsonl":
        documents = [json.loads(line) for line in text.split("\n") if line]
    else:
        documents = [(tomllib if path.suffix == ".toml" else json).loads(text)]
    for _ in range(draw(st.integers(1, 2))):
        options = list(places(documents))
        container, key = options[draw(st.randoms()).randrange(len(options))]
        if type(container) is dict and draw(st.integers(0, 4)) == 0:
            del container[key]
        else:
            container[key] = json.loads(json.dumps(draw(VALUES)))
    if path.suffix == ".toml" and type(documents[0]) is dict:
        return rules_text(documents[0])
    return lines(*documents).encode(errors="backslashreplace")


def with_other_bytes(draw, path):
    data = path.read_bytes()
    start = draw(st.randoms()).randrange(len(data))
    return (
        data[:start] + draw(SCRAPS) + data[start + draw(st.sampled_from([0, 1, 2, 9, len(data)])) :]
    )


def damaged(draw, path):
    by_bytes = path.suffix == ".eval" or draw(st.integers(0, 4)) == 0
    return (with_other_bytes if by_bytes else with_other_values)(draw, path)


JOBS = st.randoms(use_true_random=True).map(draw_job)
LANGUAGES = st.sampled_from(["en", "zh"])
PATHS = st.sampled_from(["", "#", "data", "data.items", "item", "quality", *OWN_FIELDS.values()])
ROLES = st.sampled_from(["rows", "expected", "output", "pass_when", "scores", *OWN_FIELDS])
FLAGS = st.one_of(
    st.builds("--field={}={}".format, ROLES, PATHS | ROLES),
    st.builds("--scorer={}".format, PATHS),
    st.builds("--candidate-where={}=0".format, PATHS | ROLES),
    st.sampled_from(["--repeats", "--pass-at=0.5"]),
)


class FuzzTest(GateTest):
    def files_of(self, job):
        """The job on disk: the paths of each flag."""
        container, folder = job.style.container, self.scratch()
        ending = "csv" if "csv" in container else "jsonl" if container == "lines" else "json"
        contents = {
            "suite.json": [job.suite] if job.suite else [],
            "rules.toml": [rules_text(job.rules)],
            f"baseline.{ending}": job.baseline,
            f"candidate.{ending}": job.candidate,
            f"rerun.{ending}": job.reruns,
        }
        return {
            name.partition(".")[0]: [
                self.write(folder / f"{i}-{name}", c) for i, c in enumerate(each)
            ]
            for name, each in contents.items()
            if each
        }

    def gate_files(self, job, files, *flags):
        folder = self.scratch() / "out"
        arguments = [word for role, paths in files.items() for word in (f"--{role}", *paths)]
        arguments += ["--repeats"] if job.style.repeats else []
        return self.main(*arguments, *flags, "--out-dir", folder, folder=folder)

    def assertReportOrCause(self, outcome):
        if outcome.code == 2:
            self.assertRefused(outcome, ": ")
            self.assertRegex(outcome.err, r"\A(error|错误): (?!eval-report )")
        else:
            self.assertVerdict(outcome, *outcome.broken)
            self.assertEqual(outcome.text("html")[-8:], "</html>\n")


class NoCrash(FuzzTest):
    @fuzz
    @given(st.data())
    def test_a_damaged_fixture_gets_a_whole_report_or_a_named_cause(self, data):
        files = list(data.draw(st.sampled_from(SEEDS)))
        index = data.draw(st.sampled_from([index for index, path in enumerate(files) if path]))
        files[index] = damaged(data.draw, files[index])
        if index in (1, 2) and data.draw(st.booleans()):
            files[1] = files[2] = files[index]  # the same change on both sides gets past pairing
        self.assertReportOrCause(self.gate(*files, "--lang", data.draw(LANGUAGES)))
        self.doCleanups()

    @fuzz
    @given(JOBS, st.data())
    def test_so_do_damaged_rows_fields_and_reruns(self, job, data):
        files = self.files_of(job)
        role = data.draw(st.sampled_from(list(files)))
        content = damaged(data.draw, files[role][0])
        self.write(files[role][0], content)
        if role == "baseline" and data.draw(st.booleans()):
            self.write(files["candidate"][0], content)
        self.assertReportOrCause(self.gate_files(job, files, "--lang", data.draw(LANGUAGES)))
        self.doCleanups()

    @fuzz
    @given(JOBS, st.lists(FLAGS, min_size=1, max_size=3), LANGUAGES)
    def test_so_does_any_field_in_any_role(self, job, flags, lang):
        self.assertReportOrCause(self.gate_files(job, self.files_of(job), *flags, "--lang", lang))
        self.doCleanups()


class Agreement(FuzzTest):
    def test_a_plain_reading_of_the_rules_gives_the_same_verdict(self):
        seen = Counter()

        @fuzz
        @given(JOBS)
        def agree(job):
            outcome = self.gate_files(job, self.files_of(job))
            try:
                broken, suspects = plain_gate.judge(job.cases, job.rules)
            except plain_gate.Refused:
                self.assertRefused(outcome, "error: ")
                self.assertRegex(outcome.err, REFUSALS_OF_THE_RULES)
                seen["refused"] += 1
            else:
                if broken or "may mark trials" not in outcome.err:  # a blank score is a doubt
                    self.assertAgrees(outcome, broken, suspects)
                seen.update([name for name, _ in broken] or ["pass"])
                seen["suspects"] += bool(suspects)
            self.doCleanups()

        agree()
        # Three outcomes, the critical and the steady rule, and 3 + 3 + 4 limits all came up.
        self.assertEqual(len(+seen), 15, seen)

    def assertAgrees(self, outcome, broken, suspects):
        self.assertEqual((outcome.code, outcome.err), (1 if broken else 0, ""))
        rules = outcome.report["gate"]["rules"]
        self.assertEqual({(r["rule"], r["scope"]) for r in rules if not r["passed"]}, broken)
        listed = outcome.folder / "suspects.txt"
        self.assertEqual(listed.exists(), bool(suspects))
        if suspects:
            self.assertCountEqual(listed.read_text().split(), suspects)


if __name__ == "__main__":
    unittest.main()
