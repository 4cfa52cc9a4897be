"""Which line is a table's header, which rows are its cases, and how its numbers are read."""

import csv
from unittest import mock

from support import lines, lone_script

from gate.rows_support import HALF, RowsTest, fields, graded, table

CASES = "a,Why?,true\nb,How?,false\n"


class Headers(RowsTest):
    def test_what_stands_above_the_header(self):
        for above in (
            "# Run 7, nightly, main\n",
            "Model,large\n",
            "Task,refunds\n",
            "Made by,the nightly job,on main\n",
            "Name,nightly,,\n",
        ):
            with self.subTest(above):
                self.assertEqual(
                    self.passes(self.read(f"{above}id,question,passed\n{CASES}")), "10"
                )

    def test_a_header_may_begin_like_a_comment(self):
        for text in (f"# id,question,passed\n{CASES}", "# Run 7\n# id,passed\na,1\nb,0\n"):
            self.assertEqual(self.ids(self.read(text)), ["a", "b"])

    def test_a_comment_is_no_header_though_the_header_has_no_usual_name(self):
        outcome = self.read(f"# Task 7, input, main\nk,v,w\n{CASES}", *fields("id=k", "passed=w"))
        self.assertEqual(self.passes(outcome), "10")

    def test_a_case_is_no_header_if_it_holds_a_number_or_a_flag(self):
        for cell in ("1", "true", "false"):
            outcome = self.read(
                f"k,v,w\nname,question,{cell}\nb,x,1\n", *fields("id=k", "passed=w")
            )
            self.assertEqual(self.ids(outcome), ["name", "b"])

    def test_a_setting_above_the_header_may_name_the_grader(self):
        old, new = (f"Judge:,{judge}\nid,question,passed,n\na,Why?,true,1" for judge in "xy")
        self.assertRefused(self.compare(old, new), "`Judge` may name the grader")

    def test_a_cell_may_be_long_or_follow_a_space(self):
        text = f'id, output, passed\na, "{"x, " * 50_000}", true\n'
        self.assertEqual(self.passes(self.read(text)), "1")

    def test_a_column_with_no_title_is_kept_if_it_has_a_value(self):
        outcome = self.read("id,passed,\na,1,0.5\nb,1,\n")
        self.assertEqual(self.means(outcome), {"Unnamed: 2": 0.5})

    def test_too_many_fields(self):
        wide = {"id": "a", "passed": True, "x": 1, "y": 1}
        with mock.patch.object(lone_script, "MAX_FIELDS", 4):
            for content in ([wide], "id,passed,x,y\na,1,1,1"):
                self.assertVerdict(self.read(content))
            for content in (
                [wide | {"z": 1}],
                [wide | {"y": {"z": 1}}],
                "id,passed,x,y,z\na,1,1,1,1",
            ):
                self.assertRefused(self.read(content), "fields")

    def test_a_wider_row_with_a_usual_name_is_the_header(self):
        text = "Name,nightly,\nk,v,passed\n" + CASES
        self.assertEqual(self.passes(self.read(text, *fields("id=k"))), "10")

    def test_a_case_is_no_header_though_its_verdicts_are_usual_names(self):
        for text in (
            "k,w,\na,pass,x\nb,fail,\nc,pass,\n",
            "k,w,tone,safety\na,pass,pass,pass\nb,fail,pass,fail\nc,PASS,PASS,PASS\n",
            "k,w,label,pred\na,yes,question,question\nb,no,order,refund\nc,yes,request,request\n",
            "k,w,语气\na,通过,正确\nb,不通过,正确\nc,通过,错误\n",
        ):
            self.assertEqual(self.passes(self.read(text, *fields("id=k", "passed=w"))), "101")

    def test_a_header_below_a_title_may_hold_one_of_its_own_values(self):
        text = "Run,nightly\nid,question,passed\na,Why?,passed\nb,How?,failed\n"
        self.assertEqual(self.passes(self.read(text)), "10")

    def test_a_long_cell_is_read_whatever_limit_the_process_had(self):
        self.addCleanup(csv.field_size_limit, csv.field_size_limit(5))
        self.assertEqual(self.passes(self.read(f"id,question,passed\n{CASES}")), "10")


