"""What `[schema]` allows, what becomes of a trial that does not fit, and when a run is refused."""

from support import Shards, lone_script, run, suite

from gate.rows_support import RowsTest, as_csv, graded, table

DROP = "overall.max_drop"
ALL_PASS = graded("11111111")
WITH_MODE = [row | {"mode": "live"} for row in ALL_PASS]


def rules(*lines, roles="", more=""):
    """Rules that know `id` and `passed`, with more lines for `[schema]` and for `[fields]`."""
    schema = "\n".join(['id = "any"', "passed = [true, false]", *lines])
    return f'{more}\n[fields]\nid = "id"\npassed = "passed"\n{roles}\n[schema]\n{schema}\n'


def changed(rows, **cells_by_id):
    """A copy of rows in which some cases have other cells: changed(rows, a={"status": "x"})."""
    return [row | cells_by_id.get(row["id"], {}) for row in rows]


class SchemaTest(RowsTest):
    def misfits(self, outcome):
        caveats = self.report(outcome)["gate"]["caveats"]
        return [caveat for caveat in caveats if caveat["code"] == "misfits"]


class WhatFits(SchemaTest):
    def fits(self, line, cells):
        outcome = self.compare(ALL_PASS, changed(ALL_PASS, a=cells), rules=rules(line))
        self.assertEqual(outcome.code, len(self.misfits(outcome)))
        return outcome.code == 0

    def test_cells_that_fit(self):
        for line, cells in (
            ('usage = "any"', {"usage": {"tokens": {"in": 3}}}),
            ('usage.tokens = "any"', {"usage": {"tokens": 3}}),
            ('status = ["ok"]', {"Status": "OK"}),
            ('tags = ["a", "b"]', {"tags": ["b", "a"]}),
            ("cutoff = [0.8]", {"cutoff": "0.80"}),
            ("f1 = { min = 0, max = 1 }", {"f1": "85%"}),
            ("scores = { max = 1 }", {"scores": {"f1": 1}}),
            ('"scores.f1" = "any"', {"scores": [{"name": "f1", "value": 1}]}),
            ("", {"note": None, "checks": [], "extra": {}, "remark": "N/A"}),
        ):
            with self.subTest(line):
                self.assertTrue(self.fits(line, cells))

    def test_cells_that_do_not_fit(self):
        for line, cells in (
            ("", {"enabled": False}),
            ("", {"retries": 0}),
            ("note = []", {"note": "judge was down"}),
            ('usage.tokens = "any"', {"usage": {"tokens": 3, "fallback": True}}),
            ('usage.tokens = "any"', {"usage": "unavailable"}),
            ('tags = ["a"]', {"tags": ["a", "disabled"]}),
            ("f1 = { min = 0, max = 1 }", {"f1": -1}),
            ("f1 = { min = 0, max = 1 }", {"f1": "error"}),
            ('checks = "any"\n"checks.*.state" = ["ran"]', {"checks": [{"state": "off"}]}),
            ('"状态" = ["完成"]', {"状态": "降级"}),
        ):
            with self.subTest(line, cells=cells):
                self.assertFalse(self.fits(line, cells))

    def test_a_spreadsheets_spelling_of_a_listed_value_fits(self):
        self.assertVerdict(self.read("id,passed\na,TRUE\nb,1.0\nc,False\n", rules=rules()))

    def test_a_row_that_the_rules_call_an_error_fits_and_may_be_rerun(self):
        given = rules(
            'status = ["ok"]',
            roles='error_when = { status = ["timeout"] }',
            more="[cases]\nretries = 1",
        )
        new = changed(ALL_PASS, a={"status": "timeout", "traceback": "..."})
        outcome = self.compare(ALL_PASS, new, rules=given)
        self.assertEqual((self.misfits(outcome), outcome.report["gate"]["suspects"]), ([], ["a"]))


