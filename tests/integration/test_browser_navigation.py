"""The page's filters, links and search, in Chromium, Firefox and WebKit."""

import json

import browsers
from browser_support import NOISY, SHOWN_CASES, TARGET_IS_IN_VIEW, EmulatedTest, TabTest
from support import EVERYTHING, EXAMPLE, run, suite

BAR = "document.querySelector('.for-all > div')"
LINKED_CASE = "document.querySelector('.case:has(:target)')"


class InEveryBrowser:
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

    def test_reloading_a_link_leaves_its_case_open_and_in_view(self):
        # Chromium is likeliest to leave the case closed if the page is quick to load.
        self.show(self.large(100, regressed=50))
        for link in [self.link_of(case_id) for case_id in ("c10", "c20", "c50", "c70", "c99")]:
            self.tab.go("about:blank")
            self.tab.go(link)
            self.assertSoon(TARGET_IS_IN_VIEW)
            self.tab.reload()
            self.assertSoon(TARGET_IS_IN_VIEW)
            self.assertSoon(f"{LINKED_CASE}.querySelector('bdi').offsetWidth", 0)

    def test_a_case_that_a_link_opened_can_be_closed_even_after_a_reload(self):
        self.show(EXAMPLE)
        self.tab.go(self.link_of("q1"))
        for is_reloaded in (False, True):
            if is_reloaded:
                self.tab.reload()
            self.assertSoon(f"{LINKED_CASE}.offsetHeight > 100")
            if not self.tab.ask(f"{LINKED_CASE}.firstChild.open"):  # only the stylesheet holds it
                self.tab.click(".case:has(:target) summary")
            self.assertSoon(f"{LINKED_CASE}.firstChild.getAnimations().length", 0)
            self.tab.click(".case:has(:target) summary")
            self.assertSoon(f"{LINKED_CASE}.offsetHeight < 100")

    def test_every_slice_is_in_sight_and_stays_in_its_place_when_chosen(self):
        self.show(self.large(400))
        places = f"[...{BAR}.children].map(chip => chip.offsetLeft)"
        before = self.tab.ask(places)
        self.tab.click(".for-all .to-s57")
        self.assertSoon("location.hash", "#show-all-s57")
        self.assertSoon(f"{BAR}.scrollHeight <= {BAR}.clientHeight + 1")
        self.assertSoon(places, before)

    def test_one_click_clears_both_filters_so_that_a_search_finds_any_case(self):
        self.show(EXAMPLE)
        self.tab.click(".for-any .to-passing")
        self.tab.click(".for-passing .to-s2")
        self.assertSoon(SHOWN_CASES, ["q3", "q4"])
        self.tab.click(".narrowed a")
        self.assertSoon(f"{SHOWN_CASES}.length", 6)
        self.assertTrue(self.tab.ask("find('q1')"))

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


class Chromium(InEveryBrowser, TabTest):
    start = staticmethod(browsers.chromium)


class Firefox(InEveryBrowser, TabTest):
    start = staticmethod(browsers.firefox)


class WebKit(InEveryBrowser, TabTest):
    start = staticmethod(browsers.webkit)


class Emulated(EmulatedTest):
    def test_filters_and_links_work_with_scripts_off(self):
        page = self.show(EXAMPLE, java_script_enabled=False)
        page.get_by_role("link", name="Improved").last.click()
        self.assertEqual(page.locator(".case:visible").count(), 2)
        page.get_by_role("link", name="Link").first.click()
        self.assertTrue(page.get_by_text("Counts both renewals.").is_visible())

    def test_a_phones_first_screen_has_the_rule_and_a_link_to_the_cases_answers(self):
        for arguments in (EXAMPLE, EVERYTHING, [*EVERYTHING, "--lang=zh"], NOISY):
            page = self.show(arguments, width=390)
            link = page.locator(".reason a").first
            self.assertLess(link.bounding_box()["y"], 200)
            link.click()
            self.assertTrue(page.evaluate(TARGET_IS_IN_VIEW))

    def test_the_way_back_to_the_filters_keeps_the_filter(self):
        page = self.show(self.large(400))
        page.locator(".for-any .to-regressed").click()
        page.evaluate("scrollTo(0, 5000)")
        page.mouse.click(600, 775)
        self.assertLess(page.evaluate("scrollY"), 1000)
        self.assertTrue(page.url.endswith("#show-regressed"))

    def test_the_way_back_to_the_filters_covers_no_rows_link(self):
        is_clickable = """link => {
            link.scrollIntoView({block: 'end'});
            scrollBy(0, 20);
            const box = link.getBoundingClientRect();
            return document.elementFromPoint(box.x + 2, box.y + box.height / 2) == link;
        }"""
        for lang in ("en", "zh"):
            page = self.show([*self.large(400), f"--lang={lang}"])
            for width in (320, 390, 1200):
                page.set_viewport_size({"width": width, "height": 800})
                self.assertTrue(page.locator(".case > a").nth(50).evaluate(is_clickable), width)
