"""Which cases the page lists, and in what order."""

from unittest import mock

from support import lone_script, run, scored, suite

from gate.report_support import PageTest, for_each_case, ids


class Order(PageTest):
    def test_the_most_important_cases_come_first_and_are_open(self):
        cases = suite(
            7, **for_each_case(7, prompt="Why?") | {"c5": {"critical": True, "prompt": "Why?"}}
        )
        page = self.page(cases, run("11 00 00 10 11 00 11"), run("11 00 11 10 10 00 00"))
        self.assertEqual(list(page.cases), ids(5, 6, 4, 3, 2, 1, 0))
        self.assertEqual(page.opened(), ids(5, 6, 4))


class Clutter(PageTest):
    def test_three_cases_are_open_and_the_same_cases_get_one_filter(self):
        page = self.page(
            suite(9, **for_each_case(9, prompt="Why?")), run("1" * 9), run("0" * 8 + "1")
        )
        self.assertEqual(page.opened(), ids(0, 1, 2))
        self.assertNotIn("show-blame", page.targets)
        self.assertEqual(page.root.one(".reason").all("a")[-1].attrs["href"], "#show-regressed")

    def test_a_case_has_one_tag_for_its_state_and_the_statuses_are_explained(self):
        page = self.read(self.marks("111 110", "000 100", "[steady]\nfailures = 1"))
        self.assertEqual(page.cases["c0"].texts(".tag"), ["Broken"])
        self.assertIn("too many times to be bad luck", page.root.one(".filters").text)


class LargeRuns(PageTest):
    def test_the_cases_that_a_score_moved_most_are_listed_wherever_they_stand(self):
        with mock.patch.object(lone_script, "LISTED_CASES", 50):
            page = self.page(suite(200), scored(*[1] * 200), scored(*[1] * 199, 5))
        self.assertIn(page.follow(page.root.one(".score").one("a")), page.cases["c199"].walk())
