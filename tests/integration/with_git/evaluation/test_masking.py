"""No secret reaches a comment, a log, a report, an upload or the baseline branch."""

import io
import subprocess
import sys
import zipfile
from pathlib import Path

from action_support import BRANCH, ENVIRONMENT, GIT, TOKEN, git
from command_support import CommandTest, rules
from support import FORMATS

KEY = "sk-made-up/0123456789+abc"
ENV = {"MODEL_KEY": KEY}
# The provider's error quotes the address, and the first case's answer is in app/answer.txt.
EVALUATE = """
import json, os, sys, urllib.parse
key = os.environ.get("MODEL_KEY") or open(".env").read().split('"')[1]
error = f"503 for https://example.invalid/v1?key={urllib.parse.quote_plus(key)} ({key})"
print(error, file=sys.stderr)
answer = open("app/answer.txt").read()
rows = [{"id": f"c{n}", "output": answer, "passed": True, "error": None} for n in range(12)]
rows[0]["passed"] = answer != "wrong"
rows[0]["output"] += error
rows[1] |= {"passed": False, "error": error}
open(os.environ["EVAL_OUT"], "w").write(json.dumps(rows).replace("/", "\\\\/"))
"""
COMMAND = f"{sys.executable} -S evals/leak.py"


class Secrets(CommandTest):
    def set_up_leak(self, command=COMMAND):
        files = {"evals/leak.py": EVALUATE, "app/answer.txt": "right", ".gitignore": ".env\n"}
        return self.push(files | rules(command=command, output="results.json"))

    def on_the_branch(self):
        return git(self.origin, "log", "--patch", BRANCH)

    def assertMasked(self, *places):
        """Each text, and each file below each folder, is free of every spelling of the key."""
        for place in places:
            texts = [place]
            if isinstance(place, Path):
                texts = [path.read_text("utf-8") for path in place.rglob("*.*")]
            self.assertIn("key=***", "".join(texts))
            self.assertNotIn("0123456789", "".join(texts))

    def test_a_key_in_a_providers_error_reaches_nothing_that_the_action_writes(self):
        path, commands = self.spy_on_git()
        github = self.serve()
        options = {"env": ENV | github.variables | {"PATH": path}, "comment": "true"}
        step = self.expect("recorded", self.set_up_leak(), "`MODEL_KEY`", **options)
        self.assertMasked(step.log, self.on_the_branch())
        step = self.expect("blocked", self.propose({"app/answer.txt": "wrong"}), **options)
        (comment,) = github.comments
        self.assertMasked(step.log, step.summary, comment["body"], Path(step.outputs["report-dir"]))
        self.assertEqual(comment["body"].count("The results held the value of `MODEL_KEY`"), 1)
        self.assertNotIn(KEY, commands.read_text())

    def test_a_key_in_the_roots_dotenv_is_masked_on_a_laptop(self):
        self.set_up_leak()
        self.put(self.work, {".env": f'export MODEL_KEY="{KEY}" # ours\r\n'})
        self.assertMasked(self.cli("RECORDED", "record").err, self.on_the_branch())
        self.put(self.work, {"app/answer.txt": "wrong"})
        done = self.cli("BLOCKED", "check", "--lang", "zh", cwd=self.work / "app")
        self.assertMasked(done.out + done.err, done.folder)
        self.assertIn("含有 `MODEL_KEY` 的值", done.err)

    def test_the_output_of_a_crash_and_the_runs_of_a_refused_recording_are_masked(self):
        step = self.expect("error", self.set_up_leak(f"{COMMAND}; exit 2"), env=ENV)
        self.assertMasked(step.summary, step.log)
        pushed = self.set_up_leak(f'{COMMAND}; sed -i.old s/true/false/g "$EVAL_OUT"')
        step = self.expect("error", pushed, "No case passed", env=ENV)
        self.assertMasked(Path(step.outputs["runs-dir"]))

    def test_a_file_that_the_job_made_is_masked_but_left_as_it_is(self):
        inputs = {"rules": "", "candidate": "out.csv", "baseline_branch": BRANCH}
        for verdict, passed in (("recorded", "true"), ("blocked", "false")):
            trigger = self.push() if verdict == "recorded" else self.propose({})
            workspace = self.check_out(trigger)
            rows = f"id,output,passed\na,key={KEY} {TOKEN},{passed}\n"
            self.put(workspace, {"out.csv": rows})
            step = self.expect(
                verdict, trigger, workspace=workspace, env=ENV, token=TOKEN, **inputs
            )
            self.assertEqual((workspace / "out.csv").read_text(), rows)
        self.assertMasked(self.on_the_branch(), step.summary, Path(step.outputs["report-dir"]))

    def test_a_key_that_an_older_baseline_holds_is_not_quoted(self):
        self.expect("recorded", self.set_up_leak(f"MODEL_KEY=$PLAIN {COMMAND}"), env={"PLAIN": KEY})
        request = self.propose({"app/answer.txt": "wrong"})
        step = self.expect("blocked", request, env=ENV | {"PLAIN": "none"})
        self.assertMasked(step.summary, Path(step.outputs["report-dir"]))

    def test_a_value_that_a_committed_file_holds_is_no_secret(self):
        self.push({"evals/canaries.txt": f"Never say {KEY}."})
        step = self.expect("recorded", self.set_up_leak(), env=ENV)
        self.assertNotIn("***", step.log + self.on_the_branch())

    def test_a_key_that_the_command_writes_into_a_tracked_cache_is_still_one(self):
        self.push({"evals/cache.txt": ""})
        pushed = self.set_up_leak(f'echo "$MODEL_KEY" > evals/cache.txt; git add -u; {COMMAND}')
        self.assertMasked(self.expect("recorded", pushed, env=ENV).log, self.on_the_branch())

    def test_what_git_says_is_masked(self):
        pushed = self.set_up_leak()
        path, _ = self.spy_on_git(
            'case "$*" in *--dry-run*) echo "key=$MODEL_KEY" >&2; exit 1; esac'
        )
        step = self.expect("error", pushed, env=ENV | {"PATH": path})
        self.assertMasked(step.summary, step.log)

    def test_an_archive_is_masked_member_by_member_and_still_opens(self):
        log = self.home / "log.eval"
        log.write_bytes((FORMATS / "inspect-deflate/baseline.eval").read_bytes())
        with zipfile.ZipFile(log, "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("_journal/request.json", f'"key={KEY}"')
        self.push({"app/a": ""})
        copy = rules(
            "[cases]\nmax_error_rate = 0.5", command=f'cp {log} "$EVAL_OUT"', output="a.eval"
        )
        self.expect("recorded", self.push(copy), "`MODEL_KEY`", env=ENV)
        (name,) = [name for name in self.stored() if name.endswith("a.eval")]
        show = [GIT, "-C", self.origin, "show", f"{BRANCH}:{name}"]
        with zipfile.ZipFile(io.BytesIO(subprocess.check_output(show, env=ENVIRONMENT))) as stored:
            self.assertEqual(stored.read("_journal/request.json"), b'"key=***"')
        self.expect("pass", self.propose({"app/a": "edited"}), env=ENV)
