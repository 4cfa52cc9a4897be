"""The gate as a process: options, the output folder, consoles, and faults."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import unittest
from unittest import mock

from support import CLEAN_ENV, EXAMPLE, FIXTURES, GATE, GateTest, Outcome, lone_script, run, suite

REPORTS = ["report.html", "report.json", "report.md"]
linux_only = unittest.skipUnless(sys.platform == "linux", "uses Linux's pipes, signals and limits")
SHORT_OF_MEMORY = """
import builtins
def load(name, *arguments, load=builtins.__import__, **keywords):
    if name == {module!r}:
        raise MemoryError
    return load(name, *arguments, **keywords)
builtins.__import__ = load
"""


class Options(GateTest):
    def test_bad_usage(self):
        for flags, fragment in (
            (["--lang", "fr"], "`--lang fr`"),
            (["--rule", "x"], "`--rule`"),
            (["--rules"], "`--rules` is required, with a value"),
            (["--rules="], "Cannot use"),
            (["--suite", "other"], "`--suite` was given twice"),
            (["--pass-at", "nan"], "`--pass-at nan`"),
            (["--rules", "absent.toml"], "no such file"),
            (["--rules", FIXTURES], "cannot be read"),
        ):
            with self.subTest(flags):
                self.assertRefused(self.gate(suite(), run(), run(), None, *flags), fragment)
        self.assertRefused(self.main("--lang=zh"), "必须提供 `--baseline`")
        self.assertRefused(self.main(*EXAMPLE, "--out-dir", "a\nverdict=pass"), "Cannot use")

    def test_a_repeated_side_adds_shards(self):
        extra = self.write(
            self.scratch() / "more.json", run("10") | {"results": run("10")["results"][1:]}
        )
        self.assertVerdict(
            self.gate(suite(), run(), run("1"), None, "--candidate", extra), "overall.max_drop"
        )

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

    def test_our_own_crash_is_exit_2_and_leaves_nothing(self):
        for error, fragment in (
            (KeyError("x"), "itself failed"),
            (MemoryError(), "memory"),
            (KeyboardInterrupt(), "Interrupted"),
        ):
            folder = self.scratch()
            with mock.patch.object(lone_script, "json_case", side_effect=error):
                outcome = self.main(*EXAMPLE, "--out-dir", folder / "out")
            self.assertEqual((outcome.code, outcome.out, os.listdir(folder)), (2, "", []))
            self.assertIn(fragment, outcome.err)


class Process(GateTest):
    def setUp(self):
        self.home = self.scratch()
        self.out = self.home / "out"

    def start(self, *arguments, prelude="", env=None, **options):
        """Start the gate, after some code that can set a limit or plant a fault."""
        script = (
            f"import os, runpy, signal\n{prelude}\nrunpy.run_path({GATE!r}, run_name='__main__')"
        )
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [sys.executable, "-c", script, *map(str, arguments), "--out-dir", self.out]
        env = CLEAN_ENV | {"PYTHONIOENCODING": "utf-8"} | (env or {})  # as `finish` reads it
        return subprocess.Popen(command, env=env, **options)

    def finish(self, process, data=None, codec="utf-8"):
        out, err = process.communicate(data, timeout=120)
        return Outcome(process.returncode, (out or b"").decode(codec), err.decode(codec), self.out)

    def limited(self, limit, size, *arguments):
        prelude = f"import resource; resource.setrlimit(resource.{limit}, ({size}, {size}))"
        return self.finish(self.start(*arguments, prelude=prelude))

    def test_the_lone_file_runs_with_nothing_installed(self):
        shutil.copy(GATE, self.home)
        command = [sys.executable, "-I", "-S", "eval_report.py"]
        done = subprocess.run(
            [*command, *EXAMPLE, "--out-dir", "out"],
            cwd=self.home,
            env=CLEAN_ENV,
            capture_output=True,
        )
        self.assertEqual((done.returncode, sorted(os.listdir(self.out))), (1, REPORTS))
        version = subprocess.check_output([*command, "--version"], cwd=self.home, text=True)
        self.assertEqual(version, f"eval-report {lone_script.__version__}\n")

    def test_any_console(self):
        for codec in ("gbk", "cp1252", "ascii"):
            self.setUp()
            env = {"PYTHONIOENCODING": codec}
            outcome = self.finish(self.start(*EXAMPLE, "--lang=zh", env=env), codec=codec)
            self.assertVerdict(outcome, "critical")
            self.assertEqual("关键用例" in outcome.out, codec == "gbk")
            self.assertEqual(
                self.finish(self.start("--lang=zh", "--help", env=env), codec=codec).code, 0
            )

    def test_help_is_in_the_chosen_language(self):
        shown = self.finish(self.start("--lang=zh", "--help")).out
        self.assertIn("显示帮助", shown)
        self.assertNotRegex(shown, "options|show")

    def test_it_opens_no_socket_and_starts_no_process(self):
        events = ("socket.", "subprocess.", "os.exec", "os.system")
        hook = f"lambda event, _: event.startswith({events}) and os._exit(9)"
        self.assertVerdict(
            self.finish(self.start(*EXAMPLE, prelude=f"import sys; sys.addaudithook({hook})")),
            "critical",
        )

    def test_of_two_gates_with_one_folder_one_wins(self):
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

    def test_an_import_that_runs_out_of_memory_is_exit_2(self):
        for module in ("argparse", "hashlib", "unicodedata", "fractions"):
            with self.subTest(module):
                prelude = SHORT_OF_MEMORY.format(module=module)
                outcome = self.finish(self.start(*EXAMPLE, prelude=prelude))
                self.assertRefused(outcome, "cannot run", "MemoryError")
                self.assertNotIn("Traceback", outcome.err)

    def test_a_folder_that_cannot_be_made(self):
        self.out = self.write(self.home / "file", "") / "out"
        self.assertRefused(self.finish(self.start(*EXAMPLE)), "could not be written")

    @linux_only
    def test_a_read_only_folder(self):
        self.home.chmod(0o555)
        as_nobody = "make = os.makedirs\n"
        as_nobody += "os.makedirs = lambda path: (os.geteuid() or os.seteuid(65534), make(path))"
        self.assertRefused(
            self.finish(self.start(*EXAMPLE, prelude=as_nobody)), "Permission denied"
        )

    @linux_only
    def test_a_pipe(self):
        process = self.start(*EXAMPLE[:2], "--candidate=/dev/stdin", stdin=subprocess.PIPE)
        self.assertVerdict(
            self.finish(process, (FIXTURES / "candidate.json").read_bytes()), "critical"
        )

    @linux_only
    def test_a_full_disk(self):
        self.assertRefused(self.limited("RLIMIT_FSIZE", 8_000, *EXAMPLE), "could not be written")
        self.assertEqual(os.listdir(self.home), [])

    @linux_only
    def test_a_closed_or_full_stdout_keeps_the_verdict(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as broken, open("/dev/full", "wb") as full:
            for options in (
                {"stdout": broken},
                {"stdout": full},
                {"preexec_fn": lambda: os.close(1)},
            ):
                self.setUp()
                outcome = self.finish(
                    self.start(
                        *EXAMPLE[:2], "--candidate", FIXTURES / "candidate-fixed.json", **options
                    )
                )
                self.assertEqual(
                    (outcome.code, outcome.err, sorted(os.listdir(self.out))), (0, "", REPORTS)
                )

    @linux_only
    def test_a_signal_while_writing(self):
        for number, code in ((signal.SIGINT, 2), (signal.SIGTERM, 2), (signal.SIGKILL, -9)):
            prelude = "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
            prelude += f"os.rename = lambda *_: signal.raise_signal({int(number)})"
            outcome = self.finish(self.start(*EXAMPLE, prelude=prelude))
            self.assertEqual((outcome.code, self.out.exists()), (code, False))
            self.assertEqual("Interrupted" in outcome.err, code == 2)

    @linux_only
    def test_too_little_memory(self):
        big = self.write(
            self.scratch() / "big.json",
            json.dumps(run())[:-3] + ', "output": [' + "[]," * 5_000_000 + "0]}]}",
        )
        self.assertRefused(
            self.limited("RLIMIT_AS", 200 << 20, *EXAMPLE[:2], "--candidate", big), "Out of memory"
        )

    @linux_only
    def test_input_past_the_limit_is_refused_under_a_cap_on_memory(self):
        huge = self.write(self.scratch() / "huge.json", "")
        os.truncate(huge, 3 << 30)
        self.assertRefused(
            self.limited("RLIMIT_AS", 200 << 20, *EXAMPLE[:2], "--candidate", huge), "1 GiB"
        )
        self.assertRefused(
            self.limited("RLIMIT_AS", 1300 << 20, *EXAMPLE[:2], "--candidate=/dev/zero"), "1 GiB"
        )
