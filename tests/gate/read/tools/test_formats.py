"""Other tools' files. Those in formats/ were written by the real tools, on canned models."""

import io
import json
import sys
import unittest
import zipfile
from unittest import mock

from support import FORMATS, Shards, lines, lone_script

from gate.tool_files import ALLOW_NEW, ToolTest, inspect_log, junit, sample

TRIVIA = ["capital-au", "zh-poet"], ["leap-days", "symbol-gold"]
# The improved and the regressed cases, by each tool's own account.
CHANGED = {
    **dict.fromkeys(("promptfoo", "inspect", "deepeval", "pydantic-evals"), TRIVIA),
    "junit": [[f"evals.test_trivia::test_answer[{name}]" for name in names] for names in TRIVIA],
    "junit-reruns": (
        ["evals.test_flaky::test_now_passes_on_retry"],
        ["evals.test_flaky::test_now_always_fails"],
    ),
    "lm-eval": (TRIVIA[0], ["largest-ocean", *TRIVIA[1]]),
    "deepeval-unnamed": (["Sound a duck makes", "两种主食"], ["Colour of coal", "用一个字形容雪"]),
    "inspect-deflate": (["8", "jars"], ["chat"]),
    "pydantic-evals-repeat": (["冰点"], ["boil", "legs"]),
    "inspect-epochs": (["11", "2"], ["10", "3"]),
    "promptfoo-repeat": (["“苹果”的英文？"], ["Past tense of go?", "Plural of child?"]),
}
REFUSED = {"inspect-errored": "did not finish", "promptfoo-mixed": "`only in baseline`"}


def needs_zstd(path):
    return (
        path.suffix == ".eval"
        and zipfile.ZipFile(io.BytesIO(path.read_bytes())).infolist()[0].compress_type == 93
    )