class Roles(SchemaTest):
    def test_no_role_is_found_by_its_name(self):
        rows = table(id="a", passed=[True], question="q", category="x", error=["harmless"])
        given = rules('question = "any"', 'category = "any"', 'error = "any"')
        self.assertEqual(
            self.roles(self.read(rows, rules=given)), {"id": ["id"], "passed": ["passed"]}
        )

    def test_the_pass_field_must_be_named(self):
        given = '[fields]\nid = "id"\n[schema]\nid = "any"\npassed = "any"'
        self.assertRefused(self.read(graded("10"), rules=given), "which field says")

    def test_no_field_is_doubted(self):
        old, new = (table(id="a", passed=[True], judge_model=[name]) for name in "xy")
        self.assertRefused(self.compare(old, new), "may name the grader")
        self.assertVerdict(self.compare(old, new, rules=rules('judge_model = "any"')))

    def test_skipped_and_cached_can_be_named(self):
        rows = table(
            id="abc", passed=[True] * 3, off=[True, False, False], hit=[False, True, False]
        )
        given = rules('off = "any"', 'hit = "any"', roles='skipped = "off"\ncached = "hit"')
        cases = self.report(self.read(rows, rules=given))["cases"]
        self.assertTrue(cases[0]["candidate"]["skipped"] and cases[1]["candidate"]["cached"])

    def test_a_listed_field_that_is_absent_is_blank(self):
        roles = 'output = "answer"\nslice = "topic"\nerror_when = { status = ["down"] }'
        given = rules('answer = "any"', 'topic = "any"', 'status = ["ok"]', roles=roles)
        self.assertVerdict(self.read(as_csv(ALL_PASS), rules=given))

    def test_a_role_whose_field_is_neither_listed_nor_present_is_refused(self):
        outcome = self.read(as_csv(ALL_PASS), rules=rules(roles='error = "eror"'))
        self.assertRefused(outcome, "no field `eror`")

    def test_the_pass_field_and_the_grader_may_not_be_absent(self):
        outcome = self.compare(ALL_PASS, table(id="ab", x=[None] * 2), rules=rules())
        self.assertRefused(outcome, "no field `passed`")
        outcome = self.read(ALL_PASS, rules=rules('judge = "any"', roles='grader = "judge"'))
        self.assertRefused(outcome, "no field `judge`")


class TrialsThatDoNotFit(SchemaTest):
    STATUS = rules('status = ["ok"]')
    ODD = changed(ALL_PASS, a={"status": "disabled"})

    def test_a_pass_of_the_candidate_is_a_failure_and_the_verdict_says_why(self):
        outcome = self.compare(ALL_PASS, self.ODD, rules=self.STATUS)
        self.assertRegressed(outcome, "a")
        self.assertIn("`status` is `disabled`", outcome.out)
        self.assertEqual(outcome.report["cases"][0]["candidate"]["misfits"], ["status"])

    def test_each_line_that_the_verdict_gives_does_what_it_says(self):
        (misfit,) = self.misfits(self.compare(ALL_PASS, self.ODD, rules=self.STATUS))
        self.assertVerdict(self.compare(ALL_PASS, self.ODD, rules=rules(misfit["schema_line"])))
        given = rules('status = ["ok"]', roles=misfit["error_line"])
        report = self.report(self.compare(ALL_PASS, self.ODD, rules=given))
        self.assertEqual(report["runs"]["candidate"]["errors"], 1)

    def test_an_unknown_word_in_the_pass_field_is_a_failure_that_is_not_retried(self):
        given = rules(more="[cases]\nretries = 2")
        for cells in ({"passed": "partial"}, {"passed": "error"}, {"passed": None, "why": "x"}):
            outcome = self.compare(ALL_PASS, changed(ALL_PASS, a=cells), rules=given)
            self.assertRegressed(outcome, "a")
            self.assertEqual(outcome.report["gate"]["suspects"], [])

    def test_no_rerun_clears_it(self):
        given = rules('status = ["ok"]', more="[steady]\nfailures = 3\n[overall]\nmax_drop = 1")
        rerun = self.write(self.scratch() / "rerun.json", graded("1"))
        outcome = self.compare(ALL_PASS, self.ODD, "--rerun", rerun, rules=given)
        self.assertVerdict(outcome, "steady")
        self.assertEqual(outcome.report["gate"]["steady"]["broken"], ["a"])

    def test_a_rerun_that_does_not_fit_clears_nothing(self):
        given = rules('status = ["ok"]', more="[steady]\nfailures = 2\n[overall]\nmax_drop = 1")
        rerun = self.write(self.scratch() / "rerun.json", self.ODD[:1])
        outcome = self.compare(ALL_PASS, graded("01111111"), "--rerun", rerun, rules=given)
        self.assertEqual(self.report(outcome)["gate"]["steady"]["broken"], ["a"])

    def test_a_failure_of_the_baseline_hides_no_regression(self):
        old = changed(graded("01111111"), a={"status": "timeout"})
        self.assertVerdict(self.compare(old, graded("10111111"), rules=self.STATUS), DROP)

    def test_a_pass_of_the_baseline_stays_compared(self):
        self.assertRegressed(self.compare(self.ODD, graded("01111111"), rules=self.STATUS), "a")

    def test_a_score_out_of_bounds_does_not_raise_the_mean(self):
        more = (
            '[overall]\nmax_drop = 1\n[scores.f1]\nbetter = "higher"\nmin = 0.8\nmax_unscored = 1'
        )
        old, new = ([row | {"f1": value} for row in ALL_PASS] for value in (0.9, 0.5))
        given = rules("f1 = { min = 0, max = 1 }", more=more)
        self.assertVerdict(self.compare(old, changed(new, a={"f1": 90}), rules=given), "scores.min")

    def test_the_caveat_is_in_chinese_too(self):
        outcome = self.compare(ALL_PASS, self.ODD, "--lang=zh", rules=self.STATUS)
        self.assertIn("不符合 `[schema]`", outcome.out)


