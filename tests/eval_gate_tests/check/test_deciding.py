"""The verdict on a change."""

from unittest import mock

from support import GateTest

from eval_gate.check import deciding


def result(status, needs_baseline=True):
    """A stand-in for the gate's result."""
    breaks_alone = status == "blocked" and not needs_baseline
    return mock.Mock(status=status, refusal=status == "error", broken_without_baseline=breaks_alone)


class Verdict(GateTest):
    def test_every_pair_of_results_with_and_without_the_label(self):
        comparisons = [result("pass"), result("blocked"), result("error")]
        table = [
            (None, False, ["pass", "blocked", "error"]),
            (result("pass"), False, ["pass", "blocked", "error"]),
            (result("pass"), True, ["accepted"] * 3),
            (result("blocked"), False, ["pass", "blocked", "error"]),
            (result("blocked"), True, ["accepted"] * 3),
            (result("blocked", needs_baseline=False), False, ["blocked", "blocked", "error"]),
            (result("blocked", needs_baseline=False), True, ["blocked"] * 3),
            (result("error"), False, ["error"] * 3),
            (result("error"), True, ["error"] * 3),
        ]
        for own, labelled, expected in table:
            verdicts = [deciding.GateResults(each, own).verdict(labelled) for each in comparisons]
            self.assertEqual(verdicts, expected, (own, labelled))
