"""A folder can be passed in place of its result files."""

from gate.rows_support import RowsTest, graded


class Folders(RowsTest):
    def test_a_folder_stands_for_the_result_files_below_it(self):
        home = self.scratch()
        for side, marks in (("old [1]", "11"), ("new", "10")):
            for row in graded(marks):
                (home / side / f"{row['id']}.json").mkdir(parents=True)
                self.write(home / side / f"{row['id']}.json" / "result.JSON", row)
            self.write(home / side / "README.md", "Results")
            self.write(home / side / ".cache.json", "{}")
        self.assertRegressed(self.compare(home / "old [1]", home / "new"), "b")
        self.assertRefused(self.compare(self.scratch(), home / "new"), "No file below")
