"""pytest's recipe, with pytest itself, and the fixture that the docs advise."""

from real_tool_support import FACTS, HARD_TOPICS, RealToolTest
from support import blocks

APP = """
import json, os, urllib.request

def ask_the_model(question):
    prompt = open("prompt.txt", encoding="utf-8").read()
    body = json.dumps({"messages": [{"content": prompt}, {"content": question}]}).encode()
    with urllib.request.urlopen(os.environ["MOCK_BASE_URL"], body) as reply:
        return json.load(reply)["choices"][0]["message"]["content"]
"""
IN_A_CLASS = """
class TestHard:
    @pytest.mark.parametrize("question", {topics})
    def test_answer(self, question, answer):
        assert answer != "wrong"
"""
SETTINGS = "[pytest]\naddopts = -x\n"  # which would cut a run short


class Pytest(RealToolTest):
    def test_from_a_test_file_to_a_blocked_change(self):
        (sample,) = blocks("docs/init.md", "python")
        cases = [case for case in FACTS.items() if case[0] not in HARD_TOPICS]
        tests = f"{APP}\nCASES = {cases}\n{sample}{IN_A_CLASS.format(topics=HARD_TOPICS)}"
        self.push({"tests/llm/test_shop.py": tests, "pytest.ini": SETTINGS})
        self.adopt("--tool pytest -- tests/llm/test_shop.py -k 'not slow'")
        self.assertEqual(self.check_a_harmless_change(HARD_TOPICS), HARD_TOPICS)
        self.assertEqual(self.check_a_break("topic 01"), {"topic 01"})

        self.put(self.work, {"pytest.ini": "[pytest]\naddopts = -p no:cacheprovider\n"})
        self.assertEqual(self.check_a_break("topic 01"), set(FACTS))
