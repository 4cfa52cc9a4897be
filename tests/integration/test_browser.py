"""The page in Chromium, and report.md in GitHub's Markdown parser. Needs chromium on PATH, and AXE_JS."""

import os
import shutil
from pathlib import Path

import cmarkgfm
from playwright.sync_api import sync_playwright
from support import EVERYTHING, EXAMPLE, HOSTILE, GateTest, hostile_inputs
from test_reports import Elements

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
OPEN_ALL = "document.querySelectorAll('details').forEach(details => details.open = true)"


class Browser(GateTest):
    @classmethod
    def setUpClass(cls):
        playwright = cls.enterClassContext(sync_playwright())
        cls.browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=FLAGS
        )
        cls.addClassCleanup(cls.browser.close)

    def show(self, arguments, **options):
        folder = self.scratch() / "out"
        self.assertEqual(self.main(*arguments, "--out-dir", folder).code, 1)
        page = self.browser.new_page(**options)
        self.addCleanup(page.close)
        self.requests = []
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto((folder / "report.html").as_uri(), wait_until="networkidle")
        return page

    def hostile(self, text=HOSTILE):
        return self.arguments(*hostile_inputs(text))[:-2]

    def visible_cases(self, page):
        return page.locator(".case:visible > summary > code").all_inner_texts()

    def test_hostile_text_runs_nothing_and_loads_nothing(self):
        page = self.show(self.hostile(), bypass_csp=True)
        self.assertEqual((self.requests, page.locator("script, img").count()), ([page.url], 0))
        self.assertTrue(page.title().startswith("BLOCKED"))
        self.assertIn("<img src=x.png>", page.locator(".case .text").first.inner_text())

    def test_the_policy_would_stop_a_script(self):
        page = self.show(EXAMPLE)
        page.evaluate(
            "document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))"
        )
        self.assertEqual(page.evaluate("typeof ran"), "undefined")

    def test_filters_and_anchors_need_no_script(self):
        page = self.show(
            EXAMPLE, java_script_enabled=False, viewport={"width": 1000, "height": 500}
        )
        for name, ids in (
            ("Improved", ["q1", "q2"]),
            ("To blame", ["q5"]),
            ("Still passing", ["q3", "q4", "q6"]),
        ):
            page.get_by_role("link", name=name).last.click()
            self.assertEqual(self.visible_cases(page), ids)
        page.locator(".reason a").click()
        self.assertEqual(len(self.visible_cases(page)), 6)
        self.assertIn("10:00 to 16:00", page.locator(".case:target ins").first.inner_text())
        self.assertLess(page.locator(".case:target").bounding_box()["y"], 500)

    def test_the_keyboard_filters_and_opens_a_case(self):
        page = self.show(EXAMPLE)
        for wanted in ("Improved", "q1"):
            for _ in range(20):
                page.keyboard.press("Tab")
                if wanted in page.evaluate("document.activeElement.textContent"):
                    break
            page.keyboard.press("Enter")
        self.assertEqual(self.visible_cases(page), ["q1", "q2"])
        self.assertTrue(page.get_by_text("Counts both renewals.").is_visible())

    def test_print_shows_closed_cases(self):
        page = self.show(EXAMPLE)
        height = page.locator(".case").last.bounding_box()["height"]
        page.emulate_media(media="print")
        self.assertGreater(page.locator(".case").last.bounding_box()["height"], 3 * height)

    def test_nothing_overflows_a_phone(self):
        for arguments in (
            EXAMPLE,
            EVERYTHING,
            [*EVERYTHING, "--lang=zh"],
            self.hostile(),
            self.hostile("W" * 900),
        ):
            for width in (375, 720):
                page = self.show(arguments, viewport={"width": width, "height": 700})
                page.evaluate(OPEN_ALL)
                self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), width)

    def test_axe_finds_no_violation(self):
        for arguments in (EXAMPLE, [*EVERYTHING, "--lang=zh"], self.hostile()):
            for scheme, width in (("light", 1200), ("dark", 1200), ("light", 375)):
                with self.subTest(arguments[0], scheme=scheme, width=width):
                    page = self.show(
                        arguments, color_scheme=scheme, viewport={"width": width, "height": 800}
                    )
                    page.evaluate(OPEN_ALL)
                    page.evaluate(Path(os.environ["AXE_JS"]).read_text("utf-8"))
                    violations = page.evaluate("axe.run()")["violations"]
                    self.assertEqual(
                        [(found["id"], found["nodes"][0]["html"]) for found in violations], []
                    )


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
            self.assertEqual(shape(text), shape("plain"), text)
