"""Builds inputs in a scratch folder, and runs the gate on them in this process."""

import atexit
import calendar
import importlib.util
import io
import json
import os
import re
import shutil
import sys
import tempfile
import unittest
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "eval-fixtures"
FORMATS = ROOT / "tests" / "formats"
SOURCE = ROOT / "src"
sys.path.insert(0, str(SOURCE))  # or `import eval_report` would find the script, not the package
os.environ.pop("EVAL_LANG", None)  # the tests expect English, here and in every process they start


def load_script(path):
    """Import a copy of the gate's script by its path, under a name of its own."""
    spec = importlib.util.spec_from_file_location("lone_script", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


# Users run a copy of the joined script, away from this repository, so the tests do too.
# mutate.py sets the variable.
EMPTY_FOLDER = tempfile.TemporaryDirectory()
atexit.register(EMPTY_FOLDER.cleanup)
GATE = os.environ.get("GATE_UNDER_TEST") or shutil.copy(ROOT / "eval_report.py", EMPTY_FOLDER.name)
lone_script = load_script(GATE)
NOW = calendar.timegm((2027, 1, 15, 23, 59, 59))
EXAMPLE = [f"--{role}={FIXTURES / role}.json" for role in ("suite", "baseline", "candidate")]
EVERYTHING = [
    f"--{role}={ROOT / 'tests/cases/everything' / role}.jsonl"
    for role in ("suite", "baseline", "candidate")
]
EVERYTHING.append(f"--rules={ROOT / 'tests/cases/everything/rules.toml'}")
HOSTILE = (
    "</script><script>document.title='x'</script><img src=x.png>\"' a\\|b|c ``` ` "
    "![i](http://127.0.0.1:9/i.png) "
    "@octocat #1\n::set-output name=a::b\r##[error]c\x1b[0m\u202e\n\n# {n}"
)
CLEAN_ENV = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
MARKS = {
    "1": {"passed": True},
    "0": {"passed": False},
    "e": {"passed": False, "error": "timed out"},
}


def suite(cases=2, **changes):
    """A suite of c0, c1 and so on. A keyword gives one case's other fields: c0={"slice": "a"}."""
    return {
        "suite": "v1",
        "cases": [{"id": f"c{i}", **changes.get(f"c{i}", {})} for i in range(cases)],
    }


def run(marks="11", name="run", **changes):
    """A run from marks: 1 passed, 0 failed, e errored.

    "10" is two cases, and "110 000" is two cases of three trials.
    """
    results = [
        {
            "id": f"c{i}",
            **MARKS[mark],
            **({"trial": trial} if len(case) > 1 else {}),
            **changes.get(f"c{i}", {}),
        }
        for i, case in enumerate(marks.split() if " " in marks else marks)
        for trial, mark in enumerate(case)
    ]
    return {"suite": "v1", "run": name, "results": results}


def scored(*values, name="s", marks=None):
    return run(
        marks or "1" * len(values),
        **{f"c{i}": {"scores": {name: value}} for i, value in enumerate(values)},
    )


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def with_unix_quotes(text):
    """Make the two kinds of quote alike on Windows, where an offered command has double ones."""
    return text.replace('"', "'") if sys.platform == "win32" else text


def blocks(page, language):
    """A page's fenced code in one language."""
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (ROOT / page).read_text("utf-8"))


def hostile_inputs(text):
    """A blocked pair with this text in every field of the suite, the runs and the rules."""
    case = {
        "id": text,
        "slice": text,
        "tags": [f"{text}!"],
        "prompt": text,
        "expected": text,
        "critical": True,
    }
    cases = suite(3, c0=case, c1={"id": f"{text}1"}) | {"suite": text}
    top = {"suite": text, "grader": text, "metadata": {text: text}, text: 1}
    old = run(
        "11 11 11",
        text,
        c0={"id": text, "output": text, "scores": {text: 2}},
        c1={"id": f"{text}1"},
    )
    changed = {
        "id": text,
        "output": f"{text} more",
        "reason": text,
        "error": f"{text}?",
        "scores": {text: 1},
    }
    new = run("00 11 11", f"{text}2", c0=changed, c1={"id": f"{text}1"})
    name = json.dumps(text)
    rules = f'[slices."*"]\nmax_drop = 0\n[scores.{name}]\nbetter = "higher"\nmax_worsening = 0\n'
    rules += f"[[waivers]]\nid = {json.dumps(f'{text}1')}\nreason = {name}\nexpires = 2099-01-01"
    return cases, old | top, new | top, rules


