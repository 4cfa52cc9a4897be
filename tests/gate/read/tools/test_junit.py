"""Reading JUnit XML: names, outcomes, merged rows and unfinished runs."""

from gate.tool_files import ToolTest, junit


class JUnitTest(ToolTest):
    def beside_a_pass(self, xml):
        return f'<testsuites><testsuite><testcase name="ok"/></testsuite>{xml}</testsuites>'

    def state(self, *testcases):
        """Return the outcome of case a, given the attributes and children of each of its rows."""
        rows = "".join(f'<testcase name="a" {rest}</testcase>' for rest in testcases)
        result = self.result(self.beside_a_pass(rows))
        states = [key for key in ("passed", "error", "skipped") if result.get(key)]
        return " ".join(states) or "failed"


class Names(JUnitTest):
    def test_the_dialects_of_other_test_runners_are_read(self):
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

    def test_numbered_parameters_get_a_notice(self):
        xml = junit("", "", names=["t[row0]", "t[row1]"])
        self.assertEqual(self.pair(xml, xml).notices["positional_names"]["ids"], ["t[row0]"])

    def test_a_long_name_is_cut_to_fit(self):
        for size, is_whole in ((989, True), (990, False), (2000, False)):
            (name,) = self.alone(junit("", names=["x" * size]))
            self.assertEqual(len(name) == size, is_whole)

    def test_the_name_of_the_root_element_is_not_part_of_an_id(self):
        old, new = (
            junit("").replace("<testsuites>", f'<testsuites name="{name}">') for name in "xy"
        )
        self.assertVerdict(self.pair(old, new))

    def test_a_project_called_promptfoo_is_not_its_export(self):
        self.assertEqual(
            len(self.alone(junit("").replace("<testsuites>", '<testsuites name="promptfoo">'))), 1
        )
        self.assertEqual(list(self.alone(junit("", names=["test 1"]))), ["test 1"])

    def test_a_property_is_a_slice_or_a_score(self):
        def run(value):
            entries = f'<property name="category" value="x"/><property name="f1" value="{value}"/>'
            return junit(f"<properties>{entries}</properties>")

        outcome = self.pair(run(1), run(0), '[scores.f1]\nbetter = "higher"\nmax_worsening = 0')
        self.assertEqual((outcome.code, list(outcome.report["slices"])), (1, ["x"]))


class Outcomes(JUnitTest):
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

    def test_each_status_attribute_gives_its_outcome(self):
        for attributes, state in (
            ('status="run"', "passed"),
            ('status="failed"', "failed"),
            ('status="failure"', "failed"),
            ('status="error"', "failed"),
            ('status="disabled"', "skipped"),
            ('status="run" result="suppressed"', "skipped"),
            ('result="skipped"', "skipped"),
        ):
            self.assertEqual(self.state(f"{attributes}>"), state, attributes)

    def test_a_skip_in_the_baseline_does_not_hide_a_regression(self):
        self.assertVerdict(
            self.pair(junit("<skipped/>", ""), junit("", "<skipped/>")),
            "overall.max_drop",
        )

    def test_a_test_that_ctest_could_not_start_is_an_error(self):
        skipped = '<skipped message="Unable to find executable"/>'
        file = self.beside_a_pass(f'<testcase name="a" status="notrun">{skipped}</testcase>')
        self.assertEqual(self.result(file)["error"], "Unable to find executable")

    def test_googletests_skip_is_no_pass(self):
        file = self.beside_a_pass('<testcase name="a" status="run" result="skipped"/>')
        self.assertEqual(
            (self.result(file)["passed"], self.result(file).get("skipped")), (False, True)
        )

    def test_empty_output_is_harmless(self):
        self.assertEqual(self.state("><system-out/>"), "passed")

    def test_a_failure_whose_message_is_internal_error_is_an_ordinary_failure(self):
        self.assertEqual(self.state('><failure message="internal error"/>'), "failed")


class MergedRows(JUnitTest):
    def test_rows_of_one_name_pass_only_together(self):
        for bodies in (
            ("", "<failure/>"),
            ("<skipped/>", ""),
            ("", "<error/>"),
        ):
            outcome = self.pair(junit("", ""), junit(*bodies, "", names="aab"))
            self.assertVerdict(outcome, "overall.max_drop")
            self.assertEqual(outcome.notices["merged_rows"]["ids"], ["a"])

    def test_of_rows_with_one_name_a_failure_is_worst_and_then_an_error(self):
        for worse, milder, state in (
            ("><failure/>", "><error/>", "failed"),
            ("><failure/>", "><skipped/>", "failed"),
            ("><error/>", "><skipped/>", "error"),
        ):
            self.assertEqual((self.state(worse, milder), self.state(milder, worse)), (state, state))


class UnusableFiles(JUnitTest):
    def test_an_unfinished_empty_or_malformed_file_is_refused_with_its_cause(self):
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

    def test_a_suites_own_failure_is_an_unfinished_run(self):
        broken = junit("").replace("</testsuites>", '<failure message="boom"/></testsuites>')
        self.assertRefused(self.pair(junit(""), broken), "boom")

    def test_a_part_that_never_ran_is_refused(self):
        for xml in (
            '<testsuite name="refunds" failures="1"/>',
            '<testsuite name="refunds" tests="3" skipped="2"><properties/></testsuite>',
            '<testsuite><testsuite name="refunds" errors="1"/></testsuite>',
            '<testcase name="internal"><error message="internal error">refunds</error></testcase>',
            '<testcase classname="Test suite failed to run" name="x">'
            "<error>refunds</error></testcase>",
        ):
            with self.subTest(xml):
                file = self.beside_a_pass(xml)
                self.assertRefused(self.pair(junit(""), file), "did not finish", "refunds")

    def test_an_empty_or_skipped_suite_is_harmless(self):
        for counts in ('tests="0" errors="0"', 'tests="2" skipped="1" disabled="1"'):
            self.assertEqual(list(self.alone(self.beside_a_pass(f"<testsuite {counts}/>"))), ["ok"])
