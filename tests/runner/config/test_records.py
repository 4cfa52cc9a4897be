"""What a config decides once it has been read."""

from runner.server_support import ServerTest, answer, failure
from runner.support import KEY, REPLAY


class Config(ServerTest):
    def test_a_cases_check_overrides_the_configs(self):
        self.write_suite({}, {"check": "contains"}, {"check": "regex", "expected": "^ok$"})
        self.record("ok!", "ok!", "ok!")
        self.configure(REPLAY)
        self.assertEqual(self.passes(), [False, True, False])

    def test_a_key_that_a_server_echoes_is_blanked_out_of_answers_and_errors(self):
        answered, failed = self.rows_for(answer(f"key {KEY}"), failure(400, message=f"no, {KEY}"))
        self.assertEqual(answered["output"], "key ***")
        self.assertIn("no, ***", failed["error"])
        self.assertNoKey()
