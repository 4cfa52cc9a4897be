"""The page's links lead to their cases."""

from support import EVERYTHING, run, suite

from gate.report_support import PageTest


class Links(PageTest):
    def test_a_cases_link_leads_inside_it_so_that_the_browser_opens_it(self):
        page = self.page_of(*EVERYTHING)
        for case in page.cases.values():
            link = case.children[-1]
            self.assertEqual(link.text, "Link")
            self.assertIn(page.follow(link), case.one("details").children)

    def test_a_link_depends_only_on_the_id(self):
        pages = [self.read(self.marks("111", marks)) for marks in ("110", "011")]
        first, second = ({i: c.one("a").attrs for i, c in page.cases.items()} for page in pages)
        self.assertEqual(first, second)

    def test_a_sentence_links_an_id_that_it_had_to_change(self):
        for name in ("line\nbreak", "long" * 200):
            own = {"id": name}
            page = self.page(
                suite(1, c0=own | {"critical": True}), run("1", c0=own), run("0", c0=own)
            )
            self.assertEqual(len(page.root.one(".reason").all("a")), 1)
