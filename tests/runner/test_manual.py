"""docs/runner.md says what the runner does."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tomllib

from support import CLEAN_ENV, FIXTURES, GATE, ROOT, SOURCE, blocks, lines

from eval_report.read.files.settings import read_section
from eval_run.config.keys import CHECKS, GRADING_KEYS, JUDGE_KEYS, TARGET_KEYS
from eval_run.grading.grader import RESERVED_SCORES, is_grade
from eval_run.options import OPTIONS
from eval_run.preflight import is_call_list
from runner.support import REPLAY, RunnerTest


class Manual(RunnerTest):
    PAGE = "docs/runner.md"

    def printed(self, script):
        """Run these commands in the scratch folder, and return all that they print."""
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

    def test_the_manuals_commands_print_what_it_shows(self):
        shutil.copy(GATE, self.home)
        shutil.copytree(SOURCE, self.home / SOURCE.name)
        shutil.copytree(FIXTURES, self.home / FIXTURES.name)
        page = (ROOT / self.PAGE).read_text("utf-8")
        ((script, shown),) = re.findall(r"(?s)```sh\n([^`]*)```\n\n```text\n(.*?)```", page)
        pattern = ".*".join(map(re.escape, shown.split("...\n")))
        self.assertRegex(self.printed(script), rf"(?s)\A{pattern}\Z")

    def test_the_sheet_on_each_page_passes_its_right_answers_and_fails_the_wrong_ones(self):
        answers_by_page = {
            self.PAGE: ["Within 17 days.", "You cannot.", "It is not free."],
            "docs/runner.zh.md": ["17 天内。", "不能退。", "不包邮。"],
        }
        for page, answers in answers_by_page.items():
            (sheet,) = blocks(page, "csv")
            questions = [line.partition(",")[0] for line in sheet.splitlines()[1:]]
            rows = [{"id": q, "output": a} for q, a in zip(questions, answers, strict=True)]
            self.write(self.home / "suite.jsonl", sheet)
            self.write(self.home / "answers.jsonl", lines(*rows))
            self.configure(REPLAY, "contains")
            self.use_new_out()
            self.assertEqual(self.passes(), [False, True, False])

    def test_the_manuals_toml_has_only_known_keys(self):
        keys = {"target": TARGET_KEYS, "grading": GRADING_KEYS}
        samples = [tomllib.loads(sample) for sample in blocks(self.PAGE, "toml")]
        tables = [(name, sample[name]) for sample in samples for name in keys if name in sample]
        self.assertEqual(len(tables), 3)
        for name, table in tables:
            self.assertEqual(read_section(table, keys[name], []), table)

    def test_the_manuals_json_is_a_valid_case_and_a_valid_grade(self):
        case, grade = map(json.loads, blocks(self.PAGE, "json"))
        self.assertTrue(is_call_list(case["expected"]))
        self.assertTrue(is_grade(grade))

    def test_the_manual_names_every_flag_key_check_and_score(self):
        page = (ROOT / self.PAGE).read_text("utf-8")
        names = [*OPTIONS, *JUDGE_KEYS, *GRADING_KEYS]
        names += [*CHECKS, *RESERVED_SCORES]
        self.assertEqual([name for name in names if f"`{name}" not in page], [])
