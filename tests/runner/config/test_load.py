"""Reading a config, and the files that it names."""

from support import lines

from runner.server_support import NoCallTest
from runner.support import KEY, REPLAY, RunnerTest


class Mistakes(NoCallTest):
    def test_a_target_that_cannot_be_set_up_is_refused_without_showing_a_key(self):
        self.record("ok")
        server = self.target
        self.assertConfigsRefused(
            {
                "Exactly one": {"target": server + REPLAY},
                "no such file": {"target": server + 'system = "absent.txt"'},
                "`api_key_env`": {"target": server.replace("TEST_KEY", KEY)},
                "not in the address": {"target": server.replace("//", f"//user:{KEY}@")},
                "target.model": {"target": f'base_url = "{self.url}"'},
                "was not found": {"target": 'command = ["no-such-program"]'},
                "No file matches `*.rb`": {"target": server + 'depends = ["*.toml", "*.rb"]'},
            }
        )

    def test_a_missing_key_names_its_variable_unless_the_name_may_be_the_key(self):
        self.assertStopped(self.invoke(env={"TEST_KEY": ""}), "`TEST_KEY` is empty or not set")
        self.assertStopped(self.invoke(env={"TEST_KEY": "Bearer k"}), "`TEST_KEY` is not one word")
        self.configure(self.target.replace("TEST_KEY", "UNSET_API_KEY"))
        self.assertStopped(self.invoke(), "`UNSET_API_KEY` is empty or not set")
        for key in ("hf_abcDEFghiJKL", "ABCD1234EFGH5678IJKL"):
            self.configure(self.target.replace("TEST_KEY", key))
            outcome = self.invoke()
            self.assertStopped(outcome, "not the key")
            self.assertNotIn(key, outcome.err)

    def test_a_check_without_its_judge_or_its_command_is_refused(self):
        self.assertConfigsRefused(
            {
                "run.toml, judge": {"target": self.target, "check": "judge"},
                "grading.command": {"target": self.target, "check": "command"},
            }
        )

    def test_each_malformed_or_repeated_line_of_a_recording_is_named(self):
        self.configure(REPLAY)
        rows = [{"id": "c0", "output": 1}, {"id": "c1"}, {"id": "c0", "output": 2}, "c2"]
        self.write(self.home / "answers.jsonl", lines(*rows))
        self.assertStopped(
            self.invoke(),
            "not a recorded answer",
            "`c0` is recorded twice",
            *(f"answers.jsonl:{line}" for line in (2, 3, 4)),
        )


class SavedFiles(RunnerTest):
    def test_files_with_a_bom_and_windows_line_ends_are_read(self):
        self.record("ok", "no", "ok")
        self.configure(REPLAY)
        for name in ("run.toml", "answers.jsonl", "suite.jsonl"):
            path = self.home / name
            path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.passes(), [True, False, True])
