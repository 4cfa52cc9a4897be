"""The gate as eval-gate calls it: a run judged alone, and the base's critical cases."""

import io
from contextlib import redirect_stdout

from support import GateTest, Outcome, lone_script, run, scored, suite


class EvaluateTest(GateTest):
    def evaluate(self, cases, baseline, candidate, rules=None, **how):
        arguments = self.arguments(cases, baseline, candidate, rules)
        if baseline is None:  # the flags need one
            arguments, how = ["--baseline=none", *arguments], how | {"baseline": []}
        with redirect_stdout(io.StringIO()) as out:
            verdict = self.compare(arguments, **how).report.verdict
        outcome = Outcome(None, out.getvalue(), "", arguments[-1])
        self.assertEqual((outcome.out, verdict.passed), ("", not outcome.broken))
        return outcome

    def assertRaisesCause(self, cause, call, *arguments):
        with self.assertRaises(lone_script.InputError) as caught:
            call(*arguments)
        self.assertIn(cause, "\n".join(lone_script.error_lines(caught.exception, "en")))


class Alone(EvaluateTest):
    def alone(self, candidate, rules=None, **cases):
        count = len({result["id"] for result in candidate["results"]})
        return self.evaluate(suite(count, **cases), None, candidate, rules, alone=True)

    def test_only_rules_that_need_no_baseline_are_checked_and_the_verdict_says_so(self):
        rules = """
            overall = { min_pass_rate = 0.5, max_regressions = 0, alpha = 0.05 }
            slices."*" = { min_pass_rate = 0.5, max_drop = 0 }
            scores.s = { better = "higher", min = 1, max = 2, max_worsening = 0 }
            steady = { alpha = 0.02 }
        """
        outcome = self.alone(scored(1, 2), rules, c0={"slice": "a"})
        checked = [rule["rule"] for rule in outcome.report["gate"]["rules"]]
        floors = ["overall.min_pass_rate", "slices.min_pass_rate"]
        self.assertEqual(checked, ["critical", *floors, "scores.min", "scores.max"])
        self.assertEqual(outcome.broken, [])
        self.assertIn("judged alone", outcome.text("md"))
        roles = [item["role"] for item in outcome.report["inputs"]]
        self.assertEqual(roles, ["suite", "candidate", "rules"])

    def test_a_critical_case_blocks(self):
        self.assertEqual(self.alone(run("10"), c1={"critical": True}).broken, ["critical"])
        self.assertEqual(self.alone(run("10"), c0={"critical": True}).broken, [])

    def test_floors_and_bounds_inside_at_and_past(self):
        candidate, sliced = scored(1, 0, marks="10"), {"c0": {"slice": "a"}, "c1": {"slice": "a"}}
        for rule, keys in {
            "overall.min_pass_rate": "[overall]\nmin_pass_rate",
            "slices.min_pass_rate": "[slices.a]\nmin_pass_rate",
            "scores.min": '[scores.s]\nbetter = "higher"\nmin',
        }.items():
            for limit, broken in ((0.49, []), (0.5, []), (0.51, [rule])):
                outcome = self.alone(candidate, f"{keys} = {limit}", **sliced)
                self.assertEqual(outcome.broken, broken)

    def test_an_error_is_a_failure_and_not_an_outage(self):
        outcome = self.alone(run("11e"), "[overall]\nmin_pass_rate = 0.7", c2={"critical": True})
        self.assertEqual(outcome.broken, ["critical", "overall.min_pass_rate"])

    def test_an_error_leaves_no_slice_without_a_baseline(self):
        outcome = self.alone(run("11e"), "[slices.a]\nmax_drop = 0", c2={"slice": "a"})
        self.assertEqual(outcome.broken, [])

    def test_the_summary_speaks_of_one_run(self):
        answer = {"output": "Its own answer.", "scores": {"s": 1}}
        rules = '[scores.s]\nbetter = "higher"\nmin = 2'
        outcome = self.alone(
            run("10 00", "new", c1=answer), rules, c1={"critical": True, "slice": "a"}
        )
        self.assertIn("Passed: 0.5/2\n", outcome.text("md"))
        for text in (outcome.text("md"), outcome.text("html").partition("</style>")[2]):
            self.assertIn("Its own answer.", text)
            self.assertNotRegex(text, "(?i)baseline|still |→")

    def test_what_would_be_refused_once_merged_is_refused(self):
        for candidate, rules, cause in (
            (run("11"), '[critical]\nids = ["gone-*"]', "`gone-*` matches nothing"),
            (run("11"), '[scores.s]\nbetter = "higher"\nmax_worsening = 0', "`s` matches nothing"),
            (run("11"), "<<<<<<< HEAD", "rules.toml"),
            (run("1ee"), None, "timed out"),
        ):
            self.assertRaisesCause(cause, self.alone, candidate, rules)

    def test_rows_need_no_suite(self):
        rows, rules = "id,passed\na,true\nb,false\n", '[critical]\nids = ["b"]'
        self.assertEqual(self.evaluate(None, None, rows, rules, alone=True).broken, ["critical"])


