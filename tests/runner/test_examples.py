"""The runner's examples, and its manual."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tomllib

from support import CLEAN_ENV, FIXTURES, GATE, ROOT, SOURCE, blocks, lone_script

from runner.test_runner import RunnerTest, eval_run

# isort: split
from eval_run.config.keys import CHECKS, GRADING_KEYS, JUDGE_KEYS, TARGET_KEYS
from eval_run.grading.grader import RESERVED_SCORES, is_grade
from eval_run.options import OPTIONS
from eval_run.preflight import is_call_list


class Essay(RunnerTest):
    def test_the_lenient_prompt_is_blocked(self):
        essay = FIXTURES / "essay"
        runs = [self.home / "strict.json", self.home / "lenient.json"]
        for out in runs:
            files = [f"--suite={essay / 'suite.jsonl'}", f"--config={essay / out.stem}.toml"]
            self.assertEqual(self.main(*files, f"--out={out}", program=eval_run).code, 0)
        outcome = self.gate(essay / "suite.jsonl", *runs, essay / "rules.toml")
        self.assertVerdict(outcome, "overall.max_drop", *["scores.max_worsening"] * 5)

        report = outcome.report
        for name, means in {
            "exact_match": (1, 13 / 16),
            "set_f1": (1, 0.875),
            "schema_ok": (1, 15 / 16),
            "refused": (0, 1 / 16),
            "judge_score": (63 / 16, 51 / 16),
        }.items():
            score = report["scores"][name]
            self.assertEqual((score["baseline"], score["candidate"]), means)
        self.assertEqual(report["worst_slice"], "mixed-language")
        card = (self.home / "lenient.md").read_text("utf-8")
        self.assertRegex(
            card, r"(?s)`set_f1` \| 0.875.*`short-1`.*`mixed-language` \| 0/2.*`borderline` \| 4/7"
        )


class Shop(RunnerTest):
    def test_only_the_wrong_tool_fails(self):
        shutil.copytree(FIXTURES / "shop", self.home, dirs_exist_ok=True)
        config = (self.home / "shop.toml").read_text("utf-8")
        self.write(self.home / "run.toml", config.replace('"python"', json.dumps(sys.executable)))
        rows = self.results()
        self.assertEqual(len(rows), 7)
        self.assertEqual([row["id"] for row in rows if not row["passed"]], ["follow-up"])


class Manual(RunnerTest):
    PAGE = "docs/runner.md"

    def printed(self, script):
        """All that these commands print, in a fresh copy of the examples."""
        printed = b""
        for line in script.splitlines():
            command = [sys.executable, *shlex.split(line)[1:]]
            printed += subprocess.run(
                command,
                cwd=self.home,
                env=CLEAN_ENV,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ).stdout
        return printed.decode().replace("\r\n", "\n").replace("\\", "/")

    def test_the_commands_print_what_it_shows(self):
        shutil.copy(GATE, self.home)
        shutil.copytree(SOURCE, self.home / SOURCE.name)
        shutil.copytree(FIXTURES, self.home / FIXTURES.name)
        page = (ROOT / self.PAGE).read_text("utf-8")
        ((script, shown),) = re.findall(r"(?s)```sh\n(.*?)```\n\n```text\n(.*?)```", page)
        pattern = ".*".join(map(re.escape, shown.split("...\n")))
        self.assertRegex(self.printed(script), rf"(?s)\A{pattern}\Z")

    def test_its_tables_of_toml_have_known_keys(self):
        keys = {"target": TARGET_KEYS, "grading": GRADING_KEYS}
        samples = [tomllib.loads(sample) for sample in blocks(self.PAGE, "toml")]
        tables = [(name, sample[name]) for sample in samples for name in keys if name in sample]
        self.assertEqual(len(tables), 3)
        for name, table in tables:
            self.assertEqual(lone_script.read_table(table, keys[name], []), table)

    def test_its_json_is_a_case_and_a_grade(self):
        case, grade = map(json.loads, blocks(self.PAGE, "json"))
        self.assertTrue(is_call_list(case["expected"]))
        self.assertTrue(is_grade(grade))

    def test_it_names_every_flag_key_check_and_score(self):
        page = (ROOT / self.PAGE).read_text("utf-8")
        names = [*OPTIONS, *JUDGE_KEYS, *GRADING_KEYS]
        names += [*CHECKS, *RESERVED_SCORES]
        self.assertEqual([name for name in names if f"`{name}" not in page], [])
