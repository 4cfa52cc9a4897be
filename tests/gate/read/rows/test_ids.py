"""What names a row, so that it is paired with the same case of the other run."""

from gate.rows_support import RowsTest, as_csv, fields, graded, table

YES_NO = [True, False]
BOTH, FIRST = [True, True], [True, False]
QUESTIONS = ["Why?", "How?"]
NO_REGRESSIONS = "[overall]\nmax_regressions = 0"
STEADY = "[overall]\nmax_drop = 1\n[steady]\nfailures = 2"


class Pairing(RowsTest):
    def test_no_case_may_be_lost_or_added(self):
        one, two = as_csv(graded("1")), as_csv(graded("11"))
        self.assertRefused(self.compare(two, one), "only the baseline has (1): `b`")
        self.assertRefused(self.compare(one, two), "the baseline lacks", "`b`")


class Names(RowsTest):
    def test_suspects_named_by_their_input_come_with_the_flag_for_row_numbers(self):
        old, new = (table(no=[1, 2], question=["x" * 99, "y"], passed=[b, True]) for b in YES_NO)
        rules = "[overall]\nmax_drop = 1\n[steady]\nfailures = 2"
        self.assertIn("`--field id=no`", self.compare(old, new, rules=rules).out)
        outcome = self.compare(old, new, *fields("id=no"), rules=rules)
        self.assertEqual((outcome.folder / "suspects.txt").read_text("utf-8"), "1\n")
        self.assertNotIn("--field", outcome.out)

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

    def test_ids_that_differ_in_leading_zeros_stay_apart(self):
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

    def test_a_row_with_no_id_is_refused(self):
        self.assertRefused(self.read("id,passed\na,true\n,false\n"), "baseline.json:3")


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


class RepeatedIds(RowsTest):
    def numbered(self, marks, order=(1, 2, 3)):
        rows = table(id=[1, 2, 3], question="xxy", passed=[mark == "1" for mark in marks])
        return [rows[place - 1] for place in order]

    def test_row_numbers_tell_equal_inputs_apart_in_any_order(self):
        old = self.numbered("101")
        self.assertVerdict(self.compare(old, self.numbered("101", (2, 1, 3)), rules=NO_REGRESSIONS))
        outcome = self.compare(old, self.numbered("011", (2, 1, 3)), rules=NO_REGRESSIONS)
        self.assertEqual(
            (outcome.changed("regressed"), outcome.changed("improved")), (["x"], ["x #2"])
        )

    def test_a_case_with_a_repeated_input_is_cleared_only_by_its_own_rerun(self):
        for order, code in (((2,), 0), ((1,), 1), ((3, 1), 1)):
            rerun = self.write(self.scratch() / "rerun", self.numbered("111", order))
            flags = (self.numbered("111"), self.numbered("101"), "--rerun", rerun)
            self.assertEqual(self.compare(*flags, rules=STEADY).code, code, order)

    def test_numbers_are_the_ids_where_every_input_repeats(self):
        rows = table(id=[1, 2, 3, 4], task="xxyy", passed=[True] * 4)
        self.assertEqual(self.ids(self.read(rows, "--repeats")), ["1", "2", "3", "4"])
        self.assertEqual(self.ids(self.read(rows, "--repeats", *fields("id=task"))), ["x", "y"])
        rows = table(id=[1, 2, 3, 4], task="xxyy", trial=[0, 1, 0, 1], passed=[True] * 4)
        self.assertEqual(self.ids(self.read(rows)), ["x", "y"])


class BlankIds(RowsTest):
    ROWS = as_csv(table(id=["a", "", "b", " "], question="wxyz", passed=[True] * 4))

    def test_one_message_counts_the_blank_ids_and_points_to_the_first(self):
        refusal = self.read(self.ROWS)
        self.assertRefused(refusal, "`id` is blank in 2 of 4 rows", "baseline.json:3, id")
        self.assertEqual(refusal.err.count("error: "), 2)  # once for each file

    def test_blank_ids_are_counted_in_chinese(self):
        self.assertRefused(self.read(self.ROWS, "--lang=zh"), "其中 2 行的 `id` 为空")
