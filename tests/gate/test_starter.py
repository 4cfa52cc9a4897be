"""--init gives rules that judge and pass the run that they were drafted from."""

import time
import tomllib
from contextlib import chdir
from pathlib import Path

from support import FIXTURES, FORMATS, HOSTILE, ROOT, lone_script, run, suite

from gate.draft.draft_support import DraftTest, day
from gate.rows_support import HALF, as_csv, fields, graded, table


class Drafts(DraftTest):
    def test_a_draft_works_as_rules_in_every_format(self):
        paths = [*FORMATS.glob("*/baseline.*"), *(ROOT / "tests/rows").glob("pandas-*.old.*")]
        paths = [path for path in paths if self.read(path.read_bytes()).code == 0]
        self.assertGreater(len(paths), 20)
        for path in paths:
            with self.subTest(path.parent.name, file=path.name):
                plain = self.read(path.read_bytes())
                drafted = self.read(path.read_bytes(), rules=self.draft(path))
                self.assertVerdict(drafted)
                self.assertEqual(self.ids(drafted), self.ids(plain))

    def test_a_run_that_its_draft_could_not_judge_gets_no_rules(self):
        outage = day(failing=range(9), error=dict.fromkeys(range(9), "HTTP 500") | {"rest": None})
        self.assertRefused(self.init(outage), "errors in 9 of 12 results")

    def test_flags_become_rules(self):
        for rows, flags in (
            (table(id="ab", score=[0.5, 0.4]), HALF),
            (table(key="ab", mark="AC"), fields("id=key", "passed=mark", "pass_when=A")),
        ):
            self.assertEqual(self.passes(self.under_draft(rows, rows, *flags)), "10")

    def test_either_selection_is_applied_and_named_for_both_sides(self):
        rows = table(model="xy", id="aa", passed=[True, False])
        for side in ("baseline", "candidate"):
            draft = self.draft(rows, f"--{side}-where=model=y")
            self.assertIn("`passed`: 0 of 1", draft)
            self.assertIn("--baseline-where model=y --candidate-where model=y", draft)

    def test_a_native_run_gets_no_fields_and_is_told_to_bring_its_suite(self):
        self.assertEqual(list(self.tables(FIXTURES / "baseline.json")), ["overall", "cases"])
        self.assertIn("--suite FILE", self.draft(FIXTURES / "baseline.json"))

    def test_the_suite_is_named_and_so_is_a_critical_case_of_it_that_fails(self):
        cases = suite(2)
        cases["cases"][1]["critical"] = True
        with chdir(self.scratch()):
            self.write(Path("cases.json"), cases)
            draft = self.draft(run("10", "old"), "--suite=cases.json")
        self.assertIn("--suite cases.json", draft)
        self.assertIn(f"will block until they are fixed: `{cases['cases'][1]['id']}`", draft)

    def test_the_language_changes_only_the_comments(self):
        rows = day(f1=0.5, judge="x")
        self.assertRegex(self.draft(rows, "--lang=zh"), "# .*规则")
        self.assertEqual(self.tables(rows, "--lang=zh"), self.tables(rows))

    def test_hostile_names_and_values_stay_text(self):
        for text in (HOSTILE, 'a"b\\c\'\'\'"""', "\x01\x7f\x85😀", "x\n[overall]\nmax_drop = 1"):
            columns = {text: [0.9, 0.1, 0.2], "category": [text, "x", "x"], "mode": [text] * 3}
            rows = table(id=[text, "b", "c"], passed=[True, False, True], **columns)
            for content in ({f"{text}s": rows}, as_csv(rows)):
                with self.subTest(text, container=type(content)):
                    draft = self.draft(content)
                    self.assertNotRegex(draft, r"(?m)^\s*::|##\[|[\x1b\r\u202e]")
                    self.assertEqual(tomllib.loads(draft)["overall"], {"max_regressions": 0})


class Writing(DraftTest):
    def test_init_alone_writes_no_file(self):
        folder = self.scratch()
        with chdir(folder):
            self.draft(graded("10"))
        self.assertEqual(list(folder.iterdir()), [])

    def test_write_stores_the_draft_and_says_how_the_run_was_read(self):
        path = self.scratch() / "evals/规则.toml"
        said = self.draft(day(), "--write", path, "--lang=zh")
        self.assertEqual(path.read_bytes().decode(), self.draft(day(), "--lang=zh"))
        self.assertIn("12 条结果中通过 10 条", said)

    def test_write_leaves_an_existing_file_alone(self):
        path = self.write(self.scratch() / "rules.toml", "mine")
        self.assertRefused(self.init(day(), "--write", path), "already exists")
        self.assertEqual(path.read_text(), "mine")

    def test_a_question_leaves_no_file(self):
        path = self.scratch() / "rules.toml"
        self.assertRefused(self.init(table(id="ab", f1=[1, 0.5]), "--write", path), "has scores")
        self.assertFalse(path.exists())

    def test_a_path_that_cannot_be_written_is_refused(self):
        path = self.write(self.scratch() / "file", "") / "rules.toml"
        self.assertRefused(self.init(day(), "--write", path), "could not be written")

    def test_write_needs_init(self):
        self.assertRefused(self.read(day(), "--write=rules.toml"), "`--init`")


class ForEvalGate(DraftTest):
    def test_two_runs_in_shards_get_the_whole_starter_and_no_flag_of_the_gate(self):
        shards = [day()[:5], day()[5:]] * 2
        paths = [str(self.write(self.scratch() / "run", rows)) for rows in shards]
        job = lone_script.Job(now=time.gmtime(0), init=paths, repeats=True)
        run_table = {"command": "python evaluate.py", "output": "results.json"}
        draft = lone_script.draft_rules(job, run_table)
        tables = tomllib.loads(draft.text)
        self.assertEqual(tables["run"], run_table | {"baseline_runs": 5})
        self.assertEqual((tables["overall"], tables["steady"]), ({"alpha": 0.03}, {"alpha": 0.02}))
        self.assertNotIn("--", draft.text)
        said = [lone_script.say(line, "en") for line in draft.how_it_was_read]
        self.assertIn("Trials that passed, by `passed`: 20 of 24.", said)
