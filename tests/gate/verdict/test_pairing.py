"""What pairs with what, what is refused for not matching, and how the pairs are counted."""

import hashlib
import json
import os
import random
from unittest import mock

from support import GateTest, Shards, lines, lone_script, run, scored, suite

ALLOW_NEW = "[cases]\nmax_new = 1"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def printed(marks, *fingerprints):
    return run(marks, **{f"c{i}": {"fingerprint": mark} for i, mark in enumerate(fingerprints)})


def split(whole, parts=2):
    return Shards(whole | {"results": whole["results"][start::parts]} for start in range(parts))


class Matching(GateTest):
    def test_no_intersection_is_taken(self):
        self.assertRefused(
            self.gate(suite(), run(), run("1")), "missing from the candidate (1): `c1`"
        )
        self.assertRefused(self.gate(suite(), run(), run("111")), "not in the suite (1): `c2`")
        self.assertRefused(
            self.gate(suite(), run("1"), run()), "the baseline lacks", "`c1`", "max_new"
        )
        self.assertRefused(
            self.gate(suite(), run("111"), run()), "only the baseline has (1): `c2`", "retired"
        )
        self.assertRefused(self.gate(suite(), run(), run(c1={"id": "C1"})), "`c1`", "`C1`")
        self.assertRefused(
            self.gate(suite(), run(c1={"id": "C1"}), run(), ALLOW_NEW),
            "only the baseline has (1): `C1`",
        )

    def test_nothing_excuses_a_case_that_the_candidate_lacks(self):
        rules = '[cases]\nmax_new = 9\nretired = ["c1"]\n'
        rules += '[[waivers]]\nid = "c1"\nreason = "r"\nexpires = 2030-01-01'
        self.assertRefused(self.gate(suite(), run(), run("1"), rules), "missing from the candidate")

    def test_nothing_excuses_a_gap_in_a_baseline_made_from_this_suite(self):
        old = run("1") | {"suite_sha256": sha256(json.dumps(suite()))}
        self.assertRefused(
            self.gate(suite(), old, run(), ALLOW_NEW), "missing from the baseline (1): `c1`"
        )
        shards = Shards(
            [run("1") | {"suite_sha256": sha256(json.dumps(suite(3)))}, run("1", c0={"id": "c1"})]
        )
        self.assertRefused(
            self.gate(suite(3), shards, run("111"), ALLOW_NEW),
            "missing from the baseline (1): `c2`",
        )

    def test_a_baseline_made_from_this_suite_excuses_no_edit(self):
        old = printed("11", "a", "b") | {"suite_sha256": sha256(json.dumps(suite()))}
        self.assertRefused(
            self.gate(suite(), old, printed("11", "a", "edited")), "edited since (1; limit 0)"
        )

    def test_native_runs_need_their_suite(self):
        self.assertRefused(self.gate(None, run(), run()), "--suite")

    def test_versions(self):
        other, bare = run() | {"suite": "v2"}, lines(*run()["results"])
        self.assertRefused(
            self.gate(suite(), other, other),
            "`v2` here, but `v1`",
            "baseline.json",
            "candidate.json",
        )
        self.assertRefused(self.gate(suite(), run(), bare), '{"suite": "v1", "run": "candidate"}')
        unversioned = lines(*suite()["cases"])
        self.assertRefused(self.gate(unversioned, run(), other), "`v2` here, but `v1`")
        self.assertIn("version_not_checked", self.gate(unversioned, other, other).notices)

    def test_graders_are_compared_where_both_name_one(self):
        first, second = run() | {"grader": "a"}, run() | {"grader": "b"}
        self.assertRefused(self.gate(suite(), first, second), "`grader` is `b` here, but `a`")
        self.assertVerdict(self.gate(suite(), first, run()))

    def test_the_suite_hash_ignores_line_ends_and_a_bom(self):
        text = json.dumps(suite(), indent=1)
        forms = (text, text.replace("\n", "\r\n"), "\ufeff" + text)
        for saved in forms:
            for hashed in forms:
                outcome = self.gate(saved, run(), run() | {"suite_sha256": sha256(hashed).upper()})
                self.assertVerdict(outcome)
                self.assertEqual(outcome.notices, {})
        self.assertRefused(
            self.gate(text + " ", run(), run() | {"suite_sha256": sha256(text)}), sha256(text)
        )

    def test_only_a_baseline_may_be_stale_and_only_with_every_fingerprint(self):
        stale, full, part = {"suite_sha256": "0" * 64}, printed("11", "a", "b"), printed("11", "a")
        self.assertIn("stale_baseline", self.gate(suite(), full | stale, full).notices)
        for old, new in ((full, full | stale), (part | stale, full), (full | stale, part)):
            self.assertRefused(self.gate(suite(), old, new), "another suite file")

    def test_shards(self):
        self.assertVerdict(
            self.gate(suite(3), split(run("111")), split(run("110"), 3)), "overall.max_drop"
        )
        first, second = split(run())
        for field in ("run", "grader"):
            shards = Shards([first | {field: "a"}, second | {field: "b"}])
            self.assertRefused(self.gate(suite(), run(), shards), f"`{field}` is `b`")
        self.assertRefused(
            self.gate(suite(), run(), Shards([run(), second])), "twice", "candidate0", "candidate1"
        )
        self.assertRefused(
            self.gate(suite(), run(), Shards([run(), run("")])), "holds no", "candidate1"
        )

    def test_one_file_on_both_sides(self):
        path = self.write(self.scratch() / "run.json", run())
        os.link(path, path.with_name("link.json"))
        for other in (path, path.with_name("link.json")):
            self.assertRefused(self.gate(suite(), path, other), "named twice")
        self.assertIn("same_bytes", self.gate(suite(), run(), run()).notices)

    def test_a_lost_or_repeated_trial(self):
        self.assertRefused(self.marks("11", "111 11"), "`c1`", "lacks trial 2")
        self.assertRefused(self.gate(suite(), run(), run(c1={"trial": 1})), "lack trials")
        self.assertRefused(
            self.gate(suite(), run(), run("11 11", c1={"trial": 0})), "`c1` appears twice"
        )

    def test_one_trial_each_must_be_the_same_trial(self):
        self.assertRefused(self.gate(suite(), run(), run(c1={"trial": 1})), "`c0`")

    def test_a_trial_without_a_number_is_trial_0(self):
        new = run("10 11")
        del new["results"][0]["trial"]
        new["results"][2]["trial"] = None
        new["results"].reverse()
        trials = self.gate(suite(), run(), new).report["cases"][0]["candidate"]["trials"]
        self.assertEqual([trial["passed"] for trial in trials], [True, False])

    def test_a_refusal_names_the_file_to_look_in(self):
        for old, new, side in (
            ("11", "1", "candidate"),
            ("11", "111", "candidate"),
            ("111", "11", "baseline"),
        ):
            self.assertRegex(self.gate(suite(), run(old), run(new)).err, rf"--> .*{side}\.json\n")

    def test_trials_of_one_case_have_one_fingerprint(self):
        new = printed("11 11", "a", "b")
        new["results"][1]["fingerprint"] = "other"
        self.assertRefused(
            self.gate(suite(), run(), new), "trials of `c0` have different fingerprints"
        )

    def test_a_run_may_have_as_many_cases_as_the_limit_and_no_more(self):
        shards = Shards(["id,passed\na,true\n", "id,passed\nb,true\n"])
        with mock.patch.object(lone_script, "MAX_CASES", 2):
            self.assertVerdict(self.gate(None, shards, shards))
        with mock.patch.object(lone_script, "MAX_CASES", 1):
            self.assertRefused(self.gate(None, shards, shards), "2 cases are over the limit of 1")

    def test_a_tools_case_that_the_suite_lacks_is_refused_by_name(self):
        rows = "id,passed\nc0,true\nextra,true\n"
        self.assertRefused(self.gate(suite(1), rows, rows), "not in the suite", "`extra`")


