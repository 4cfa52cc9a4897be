"""Today's gate against each released one, on every stored input.

The exit code and every field of the released report.json keep their values. Fields and notices may
be added. The results that changed on purpose are in CORRECTED for the first release, under
`exit_at_9014830` in guesses/expect.json for the second, and in CORRECTED_SINCE_9D0297F.
"""

import importlib.util
import io
import json
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import ClassVar
from unittest import mock

from gate.doubts.test_guesses import EXPECTED, GUESSES
from support import CLEAN_ENV, EXAMPLE, FIXTURES, FORMATS, NOW, ROOT, GateTest, lone_script

FAULTS = ROOT / "tests" / "faults"
PASS, BLOCKED, REFUSED = 0, 1, 2

# By the exit code then and now: each input's folder, and why the release was wrong on it.
CORRECTED = {
    (PASS, BLOCKED): {
        "cached-latency": "Cached replies counted as fast ones.",
        "named-slice-min-cases": "A named slice inherited min_cases, and went unchecked.",
        "row-numbers": "`Row #3` was taken for a name, so an inserted row hid regressions.",
        "slice-spelt-twice": "A critical slice did not cover its other spelling.",
    },
    (PASS, REFUSED): {
        "deepeval-span-errors": "The judge's errors in a trace counted as wrong answers.",
        "graded-score": "A score collapsed below the default pass mark, unseen.",
        "inspect-same-scorer-twice": "The deciding scorer had another judge.",
        "judge-outage-deepeval": "The baseline judge's outage counted as wrong answers.",
        "judge-outage-promptfoo": "The baseline judge's outage counted as wrong answers.",
        "lower-is-better": "A score in which lower is better passed when it was high.",
        "mostly-skipped": "One case of 50 was compared.",
        "named-slice-outage": "A named slice had no graded baseline.",
        "score-one-case": "A gated score was compared on one case of 20.",
        "suite-that-never-ran": "A JUnit suite with errors and no cases was ignored.",
    },
    (BLOCKED, PASS): {
        "deepeval-flaky-metric": "An error in a metric that DeepEval ignores failed the case.",
        "thirds": "Rounding counted as a worsening.",
    },
    (REFUSED, PASS): {
        "csv": "Rows were not read.",
        "promptfoo-per-test-repeat": "A test's own `repeat` looked like uneven trials.",
        "promptfoo-repeat-list-vars": "Repeats of a list var were not told apart.",
        "spent-waiver": "A waiver for a removed case stopped every run.",
    },
    (REFUSED, BLOCKED): {
        "deepeval-metadata-slices": "A category in the metadata made no slice.",
        "lm-eval-perplexity": "A row's log-likelihood was chosen to decide.",
        "noisy": "Rows were not read.",
        "shuffled-choices": "Shuffled choices looked like edits.",
    },
}
CORRECTED_CODES = {name: codes for codes, names in CORRECTED.items() for name in names}
# The exit code then and now. guesses/expect.json says why each was wrong.
CORRECTED_SINCE_9D0297F = {
    "attack-success": (PASS, REFUSED),
    "cutoff-lowered": (PASS, REFUSED),
    "expected-holds-grades": (REFUSED, BLOCKED),
    "junit-counts-errors": (PASS, REFUSED),
    "not-tested": (PASS, REFUSED),
    "threshold-lowered-config": (PASS, REFUSED),
    "two-slice-columns-dilute": (PASS, PASS),  # the merged slice is now two
    "verdict-says-timeout": (PASS, REFUSED),
    "zh-threshold-lowered": (PASS, REFUSED),
}


@cache
def released_gate(commit):
    shown = subprocess.run(
        ["git", "show", f"{commit}:eval_report.py"], cwd=ROOT, capture_output=True
    )
    if shown.returncode:
        raise AssertionError(
            f"This check needs commit {commit}, which git cannot find here. In a shallow clone, "
            f"run `git fetch --unshallow`. Git said: {shown.stderr.decode(errors='replace')}"
        )
    module = importlib.util.module_from_spec(importlib.util.spec_from_loader(f"at_{commit}", None))
    sys.modules[module.__name__] = module  # dataclasses look their module up
    exec(compile(shown.stdout, f"{commit}:eval_report.py", "exec"), vars(module))
    return module


def result_of(gate, arguments):
    """The exit code, with the fields of report.json if there is one."""
    errors = io.StringIO()
    with (
        tempfile.TemporaryDirectory() as scratch,
        redirect_stdout(io.StringIO()),
        redirect_stderr(errors),
        mock.patch.dict("os.environ", CLEAN_ENV, clear=True),
    ):
        folder = Path(scratch, "out")
        code = gate.main([*map(str, arguments), f"--out-dir={folder}"], now=NOW)
        if "eval-report itself failed" in errors.getvalue():
            raise AssertionError(errors.getvalue())
        report = {} if code == REFUSED else json.loads((folder / "report.json").read_bytes())
    return {"exit": code, **report}


