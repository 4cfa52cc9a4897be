"""What names a row, so that it is paired with the same case of the other run."""

from gate.rows_support import RowsTest, as_csv, fields, table

QUESTIONS = ["Why?", "How?"]
BOTH, FIRST = [True, True], [True, False]


class Names(RowsTest):
    def test_a_name_comes_before_the_input(self):
        self.assertEqual(self.ids(self.read(table(id="ab", query="xy", passed=BOTH))), ["a", "b"])
        self.assertEqual(self.ids(self.read(table(query="xy", passed=BOTH))), ["x", "y"])

    def test_a_position_is_not_a_name(self):
        for numbers in ([0, 1], [1, 2]):
            old = table(id=numbers, question=QUESTIONS, passed=BOTH)
            new = table(id=numbers, question=QUESTIONS[::-1], passed=FIRST)
            self.assertRegressed(self.compare(old, new), "Why?")

    def test_numbers_are_names_if_the_user_says_so_or_nothing_else_is(self):
        rows = table(id=[1, 2], question=QUESTIONS, passed=BOTH)
        self.assertEqual(self.ids(self.read(rows, *fields("id=id"))), ["1", "2"])
        self.assertEqual(self.ids(self.read(table(id=[1, 2], passed=BOTH))), ["1", "2"])

    def test_leading_zeros_count(self):
        self.assertEqual(self.ids(self.read("id,passed\n007,true\n7,true\n")), ["007", "7"])

    def test_several_fields_are_joined(self):
        rows = table(doc="xx", page=[3, 4], passed=BOTH)
        outcome = self.read(rows, rules='[fields]\nid = ["doc", "page"]')
        self.assertEqual(self.ids(outcome), ["x | 3", "x | 4"])

    def test_an_id_that_every_row_has_is_passed_over(self):
        rows = table(id=["run-1"] * 2, scenario_id="ab", passed=BOTH)
        self.assertEqual(self.ids(self.read(rows)), ["a", "b"])

    def test_long_inputs_that_start_alike_stay_apart(self):
        rows = table(question=["x" * 5000 + end for end in "ab"], passed=FIRST)
        outcome = self.compare(rows, rows[::-1])
        self.assertEqual(self.report(outcome)["changes"]["unchanged"], 2)

    def test_an_empty_input_is_a_case(self):
        old, new = (table(id=[1, 2], question=["Why?", ""], passed=p) for p in (BOTH, FIRST))
        self.assertVerdict(self.compare(old, new), "overall.max_drop")

    def test_a_prompt_is_the_input_only_if_nothing_better_is_there(self):
        old, new = (
            table(prompt=[f"{template} {q}" for q in QUESTIONS], question=QUESTIONS, passed=passed)
            for template, passed in (("Answer:", BOTH), ("Be brief:", FIRST))
        )
        self.assertRegressed(self.compare(old, new), "How?")
        self.assertEqual(self.ids(self.read(table(prompt=QUESTIONS, passed=BOTH))), QUESTIONS)


