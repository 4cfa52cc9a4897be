"""The page in Chromium, Firefox and WebKit, and report.md in GitHub's Markdown parser.

It needs the programs named in browsers.py, and the path of axe.min.js in AXE_JS.
"""

import json
import os
import time
from pathlib import Path

import browsers
import cmarkgfm
from gate.report_support import Elements
from support import EVERYTHING, EXAMPLE, FIXTURES, HOSTILE, GateTest, hostile_inputs, run, suite

NOISY = [FIXTURES / "noisy" / name for name in ("baseline.csv", "candidate.csv")]
NOISY += [f"--rules={FIXTURES}/noisy/rules.toml", f"--rerun={FIXTURES}/noisy/rerun-1.csv"]
OPEN_ALL = "document.querySelectorAll('details').forEach(details => details.open = true)"
SHOWN_CASES = """[...document.querySelectorAll('.case')]
    .filter(item => getComputedStyle(item).display != 'none')
    .map(item => item.querySelector('code').textContent)"""
# Whether what is drawn at the top of the link's target is that target, and so open and in view.
TARGET_IS_IN_VIEW = """(target => {
    const box = target.getBoundingClientRect();
    return target.contains(document.elementFromPoint(box.x + 40, box.y + 8));
})(document.querySelector(':target'))"""
BAR = "document.querySelector('.for-all > div')"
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


class PageTest(GateTest):
    def written(self, arguments):
        """The page of a blocked comparison."""
        folder = self.scratch() / "out"
        self.assertEqual(self.main(*arguments, "--out-dir", folder).code, 1)
        return folder / "report.html"

    def hostile(self, text=HOSTILE):
        return self.arguments(*hostile_inputs(text))[:-2]

    def large(self, count=3000):
        """As many cases and slices as a page holds. The first 200 cases regress."""
        numbers = range(count)
        cases = {f"c{i}": {"slice": f"s{i % 100}", "prompt": f"Question {i}?"} for i in numbers}
        answers = {f"c{i}": {"output": f"Answer {i}. " * 20} for i in numbers}
        old, new = run("1" * count, **answers), run("0" * 200 + "1" * (count - 200), **answers)
        return self.arguments(suite(count, **cases), old, new)[:-2]


