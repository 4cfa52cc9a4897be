"""Rules, inputs and base classes that the tests of the verdict share."""

import hashlib
import io
from collections import Counter
from contextlib import redirect_stdout
from itertools import chain

from support import GateTest, Outcome, Shards, lone_script, run, scored, suite

from gate.rows_support import table

SKIP = "<skipped/>"
HIGHER = '[scores.s]\nbetter = "higher"\n'
LOWER = '[scores.s]\nbetter = "lower"\n'
CRITICAL = {"critical": True}
IN_A = {f"c{i}": {"slice": "a"} for i in range(10)}
MAY_CHANGE = "[cases]\nmay_change = true\n"
RETRIES = "[cases]\nretries = 2\n"


def count_outcomes(*rows):
    """Count outcomes from rows: cases, then passes and trials in the baseline and the candidate."""
    counted = Counter()
    for cases, *outcome in rows:
        counted[lone_script.outcome_of(*outcome, False)] += cases
    return counted


def flips(regressed, improved):
    return count_outcomes((regressed, 1, 1, 0, 1), (improved, 0, 1, 1, 1))


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def with_fingerprints(marks, *fingerprints):
    return run(marks, **{f"c{i}": {"fingerprint": mark} for i, mark in enumerate(fingerprints)})


def in_shards(whole, parts=2):
    return Shards(whole | {"results": whole["results"][start::parts]} for start in range(parts))


def waiver(case_id, expires="2099-01-01"):
    """Return the rules that waive one case."""
    return f'\n[[waivers]]\nid = "{case_id}"\nreason = "fix in review"\nexpires = {expires}\n'


def sliced(*names):
    """Return the keywords that put c0, c1 and so on in these slices."""
    return {f"c{index}": {"slice": name} for index, name in enumerate(names)}


class LibraryCallTest(GateTest):
    """Calls the gate as eval-gate does, with settings that have no flag."""

    def evaluate(self, cases, baseline, candidate, rules=None, **how):
        arguments = self.arguments(cases, baseline, candidate, rules)
        if baseline is None:  # the flags need one
            arguments, how = ["--baseline=none", *arguments], how | {"baseline": []}
        with redirect_stdout(io.StringIO()) as out:
            verdict = self.compare(arguments, **how).report.verdict
        outcome = Outcome(None, out.getvalue(), "", arguments[-1])
        self.assertEqual((outcome.out, verdict.passed), ("", not outcome.broken))
        return outcome

    def assertRaisesCause(self, cause, call, *arguments, **settings):
        with self.assertRaises(lone_script.InputError) as caught:
            call(*arguments, **settings)
        self.assertIn(cause, "\n".join(lone_script.error_lines(caught.exception, "en")))


class RuleTest(GateTest):
    def assertBlocksOnlyPast(self, gate, rule, inside, at, past):
        """Call `gate` with a limit that is met, one that is just met, and one that is broken."""
        for limit, broken in ((inside, ()), (at, ()), (past, (rule,))):
            with self.subTest(rule=rule, limit=limit):
                self.assertVerdict(gate(limit), *broken)


def case_rows(marks, edited=0, first=0):
    """Return rows for c0, c1 and so on. The first `edited` of them have another expected answer."""
    rows = table(
        id=[f"c{i}" for i in range(len(marks))],
        category=["safety", *["faq"] * (len(marks) - 1)],
        expected=["new" if i < edited else "old" for i in range(len(marks))],
        passed=[mark == "1" for mark in marks],
    )
    return rows[first:]


def retiring(count):
    return f"{MAY_CHANGE}retired = {[f'c{i}' for i in range(count)]}\n"


def with_trials(*cases):
    """Return a run in which each case is a list of its trials' scores."""
    made = run(" ".join("1" * len(values) for values in cases) + " ")
    for result, value in zip(made["results"], chain(*cases), strict=True):
        result["scores"] = {"s": value}
    return made


def score_rules(keys, better="higher"):
    return f'[scores.s]\nbetter = "{better}"\n{keys}\n'


class ScoreTest(GateTest):
    def scores(self, old, new, rules=None):
        """Each side is a list of the cases' scores, or of their trials' scores."""
        made = [
            with_trials(*side) if type(side[0]) is list else scored(*side) for side in (old, new)
        ]
        return self.gate(suite(len(new)), *made, rules)
