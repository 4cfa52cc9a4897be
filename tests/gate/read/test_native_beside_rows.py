"""What is allowed in a file of rows does not loosen the native format."""

from support import run, suite

from gate.rows_support import RowsTest, fields, graded


class NativeRuns(RowsTest):
    def test_a_native_run_needs_its_suite(self):
        self.assertRefused(self.read(run()), "needs its suite")
        self.assertRefused(self.read(run(), *fields("rows=results")), "needs its suite")

    def test_field_flags_do_not_let_a_native_run_write_passed_as_text(self):
        new = run(c0={"passed": "false"})
        self.assertRefused(self.gate(suite(), run(), new, None, *fields("passed=passed")), "false")

    def test_rows_take_a_suite_once_fields_are_given(self):
        cases = suite(c0={"id": "a", "critical": True}, c1={"id": "b"})
        old, new = ({"tests": graded(marks)} for marks in ("10", "01"))
        self.assertRefused(self.gate(cases, old, new), "--suite")
        self.assertVerdict(self.gate(cases, old, new, None, *fields("rows=tests")), "critical")