class InEveryBrowser:
    """Tests that each engine must pass. `start` gives a tab of it."""

    @classmethod
    def setUpClass(cls):
        cls.tab = cls.enterClassContext(cls.start())

    def show(self, arguments):
        self.tab.go(self.written(arguments).as_uri())

    def assertSoon(self, expression, wanted=True):
        """A browser scrolls and opens a target in its own time."""
        deadline = time.monotonic() + 20
        while self.tab.ask(expression) != wanted and time.monotonic() < deadline:
            time.sleep(0.1)
        self.assertEqual(self.tab.ask(expression), wanted)

    def link_of(self, case_id):
        return self.tab.ask(
            f"""[...document.querySelectorAll('.case')]
            .find(item => item.querySelector('code').textContent == {json.dumps(case_id)})
            .lastChild.href"""
        )

    def test_slice_and_state_filters_combine_and_back_undoes_them(self):
        self.show(EXAMPLE)
        self.assertSoon(SHOWN_CASES, ["q5", "q1", "q2", "q3", "q4", "q6"])
        self.tab.click("header dd a")
        self.assertSoon(SHOWN_CASES, ["q5", "q6"])
        self.tab.click(".for-s1 .to-passing")
        self.assertSoon(SHOWN_CASES, ["q6"])
        self.tab.click(".for-passing .to-s2")
        self.assertSoon(SHOWN_CASES, ["q3", "q4"])
        self.tab.click(".for-passing .to-any")
        self.assertSoon(SHOWN_CASES, ["q3", "q4", "q6"])
        self.tab.back()
        self.assertSoon(SHOWN_CASES, ["q3", "q4"])

    def test_a_link_opens_a_closed_case_that_a_filter_hides(self):
        self.show(EXAMPLE)
        self.tab.click(".for-any .to-regressed")
        self.assertSoon(SHOWN_CASES, ["q5"])
        self.tab.go(self.link_of("q6"))
        self.assertSoon(TARGET_IS_IN_VIEW)

    def test_the_largest_page_filters_and_opens_at_a_case_that_was_sent(self):
        self.show(self.large())
        self.tab.click(".for-any .to-regressed")
        self.tab.click(".for-regressed .to-s1")
        self.assertSoon(SHOWN_CASES, ["c0", "c100"])
        link = self.link_of("c2500")
        self.tab.go("about:blank")
        self.tab.go(link)
        self.assertSoon(TARGET_IS_IN_VIEW)
        self.assertIn("Answer 2500.", self.tab.ask("document.querySelector(':target').textContent"))

    def test_reloading_a_link_lands_on_its_case(self):
        self.show(self.large(600))
        for case_id in ("c150", "c420", "c599"):
            link = self.link_of(case_id)
            self.tab.go("about:blank")
            self.tab.go(link)
            self.assertSoon(TARGET_IS_IN_VIEW)
            self.tab.reload()
            top = "document.querySelector('.case:has(:target)').getBoundingClientRect().top"
            self.assertSoon(f"0 <= {top} && {top} < 200")

    def test_every_slice_is_in_sight_and_the_chosen_one_comes_first(self):
        self.show(self.large(400))
        self.tab.click(".for-all .to-s57")
        self.assertSoon(f"{BAR}.scrollHeight <= {BAR}.clientHeight + 1")
        tops = f"[...{BAR}.children].map(chip => chip.getBoundingClientRect().top)"
        self.assertSoon(f"{tops}[57] <= {tops}[0]")

    def test_a_filter_says_that_the_search_skips_what_it_hides(self):
        self.show(EXAMPLE)
        hint = "document.querySelector('.narrowed').offsetHeight > 0"
        self.assertSoon(hint, False)
        self.tab.click(".for-any .to-regressed")
        self.assertSoon(hint)

    def test_no_line_hides_text_behind_an_ellipsis(self):
        cases = suite(c0={"prompt": "A long question. " * 50}, c1={"prompt": "Another. " * 90})
        self.show(self.arguments(cases, run("11"), run("10"))[:-2])
        lines = "[...document.querySelectorAll('.case summary')]"
        self.assertSoon(f"{lines}.every(line => line.scrollWidth <= line.clientWidth + 1)")

    def test_the_browsers_search_finds_a_case_far_down_by_id_and_by_question(self):
        self.show(self.large(400))
        for words in ("c388", "Question 399?"):
            self.assertTrue(self.tab.ask(f"find({json.dumps(words)})"), words)

    def test_the_keyboard_filters_and_opens_a_case(self):
        self.show(EXAMPLE)
        for wanted in ("Improved", "q1"):
            for _ in range(20):
                self.tab.press("Tab")
                if wanted in self.tab.ask("document.activeElement.textContent"):
                    break
            self.tab.press("Enter")
            self.assertSoon(SHOWN_CASES, ["q1", "q2"])
        self.assertSoon("document.querySelector('.case.improved > details').open")

    def test_without_newer_css_every_case_still_shows(self):
        page = self.written(EVERYTHING)
        html = page.read_text("utf-8")
        for feature in (":has(", ":is(", "details-content", "content-visibility"):
            html = html.replace(feature, feature[0] + "unknown-" + feature[1:])
        page.write_text(html, "utf-8")
        for view in ("", "#show-regressed-s1"):
            self.tab.go(page.as_uri() + view)
            self.assertEqual(len(self.tab.ask(SHOWN_CASES)), 8)

    def test_hostile_text_stays_text(self):
        self.show(self.hostile())
        self.assertEqual(self.tab.ask("document.querySelectorAll('script, img').length"), 0)
        self.assertTrue(self.tab.ask("document.title").startswith("BLOCKED"))
        self.assertIn("<img src=x.png>", self.tab.ask("document.querySelector('.text').innerText"))


