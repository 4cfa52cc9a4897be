"""The history, the alarm and its test, with no git. The rest is in tests/integration."""

import random
from collections import Counter
from fractions import Fraction
from xml.etree import ElementTree

from simulate import MIXES, draw_model
from support import GateTest

from eval_gate.baselines import front_page, totals
from eval_gate.baselines.alarm import LEAST_DISTANCE, STEPS_BACK, TOTAL_ALPHA, raise_alarms
from eval_gate.baselines.history import (
    CaseCounts,
    History,
    Observation,
    history_bytes,
    read_history,
)
from eval_report.base.sentences import say
from eval_report.verdict.pairs import outcome_of
from eval_report.verdict.statistics import paired_test, standard_score


def run_of(passed, commit="abc"):
    return totals.Totals(
        commit=commit, time="", cases=400, trials=1, results=400, passed=passed, errors=0, skips=0
    )


class Branch:
    """A history that goes through its file at each recording, as on the branch."""

    def __init__(self, critical=(), min_share=1, has_alpha=False):
        self.critical, self.min_share, self.has_alpha = critical, min_share, has_alpha
        self.history = History()
        self.count = 0

    def record(self, marks):
        """Each word is a case's trials: 1 passed, 0 failed, e errored. Give the alarms."""
        cases = [
            CaseCounts(
                f"c{n}",
                n in self.critical,
                "f",
                own.count("1"),
                len(own) - own.count("e"),
            )
            for n, own in enumerate(marks.split())
        ]
        self.history = read_history(history_bytes(self.history))
        self.history.append(Observation(commit=f"k{self.count}", grader="g", cases=cases))
        self.count += 1
        alarms = raise_alarms(self.history, cases, self.min_share, has_alpha=self.has_alpha)
        return "\n".join(say(alarm, "en") for alarm in alarms)

    def raised(self, *recordings):
        return [bool(self.record(marks)) for marks in recordings]

    def sample(self, rng, model, trials=5):
        words = ["".join(str(int(rng.random() < p)) for _ in range(trials)) for p in model]
        return self.record(" ".join(words))


class Shortcut(GateTest):
    def test_no_total_that_the_paired_test_would_find_is_passed_over(self):
        rng = random.Random(0)
        found = Counter()
        for cases, fall in [(1, 0.9), (8, 0.3), (60, 0.1), (500, 0.03)] * 12:
            outcomes = Counter()
            for chance in [rng.uniform(0.6, 1) for _ in range(cases)]:
                before = sum(rng.random() < chance for _ in range(20))
                after = sum(rng.random() < chance - fall for _ in range(5))
                outcomes[outcome_of(before, 20, after, 5, False)] += 1
            if paired_test(outcomes)[0] <= TOTAL_ALPHA / len(STEPS_BACK):
                found[cases] += 1
                self.assertLess(standard_score(outcomes), -LEAST_DISTANCE)
        self.assertEqual(len(found), 4)