class ChangingSuites(GateTest):
    def test_a_new_case_is_left_out_of_paired_figures(self):
        outcome = self.marks(
            "10", "100", ALLOW_NEW + "\n[overall]\nmin_pass_rate = 0.5", c2={"slice": "s"}
        )
        self.assertVerdict(outcome)
        report = outcome.report
        self.assertEqual(
            report["overall"], {"count": 2, "baseline_passed": 1, "candidate_passed": 1}
        )
        self.assertEqual(
            (report["cases"][2]["change"], report["cases"][2]["baseline"]), ("new", None)
        )
        self.assertEqual((report["slices"], outcome.notices["new_cases"]["ids"]), ({}, ["c2"]))
        self.assertIn("1, not in the totals", outcome.out)

    def test_a_new_case_cannot_make_up_for_a_regression(self):
        self.assertVerdict(self.marks("11", "101", ALLOW_NEW), "overall.max_drop")

    def test_a_new_critical_case_must_pass(self):
        self.assertVerdict(self.marks("1", "10", ALLOW_NEW, c1={"critical": True}), "critical")

    def test_max_new_counts_added_and_edited_cases(self):
        old, new = printed("11", "a", "b"), printed("111", "a", "edited", "c")
        self.assertRefused(self.gate(suite(3), old, new, ALLOW_NEW), "(2; limit 1): `c2`, `c1`")
        for limit in (2, 3):
            self.assertVerdict(self.gate(suite(3), old, new, f"[cases]\nmax_new = {limit}"))

    def test_an_edited_case_is_no_improvement(self):
        outcome = self.gate(
            suite(), printed("10", "a", "b"), printed("01", "a", "easier"), ALLOW_NEW
        )
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(
            (outcome.changed("new"), outcome.notices["edited_cases"]["ids"]), (["c1"], ["c1"])
        )

    def test_a_fingerprint_on_one_side_is_not_compared(self):
        self.assertVerdict(self.gate(suite(), run(), printed("11", "a", "b")))

    def test_retiring(self):
        outcome = self.gate(
            suite(), run("111"), run("10"), '[cases]\nretired = ["c2", "c1", "gone"]'
        )
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(outcome.notices["retired_cases"]["ids"], ["c2"])
        self.assertEqual(outcome.notices["unused_retired"]["ids"], ["c1", "gone"])

    def test_nothing_left_to_pair(self):
        self.assertRefused(
            self.gate(suite(1), printed("1", "a"), printed("1", "b"), ALLOW_NEW), "No case is left"
        )


