"""DeepEval's ground truth is part of a case, and its classifications may be graded."""

from gate.tool_files import (
    ALLOW_NEW,
    ToolTest,
    deepeval,
    deepeval_case,
    deepeval_metric,
)


class GroundTruth(ToolTest):
    def test_deepevals_ground_truth_is_part_of_the_case(self):
        def span(value):
            return {"llmSpans": [{"expectedOutput": value, "metricsData": [deepeval_metric()]}]}

        for key, shape in {
            "expectedTools": lambda value: [{"name": value}],
            "context": lambda value: [value],
            "userDescription": str,
            "classifications": lambda value: [{"name": "tone", "expectedLabel": value}],
            "trace": span,
        }.items():
            old, new = (
                deepeval(deepeval_case("b"), deepeval_case("a", **{key: shape(value)}))
                for value in "xy"
            )
            self.assertEqual(self.pair(old, new, ALLOW_NEW).changed("new"), ["a"], key)
        old, new = (deepeval(deepeval_case("a", retrievalContext=[value])) for value in "xy")
        self.assertVerdict(self.pair(old, new))

    def test_a_classifiers_error_counts_only_where_a_label_was_expected(self):
        label = {"name": "tone", "error": "429"}
        for expected, error in (({"expectedLabel": "calm"}, "tone: 429"), ({}, None)):
            case = deepeval_case("a", classifications=[label | expected])
            self.assertEqual(self.result(deepeval(case, deepeval_case("b")))["error"], error)

    def test_a_case_that_is_only_classified_is_a_skip(self):
        case = {"name": "a", "input": "?", "classifications": [{"name": "tone", "label": "calm"}]}
        self.assertIs(self.result(deepeval(case, deepeval_case("b")))["skipped"], True)
