"""Native files: an ordinary one gives the clean result, and a mistake is named with its place."""

import json
import sys

from support import GateTest, lines, run, scored, suite

from gate.read.refusal_support import HEADER, RefusalTest


class OrdinaryFiles(GateTest):
    def test_an_integer_id_pairs_with_the_same_digits_as_text(self):
        outcome = self.gate(
            suite(2, c0={"id": 7}, c1={"id": "问题"}), *[run(c0={"id": "7"}, c1={"id": "问题"})] * 2
        )
        self.assertEqual(outcome.changed("unchanged"), ["7", "问题"])

    def test_any_output_is_kept(self):
        deep = json.loads("[" * 100 + "]" * 100)
        for output in ("", None, 0, {"a": [1, None]}, "x" * 300_000, "\x1b[31mred\x00", deep):
            with self.subTest(output=str(output)[:20]):
                outcome = self.gate(
                    suite(c0={"prompt": output}), run(), run("01", c0={"output": output})
                )
                self.assertVerdict(outcome, "overall.max_drop")
                self.assertEqual(outcome.report["cases"][0]["candidate"]["output"], output)

    def test_null_or_empty_optional_fields_are_absent(self):
        nulls = dict.fromkeys(("reason", "trial", "scores", "fingerprint")) | {"error": ""}
        outcome = self.gate(
            suite(c0={"slice": None, "tags": None}), run(), run(c0=nulls) | {"grader": None}
        )
        self.assertVerdict(outcome)
        self.assertEqual(outcome.notices, {})

    def test_unknown_fields_of_runs_are_dropped_and_named_once(self):
        outcome = self.gate(
            suite(), run(c0={"slice": "x", "skipped": True}), run(c1={"critical": True}) | {"at": 1}
        )
        self.assertEqual(
            outcome.report["notices"],
            [{"code": "unknown_fields", "names": ["at", "critical", "skipped", "slice"]}],
        )
        self.assertEqual(outcome.report["cases"][0]["baseline"], {"passed": True, "output": None})
        self.assertEqual(
            (outcome.report["slices"], outcome.report["cases"][1]["critical"]), ({}, False)
        )

    def test_json_lines_without_a_header_are_read_with_a_notice(self):
        outcome = self.gate(
            lines(*suite(1)["cases"]), lines(*run("1")["results"]), lines(*run("0")["results"])
        )
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(
            (outcome.report["suite"], outcome.report["candidate_run"]), (None, "candidate")
        )
        self.assertIn("version_not_checked", outcome.notices)


BAD_RUNS = {
    "passed as text": (
        run(c1={"passed": "false"}),
        "results[1].passed",
        'Found `"false"`',
        "`true` or `false`",
    ),
    "passed as 0": (run(c1={"passed": 0}), "results[1].passed", "Found `0`"),
    "passed as null": (run(c1={"passed": None}), "results[1].passed", "Found `null`"),
    "no passed": (
        lines(HEADER, {"id": "c0", "passed": True}, {"id": "c1"}),
        "candidate.json:3, passed",
        "missing",
    ),
    "no ID": (lines(HEADER, {"passed": True}), "candidate.json:2, id", "missing"),
    "blank ID": (run(c0={"id": " "}), "results[0].id", "blank in 1 of 2 rows"),
    "ID as a fraction": (run(c0={"id": 1.0}), "results[0].id", "Found `1.0`"),
    "ID as true": (run(c0={"id": True}), "results[0].id", "Found `true`"),
    "long ID": (run(c0={"id": "x" * 1001}), "1,001", "limit of 1,000"),
    "ID twice": (
        lines(HEADER, *run(c1={"id": "c0"})["results"]),
        "candidate.json:3",
        "candidate.json:2",
        "twice",
    ),
    "passed with an error": (run(c0={"error": "boom"}), "results[0]", "has an error"),
    "score as text": (run(c0={"scores": {"s": "0.8"}}), "results[0].scores.s", "without quotes"),
    "score past any float": (run(c0={"scores": {"s": 10**400}}), "results[0].scores.s", "finite"),
    "trial as text": (run(c0={"trial": "0"}), "results[0].trial", "integer"),
    "row that is no object": (HEADER | {"results": [True]}, "results[0]", "curly braces"),
    "no name": ({"suite": "v1", "results": run()["results"]}, "candidate.json, run", "missing"),
    "no results": (HEADER | {"results": []}, "holds no cases or results"),
    "header alone": (lines(HEADER), "results", "missing"),
    "a suite": (suite(), "looks like a suite"),
    "a suite in lines": (lines({"suite": "v1"}, {"id": "c0", "prompt": "?"}), "looks like a suite"),
    "a bare list": (run()["results"], "no known format", "`--field id=id`"),
    "prose": ("All went well\n", "no known format", "no header"),
}
BAD_SUITES = {
    "critcal": (
        suite(c1={"critcal": True}),
        "cases[1].critcal",
        "Did you mean `critical`?",
        "`metadata`",
    ),
    "capital letter": (lines({"ID": "c0"}), "Did you mean `id`?"),
    "unknown at the top": (suite() | {"critical": ["c0"]}, "Unknown name `critical`"),
    "critical as text": (suite(c0={"critical": "true"}), "cases[0].critical"),
    "critical as null": (suite(c0={"critical": None}), "cases[0].critical"),
    "tags as text": (suite(c0={"tags": "a"}), "cases[0].tags", "list"),
    "tag as a number": (suite(c0={"tags": [1]}), "cases[0].tags", "Found `1`"),
    "7 and '7'": (suite(c0={"id": 7}, c1={"id": "7"}), "`7` appears twice", "cases[0]", "cases[1]"),
    "no version": ({"cases": suite()["cases"]}, "suite.json, suite", "missing"),
    "no cases": (suite(0), "holds no cases"),
    "a run": (run(), "not a suite", "swapped"),
    "a run in lines": (lines(HEADER, *run()["results"]), "not a suite"),
}


class Mistakes(RefusalTest):
    def test_each_mistake_in_a_run_is_refused_with_its_cause_in_both_languages(self):
        self.assertEachRefused(BAD_RUNS, lambda content: (suite(), run(), content))

    def test_each_mistake_in_a_suite_is_refused_with_its_cause_in_both_languages(self):
        self.assertEachRefused(BAD_SUITES, lambda content: (content, run(), run()))


class NativeScores(GateTest):
    def test_a_number_that_no_float_can_hold_is_refused_whatever_its_sign(self):
        for value in (10**400, -(10**400)):
            self.assertRefused(self.gate(suite(1), scored(1), scored(value)), "scores.s")

    def test_the_largest_float_is_a_score(self):
        largest = scored(sys.float_info.max)
        self.assertVerdict(self.gate(suite(1), largest, largest))
