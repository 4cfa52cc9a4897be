"""Open the page in a browser, for the tests in test_browser_*.py.

They need the programs named in browsers.py, and the path of axe.min.js in AXE_JS.
"""

import json
import time

import browsers
from support import FIXTURES, HOSTILE, GateTest, hostile_inputs, run, suite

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


class PageTest(GateTest):
    def written(self, arguments):
        """The page of a blocked comparison."""
        folder = self.scratch() / "out"
        self.assertEqual(self.main(*arguments, "--out-dir", folder).code, 1)
        return folder / "report.html"

    def hostile(self, text=HOSTILE):
        return self.arguments(*hostile_inputs(text))[:-2]

    def large(self, count=3000, regressed=200):
        """As many cases and slices as a page holds. The first cases regress."""
        numbers = range(count)
        cases = {f"c{i}": {"slice": f"s{i % 100}", "prompt": f"Question {i}?"} for i in numbers}
        answers = {f"c{i}": {"output": f"Answer {i}. " * 20} for i in numbers}
        old = run("1" * count, **answers)
        new = run("0" * regressed + "1" * (count - regressed), **answers)
        return self.arguments(suite(count, **cases), old, new)[:-2]


class TabTest(PageTest):
    """A test that drives one tab. `start` gives a tab of the browser to use."""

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


class EmulatedTest(PageTest):
    """A test that needs Chromium's control over requests, scripts, media and the screen."""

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