class Alarm(GateTest):
    def test_with_no_flaky_case_each_new_failure_alarms_once(self):
        branch = Branch()
        raised = branch.raised("1 1 0", "1 0 1", "1 0 1", "1 1 1", "1 0 1", "0 0 1")
        self.assertEqual(raised, [False, True, False, False, True, True])
        self.assertEqual(branch.history.tracks["c1"].declined_at, "k4")
        self.assertEqual(branch.history.tracks["c2"].state, "passing")

    def test_one_trial_shows_noise_by_its_flips_and_sooner_if_the_rules_expect_it(self):
        flipping = ["1 0 1", "0 1 1"] * 3
        self.assertEqual(Branch().raised(*flipping), [False, True, True, True, False, False])
        self.assertEqual(Branch(has_alpha=True).raised(*flipping), [False] * 6)
        self.assertEqual(Branch(has_alpha=True).raised("1 1", "1 0"), [False, True])
        self.assertEqual(Branch(has_alpha=True).raised("11 00", "00 11"), [False, True])

    def test_a_critical_case_newly_fails_by_its_own_rule(self):
        recordings = ["11111 10", "11110 10", "11110 10", "11111 10", "11100 10"]
        strict, lenient = (
            Branch(critical=[0]),
            Branch(critical=[0], min_share=float(Fraction(4, 5))),
        )
        self.assertEqual(strict.raised(*recordings), [False, True, False, False, True])
        self.assertEqual(lenient.raised(*recordings), [False, False, False, False, True])
        self.assertIn("by `k0`: `c0` (0/1)", Branch(critical=[0]).record("0 1"))

    def test_the_commits_reach_back_over_a_recording_that_did_not_grade_the_case(self):
        for critical in ([], [0]):
            branch = Branch(critical)
            self.assertEqual(branch.raised("1 1", "e 1"), [False, False])
            self.assertIn("between `k0` and `k2`: `c0`", branch.record("0 1"))
            self.assertEqual(branch.raised("e 1", "0 1"), [False, False])

    def test_a_decline_is_not_told_again_as_it_leaves_the_last_30(self):
        branch = Branch()
        raised = branch.raised(*["11111 10"] * 5, *["00000 10"] * 35)
        self.assertEqual(raised.count(True), 1)
        track = branch.history.tracks["c0"]
        self.assertEqual((track.passed, track.declined_at), ([0] * 30, "k5"))
        self.assertEqual(branch.history.commits[0], "k10")
        self.assertIsNone(branch.history.falls[-1])

    def test_a_case_that_is_gone_for_30_recordings_is_forgotten(self):
        branch = Branch()
        branch.raised("1 1", *["1"] * 29)
        self.assertIn("c1", branch.history.tracks)
        branch.record("1")
        self.assertNotIn("c1", branch.history.tracks)

    def test_an_unchanged_model_seldom_raises_one(self):
        raised = []
        for seed, mix in enumerate(list(MIXES) * 4):
            rng, branch = random.Random(seed), Branch()
            model = draw_model(rng, mix, 80)
            raised += [bool(branch.sample(rng, model)) for _ in range(45)][10:]
        self.assertLessEqual(sum(raised) / len(raised), 0.03)

    def test_a_broad_fall_alarms_once_and_again_after_a_recovery_or_a_further_fall(self):
        rng, branch = random.Random(0), Branch()
        model = draw_model(rng, "many flaky", 80)
        shares = [1] * 10 + [0.6] * 5 + [1] * 3 + [0.6] * 3 + [0.3] * 3
        alarms = [branch.sample(rng, [share * p for p in model]) for share in shares]
        self.assertEqual([index for index, alarm in enumerate(alarms) if alarm], [10, 18, 21])

    def test_a_fall_after_an_improvement_is_measured_from_the_improvement(self):
        rng, branch = random.Random(0), Branch()
        alarms = [branch.sample(rng, [p] * 80) for p in [0.5] * 15 + [0.8] * 3 + [0.6]]
        self.assertRegex(alarms[-1], r"fell from (79|8\d)[.\d]*% to")
        self.assertIsNotNone(branch.history.falls[-1])


class Picture(GateTest):
    def test_there_is_none_while_every_case_passes_and_a_long_one_is_cut(self):
        branch = Branch()
        branch.record("1 " * 300)
        self.assertIsNone(front_page.picture(branch.history, "en"))
        branch.record("0 " * 250 + "1 " * 50)
        drawn = ElementTree.fromstring(front_page.picture(branch.history, "en"))
        self.assertEqual(len(drawn.findall("{*}g")), front_page.DRAWN_CASES)
        self.assertIn("and 150 more", drawn.findall("{*}text")[-1].text)


class Totals(GateTest):
    def test_damaged_lines_are_passed_over_and_later_fields_ignored(self):
        line = totals.with_totals(b"", run_of(3), set())
        data = b'<<<<<<<\n[]\n{"commit": "x"}\n' + line.replace(b"{", b'{"later": 1, ') + line
        self.assertEqual(totals.read_totals(data), [run_of(3), run_of(3)])

    def test_the_chart_has_a_point_for_each_run_and_a_better_run_is_higher(self):
        for counts, heights in (([400], [20]), ([0], [180]), ([400, 360, 320], [20, 100, 180])):
            chart = ElementTree.fromstring(front_page.chart([run_of(count) for count in counts]))
            points = chart.findall("{*}circle")
            self.assertEqual([float(point.get("cy")) for point in points], heights)
