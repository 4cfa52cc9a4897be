"""The whole pipeline: a run judged alone, and properties that hold for any runs."""

import random

from support import GateTest, run, scored, suite

from gate.verdict_support import LibraryCallTest, in_shards


class Properties(GateTest):
    RULES = """
        [critical]
        min_share = 0.5
        [overall]
        max_drop = 0.1
        alpha = 0.3
        max_regressions = 4
        [slices."*"]
        max_drop = 0.4
        min_pass_rate = 0.2
        [cases]
        max_error_rate = 1
    """

    def worlds(self, marks):
        for seed in range(40):
            rng = random.Random(seed)
            count = rng.randint(3, 9)
            cases = {
                f"c{i}": {"slice": rng.choice("ab"), "critical": rng.random() < 0.1}
                for i in range(count)
            }
            sides = []
            for trials in (rng.randint(1, 3), rng.randint(1, 3)):
                sides.append(
                    run(
                        "1" * trials
                        + " "
                        + " ".join("".join(rng.choices(marks, k=trials)) for _ in range(count - 1))
                    )
                )
                for row in sides[-1]["results"]:
                    row["scores"] = {"s": round(rng.random(), 2)}
            yield rng, suite(count, **cases), *sides

    def test_the_order_of_rows_and_shards_changes_nothing(self):
        for rng, cases, old, new in self.worlds("1110e"):
            first = self.gate(cases, old, new, self.RULES).report
            rng.shuffle(old["results"])
            rng.shuffle(new["results"])
            second = self.gate(cases, in_shards(old, 3), in_shards(new, 2), self.RULES).report
            hashes = dict.fromkeys(("inputs", "input_sha256"))
            self.assertEqual(first | hashes, second | hashes)

    def test_swapping_the_runs_swaps_the_figures(self):
        for _, cases, old, new in self.worlds("10"):
            there, back = self.gate(cases, old, new), self.gate(cases, new, old)
            self.assertEqual(there.changed("improved"), back.changed("regressed"))
            self.assertEqual(there.changed("regressed"), back.changed("improved"))
            first, second = there.report["statistics"], back.report["statistics"]
            self.assertEqual(
                (first["p_value"], first["interval"][0]),
                (second["p_value"], -second["interval"][1]),
            )

    def test_a_further_failure_never_lifts_a_block(self):
        flips = 0
        for rng, cases, old, new in self.worlds("1110e"):
            passing, code = [row for row in new["results"] if row["passed"]], 0
            for row in rng.sample(passing, min(len(passing), 6)):
                row["passed"] = False
                before, code = code, self.gate(cases, old, new, self.RULES).code
                self.assertIn((before, code), ((0, 0), (0, 1), (1, 1)))
                flips += before != code
        self.assertGreater(flips, 20)


class JudgedAlone(LibraryCallTest):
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
        self.assertIn("Nothing was compared", outcome.text("md"))
        roles = [item["role"] for item in outcome.report["inputs"]]
        self.assertEqual(roles, ["suite", "candidate", "rules"])

    def test_a_critical_case_blocks(self):
        self.assertEqual(self.alone(run("10"), c1={"critical": True}).broken, ["critical"])
        self.assertEqual(self.alone(run("10"), c0={"critical": True}).broken, [])

    def test_floors_and_bounds_block_only_past_their_limits(self):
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

    def test_the_reports_do_not_mention_a_baseline(self):
        answer = {"output": "Its own answer.", "scores": {"s": 1}}
        rules = '[scores.s]\nbetter = "higher"\nmin = 2'
        outcome = self.alone(
            run("10 00", "new", c1=answer), rules, c1={"critical": True, "slice": "a"}
        )
        self.assertIn("Passed: 25% on 2 cases\n", outcome.text("md"))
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


class RerunsByTheCaller(LibraryCallTest):
    def test_a_rerun_that_the_caller_made_may_have_the_baselines_bytes(self):
        old, new = "id,passed\na,true", "id,passed\na,false"
        rules = "[overall]\nmax_drop = 1\n[steady]\nfailures = 2"
        rerun = self.write(self.scratch() / "rerun.csv", old)
        argv = [*map(str, self.arguments(None, old, new, rules)), f"--rerun={rerun}"]
        self.assertRaisesCause("same bytes", self.compare, argv)
        self.assertTrue(self.compare(argv, own_reruns=True).report.verdict.passed)


class RerunsWithoutBaseline(LibraryCallTest):
    def test_a_run_judged_alone_has_its_errors_replaced_by_reruns(self):
        rules = '[critical]\nids = ["c0"]\n[cases]\nretries = 1'
        argv = list(map(str, self.arguments(suite(4), None, run("e111"), rules)))
        rerun = self.write(self.scratch() / "rerun.json", run("1"))
        words = self.compare(
            [*argv, "--baseline=none", f"--rerun={rerun}"], alone=True, baseline=[]
        )
        self.assertTrue(words.report.verdict.passed)
