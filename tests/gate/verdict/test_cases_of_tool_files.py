"""Where cases, their slices and the critical ones come from, when the runs are a tool's files."""

from support import Shards

from gate.tool_files import ToolTest, sample


class CasesOfToolFiles(ToolTest):
    def test_critical_cases_come_from_the_rules_or_a_suite(self):
        old, new = sample("deepeval", "baseline"), sample("deepeval")
        outcome = self.pair(old, new, '[critical]\nslices = ["math"]')
        self.assertVerdict(outcome, "critical")
        self.assertEqual(outcome.notices["no_suite"]["critical"], 2)
        cases = [
            {"id": row["name"], "critical": row["name"] == "leap-days"} for row in old["testCases"]
        ]
        outcome = self.gate({"suite": "mine", "cases": cases}, old, new)
        self.assertEqual(
            (outcome.report["gate"]["critical_failures"], outcome.report["slices"]),
            (["leap-days"], {}),
        )
        self.assertIn("version_not_checked", outcome.notices)
        self.assertEqual(outcome.report["cases"][0]["expected"], "Canberra")
        for field in ("prompt", "expected"):
            written = {"suite": "mine", "cases": [case | {field: "my own"} for case in cases]}
            self.assertEqual(self.gate(written, old, new).report["cases"][0][field], "my own")

    def test_with_no_suite_the_file_that_lost_a_case_is_named(self):
        short = sample("deepeval")
        short["testCases"].pop()
        self.assertRegex(self.pair(sample("deepeval"), short).err, r"--> .*candidate\.json\n")
        self.assertNotIn("stale_baseline", self.pair(short, short).notices)

    def test_tags_that_only_the_candidate_has_are_slices(self):
        old = sample("deepeval", "baseline")
        for row in old["testCases"]:
            row["tags"] = []
        self.assertVerdict(
            self.pair(old, sample("deepeval"), '[critical]\nslices = ["math"]'), "critical"
        )

    def test_a_candidate_cannot_move_a_case_out_of_its_slice(self):
        new = sample("deepeval")
        for row in new["testCases"]:
            row["tags"] = ["other"]
        self.assertVerdict(
            self.pair(sample("deepeval", "baseline"), new, '[critical]\nslices = ["math"]'),
            "critical",
        )

    def test_retiring_a_case_that_still_runs_hides_nothing(self):
        old, new = sample("deepeval", "baseline"), sample("deepeval")
        self.assertIn(
            "leap-days",
            self.pair(old, new, '[cases]\nretired = ["leap-days"]').changed("regressed"),
        )

    def test_shards_that_hold_the_same_cases_are_refused(self):
        whole = sample("deepeval-unnamed")
        self.assertRefused(self.pair(whole, Shards([whole, whole])), "appears twice")
