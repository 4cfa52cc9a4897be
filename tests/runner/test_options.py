"""The flags."""

from runner.support import REPLAY, RunnerTest


class Options(RunnerTest):
    def test_a_value_out_of_range_is_refused_with_its_flag(self):
        self.record("ok", "ok", "ok")
        self.configure(REPLAY)
        for flag in ("--shard 0/2", "--shard 3/2", "--trials 1001", "--jobs 0"):
            self.assertStopped(self.invoke(*flag.split()), flag)
