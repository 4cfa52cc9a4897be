"""Hostile text does nothing in Chromium, or in GitHub's Markdown parser."""

import cmarkgfm
from browser_support import EmulatedTest
from gate.report_support import Elements
from support import EXAMPLE, HOSTILE, GateTest, hostile_inputs


class Page(EmulatedTest):
    def test_hostile_text_would_load_nothing_even_without_the_policy(self):
        page = self.show(self.hostile(), bypass_csp=True)
        page.wait_for_load_state("networkidle")
        self.assertEqual(self.requests, [page.url])

    def test_the_policy_would_stop_a_script(self):
        page = self.show(EXAMPLE)
        script = "Object.assign(document.createElement('script'), {text: 'ran = 1'})"
        page.evaluate(f"document.body.append({script})")
        self.assertEqual(page.evaluate("typeof ran"), "undefined")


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
