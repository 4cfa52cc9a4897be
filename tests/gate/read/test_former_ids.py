"""Rules and suites that name cases by the IDs of older releases, such as "Row #3"."""

from support import Shards

from gate.tool_files import (
    ALLOW_NEW,
    DROP,
    ToolTest,
    deepeval,
    deepeval_case,
    deepeval_metric,
    promptfoo,
    promptfoo_row,
)


def sheet(questions, failing=""):
    """Return a run of tests from a CSV file, which promptfoo names by their row numbers."""
    rows = (
        promptfoo_row(f"Row #{number}", question not in failing, test={"vars": {"q": question}})
        for number, question in enumerate(questions, 1)
    )
    return promptfoo(*rows)


class NumberedRows(ToolTest):
    def test_reordered_rows_pair_by_their_vars(self):
        outcome = self.pair(sheet("ABC", "C"), sheet("CBA", "A"))
        self.assertEqual(
            (outcome.changed("regressed"), outcome.changed("improved")), (["A"], ["C"])
        )

    def test_moving_tests_out_of_a_csv_changes_nothing(self):
        unnamed = promptfoo(
            *(promptfoo_row("", test={"vars": {"q": question}}) for question in "AB")
        )
        self.assertEqual(self.pair(sheet("AB"), unnamed).changed("unchanged"), ["A", "B"])

    def test_a_description_that_only_begins_like_a_number_is_a_name(self):
        self.assertEqual(
            list(self.alone(promptfoo(promptfoo_row("Row #1 of seats")))), ["Row #1 of seats"]
        )

    def test_shards_that_each_count_from_1_stay_apart(self):
        self.assertEqual(list(self.alone(Shards([sheet("AB"), sheet("CD")]))), list("ABCD"))


class RulesWithFormerIds(ToolTest):
    def test_critical_ids_go_by_the_baselines_numbering(self):
        old, new = sheet("ABC", "ABC"), sheet("NABC", "NABC")
        for name, critical in (
            ("Row #2", ["B"]),
            ("B", ["B"]),
            ("Row #4", ["N"]),
            ("Row #*", ["A", "B", "C", "N"]),
        ):
            with self.subTest(name):
                outcome = self.pair(old, new, f'{ALLOW_NEW}\n[critical]\nids = ["{name}"]')
                self.assertEqual(sorted(outcome.report["gate"]["critical_failures"]), critical)
        self.assertRefused(self.pair(old, old, '[critical]\nids = ["Row #4"]'), "matches nothing")

    def test_a_pattern_for_every_row_covers_one_that_replaced_another(self):
        rules = f'{ALLOW_NEW}\nretired = ["B"]\n[critical]\nids = ["Row #*"]'
        self.assertVerdict(self.pair(sheet("AB"), sheet("AC", "C"), rules), "critical")

    def test_a_waiver_by_row_number_follows_its_case_when_rows_are_reordered(self):
        rules = '[[waivers]]\nid = "Row #1"\nreason = "known"\nexpires = 2099-01-01'
        self.assertVerdict(self.pair(sheet("AB"), sheet("BA", "A"), rules))
        self.assertVerdict(self.pair(sheet("AB"), sheet("BA", "B"), rules), DROP)

    def test_a_retired_row_number_names_the_baselines_case(self):
        rules = '[cases]\nretired = ["Row #1"]'
        self.assertVerdict(self.pair(sheet("AB"), sheet("B"), rules))
        self.assertRefused(self.pair(sheet("AB"), sheet("A"), rules), "only the baseline", "`B`")

    def test_the_last_row_can_be_retired_by_its_number(self):
        rows = [
            promptfoo_row(name, test={"description": f"Row #{n}"}) for n, name in enumerate("ab", 1)
        ]
        self.assertVerdict(
            self.pair(promptfoo(*rows), promptfoo(rows[0]), '[cases]\nretired = ["Row #2"]')
        )

    def test_a_rule_that_names_one_deepeval_repeat_covers_its_case(self):
        file = deepeval(*(deepeval_case(f"test_x[{i}-2]", i == 1, input="Q") for i in (1, 2)))
        outcome = self.pair(file, file, '[critical]\nids = ["test_x[1-2]"]')
        self.assertEqual(outcome.report["gate"]["critical_failures"], ["test_x"])

    def test_the_judge_does_not_change_how_deepeval_cases_of_one_name_are_numbered(self):
        def twins(judge):
            metrics = (
                deepeval_metric(threshold=mark, evaluationModel=judge) for mark in (0.5, 0.9)
            )
            cases = (deepeval_case("a", m["threshold"] == 0.5, metricsData=[m]) for m in metrics)
            found = self.alone(deepeval(*cases))
            return found[min(found)]["candidate"]["passed"]

        self.assertEqual({twins(judge) for judge in "uvwxyz"}, {twins(None)})


class SuitesWithFormerIds(ToolTest):
    def test_a_suite_may_name_its_cases_by_row_number(self):
        listed = [{"id": "Row #1", "critical": True, "slice": "first"}, {"id": "Row #2"}]
        cases = {"suite": "v1", "cases": listed}
        outcome = self.gate(cases, sheet("AB", "B"), sheet("BA", "A"))
        self.assertVerdict(outcome, "critical")
        self.assertEqual(outcome.report["gate"]["critical_failures"], ["A"])
        self.assertEqual(outcome.report["worst_slice"], "first")

    def test_a_suite_of_row_numbers_may_grow_by_a_row(self):
        cases = {"suite": "v1", "cases": [{"id": f"Row #{number}"} for number in (1, 2, 3)]}
        outcome = self.gate(cases, sheet("AB"), sheet("NAB"), ALLOW_NEW)
        self.assertVerdict(outcome)
        self.assertEqual(outcome.changed("new"), ["N"])
