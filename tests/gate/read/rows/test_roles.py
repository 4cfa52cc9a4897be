"""Which field takes which role."""

from gate.rows_support import RowsTest, as_csv, fields, graded, table

YES_NO = [True, False]
BOTH, FIRST = [True, True], [True, False]


class Choices(RowsTest):
    def assertRole(self, role, *examples):
        """Each example is the fields that take the role, and two rows' columns. A - is absent."""
        for names, columns in examples:
            with self.subTest(columns):
                rows = table(**{"id": "ab", "passed": BOTH} | columns)
                rows = [{name: row[name] for name in row if row[name] != "-"} for row in rows]
                self.assertEqual(self.roles(self.read(rows)).get(role, []), names)

    def test_the_input_is_the_likeliest_text_field_that_varies(self):
        self.assertRole(
            "input",
            (["question"], {"task": "xy", "question": "xy"}),
            (["question"], {"vars.question": "xy", "question": "xy"}),
            (["vars.question"], {"task": "xy", "vars.question": "xy"}),
            (["task"], {"question": "xx", "task": "xy"}),
            (["task"], {"question": [1, 2], "task": "xy"}),
            (["question"], {"question": "xx", "task": "yy"}),
            (["prompt"], {"question": "xx", "prompt": "xy", "user_prompt": "xy"}),
            ([], {"prompt": "xx"}),
            (["inputs.a"], {"prompt": "xy", "inputs.a": "xy", "inputs.b": "xy"}),
            (["inputs.c"], {"inputs.a": [1, 2], "inputs.b": "xx", "inputs.c": "xy"}),
            ([], {"inputs.response": "xy", "inputs.ground_truth": "xy"}),
        )

    def test_the_id_is_the_name_that_tells_most_rows_apart(self):
        self.assertRole(
            "id",
            (["example_id"], {"example_id": "xx", "trial": [0, 1]}),
            (["name"], {"id": "--", "name": "ab", "question": "xy"}),
            ([], {"id": "--", "name": "aa", "question": "xy"}),
            ([], {"id": "--", "name": [1, 2], "question": "xy"}),
            (["no"], {"id": "--", "no": ["Q1", "Q2"], "question": "xy"}),
            (["index"], {"id": "--", "index": [5, 9], "row": [1, 2]}),
        )

    def test_the_expected_answer_is_found_by_name_but_is_no_constant_target(self):
        self.assertRole(
            "expected",
            (["expected"], {"gold": "xy", "expected": "xy"}),
            (["target"], {"target": "xy"}),
            ([], {"target": "xx"}),
            (["reference.a", "reference.b"], {"reference.a": "xy", "reference.b": "xy"}),
        )

    def test_the_output_is_found_by_name_or_as_the_only_nested_output(self):
        self.assertRole(
            "output",
            (["output"], {"answer": "xy", "output": "xy"}),
            (["result.answer"], {"result.answer": "xy"}),
            (["outputs.a"], {"outputs.a": "xy"}),
            ([], {"outputs.a": "xy", "outputs.b": "xy"}),
            ([], {"doc.answer": "xy"}),
        )

    def test_nested_error_and_cache_fields_are_found_and_finish_reason_is_not(self):
        self.assertRole("error", (["result.error"], {"result.error": ["no", "no"]}))
        self.assertRole("cached", (["response.cached"], {"response.cached": [False, False]}))
        self.assertRole("reason", ([], {"finish_reason": "xy", "stop_reason": "xy"}))

    def test_a_trial_field_is_taken_only_where_cases_repeat(self):
        self.assertRole(
            "trial",
            ([], {"attempt": [1, 2]}),
            (["trial"], {"id": "aa", "attempt": [1, 1], "trial": [0, 1]}),
        )

    def test_an_ignored_field_is_no_id_but_may_be_the_answer(self):
        rows = table(id="ab", question="xy", output="xy", reason="xy", passed=BOTH)
        outcome = self.read(rows, *fields("ignore=id", "ignore=output", "ignore=reason"))
        self.assertEqual(self.ids(outcome), ["x", "y"])
        self.assertEqual(self.roles(outcome)["output"], ["output"])
        self.assertEqual(self.roles(outcome)["reason"], ["reason"])

    def test_a_later_file_may_spell_a_field_otherwise(self):
        self.assertRegressed(self.compare("id,passed\na,1", "ID,Passed\na,0"), "a")

    def test_a_field_that_is_blank_or_an_object_takes_no_role(self):
        self.assertRole("id", (["id"], {"case_id": [None, None]}))
        self.assertRole("slice", ([], {"type": [{"a": 1}, {"a": 2}]}))

    def test_a_later_file_keeps_the_first_ones_field_beside_a_likelier_one(self):
        old = table(id="aa", attempt=[1, 2], passed=BOTH)
        new = table(id="aa", attempt=[1, 2], trial=[7, 7], passed=BOTH)
        self.assertVerdict(self.compare(old, new))