class Outages(GateTest):
    def test_errors_in_the_baseline_buy_no_pass(self):
        outcome = self.marks("1e1", "011")
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(
            outcome.report["overall"], {"count": 3, "baseline_passed": 2, "candidate_passed": 2}
        )
        self.assertEqual(
            (outcome.report["gate"]["overall_drop"], outcome.report["statistics"]["count"]),
            (False, 2),
        )
        self.assertEqual(outcome.notices["baseline_errors"]["ids"], ["c1"])
        self.assertVerdict(self.marks("1e 11", "11 11"))

    def test_an_errored_trial_is_left_out_of_its_case(self):
        outcome = self.marks("1e 11", "10 11", "[overall]\nmax_drop = 0.25\nmax_regressions = 0")
        self.assertVerdict(outcome, "overall.max_regressions")
        self.assertEqual(
            (outcome.rule("overall.max_drop")["observed"], outcome.changed("regressed")), (0.25, [])
        )
        self.assertEqual(self.marks("1e 11", "10 11").rule("overall.max_drop")["cases"], ["c0"])

    def test_rules_about_the_candidate_alone_still_see_the_case(self):
        outcome = self.marks("1e", "10", "[overall]\nmin_pass_rate = 0.6", c1={"critical": True})
        self.assertVerdict(outcome, "critical", "overall.min_pass_rate")

    def test_errors_in_the_candidate_are_failures(self):
        outcome = self.marks("11", "1e")
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(outcome.notices["candidate_errors"]["ids"], ["c1"])

    def test_max_error_rate(self):
        self.assertVerdict(self.marks("ee00", "00ee"))
        self.assertRefused(
            self.marks("eee00", "00000"), "baseline has errors in 3 of 5", "`timed out`"
        )
        runs, limit = ("0" * 10, "eee" + "0" * 7), "[cases]\nmax_error_rate = "
        self.assertRefused(self.marks(*runs, limit + "0.29"), "candidate has errors in 3 of 10")
        self.assertVerdict(self.marks(*runs, limit + "0.3"))
        self.assertVerdict(self.marks(*runs, limit + "0.31"))
        self.assertRefused(self.marks("ee", "11", "[cases]\nmax_error_rate = 1"), "No case is left")