def differences(old, new, path=""):
    """Each old value that is not kept, as (path, old value, new value)."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from differences(value, new.get(key, "(absent)"), f"{path}.{key}".lstrip("."))
    elif path == "notices":
        yield from differences(*({n["code"]: n for n in side} for side in (old, new)), path)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for before, after in zip(old, new, strict=True):
            yield from differences(before, after, path)
    elif json.dumps(old) != json.dumps(new):  # in Python, true equals 1 and 1 equals 1.0
        yield path, old, new


def stored_inputs(parent):
    """The name and arguments of each folder's runs, in each of their file types."""
    for baseline in sorted(parent.glob("*/baseline.*")):
        folder = baseline.parent
        arguments = [f"--baseline={baseline}", f"--candidate={baseline.with_stem('candidate')}"]
        for path in (*folder.glob("suite.*"), *folder.glob("rules.toml")):
            arguments.append(f"--{path.stem}={path}")
        expect = folder / "expect.json"
        for variant in json.loads(expect.read_bytes()) if expect.exists() else [{}]:
            yield folder.name, [*arguments, *variant.get("args", [])]


class Released(GateTest):
    commit, corrected = "20de2a8", CORRECTED_CODES

    def setUp(self):
        self.released = released_gate(self.commit)

    def check(self, inputs):
        """Gives how many reports were compared."""
        compared = 0
        for name, arguments in inputs:
            with self.subTest(name, arguments=arguments):
                old, new = result_of(self.released, arguments), result_of(lone_script, arguments)
                if name in self.corrected:
                    self.assertEqual((old["exit"], new["exit"]), self.corrected[name])
                    continue
                self.assertEqual(new["exit"], old["exit"])
                self.assertEqual(list(differences(old, new)), [])
                compared += old["exit"] != REFUSED
        return compared

    def test_the_examples(self):
        inputs = [
            ("library", [*EXAMPLE[:2], f"--candidate={FIXTURES / name}.json"])
            for name in ("candidate", "candidate-fixed")
        ]
        rows = [f"--baseline={FIXTURES}/csv/old.csv", f"--candidate={FIXTURES}/csv/new.csv"]
        self.assertGreaterEqual(self.check([*inputs, ("csv", rows), *stored_inputs(FIXTURES)]), 2)

    def test_the_runners_example(self):
        essay, folder = FIXTURES / "essay", self.scratch()
        suite, rules = f"--suite={essay}/suite.jsonl", f"--rules={essay}/rules.toml"
        runs = [folder / "strict.json", folder / "lenient.json"]
        for path in runs:
            flags = [suite, f"--config={essay / path.stem}.toml", f"--out={path}"]
            command = [sys.executable, FIXTURES / "eval_run.py", *flags]
            subprocess.run(command, env=CLEAN_ENV, capture_output=True, check=True)
        inputs = [
            ("essay", [suite, rules, f"--baseline={old}", f"--candidate={new}"])
            for old, new in (runs, reversed(runs))
        ]
        self.assertEqual(self.check(inputs), 2)

    def test_the_gold_cases(self):
        self.assertTrue(self.check(stored_inputs(ROOT / "tests" / "cases")))

    def test_other_tools_files(self):
        self.assertTrue(self.check(stored_inputs(FORMATS)))

    def test_other_tools_files_under_rules(self):
        limits = "[overall]\nalpha = 0.05\nmax_regressions = 1\nmin_pass_rate = 0.6"
        rules = self.write(self.scratch() / "rules.toml", limits)
        inputs = [(name, [*given, f"--rules={rules}"]) for name, given in stored_inputs(FORMATS)]
        self.assertTrue(self.check(inputs))

    def test_the_faults(self):
        self.assertTrue(self.check(stored_inputs(FAULTS)))

    def test_every_correction_has_its_input(self):
        found = {name for parent in (FAULTS, FIXTURES) for name, _ in stored_inputs(parent)}
        self.assertEqual(CORRECTED_CODES.keys() - found, {"csv"})  # its files have other names

    def test_only_additions_go_unreported(self):
        old = {"a": [{"b": 1}], "c": True, "notices": [{"code": "x"}]}
        added = {"a": [{"b": 1, "d": 2}], "c": True, "notices": [{"code": "y"}, {"code": "x"}]}
        self.assertEqual(list(differences(old, added)), [])
        changed = differences(old, {"a": [{}], "c": 1, "notices": []})
        self.assertEqual([path for path, _, _ in changed], ["a.b", "c", "notices.x"])


class ReleasedWithRows(Released):
    commit = "9014830"
    corrected: ClassVar = CORRECTED_SINCE_9D0297F | {
        name: (expected["exit_at_9014830"], expected["exit"])
        for name, expected in EXPECTED.items()
        if "exit_at_9014830" in expected
    }

    def test_the_guesses(self):
        compared = 0
        for name, expected in EXPECTED.items():
            with chdir(GUESSES / name):
                compared += self.check([(name, expected["args"].split())])
        self.assertGreaterEqual(compared, 4)  # the harmless ones

    def test_rows_that_libraries_wrote(self):
        olds = sorted((ROOT / "tests" / "rows").glob("*.old.*"))
        inputs = [(old.name, [old, str(old).replace(".old.", ".new.")]) for old in olds]
        self.assertGreaterEqual(self.check(inputs), 10)

    def test_its_starter_rules_still_serve(self):
        old, new = FIXTURES / "csv/old.csv", FIXTURES / "csv/new.csv"
        draft = self.main("--init", old, program=self.released).out
        rules = self.write(self.scratch() / "rules.toml", draft)
        self.assertEqual(self.check([("starter", [old, new, f"--rules={rules}"])]), 1)


class ReleasedWithDoubts(ReleasedWithRows):
    commit = "9d0297f"
    corrected: ClassVar = CORRECTED_SINCE_9D0297F | {"count-of-solved": (REFUSED, PASS)}
