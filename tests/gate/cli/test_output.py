"""The folder of reports is new, and appears whole or not at all."""

import contextlib
import os
import signal

from support import EXAMPLE, GateTest, run, suite

from gate.process_support import REPORTS, ProcessTest, linux_only


class Folder(GateTest):
    def test_an_existing_folder_is_left_untouched(self):
        folder = self.scratch()
        self.assertRefused(self.main(*EXAMPLE, "--out-dir", folder), "already exists")
        self.assertEqual(os.listdir(folder), [])

    def test_the_default_folder_is_new_and_stays_under_eval_output(self):
        arguments = self.arguments(suite(), run(), run(name="../新 prompt/b"))[:-2]
        with contextlib.chdir(self.scratch()):
            self.assertEqual([self.main(*arguments).code for _ in range(2)], [0, 0])
            name = "20270115T235959Z-新-prompt-b"
            self.assertEqual(sorted(os.listdir("eval-output")), [name, f"{name}-2"])


class FolderInAProcess(ProcessTest):
    def test_only_one_of_two_gates_with_the_same_folder_writes_it(self):
        gates = [self.start(*EXAMPLE) for _ in range(2)]
        winner, loser = sorted(map(self.finish, gates), key=lambda outcome: outcome.code)
        self.assertEqual((winner.code, loser.code), (1, 2))
        self.assertRegex(loser.err, "already exists|could not be written")
        self.assertEqual((os.listdir(self.home), sorted(os.listdir(self.out))), (["out"], REPORTS))

    def test_a_folder_that_appears_at_the_last_moment_is_kept(self):
        prelude = "rename = os.rename\n"
        prelude += "os.rename = lambda a, b: (os.makedirs(b + '/theirs'), rename(a, b))"
        outcome = self.finish(self.start(*EXAMPLE, prelude=prelude))
        self.assertEqual(
            (outcome.code, os.listdir(self.home), os.listdir(self.out)), (2, ["out"], ["theirs"])
        )
        self.assertRegex(outcome.err, "already exists|could not be written")

    def test_a_folder_that_cannot_be_made_is_refused(self):
        self.out = self.write(self.home / "file", "") / "out"
        self.assertRefused(self.finish(self.start(*EXAMPLE)), "could not be written")

    @linux_only
    def test_a_read_only_folder_is_refused(self):
        self.home.chmod(0o555)
        as_nobody = "make = os.makedirs\n"
        as_nobody += "os.makedirs = lambda path: (os.geteuid() or os.seteuid(65534), make(path))"
        self.assertRefused(
            self.finish(self.start(*EXAMPLE, prelude=as_nobody)), "Permission denied"
        )

    @linux_only
    def test_a_full_disk_is_refused_and_leaves_no_file(self):
        self.assertRefused(self.limited("RLIMIT_FSIZE", 8_000, *EXAMPLE), "could not be written")
        self.assertEqual(os.listdir(self.home), [])

    @linux_only
    def test_a_signal_while_writing_leaves_no_report_folder(self):
        for number, code in ((signal.SIGINT, 2), (signal.SIGTERM, 2), (signal.SIGKILL, -9)):
            prelude = "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
            prelude += f"os.rename = lambda *_: signal.raise_signal({int(number)})"
            outcome = self.finish(self.start(*EXAMPLE, prelude=prelude))
            self.assertEqual((outcome.code, self.out.exists()), (code, False))
            self.assertEqual("Interrupted" in outcome.err, code == 2)
