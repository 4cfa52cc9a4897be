"""The lone script as a command: its exit codes under faults and limits."""

import json
import os
import shutil
import subprocess
import sys

from support import CLEAN_ENV, EXAMPLE, FIXTURES, GATE, lone_script, run

from gate.process_support import REPORTS, ProcessTest, linux_only


class CommandInAProcess(ProcessTest):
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

    def test_the_gate_opens_no_socket_and_starts_no_process(self):
        events = ("socket.", "subprocess.", "os.exec", "os.system")
        hook = f"lambda event, _: event.startswith({events}) and os._exit(9)"
        self.assertVerdict(
            self.finish(self.start(*EXAMPLE, prelude=f"import sys; sys.addaudithook({hook})")),
            "critical",
        )

    @linux_only
    def test_a_run_can_be_read_from_a_pipe(self):
        process = self.start(*EXAMPLE[:2], "--candidate=/dev/stdin", stdin=subprocess.PIPE)
        self.assertVerdict(
            self.finish(process, (FIXTURES / "candidate.json").read_bytes()), "critical"
        )

    @linux_only
    def test_running_out_of_memory_is_refused_by_name(self):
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
