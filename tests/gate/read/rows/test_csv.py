"""CSV as scripts and spreadsheets save it: what is read, what is left out, and what is refused."""

from support import FIXTURES

from gate.rows_support import HALF, RowsTest, as_csv, fields, graded, table

PLAIN = "id,question,passed\na,Why?,true\nb,How?,false\n"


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

    def test_the_ways_to_save_one_table(self):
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


class Numbers(RowsTest):
    def test_spellings(self):
        for cell, value in {
            "0,85": 0.85,
            "3.3e-05": 3.3e-05,
            " 4 ": 4,
            "-2": -2,
            "True": 1,
            "85%": 0.85,
            "12,5 %": 0.125,
        }.items():
            with self.subTest(cell):
                outcome = self.read(f"id;passed;score\na;1;{cell}\n")
                self.assertEqual(self.means(outcome), {"score": value})

    def test_a_gap_is_not_zero(self):
        for gap in ("", "NaN", "nan", "None", "N/A"):
            with self.subTest(gap):
                outcome = self.read(f"id,passed,score\na,1,4\nb,1,{gap}\n")
                self.assertEqual(self.means(outcome), {"score": 4})

    def test_a_deciding_score_must_be_a_number(self):
        for cell in ("inf", "1e999", "high", "1,234", "85%"):
            with self.subTest(cell):
                outcome = self.read(f'id,score\na,1\nb,"{cell}"\n', *HALF)
                self.assertRefused(outcome, f"`{cell}`", "baseline.json:3, score")

    def test_a_score_that_decides_nothing_is_left_out_with_a_notice(self):
        outcome = self.read("id,passed,score\na,1,4\nb,1,#DIV/0!\nc,1,5\n")
        self.assertEqual(self.means(outcome), {})
        self.assertIn("unreadable_scores", outcome.notices)

    def test_so_is_a_time_with_its_unit_in_the_cells(self):
        outcome = self.read("id,passed,latency\na,1,4 ms\nb,1,5 ms\n")
        self.assertEqual(outcome.notices["unreadable_scores"]["names"], ["latency"])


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


class Refusals(RowsTest):
    def test_another_encoding(self):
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

    def test_no_case_may_be_lost_or_added(self):
        one, two = as_csv(graded("1")), as_csv(graded("11"))
        self.assertRefused(self.compare(two, one), "only the baseline has (1): `b`")
        self.assertRefused(self.compare(one, two), "the baseline lacks", "`b`")

    def test_the_limits(self):
        self.assertVerdict(self.read(f"id,passed\n{'x' * 1000},true\n"))
        self.assertRefused(self.read(f"id,passed\n{'x' * 1001},true\n"), "limit of 1,000")
        many = "id,passed\n" + "a,true\n" * 1001
        self.assertRefused(self.read(many, "--repeats"), "1,001 trials", "limit of 1,000")
