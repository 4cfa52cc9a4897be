"""What the page holds, read without a browser. integration/test_browser.py shows it in three."""

import json
import re
from html.parser import HTMLParser
from unittest import mock

from support import EVERYTHING, FIXTURES, FORMATS, GateTest, lone_script, run, scored, suite

FLOOR = "[overall]\nmax_drop = 0.5\nmin_pass_rate = 0.9"
SCORE = '[scores.s]\nbetter = "higher"\n'


class Node:
    """An element, whose children are elements and texts."""

    def __init__(self, tag, attrs):
        self.tag, self.attrs, self.children = tag, attrs, []
        self.classes = attrs.get("class", "").split()

    @property
    def text(self):
        return "".join(child if type(child) is str else child.text for child in self.children)

    def walk(self):
        for child in self.children:
            if type(child) is not str:
                yield child
                yield from child.walk()

    def all(self, name):
        """The elements within it that have this tag, or after a dot, this class."""
        return [node for node in self.walk() if name == node.tag or name[1:] in node.classes]

    def one(self, name):
        return self.all(name)[0]

    def texts(self, name):
        return [node.text for node in self.all(name)]


class Document(HTMLParser):
    """A page as a tree, with its cases by ID."""

    def __init__(self, html):
        super().__init__()
        self.size, self.stack = len(html.encode()), [Node("", {})]
        self.feed(html)
        self.root = self.stack[0]
        self.cases = {case.one("code").text: case for case in self.root.all(".case")}
        self.targets = {node.attrs["id"]: node for node in self.root.walk() if "id" in node.attrs}

    def handle_starttag(self, tag, attrs):
        node = Node(tag, dict(attrs))
        self.stack[-1].children.append(node)
        if tag != "meta":
            self.stack.append(node)

    def handle_endtag(self, tag):
        assert self.stack.pop().tag == tag

    def handle_data(self, data):
        self.stack[-1].children.append(data)

    def follow(self, link):
        return self.targets[link.attrs["href"][1:]]

    def view(self, name):
        """The IDs of the cases that have every class that a filter's chip picks."""
        chip = self.targets[name.removeprefix("#")]
        picked = {word.removeprefix("picks-") for word in chip.classes if word.startswith("picks-")}
        wanted = picked - {"all", "any"}
        return [case_id for case_id, case in self.cases.items() if wanted <= set(case.classes)]

    def opened(self):
        return [case_id for case_id, case in self.cases.items() if "open" in case.children[0].attrs]


def ids(*numbers):
    return [f"c{number}" for number in numbers]


def each(count, **fields):
    """The same fields for so many cases, with {} in a text standing for the case's number."""
    return {f"c{i}": {key: value.format(i) for key, value in fields.items()} for i in range(count)}


def trials(*rows):
    """A run of one case, from its trials."""
    results = [{"id": "c0", "trial": i, "passed": True} | row for i, row in enumerate(rows)]
    return {"suite": "v1", "run": "run", "results": results}


class PageTest(GateTest):
    def read(self, outcome):
        """The page, which is within its size and has no link that leads nowhere."""
        self.assertEqual(outcome.err, "")
        page = Document(outcome.text("html"))
        self.assertLessEqual(page.size, 5_000_000)
        links = {link.attrs["href"].removeprefix("#") for link in page.root.all("a")}
        self.assertEqual(links - page.targets.keys(), set())
        return page

    def page(self, *arguments):
        return self.read(self.gate(*arguments))

    def page_of(self, *arguments):
        folder = self.scratch() / "out"
        return self.read(self.main(*arguments, "--out-dir", folder, folder=folder))


