"""The page's filters show the cases that they count."""

import re

from support import EVERYTHING, run, suite

from gate.report_support import PageTest, ids


class Filters(PageTest):
    def sliced(self):
        slices = {f"c{i}": {"slice": name} for i, name in enumerate("aaabbb")}
        slices["c3"]["tags"] = ["a"]
        return self.page(suite(6, **slices), run("110111"), run("011000"))

    def test_the_worst_slice_and_each_row_lead_to_the_slices_cases(self):
        page = self.sliced()
        worst = page.root.one("header").all("a")[-1]
        self.assertEqual((worst.text, page.view(worst.attrs["href"])), ("b", ids(3, 4, 5)))
        rows = {a.text: page.view(a.attrs["href"]) for a in page.root.one(".slices").all("a")}
        self.assertEqual(rows, {"b": ids(3, 4, 5), "a": ids(0, 3, 2, 1)})

    def test_a_slice_and_a_state_combine_in_either_order(self):
        page = self.sliced()
        in_slice = {a.text: a for a in page.root.one(".for-s2").all("a")}
        in_state = {a.text: a for a in page.root.one(".for-regressed").all("a")}
        for chip in (in_slice["▼ Regressed 2"], in_state["a 2"]):
            self.assertEqual(page.view(chip.attrs["href"]), ids(0, 3))

    def test_every_chip_counts_what_it_shows(self):
        page = self.page_of(*EVERYTHING)
        chips = [chip for bar in page.root.all(".bar") for chip in bar.all("a")]
        self.assertGreater(len(chips), 30)
        for chip in chips:
            self.assertEqual(len(page.view(chip.attrs["href"])), int(chip.one("b").text))


class Trials(PageTest):
    def test_cases_that_always_fail_sometimes_fail_or_were_flaky_each_have_a_filter(self):
        page = self.read(self.marks("111 111 100 000", "000 100 000 000"))
        self.assertEqual(page.view("show-always"), ids(0, 2))
        self.assertEqual(page.view("show-sometimes"), ids(1))
        self.assertEqual(page.view("show-flaky"), ids(2))


class OldBrowsers(PageTest):
    def test_a_browser_without_the_has_selector_hides_no_case(self):
        css = re.sub(r"(?s)/\*.*?\*/", "", self.page_of(*EVERYTHING).root.one("style").text)
        hiding = re.findall(r"([^{}]*\.case(?::not\(\S+\))?) \{ display: none", css)
        self.assertGreater(len(hiding), 5)
        self.assertEqual([selector for selector in hiding if ":has(" not in selector], [])