class Questions(RowsTest):
    def test_rows_are_never_paired_by_their_place(self):
        for text in ("passed,f1\ntrue,1\nfalse,0\n", ",passed,f1\n0,true,1\n1,false,0\n"):
            self.assertRefused(self.read(text), "No field names the cases", "--field id=")

    def test_an_unusual_name_is_offered(self):
        old, new = (table(ticket="ab", passed=passed) for passed in (BOTH, FIRST))
        self.assertRegressed(self.paste(self.compare(old, new)), "b")

    def test_ids_that_are_new_on_each_run(self):
        old = table(id=["7f", "3c"], question=QUESTIONS, passed=BOTH)
        new = table(id=["e1", "b9"], question=QUESTIONS, passed=FIRST)
        refusal = self.compare(old, new)
        self.assertRefused(refusal, "no value of `id` in common", "`question`")
        self.assertRegressed(self.paste(refusal), "How?")

    def test_an_id_twice_names_the_field_that_tells_the_rows_apart(self):
        refusal = self.read("id,lang,passed\na,en,true\na,zh,false\nb,en,true\n")
        self.assertRefused(
            refusal, "`a` appears twice", "baseline.json:3", "id=lang`: 3 cases, by `en`, `zh`"
        )
        self.assertRefused(refusal, "--repeats", "--field id=", "--baseline-where")
        self.assertEqual(self.ids(self.paste(refusal)), ["a | en", "a | zh", "b | en"])

    def test_equal_ids_are_numbered_on_request(self):
        for name in ("id", "question"):
            old, new = (table(**{name: "baa"}, passed=[True, *p]) for p in (BOTH, FIRST))
            refusal = self.compare(old, new)
            self.assertIn("id=#", self.offer(refusal))
            self.assertRegressed(self.paste(refusal), "a #2")

    def test_the_number_sign_is_a_field_of_no_other_role(self):
        for role in ("input", "expected", "output", "passed", "trial", "slice", "error"):
            outcome = self.read(as_csv(table(id="ab", passed=BOTH)), *fields(f"{role}=#"))
            self.assertRefused(outcome, "no field `#`")

    def test_a_row_with_no_id_is_refused(self):
        self.assertRefused(self.read("id,passed\na,true\n,false\n"), "baseline.json:3")


class Edits(RowsTest):
    OLD = as_csv(table(id="ab", question=QUESTIONS, expected=["So.", "Thus."], passed=FIRST))

    def test_an_easier_question_or_answer_is_an_edit_and_not_a_fix(self):
        for before in ("How?", "Thus."):
            new = self.OLD.replace(before, "Easy").replace("False", "True")
            self.assertRefused(self.compare(self.OLD, new), "edited", f"`{before}`", "`Easy`")
            outcome = self.compare(self.OLD, new, rules="[cases]\nmax_new = 1")
            self.assertEqual((outcome.changed("new"), outcome.changed("improved")), (["b"], []))

    def test_dropping_the_column_does_not_hide_an_edit(self):
        new = table(id="ab", question=QUESTIONS, passed=BOTH)
        self.assertRefused(self.compare(self.OLD, new), "no field `expected`")

    def test_a_failed_call_may_write_only_its_id(self):
        old = table(id="ab", question=QUESTIONS, passed=BOTH)
        self.assertRegressed(self.compare(old, [old[0], {"id": "b", "error": "timed out"}]), "b")


class Spellings(RowsTest):
    """Users' rules hold these IDs."""

    def test_pandas_decimals_go_only_if_every_id_has_them(self):
        self.assertEqual(self.ids(self.read("id,passed\n7.0,1\n9.0,1")), ["7", "9"])
        self.assertEqual(self.ids(self.read("id,passed\n7.0,1\n7.1,1")), ["7.0", "7.1"])

    def test_content_is_cut_short_and_a_name_is_not(self):
        for name, role, is_cut in (
            ("title", "reason", False),
            ("title", "input", True),
            ("title", "expected", True),
            ("prompt", "reason", True),
        ):
            rows = table(**{name: ["x" * 200]}, passed=[True])
            (case_id,) = self.ids(self.read(rows, *fields(f"id={name}", f"{role}={name}")))
            self.assertEqual(len(case_id) < 200, is_cut, (name, role))

    def test_an_object_names_a_case_by_its_values(self):
        rows = table(input=[{"city": "Oslo"}], passed=[True])
        self.assertEqual(self.ids(self.read(rows, *fields("input=input"))), ["Oslo"])

    def test_several_blanks_are_no_id(self):
        rows = table(doc=["x", ""], page=[3, ""], passed=BOTH)
        self.assertRefused(self.read(rows, *fields("id=doc", "id=page")), "is blank in 1 of 2")

    def test_a_rerun_repeats_a_case_with_no_trial_field(self):
        rerun = self.write(self.scratch() / "rerun", table(id="aa", passed=[False, False]))
        old, new = table(id="ab", passed=BOTH), table(id="ab", passed=FIRST[::-1])
        rules = "[overall]\nmax_drop = 1\n[steady]\nfailures = 3"
        self.assertVerdict(self.compare(old, new, "--rerun", rerun, rules=rules), "steady")