class Filters(PageTest):
    def sliced(self):
        slices = {f"c{i}": {"slice": name} for i, name in enumerate("aaabbb")}
        slices["c3"]["tags"] = ["a"]
        return self.page(suite(6, **slices), run("110111"), run("011000"))

    def test_the_worst_slice_and_each_row_lead_to_the_slices_cases(self):
        page = self.sliced()
        worst = page.root.one("header").all("a")[-1]
        self.assertEqual((worst.text, page.view(worst.attrs["href"])), ("b", ids(3, 4, 5)))
        rows = {a.text: page.view(a.attrs["href"]) for a in page.root.one(".slices").all("a")}
        self.assertEqual(rows, {"b": ids(3, 4, 5), "a": ids(0, 3, 2, 1)})

    def test_a_slice_and_a_state_combine_in_either_order(self):
        page = self.sliced()
        in_slice = {a.text: a for a in page.root.one(".for-s2").all("a")}
        in_state = {a.text: a for a in page.root.one(".for-regressed").all("a")}
        for chip in (in_slice["▼ Regressed 2"], in_state["a 2"]):
            self.assertEqual(page.view(chip.attrs["href"]), ids(0, 3))

    def test_every_chip_counts_what_it_shows(self):
        page = self.page_of(*EVERYTHING)
        chips = [chip for bar in page.root.all(".bar") for chip in bar.all("a")]
        self.assertGreater(len(chips), 30)
        for chip in chips:
            self.assertEqual(len(page.view(chip.attrs["href"])), int(chip.one("b").text))

    def test_cases_come_in_the_order_of_concern(self):
        cases = suite(7, **each(7, prompt="Why?") | {"c5": {"critical": True, "prompt": "Why?"}})
        page = self.page(cases, run("11 00 00 10 11 00 11"), run("11 00 11 10 10 00 00"))
        self.assertEqual(list(page.cases), ids(5, 6, 4, 3, 2, 1, 0))
        self.assertEqual(page.opened(), ids(5, 6, 4))


class Clutter(PageTest):
    def test_the_first_regression_comes_before_scores_slices_and_noise(self):
        titles = self.page_of(*EVERYTHING).root.texts("h2")
        self.assertEqual(titles, ["Cases", "Scores", "Slices", "Change or noise?", "Inputs"])

    def test_three_cases_are_open_and_the_same_cases_get_one_filter(self):
        page = self.page(suite(9, **each(9, prompt="Why?")), run("1" * 9), run("0" * 8 + "1"))
        self.assertEqual(page.opened(), ids(0, 1, 2))
        self.assertNotIn("show-blame", page.targets)
        self.assertEqual(page.root.one(".reason").all("a")[-1].attrs["href"], "#show-regressed")

    def test_a_case_has_one_tag_for_its_state_and_the_labels_are_explained(self):
        page = self.read(self.marks("111 110", "000 100", "[steady]\nfailures = 1"))
        self.assertEqual(page.cases["c0"].texts(".tag"), ["Broken"])
        self.assertIn("too often for chance", page.root.one(".filters").text)

    def test_figures_over_other_cases_than_the_totals_say_so(self):
        rules = self.page_of(*EVERYTHING).targets["rules"].text
        self.assertIn("3.5/5 (70%); without 1 waived", rules)
        self.assertIn("without 1 waived, without 1 that the baseline did not grade", rules)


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


