"""A changed promptfoo judge prompt is another grader, and another answer in it is not."""

import json

from gate.tool_files import ToolTest, promptfoo, promptfoo_row
from gate.verdict_support import MAY_CHANGE

STRICT = "Grade a reply: {}. Be strict."
RUBRIC = {"type": "llm-rubric", "value": "polite"}


def judged(name, answer, sent, source="file://judge.txt", in_assertion=False):
    """Return a row whose judge was sent this text, in the shape that promptfoo 0.126 writes."""
    setting = {"rubricPrompt": source} if source else {}
    assertion = RUBRIC | setting if in_assertion else RUBRIC
    test = {"assert": [assertion], "options": {} if in_assertion else setting}
    component = {"pass": True, "assertion": assertion, "metadata": {"renderedGradingPrompt": sent}}
    return promptfoo_row(name, True, component, test=test, response={"output": answer})


class JudgePrompts(ToolTest):
    def against_strict(self, answer, sent, **how):
        old = promptfoo(judged("a", "a", STRICT.format("a"), **how))
        return self.pair(old, promptfoo(judged("a", answer, sent, **how)))

    def test_an_edited_prompt_file_is_another_grader(self):
        for in_assertion in (False, True):
            for answer in ("a", "你好"):
                sent = f"Grade a reply: {answer}. Be lenient."
                outcome = self.against_strict(answer, sent, in_assertion=in_assertion)
                self.assertRefused(outcome, "different graders", "rubricPrompt")

    def test_another_answer_in_the_same_prompt_is_no_change(self):
        quoted = 'He said "hi"\nand left'
        for answer, shown in (
            ("", ""),
            ("strict", "strict"),
            (quoted, json.dumps(quoted)),
            ('{"x": 1}', '{"x":1}'),
            ("transformed", "TRANSFORMED"),
        ):
            with self.subTest(answer):
                self.assertVerdict(self.against_strict(answer, STRICT.format(shown)))

    def test_may_change_does_not_excuse_another_inline_prompt(self):
        others = [promptfoo_row(name) for name in "bc"]
        for before, after in (("Strict", "Lenient"), (None, "Lenient"), ("Strict", None)):
            for in_assertion in (False, True):
                old, new = (
                    promptfoo(judged("a", "a", "", source, in_assertion), *others)
                    for source in (before, after)
                )
                self.assertRefused(self.pair(old, new, MAY_CHANGE), "different graders")

    def test_a_new_case_may_bring_its_own_prompt(self):
        kept = judged("a", "a", STRICT.format("a"))
        new = promptfoo(kept, judged("b", "b", "Other: b", "file://other.txt"))
        self.assertVerdict(self.pair(promptfoo(kept), new, MAY_CHANGE))