class Totals(RowsTest):
    def is_a_case(self, last, header="id,score,n,note", cases="a,0.9,3,x\nb,0.3,4,y"):
        return len(self.ids(self.read(f"{header}\n{cases}\n{last}\n", *HALF))) == 3

    def test_a_row_named_like_a_total_is_a_case_unless_it_adds_up_or_has_gaps(self):
        self.assertTrue(self.is_a_case("sum,0.1,9,z"))
        self.assertTrue(self.is_a_case("sum,0.1,9,"))
        self.assertTrue(self.is_a_case("sum,0.1,,", cases="a,0.9,,x\nb,0.3,4,"))
        self.assertFalse(self.is_a_case("sum,0.1,,"))
        self.assertFalse(self.is_a_case("sum,1.2,9,z"))

    def test_a_verdict_makes_it_a_case_whatever_it_adds_up_to(self):
        for word in ("pass", "fail"):
            self.assertTrue(self.is_a_case(f"sum,1.2,7,{word}"))
        self.assertFalse(self.is_a_case("sum,1.2,7,1"))
        self.assertTrue(self.is_a_case("sum,1.2,1", "id,score,passed", "a,0.9,1\nb,0.3,0"))

    def test_so_does_an_answer_and_its_lack_makes_it_none(self):
        self.assertTrue(self.is_a_case("sum,1.2,7,z", "id,score,n,output"))
        self.assertFalse(self.is_a_case("sum,0.1,9,", "id,score,n,output"))

    def test_a_row_with_no_name(self):
        header = "question,score,n,note"
        self.assertTrue(self.is_a_case(",0.1,9,z", header))
        self.assertFalse(self.is_a_case(",0.1,9,Total", header))

    def test_a_sum_of_the_ids_names_no_case(self):
        self.assertFalse(self.is_a_case("16,Total,1.2", "id,question,score", "7,x,0.9\n9,y,0.3"))

    def test_only_the_candidate_has_one(self):
        old = "id,score\na,0.9\nb,0.3\n"
        self.assertVerdict(self.compare(old, f"{old}Total,1.2\n", *HALF))

    def test_a_summary_with_only_fields_of_its_own(self):
        rows = [*table(id="ab", score=[1, 0]), {"id": "summary", "seconds": 9}]
        self.assertEqual(self.ids(self.read(lines(*rows), *HALF)), ["a", "b"])


class Numbers(RowsTest):
    def mean(self, delimiter, *cells):
        rows = (f'c{n}{delimiter}"{cell}"' for n, cell in enumerate(cells))
        outcome = self.read(
            "\n".join([f"id{delimiter}score", *rows]), *HALF, rules="[cases]\nmax_error_rate = 1"
        )
        return None if outcome.code == 2 else self.means(outcome)["score"]

    def test_a_mark_that_may_split_thousands(self):
        for delimiter, cells, mean in (
            (";", ["1,250"], 1.25),
            (";", ["1.250"], None),
            (";", ["1.250", "0.75"], 1),
            (";", ["1.250", "3"], None),
            ("\t", ["1,250"], None),
            ("\t", ["1.250"], 1.25),
            ("\t", ["1,250", "0,75"], 1),
            (",", ["1,250", "0,75"], None),
            (",", ["1,5", "0,5"], 1),
        ):
            self.assertEqual(self.mean(delimiter, *cells), mean, (delimiter, cells))

    def test_an_outages_word_is_no_number_and_hides_no_percentage(self):
        for word in ("error", "skip"):
            self.assertEqual(self.mean(",", "0.8", word), 0.8)
            self.assertEqual(self.mean(",", "80%", word), 0.8)
        self.assertIsNone(self.mean(",", "80%", "about 5%"))


