"""Mistakes that show only across both runs are refused."""

from support import lines

from gate.rows_support import RowsTest, as_csv, fields, graded, table


class BothRuns(RowsTest):
    def test_files_that_list_only_failures_are_refused(self):
        for row in ({"passed": False}, {"valid": False}, {"error": "wrong"}):
            old, new = (lines(*({"id": name} | row for name in names)) for names in ("ab", "abc"))
            outcome = self.compare(old, new, rules="[cases]\nallow_added = true")
            self.assertRefused(outcome, "only failures")
        self.assertVerdict(self.read(graded("00")))
        self.assertVerdict(self.compare(graded("00"), graded("001"), rules="[cases]\nmax_new = 1"))

    def test_a_pass_when_that_no_row_has_is_refused(self):
        outcome = self.read("id,grade\na,A\nb,B\n", *fields("passed=grade", "pass_when=good"))
        self.assertRefused(outcome, "`good`", "`A`, `B`")

    def test_one_run_may_lack_the_value_of_pass_when(self):
        outcome = self.compare("id,grade\na,A", "id,grade\na,B", *fields("pass_when=A"))
        self.assertRegressed(outcome, "a")

    def test_pass_when_is_not_looked_for_in_another_tools_file(self):
        junit = '<testsuite><testcase name="a"/></testsuite>'
        for files in (("id,grade\na,A", junit), (junit, "id,grade\na,A")):
            self.assertVerdict(self.compare(*files, *fields("pass_when=A")))

    def test_error_when_may_name_a_json_key_that_only_errored_rows_have(self):
        self.assertVerdict(self.read(graded("10"), *fields("error_when=judge_error=*")))

    def test_error_when_with_a_near_miss_of_a_json_key_is_refused(self):
        rows = table(id="a", passed=[True], status=["up"])
        self.assertRefused(self.read(rows, *fields("error_when=staus=down")), "mean `status`")

    def test_error_when_needs_its_field_in_one_run(self):
        flags, marked = (
            fields("error_when=status=down"),
            table(id="a", passed=[True], status=["up"]),
        )
        self.assertVerdict(self.compare(graded("1"), marked, *flags))
        refusal = self.read(as_csv(graded("1")), *flags)
        self.assertRefused(refusal, "no field `status`", "error_when")
        for value in ('"status"', "{ status = [[1]] }"):
            self.assertRefused(self.read(marked, rules=f"[fields]\nerror_when = {value}"), "values")
