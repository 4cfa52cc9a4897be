"""An `output` that is a folder: its result files are the shards of one run."""

import json
import shlex
import sys

from action_support import BRANCH, git
from command_support import STEADY, CommandTest, app, rules

from with_git.shared import RETRIES

# Each line of app/marks.txt is a task: its name, and then a word for each case, whose marks are for
# its attempts in turn. 1 passes, 0 fails, e is an error and c is cached. A task with x writes no
# file, and one with t a file that is cut short. A rerun runs only the suspects.
EVALUATE = """
import json, os, sys
from pathlib import Path
out, style = Path(os.environ["EVAL_OUT"]), sys.argv[1]
assert not list(out.iterdir())
listed, first = os.environ["EVAL_SUSPECTS"], os.environ["EVAL_CANDIDATE"]
suspects = [line.split(" | ")[0] for line in open(listed).read().splitlines()] if listed else []
with open(os.environ["CALLS"], "a+") as calls:
    calls.seek(0)
    turn = len(calls.readlines())
    print(*suspects or ["all"], *sorted(os.listdir(first)) if first else [], file=calls)
answer = os.environ.get("MODEL_KEY", "an answer")
(out / "run.log").write_text(answer)
failed = False
for task, *words in map(str.split, open("app/marks.txt")):
    marks = {f"{task}{n}": word[min(turn, len(word) - 1)] for n, word in enumerate(words)}
    marks = {name: mark for name, mark in marks.items() if name in suspects or not listed}
    failed |= "0" in marks.values()
    if style == "rows":
        path = out / f"{task}.jsonl"
        rows = [
            {"id": name, "output": answer, "passed": mark in "1c", "cached": mark == "c"}
            | ({"error": "HTTP 503"} if mark == "e" else {})
            for name, mark in marks.items()
        ]
    elif style == "inspect":
        path = out / f"2026-01-0{turn + 1}_{task}.json"
        samples = [
            {"id": name, "epoch": 1, "input": name, "scores": {"s": {"value": int(mark)}}}
            for name, mark in marks.items()
        ]
        rows = [{"status": "success", "eval": {"task": task}, "samples": samples}]
    else:
        (out / "model").mkdir(exist_ok=True)
        totals = {"results": {task: {}}, "configs": {}, "key": answer}
        (out / "model/results_2026-01-01.json").write_text(json.dumps(totals))
        path = out / f"model/samples_{task}_2026-01-0{turn + 1}T10-00-00.jsonl"
        rows = [
            {"doc_id": n, "doc": {"id": name}, "metrics": ["acc"], "acc": int(mark == "1")}
            for n, (name, mark) in enumerate(marks.items())
        ]
    text = "".join(json.dumps(row) + "\\n" for row in rows)
    if "x" not in marks.values():
        path.write_text(text[:-9] if "t" in marks.values() else text)
sys.exit(int(os.environ.get("EXIT", failed)))
"""
GOOD = "a 1 1\nb 1 1\n"
KEY = "sk-live-0123456789abcdef"


class FolderTest(CommandTest):
    def set_up(self, marks=GOOD, style="rows", more=STEADY, **keys):
        command = f"{shlex.quote(sys.executable)} -S evals/evaluate.py {style}"
        self.table = {"command": command, "output": "logs/", "baseline_runs": 2} | keys
        self.push({"evals/evaluate.py": EVALUATE} | app(marks) | rules(more, **self.table))

    def check(self, word, marks, **options):
        self.propose(app(marks))
        return self.cli(word, "check", **options)

    def stored(self):
        """Return the stored result files, each as NUMBER/NAME."""
        paths = git(self.origin, "ls-tree", "-r", "--name-only", BRANCH).splitlines()
        return ["/".join(path.split("/")[4:]) for path in paths if path.count("/") == 5]


