"""What evaluation libraries write. rows/make.py made its files with the real pandas and Ragas.

The rows for Azure, MLflow and LangSmith are made up, in the shape that those write.
"""

from support import ROOT

from gate.rows_support import RowsTest, as_csv, table

FILES = ROOT / "tests/rows"
REGRESSED = ("Can I bring a guest?", "How long is a lane booking?")
QUESTIONS = ["Why?", "How?", "Who?"]


def pair(name):
    return FILES / name.format("old"), FILES / name.format("new")


class RealFiles(RowsTest):
    def test_every_way_that_pandas_saves_a_frame_is_read(self):
        names = [path.name.replace(".old.", ".{}.") for path in FILES.glob("pandas-*.old.*")]
        self.assertEqual(len(names), 10)
        for name in names:
            with self.subTest(name):
                outcome = self.compare(*pair(name))
                self.assertRegressed(outcome, *REGRESSED)
                self.assertEqual(self.means(outcome), {"seconds": 1.25})

    def test_ragas_needs_one_more_command(self):
        for name in ("ragas-evaluate.{}.csv", "ragas-experiment.{}.csv"):
            with self.subTest(name):
                refusal = self.compare(*pair(name))
                values = {"score": "non_llm_string_similarity", "mark": 0.8}
                outcome = self.paste(refusal, **({} if self.offer(refusal) else values))
                self.assertRegressed(outcome, *REGRESSED)

    def test_a_ragas_score_just_under_1_meets_a_pass_mark_of_1(self):
        flags = ("--scorer=non_llm_context_precision_with_reference", "--pass-at=1")
        self.assertEqual(self.passes(self.compare(*pair("ragas-evaluate.{}.csv"), *flags)), "1111")


class Shapes(RowsTest):
    def azure(self, *results, threshold=3):
        columns = {
            "inputs.query": QUESTIONS,
            "outputs.response": "xyz",
            "outputs.f1.f1_score": [0.9] * 3,
            "outputs.f1.f1_result": ["pass"] * 3,
            "outputs.fluency.fluency_result": results,
            "outputs.fluency.fluency_threshold": [threshold] * 3,
            "line_number": range(3),
        }
        return {"rows": table(**columns), "metrics": {"f1.f1_score": 0.9}, "studio_url": None}

    def test_azures_checks_are_offered_together_and_nan_is_an_error(self):
        refusal = self.compare(self.azure(*["pass"] * 3), self.azure("pass", "fail", float("nan")))
        outcome = self.paste(refusal)
        self.assertRegressed(outcome, "How?", "Who?")
        self.assertEqual(outcome.report["runs"]["candidate"]["errors"], 1)

    def test_a_lower_threshold_in_azure_is_another_grader(self):
        old, new = self.azure("pass", "fail", "fail"), self.azure(*["pass"] * 3, threshold=1)
        self.assertRefused(self.paste(self.compare(old, new)), "fluency_threshold")

    def test_an_mlflow_table_is_gated_by_the_score_that_is_filled_in(self):
        old, new = (
            {
                "columns": ["inputs", "outputs", "token_count", "relevance/v1/score"],
                "data": [[q, "x", 30, score] for q, score in zip(QUESTIONS, scores, strict=True)],
            }
            for scores in ([5, 5, 2], [5, 1, 2])
        )
        outcome = self.paste(self.compare(old, new), score="relevance/v1/score", mark=4)
        self.assertRegressed(outcome, "How?")

    def test_mlflows_scorers_are_offered_together(self):
        old, new = (
            table(trace_id=traces, request=QUESTIONS, **{"tone/value": tone, "facts/value": facts})
            for traces, tone, facts in (
                ("abc", ["yes", "yes", "no"], ["yes", "yes", "no"]),
                ("def", ["yes", "yes", "no"], ["yes", "no", "no"]),
            )
        )
        self.assertRegressed(self.paste(self.compare(as_csv(old), as_csv(new))), "How?")

    def test_langsmith_pairs_by_example_and_not_by_run(self):
        old, new = (
            table(
                **{"inputs.question": QUESTIONS, "error": [""] * 3, "feedback.helpful": feedback},
                example_id="abc",
                id=runs,
            )
            for runs, feedback in (("pqr", [True, True, False]), ("stu", [True, False, False]))
        )
        self.assertRegressed(self.paste(self.compare(as_csv(old), as_csv(new))), "b")

    def test_a_ragas_result_that_was_stored_whole_gives_its_value(self):
        cells = [f"MetricResult(value={value}, reason='So, so.')" for value in (0.9, 0.1, 1)]
        text = as_csv(table(question=QUESTIONS, judge=cells))
        self.assertEqual(self.passes(self.read(text, "--scorer=judge", "--pass-at=0.5")), "101")
