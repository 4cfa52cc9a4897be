"""The files of one stored run."""

import gzip
import random
from unittest import mock

from support import GateTest

from eval_gate.baselines import run_files
from eval_report.base.errors import InputError
from eval_report.cli.error_lines import error_lines


class LargeFiles(GateTest):
    @mock.patch.object(run_files, "MAX_FILE_MIB", 1)
    def test_a_file_that_is_too_large_even_when_compressed_is_refused_for_its_size(self):
        self.assertEqual(gzip.decompress(run_files.pack("a.json", b"a" * 2**21)), b"a" * 2**21)
        with self.assertRaises(InputError) as refusal:
            run_files.pack("a.json", random.Random(0).randbytes(2**21))
        error = "\n".join(error_lines(refusal.exception, "en"))
        self.assertRegex(error, r"too large to push: 2 MiB.*\n.*a\.json")