class Chromium(InEveryBrowser, PageTest):
    start = staticmethod(browsers.chromium)


class Firefox(InEveryBrowser, PageTest):
    start = staticmethod(browsers.firefox)


class WebKit(InEveryBrowser, PageTest):
    start = staticmethod(browsers.webkit)


class Emulated(PageTest):
    """What needs Chromium's control over requests, scripts, media and the screen."""

    @classmethod
    def setUpClass(cls):
        cls.browser = cls.enterClassContext(browsers.chromium_browser())

    def show(self, arguments, width=1200, **options):
        page = self.browser.new_page(viewport={"width": width, "height": 800}, **options)
        self.addCleanup(page.close)
        page.set_default_timeout(browsers.PATIENCE * 1000)
        self.requests = []
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto(self.written(arguments).as_uri())
        return page

    def test_hostile_text_would_load_nothing_even_without_the_policy(self):
        page = self.show(self.hostile(), bypass_csp=True)
        page.wait_for_load_state("networkidle")
        self.assertEqual(self.requests, [page.url])

    def test_the_policy_would_stop_a_script(self):
        page = self.show(EXAMPLE)
        script = "Object.assign(document.createElement('script'), {text: 'ran = 1'})"
        page.evaluate(f"document.body.append({script})")
        self.assertEqual(page.evaluate("typeof ran"), "undefined")

    def test_filters_and_links_work_with_scripts_off(self):
        page = self.show(EXAMPLE, java_script_enabled=False)
        page.get_by_role("link", name="Improved").last.click()
        self.assertEqual(page.locator(".case:visible").count(), 2)
        page.get_by_role("link", name="Link").first.click()
        self.assertTrue(page.get_by_text("Counts both renewals.").is_visible())

    def test_a_case_that_a_link_opened_can_be_closed(self):
        page = self.show(EXAMPLE)
        case = page.locator(".case.improved").first
        closed = case.bounding_box()["height"]
        case.get_by_role("link", name="Link").click()
        case.locator("summary").click()
        self.assertEqual(case.bounding_box()["height"], closed)

    def test_print_names_the_filter_and_opens_the_cases(self):
        page = self.show(EXAMPLE)
        page.goto(f"{page.url}#show-improved-s2")
        height = page.locator(".case.improved").last.bounding_box()["height"]
        page.emulate_media(media="print")
        printed = page.locator(".filters").inner_text().split()
        self.assertEqual(" ".join(printed), "Showing ▲ Improved 2 Slice evidence 2")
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

    def test_the_way_back_to_the_filters_keeps_the_filter(self):
        page = self.show(self.large(400))
        page.locator(".for-any .to-regressed").click()
        page.evaluate("scrollTo(0, 5000)")
        page.mouse.click(1150, 768)
        self.assertLess(page.evaluate("scrollY"), 1000)
        self.assertTrue(page.url.endswith("#show-regressed"))

    def test_a_phones_first_screen_has_the_rule_and_a_link_to_the_cases_answers(self):
        for arguments in (EXAMPLE, EVERYTHING, [*EVERYTHING, "--lang=zh"], NOISY):
            page = self.show(arguments, width=390)
            link = page.locator(".reason a").first
            self.assertLess(link.bounding_box()["y"], 200)
            link.click()
            self.assertTrue(page.evaluate(TARGET_IS_IN_VIEW))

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


class Markdown(GateTest):
    def test_hostile_text_changes_no_structure(self):
        def shape(text):
            return Elements(
                cmarkgfm.github_flavored_markdown_to_html(
                    self.gate(*hostile_inputs(text)).text("md")
                )
            ).found

        self.assertIn(("table", {}), shape("plain"))
        for text in (HOSTILE, "`", "\\", "|", "\\\\|", " a ", "~~~\n````"):
            self.assertEqual(shape(text), shape("x" * len(text)), text)
