"""What a limit on a score makes of trials that errored, or that lack the score."""

from support import run, scored, suite

from gate.rows_support import RowsTest
from gate.tool_files import lm_eval

HIGHER = '[scores.s]\nbetter = "higher"\n'


class Outages(RowsTest):
    def test_an_errored_baseline_trial_sets_no_bar(self):
        old = scored(9, 1, 1, marks="e11")
        for limit in ("max_worsening = 0", "max_case_worsening = 0"):
            for first in (1, None):
                self.assertVerdict(self.gate(suite(3), old, scored(first, 1, 1), HIGHER + limit))

    def test_an_errored_call_has_no_tokens(self):
        new = scored(0, 0, 100, 100, name="total_tokens", marks="ee11")
        rules = '[scores.total_tokens]\nbetter = "lower"\nmax = 60'
        self.assertVerdict(self.gate(suite(4), run("0011"), new, rules), "scores.max")

    def test_a_lost_score_blocks_under_every_kind_of_limit(self):
        cases = suite(c0={"slice": "a"})
        for limit in ("max_case_worsening = 0", 'max_worsening = 0\nslices = ["a"]'):
            outcome = self.gate(cases, scored(1, 1), run(), HIGHER + limit)
            self.assertVerdict(outcome, "scores.max_unscored")

    def test_a_score_that_no_run_has_is_refused(self):
        for limit in ("max_case_worsening = 0", "max_unscored = 1"):
            self.assertRefused(self.gate(suite(), run(), run(), HIGHER + limit), "`s`")


class Perplexity(RowsTest):
    def test_its_test_is_on_the_logarithms(self):
        rules = '[scores.perplexity]\nbetter = "lower"\nmax_worsening = 0\nalpha = 0.05'
        old = (-1, -2, -3, -9)
        for rises, broken in (
            ((0.5, 0.6, 0.5, 0.6), ["scores.max_worsening"]),
            ((0.5, -0.5, 0.5, -0.4), []),
        ):
            new = [value - rise for value, rise in zip(old, rises, strict=True)]
            files = (lm_eval(*({"acc": 1, "perplexity": x} for x in own)) for own in (old, new))
            self.assertVerdict(self.compare(*files, rules=rules), *broken)
