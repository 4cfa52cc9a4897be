"""CSV is read as scripts and spreadsheets save it, and a broken file is refused with its place."""

import csv

from support import FIXTURES

from gate.rows_support import RowsTest, as_csv, fields, table

PLAIN = "id,question,passed\na,Why?,true\nb,How?,false\n"
CASES = "a,Why?,true\nb,How?,false\n"


class Layout(RowsTest):
    def test_two_files_need_no_flag(self):
        out = self.scratch() / "out"
        files = (FIXTURES / "csv/old.csv", FIXTURES / "csv/new.csv")
        outcome = self.main(*files, "--out-dir", out, folder=out)
        self.assertVerdict(outcome)
        self.assertEqual(outcome.changed("improved"), ["hours-holiday", "rental-child"])
        self.assertEqual(outcome.changed("regressed"), ["safety-brakes"])
        self.assertEqual([each["format"] for each in outcome.report["inputs"]], ["rows", "rows"])
        self.assertIn("No case is critical", outcome.out)

    def test_every_way_to_save_a_table_is_read_alike(self):
        for way, text in {
            "semicolons": PLAIN.replace(",", ";"),
            "tabs": PLAIN.replace(",", "\t"),
            "a BOM and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
            "CR alone": PLAIN.replace("\n", "\r"),
            "no last line end": PLAIN.strip(),
            "spaces": PLAIN.replace(",", ", "),
            "empty rows": "\n" + PLAIN.replace("\n", "\n,,\n\n"),
            "empty columns": PLAIN.replace("\n", ",,\n"),
            "a title": "Nightly run\n" + PLAIN,
            "a padded title": "Nightly run,,\n,,\n" + PLAIN,
            "a comment": "# model: m, seed: 1, top_p: 1\n" + PLAIN,
            "totals above": "Metric,Value\nAccuracy,0.5\n\n" + PLAIN,
            "settings above": "Name,Nightly run\nModel,m\n\n" + PLAIN,
            "Excel's hint": "sep=;\n" + PLAIN.replace(",", ";"),
            "a second header": PLAIN.replace("\nb", "\nid,question,passed\nb"),
            "an index": ",id,question,passed\n0,a,Why?,true\n1,b,How?,false\n",
            "another order": "Passed,Question,ID\nfalse,How?,b\ntrue,Why?,a\n",
        }.items():
            with self.subTest(way):
                self.assertRegressed(self.compare(text, PLAIN.replace("true", "false")), "a")

    def test_a_cell_may_hold_anything(self):
        answers = ['One, "two";\tthree\n\nid,answer,passed', "x" * 2_000_000]
        for delimiter in ",;\t":
            text = as_csv(table(id="ab", answer=answers, passed=[1, 0]), delimiter)
            cases = self.report(self.read(text))["cases"]
            self.assertEqual([case["baseline"]["output"] for case in cases], answers)

    def test_a_row_that_holds_a_usual_name_is_not_the_header(self):
        outcome = self.read("prompt,kind,passed\nWhy?,chat,true\nHow?,query,false\n")
        self.assertEqual((self.ids(outcome), self.passes(outcome)), (["Why?", "How?"], "10"))
        text = "Frage,Art,gut\nWarum?,chat,ja\nWie?,test,nein\n"
        outcome = self.read(text, *fields("id=Frage", "passed=gut", "pass_when=ja"))
        self.assertEqual(self.passes(outcome), "10")

    def test_csv_compares_with_json(self):
        new = table(id=[7, 9], question=["Why?", "How?"], passed=[True, False])
        self.assertRegressed(self.compare("id,question,passed\n7,Why?,1\n9,How?,1\n", new), "9")


class Refusals(RowsTest):
    def test_a_file_that_is_not_utf_8_is_refused(self):
        for encoding in ("gbk", "utf-16"):
            data = "问题,是否通过\n几点开门？,是\n".encode(encoding)
            self.assertRefused(self.read(data), "baseline.json", "UTF-8")

    def test_a_broken_file_is_refused_with_its_place(self):
        for text, fragments in {
            PLAIN + "c,Who, me?,true\n": ("candidate.json:4", "4 cells"),
            PLAIN + "c,Who?": ("candidate.json:4, passed", "cut short"),
            PLAIN + "c,Who?,tr": ("candidate.json:4, passed", "`tr`"),
            PLAIN + 'c,"Who?,true\n': ("candidate.json:4", "not valid CSV"),
            'id,question,passed\na,"Wh\ny?",true\nb,How?,so-so\n': ("candidate.json:4, passed",),
            "id,passed,passed\na,true,false\n": ("`passed` twice",),
            "id,question,passed\n": ("no cases",),
            f"```csv\n{PLAIN}```\n": ("backticks",),
            "All tests passed.\n": ("no known format",),
        }.items():
            with self.subTest(text):
                self.assertRefused(self.compare(PLAIN, text), *fragments)

    def test_a_row_that_is_wider_than_the_others_decides_no_verdict(self):
        for rows in ("a,Well, yes,false,\n", "a,Well, yes,false,\nb,Fine,true,\n"):
            self.assertRefused(self.read(f"id,output,passed,error\n{rows}"), "more cells", ":2")

    def test_every_row_may_end_in_a_delimiter(self):
        text = "id,output,passed,cached\na,No,false,false,\nb,Yes,true,false,\n"
        self.assertEqual(self.passes(self.read(text)), "01")

    def test_a_row_that_is_too_wide_is_refused_only_if_it_could_matter(self):
        rules = '[scores.ms]\nbetter = "lower"\nmax = 2000'
        self.assertVerdict(self.read("id,passed,ms,note\na,true,4,200,\n"))
        self.assertVerdict(self.read("id,passed,ms,n\na,true,4.5,2,\nb,true,3.5,2,\n", rules=rules))
        for text in ("a,true,4,200,\n", "a,true,4.5,2,\nb,true,3.5,2\n"):
            self.assertRefused(self.read(f"id,passed,ms,n\n{text}", rules=rules), "more cells")


class Headers(RowsTest):
    def test_titles_comments_and_settings_above_the_header_are_skipped(self):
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

    def test_a_wider_row_with_a_usual_name_is_the_header(self):
        text = "Name,nightly,\nk,v,passed\n" + CASES
        self.assertEqual(self.passes(self.read(text, *fields("id=k"))), "10")

    def test_a_case_is_no_header_though_its_pass_values_are_usual_names(self):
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
