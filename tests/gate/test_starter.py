"""--init prints rules that work on the run they were drafted from, and guess nothing."""

import re
import tomllib
from contextlib import chdir

from support import FIXTURES, FORMATS, HOSTILE, ROOT, Shards

from gate.rows_support import HALF, RowsTest, as_csv, fields, graded, table

SCORES = table(question=["Why?", "How?"], f1=[0.9, 0.4], latency_ms=[300, 500])


def uncommented(draft):
    return re.sub(r"(?m)^# (\[|\w+ = )", r"\1", draft).replace('"<MARK>"', "0.5")


class Init(RowsTest):
    def draft(self, content, *flags):
        contents = content if isinstance(content, Shards) else [content]
        paths = [self.write(self.scratch() / "run", each) for each in contents]
        outcome = self.main("--init", *paths, *flags)
        self.assertEqual((outcome.code, outcome.err), (0, ""))
        return outcome.out

    def settings(self, content, *flags):
        """The tables of a draft that have anything in force."""
        tables = tomllib.loads(self.draft(content, *flags))
        self.assertEqual(tables.pop("cases"), {"retries": 2, "may_change": True})
        return {name: keys for name, keys in tables.items() if keys}

    def test_a_draft_fixes_the_fields_and_lets_no_case_regress(self):
        rows = table(id="ab", question="xy", category="pq", passed=[True, False], f1=[1, 0])
        roles = {"id": "id", "input": "question", "passed": "passed", "slice": "category"}
        self.assertEqual(
            self.settings({"tests": rows}),
            {"fields": {"rows": "tests"} | roles, "overall": {"max_regressions": 0}},
        )

    def test_init_writes_no_file(self):
        folder = self.scratch()
        with chdir(folder):
            self.draft(graded("10"))
        self.assertEqual(list(folder.iterdir()), [])

    def test_drafted_rules_block_a_break_that_a_fix_would_hide(self):
        outcome = self.compare(graded("10"), graded("01"), rules=self.draft(graded("10")))
        self.assertVerdict(outcome, "overall.max_regressions")

    def test_a_pass_mark_is_left_to_the_user(self):
        draft = self.draft(SCORES)
        self.assertNotIn("scores", tomllib.loads(draft))
        self.assertRefused(self.read(SCORES, rules=draft), "nothing says which cases pass")
        self.assertEqual(self.passes(self.read(SCORES, rules=uncommented(draft))), "10")

    def test_a_cost_or_a_harm_is_drafted_as_better_lower(self):
        rows = table(id="ab", f1=[1, 0.5], latency_ms=[3, 5], toxicity=[0.1, 0.7])
        scores = tomllib.loads(uncommented(self.draft(rows)))["scores"]
        directions = {name: keys["better"] for name, keys in scores.items()}
        self.assertEqual(directions, {"f1": "higher", "latency_ms": "lower", "toxicity": "lower"})

    def test_an_uncertain_pass_field_is_left_to_the_user(self):
        rows = table(id="abc", x_result=["pass", "pass", "fail"], y_result=["pass", "fail", "pass"])
        self.assertNotIn("passed", self.settings(rows)["fields"])
        self.assertEqual(self.passes(self.read(rows, rules=uncommented(self.draft(rows)))), "100")

    def test_an_unclear_pass_field_and_a_guessed_direction_are_left_to_the_user(self):
        self.assertNotIn("passed", self.settings(graded("10", "result"))["fields"])
        self.assertIn('# passed = "result"', self.draft(graded("10", "result")))
        rows, flags = table(id="ab", toxicity=[0.1, 0.7]), ("--scorer=toxicity", "--pass-at=0.2")
        self.assertNotIn("scores", self.settings(rows, *flags))
        self.assertEqual(
            self.passes(self.read(rows, rules=uncommented(self.draft(rows, *flags)))), "10"
        )

    def test_a_place_in_a_list_of_runs_is_not_written_down(self):
        self.assertNotIn("rows", self.settings({"runs": [{"results": graded("10")}]})["fields"])

    def test_each_field_in_doubt_is_a_choice_to_uncomment(self):
        columns = {"judge_error": [None] * 3, "status": ["ok", "down", "ok"], "gold_label": "xyz"}
        rows = table(id="abc", passed=[True, False, False], judge_model="mmm", **columns)
        self.assertEqual(self.settings(rows)["fields"], {"id": "id", "passed": "passed"})
        chosen = tomllib.loads(uncommented(self.draft(rows)))["fields"]
        self.assertEqual(chosen["error_when"], {"judge_error": ["*"], "status": ["down"]})
        self.assertEqual((chosen["expected"], chosen["grader"]), ("gold_label", "judge_model"))
        self.assertEqual(set(chosen["ignore"]), {*columns, "judge_model"})

    def test_either_selection_is_applied_and_one_trial_is_no_score(self):
        rows = table(model="xy", id="aa", trial=[0, 0], passed=[True, False])
        for side in ("baseline", "candidate"):
            draft = self.draft(rows, f"--{side}-where=model=y")
            self.assertIn("passed: 0 of 1", draft)
            self.assertIn("--candidate-where", draft)
            self.assertNotIn("scores", draft)

    def test_flags_become_rules(self):
        for rows, flags in (
            (table(id="ab", score=[0.5, 0.4]), HALF),
            (table(key="ab", mark="AC"), fields("id=key", "passed=mark", "pass_when=A")),
        ):
            self.assertEqual(self.passes(self.read(rows, rules=self.draft(rows, *flags))), "10")

    def test_the_flags_that_end_a_doubt_become_rules(self):
        flags = fields("error_when=s=y", "ignore=s")
        written = self.settings(table(id="ab", passed=[True] * 2, s="xy"), *flags)["fields"]
        self.assertEqual((written["error_when"], written["ignore"]), ({"s": ["y"]}, "s"))

    def test_flaky_cases_get_the_rules_for_noise(self):
        runs = Shards(graded(marks) for marks in ("11", "10", "11"))
        settings = self.settings(runs, "--repeats")
        self.assertEqual(list(settings["overall"]), ["alpha", "min_pass_rate"])
        self.assertEqual(list(settings["steady"]), ["alpha"])
        rules = self.draft(runs, "--repeats")
        self.assertVerdict(self.compare(runs, graded("10"), "--repeats", rules=rules))

    def test_the_floor_is_below_the_rate_by_more_than_the_noise(self):
        for flaky, floor in ((1, 0.94), (25, 0.77)):  # 0.995 less 0.05, and 0.875 less 4 x 0.025
            rows = table(
                id=[f"c{i}" for i in range(100)] * 2, passed=[i >= flaky for i in range(200)]
            )
            self.assertEqual(self.settings(rows, "--repeats")["overall"]["min_pass_rate"], floor)

    def test_two_trials_are_too_few_for_the_steady_rule(self):
        self.assertNotIn("steady", self.settings(graded("11") + graded("10"), "--repeats"))

    def test_a_native_run_gets_no_fields(self):
        old = FIXTURES / "baseline.json"
        self.assertEqual(self.settings(old), {"overall": {"max_regressions": 0}})

    def test_a_draft_works_as_rules_in_every_format(self):
        paths = [*FORMATS.glob("*/baseline.*"), *(ROOT / "tests/rows").glob("pandas-*.old.*")]
        paths = [path for path in paths if self.read(path.read_bytes()).code == 0]
        self.assertGreater(len(paths), 20)
        for path in paths:
            with self.subTest(path.parent.name, file=path.name):
                self.assertVerdict(self.read(path.read_bytes(), rules=self.draft(path)))

    def test_the_language_changes_only_the_comments(self):
        self.assertRegex(self.draft(SCORES, "--lang=zh"), "# .*规则")
        self.assertEqual(self.settings(SCORES, "--lang=zh"), self.settings(SCORES))

    def test_hostile_names_stay_names(self):
        # A field called n is a count, and one called error is better lower.
        hostile = HOSTILE.replace("{n}", "{x}").replace("error", "group")
        for text in (hostile, 'a"b\\c\'\'\'"""', "\x01\x7f\x85😀", "x\n[overall]\nmax_drop = 1"):
            columns = {"id": [f"{text}1", f"{text}2"], "category": [text, "x"], text: [0.9, 0.1]}
            for content in ({f"{text}s": table(**columns)}, as_csv(table(**columns))):
                with self.subTest(text, container=type(content)):
                    draft = self.draft(content)
                    self.assertNotRegex(draft, r"(?m)^\s*::|##\[|[\x1b\r\u202e]")
                    self.assertEqual(tomllib.loads(draft)["overall"], {"max_regressions": 0})
                    self.assertEqual(
                        self.passes(self.read(content, rules=uncommented(draft))), "10"
                    )

    def test_a_file_that_cannot_be_gated_gets_no_rules(self):
        path = self.write(self.scratch() / "run", table(question="xy", answer="pq"))
        self.assertRefused(self.main("--init", path), "neither pass flags nor scores")
