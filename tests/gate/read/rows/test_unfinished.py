"""A file of rows that says that its run did not finish."""

from gate.rows_support import RowsTest, fields, graded

ROWS = {"results": graded("11")}


class Unfinished(RowsTest):
    def test_a_run_that_says_it_did_not_finish_is_refused_on_either_side(self):
        for keys in (
            {"status": "aborted"},
            {"run": {"state": "IN_PROGRESS"}},
            {"summary": {"interrupted": True}},
            {"isComplete": False},
            {"运行状态": "已中断"},
            {"是否完成": "否"},
        ):
            for files in ((keys | ROWS, ROWS), (ROWS, keys | ROWS)):
                with self.subTest(keys):
                    self.assertRefused(self.compare(*files), "did not finish")

    def test_a_result_a_count_and_another_things_status_are_not_refused(self):
        for keys in (
            {"status": "failed"},
            {"aborted": False, "completed": True},
            {"summary": {"aborted": 1, "partial": 1}},
            {"server": {"status": "running"}},
            {"config": {"allow_partial": True}},
        ):
            with self.subTest(keys):
                self.assertVerdict(self.read(keys | ROWS))

    def test_the_key_can_be_ignored(self):
        self.assertVerdict(self.read({"status": "running"} | ROWS, *fields("ignore=status")))
