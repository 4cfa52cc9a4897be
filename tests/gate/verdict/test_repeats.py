"""--repeats on native runs: each file of a side is a whole run, and they become its trials."""

from support import GateTest, Shards, run, suite


def runs(*marks):
    return Shards(run(each, f"run-{number}") for number, each in enumerate(marks))


class Repeats(GateTest):
    def repeats(self, old, new, rules=None):
        return self.gate(suite(2), old, new, rules, "--repeats")

    def test_the_files_count_as_one_run_with_trials_would(self):
        apart = self.repeats(runs("11", "10", "11"), runs("10", "00"))
        together = self.marks("111 101", "10 00")
        self.assertVerdict(apart, "overall.max_drop")
        for key in ("gate", "overall", "changes", "statistics", "runs"):
            self.assertEqual(apart.report[key], together.report[key], key)
        self.assertEqual(apart.report["overall"]["candidate_passed"], 0.5)

    def test_a_file_may_have_trials_of_its_own(self):
        outcome = self.repeats(runs("11 10", "11"), run("11"))
        trials = outcome.report["cases"][1]["baseline"]["trials"]
        found = [(trial["trial"], trial["passed"]) for trial in trials]
        self.assertEqual(found, [(0, True), (1, False), (2, True)])

    def test_they_make_a_baseline_for_the_steady_rule(self):
        rules = "[overall]\nalpha = 0.03\n[steady]\nalpha = 0.02"
        outcome = self.repeats(runs("11", "10", "11"), run("00"), rules)
        self.assertVerdict(outcome, "steady")
        self.assertEqual(outcome.report["gate"]["steady"]["suspects"], ["c0"])

    def test_a_critical_case_must_pass_in_every_file(self):
        outcome = self.repeats(run("00"), runs("11", "01"), '[critical]\nids = ["c0"]')
        self.assertVerdict(outcome, "critical")

    def test_without_the_flag_the_refusal_suggests_it(self):
        self.assertRefused(self.gate(suite(2), runs("11", "11"), run("11")), "--repeats")

    def test_a_file_that_lacks_a_case_is_refused(self):
        outcome = self.repeats(run("11"), runs("11", "1"))
        self.assertRefused(outcome, "lacks cases: `c1`", "candidate1.json")

    def test_a_case_twice_in_one_file_is_refused(self):
        doubled = run("11")
        doubled["results"] *= 2
        self.assertRefused(self.repeats(run("11"), Shards([doubled, run("11")])), "c0", "twice")

    def test_one_file_twice_is_refused(self):
        path = self.write(self.scratch() / "once.json", run("11"))
        self.assertRefused(self.repeats(Shards([path, path]), run("11")), "named twice")

    def test_two_files_with_the_same_bytes_get_a_notice(self):
        self.assertIn("equal_repeats", self.repeats(Shards([run("11")] * 2), run("11")).notices)
        self.assertNotIn("equal_repeats", self.repeats(runs("11", "11"), run("11")).notices)

    def test_a_recordings_runs_get_it_only_if_all_are_the_same(self):
        for last, is_said in (("11", True), ("10", False)):
            old = Shards([run("11"), run("11"), run(last)])
            arguments = [*map(str, self.arguments(suite(2), old, run("11"), None)), "--repeats"]
            said = str(self.compare(arguments, branch="main").markdown)
            self.assertEqual("Some repeats have the same bytes" in said, is_said)

    def test_the_files_must_agree_on_all_but_their_names(self):
        first = run("11", c0={"fingerprint": "a"}) | {"grader": "strict"}
        for other, cause in (
            (run("11") | {"suite": "v2"}, "v2"),
            (run("11") | {"grader": "lenient"}, "lenient"),
            (run("11", c0={"fingerprint": "b"}), "different fingerprints"),
        ):
            self.assertRefused(self.repeats(Shards([first, other]), run("11")), cause)