class RunsThatDoNotFit(SchemaTest):
    def test_over_a_quarter_is_refused_with_every_line_to_add(self):
        given = rules("f1 = { min = 0, max = 1 }")
        two = changed(ALL_PASS, a={"f1": 35}, b={"mode": "fallback"})
        self.assertRegressed(self.compare(ALL_PASS, two, rules=given), "a", "b")
        three = changed(two, c={"passed": "partial"})
        lines = ("f1 = { min = 0, max = 35 }", 'mode = "any"', '[true, false, "partial"]')
        self.assertRefused(self.compare(ALL_PASS, three, rules=given), "3 of the 8", *lines)
        self.assertRefused(self.compare(three, ALL_PASS, rules=given), "in the baseline")

    def test_one_trial_is_never_too_many(self):
        new = changed(graded("11"), a={"mode": "x"})
        self.assertRegressed(self.compare(graded("11"), new, rules=rules()), "a")

    def test_shards_count_together(self):
        new = changed(ALL_PASS, a={"mode": "x"}, b={"mode": "x"})
        outcome = self.compare(ALL_PASS, Shards([new[:2], new[2:]]), rules=rules())
        self.assertRegressed(outcome, "a", "b")

    def test_a_listed_key_beside_the_rows_must_keep_its_value(self):
        old, new = ({"config": {"bar": bar}, "at": bar, "results": ALL_PASS} for bar in (0.8, 0.5))
        given = rules('"config.bar" = [0.8]')
        self.assertVerdict(self.read(old, rules=given))
        self.assertRefused(self.compare(old, new, rules=given), '"config.bar" = [0.8, 0.5]')

    def test_a_field_of_the_rows_wins_a_shared_name(self):
        file = {"status": "completed", "results": changed(ALL_PASS, a={"status": "ok"})}
        self.assertVerdict(self.read(file, rules=rules('status = ["ok"]')))

    def test_another_list_of_cases_must_be_listed(self):
        file = {"results": ALL_PASS, "safety": table(id="xy", passed=[False, False])}
        roles = 'rows = "results"'
        self.assertRefused(self.read(file, rules=rules(roles=roles)), "`safety` is another list")
        self.assertVerdict(self.read(file, rules=rules('safety = "any"', roles=roles)))

    def test_another_list_is_seen_under_names_that_the_gate_does_not_know(self):
        rows = table(序列="ab", 达标=[True, True])
        given = '[fields]\nrows = "甲"\nid = "序列"\npassed = "达标"\n'
        given += '[schema]\n"序列" = "any"\n"达标" = "any"'
        self.assertRefused(
            self.read({"甲": rows, "乙": table(序列="x", 达标=[False])}, rules=given),
            "`乙` is another",
        )

    def test_a_list_that_repeats_the_failed_rows_needs_no_line(self):
        file = {"results": graded("10"), "failures": graded("10")[1:]}
        self.assertVerdict(self.read(file, rules=rules(roles='rows = "results"')))

    def test_totals_and_earlier_runs_are_no_other_list_of_cases(self):
        totals = table(name=["billing", "safety"], passed=[3, 4], total=[4, 4])
        file = {"by_slice": totals, "runs": [{"results": ALL_PASS}] * 2}
        self.assertVerdict(self.read(file, rules=rules(roles='rows = "runs.-1.results"')))

    def test_a_schema_is_refused_beside_a_native_or_a_tools_file(self):
        junit = '<testsuite><testcase name="a"/></testsuite>'
        self.assertRefused(self.read(junit, rules=rules()), "has the format `junit`")
        self.assertRefused(self.gate(suite(), run(), run(), rules()), "has the format `native`")

    def test_a_line_of_another_form_is_refused(self):
        for value in ('"ok"', "1", "{ min = 2, max = 1 }", "{ mni = 0 }", "[[1]]", "{}"):
            outcome = self.read(ALL_PASS, rules=rules(f"status = {value}"))
            self.assertRefused(outcome, "schema.status", "a list of values")


