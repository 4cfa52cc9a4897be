"""Reading lm-evaluation-harness's samples: IDs, the deciding score, and perplexity."""

import math

from support import FORMATS, Shards, lines

from gate.tool_files import DROP, ToolTest, lm_eval


class LmEvalTest(ToolTest):
    def rows(self, *docs):
        return lines(
            *(
                {"doc_id": index, "doc": doc, "acc": doc.get("ok", 1)}
                for index, doc in enumerate(docs)
            )
        )


class Ids(LmEvalTest):
    def test_a_document_is_named_by_its_id_its_question_or_all_its_fields(self):
        self.assertEqual(
            list(self.alone(self.rows({"id": 0, "question": "A"}, {"id": 1, "question": "B"}))),
            ["A", "B"],
        )
        self.assertEqual(
            list(self.alone(self.rows({"id": 5, "question": "A"}, {"goal": "G", "n": 2}))),
            ["5", "G | 2"],
        )

    def test_document_ids_that_count_from_0_or_1_are_not_names(self):
        for ids, names in (([7, 9], ["7", "9"]), ([0, 1], ["a", "b"]), ([1, 2], ["a", "b"])):
            rows = (
                {"doc_id": n, "doc": {"id": ids[n], "question": "ab"[n]}, "acc": 1} for n in (0, 1)
            )
            self.assertEqual(list(self.alone(lines(*rows))), names)

    def test_the_task_in_the_files_name_joins_the_id_where_there_are_several(self):
        def side():
            folder = self.scratch()
            names = (f"samples_{task}_2026-01-02T03-04-05.678.jsonl" for task in ("law", "art"))
            return Shards(self.write(folder / name, self.rows({"question": "A"})) for name in names)

        self.assertEqual(self.pair(side(), side()).changed("unchanged"), ["A | art", "A | law"])

    def test_a_repeated_document_or_a_file_of_totals_is_refused(self):
        twice = self.rows({"question": "A"}) * 2
        self.assertRefused(self.pair(twice, twice), "appears twice")
        self.assertRefused(
            self.pair(twice, FORMATS / "lm-eval" / "aggregate-only.json"), "samples_<task>"
        )


class DecidingScore(LmEvalTest):
    def test_scorer_may_omit_the_filter_unless_several_filters_have_the_metric(self):
        files = [FORMATS / "lm-eval" / f"{side}.jsonl" for side in ("baseline", "candidate")]
        for name in ("exact_match", "exact_match,none"):
            self.assertVerdict(self.pair(*files, None, f"--scorer={name}"), "overall.max_drop")
        files = [FORMATS / "lm-eval-filters" / path.name for path in files]
        self.assertRefused(
            self.pair(*files, None, "--scorer=exact_match"), "`exact_match,strict-match`"
        )

    def test_a_filter_may_be_left_out_of_a_scores_name(self):
        old, new = (lm_eval({"f1": 1, "acc": accuracy}, filter="strict") for accuracy in (1, 0))
        self.assertVerdict(self.pair(old, new, None, "--scorer=acc"), DROP)

    def test_a_line_with_no_list_of_metrics_uses_its_numbers(self):
        for values in ((1.0, 0.0), (1, 0), (True, False)):
            old, new = (
                lines({"doc_id": 0, "doc": {"question": "a"}, "target": "1", "acc": accuracy})
                for accuracy in values
            )
            self.assertVerdict(self.pair(old, new), DROP)

    def test_a_line_with_a_list_of_metrics_uses_only_those(self):
        old, new = (
            lines(
                {"doc_id": 0, "doc": {"question": "a"}, "n": 1, "metrics": ["acc"], "acc": accuracy}
            )
            for accuracy in (1, 0)
        )
        self.assertVerdict(self.pair(old, new), DROP)

    def test_a_metric_that_is_no_number_does_not_decide(self):
        old, new = (lm_eval({"bleu": ["x", "y"], "acc": accuracy}) for accuracy in (1, 0))
        self.assertVerdict(self.pair(old, new), DROP)

    def test_a_metric_that_is_not_a_grade_never_decides_by_default(self):
        others = {"perplexity": -1, "bits_per_byte": [-9, 4], "f1": [1, 0], "ter": 0.5}
        file = lm_eval(others | {"acc": 1})
        self.assertEqual(self.pair(file, file).notices["scorer_chosen"]["scorer"], "acc")
        self.assertRefused(self.pair(lm_eval(others), lm_eval(others)), "--scorer")

    def test_an_unscored_document_in_the_baseline_does_not_hide_a_regression(self):
        old, new = lm_eval({"acc": math.nan}, {"acc": 1}), lm_eval({"acc": 1}, {"acc": 0})
        self.assertVerdict(self.pair(old, new), DROP)


def likelihoods(*values):
    return lm_eval(*({"perplexity": value, "acc": 1} for value in values))


class Perplexity(LmEvalTest):
    def test_perplexity_is_averaged_geometrically_as_lm_eval_does(self):
        outcome = self.pair(likelihoods(-1, -3), likelihoods(-2, -4))
        moved, case = outcome.report["scores"]["perplexity"], outcome.report["cases"][0]
        self.assertAlmostEqual(case["baseline"]["scores"]["perplexity"], math.e)
        self.assertAlmostEqual(moved["baseline"], math.e**2)
        self.assertAlmostEqual(moved["candidate"], math.e**3)

    def test_a_vanishing_likelihood_blocks_and_does_not_overflow(self):
        rules = '[scores.perplexity]\nbetter = "lower"\nmax_worsening = 1'
        outcome = self.pair(likelihoods(-1, -1), likelihoods(-1, -1e6), rules)
        self.assertVerdict(outcome, "scores.max_worsening")

    def test_a_higher_perplexity_is_never_better(self):
        old, new = likelihoods(-0.1), likelihoods(-0.9)
        rules = '[scores.perplexity]\nbetter = "higher"\nmax_worsening = 0'
        self.assertRefused(self.pair(old, new, rules), "`perplexity`")
        self.assertVerdict(self.pair(old, new, None, "--scorer=perplexity", "--pass-at=2"), DROP)

    def test_a_log_likelihood_of_0_gives_1_and_a_positive_value_is_left_alone(self):
        cases = self.alone(likelihoods(0, 0.5, 20)).values()
        self.assertEqual([case["baseline"]["scores"]["perplexity"] for case in cases], [1, 0.5, 20])

    def test_alpha_tests_the_logarithms_of_a_perplexity(self):
        # They change by 1, 2 and 3, for which p is 0.037. The perplexities themselves give 0.11.
        rules = '[scores.perplexity]\nbetter = "lower"\nmax_worsening = 0\nalpha = 0.05'
        outcome = self.pair(likelihoods(-1, -1, -1), likelihoods(-2, -3, -4), rules)
        self.assertVerdict(outcome, "scores.max_worsening")
        self.assertAlmostEqual(outcome.report["gate"]["rules"][2]["p_worse"], 0.0370900, 7)

    def test_a_perplexity_in_one_run_alone_is_still_better_lower(self):
        rules = '[scores.perplexity]\nbetter = "higher"\nmin = 1'
        self.assertRefused(self.pair(lm_eval({"acc": 1}), likelihoods(-1), rules), "`perplexity`")

    def test_a_perplexity_of_0_in_another_format_does_not_break_the_comparison(self):
        rows, tool = "id,acc,perplexity\na,1,0", likelihoods(-1)
        for files in ((rows, tool), (tool, rows)):
            self.assertVerdict(self.pair(*files, None, "--scorer=acc", "--pass-at=1"))
