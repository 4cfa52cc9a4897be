"""The action's own steps, run by `act` without Docker through a team's life. Only the upload is stood in for."""

import hashlib
import json
import re
import shutil
import subprocess

from support import CLEAN_ENV, GATE, ROOT, GateTest, blocks, run, suite

ACTION = ".github/actions/eval-gate"
UPLOAD = """
inputs: {name: {default: page}, path: {}, archive: {}}
outputs: {artifact-url: {value: "https://example.invalid/artifact"}}
runs:
  using: composite
  steps:
    - shell: bash
      env: {SOURCE: "${{ inputs.path }}"}
      run: cp -R "$SOURCE" "$SCRATCH/uploads/"
"""
# The first step leaves what actions/checkout does: the test merge alone, at depth 1.
WORKFLOW = """
on: [pull_request, push]
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - run: git init -q && git remote add origin "file://$SCRATCH/team" && git fetch -q --depth=1 origin merge && git checkout -q FETCH_HEAD
      - id: gate
        uses: someone/eval-report/.github/actions/eval-gate@v1
        with: %s
      - if: always()
        env: {OUTPUTS: "${{ toJSON(steps.gate.outputs) }}"}
        run: echo "$OUTPUTS" > "$SCRATCH/outputs.json"
"""  # noqa: E501
INPUTS = {
    "suite": "evals/suite.json",
    "baseline": "evals/old run*.json",
    "candidate": "new.json",
    "rules": "rules.toml",
}
RULES = '[critical]\nids = ["c0"]\n[cases]\nmax_new = 1\n'
BASELINE = "evals/old run.json"


def graded(marks, cases, **fingerprints):
    """A run that names its suite file and fingerprints each case, as the runner's do."""
    made = run(
        marks,
        **{f"c{i}": {"fingerprint": fingerprints.get(f"c{i}", "a")} for i in range(len(marks))},
    )
    return made | {"suite_sha256": hashlib.sha256(json.dumps(cases).encode()).hexdigest()}


class Docs(GateTest):
    def test_the_workflows_pass_actionlint(self):
        workflows = blocks("docs/ci.md", "yaml")
        self.assertEqual(len(workflows), 3)
        for workflow in workflows:
            done = subprocess.run(
                ["actionlint", "-"], input=workflow, capture_output=True, text=True
            )
            self.assertEqual((done.returncode, done.stdout), (0, ""))