class LargeRuns(PageTest):
    def large(self, old, new, rules=None):
        count = len(new)
        cases = suite(count, **each(count, prompt="Question {}?"))
        answers = each(count, output="Answer {}.")
        return self.page(cases, run(old, **answers), run(new, **answers), rules)

    def test_three_thousand_cases_all_have_their_question_and_answers(self):
        page = self.large("1" * 3000, "1" * 2990 + "0" * 10)
        self.assertEqual(len(page.cases), 3000)
        for case_id, case in page.cases.items():
            self.assertEqual(case.one("summary").one("bdi").text, f"Question {case_id[1:]}?")
        self.assertEqual(len(page.root.all(".body")), 3000)
        self.assertNotIn("This page lists", page.root.text)

    def test_under_a_floor_regressions_come_first_and_no_filter_is_empty(self):
        old = "0" * 3500 + "1" * 200 + "0" * 150 + "1" * 150
        page = self.large(old, "0" * 3700 + "1" * 300, FLOOR)
        self.assertEqual(list(page.cases)[:200], ids(*range(3500, 3700)))
        for label, count in (("regressed", 200), ("improved", 150), ("passing", 100)):
            shown = page.view(f"show-{label}")
            self.assertEqual(len(shown), count)
            self.assertTrue(page.cases[shown[0]].all(".body"))
        self.assertTrue(all(page.cases[i].all(".body") for i in page.view("show-regressed")))

        more = page.root.one(".reason").all("a")[-1]
        self.assertEqual((more.text, more.attrs["href"]), ("3,695 more", "#show-blame"))
        self.assertIn("This page lists 3,000 of the 4,000 cases", page.root.text)
        self.assertIn("Cases that open to show their answers: 300.", page.root.text)

    def test_the_cases_that_a_score_moved_most_are_listed_wherever_they_stand(self):
        with mock.patch.object(lone_script, "LISTED_CASES", 50):
            page = self.page(suite(200), scored(*[1] * 200), scored(*[1] * 199, 5))
        self.assertIn(page.follow(page.root.one(".score").one("a")), page.cases["c199"].walk())

    def test_long_texts_that_grow_when_escaped_stay_within_the_size(self):
        long = each(700, output='<"&' * 2000, reason="界" * 3000)
        cases = suite(700, **each(700, prompt="<" * 3000, slice="{}" + "&" * 900))
        rules = '[slices."*"]\nmax_drop = 0'
        outcome = self.gate(cases, run("1" * 700, **long), run("0" * 700, **long), rules)
        self.assertEqual(len(self.read(outcome).cases), 700)
        self.assertLess((outcome.folder / "report.md").stat().st_size, 65_536)

    def test_fewer_cases_are_listed_if_their_lines_do_not_fit(self):
        with mock.patch.object(lone_script, "PAGE_BYTES", 60_000):
            page = self.read(self.marks("1" * 500, "1" * 499 + "0"))
        self.assertLessEqual(page.size, 61_000)
        self.assertEqual(next(iter(page.cases)), "c499")
        self.assertIn(f"This page lists {len(page.cases)} of the 500 cases", page.root.text)

    def test_a_case_too_large_for_the_page_is_cut_and_not_dropped(self):
        rows = [{"output": f"{i}" + "&" * 20_000} for i in range(100)]
        failed = [row | {"passed": False, "reason": "<" * 20_000} for row in rows]
        page = self.page(suite(1), trials(*rows), trials(*failed))
        self.assertEqual(len(page.cases["c0"].all("h4")), 200)


