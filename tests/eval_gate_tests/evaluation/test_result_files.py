"""Which files of an output folder are results."""

import json
import tempfile
import unittest
from pathlib import Path

from gate.tool_files import archive, inspect_log, packed

from eval_gate.evaluation.result_files import files_below, results_among

WITHOUT_CASES = {
    "blank.jsonl": b"\n",
    "header.csv": b"id,passed\r\n",
    "list.json": b"[]",
    "junit.xml": b"<testsuites><testsuite/></testsuites>",
    "log.json": json.dumps(inspect_log()).encode(),
    "log.eval": archive(packed(inspect_log())),
}
WITH_CASES = {
    "rows.CSV": b"id,passed\na,true",
    "results_1.json": b'{"results": [{"id": "a", "passed": true}]}',
    "20260101_100000": b'{"testCases": [{}]}',
    "tests.xml": b"<testsuites><testsuite><testcase/></testsuite></testsuites>",
    "task.eval": archive(packed(inspect_log("C"))),
    "cut-short.json": b'{"status": "succ',
}


class ResultFiles(unittest.TestCase):
    def results(self, files, is_rerun):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        return {path.name for path in results_among(files_below(folder), is_rerun=is_rerun)}

    def test_a_file_with_no_case_is_left_out_of_a_rerun(self):
        self.assertEqual(self.results(WITHOUT_CASES | WITH_CASES, True), set(WITH_CASES))

    def test_a_file_with_no_case_stays_in_a_whole_run_for_the_gate_to_refuse(self):
        files = WITHOUT_CASES | WITH_CASES
        self.assertEqual(self.results(files, False), set(files))

    def test_hidden_files_logs_and_pages_are_no_results(self):
        others = dict.fromkeys([".lock", ".buffer/a.json", "run.log", "index.html"], b"x\ny")
        self.assertEqual(self.results(others | WITH_CASES, False), set(WITH_CASES))
