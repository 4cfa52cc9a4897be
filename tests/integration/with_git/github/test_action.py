"""The action as a whole: its workflows under `act`, and its choice of a Python."""

import compileall
import json
import py_compile
import re
import shutil
import subprocess
from typing import NamedTuple

from action_support import (
    ACTION,
    BASELINE,
    CANDIDATE,
    ENVIRONMENT,
    LABEL,
    RULES,
    SUITE,
    TOKEN,
    TeamTest,
    git,
    graded,
)
from command_support import CommandTest
from support import FIXTURES, ROOT, SOURCE, GateTest, suite

CHECKOUT = """
inputs: {persist-credentials: {}}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        git init -q
        git remote add origin "$TEST_ORIGIN"
        git fetch -q --depth=1 origin "$TEST_COMMIT"
        git checkout -q FETCH_HEAD
"""
UPLOAD = """
inputs: {name: {default: page}, path: {}, archive: {}}
outputs: {artifact-url: {value: "https://example.invalid/artifact"}}
runs:
  using: composite
  steps:
    - shell: bash
      env: {SOURCE: "${{ inputs.path }}"}
      run: cp -R "$SOURCE" "$TEST_UPLOADS"
"""
# The team's evaluation. In app.json a case has a mark for its first attempt, and one for reruns.
RUN_EVALS = """#!/usr/bin/env python3
import json, sys
flags = dict(zip(sys.argv[1::2], sys.argv[2::2]))
app = json.load(open("app.json"))
marks = {f"c{number}": marks for number, marks in enumerate(app["marks"].split())}
passed = {case: marks[case][0] == "1" for case in marks}
if "--only" in flags:
    passed = {case: marks[case][-1] == "1" for case in open(flags["--only"]).read().split()}
trials = range(int(flags.get("--trials", 1)))
results = [{"id": case, "trial": n, "passed": passed[case]} for case in passed for n in trials]
run = {"suite": "v1", "run": "app", "grader": app["judge"], "results": results}
json.dump(run, open(flags["--out"], "w"))
"""
# A workflow for the first release, with its way of refreshing the baseline.
RELEASED_WORKFLOW = """
on: [pull_request, push]
permissions: {contents: read}
jobs:
  eval-gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1
      - id: gate
        uses: OWNER/eval-report/.github/actions/eval-gate@COMMIT
        with:
          suite: evals/suite.json
          baseline: evals/old run*.json
          candidate: new.json
          rules: evals/rules.toml
          artifact-name: a $(b)
          from-base: ${{ !contains(github.event.pull_request.labels.*.name, 'new-baseline') }}
      - if: always()
        env: {OUTPUTS: "${{ toJSON(steps.gate.outputs) }}"}
        run: echo "$OUTPUTS" > "$TEST_UPLOADS/../outputs.json"
"""


def app(marks, judge="judge-1"):
    return {"app.json": {"marks": marks, "judge": judge}}


def pinned(action, text):
    return re.search(rf"{action}@\w+", text)[0]


class WorkflowRun(NamedTuple):
    summary: str
    uploads: list


class ActTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.github = self.serve()
        self.put(self.home, {"checkout/action.yml": CHECKOUT, "upload/action.yml": UPLOAD})
        shutil.copytree(ACTION, self.home / "product" / ACTION.relative_to(ROOT))
        source = shutil.copytree(SOURCE, self.home / "product" / "src")
        # Otherwise every step compiles the code again. act's copy has another date.
        unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
        compileall.compile_dir(source, quiet=1, force=True, invalidation_mode=unchecked)

    def add_evaluation(self):
        self.write(self.work / "run-evals.sh", RUN_EVALS).chmod(0o755)

    def act_command(self, workflow, trigger, uploads):
        stand_ins = {
            pinned("actions/checkout", workflow): "checkout",
            pinned("actions/upload-artifact", (ACTION / "action.yml").read_text()): "upload",
            "OWNER/eval-report@COMMIT": "product",
        }
        variables = {
            "GITHUB_API_URL": self.github.variables["GITHUB_API_URL"],
            "GITHUB_SERVER_URL": self.github.url,
            "GITHUB_REPOSITORY": "team/app",
            "GITHUB_REF": trigger.ref,
            "TEST_ORIGIN": self.url,
            "TEST_COMMIT": trigger.commit,
            "TEST_UPLOADS": uploads,
        }
        return [
            "act",
            trigger.name,
            "--json",
            "--platform=ubuntu-latest=-self-hosted",
            "--container-daemon-socket=-",
            "--no-cache-server",
            "--no-skip-checkout",
            "--action-offline-mode",
            f"--action-cache-path={self.home}/cache",
            f"--secret=GITHUB_TOKEN={TOKEN}",
            f"--workflows={self.write(self.home / 'workflow.yml', workflow)}",
            f"--eventpath={self.write(self.home / 'event.json', trigger.payload)}",
            *(f"--env={name}={value}" for name, value in variables.items()),
            *(f"--local-repository={pin}={self.home / own}" for pin, own in stand_ins.items()),
        ]

    def act(self, workflow, verdict, trigger, *fragments):
        """Run a workflow. Check the verdict, whether the job passed, and what the summary says."""
        uploads = self.folder()
        if request := trigger.payload.get("pull_request"):
            self.github.labels = [label["name"] for label in request["labels"]]
            self.github.head = request["head"]["sha"]
        done = subprocess.run(
            self.act_command(workflow, trigger, uploads),
            cwd=self.work,
            env=ENVIRONMENT | {"ACT_DISABLE_VERSION_CHECK": "1"},
            capture_output=True,
            text=True,
        )
        log = done.stdout + done.stderr
        entries = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        verdicts = {entry["arg"] for entry in entries if entry.get("name") == "verdict"}
        summaries = [entry["content"] for entry in entries if entry.get("command") == "summary"]
        summary = "\n".join(summaries)
        self.assertEqual(verdicts, {verdict}, summary or log)
        self.assertEqual(done.returncode == 0, verdict not in ("blocked", "error"), log)
        for fragment in fragments:
            self.assertIn(fragment, summary)
        names = sorted(path.name for path in uploads.rglob("*.*"))
        return WorkflowRun(summary=summary, uploads=names)


class Life(ActTest):
    """The workflow and the rules that the docs gave before there was a [run] table."""

    def printed(self, language):
        page = git(ROOT, "show", "9014830:docs/ci.md")
        return re.search(rf"(?ms)^```{language}\n(.*?)^```$", page)[1]

    def check(self, verdict, trigger, *fragments):
        return self.act(self.printed("yaml"), verdict, trigger, *fragments)

    def comment(self):
        (only,) = self.github.comments
        return only["body"]

    def test_a_repository_from_adoption_on(self):
        self.adopt_and_record()
        self.regress_and_confirm_the_suspect()
        self.fix_and_undo_the_fix()
        self.add_cases()
        self.retire_a_case()
        self.change_the_judge()
        self.clear_a_suspect()

    def adopt_and_record(self):
        self.add_evaluation()
        self.push()
        self.rules = self.printed("toml")
        files = {SUITE: suite(4), RULES: self.rules} | app("1 1 1 0")
        self.check("error", self.propose(files), "holds no baseline")
        self.check("accepted", self.propose(files, [LABEL]))
        self.check("recorded", self.merge(), "Trials passed: 15/20")

    def regress_and_confirm_the_suspect(self):
        done = self.check("blocked", self.propose(app("1 0 1 0")), "`c1`")
        reports = ["eval-report.html", "report.html", "report.json", "report.md"]
        self.assertEqual(done.uploads, reports)
        link = "[Full report](https://example.invalid/artifact)"
        self.assertIn(link, done.summary)
        self.assertIn(link, self.comment())
        self.assertIn("BLOCKED", self.comment())

    def fix_and_undo_the_fix(self):
        self.check("pass", self.propose(app("1 1 1 1")))
        self.assertNotIn("BLOCKED", self.comment())
        self.check("recorded", self.merge())
        self.check("blocked", self.propose(app("1 1 1 0")), "`c3`")

    def add_cases(self):
        floor = self.rules.replace("[overall]", "[overall]\nmin_pass_rate = 0.5")
        files = {SUITE: suite(6), RULES: floor} | app("1 1 1 1 1 0")
        done = self.check("pass", self.propose(files), "`overall.min_pass_rate`")
        self.assertIn("eval-report-preview.html", done.uploads)
        self.assertIn("[Preview]", self.comment())
        self.check("recorded", self.merge())

    def retire_a_case(self):
        files = {SUITE: suite(5)} | app("1 1 1 1 1")
        self.check("error", self.propose(files), "c5", f"add the label `{LABEL}`")
        files[RULES] = self.rules + 'retired = ["c5"]'
        self.check("accepted", self.propose(files, [LABEL]), "It would then pass.")
        self.github.labels = [LABEL]
        self.check("accepted", self.enqueue(files))
        self.check("recorded", self.merge())

    def change_the_judge(self):
        files = app("1 1 1 1 0", "judge-2")
        self.check("error", self.propose(files), "judge-2")
        self.check("accepted", self.propose(files, [LABEL]))
        self.check("recorded", self.merge())

    def clear_a_suspect(self):
        self.check("pass", self.propose(app("1 01 1 1 0", "judge-2")))


