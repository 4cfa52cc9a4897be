"""How an edit to a case is reported."""

from support import run, suite

from gate.rows_support import RowsTest
from gate.verdict_support import MAY_CHANGE, LibraryCallTest, case_rows, retiring


class Texts(RowsTest):
    def test_the_report_names_each_change_with_both_texts(self):
        outcome = self.compare(
            case_rows("1111"), case_rows("1111", edited=2, first=1), rules=retiring(1)
        )
        self.assertVerdict(outcome)
        gate = outcome.report["gate"]
        self.assertEqual(gate["edited"], {"c1": [{"part": "expected", "old": "old", "new": "new"}]})
        self.assertEqual(gate["retired"], ["c0"])


class BaseSuite(LibraryCallTest):
    def test_an_edit_to_what_a_case_forbids_is_shown(self):
        old, new = (run("111", c0={"fingerprint": text}) for text in "xy")
        base = self.write(self.scratch() / "suite.json", suite(3, c0={"forbidden": "sorry"}))
        now = suite(3, c0={"forbidden": "cannot"})
        outcome = self.evaluate(now, old, new, MAY_CHANGE, base_suite=str(base))
        (edit,) = outcome.report["gate"]["edited"]["c0"]
        self.assertIn("sorry", edit["old"])
        self.assertIn("cannot", edit["new"])

    def test_the_bases_suite_gives_the_old_text_and_what_was_critical(self):
        old, new = (run("111", c0={"fingerprint": text}) for text in "xy")
        now = suite(3, c0={"prompt": "Why?"})
        base = self.write(self.scratch() / "suite.json", suite(3, c0={"prompt": "Wy?"}))
        outcome = self.evaluate(now, old, new, MAY_CHANGE, base_suite=str(base))
        self.assertEqual(outcome.report["gate"]["edited"]["c0"][0]["old"], "Wy?")
        self.write(base, suite(3, c0={"critical": True}))
        cause = "Critical cases were edited"
        self.assertRaisesCause(
            cause, self.evaluate, now, old, new, MAY_CHANGE, base_suite=str(base)
        )
