"""Unpacking zip files, tested on Inspect AI's .eval logs."""

import sys
import unittest
import zipfile
from unittest import mock

from support import lone_script

from gate.tool_files import ToolTest, archive, inspect_log, packed


class Archives(ToolTest):
    def passes(self, log, *flags):
        return [case["candidate"]["passed"] for case in self.alone(log, *flags).values()]

    def test_the_size_limit_is_on_the_unpacked_archive(self):
        data = archive(packed(inspect_log(1, inputs=["x" * 50_000])))
        self.assertVerdict(self.pair(data, data))
        with mock.patch.object(lone_script, "MAX_BYTES", 40_000):
            self.assertRefused(self.pair(data, data), "1 GiB")

    @unittest.skipIf(sys.version_info < (3, 14), "Zstandard needs Python 3.14")
    def test_a_member_of_several_zstandard_frames_is_read_whole(self):
        from compression import zstd

        frames = mock.Mock(
            compress=lambda data: zstd.compress(data[:9]) + zstd.compress(data[9:]), flush=bytes
        )
        with mock.patch.object(zipfile, "_get_compressor", return_value=frames):
            data = archive(packed(inspect_log(1, 0)), zipfile.ZIP_ZSTANDARD)
        self.assertEqual(self.passes(data), [True, False])