class Shards(list):
    """Several files for one side."""


class Outcome:
    def __init__(self, code, out, err, folder):
        self.code, self.out, self.err, self.folder = code, out, err, folder

    def text(self, ending):
        return (self.folder / f"report.{ending}").read_bytes().decode()

    @property
    def report(self):
        return json.loads(self.text("json"), parse_constant=lambda word: {}[word])

    @property
    def broken(self):
        return [rule["rule"] for rule in self.report["gate"]["rules"] if not rule["passed"]]

    @property
    def notices(self):
        return {notice["code"]: notice for notice in self.report["notices"]}

    def rule(self, name, scope=None):
        (found,) = (
            rule
            for rule in self.report["gate"]["rules"]
            if (rule["rule"], rule["scope"]) == (name, scope)
        )
        return found

    def changed(self, change):
        return sorted(case["id"] for case in self.report["cases"] if case["change"] == change)


class GateTest(unittest.TestCase):
    maxDiff = None

    def scratch(self):
        folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, folder, ignore_errors=True)
        return folder

    def write(self, path, content):
        """A path is used as it is. Bytes and text are written as they are, and the rest as JSON."""
        if isinstance(content, Path):
            return content
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def main(self, *arguments, folder=None, env=None, program=lone_script):
        out, err = io.StringIO(), io.StringIO()
        clock = {"now": NOW} if program is lone_script else {}
        with (
            redirect_stdout(out),
            redirect_stderr(err),
            mock.patch.dict(os.environ, CLEAN_ENV | (env or {}), True),
        ):
            code = program.main([str(argument) for argument in arguments], **clock)
        return Outcome(code, out.getvalue(), err.getvalue(), folder)

    def arguments(self, cases, baseline, candidate, rules=None):
        folder, arguments = self.scratch(), []
        files = {"suite": cases, "baseline": baseline, "candidate": candidate, "rules": rules}
        for role, content in files.items():
            ending = "toml" if role == "rules" else "json"
            if isinstance(content, Shards):
                arguments += [
                    f"--{role}",
                    *(self.write(folder / f"{role}{i}.json", c) for i, c in enumerate(content)),
                ]
            elif content is not None:
                arguments += [f"--{role}", self.write(folder / f"{role}.{ending}", content)]
        return [*arguments, "--out-dir", folder / "out"]

    def gate(self, cases, baseline, candidate, rules=None, *flags, env=None):
        arguments = self.arguments(cases, baseline, candidate, rules)
        return self.main(*arguments, *flags, folder=arguments[-1], env=env)

    def compare(self, arguments, **settings):
        """Call the gate as eval-gate does, with settings that have no flag, and write reports."""
        job = lone_script.read_job(list(map(str, arguments)), NOW)._replace(**settings)
        words = lone_script.write_up(lone_script.compare(job), job)
        lone_script.write_reports(words, job.out_dir)
        return words

    def marks(self, baseline, candidate, rules=None, **cases):
        """Gate two strings of marks, on a suite as long as the candidate."""
        count = len(candidate.split() if " " in candidate else candidate)
        return self.gate(suite(count, **cases), run(baseline, "old"), run(candidate, "new"), rules)

    def assertVerdict(self, outcome, *broken):
        """PASS, or BLOCKED by exactly these rules."""
        self.assertEqual((outcome.code, outcome.err), (1 if broken else 0, ""))
        self.assertEqual(outcome.broken, list(broken))
        self.assertEqual(outcome.report["gate"]["passed"], not broken)
        word = "BLOCKED" if broken else "PASS"
        self.assertEqual(outcome.out.splitlines()[-1], f"{word}: {outcome.folder / 'report.html'}")

    def assertRefused(self, outcome, *fragments):
        """Exit 2, for the cause that these pieces of the message show."""
        self.assertTrue(fragments, "A refusal's test must name its cause.")
        self.assertEqual((outcome.code, outcome.out), (2, ""))
        self.assertFalse(outcome.folder and outcome.folder.exists())
        self.assertNotIn("eval-report itself failed", outcome.err)
        for fragment in fragments:
            self.assertIn(with_unix_quotes(fragment), with_unix_quotes(outcome.err))