class RealFiles(ToolTest):
    def test_each_folder_gives_its_expected_figures(self):
        formats, baselines = set(), sorted(FORMATS.glob("*/baseline.*"))
        self.assertLessEqual({*CHANGED, *REFUSED}, {old.parent.name for old in baselines})
        for old in baselines:
            expected = json.loads((old.parent / "expect.json").read_text("utf-8"))
            self.assertTrue(expected)
            for wanted in expected:
                with self.subTest(old.parent.name, ending=old.suffix):
                    outcome = self.pair(
                        old, old.with_stem("candidate"), None, *wanted.pop("args", [])
                    )
                    if needs_zstd(old) and sys.version_info < (3, 14):
                        self.assertRefused(outcome, "Python 3.14", "--log-format json")
                    elif wanted["exit"] == 2:
                        self.assertRefused(outcome, REFUSED[old.parent.name])
                    else:
                        report = outcome.report
                        found = {"exit": outcome.code, **report["overall"], **report["changes"]}
                        self.assertEqual({key: round(found[key], 4) for key in wanted}, wanted)
                        formats.add(report["inputs"][0]["format"])
                        if names := CHANGED.get(old.parent.name):
                            self.assertEqual(
                                [outcome.changed("improved"), outcome.changed("regressed")],
                                list(names),
                            )
        self.assertEqual(formats, {known.name for known in lone_script.READERS})

    def test_what_the_page_shows_is_carried_over(self):
        for folder in ("promptfoo", "inspect", "deepeval", "pydantic-evals"):
            with self.subTest(folder):
                cases = self.alone(sample(folder))
                case, errored = cases["capital-au"], cases["symbol-gold"]["candidate"]
                self.assertEqual(case["tags"], ["geography"])
                self.assertIn("What is the capital of Australia?", str(case["prompt"]))
                self.assertIn("Canberra", case["candidate"]["output"])
                self.assertIn("latency_ms", case["candidate"]["scores"])
                self.assertEqual((bool(errored["error"]), errored["passed"]), (True, False))
                self.assertNotIn("latency_ms", errored["scores"])
                self.assertIsNone(cases["leap-days"]["candidate"]["error"])

    def test_critical_cases_come_from_the_rules_or_a_suite(self):
        old, new = sample("deepeval", "baseline"), sample("deepeval")
        outcome = self.pair(old, new, '[critical]\nslices = ["math"]')
        self.assertVerdict(outcome, "critical")
        self.assertEqual(outcome.notices["no_suite"]["critical"], 2)
        cases = [
            {"id": row["name"], "critical": row["name"] == "leap-days"} for row in old["testCases"]
        ]
        outcome = self.gate({"suite": "mine", "cases": cases}, old, new)
        self.assertEqual(
            (outcome.report["gate"]["critical_failures"], outcome.report["slices"]),
            (["leap-days"], {}),
        )
        self.assertIn("version_not_checked", outcome.notices)
        self.assertEqual(outcome.report["cases"][0]["expected"], "Canberra")
        for field in ("prompt", "expected"):
            own = {"suite": "mine", "cases": [case | {field: "my own"} for case in cases]}
            self.assertEqual(self.gate(own, old, new).report["cases"][0][field], "my own")

    def test_with_no_suite_the_file_that_lost_a_case_is_named(self):
        short = sample("deepeval")
        short["testCases"].pop()
        self.assertRegex(self.pair(sample("deepeval"), short).err, r"--> .*candidate\.json\n")
        self.assertNotIn("stale_baseline", self.pair(short, short).notices)

    def test_tags_that_only_the_candidate_has_are_slices(self):
        old = sample("deepeval", "baseline")
        for row in old["testCases"]:
            row["tags"] = []
        self.assertVerdict(
            self.pair(old, sample("deepeval"), '[critical]\nslices = ["math"]'), "critical"
        )

    def test_a_candidate_cannot_move_a_case_out_of_its_slice(self):
        new = sample("deepeval")
        for row in new["testCases"]:
            row["tags"] = ["other"]
        self.assertVerdict(
            self.pair(sample("deepeval", "baseline"), new, '[critical]\nslices = ["math"]'),
            "critical",
        )

    def test_retiring_a_case_that_still_runs_hides_nothing(self):
        old, new = sample("deepeval", "baseline"), sample("deepeval")
        self.assertIn(
            "leap-days",
            self.pair(old, new, '[cases]\nretired = ["leap-days"]').changed("regressed"),
        )

    def test_shards_of_two_formats(self):
        self.assertRefused(
            self.pair(sample("deepeval"), Shards([sample("deepeval"), sample("inspect")])),
            "different formats",
        )

    def test_overlapping_shards(self):
        whole = sample("deepeval-unnamed")
        self.assertRefused(self.pair(whole, Shards([whole, whole])), "appears twice")

    def test_a_scorer_that_would_do_nothing(self):
        for flag in ("--scorer=Contains", "--pass-at=0"):
            self.assertRefused(
                self.pair(sample("deepeval"), sample("deepeval"), None, flag), "no effect"
            )


