"""The inputs in guesses/, on most of which a guess once gave a wrong result or a bad offer.

In expect.json, `draft` has the arguments with which `--init` drafts an input's rules. `add` has
rules that follow that draft, or that stand alone.
"""

import json
import shlex
from contextlib import chdir

from support import ROOT

from gate.rows_support import RowsTest

GUESSES = ROOT / "tests" / "guesses"
EXPECTED = json.loads((GUESSES / "expect.json").read_bytes())


class Guesses(RowsTest):
    def gate_in(self, name, words):
        folder = self.scratch() / "out"
        with chdir(GUESSES / name):
            output = [] if "--init" in words else [f"--out-dir={folder}"]
            return self.main(*words, *output, folder=folder)

    def arguments_of(self, name):
        expected = EXPECTED[name]
        rules = expected.get("add", "")
        if "draft" in expected:
            draft = self.gate_in(name, ["--init", *expected["draft"].split()])
            self.assertEqual((draft.code, draft.err), (0, ""))
            rules = draft.out + rules
        if not rules:
            return expected["args"].split()
        return [*expected["args"].split(), "--rules", self.write(self.scratch() / "r.toml", rules)]

    def test_each_input_gives_its_expected_verdict_or_refusal(self):
        self.assertEqual({path.name for path in GUESSES.iterdir()}, {*EXPECTED, "expect.json"})
        for name, expected in EXPECTED.items():
            with self.subTest(name):
                outcome = self.gate_in(name, self.arguments_of(name))
                if expected["exit"] == 2:
                    self.assertRefused(outcome, expected["says"])
                else:
                    self.assertVerdict(outcome, *expected.get("broken", []))

    def test_what_is_offered_leads_to_the_right_verdict_or_to_no_offer(self):
        for name, expected in EXPECTED.items():
            with self.subTest(name):
                outcome, pasted = self.gate_in(name, self.arguments_of(name)), set()
                while outcome.code == 2 and (offer := self.offer(outcome)):
                    words = [w for w in shlex.split(offer)[2:] if not w.startswith("--out-dir")]
                    self.assertNotIn(frozenset(words), pasted)
                    pasted.add(frozenset(words))
                    outcome = self.gate_in(name, words)
                code = expected.get("offers_end_in", expected["exit"])
                self.assertExit(outcome, code, expected.get("says"))
