"""The order of the page's sections, and that it can run and load nothing."""

import json

from support import EVERYTHING

from gate.report_support import PageTest


class Order(PageTest):
    def test_the_first_regression_comes_before_scores_slices_and_noise(self):
        titles = self.page_of(*EVERYTHING).root.texts("h2")
        self.assertEqual(
            titles, ["Cases", "Scores", "Slices", "Real change or noise?", "Files that were read"]
        )


class Safety(PageTest):
    def test_nothing_can_run_or_load(self):
        root = self.page_of(*EVERYTHING).root
        self.assertFalse({node.tag for node in root.walk()} & {"script", "img", "link", "iframe"})
        self.assertNotRegex(root.one("style").text, r"url\(|@import")
        self.assertIn("default-src 'none'", json.dumps([meta.attrs for meta in root.all("meta")]))