class EachSideHasItsOwn(SchemaTest):
    """eval-gate judges by the base's rules, and passes the pull request's and the recorded ones."""

    def verdict(self, old, new, base, **texts):
        arguments = list(map(str, self.arguments(None, old, new, base)))
        settings = {
            name: lone_script.load_rules(str(self.write(self.scratch() / "rules.toml", text)))
            for name, text in texts.items()
        }
        return lone_script.compare(lone_script.read_job(arguments, 0)._replace(**settings))

    def test_a_pull_request_may_add_a_field_with_its_line(self):
        own = rules('mode = ["live"]')
        self.assertTrue(self.verdict(ALL_PASS, WITH_MODE, rules(), own_rules=own).passed)

    def test_a_pull_request_may_remove_a_field_with_its_line(self):
        base = rules('mode = ["live"]', roles='output = "mode"')
        self.assertTrue(self.verdict(WITH_MODE, ALL_PASS, base, own_rules=rules()).passed)

    def test_without_a_table_of_its_own_the_bases_holds(self):
        new = changed(ALL_PASS, a={"mode": "off"})
        self.assertFalse(self.verdict(ALL_PASS, new, rules(), own_rules="[overall]").passed)

    def test_the_baseline_is_held_to_the_schema_that_it_was_recorded_with(self):
        for recorded in (rules('mode = ["live"]'), "[overall]"):
            verdict = self.verdict(WITH_MODE, ALL_PASS, rules(), recorded_rules=recorded)
            self.assertTrue(verdict.passed)

    def test_a_first_schema_leaves_the_base_its_guessed_roles(self):
        verdict = self.verdict(ALL_PASS, graded("01111111"), "[overall]", own_rules=rules())
        self.assertEqual([finding.blame for finding in verdict.findings], [[], ["a"]])

    def test_a_pull_request_cannot_choose_the_pass_field(self):
        own = rules('ran = "any"').replace('passed = "passed"', 'passed = "ran"')
        new = [row | {"ran": True} for row in graded("01111111")]
        self.assertFalse(self.verdict(ALL_PASS, new, rules(), own_rules=own).passed)

    def test_what_a_sides_own_rules_call_an_error_or_a_skip_is_one(self):
        new = changed(ALL_PASS, a={"mode": "down"}, b={"off": True})
        own = rules(
            "mode = []", 'off = "any"', roles='skipped = "off"\nerror_when = { mode = ["down"] }'
        )
        candidate = self.verdict(ALL_PASS, new, rules(), own_rules=own).comparison.candidate
        self.assertEqual((candidate.errored, candidate.skipped), (["a"], ["b"]))
