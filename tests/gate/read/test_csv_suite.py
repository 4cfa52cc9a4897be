"""Reading a suite from a CSV file."""

import io
import zipfile

from support import GateTest, lone_script, run, suite


class SuiteTest(GateTest):
    def cases(self, text):
        path = self.write(self.scratch() / "cases.csv", text)
        return list(lone_script.load_suite(str(path)).cases.values())

    def assertSuiteRefused(self, content, *fragments):
        outcome = self.gate(content, run(name="old"), run())
        self.assertRefused(outcome, *fragments)
        self.assertEqual(outcome.err.count("error: "), 1, outcome.err)


class Columns(SuiteTest):
    def test_columns_are_found_by_their_usual_names_in_either_language(self):
        row = "\nr1,几天？,7天,15天,是,Exact,退货,旧题"
        wanted = lone_script.Case(
            "r1", "退货", [], True, "几天？", "7天", "exact", "15天", {"备注": "旧题"}
        )
        for header in (
            "id,prompt,expected,forbidden,critical,check,slice,备注",
            "Case ID,Question,Answer,Forbidden,Critical (y/n),Check,Category,备注",
            "编号,问题,答案,不应包含,是否关键,检查方式,分类,备注",
            "用例编号,用户问题,标准答案,不应包含,关键（是/否）,检查方式,类别,备注",
        ):
            self.assertEqual(self.cases(header + row), [wanted], header)

    def test_an_old_answer_beside_the_expected_one_is_metadata(self):
        (case,) = self.cases("answer,question,expected\nLyon,Capital?,Paris")
        self.assertEqual((case.expected, case.metadata), ("Paris", {"answer": "Lyon"}))

    def test_the_question_is_the_id_even_beside_row_numbers(self):
        (case,) = self.cases('序号,问题,答案\n1,"能退吗？\n  急 ",能')
        self.assertEqual((case.id, case.prompt), ("能退吗？ 急", "能退吗？\n  急"))

    def test_every_column_of_slices_counts(self):
        (case,) = self.cases("问题,分类,标签\n能退吗？,退货,新、急")
        self.assertEqual(list(case.slices()), ["退货", "新", "急"])

    def test_a_misspelt_or_second_column_for_a_field_is_refused(self):
        for name, nearest in (
            ("critcal", "critical"),
            ("Forbiden", "forbidden"),
            ("是否关健", "是否关键"),
            ("不能包含", "不应包含"),
            ("anwser", "answer"),
            ("是否为关键用例", "是否关键"),
            ("Must not contain", "forbidden"),
            ("禁止出现", "不应包含"),
            ("关键,是否关键", "关键"),
        ):
            self.assertSuiteRefused(f"id,{name}\nc0,是", f"Did you mean `{nearest}`?")

    def test_an_ordinary_column_is_not_taken_for_a_misspelling(self):
        names = ["关键词", "criteria", "notes", "是否通过", "answered by", "source", "负责人"]
        (case,) = self.cases(f"question,answer,{','.join(names)}\nq,a{',x' * len(names)}")
        self.assertEqual(list(case.metadata), names)

    def test_a_sheet_with_no_questions_lists_its_columns(self):
        self.assertSuiteRefused("甲,乙\n1,2", "no column of questions", "`甲`, `乙`")
        self.assertSuiteRefused("question,answer\n", "holds no cases")


class Cells(SuiteTest):
    def test_critical_is_yes_or_no_and_blank_is_no(self):
        words = ["是", "Yes", "TRUE", "1", "Ｙ", "否", "no", "FALSE", "0", ""]
        cases = self.cases("id,关键\n" + "\n".join(f"c{i},{word}" for i, word in enumerate(words)))
        self.assertEqual([case.critical for case in cases], [True] * 5 + [False] * 5)
        self.assertSuiteRefused("id,critical\nc0,x", "`x` does not say", ":2, critical")

    def test_forbidden_is_a_text_its_lines_or_a_json_list(self):
        cells = ["不包邮", '"1,200元"', '"不能\r\n不可以\n"', '"[""Yes, you can""]"', "[1]", ""]
        cases = self.cases("id,forbidden\n" + "\n".join(f"c{i},{c}" for i, c in enumerate(cells)))
        wanted = ["不包邮", "1,200元", ["不能", "不可以"], ["Yes, you can"], "[1]", None]
        self.assertEqual([case.forbidden for case in cases], wanted)

    def test_a_forbidden_cell_that_may_be_a_list_is_refused(self):
        for cell in ("不能、不可以", "不能，不可以", "不能/不可以", "no; never", '"no, never"'):
            self.assertSuiteRefused(f"id,forbidden\nc0,{cell}", "one text or several", "Alt+Enter")
        self.assertSuiteRefused("id,forbidden\nc0,[“不能”，“不可以”]", "is not valid JSON")

    def test_a_no_break_space_from_pasted_text_is_a_plain_one(self):
        (case,) = self.cases("question,answer\nHow\xa0long?,7\xa0days")
        self.assertEqual((case.prompt, case.expected), ("How long?", "7 days"))

    def test_a_number_that_an_unquoted_comma_has_split_is_refused(self):
        self.assertSuiteRefused("id,answer,forbidden\nc0,1,200,\nc1,5,", "cut at a comma")

    def test_a_blank_or_repeated_question_is_refused_with_its_line(self):
        self.assertSuiteRefused("问题,答案\n能退吗？,能\n,不能", "`问题` is blank in 1 of 2", ":3")
        self.assertSuiteRefused(
            "问题,答案\n能退吗？,能\n能退吗？,不能", "appears twice", ":2", ":3"
        )


class SavedFiles(SuiteTest):
    def test_a_sheet_reads_the_same_however_it_was_saved(self):
        clean = "问题,答案,是否关键\n几天？,7天,是\n包邮吗？,包邮,\n"
        for saved in (
            "\ufeff" + clean.replace("\n", "\r\n"),
            clean.replace(",", ";"),
            clean.replace(",", "\t"),
            f"客服问题表,,\n,,\n{clean},,\n,,\n",
            clean.replace(",", " , "),
            clean.replace("包邮,\n", "包邮"),
        ):
            self.assertEqual(self.cases(saved), self.cases(clean), saved)

    def test_a_workbook_or_another_encoding_gets_one_message_that_names_csv_utf8(self):
        workbook = io.BytesIO()
        with zipfile.ZipFile(workbook, "w") as archive:
            archive.writestr("xl/workbook.xml", "<workbook/>")
        text = "问题,答案\n几天？,7天\n"
        old_workbook = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100)
        for data in (workbook.getvalue(), old_workbook, text.encode("gbk"), text.encode("utf-16")):
            self.assertSuiteRefused(data, '"CSV UTF-8"')


class Verdicts(SuiteTest):
    def test_a_critical_case_of_a_csv_suite_blocks_native_runs_and_rows(self):
        cases = "id,critical\nc0,yes\nc1,no"
        self.assertVerdict(self.gate(cases, run("10", "old"), run("01")), "critical")
        old, new = (f"id,passed\nc0,{marks[0]}\nc1,{marks[1]}" for marks in ("10", "01"))
        self.assertVerdict(self.gate(cases, old, new), "critical")

    def test_a_json_suite_may_have_forbidden(self):
        self.assertVerdict(self.gate(suite(c0={"forbidden": ["a"]}), run(name="old"), run()))
