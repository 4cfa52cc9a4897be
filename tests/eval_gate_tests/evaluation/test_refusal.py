"""Advising a setting in place of one of the gate's flags."""

from support import GateTest

from eval_gate.base.task import Scratch, Setup, Task
from eval_gate.evaluation.refusal import refusal_lines
from eval_report.base.errors import InputError
from eval_report.base.flags import Flag, field_flag
from eval_report.base.sentences import A_LIST


class AdvisedFlags(GateTest):
    def lines(self, value, **given):
        task = Task(Setup(rules=[], **given), None, True, "main", "en", Scratch(None, {}, {}), [])
        return refusal_lines(task, InputError(A_LIST(items=value)))

    def test_a_flag_becomes_its_key_in_the_rules(self):
        for flags, key in (
            ([field_flag("error", "")], '[fields] error = ""'),
            (
                [field_flag("id", "a"), field_flag("id", "第 1 列")],
                '[fields] id = ["a", "第 1 列"]',
            ),
            ([field_flag("error_when", "s=-1")], '[fields] error_when = { "s" = ["-1"] }'),
            ([Flag("--scorer", "-f1"), Flag("--pass-at", "1")], '[scores."-f1"] pass_at = 1'),
            ([Flag("--scorer")], '[scores."NAME"]'),
        ):
            expected = [f"error: `{key}`", "Such settings go in the rules file."]
            self.assertEqual(self.lines(flags), expected)

    def test_a_flag_with_no_key_becomes_the_actions_input(self):
        self.assertEqual(self.lines(Flag("--repeats")), ["error: `repeats`"])
        self.assertEqual(self.lines(Flag("--suite", "FILE")), ["error: `suite: FILE`"])
        self.assertEqual(self.lines(Flag("--scorer"), scorer="f1"), ["error: `scorer`"])

    def test_the_users_text_stays_though_it_looks_like_a_flag(self):
        self.assertEqual(self.lines("--field id=a"), ["error: `--field id=a`"])
