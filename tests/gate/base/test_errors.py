"""How input errors are gathered and shown."""

from support import GateTest, run, suite

from gate.read.refusal_support import HEADER


class InputErrors(GateTest):
    def test_a_message_gives_the_problem_its_place_and_the_remedy(self):
        outcome = self.gate(suite(), run(), run(c1={"passed": "false"}))
        path = outcome.folder.parent / "candidate.json"
        advice = "  help: It must be `true` or `false`, without quotes."
        self.assertEqual(
            outcome.err, f'error: Found `"false"`.\n  --> {path}, results[1].passed\n{advice}\n'
        )

    def test_twenty_problems_are_shown_from_all_files_with_their_total(self):
        bad = HEADER | {"results": [{"id": index, "passed": 1} for index in range(15)]}
        outcome = self.gate(suite(c0={"critcal": True}), bad, bad)
        self.assertRefused(
            outcome, "suite.json", "baseline.json", "candidate.json", "Showing 20 of 31 problems"
        )
        self.assertEqual(outcome.err.count("error: "), 20)
