"""What opens under a case: its trials, reruns and answers."""

from support import FIXTURES, run, suite

from gate.report_support import PageTest, one_case_run


class Trials(PageTest):
    def noisy(self, *reruns):
        folder = FIXTURES / "noisy"
        arguments = [folder / "baseline.csv", folder / "candidate.csv"]
        if reruns:
            arguments += ["--rerun", *(folder / f"rerun-{n}.csv" for n in reruns)]
        return self.page_of(*arguments, "--rules", folder / "rules.toml")

    def test_a_flaky_case_shows_a_pass_and_a_failure_whole_and_lists_every_trial(self):
        rows = [{"output": f"{i} " + "word " * 1500, "passed": i != 13} for i in range(15)]
        page = self.page(suite(1), one_case_run({}), one_case_run(*rows))
        side = page.cases["c0"].all(".side")[1]
        in_view = [child.text for child in side.children if "text" in child.classes]
        self.assertEqual(in_view, [rows[13]["output"], rows[0]["output"]])
        self.assertEqual(len(side.all("h4")), 15)

    def test_steady_cases_show_their_state_and_attempts(self):
        for reruns, state, wanted in (
            ((), "suspect", "Suspect. Its results, with any reruns: ✗, reruns left: 3"),
            ((1,), "suspect", "Suspect. Its results, with any reruns: ✗✗, reruns left: 2"),
            ((1, 2), "broken", "Broken. Its results, with any reruns: ✗✗✗✗"),
        ):
            page = self.noisy(*reruns)
            self.assertIn("cancel-order", page.view(f"show-{state}"))
            self.assertEqual(page.cases["cancel-order"].one(".attempts").text, wanted)
            self.assertEqual("suspects.txt" in page.root.text, state == "suspect")
        self.assertEqual(page.view("show-cleared"), ["order-status"])
        self.assertIn("Cleared. Its results, with any reruns: ✗✓", page.cases["order-status"].text)
        self.assertEqual(len(page.view("show-flaky")), 3)

    def test_a_reruns_answer_is_shown(self):
        again = self.write(self.scratch() / "again.json", run("11", c0={"output": "second try"}))
        rules = "[steady]\nfailures = 3"
        page = self.page(suite(), run("111 111"), run("01"), rules, "--rerun", again)
        self.assertIn("Rerun 1: ✓ passedsecond try", page.cases["c0"].text)
