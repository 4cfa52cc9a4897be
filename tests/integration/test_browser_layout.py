"""The page in print, on a phone, and under axe's rules for accessibility."""

import os
from pathlib import Path

from browser_support import NOISY, OPEN_ALL, EmulatedTest
from support import EVERYTHING, EXAMPLE, run, suite

BROKEN_WORDS = """(() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
    while (walker.nextNode())
        for (const word of walker.currentNode.data.matchAll(/[A-Za-z]{2,}/g)) {
            const range = new Range();
            range.setStart(walker.currentNode, word.index);
            range.setEnd(walker.currentNode, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].map(box => Math.round(box.y)));
            if (lines.size > 1) broken.push(word[0]);
        }
    return broken;
})()"""


class Print(EmulatedTest):
    def test_print_names_the_filter_and_opens_the_cases(self):
        page = self.show(EXAMPLE)
        page.goto(f"{page.url}#show-improved-s2")
        height = page.locator(".case.improved").last.bounding_box()["height"]
        page.emulate_media(media="print")
        printed = page.locator(".filters").inner_text().split()
        self.assertEqual(" ".join(printed), "Status ▲ Improved 2 Slice evidence 2")
        self.assertGreater(page.locator(".case.improved").last.bounding_box()["height"], 3 * height)

    def test_a_short_view_of_a_long_list_prints_its_answers(self):
        page = self.show(self.large(400))
        page.goto(f"{page.url}#show-passing-s1")
        page.emulate_media(media="print")
        self.assertGreater(page.locator(".case:visible").first.bounding_box()["height"], 100)

    def test_folded_trials_print(self):
        page = self.show(EVERYTHING)
        fold = page.locator(".side .fold").first
        closed = fold.bounding_box()["height"]
        page.emulate_media(media="print")
        self.assertGreater(fold.bounding_box()["height"], 2 * closed)

    def test_print_has_each_question_once_whether_its_case_is_open_or_closed(self):
        for count, view in ((3, ""), (300, ""), (300, "#show-passing-s1")):
            page = self.show(self.large(count, regressed=min(count - 1, 200)))
            page.goto(page.url + view)
            page.emulate_media(media="print")
            for case in (page.locator(".case:visible").first, page.locator(".case:visible").last):
                self.assertEqual(case.inner_text().count("Question"), 1)

    def test_a_question_that_is_the_cases_id_is_not_repeated(self):
        question = {"id": "Is it raining?"}
        cases = suite(1, c0=question | {"prompt": "Is it raining?", "expected": "No."})
        page = self.show(self.arguments(cases, run("1", c0=question), run("0", c0=question))[:-2])
        page.emulate_media(media="print")
        self.assertEqual(page.locator(".case").inner_text().count("Is it raining?"), 1)


class Layout(EmulatedTest):
    def test_no_word_breaks_in_print_or_on_a_phone(self):
        for media, width in (("print", 680), ("screen", 375)):
            page = self.show(EVERYTHING, width)
            page.emulate_media(media=media)
            page.evaluate(f"{OPEN_ALL}; document.querySelector('footer').remove()")  # its hashes do
            self.assertEqual(page.evaluate(BROKEN_WORDS), [])

    def test_nothing_overflows_a_phone(self):
        chinese = [*EVERYTHING, "--lang=zh"]
        for arguments in (EVERYTHING, chinese, NOISY, self.hostile(), self.hostile("W" * 900)):
            page = self.show(arguments)
            page.evaluate(OPEN_ALL)
            for width in (320, 375, 720):
                page.set_viewport_size({"width": width, "height": 700})
                self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), width)

    def test_axe_finds_no_violation(self):
        for arguments in ([*EVERYTHING, "--lang=zh"], NOISY, self.hostile()):
            page = self.show(arguments)
            page.evaluate(OPEN_ALL)
            page.evaluate(Path(os.environ["AXE_JS"]).read_text("utf-8"))
            for scheme, width in (("light", 1200), ("dark", 1200), ("light", 375)):
                with self.subTest(arguments[0], scheme=scheme, width=width):
                    page.emulate_media(color_scheme=scheme)
                    page.set_viewport_size({"width": width, "height": 800})
                    found = page.evaluate("axe.run()")["violations"]
                    self.assertEqual([(one["id"], one["nodes"][0]["html"]) for one in found], [])
