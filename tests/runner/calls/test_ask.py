"""One attempt at an answer."""

import json

from runner.support import RunnerTest


class Ask(RunnerTest):
    def test_a_command_is_given_the_id_and_a_conversation_unchanged(self):
        conversation = [{"role": "user", "content": "a"}]
        self.write_cases(1, prompt=conversation)
        self.configure(self.write_program("app.py", "print(json.dumps(case))"))
        self.assertEqual(
            json.loads(self.results()[0]["output"]), {"id": "c0", "prompt": conversation}
        )
