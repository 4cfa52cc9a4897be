"""Running the team's own command."""

import os
import signal
import subprocess
import sys

from command_support import COMMAND, CommandTest


class TheUsersCommand(CommandTest):
    def is_running(self, pid):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True)
        return state.stdout.strip()[:1] not in ("", "Z")

    def test_output_comes_at_once_and_a_signal_stops_all_and_stores_nothing(self):
        waits = f"{sys.executable} -c 'import os, time; print(os.getpid()); time.sleep(60)'"
        self.set_up_app(command=f"{COMMAND}; {waits} & wait", baseline_runs=2)
        for number in (signal.SIGINT, signal.SIGTERM):
            process = self.start_cli("record")
            lines = (line.removeprefix("[run 1/2] ").strip() for line in process.stderr)
            pid = next(filter(str.isdigit, lines))
            process.send_signal(number)
            out, err = process.communicate()
            self.assertEqual((process.returncode, out), (2, ""), err)
            self.assertNotIn("Traceback", err)
            self.assertFalse(self.is_running(pid))
            self.assertEqual((self.stored(), os.listdir(self.temp)), ([], []))

    def test_a_server_that_it_leaves_running_holds_nothing_up(self):
        self.recorded(command=f"sleep 600 & echo $! > {self.home}/pid; {COMMAND}")
        self.assertFalse(self.is_running((self.home / "pid").read_text().strip()))

    def test_the_commands_output_stays_text(self):
        prints = r"printf '::error::a\n##[error]b\n\xff\n1%%\r2%%\r100%%\r\n'"
        self.set_up_app(command=f"{prints}; {COMMAND}")
        lines = self.cli("RECORDED", "record").err.splitlines()[1:-1]
        expected = ["::error::a", "## [error]b", "\ufffd", "100%"]
        self.assertEqual(lines, [f"[run 1/1] {line}" for line in expected])
