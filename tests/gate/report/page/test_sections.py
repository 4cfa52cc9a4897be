"""The page's table of settings, and the names of the runs."""

import json

from support import FORMATS, run, suite

from gate.report_support import PageTest
from gate.verdict_support import LibraryCallTest


class RunNames(LibraryCallTest):
    def test_names_are_shown_only_if_they_tell_the_runs_apart(self):
        for old, new, is_shown in (
            ("large", "small", True),
            ("results", "results", False),
            ("1", "results", False),
        ):
            page = self.gate(suite(), run(name=old), run(name=new)).text("html")
            self.assertEqual(f"<code>{new}</code>" in page, is_shown)


class Settings(PageTest):
    def test_a_changed_prompt_stands_above_the_cases_and_vars_are_filled_in(self):
        old = (FORMATS / "promptfoo" / "baseline.json").read_text("utf-8")
        new = old.replace("Answer briefly", "Answer politely")
        page = self.page(None, old, new)
        setup = page.root.one(".setup")
        self.assertEqual(
            setup.texts("td"),
            ["Prompt", "Answer briefly: {{question}}", "Answer politely: {{question}}"],
        )
        self.assertEqual((setup.texts("del"), setup.texts("ins")), (["briefly"], ["politely"]))
        self.assertIn("The same in both runs: Model", page.root.text)
        titles = page.root.texts("h2")
        self.assertEqual(titles[:2], ["What changed between the runs", "Cases"])
        expected = page.cases["capital-au"].all(".given")[1].text
        self.assertIn("Canberra", expected)
        self.assertNotIn("{{", expected)

    def test_a_providers_settings_are_compared_without_its_key(self):
        old, new = (json.loads((FORMATS / "promptfoo/baseline.json").read_bytes()) for _ in "12")
        new["config"]["providers"][0]["config"] = {"model": "big", "apiKey": "sk-1"}
        cells = self.page(None, old, new).root.one(".setup").texts("td")
        self.assertEqual(cells, ["Parameters", '{"model": "small"}', '{"model": "big"}'])

    def test_a_native_runs_metadata_is_compared_as_settings(self):
        old, new = (run() | {"metadata": {"model": name, "seed": 1}} for name in ("small", "big"))
        setup = self.page(suite(), old, new).root.one(".setup")
        self.assertEqual(setup.texts("td"), ["Model", "small", "big"])