class Containers(RowsTest):
    def test_the_rows_are_what_has_both_a_name_and_a_grade(self):
        others = {"tools": [{"name": "search"}], "timings": [{"ms": 1.5}]}
        for rows in (
            table(question="ab", passed=[True, False]),
            table(name="ab", passed=["pass", "fail"]),
            {"a": {"passed": True}, "b": {"passed": False}},
        ):
            self.assertEqual(
                self.passes(self.read(others | {"x": rows}, *fields("passed=passed"))), "10"
            )
        for scores in ([1, 0], [0.9, 0.1], [True, False]):
            self.assertEqual(
                self.passes(self.read(others | {"x": table(id="ab", score=scores)}, *HALF)), "10"
            )

    def test_a_list_beats_an_object_keyed_by_id(self):
        content = {"by_topic": {"x": {"passed": True}, "y": {"passed": True}}, "x": graded("10")}
        self.assertEqual(self.passes(self.read(content)), "10")

    def test_the_baselines_place_is_not_given_up_for_a_likelier_one(self):
        new = {"x": table(passed=[False]), "y": graded("1")}
        self.assertRefused(self.compare({"x": graded("1")}, new), "rows=x", "rows=y")
        old = {"x": {"a": {"passed": True}}}
        self.assertRefused(self.compare(old, {"x": {}, "y": graded("1")}), "no cases")

    def test_the_rows_are_in_one_place(self):
        content = {"x": graded("1"), "y": graded("0")}
        self.assertRefused(self.read(content, *fields("rows=x", "rows=y")), "one")

    def test_a_run_with_a_task_and_a_verdict_is_not_one_row(self):
        content = {"task": "refunds", "passed": True, "tools": [{"name": "search"}]}
        self.assertEqual(
            self.passes(self.read(content | {"x": table(input="ab", passed=[True, False])})), "10"
        )
        self.assertEqual(self.passes(self.read({"task": "refunds", "x": graded("10")})), "10")
        self.assertEqual(self.passes(self.read({"passed": True, "x": graded("10")})), "10")

    def test_one_row_may_be_named_by_the_user(self):
        for role in ("id", "input"):
            outcome = self.read(lines({"k": "a", "passed": True}), *fields(f"{role}=k"))
            self.assertEqual(self.ids(outcome), ["a"])

    def test_columns_keyed_by_a_count_or_by_ids(self):
        counted = {"k": {"0": "a", "1": "b"}, "w": {"0": True, "1": False}}
        self.assertEqual(self.passes(self.read(counted, *fields("id=k", "passed=w"))), "10")
        by_id = {"output": {"a": "x", "b": "y"}, "passed": {"a": True, "b": False}}
        self.assertEqual(self.ids(self.read(by_id)), ["a", "b"])

    def test_cases_may_be_named_like_fields(self):
        content = {name: {"passed": True, "n": 1} for name in ("input", "b")}
        self.assertEqual(self.ids(self.read(content)), ["input", "b"])

    def test_columns_of_unequal_length_are_no_table(self):
        for content in (
            {"id": ["a", "b"], "passed": [True]},
            {"columns": ["id", "passed"], "data": [["a", True], ["b"]]},
            {"output": {"a": "x", "b": "y"}, "passed": {"a": True, "c": False}},
        ):
            self.assertRefused(self.read(content), "error: ")

    def test_scores_by_name_must_each_have_their_own(self):
        for holder in ("scores", "metrics"):
            rows = table(id="a", passed=[True], **{holder: [[{"name": "f1", "value": 1}]]})
            self.assertEqual(self.means(self.read(rows)), {f"{holder}.f1.value": 1})
            rows[0][holder] *= 2
            self.assertEqual(self.means(self.read(rows)), {})

    def test_an_object_of_scores_by_id_is_read_where_the_user_says(self):
        flags = (*fields("rows=x"), "--scorer=value", "--pass-at=0.5")
        self.assertEqual(self.passes(self.read({"x": {"a": 1, "b": 0}}, *flags)), "10")

    def test_a_key_called_data_or_columns_makes_no_table_alone(self):
        self.assertEqual(self.passes(self.read({"data": graded("10")})), "10")
        self.assertEqual(self.passes(self.read({"columns": ["id"], "x": graded("10")})), "10")

    def test_a_judge_beside_keyed_rows_is_doubted_and_one_within_a_case_is_a_field(self):
        def run(judge):
            return {"x": {key: {"passed": True, "judge": f"{judge}{key}"} for key in "ab"}}

        self.assertVerdict(self.compare(run("x"), run("y")))
        old, new = (run("x") | {"grader": own} for own in "xy")
        self.assertRefused(self.compare(old, new), "`grader`")
