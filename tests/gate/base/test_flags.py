"""Quoting the commands that a message offers."""

import json
import subprocess
import sys
import unittest

from support import lone_script

WORDS = {
    "passed=是否通过": "passed=是否通过",
    "id=case id": '"id=case id"',
    "rows=by_case.*": '"rows=by_case.*"',
    "scores=acc,none": '"scores=acc,none"',
    "slice=Q&A | <other>": '"slice=Q&A | <other>"',
    "scores=cost ($)": '"scores=cost ($)"',
    "id=user's": '''"id=user's"''',
    'id=the "id"': '"id=the ""id"""',
    "runs\\1.csv": '"runs\\1.csv"',
    "old runs\\": '"old runs\\\\"',
}


class CommandLine(unittest.TestCase):
    def test_windows_gets_double_quotes_since_cmd_has_no_others(self):
        self.assertEqual({word: lone_script.quoted_for_windows(word) for word in WORDS}, WORDS)

    def test_what_powershell_would_expand_gets_single_quotes(self):
        quoted = map(lone_script.quoted_for_windows, ["id=$oid", "id=$(it's)", "id=“编号”"])
        self.assertEqual(list(quoted), ["'id=$oid'", "'id=$(it''s)'", "'id=“编号”'"])

    def test_this_systems_shell_gives_back_each_word(self):
        echo = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
        line = lone_script.command_line([*echo, *WORDS])
        done = subprocess.run(line, shell=True, capture_output=True, check=True)
        self.assertEqual(json.loads(done.stdout), list(WORDS))