class BaseSuite(EvaluateTest):
    def critical_failures(self, base, cases, rules=None, alone=False):
        """Of a candidate that fails c1, as the baseline did."""
        path = str(self.write(self.scratch() / "base.json", base))
        baseline = None if alone else run("10", "old")
        outcome = self.evaluate(cases, baseline, run("10"), rules, base_suite=path, alone=alone)
        return outcome.report["gate"]["critical_failures"]

    def test_a_case_that_the_base_marks_stays_critical(self):
        base = suite(2, c1={"critical": True})
        for cases in (suite(2), suite(2, c1={"critical": False})):
            self.assertEqual(self.critical_failures(base, cases), ["c1"])
        self.assertEqual(self.critical_failures(base, suite(2), alone=True), ["c1"])

    def test_a_case_stays_critical_when_it_leaves_a_critical_slice(self):
        rules, moved = '[critical]\nslices = ["safety"]', suite(2, c0={"slice": "safety"})
        for place in ({"slice": "safety"}, {"tags": ["safety"]}):
            self.assertEqual(self.critical_failures(suite(2, c1=place), moved, rules), ["c1"])

    def test_the_suites_own_marks_count_too(self):
        self.assertEqual(self.critical_failures(suite(2), suite(2, c1={"critical": True})), ["c1"])

    def test_it_marks_nothing_else(self):
        base = suite(3, c0={"critical": True}, c2={"critical": True})
        self.assertEqual(self.critical_failures(base, suite(2)), [])

    def test_one_that_cannot_be_read_is_refused(self):
        self.assertRaisesCause("base.json", self.critical_failures, "{", suite(2))


class RunTable(EvaluateTest):
    RULES = '[run]\ncommand = "make eval"\noutput = "results.csv"\n'

    def test_the_gate_ignores_it_and_gives_it_to_the_caller(self):
        self.assertVerdict(self.marks("11", "11", self.RULES))
        path = self.write(self.scratch() / "rules.toml", self.RULES + "baseline_runs = 5")
        table = {"command": "make eval", "output": "results.csv", "baseline_runs": 5}
        self.assertEqual(lone_script.load_rules(str(path)).run, table)

    def test_its_keys_are_checked(self):
        for rules, cause in {
            '[run]\ncommand = "x"': "run.output",
            self.RULES + "baseline_runs = 0": "run.baseline_runs",
            self.RULES + 'depend = ["a"]': "`depends`",
            self.RULES.replace("results", "out/results"): "with no folder",
        }.items():
            self.assertRefused(self.marks("11", "11", rules), cause)

    def test_a_rerun_that_the_caller_made_may_have_the_baselines_bytes(self):
        old, new = "id,passed\na,true", "id,passed\na,false"
        rules = "[overall]\nmax_drop = 1\n[steady]\nfailures = 2"
        rerun = self.write(self.scratch() / "rerun.csv", old)
        argv = [*map(str, self.arguments(None, old, new, rules)), f"--rerun={rerun}"]
        self.assertRaisesCause("same bytes", self.compare, argv)
        self.assertTrue(self.compare(argv, own_reruns=True).report.verdict.passed)
