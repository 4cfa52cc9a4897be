"""The shell loop that docs/rules.md links to, run by `sh` on the noisy example."""

import json
import shlex
import shutil
import subprocess
import sys

from support import CLEAN_ENV, FIXTURES, GATE, GateTest

# Stands in for ./run-evals.sh. Like pytest and promptfoo, it exits 1 when a case fails.
EVALUATION = """#!/bin/sh
cat "$2" >> asked.txt
echo id,passed > "$4"
status=0
while read -r id; do
  if [ "$id" = "$FAILS" ] && [ "$(grep -cx "$id" asked.txt)" -le "$TIMES" ]; then
    echo "$id,false" >> "$4"
    status=1
  else
    echo "$id,true" >> "$4"
  fi
done < "$2"
exit $status
"""


class ShellLoop(GateTest):
    def setUp(self):
        self.home = self.scratch() / "a job"
        shutil.copytree(FIXTURES / "noisy", self.home)
        shutil.copy(GATE, self.home)
        self.script("run-evals.sh", EVALUATION)
        self.script("python", f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')

    def script(self, name, text):
        self.write(self.home / name, text).chmod(0o755)

    def edit(self, name, old, new):
        text = (self.home / name).read_text("utf-8")
        self.assertIn(old, text)
        self.write(self.home / name, text.replace(old, new))

    def loop(self, failures=0):
        """Run the loop, while `cancel-order` fails this many reruns."""
        env = CLEAN_ENV | {"FAILS": "cancel-order", "TIMES": str(failures)}
        env["PATH"] = f"{self.home}:{env['PATH']}"
        return subprocess.run(
            ["sh", "rerun-loop.sh"], cwd=self.home, env=env, capture_output=True, encoding="utf-8"
        )

    def assertEnds(self, done, code, rounds, **states):
        self.assertEqual((done.returncode, done.stderr), (code, ""))
        self.assertEqual(len(list((self.home / "report").iterdir())), rounds)
        report = json.loads((self.home / f"report/{rounds}/report.json").read_bytes())
        self.assertEqual({state: report["gate"]["steady"][state] for state in states}, states)

    def asked(self):
        path = self.home / "asked.txt"
        return path.read_text("utf-8").split() if path.exists() else []

    def test_a_case_that_keeps_failing_is_broken(self):
        done = self.loop(failures=99)
        self.assertEnds(done, 1, rounds=4, broken=["cancel-order"], cleared=["order-status"])
        self.assertEqual(self.asked(), ["order-status", *["cancel-order"] * 3])

    def test_a_pass_on_the_last_attempt_clears(self):
        self.assertEnds(self.loop(failures=2), 0, rounds=4, broken=[], suspects=[])

    def test_a_pass_needs_no_rerun(self):
        self.edit("candidate.csv", "false", "true")
        self.assertEnds(self.loop(), 0, rounds=1, cleared=[])
        self.assertEqual(self.asked(), [])

    def test_nothing_is_rerun_when_another_rule_blocks(self):
        self.edit("candidate.csv", "refund-late,true", "refund-late,false")
        self.assertEnds(self.loop(), 1, rounds=1)
        self.assertEqual(self.asked(), [])

    def test_reruns_that_add_no_attempt_end_in_a_block(self):
        self.script("run-evals.sh", '#!/bin/sh\nprintf "id,passed\\ngreeting,true\\n" > "$4"\n')
        self.assertEnds(self.loop(), 1, rounds=20, suspects=["order-status", "cancel-order"])

    def test_an_evaluation_that_writes_nothing_gives_no_verdict(self):
        self.script("run-evals.sh", "#!/bin/sh\nexit 1\n")
        done = self.loop()
        self.assertEqual(done.returncode, 2)
        self.assertIn("report/1/rerun.csv", done.stderr)

    def test_an_earlier_jobs_reruns_are_not_used(self):
        self.assertEqual(self.loop().returncode, 0)
        done = self.loop()
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("report", done.stderr)
