"""promptfoo's recipe, with promptfoo itself."""

import json

from real_tool_support import FACTS, HARD_TOPICS, RealToolTest

PROMPT_JS = 'module.exports = ({vars}) => require("fs").readFileSync("prompt.txt") + vars.topic'


class Promptfoo(RealToolTest):
    def config(self):
        """All tests but the first two have a description."""
        tests = [
            {"vars": {"topic": topic}, "assert": [{"type": "contains", "value": fact}]}
            for topic, fact in FACTS.items()
        ]
        for test in tests[2:]:
            test["description"] = f"About {test['vars']['topic']}"
        provider = {"apiBaseUrl": self.base_url, "apiKeyEnvar": "MOCK_API_KEY"}
        return {
            "prompts": ["file://prompt.js"],
            "providers": [{"id": "openai:chat:mock", "config": provider}],
            "tests": tests,
        }

    def test_from_a_config_to_a_blocked_pull_request(self):
        self.push({"promptfooconfig.yaml": json.dumps(self.config()), "prompt.js": PROMPT_JS})
        self.adopt("--tool promptfoo")
        self.assertEqual(self.check_a_harmless_change(HARD_TOPICS), HARD_TOPICS)
        self.assertEqual(self.check_a_break("topic 05"), {"topic 05"})

        # This one has no description, so the other filter reruns it.
        self.model.calls.clear()
        proposed = self.propose(self.broken("topic 01"))
        self.act(self.workflow("check"), "blocked", proposed, "topic 01")
        self.assertEqual(set(self.model.calls[len(FACTS) :]), {"topic 01"})
        self.assertRegex(self.installs(), r"\Anpm install --global promptfoo@\d+\.\d+\.\d+\n\Z")
