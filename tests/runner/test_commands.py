"""The runner with the user's own programs: an application, a grader and a judge."""

import json
import sys
from pathlib import Path

from runner.test_runner import REPLAY, RunnerTest

# isort: split
from eval_run.config.command_files import command_files

ECHO_GRADER = "print(case['output'])"  # so that each recorded answer is the grader's reply


class Application(RunnerTest):
    def test_an_answer_and_a_crash(self):
        self.cases(2)
        body = "if case['id'] == 'c1': sys.exit('boom')\nprint(case['prompt'])"
        self.configure(self.program("app.py", body))
        answered, crashed = self.results("--jobs=2")
        self.assertEqual(answered["output"], "问 0")
        self.assertEqual(
            list(answered["scores"]), ["exact_match", "refused", "length", "latency_ms"]
        )
        self.assertEqual(crashed["error"], "The command exited with 1: `boom`")

    def test_a_run_too_short_to_stop_says_why_its_calls_failed(self):
        self.configure(self.program("app.py", "sys.exit('boom')"))
        said = "Errors: 3.\nThe first error, in `c0`: `The command exited with 1: boom`\n"
        self.assertIn(said, self.go().out)

    def test_a_time_out(self):
        self.cases(1)
        self.configure(self.program("app.py", "time.sleep(600)") + "timeout = 0.1")
        self.assertEqual(self.results()[0]["error"], "No whole answer within 0.1 seconds.")

    def test_it_gets_a_conversation_as_it_is(self):
        conversation = [{"role": "user", "content": "a"}]
        self.cases(1, prompt=conversation)
        self.configure(self.program("app.py", "print(json.dumps(case))"))
        self.assertEqual(
            json.loads(self.results()[0]["output"]), {"id": "c0", "prompt": conversation}
        )

    def test_one_that_never_works_stops_the_run(self):
        self.cases(9)
        self.configure(self.program("app.py", "import no_such_module"))
        self.assertStopped(self.go(), "Stopped.", "no_such_module")

    def test_one_that_has_worked_may_crash_on_many_cases(self):
        self.cases(7)
        self.configure(self.program("app.py", "assert case['id'] == 'c0'\nprint('ok')"))
        self.assertEqual(self.passes(), [True] + [False] * 6)
        self.assertEqual(self.passes("--resume"), [True] + [False] * 6)

    def test_a_judge_gets_the_rubric_in_its_prompt(self):
        self.cases(1)
        self.record("ok")
        body = "print(json.dumps({'score': 3, 'reason': case['prompt']}))"
        self.configure(REPLAY, "judge", judge=self.program("judge.py", body))
        (row,) = self.results()
        self.assertTrue(row["passed"])
        self.assertRegex(row["reason"], r'(?s)^Judge \(3/4\): You grade one.*"answer": "ok"')


class OwnFiles(RunnerTest):
    def test_resume_says_what_it_reused_until_the_application_changes(self):
        self.configure(self.program("app.py", "print('ok')"))
        self.assertIn("Reused answers: 0/3.", self.go("--resume").out)
        self.assertIn("Reused answers: 3/3.", self.go("--resume").out)
        self.program("app.py", "print('no')")
        outcome = self.go("--resume")
        self.assertRefused(outcome, "a file that it depends on has changed")

    def test_depends_covers_what_the_command_does_not_name(self):
        self.cases(1)
        (self.home / "app" / "deep").mkdir(parents=True)
        self.write(self.home / "app" / "deep" / "logic.py", "")
        self.configure(self.program("main.py", "print('ok')") + 'depends = ["app/**/*.py"]')
        self.results()
        self.write(self.home / "app" / "notes.txt", "")
        self.results("--resume")
        self.write(self.home / "app" / "added.py", "")
        self.assertRefused(self.go("--resume"), "has changed")

    def test_the_named_script_counts_beside_depends(self):
        self.write(self.home / "prompt.txt", "")
        self.configure(self.program("app.py", "print('ok')") + 'depends = ["prompt.txt"]')
        self.results()
        self.program("app.py", "print('no')")
        self.assertRefused(self.go("--resume"), "has changed")

    def test_which_files_are_a_commands_own(self):
        names = [
            "app.py",
            "a.toml",
            "tool",
            "venv/python3.12",
            "pkg/cli.py",
            "pkg/__pycache__/c.py",
        ]
        for name in names:
            (self.home / name).parent.mkdir(exist_ok=True)
            self.write(self.home / name, "")
        for settings, own in (
            ({"command": [sys.executable, "app.py", "--set=a.toml", "x" * 5000]}, "app.py a.toml"),
            ({"command": ["venv/python3.12", "-m", "app"]}, "app.py"),
            ({"command": ["python", "-m", "pkg"]}, "pkg/cli.py"),
            ({"command": ["./tool", "pkg"]}, "tool"),
            ({"command": ["sh", "-c", "./tool | python -m app"]}, "tool app.py"),
            ({"command": ["python", "app.py"], "depends": ["pkg/**"]}, "app.py pkg/cli.py"),
        ):
            self.assertEqual(list(command_files(settings, self.home).all), own.split())


