"""Rows of totals are left out, and cases that look like them are kept."""

from support import lines

from gate.rows_support import HALF, RowsTest, table


class Totals(RowsTest):
    def test_a_row_of_totals_is_left_out_with_a_notice(self):
        header, cases = "id,question,score\n", "a,Why?,0.9\nb,How?,0.3\n"
        for total in ("TOTAL,,1.2", "Average,,0.6", "OVERALL (mean),,0.6", "平均分,,0.6", ",,0.6"):
            for text in (f"{header}{cases}{total}\n", f"{header}{total}\n{cases}"):
                with self.subTest(text):
                    outcome = self.read(text, *HALF)
                    self.assertEqual(self.ids(outcome), ["a", "b"])
                    self.assertIn("totals_rows", outcome.notices)

    def test_a_case_may_be_named_like_a_total(self):
        for name in ("sum", "mean", "summary", "all"):
            for yes, no in (("true", "false"), ("1", "0")):
                with self.subTest(name, labels=yes):
                    others = f"id,passed,note\nsort,{yes},x\nreverse,{yes},y\n"
                    outcome = self.compare(f"{others}{name},{yes},z\n", f"{others}{name},{no},\n")
                    self.assertRegressed(outcome, name)

    def test_a_case_with_an_empty_input_is_not_a_total(self):
        old, new = (f"question,score\nWhy?,1\n,{score}\nHow?,1\n" for score in (1, 0))
        self.assertVerdict(self.compare(old, new, *HALF), "overall.max_drop")

    def test_a_file_of_totals_is_refused(self):
        refusal = self.read("metric,value\nfaithfulness,0.8\nrecall,0.7\n")
        self.assertRefused(refusal, "totals")
        self.assertEqual(self.offer(refusal), "")

    def test_what_is_a_case_in_one_run_is_no_total_in_the_other(self):
        like, unlike = (f"id,score\na,1\nb,0.5\nmean,{score}" for score in (0.75, 0.1))
        self.assertRegressed(self.compare(like, unlike, *HALF), "mean")
        self.assertEqual(self.compare(unlike, like, *HALF).changed("improved"), ["mean"])
        self.assertEqual(self.ids(self.compare(like, "id,score\na,1\nb,1", *HALF)), ["a", "b"])


class Evidence(RowsTest):
    def is_a_case(self, last, header="id,score,n,note", cases="a,0.9,3,x\nb,0.3,4,y"):
        return len(self.ids(self.read(f"{header}\n{cases}\n{last}\n", *HALF))) == 3

    def test_a_row_named_like_a_total_is_a_case_unless_it_adds_up_or_has_gaps(self):
        self.assertTrue(self.is_a_case("sum,0.1,9,z"))
        self.assertTrue(self.is_a_case("sum,0.1,9,"))
        self.assertTrue(self.is_a_case("sum,0.1,,", cases="a,0.9,,x\nb,0.3,4,"))
        self.assertFalse(self.is_a_case("sum,0.1,,"))
        self.assertFalse(self.is_a_case("sum,1.2,9,z"))

    def test_a_row_that_says_pass_or_fail_is_a_case_whatever_it_adds_up_to(self):
        for word in ("pass", "fail"):
            self.assertTrue(self.is_a_case(f"sum,1.2,7,{word}"))
        self.assertFalse(self.is_a_case("sum,1.2,7,1"))
        self.assertTrue(self.is_a_case("sum,1.2,1", "id,score,passed", "a,0.9,1\nb,0.3,0"))

    def test_a_row_named_sum_is_a_case_with_an_answer_and_a_total_without(self):
        self.assertTrue(self.is_a_case("sum,1.2,7,z", "id,score,n,output"))
        self.assertFalse(self.is_a_case("sum,0.1,9,", "id,score,n,output"))

    def test_a_row_with_no_name_is_a_case_unless_it_says_total(self):
        header = "question,score,n,note"
        self.assertTrue(self.is_a_case(",0.1,9,z", header))
        self.assertFalse(self.is_a_case(",0.1,9,Total", header))

    def test_a_sum_of_the_ids_names_no_case(self):
        self.assertFalse(self.is_a_case("16,Total,1.2", "id,question,score", "7,x,0.9\n9,y,0.3"))

    def test_a_total_that_only_the_candidate_has_is_left_out(self):
        old = "id,score\na,0.9\nb,0.3\n"
        self.assertVerdict(self.compare(old, f"{old}Total,1.2\n", *HALF))

    def test_a_summary_that_shares_no_field_with_the_cases_is_left_out(self):
        rows = [*table(id="ab", score=[1, 0]), {"id": "summary", "seconds": 9}]
        self.assertEqual(self.ids(self.read(lines(*rows), *HALF)), ["a", "b"])