class Promptfoo(ToolTest):
    def test_shared_and_missing_descriptions(self):
        rules = '[cases]\nmax_new = 1\nretired = ["only in baseline"]'
        outcome = self.pair(sample("promptfoo-mixed", "baseline"), sample("promptfoo-mixed"), rules)
        self.assertEqual(
            outcome.changed("improved"),
            ["greeting | Say hello in Spanish", "same name | 说出一个大于十的偶数"],
        )
        self.assertEqual(
            outcome.changed("regressed"), ["broken grader", "same name | Name a prime above 10"]
        )

    def test_a_changed_model_or_prompt_compares_and_a_changed_test_does_not(self):
        old = lines(*sample("promptfoo", ending="jsonl"))
        edits = {"provider": {"id": "other"}, "prompt": {"raw": "new", "label": "new"}}
        self.assertVerdict(
            self.pair(old, lines(*(row | edits for row in sample("promptfoo", ending="jsonl"))))
        )
        for edit in ({"assert": []}, {"threshold": 0.1}, {"vars": {"question": "easier"}}):
            rows = sample("promptfoo", ending="jsonl")
            rows[0]["testCase"] |= edit
            self.assertEqual(
                self.pair(old, lines(*rows), ALLOW_NEW).changed("new"),
                [rows[0]["testCase"]["description"]],
            )

    def test_provider_and_prompt_join_the_id_where_there_are_several(self):
        row = {
            "testIdx": 0,
            "success": True,
            "testCase": {"description": "t"},
            "prompt": {"label": "p"},
        }
        rows = [
            row | {"promptIdx": index, "provider": {"id": name}} for index, name in enumerate("ab")
        ]
        self.assertEqual(list(self.alone(lines(*rows))), ["t | a", "t | b"])

    def test_an_older_row_without_a_failure_reason(self):
        row = {
            "success": False,
            "error": "why",
            "vars": {"q": "failed"},
            "testCase": {},
            "gradingResult": {"pass": False},
        }
        cases = self.alone(
            lines(
                row | {"testIdx": 0},
                row | {"testIdx": 1, "vars": {"q": "errored"}, "gradingResult": None},
            )
        )
        self.assertEqual([case["candidate"]["error"] for case in cases.values()], [None, "why"])

    def test_refusals(self):
        short = sample("promptfoo")
        short["results"]["results"].pop()
        self.assertRefused(self.pair(short, short), "did not finish", "7 of the 8")
        stripped = lines(
            *({"testIdx": index, "success": True, "testCase": {}} for index in range(2))
        )
        self.assertRefused(self.pair(stripped, stripped), "neither a name nor an input")
        unsure = lines({"testIdx": 0, "success": "true", "testCase": {}})
        self.assertRefused(self.pair(unsure, unsure), "success", "`true` or `false`")
        for xml in (
            '<testsuites name="promptfoo"><testcase name="test 1: a"/></testsuites>',
            "<promptfoo/>",
        ):
            self.assertRefused(self.pair(xml, xml), "Pass its JSON")


