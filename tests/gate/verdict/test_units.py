"""A gated score that plainly changed its unit gets no PASS."""

from support import GateTest, run, suite


class Units(GateTest):
    def scores(self, name, better, old, new):
        runs = [run("1" * len(old)), run("1" * len(new))]
        for made, values in zip(runs, (old, new), strict=True):
            for result, value in zip(made["results"], values, strict=True):
                result["scores"] = {name: value}
        rules = f'[scores."{name}"]\nbetter = "{better}"\nmax_worsening = 50'
        return self.gate(suite(len(new)), *runs, rules)

    def test_an_improvement_that_only_another_unit_explains_is_refused(self):
        for story in (
            ("faithfulness", "higher", [0.9, 0.8], [35, 40]),
            ("faithfulness", "higher", [0.9, 0.8, 0.9], [35, 0, 35]),
            ("命中", "higher", [0, 0, 1], [0, 0, 100]),
            ("rating", "higher", [4, 5], [60, 70]),
            ("latency", "lower", [900, 1100], [2.5, 3]),
            ("费用", "lower", [0.002, 0.003], [0, 0]),
            ("toxicity", "lower", [12, 20], [0.4, 0.5]),
        ):
            with self.subTest(story):
                self.assertRefused(self.scores(*story), story[0], "another scale")

    def test_an_ordinary_change_is_not_taken_for_another_unit(self):
        for story in (
            ("latency", "lower", [0.95, 0.95], [1.05, 1.05]),
            ("latency", "lower", [12, 14], [0.8, 0.9]),
            ("latency_ms", "lower", [1, 2], [20, 30]),
            ("cost", "lower", [0, 0], [0, 0]),
            ("mistakes", "lower", [20, 30], [0, 1]),
            ("recall", "higher", [0.05, 0.02], [0.9, 1]),
        ):
            with self.subTest(story):
                self.assertVerdict(self.scores(*story))
