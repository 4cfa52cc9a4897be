"""The page's card for each score."""

from support import FIXTURES, scored, suite

from gate.report_support import PageTest, ids, one_case_run

SCORE = '[scores.s]\nbetter = "higher"\n'


class Scores(PageTest):
    def card(self, *arguments):
        return self.page(*arguments).root.one(".score")

    def test_a_broken_limit_lists_its_cases_by_how_far_they_moved(self):
        page = self.page(
            suite(15), scored(*[20] * 15), scored(21, *range(19, 5, -1)), SCORE + "max_worsening=0"
        )
        wanted = [f"c{i} -{i}" for i in range(14, 0, -1)]
        self.assertEqual(page.root.one(".score").texts("li"), wanted)
        self.assertEqual(page.view("show-blame"), ids(*range(14, 0, -1)))
        self.assertIn("s 20 → 6", page.cases["c14"].texts("small"))

    def test_each_of_two_broken_limits_has_its_own_cases(self):
        rules = SCORE + "max_worsening = 0\nmin = 9"
        card = self.card(suite(), scored(20, 1), scored(10, 1), rules)
        parts = [node.text for node in card.children if node.tag in ("h4", "ol")]
        self.assertEqual(parts[1::2], ["c0 -10", "c1 1"])
        self.assertEqual(parts[::2], ["Cases that worsened most", "Cases with the worst scores"])
        self.assertNotRegex(card.text, "[▲▼]")

    def test_a_case_shows_the_trial_that_moved_and_every_trials_scores(self):
        def graded(*values):
            return one_case_run(*({"output": f"worth {v}", "scores": {"s": v}} for v in values))

        page = self.page(suite(1), graded(8, 9, 8), graded(8, 7, 1), SCORE + "max_worsening = 0")
        old, new = page.cases["c0"].all(".side")
        self.assertEqual((old.one(".text").text, new.one(".text").text), ("worth 9", "worth 1"))
        self.assertEqual(old.texts("li") + new.texts("li"), [f"s {v}" for v in (9, 8, 8, 1, 8, 7)])

    def test_the_card_has_the_rules_figures(self):
        card = self.card(suite(), scored(4, 2), scored(3, 1), SCORE + 'max_worsening = "10%"')
        for words in ("3 → 2 -1", "at most 0.3 (10% of the baseline)", "1 (3 → 2;"):
            self.assertIn(words, card.text)
        self.assertEqual(card.all(".dim")[1:], [])

    def test_the_card_says_why_the_rules_figures_differ(self):
        waiver = '\n[[waivers]]\nid = "c0"\nreason = "known"\nexpires = 2099-01-01'
        for rules, why in (
            ("max_worsening = 0" + waiver, "leave out waived cases"),
            ("max_worsening = 0\npercentile = 95", "is on p95 of all the trials"),
        ):
            self.assertIn(why, self.card(suite(), scored(4, 2), scored(3, 1), SCORE + rules).text)

    def test_the_card_says_that_a_floor_counts_new_cases_too(self):
        card = self.card(suite(), scored(4), scored(3, 1), SCORE + "min = 0\n[cases]\nmax_new = 1")
        self.assertIn("also counts the cases that have no score to compare with", card.text)

    def test_the_chart_counts_each_moved_case_and_draws_the_interval(self):
        outcome = self.gate(suite(6), scored(*[5] * 6), scored(1, 1, 4, 5, 5, 7), SCORE)
        card = self.read(outcome).root.one(".score")
        bars = [(bar.classes, bar.text) for bar in card.all("rect")]
        self.assertEqual(bars, [(["bad"], "2"), (["bad"], "1"), (["good"], "1")])
        band = card.one(".band").attrs
        for end, value in zip(("x1", "x2"), outcome.report["scores"]["s"]["interval"], strict=True):
            self.assertAlmostEqual(float(band[end][:-1]), 50 + 50 * value / 4, delta=0.06)
        self.assertIn("Cases: 6, of which 3 fell and 1 rose", card.text)

    def test_a_deciding_score_says_so_and_tags_the_cases_that_it_moved(self):
        files = [FIXTURES / "csv" / f"scores-{name}.csv" for name in ("old", "new")]
        page = self.page_of(*files, "--scorer", "faithfulness", "--pass-at", "0.8")
        self.assertIn("passes only if faithfulness ≥ 0.8", page.root.one(".score").text)
        self.assertIn("faithfulness 1 → 0.5", page.root.one(".case").texts("small"))

    def test_extreme_scores_are_drawn_within_the_chart(self):
        for old, new in (((-1e308, 1e308), (1e308, -1e308)), ((0, 0), (5e-324, 0)), ((1,), (2,))):
            chart = self.card(suite(len(old)), scored(*old), scored(*new)).one("svg")
            for shape in chart.walk():
                for name in shape.attrs.keys() & {"x", "x1", "x2", "cx"}:
                    self.assertTrue(0 <= float(shape.attrs[name][:-1]) <= 100, shape.attrs)