class Team(GateTest):
    def setUp(self):
        self.home = self.scratch()
        for folder in ("team/evals", "upload", "workflow"):
            (self.home / folder).mkdir(parents=True)
        shutil.copytree(ROOT / ACTION, self.home / "product" / ACTION)
        shutil.copy(GATE, self.home / "product")
        self.write(self.home / "upload/action.yml", UPLOAD)
        self.git("init", "-q", "-b", "main")
        self.git("commit", "-q", "--allow-empty", "-m", "start")

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(
            ["git", *identity, *arguments], cwd=self.home / "team", text=True
        ).strip()

    def propose(self, files, event="pull_request", **inputs):
        """Open a pull request with these files (None deletes one), and return the verdict."""
        self.git("checkout", "-q", "-B", "change", "main")
        for name, content in files.items():
            path = self.home / "team" / name
            path.unlink() if content is None else self.write(path, content)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "change")
        self.git("checkout", "-q", "-B", "merge", "main")
        self.git("merge", "-q", "--no-ff", "change", "-m", "merge")
        stale_base = self.git("rev-list", "--max-parents=0", "main")
        request = {
            "base": {"sha": stale_base},
            "head": {"sha": self.git("rev-parse", "change"), "repo": {"fork": True}},
        }
        return self.act(
            event, {"pull_request": request} if event == "pull_request" else {}, INPUTS | inputs
        )

    def act(self, event, payload, inputs):
        home, pin = (
            self.home,
            re.search(r"actions/upload-artifact@\w+", (ROOT / ACTION / "action.yml").read_text())[
                0
            ],
        )
        shutil.rmtree(home / "uploads", ignore_errors=True)
        (home / "uploads").mkdir()
        command = [
            *(
                "act",
                event,
                "--json",
                "-P",
                "ubuntu-latest=-self-hosted",
                "--container-daemon-socket=-",
            ),
            *(
                "--no-cache-server",
                "--action-offline-mode",
                f"--action-cache-path={home}/cache",
                f"--env=SCRATCH={home}",
            ),
            *(
                f"--local-repository={pin}={home}/upload",
                f"--local-repository=someone/eval-report@v1={home}/product",
            ),
            *("-W", self.write(home / "workflow/gate.yml", WORKFLOW % json.dumps(inputs))),
            *("-e", self.write(home / "event.json", payload)),
        ]
        (home / "outputs.json").unlink(missing_ok=True)
        environment = CLEAN_ENV | {"ACT_DISABLE_VERSION_CHECK": "1"}
        done = subprocess.run(
            command, cwd=home / "team", env=environment, capture_output=True, text=True
        )
        self.assertTrue((home / "outputs.json").exists(), done.stdout + done.stderr)
        entries = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        self.summary = "\n".join(
            entry["content"] for entry in entries if entry.get("command") == "summary"
        )
        self.outputs = json.loads((home / "outputs.json").read_text())
        self.uploads = sorted(path.name for path in (home / "uploads").rglob("*.*"))
        self.assertEqual(done.returncode == 0, self.outputs["verdict"] == "pass", done.stdout)
        return self.outputs["verdict"]

    def merge(self):
        self.git("branch", "-f", "main", "merge")

    def install(self):
        cases = suite(3)
        files = {
            "evals/suite.json": cases,
            BASELINE: graded("110", cases),
            "new.json": graded("110", cases),
        }
        self.assertEqual(self.propose(files | {"rules.toml": RULES}), "pass")
        self.merge()
        return cases

    def test_install_then_good_blocked_and_broken_changes(self):
        cases = self.install()
        self.assertIn(
            "rules: `rules.toml`, from this checkout, as the base commit lacks it", self.summary
        )
        self.assertEqual(self.propose({"new.json": graded("111", cases)}), "pass")
        self.assertIn(f"from the base commit `{self.git('rev-parse', 'main')[:12]}`", self.summary)

        self.assertEqual(
            self.propose({"new.json": graded("011", cases)}, **{"artifact-name": "a $(b)"}),
            "blocked",
        )
        self.assertEqual(self.uploads, ["a-b-.html", "report.html", "report.json", "report.md"])
        self.assertIn("Critical cases failed", self.summary)
        self.assertIn(f"[Open the full report]({self.outputs['artifact-url']})", self.summary)

        self.assertEqual((self.propose({"new.json": None}), self.uploads), ("error", []))
        self.assertIn("not evaluated", self.summary)
        self.assertEqual(self.propose({}, lang="zh", **{"from-base": "no"}), "error")
        self.assertIn("请写", self.summary)

    def test_a_change_cannot_lower_its_own_bar(self):
        cases = self.install()
        self.assertEqual(
            self.propose({"new.json": graded("011", cases), "rules.toml": ""}), "blocked"
        )
        self.assertEqual(
            self.propose({"new.json": graded("011", cases), "rules.toml": None}), "blocked"
        )
        lowered = {"new.json": graded("100", cases), BASELINE: graded("100", cases)}
        self.assertEqual(self.propose(lowered), "blocked")
        self.assertEqual(self.propose(lowered, **{"from-base": "false"}), "pass")
        self.assertIn("judged by its own baseline and rules", self.summary)
        self.assertEqual(self.propose(lowered, event="push"), "pass")

    def test_adding_editing_and_retiring_a_case_then_refreshing_the_baseline(self):
        self.install()
        added = suite(4)
        self.assertEqual(
            self.propose({"evals/suite.json": added, "new.json": graded("1100", added)}), "pass"
        )
        self.assertIn("New cases, not compared: 1", self.summary)

        edited = suite(3, c0={"prompt": "reworded"})
        self.assertEqual(
            self.propose({"evals/suite.json": edited, "new.json": graded("110", edited, c0="b")}),
            "pass",
        )
        self.assertEqual(
            self.propose({"evals/suite.json": edited, "new.json": graded("010", edited, c0="b")}),
            "blocked",
        )

        retired = {"rules.toml": RULES + 'retired = ["c2"]'}
        smaller = {"evals/suite.json": suite(2), "new.json": graded("11", suite(2))}
        self.assertEqual(self.propose(smaller | retired), "error")
        self.assertEqual(self.propose(retired), "pass")
        self.merge()
        self.assertEqual(self.propose(smaller), "pass")
        self.merge()

        self.assertEqual(
            self.propose(
                {BASELINE: graded("11", suite(2)), "rules.toml": RULES}, **{"from-base": "false"}
            ),
            "pass",
        )
        self.merge()
        self.assertEqual(self.propose({"new.json": graded("10", suite(2))}), "blocked")