class Released(ActTest):
    def check(self, verdict, trigger, *fragments):
        done = self.act(RELEASED_WORKFLOW, verdict, trigger, *fragments)
        outputs = json.loads((self.home / "outputs.json").read_text())
        self.assertEqual(outputs["verdict"], verdict)
        for name in ("report-dir", "artifact-url"):
            self.assertEqual(bool(outputs[name]), verdict != "error")
        return done

    def test_a_workflow_for_the_first_release_keeps_working(self):
        rules = '[critical]\nids = ["c0"]\n[cases]\nmax_new = 1\n'
        first = graded("110", suite(3))
        files = {SUITE: suite(3), RULES: rules, BASELINE: first, CANDIDATE: first}
        self.check("pass", self.propose(files), "from this checkout, as the base commit lacks it")
        self.check("pass", self.merge())

        done = self.check("blocked", self.propose({CANDIDATE: graded("011", suite(3))}))
        self.assertEqual(done.uploads, ["a-b-.html", "report.html", "report.json", "report.md"])
        done = self.check("error", self.propose({CANDIDATE: None}), "No verdict")
        self.assertEqual(done.uploads, [])

        worse = graded("100", suite(3))
        lowered = {CANDIDATE: worse, BASELINE: worse}
        self.check("blocked", self.propose(lowered))
        self.check("pass", self.propose(lowered, ["new-baseline"]), "its own baseline and rules")

        self.check("pass", self.propose({SUITE: suite(4), CANDIDATE: graded("1100", suite(4))}))
        self.check("pass", self.propose({RULES: rules + 'retired = ["c2"]'}))
        self.merge()
        self.check("pass", self.propose({SUITE: suite(2), CANDIDATE: graded("11", suite(2))}))
        self.assertEqual(self.github.calls, [])


class OlderPython(TeamTest):
    def test_the_first_step_looks_past_a_python_that_is_too_old(self):
        definition = (ACTION / "action.yml").read_text("utf-8")
        script = re.search(r"run: \|\n((?: {8}.*\n)+)", definition)[1]
        script = script.replace("/usr/bin/python3", "python3")  # here that is too old as well
        programs = {"bin/python3": "exit 1", "cache/Python/3.10.9/x64/bin/python": "exit 1"}
        variables = {"PATH": f"{self.home}/bin", "RUNNER_TOOL_CACHE": f"{self.home}/cache"}

        def first_step():
            for name, body in programs.items():
                self.put(self.home, {name: f"#!/bin/sh\n{body}\n"})
                (self.home / name).chmod(0o755)
            command = [shutil.which("bash"), "-e", "-o", "pipefail", "-c", script]
            done = subprocess.run(command, env=variables, capture_output=True, encoding="utf-8")
            return done.returncode, done.stdout

        code, log = first_step()
        self.assertEqual(code, 1)
        self.assertRegex(log, "^::error.*no Python 3.11")
        programs["cache/Python/3.12.3/x64/bin/python"] = 'test "$2" = -c || echo "$3"'
        self.assertEqual(first_step(), (0, "/run_gate.py\n"))


class Docs(GateTest):
    def test_the_workflows_pass_actionlint(self):
        workflows = [path.read_text("utf-8") for path in FIXTURES.glob("workflows/*.yml")]
        self.assertEqual(len(workflows), 3)
        for workflow in workflows:
            done = subprocess.run(
                ["actionlint", "-"], input=workflow, capture_output=True, text=True
            )
            self.assertEqual((done.returncode, done.stdout), (0, ""))