class Scores(PageTest):
    def card(self, *arguments):
        return self.page(*arguments).root.one(".score")

    def test_a_broken_limit_lists_its_cases_by_how_far_they_moved(self):
        page = self.page(
            suite(15), scored(*[20] * 15), scored(21, *range(19, 5, -1)), SCORE + "max_worsening=0"
        )
        wanted = [f"c{i} -{i}" for i in range(14, 0, -1)]
        self.assertEqual(page.root.one(".score").texts("li"), wanted)
        self.assertEqual(page.view("show-blame"), ids(*range(14, 0, -1)))
        self.assertIn("s 20 → 6", page.cases["c14"].texts("small"))

    def test_each_of_two_broken_limits_has_its_own_cases(self):
        rules = SCORE + "max_worsening = 0\nmin = 9"
        card = self.card(suite(), scored(20, 1), scored(10, 1), rules)
        parts = [node.text for node in card.children if node.tag in ("h4", "ol")]
        self.assertEqual(parts[1::2], ["c0 -10", "c1 1"])
        self.assertEqual(parts[::2], ["The cases that changed most", "The cases' worst values"])
        self.assertNotRegex(card.text, "[▲▼]")

    def test_a_case_shows_the_trial_that_moved_and_every_trials_scores(self):
        def graded(*values):
            return trials(*({"output": f"worth {v}", "scores": {"s": v}} for v in values))

        page = self.page(suite(1), graded(8, 9, 8), graded(8, 7, 1), SCORE + "max_worsening = 0")
        old, new = page.cases["c0"].all(".side")
        self.assertEqual((old.one(".text").text, new.one(".text").text), ("worth 9", "worth 1"))
        self.assertEqual(old.texts("li") + new.texts("li"), [f"s {v}" for v in (9, 8, 8, 1, 8, 7)])

    def test_the_card_has_the_rules_figures(self):
        card = self.card(suite(), scored(4, 2), scored(3, 1), SCORE + 'max_worsening = "10%"')
        for words in ("3 → 2 -1", "at most 0.3 (10% of the baseline)", "1 (3 → 2;"):
            self.assertIn(words, card.text)
        self.assertNotIn("The rule", card.text)

    def test_the_card_says_why_the_rules_figures_differ(self):
        waiver = '\n[[waivers]]\nid = "c0"\nreason = "known"\nexpires = 2099-01-01'
        for rules, why in (
            ("max_worsening = 0" + waiver, "leaves out waived cases"),
            ("max_worsening = 0\npercentile = 95", "uses p95 of the trials"),
            ("min = 0" + waiver, "every case that the candidate scored"),
        ):
            self.assertIn(why, self.card(suite(), scored(4, 2), scored(3, 1), SCORE + rules).text)

    def test_the_chart_counts_each_moved_case_and_draws_the_interval(self):
        outcome = self.gate(suite(6), scored(*[5] * 6), scored(1, 1, 4, 5, 5, 7), SCORE)
        card = self.read(outcome).root.one(".score")
        bars = [(bar.classes, bar.text) for bar in card.all("rect")]
        self.assertEqual(bars, [(["bad"], "2"), (["bad"], "1"), (["good"], "1")])
        band = card.one(".band").attrs
        for end, value in zip(("x1", "x2"), outcome.report["scores"]["s"]["interval"], strict=True):
            self.assertAlmostEqual(float(band[end][:-1]), 50 + 50 * value / 4, delta=0.06)
        self.assertIn("Cases: 6, of which 3 fell and 1 rose", card.text)

    def test_a_deciding_score_says_so_and_tags_the_cases_that_it_moved(self):
        files = [FIXTURES / "csv" / f"scores-{name}.csv" for name in ("old", "new")]
        page = self.page_of(*files, "--scorer", "faithfulness", "--pass-at", "0.8")
        self.assertIn("passes only if faithfulness ≥ 0.8", page.root.one(".score").text)
        self.assertIn("faithfulness 1 → 0.5", page.root.one(".case").texts("small"))

    def test_extreme_scores_are_drawn_within_the_chart(self):
        for old, new in (((-1e308, 1e308), (1e308, -1e308)), ((0, 0), (5e-324, 0)), ((1,), (2,))):
            chart = self.card(suite(len(old)), scored(*old), scored(*new)).one("svg")
            for shape in chart.walk():
                for name in shape.attrs.keys() & {"x", "x1", "x2", "cx"}:
                    self.assertTrue(0 <= float(shape.attrs[name][:-1]) <= 100, shape.attrs)


