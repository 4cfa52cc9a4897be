"""Every input, output and flag is read and documented."""

import os
import re
from unittest import mock

from support import ROOT, GateTest, lone_script

from eval_gate.cli import command
from eval_gate.github.inputs import language

ACTION = ROOT / ".github/actions/eval-gate"
GITHUB = [path.read_text("utf-8") for path in (ROOT / "src/eval_gate/github").glob("*.py")]
DEFINITION = (ACTION / "action.yml").read_text("utf-8")
REFERENCE = (ROOT / "docs/action.md").read_text("utf-8")


def declared(section):
    """The names under a top-level key of action.yml."""
    body = re.search(rf"(?ms)^{section}:\n(.*?)^\S", DEFINITION)[1]
    return re.findall(r"(?m)^  ([\w-]+):", body)


class Structure(GateTest):
    def test_every_input_is_passed_on_read_and_documented(self):
        read = re.findall(r'(?:given|given_lines|choice|assignments)\("([\w-]+)"', "".join(GITHUB))
        self.assertLessEqual({"rules", "token"}, set(declared("inputs")))
        for name in declared("inputs"):
            self.assertIn(name, read)
            variable = name.replace("-", "_").upper()
            self.assertIn(f"GATE_{variable}: ${{{{ inputs.{name} }}}}\n", DEFINITION)
        for name in declared("inputs") + declared("outputs"):
            self.assertRegex(REFERENCE, rf"(?m)^\| [^|]*`{name}`")

    def test_no_input_that_the_run_table_can_give_has_a_default(self):
        defaults = re.findall(r"(?m)^  ([\w-]+):\n(?:    .*\n)*?    default:", DEFINITION)
        switches = ["force", "fail-on-alarm"]
        self.assertEqual(defaults, [*switches, "comment", "token", "from-base", "repeats"])

    def test_every_flag_and_every_key_of_the_run_table_is_documented(self):
        others = [each for name, each in command.SUBCOMMANDS.items() if name != "init"]
        names = {flag for subcommand in others for flag in subcommand.flags}
        self.assertIn("--accept", names)
        for name in [*names, *lone_script.rule_keys()["run"]]:
            self.assertRegex(REFERENCE, rf"(?m)^\| [^|]*`{name}\b")


class Language(GateTest):
    def test_eval_lang_serves_unless_the_input_is_given(self):
        for given, expected in (("", "zh"), ("en", "en"), ("ZH", "zh")):
            with mock.patch.dict(os.environ, EVAL_LANG="zh", GATE_LANG=given):
                self.assertEqual(language(), expected)
