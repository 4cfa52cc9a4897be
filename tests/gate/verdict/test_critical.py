"""Which cases are critical, even after a change moves or unmarks them."""

from support import lone_script, run, suite

from gate.verdict_support import CRITICAL, LibraryCallTest, RuleTest, case_rows


class BaseSuite(LibraryCallTest):
    def critical_failures(self, base, cases, rules=None, alone=False):
        """Return the critical failures of a candidate that fails c1, as the baseline did."""
        path = str(self.write(self.scratch() / "base.json", base))
        baseline = None if alone else run("10", "old")
        outcome = self.evaluate(cases, baseline, run("10"), rules, base_suite=path, alone=alone)
        return outcome.report["gate"]["critical_failures"]

    def test_a_case_that_the_base_marks_stays_critical(self):
        base = suite(2, c1={"critical": True})
        for cases in (suite(2), suite(2, c1={"critical": False})):
            self.assertEqual(self.critical_failures(base, cases), ["c1"])
        self.assertEqual(self.critical_failures(base, suite(2), alone=True), ["c1"])

    def test_a_case_stays_critical_when_it_leaves_a_critical_slice(self):
        rules, moved = '[critical]\nslices = ["safety"]', suite(2, c0={"slice": "safety"})
        for place in ({"slice": "safety"}, {"tags": ["safety"]}):
            self.assertEqual(self.critical_failures(suite(2, c1=place), moved, rules), ["c1"])

    def test_a_case_that_only_the_new_suite_marks_is_critical(self):
        self.assertEqual(self.critical_failures(suite(2), suite(2, c1={"critical": True})), ["c1"])

    def test_a_case_that_neither_suite_marks_is_not_critical(self):
        base = suite(3, c0={"critical": True}, c2={"critical": True})
        self.assertEqual(self.critical_failures(base, suite(2)), [])

    def test_a_base_suite_that_cannot_be_read_is_refused(self):
        self.assertRaisesCause("base.json", self.critical_failures, "{", suite(2))


class MarkedByRules(RuleTest):
    def test_the_rules_add_to_the_suites_marks(self):
        rules = '[critical]\nids = ["c1"]\nslices = ["t"]'
        outcome = self.marks("0000", "0000", rules, c0=CRITICAL, c2={"tags": ["t"]})
        self.assertEqual(outcome.report["gate"]["critical_failures"], ["c0", "c1", "c2"])
        self.assertVerdict(
            self.marks("0", "0", '[critical]\nslices = ["t"]', c0={"slice": "t"}), "critical"
        )

    def test_the_star_is_the_only_wildcard(self):
        ids = ["a", "a-1", "a-2", "ab", "b-1", "t[a]", "t[a]x", "ta", "q?", "qq", "7"]
        named = {f"c{i}": {"id": case_id} for i, case_id in enumerate(ids)}
        wanted = {
            '"a"': ["a"],
            '"a-*"': ["a-1", "a-2"],
            '"*-1"': ["a-1", "b-1"],
            '"t[a]*"': ["t[a]", "t[a]x"],
        }
        for pattern, failures in (wanted | {'"*?"': ["q?"], "7": ["7"], '"*"': ids}).items():
            failing = run("0" * len(ids), **named)
            outcome = self.gate(
                suite(len(ids), **named), failing, failing, f"[critical]\nids = [{pattern}]"
            )
            self.assertEqual(outcome.report["gate"]["critical_failures"], failures)


class JudgedAlone(LibraryCallTest):
    def alone(self, new, rules=""):
        earlier = [
            lone_script.Case(id="c0", slice="safety"),
            lone_script.Case(id="c1", slice="faq"),
        ]
        rules = f'[critical]\nslices = ["safety"]\n{rules}'
        return self.evaluate(None, None, new, rules, alone=True, base_cases=earlier)

    def test_judged_alone_a_critical_case_cannot_move_to_another_slice_or_go_missing(self):
        moved = [row | {"category": "faq"} for row in case_rows("01")]
        self.assertEqual(self.alone(moved).broken, ["critical"])
        self.assertRaisesCause("did not run: `c0`", self.alone, case_rows("11", first=1))
        self.assertEqual(
            self.alone(case_rows("11", first=1), '[cases]\nretired = ["c0"]').broken, []
        )