class Counting(GateTest):
    def test_a_case_is_worth_the_share_of_its_trials(self):
        report = self.marks("10 11 00 10", "1100 1110 0001 0000").report
        self.assertEqual(
            report["overall"], {"count": 4, "baseline_passed": 2, "candidate_passed": 1.5}
        )
        self.assertEqual(
            [case["change"] for case in report["cases"]],
            ["unchanged", "regressed", "improved", "regressed"],
        )
        side = report["cases"][1]["candidate"]
        self.assertEqual(
            (side["passed"], side["passed_trials"], len(side["trials"])), (False, 3, 4)
        )
        self.assertIs(type(report["overall"]["baseline_passed"]), int)

    def test_a_slice_is_counted_once_for_a_case(self):
        report = self.marks(
            "11", "10", c0={"slice": "a", "tags": ["a", "b"]}, c1={"tags": ["b"]}
        ).report
        counts = {name: tuple(total.values()) for name, total in report["slices"].items()}
        self.assertEqual(counts, {"a": (1, 1, 1), "b": (2, 2, 1)})

    def test_the_worst_slice(self):
        def worst(old, new, *tags):
            return self.marks(
                old, new, **{f"c{i}": {"tags": list(own)} for i, own in enumerate(tags)}
            ).report["worst_slice"]

        self.assertEqual(worst("111", "001", "z", "a", "a"), "z")
        self.assertEqual(worst("111", "000", "a", "z", "z"), "z")
        self.assertEqual(worst("11", "00", "z", "a"), "a")
        self.assertIsNone(worst("10", "11", "a", "b"))

    def test_a_score_is_the_mean_over_cases_scored_on_both_sides(self):
        scores = self.gate(suite(4), scored(1, 3, None, 9), scored(True, False, 7, None)).report[
            "scores"
        ]
        del scores["s"]["interval"]
        wanted = {"count": 2, "baseline": 2.0, "candidate": 0.5, "rose": 0, "fell": 1}
        self.assertEqual(scores, {"s": wanted})

    def test_trials_are_averaged_first(self):
        new = run("11 11")
        for row, value in zip(new["results"], (1, 3, 8, None), strict=True):
            row["scores"] = {"s": value}
        self.assertEqual(
            self.gate(suite(), scored(0, 0), new).report["scores"]["s"]["candidate"], 5
        )

    def test_an_errored_call_has_no_latency_or_cost(self):
        for name, count in (("latency_ms", 1), ("cost", 1), ("judge", 2)):
            report = self.gate(
                suite(), scored(5, 5, name=name), scored(5, 0, name=name, marks="1e")
            ).report
            self.assertEqual(report["scores"][name]["count"], count)

    def test_one_output_with_two_labels(self):
        outputs = {
            "c0": {"output": "same"},
            "c1": {"output": ""},
            "c3": {"output": "same"},
            "c4": {"output": "same"},
        }
        outcome = self.gate(
            suite(5),
            run("00011", **outputs, c2={"output": "a"}),
            run("1111e", **outputs, c2={"output": "b"}),
        )
        self.assertEqual(outcome.notices["same_output_new_label"]["ids"], ["c0"])
        old, new = (run(f"1{mark}", c1={"output": "same", "fingerprint": mark}) for mark in "01")
        self.assertNotIn("same_output_new_label", self.gate(suite(), old, new, ALLOW_NEW).notices)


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
            second = self.gate(cases, split(old, 3), split(new, 2), self.RULES).report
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