class NamedByTheUser(RowsTest):
    def test_only_json_may_lack_a_named_error_or_reason(self):
        for role in ("error", "reason"):
            self.assertVerdict(self.read(graded("11"), *fields(f"{role}=why")))
            self.assertRefused(self.read(as_csv(graded("11")), *fields(f"{role}=why")), "`why`")
        for role in ("slice", "scores"):
            self.assertRefused(self.read(graded("11"), *fields(f"{role}=why")), "`why`")

    def test_a_named_error_counts_where_only_the_candidate_has_it(self):
        new = table(id="ab", passed=[True, False], why=[None, "boom"])
        outcome = self.compare(graded("11"), new, *fields("error=why"))
        self.assertEqual(outcome.report["cases"][1]["candidate"]["error"], "boom")

    def test_a_nested_field_may_be_in_some_rows_only(self):
        rows = table(id="ab", passed=BOTH, checks=[[{"f1": 0.5}], []])
        self.assertEqual(
            self.means(self.read(rows, *fields("scores=checks.0.f1"))), {"checks.0.f1": 0.5}
        )
        self.assertRefused(self.read(rows, *fields("scores=checks.1.f1")), "`checks.1.f1`")

    def test_the_number_sign_is_allowed_only_in_the_id(self):
        for role in ("input", "expected", "output", "passed", "trial", "slice", "error"):
            outcome = self.read(as_csv(table(id="ab", passed=BOTH)), *fields(f"{role}=#"))
            self.assertRefused(outcome, "no field `#`")

    def test_an_ignored_field_is_shown_and_has_no_other_role(self):
        rows = table(id="ab", passed=[True, False], error=["x", "y"], n=[1, 2])
        outcome = self.read(rows, *fields("ignore=error", "ignore=n"))
        self.assertEqual((self.passes(outcome), self.means(outcome)), ("10", {}))
        self.assertIn('"error": "y"', outcome.report["cases"][1]["candidate"]["reason"])
        refusal = self.read(rows, "--scorer=n", "--pass-at=1", *fields("ignore=n"))
        self.assertRefused(refusal, "both ignored and used")


class UsualNames(RowsTest):
    def test_every_report_says_which_field_decided(self):
        outcome = self.read(graded("10", "is_correct"))
        for text in (outcome.out, outcome.text("md"), outcome.text("html")):
            self.assertIn("is_correct", text)

    def test_the_candidate_must_have_the_baselines_fields(self):
        outcome = self.compare(graded("11"), graded("11", "correct"))
        self.assertRefused(outcome, "no field `passed`", "candidate.json")

    def test_a_flag_beats_the_rules_which_beat_a_name(self):
        rows = table(id="ab", passed=[True, True], x=[True, False], y=[False, True])
        rules = '[fields]\npassed = "x"'
        self.assertEqual(self.passes(self.read(rows)), "11")
        self.assertEqual(self.passes(self.read(rows, rules=rules)), "10")
        self.assertEqual(self.passes(self.read(rows, *fields("passed=y"), rules=rules)), "01")

    def test_a_role_can_be_turned_off(self):
        rows = table(id="ab", passed=YES_NO, category="xy")
        self.assertEqual(self.report(self.read(rows, rules='[fields]\nslice = ""'))["slices"], {})

    def test_a_slip_in_a_role_or_a_field_is_refused(self):
        self.assertRefused(self.read(graded("1"), *fields("pased=x")), "no role `pased`")
        self.assertRefused(self.read(graded("1"), *fields("passed=pased")), "`pased`", "`passed`")


class Errors(RowsTest):
    def errors(self, outcome, side="baseline"):
        return self.report(outcome)["runs"][side]["errors"]

    def test_a_status_of_http_is_an_error_and_an_amount_is_not(self):
        for value, errors in ((399, 0), (400, 1), (599, 1), (600, 0)):
            outcome = self.read(f"id,passed,error\na,0,{value}\nb,1,0\nc,0,")
            self.assertEqual(self.errors(outcome), errors, value)

    def test_an_error_field_that_the_candidate_lacks_is_looked_for_again(self):
        old, new = "id,passed,error\na,1,\nb,1,\nc,0,x", "id,passed,exception\na,1,\nb,0,x\nc,1,"
        for flags in ([], fields("error=error")):
            self.assertEqual(self.errors(self.compare(old, new, *flags), "candidate"), 1)

    def test_a_named_error_field_may_be_only_in_the_candidate(self):
        new = table(id="ab", passed=[True, False], oops=[None, "x"])
        outcome = self.compare(graded("11"), new, *fields("error=oops"))
        self.assertEqual(self.errors(outcome, "candidate"), 1)