class Grader(RunnerTest):
    def grade_with(self, body, *outputs, more=""):
        self.record(*outputs)
        self.configure(REPLAY, "command", grading=self.program("grade.py", body) + more)

    def test_what_it_reads(self):
        self.cases(1, metadata={"limit": 3})
        self.grade_with("print(json.dumps({'passed': True, 'reason': json.dumps(case)}))", "answer")
        wanted = {
            "id": "c0",
            "prompt": "问 0",
            "expected": "ok",
            "output": "answer",
            "metadata": {"limit": 3},
        }
        self.assertEqual(json.loads(self.results()[0]["reason"]), wanted)

    def test_what_it_prints_reaches_the_gate(self):
        self.cases(2)
        full = {"passed": False, "reason": "why", "scores": {"a": 0.5, "b": True, "c": None}}
        self.grade_with(ECHO_GRADER, '{"passed": true}', json.dumps(full))
        passed, failed = self.results()
        self.assertEqual((passed["passed"], passed["scores"]["exact_match"]), (True, 1))
        self.assertEqual((failed["passed"], failed["reason"]), (False, "why"))
        self.assertEqual(failed["scores"], failed["scores"] | full["scores"] | {"exact_match": 0})
        self.assertVerdict(self.gate(self.home / "suite.jsonl", self.out, self.out.read_bytes()))

    def test_any_other_reply_is_an_error(self):
        replies = [
            "",
            "true",
            '{"passed": "true"}',
            '{"passed": 1}',
            '{"passed": false, "passed": true}',
            '{"passed": true, "scores": {"a": 0, "a": 1}}',
            '{"passed": true, "error": "no network"}',
            '{"passed": true, "reason": 1}',
            '{"passed": true, "scores": [1]}',
            '{"passed": true, "scores": {"a": "1"}}',
            '{"passed": true, "scores": {"a": NaN}}',
            'log line\n{"passed": true}',
        ]
        self.cases(len(replies))
        self.grade_with(ECHO_GRADER, *replies)
        for row, reply in zip(self.results(), replies, strict=True):
            self.assertEqual((row["passed"], row["output"]), (False, reply))
            self.assertIn("Grader: It must print one JSON object", row["error"])
            self.assertNotIn("exact_match", row["scores"])

    def test_it_cannot_replace_a_score_of_the_runners(self):
        self.cases(1)
        self.grade_with(ECHO_GRADER, '{"passed": true, "scores": {"latency_ms": 1}}')
        self.assertIn("writes them itself: `latency_ms`", self.results()[0]["error"])

    def test_after_a_crash_resume_grades_the_kept_answer(self):
        self.cases(1)
        target = self.program("app.py", "open('asked', 'a').write('x')\nprint('ok')")
        body = "print('{\"passed\": true}')\nopen('ready')"
        self.configure(target, "command", grading=self.program("grade.py", body))
        (row,) = self.results()
        self.assertFalse(row["passed"])
        self.assertIn("Grader: The command exited with 1", row["error"])
        self.write(self.home / "ready", "")
        self.assertEqual(self.passes("--resume"), [True])
        self.assertEqual((self.home / "asked").read_text(), "x")

    def test_an_easier_grader_is_no_improvement(self):
        self.cases(1)
        self.grade_with("print('{\"passed\": false}')", "no")
        self.results()
        baseline = self.out
        self.start_afresh()
        self.grade_with("print('{\"passed\": true}')", "no")
        self.results()
        self.assertRefused(self.gate(self.home / "suite.jsonl", baseline, self.out), "grader")

    def test_a_script_that_depends_leaves_out_is_recorded_beside_the_same_text(self):
        self.cases(1)
        self.write(self.home / "words.txt", "")
        depends = 'depends = ["words.txt"]'
        self.grade_with("print('{\"passed\": false}')", "no", more=depends)
        self.assertIn("`grader` does not cover `grade.py`", self.go().out)
        strict = self.written("--resume")

        self.grade_with("print('{\"passed\": true}')", "no", more=depends)
        self.assertRefused(self.go("--resume"), "has changed")
        self.start_afresh()
        easy = self.written()
        self.assertEqual(easy["grader"], strict["grader"])
        self.assertNotEqual(easy["metadata"]["grader_files"], strict["metadata"]["grader_files"])

        self.start_afresh()
        self.grade_with(ECHO_GRADER, '{"passed": true}', more='depends = ["words.txt", "*.py"]')
        self.assertNotIn("grader_files", self.written()["metadata"])

    def test_its_text_is_the_same_on_another_machine(self):
        self.cases(1)
        self.grade_with(ECHO_GRADER, '{"passed": true}')
        here = self.written()["grader"]
        self.start_afresh()
        self.grade_with(ECHO_GRADER, '{"passed": true}', more="timeout = 30")
        script, config = self.home / "grade.py", self.home / "run.toml"
        script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
        python = Path(sys.executable)
        respelt = json.dumps(f"{python.parent}/./{python.name}")
        self.write(config, config.read_text("utf-8").replace(json.dumps(sys.executable), respelt))
        self.assertEqual(self.written()["grader"], here)

    def test_what_decides_a_case_is_in_its_fingerprint(self):
        same = {"prompt": "p"}
        self.suite(
            same | {"check": "exact", "metadata": 1},
            same | {"check": "exact", "metadata": 2},
            same | {"check": "contains"},
            same | {"metadata": 1},
            same | {"metadata": 2},
        )
        self.grade_with(ECHO_GRADER, *['{"passed": true}'] * 5)
        fingerprints = [row["fingerprint"] for row in self.results()]
        self.assertEqual([fingerprints.index(one) for one in fingerprints], [0, 0, 2, 3, 4])
