"""Input at a size limit is read, and input past it is refused."""

from unittest import mock

from support import GateTest, lone_script, run, suite


class SizeLimits(GateTest):
    def test_ids_trials_and_cases_are_accepted_up_to_their_limits(self):
        self.assertVerdict(
            self.gate(suite(c0={"id": "x" * 1000}), *[run(c0={"id": "x" * 1000})] * 2)
        )
        self.assertVerdict(self.marks("1", "1" * 1000 + " "))
        self.assertRefused(self.marks("1", "1" * 1001 + " "), "1,001 trials", "limit of 1,000")
        with mock.patch.object(lone_script, "MAX_CASES", 2):
            self.assertVerdict(self.marks("11", "11"))
            self.assertRefused(
                self.gate(suite(3), run(), run()), "3 cases are over the limit of 2", "suite.json"
            )
            self.assertRefused(
                self.gate(suite(), run("111"), run()), "3 cases are over the limit", "baseline.json"
            )