class Checking(FolderTest):
    def test_a_recording_is_repeats_of_shards_and_a_broken_case_is_confirmed_by_reruns(self):
        self.set_up()
        self.assertIn("`logs/run.log`", self.cli("RECORDED", "record").err)
        self.assertEqual(
            self.stored(), ["001/a.jsonl", "002/b.jsonl", "003/a.jsonl", "004/b.jsonl"]
        )
        done = self.check("BLOCKED", "a 1 1\nb 1 0\n")
        self.assertEqual(done.report["gate"]["steady"]["broken"], ["b1"])
        self.assertEqual(
            [len(case["baseline"]["trials"]) for case in done.report["cases"]], [2] * 4
        )
        self.assertEqual(self.calls, ["all", "b1 a.jsonl b.jsonl", "b1 a.jsonl b.jsonl"])

    def test_inspect_logs_with_no_sample_are_left_out_of_a_rerun(self):
        self.set_up(GOOD + "c 1 1\n", "inspect")
        self.cli("RECORDED", "record")
        done = self.check("PASS", "a 1 001\nb 1 1\nc 01 1\n")
        self.assertIn("[rerun 2]", done.err)
        self.assertEqual(len(self.calls), 3)

    def test_lm_evals_totals_are_no_shard_and_its_samples_keep_their_names(self):
        self.set_up(style="lm-eval", more="")
        self.assertNotIn("MODEL_KEY", self.cli("RECORDED", "record", env={"MODEL_KEY": KEY}).err)
        self.assertEqual(len(self.stored()), 4)
        self.assertIn("004/samples_b_2026-01-02T10-00-00.jsonl", self.stored())
        self.check("BLOCKED", "a 1 1\nb 0 1\n")

    def test_a_lost_or_damaged_shard_gets_no_verdict(self):
        self.set_up()
        self.cli("RECORDED", "record")
        self.assertIn("`b0`", self.check("", "a 1 1\nb x 1\n").err)
        self.assertIn("[run 1/1] logs/b.jsonl", self.check("", "a 1 1\nb t 1\n").err)

    def test_new_rules_are_tried_on_repeats_of_every_shard(self):
        self.set_up()
        self.cli("RECORDED", "record")
        self.propose(rules(STEADY + '[critical]\nids = ["b1"]', **self.table))
        self.cli("PASS", "check")


class Recording(FolderTest):
    def test_a_secret_is_masked_in_every_shard(self):
        self.set_up()
        self.assertNotIn(KEY, self.cli("RECORDED", "record", env={"MODEL_KEY": KEY}).err)
        branch = git(self.origin, "log", "-p", BRANCH)
        self.assertNotIn(KEY, branch)
        self.assertEqual(branch.count('"output": "***"'), 8)

    def test_a_repeat_that_lost_a_shard_is_not_stored(self):
        self.set_up("a 1 1\nb 1x 1\n")
        self.refused("A repeat lacks cases", "record")

    def test_a_run_that_lost_a_shard_does_not_replace_the_baseline(self):
        self.set_up()
        self.cli("RECORDED", "record")
        self.push(app("a 1 1\nb x 1\n"))
        self.refused("2 of the baseline's 4 cases", "record")
        self.assertEqual(self.calls, ["all"])

    def test_a_run_whose_second_shard_collapsed_does_not_replace_the_baseline(self):
        self.set_up("a 1\nb" + " 1" * 10)
        self.cli("RECORDED", "record")
        self.push(app("a 1\nb" + " 0" * 10))
        self.refused("far below", "record")

    def test_cached_repeats_are_counted_as_runs(self):
        self.set_up("a 1c 1\nb 1c 1\n")
        self.refused("1 of the 2 runs have replies from a cache", "record")

    def test_an_error_in_a_later_repeat_is_rerun_with_the_first_runs_files(self):
        self.set_up("a 1 1\nb 1 1e1\n", more=RETRIES)
        self.cli("RECORDED", "record")
        self.assertEqual(self.calls, ["all", "all", "b1 a.jsonl b.jsonl"])
        totals = git(self.origin, "show", f"{BRANCH}:runs/eval-report/main/history.jsonl")
        self.assertEqual(json.loads(totals)["passed"], 8)


class Crashes(FolderTest):
    def test_a_folder_with_no_result_file_is_a_crash(self):
        self.set_up("a x\n")
        self.refused("into the folder that `$EVAL_OUT` names", "record")

    def test_exit_code_1_needs_a_failure_in_any_one_shard(self):
        self.set_up()
        self.refused("though no case failed", "record", env={"EXIT": "1"})
        self.push(app("a 1 1\nb 1 0\n"))
        self.cli("RECORDED", "record")

    def test_a_folder_in_the_place_of_a_file_is_told_to_add_the_slash(self):
        self.set_up(command='mkdir "$EVAL_OUT"', output="logs")
        self.refused('output = "logs/"', "record")

    def test_totals_alone_are_told_to_log_the_samples(self):
        self.set_up("a x\n", "lm-eval")
        self.refused("--log_samples", "record")


class FirstRun(CommandTest):
    def test_a_rerun_gets_a_copy_of_the_first_runs_file_that_it_may_edit(self):
        command = """
            if [ -n "$EVAL_CANDIDATE" ]; then
                grep c1,false "$EVAL_CANDIDATE" >> "$CALLS"
                echo spoilt > "$EVAL_CANDIDATE"
            fi
            cp app/marks.txt "$EVAL_OUT"
        """
        self.recorded("id,passed\nc0,true\nc1,true\n", STEADY, command=command)
        self.propose(app("id,passed\nc0,true\nc1,false\n"))
        self.cli("BLOCKED", "check")
        self.assertEqual(self.calls, ["c1,false", "c1,false"])