class Trials(PageTest):
    def test_a_flaky_case_shows_a_pass_and_a_failure_whole_and_lists_every_trial(self):
        rows = [{"output": f"{i} " + "word " * 1500, "passed": i != 13} for i in range(15)]
        page = self.page(suite(1), trials({}), trials(*rows))
        side = page.cases["c0"].all(".side")[1]
        in_view = [child.text for child in side.children if "text" in child.classes]
        self.assertEqual(in_view, [rows[13]["output"], rows[0]["output"]])
        self.assertEqual(len(side.all("h4")), 15)

    def test_cases_that_now_always_fail_have_a_filter(self):
        page = self.read(self.marks("111 111 100 000", "000 100 000 000"))
        self.assertEqual(page.view("show-always"), ids(0, 2))
        self.assertEqual(page.view("show-flaky"), ids(1))

    def noisy(self, *reruns):
        folder = FIXTURES / "noisy"
        arguments = [folder / "baseline.csv", folder / "candidate.csv"]
        if reruns:
            arguments += ["--rerun", *(folder / f"rerun-{n}.csv" for n in reruns)]
        return self.page_of(*arguments, "--rules", folder / "rules.toml")

    def test_steady_cases_show_their_state_and_attempts(self):
        for reruns, state, wanted in (
            ((), "suspect", "Suspect: ✗, up to 3 more"),
            ((1,), "suspect", "Suspect: ✗✗, up to 2 more"),
            ((1, 2), "broken", "Broken: ✗✗✗✗"),
        ):
            page = self.noisy(*reruns)
            self.assertIn("cancel-order", page.view(f"show-{state}"))
            self.assertEqual(page.cases["cancel-order"].one(".attempts").text, wanted)
            self.assertEqual("suspects.txt" in page.root.text, state == "suspect")
        self.assertEqual(page.view("show-cleared"), ["order-status"])
        self.assertIn("Cleared: ✗✓", page.cases["order-status"].text)
        self.assertEqual(len(page.view("show-unguarded")), 3)

    def test_a_reruns_answer_is_shown(self):
        again = self.write(self.scratch() / "again.json", run("11", c0={"output": "second try"}))
        rules = "[steady]\nfailures = 3"
        page = self.page(suite(), run("111 111"), run("01"), rules, "--rerun", again)
        self.assertIn("Rerun 1: ✓ passedsecond try", page.cases["c0"].text)


class Differences(PageTest):
    def marks_of(self, old, new):
        page = self.page(suite(1), run("1", c0={"output": old}), run("0", c0={"output": new}))
        return page.root.texts("del"), page.root.texts("ins")

    def test_indentation_is_marked(self):
        old, new = "if a:\n    b()\n    c()", "if a:\n    b()\nc()"
        self.assertEqual(self.marks_of(old, new), (["    "], []))
        self.assertEqual(self.marks_of("a:\n\tb", "a:\n  b"), (["\t"], ["  "]))
        self.assertEqual(self.marks_of(old, new.replace("a", "z")), (["a", "    "], ["z"]))

    def test_long_answers_are_cut_around_their_difference(self):
        old, new = ("same " * 20_000 + word + " end" * 20_000 for word in ("LEFT", "RIGHT"))
        removed, added = self.marks_of(old, new)
        self.assertEqual((removed[0], added[0]), ("LEFT", "RIGHT"))


class Promptfoo(PageTest):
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
        self.assertIn("The same in both: Model", page.root.text)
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

    def test_a_native_runs_metadata_is_compared_too(self):
        old, new = (run() | {"metadata": {"model": name, "seed": 1}} for name in ("small", "big"))
        setup = self.page(suite(), old, new).root.one(".setup")
        self.assertEqual(setup.texts("td"), ["Model", "small", "big"])


class Safety(PageTest):
    def test_nothing_can_run_or_load(self):
        root = self.page_of(*EVERYTHING).root
        self.assertFalse({node.tag for node in root.walk()} & {"script", "img", "link", "iframe"})
        self.assertNotRegex(root.one("style").text, r"url\(|@import")
        self.assertIn("default-src 'none'", json.dumps([meta.attrs for meta in root.all("meta")]))

    def test_a_template_escapes_its_values(self):
        fill = lone_script.template(lone_script.el("p", "{1}", title="{0}"))
        self.assertEqual(fill('"{1}', "<b>"), '<p title="&quot;{1}">&lt;b&gt;</p>')

    def test_only_a_rule_with_has_can_hide_a_case(self):
        css = re.sub(r"(?s)/\*.*?\*/", "", self.page_of(*EVERYTHING).root.one("style").text)
        hiding = re.findall(r"([^{}]*\.case(?::not\(\S+\))?) \{ display: none", css)
        self.assertGreater(len(hiding), 5)
        self.assertEqual([selector for selector in hiding if ":has(" not in selector], [])