def archive(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as file:
        for name, value in members.items():
            file.writestr(name, json.dumps(value))
    return data.getvalue()


def packed(log):
    return {
        "header.json": log | {"samples": None},
        **{f"samples/{row['id']}.json": row for row in log["samples"]},
    }


class Inspect(ToolTest):
    def passes(self, log, *flags):
        return [case["candidate"]["passed"] for case in self.alone(log, *flags).values()]

    def test_values(self):
        log = inspect_log("C", "P", "I", True, "yes", "1.0", 0.5, "N")
        self.assertEqual(self.passes(log), [True, False, False, True, True, True, False, False])
        self.assertEqual(
            self.passes(log, "--pass-at=0.5"), [True, True, False, True, True, True, True, False]
        )

    def test_a_value_that_cannot_decide(self):
        for value, fragment in (
            (1.5, "--pass-at"),
            (-1, "--pass-at"),
            ("good", '"good"'),
            ([1], "[1]"),
        ):
            self.assertRefused(
                self.pair(inspect_log(1), inspect_log(value)), fragment, "samples[0]"
            )
        self.assertEqual(self.passes(inspect_log(4, 3.9), "--pass-at=4"), [True, False])

    def test_an_unscored_sample_is_an_error(self):
        for value, error in ((float("nan"), "s: NaN"), (None, "s: null")):
            outcome = self.pair(inspect_log(1, 1), inspect_log(1, value))
            self.assertVerdict(outcome, "overall.max_drop")
            self.assertEqual(outcome.report["cases"][1]["candidate"]["error"], error)

    def test_an_errored_sample_fails_whatever_its_score(self):
        for value in (1, None, "unreadable"):
            new = inspect_log(1, value)
            new["samples"][1]["error"] = {"message": "timed out"}
            outcome = self.pair(inspect_log(1, 1), new)
            self.assertVerdict(outcome, "overall.max_drop")
            self.assertEqual(outcome.report["cases"][1]["candidate"]["error"], "timed out")

    def test_the_baseline_chooses_the_score(self):
        old = inspect_log({"x": 0, "y": 1}, results={"headline": {"scorer": "s", "score": "y"}})
        outcome = self.pair(old, inspect_log({"x": 1, "y": 0}))
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(outcome.notices["scorer_chosen"]["choices"], ["s.x", "s.y"])
        self.assertVerdict(self.pair(old, inspect_log({"x": 1, "y": 0}), None, "--scorer=s.x"))
        self.assertRefused(
            self.pair(old, inspect_log({"x": 1})), "no score `s.y`", "candidate.json"
        )

    def test_positions_are_not_ids(self):
        outcome = self.pair(
            inspect_log(1, 0, ids=[1, 2], inputs="AB"), inspect_log(1, 0, ids=[1, 2], inputs="BA")
        )
        self.assertEqual(
            (outcome.changed("regressed"), outcome.changed("improved")), (["A"], ["B"])
        )
        self.assertEqual(list(self.alone(inspect_log(1, 1, ids=[1, 3]))), ["1", "3"])

    def test_equal_inputs_stay_separate_and_long_ones_readable(self):
        log = inspect_log(
            1, 0, 1, 1, ids=[1, 2, 3, 4], inputs=["A", "A", "word " * 50 + "x", "word " * 50 + "y"]
        )
        outcome = self.pair(log, log)
        self.assertEqual(outcome.notices["equal_inputs"]["ids"], ["A", "A #2"])
        self.assertRegex(outcome.report["cases"][3]["id"], r"^word word .*… [0-9a-f]{8}$")

    def test_a_changed_target_is_an_edit_and_a_changed_scorer_another_grader(self):
        new = inspect_log(1, 1)
        new["samples"][0]["target"] = "easier"
        self.assertEqual(self.pair(inspect_log(0, 1), new, ALLOW_NEW).changed("new"), ["a"])
        logs = [
            inspect_log(1, eval={"task": "t", "scorers": [{"name": "s", "options": {"model": m}}]})
            for m in "ab"
        ]
        self.assertRefused(self.pair(*logs), "`grader`")

    def test_several_tasks_on_one_side(self):
        logs = Shards([inspect_log(1), inspect_log(0, eval={"task": "u"})])
        self.assertEqual(list(self.alone(logs)), ["a | t", "a | u"])

    def test_refusals(self):
        refused = {
            "cancelled": inspect_log(1, status="cancelled"),
            "invalidated": inspect_log(1, invalidated=True),
            "1 of 2 planned": inspect_log(1, eval={"task": "t", "dataset": {"sample_ids": [1, 2]}}),
            "--log-samples": inspect_log(),
            "appears twice": inspect_log(1, 0, ids="aa"),
            "neither pass flags nor scores": inspect_log(samples=[{"id": "a", "input": "A"}]),
            "did not finish": archive({"_journal/start.json": {}}),
            "not valid `zip`": archive(packed(inspect_log(1)))[:-30],
            "no known format": archive({"other.json": {}}),
        }
        for fragment, log in refused.items():
            self.assertRefused(self.pair(log, log), fragment)

    def test_the_size_limit_is_on_the_unpacked_archive(self):
        data = archive(packed(inspect_log(1, inputs=["x" * 50_000])))
        self.assertVerdict(self.pair(data, data))
        with mock.patch.object(lone_script, "MAX_BYTES", 40_000):
            self.assertRefused(self.pair(data, data), "1 GiB")

    @unittest.skipIf(sys.version_info < (3, 14), "Zstandard needs Python 3.14")
    def test_a_member_of_several_zstandard_frames(self):
        from compression import zstd

        frames = mock.Mock(
            compress=lambda data: zstd.compress(data[:9]) + zstd.compress(data[9:]), flush=bytes
        )
        with mock.patch.object(zipfile, "_get_compressor", return_value=frames):
            data = archive(packed(inspect_log(1, 0)), zipfile.ZIP_ZSTANDARD)
        self.assertEqual(self.passes(data), [True, False])


class LmEval(ToolTest):
    def rows(self, *docs):
        return lines(
            *(
                {"doc_id": index, "doc": doc, "acc": doc.get("ok", 1)}
                for index, doc in enumerate(docs)
            )
        )

    def test_ids(self):
        self.assertEqual(
            list(self.alone(self.rows({"id": 0, "question": "A"}, {"id": 1, "question": "B"}))),
            ["A", "B"],
        )
        self.assertEqual(
            list(self.alone(self.rows({"id": 5, "question": "A"}, {"goal": "G", "n": 2}))),
            ["5", "G | 2"],
        )

    def test_names_of_a_score(self):
        files = [FORMATS / "lm-eval" / f"{side}.jsonl" for side in ("baseline", "candidate")]
        for name in ("exact_match", "exact_match,none"):
            self.assertVerdict(self.pair(*files, None, f"--scorer={name}"), "overall.max_drop")
        files = [FORMATS / "lm-eval-filters" / path.name for path in files]
        self.assertRefused(
            self.pair(*files, None, "--scorer=exact_match"), "`exact_match,strict-match`"
        )

    def test_the_task_in_the_files_name_joins_the_id_where_there_are_several(self):
        def side():
            folder = self.scratch()
            names = (f"samples_{task}_2026-01-02T03-04-05.678.jsonl" for task in ("law", "art"))
            return Shards(self.write(folder / name, self.rows({"question": "A"})) for name in names)

        self.assertEqual(self.pair(side(), side()).changed("unchanged"), ["A | art", "A | law"])

    def test_refusals(self):
        twice = self.rows({"question": "A"}) * 2
        self.assertRefused(self.pair(twice, twice), "appears twice")
        self.assertRefused(
            self.pair(twice, FORMATS / "lm-eval" / "aggregate-only.json"), "samples_<task>"
        )


class DeepEval(ToolTest):
    def test_the_wrapped_file_and_pytests_numbered_names(self):
        rows = [
            {"name": f"test_x[row{i}]", "input": text, "success": True}
            for i, text in enumerate("AB")
        ]
        self.assertEqual(list(self.alone({"testRunData": {"testCases": rows}})), ["A", "B"])

    def test_a_conversation(self):
        turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
        cases = self.alone(
            {
                "testCases": [],
                "conversationalTestCases": [{"name": "c", "success": False, "turns": turns}],
            }
        )
        self.assertEqual(
            (cases["c"]["prompt"], cases["c"]["candidate"]["output"]), (["Hi"], ["Hello"])
        )

    def test_a_lowered_threshold_or_a_lost_metric_is_an_edit(self):
        for metrics in ([], [{"name": "Contains", "threshold": 0.1}]):
            new = sample("deepeval")
            new["testCases"][0]["metricsData"] = metrics
            self.assertEqual(
                self.pair(sample("deepeval"), new, ALLOW_NEW).changed("new"), ["capital-au"]
            )


class PydanticEvals(ToolTest):
    def test_a_crashed_evaluator_is_an_error_though_the_rest_are_true(self):
        new = sample("pydantic-evals")
        new["cases"][0]["evaluator_failures"] = [{"error_message": "judge down"}]
        self.assertEqual(
            self.pair(sample("pydantic-evals"), new).changed("regressed"), ["capital-au"]
        )

    def test_having_no_assertions_is_no_pass(self):
        log = sample("pydantic-evals")
        log["cases"][0]["assertions"] = {}
        self.assertIs(self.alone(log)["capital-au"]["candidate"]["passed"], False)
        rows = [
            {
                "name": f"Case {i}",
                "inputs": f"q{i}",
                "assertions": {},
                "scores": {"s": {"value": i}},
            }
            for i in (0, 1)
        ]
        cases = self.alone({"name": "n", "cases": rows})
        self.assertEqual(
            {key: case["candidate"]["passed"] for key, case in cases.items()},
            {"q0": False, "q1": True},
        )

    def test_a_score_never_overrules_an_assertion(self):
        row = {"name": "a", "assertions": {"x": {"value": False}}, "scores": {"s": {"value": 1}}}
        shards = [
            {"name": "n", "cases": [own]} for own in (row, row | {"name": "b", "assertions": {}})
        ]
        self.assertEqual(
            [case["candidate"]["passed"] for case in self.alone(Shards(shards)).values()],
            [False, True],
        )


class JUnit(ToolTest):
    def test_other_writers(self):
        xml = """
            <?xml version="1.0" encoding="UTF-8"?>
            <testsuite name="outer">
              <testcase classname="a.B" name="flaky" time="1,234.5"><flakyFailure/></testcase>
              <testcase classname="a.B" name="rerun"><failure/><rerunFailure/></testcase>
              <testcase classname="jest" name="jest">
                <failure>\x1b[31m &#27;[0m &#x1B;[0m</failure>
              </testcase>
              <testsuite name="inner"><testcase classname="test" name="node"/></testsuite>
              <testcase classname="test" name="todo"><skipped type="todo"/><failure/></testcase>
              <testcase classname="g" name="disabled" status="notrun"/>
              <testcase classname="g" name="failed" status="fail"/>
              <testcase classname="p" name="t[\\u4e2d\\U0001f600]">
                <system-out>a&#10;b</system-out>
              </testcase>
            </testsuite>"""
        sides = {key: case["candidate"] for key, case in self.alone(xml).items()}
        self.assertEqual(
            [key for key, side in sides.items() if side["passed"]],
            ["a.B::flaky", "outer::inner::node", "p::t[中😀]"],
        )
        self.assertEqual(
            [key for key, side in sides.items() if "skipped" in side],
            ["outer::todo", "g::disabled"],
        )
        self.assertEqual(
            (sides["jest"]["reason"], sides["p::t[中😀]"]["output"]), ("␛[31m ␛[0m ␛[0m", "a\nb")
        )

    def test_rows_of_one_name_pass_only_together(self):
        for bodies in (
            ("", "<failure/>"),
            ("<skipped/>", ""),
            ("", "<error/>"),
        ):
            outcome = self.pair(junit("", ""), junit(*bodies, "", names="aab"))
            self.assertVerdict(outcome, "overall.max_drop")
            self.assertEqual(outcome.notices["merged_rows"]["ids"], ["a"])

    def test_a_skip_in_the_baseline_buys_no_pass(self):
        self.assertVerdict(
            self.pair(junit("<skipped/>", ""), junit("", "<skipped/>")),
            "overall.max_drop",
        )

    def test_a_skip_an_error_and_a_failure_are_told_apart(self):
        rows = {  # whether it was skipped, its error and its reason
            "><skipped/><failure/>": (None, None, "failure"),
            "><skipped/><error/>": (None, "error", "skipped"),
            ' status="fail"><error/>': (None, "error", None),
            ' status="fail"><failure>why</failure>': (None, None, "why"),
            ' status="notrun"><skipped>why</skipped><system-out/>': (True, None, "why"),
        }
        for row, wanted in rows.items():
            tests = f'<testcase name="ok"/><testcase name="a" time="1"{row}</testcase>'
            xml = f"<testsuite>{tests}</testsuite>"
            side = self.alone(xml)["a"]["candidate"]
            self.assertEqual((side.get("skipped"), side["error"], side["reason"]), wanted)
            self.assertEqual(
                (side["passed"], "latency_ms" in side["scores"]),
                (False, wanted[:2] == (None, None)),
            )

    def test_numbered_parameters_get_a_notice(self):
        xml = junit("", "", names=["t[row0]", "t[row1]"])
        self.assertEqual(self.pair(xml, xml).notices["positional_names"]["ids"], ["t[row0]"])

    def test_refusals(self):
        refused = [
            ("DOCTYPE", '<!DOCTYPE a [<!ENTITY b "c">]>' + junit("")),
            ("did not finish", "<testsuite><testcase name='a'/><testcase/></testsuite>"),
            ("did not finish", junit('<error message="collection failure"/>')),
            (
                "did not finish",
                "<testsuite><testcase name='a'/><error message='setup'/></testsuite>",
            ),
            ("was skipped", junit("<skipped/>")),
            ("holds no cases", "<testsuites/>"),
            ("not valid `XML`", junit("")[:-5]),
            ("no known format", "<html/>"),
        ]
        for fragment, xml in refused:
            self.assertRefused(self.pair(junit(""), xml), fragment, "candidate.json")
