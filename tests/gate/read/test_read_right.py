"""What needs no guess is read right: errors, twins, totals, slices, numbers and tools' files."""

from support import Shards, lines, run, suite

from gate.rows_support import HALF, RowsTest, as_csv, fields, graded, table
from gate.tool_files import (
    ALLOW_NEW,
    DROP,
    ToolTest,
    deepeval,
    deepeval_case,
    deepeval_metric,
    junit,
    promptfoo,
    promptfoo_row,
)

NO_REGRESSIONS = "[overall]\nmax_regressions = 0"
STEADY = "[overall]\nmax_drop = 1\n[steady]\nfailures = 2"
SAFETY = '[critical]\nslices = ["safety"]'


class Errors(RowsTest):
    def errors(self, outcome, side="baseline"):
        return self.report(outcome)["runs"][side]["errors"]

    def test_a_status_of_http_is_an_error_and_an_amount_is_not(self):
        for value, errors in ((399, 0), (400, 1), (599, 1), (600, 0)):
            outcome = self.read(f"id,passed,error\na,0,{value}\nb,1,0\nc,0,")
            self.assertEqual(self.errors(outcome), errors, value)

    def test_an_error_field_that_the_candidate_lacks_is_looked_for_again(self):
        old, new = "id,passed,error\na,1,\nb,1,\nc,0,x", "id,passed,exception\na,1,\nb,0,x\nc,1,"
        for flags in ([], fields("error=error")):
            self.assertEqual(self.errors(self.compare(old, new, *flags), "candidate"), 1)

    def test_a_named_error_field_may_be_only_in_the_candidate(self):
        new = table(id="ab", passed=[True, False], oops=[None, "x"])
        outcome = self.compare(graded("11"), new, *fields("error=oops"))
        self.assertEqual(self.errors(outcome, "candidate"), 1)

    def test_error_when_by_flag_and_by_rule(self):
        text = "id,passed,status,score\na,1,ok,4\nb,1,Timeout,2\nc,0,ok,-1.0\nd,1,ok,2\ne,1,ok,4"
        rules = '[fields]\nerror_when = { status = ["timeout"], score = [-1] }'
        flags = fields("error_when=status=timeout", "error_when=score=-1")
        for outcome in (self.read(text, rules=rules), self.read(text, *flags)):
            self.assertEqual((self.errors(outcome), self.passes(outcome)), (2, "10011"))
            self.assertEqual(self.means(outcome), {"score": 3})

    def test_error_when_takes_a_blank_a_wildcard_and_words_in_a_score(self):
        text = "id,score,note\na,1,\nb,$ERROR$,fine\nc,0,HTTP 503 from the judge\nd,1,fine\ne,1,ok"
        for value, passes in (("note=", "00011"), ("note=HTTP *", "10011")):
            outcome = self.read(
                text, *HALF, *fields("error_when=score=$ERROR$", f"error_when={value}")
            )
            self.assertEqual((self.errors(outcome), self.passes(outcome)), (2, passes))

    def test_error_when_needs_its_field_in_one_run(self):
        flags, marked = (
            fields("error_when=status=down"),
            table(id="a", passed=[True], status=["up"]),
        )
        self.assertVerdict(self.compare(graded("1"), marked, *flags))
        self.assertRefused(self.read(graded("1"), *flags), "no field `status`", "error_when")
        for value in ('"status"', "{ status = [[1]] }"):
            self.assertRefused(self.read(marked, rules=f"[fields]\nerror_when = {value}"), "values")

    def test_a_verdicts_skip_or_error_counts_when_a_score_decides(self):
        text = "id,verdict,score\na,skip,0\nb,error,1\nc,fail,1\nd,,1\ne,pass,0"
        totals = self.report(self.read(text, *HALF))["runs"]["baseline"]
        self.assertEqual((totals["skips"], totals["errors"], totals["passed"]), (1, 1, 2))
        for outcome in (
            self.read(text, *HALF, *fields("ignore=verdict")),
            self.read(table(id="ab", tone=table(result=["error"] * 2), score=[1, 1]), *HALF),
        ):
            self.assertEqual(self.errors(outcome), 0)


class Roles(RowsTest):
    def test_an_ignored_field_is_shown_and_has_no_other_role(self):
        rows = table(id="ab", passed=[True, False], error=["x", "y"], n=[1, 2])
        outcome = self.read(rows, *fields("ignore=error", "ignore=n"))
        self.assertEqual((self.passes(outcome), self.means(outcome)), ("10", {}))
        self.assertIn('"error": "y"', outcome.report["cases"][1]["candidate"]["reason"])
        refusal = self.read(rows, "--scorer=n", "--pass-at=1", *fields("ignore=n"))
        self.assertRefused(refusal, "both ignored and used")

    def test_the_grader_is_a_field_or_a_key_beside_the_rows(self):
        for path, shape in {
            "who": lambda who: table(id="a", passed=[True], who=[who]),
            "meta.who": lambda who: {"meta": {"who": who}, "rows": graded("1")},
            "Who": lambda who: f"Who,{who}\n\nid,question,passed\na,Why?,true",
            "by": lambda who: lines({"by": who}, *graded("11")),
        }.items():
            with self.subTest(path):
                flags = fields(f"grader={path}")
                self.assertVerdict(self.compare(shape("x"), shape("x"), *flags))
                self.assertRefused(self.compare(shape("x"), shape("y"), *flags), "`grader`")
        self.assertRefused(self.read(graded("1"), *fields("grader=who")), "no field `who`")

    def test_the_grader_counts_when_a_score_decides(self):
        old, new = (table(id="a", score=[1], who=[who]) for who in "xy")
        self.assertRefused(self.compare(old, new, *HALF, *fields("grader=who")), "`grader`")

    def test_what_is_constant_and_differs_is_shown_as_changed(self):
        old, new = (
            {
                "api_key": f"sk-{name}",
                "rows": table(id="ab", passed=[True] * 2, tag_line=[name] * 2),
            }
            for name in ("brisk", "gentle")
        )
        page = self.compare(old, new).text("html")
        self.assertRegex(page, "(?s)What changed.*tag_line.*brisk.*gentle")
        self.assertNotIn("sk-", page)

    def test_a_prompt_and_its_accuracy_in_chinese(self):
        outcome = self.read("提示词,是否准确\n几点开门？,是\n能带狗吗？,否\n")
        self.assertEqual(self.roles(outcome), {"input": ["提示词"], "passed": ["是否准确"]})


class Twins(RowsTest):
    def numbered(self, marks, order=(1, 2, 3)):
        rows = table(id=[1, 2, 3], question="xxy", passed=[mark == "1" for mark in marks])
        return [rows[place - 1] for place in order]

    def test_their_numbers_tell_them_apart_in_any_order(self):
        old = self.numbered("101")
        self.assertVerdict(self.compare(old, self.numbered("101", (2, 1, 3)), rules=NO_REGRESSIONS))
        outcome = self.compare(old, self.numbered("011", (2, 1, 3)), rules=NO_REGRESSIONS)
        self.assertEqual(
            (outcome.changed("regressed"), outcome.changed("improved")), (["x"], ["x #2"])
        )

    def test_only_its_own_rerun_clears_one(self):
        for order, code in (((2,), 0), ((1,), 1), ((3, 1), 1)):
            rerun = self.write(self.scratch() / "rerun", self.numbered("111", order))
            flags = (self.numbered("111"), self.numbered("101"), "--rerun", rerun)
            self.assertEqual(self.compare(*flags, rules=STEADY).code, code, order)

    def test_numbers_are_the_ids_where_every_input_repeats(self):
        rows = table(id=[1, 2, 3, 4], task="xxyy", passed=[True] * 4)
        self.assertEqual(self.ids(self.read(rows, "--repeats")), ["1", "2", "3", "4"])
        self.assertEqual(self.ids(self.read(rows, "--repeats", *fields("id=task"))), ["x", "y"])
        rows = table(id=[1, 2, 3, 4], task="xxyy", trial=[0, 1, 0, 1], passed=[True] * 4)
        self.assertEqual(self.ids(self.read(rows)), ["x", "y"])

    def test_a_model_or_a_language_is_no_trial(self):
        for name in ("model", "模型", "lang"):
            rows = table(id="aabb", **{name: ["x", "y"] * 2}, passed=[True] * 4)
            self.assertRefused(self.read(rows, "--repeats"), "appears twice", name)
            for role in ("trial", "ignore"):
                self.assertEqual(
                    self.ids(self.read(rows, "--repeats", *fields(f"{role}={name}"))), ["a", "b"]
                )

    def test_a_run_a_seed_or_a_measure_is_one(self):
        for column in (
            {"run_id": "xyxy"},
            {"n": [1, 2, 1, 2]},
            {"tool": "xyxx"},
            {"answer": "xyxy"},
        ):
            rows = table(id="aabb", **column, passed=[True] * 4)
            self.assertEqual(self.ids(self.read(rows, "--repeats")), ["a", "b"], column)

    def test_repeats_and_reruns_must_be_of_one_model(self):
        def of(model, marks):
            return [row | {"model": model} for row in graded(marks)]

        new = Shards([of("b", "10"), of("c", "11")])
        self.assertRefused(self.compare(of("a", "10"), new, "--repeats"), "`model` is `c`", "`b`")
        self.assertVerdict(self.compare(of("a", "10"), new, "--repeats", *fields("ignore=model")))
        for model, code in (("b", 0), ("a", 2)):
            rerun = self.write(self.scratch() / "rerun", of(model, "11")[1:])
            outcome = self.compare(of("a", "11"), of("b", "10"), "--rerun", rerun, rules=STEADY)
            self.assertEqual(outcome.code, code)

    def test_a_native_rerun_must_name_the_candidates_settings(self):
        settings = {"model": "m", "params": {"a": 1, "b": 2}, "system_sha256": "s", "at": 1}
        new = run("10") | {"metadata": settings}
        for change, code in (
            ({"at": 2, "partial": True, "params": {"b": 2, "a": 1}}, 0),
            ({"model": "n"}, 2),
            ({"params": {}}, 2),
            ({"system_sha256": None}, 2),
        ):
            rerun = self.write(
                self.scratch() / "rerun", run("11") | {"metadata": settings | change}
            )
            outcome = self.gate(suite(), run(name="old"), new, STEADY, "--rerun", rerun)
            self.assertEqual(outcome.code, code, change)

    def test_two_candidates_are_not_just_told_to_be_repeats(self):
        refusal = self.compare(graded("11"), Shards([graded("10"), graded("11")]))
        self.assertRefused(refusal, "different runs, gate each on its own")


class Rows(RowsTest):
    def test_what_is_a_case_in_one_run_is_no_total_in_the_other(self):
        like, unlike = (f"id,score\na,1\nb,0.5\nmean,{score}" for score in (0.75, 0.1))
        self.assertRegressed(self.compare(like, unlike, *HALF), "mean")
        self.assertEqual(self.compare(unlike, like, *HALF).changed("improved"), ["mean"])
        self.assertEqual(self.ids(self.compare(like, "id,score\na,1\nb,1", *HALF)), ["a", "b"])

    def test_the_last_of_appended_runs_can_be_named(self):
        old = {"runs": [{"results": graded("11")}]}
        new = {"runs": [*old["runs"], {"results": graded("10")}]}
        self.assertRefused(self.compare(old, new), "runs.0.results", "runs.1.results")
        self.assertRegressed(self.compare(old, new, *fields("rows=runs.-1.results")), "b")
        self.assertRefused(self.compare(old, new, *fields("rows=runs.-2.results")), "no rows")

    def test_a_folder_stands_for_the_result_files_below_it(self):
        home = self.scratch()
        for side, marks in (("old [1]", "11"), ("new", "10")):
            for row in graded(marks):
                (home / side / f"{row['id']}.json").mkdir(parents=True)
                self.write(home / side / f"{row['id']}.json" / "result.JSON", row)
            self.write(home / side / "README.md", "Results")
            self.write(home / side / ".cache.json", "{}")
        self.assertRegressed(self.compare(home / "old [1]", home / "new"), "b")
        self.assertRefused(self.compare(self.scratch(), home / "new"), "No file below")

    def test_a_cases_slices_come_from_any_trial(self):
        trials = [{"category": "x", "tags": "t"}, {"category": "safety"}, {"error": "boom"}]
        rows = [{"id": "a", "trial": n, "passed": n < 2} | own for n, own in enumerate(trials)]
        for content in (rows, rows[::-1]):
            outcome = self.read(content, rules=SAFETY)
            self.assertVerdict(outcome, "critical", DROP)
            self.assertEqual(sorted(outcome.report["slices"]), ["safety", "t", "x"])

    def test_a_slice_that_only_the_candidate_has_is_critical(self):
        old, new = (
            table(id="ab", category=[name, "x"], passed=[False, True]) for name in ("x", "safety")
        )
        self.assertVerdict(self.compare(old, new, rules=SAFETY), "critical")


class Values(RowsTest):
    def test_a_spreadsheets_spelling_is_no_edit_and_another_number_is(self):
        for old, new, code in (
            *(("2.50", "2.5", 0), ("5", "5.0", 0), ("True", "TRUE", 0), ("False", "0", 0)),
            *(("2.5", "2.05", 2), ("50", "5", 2), ("true", "0", 2), ("1" * 25, "1" * 24 + "2", 2)),
        ):
            files = (f"id,expected,passed\na,{value},pass" for value in (old, new))
            self.assertEqual(self.compare(*files).code, code, (old, new))

    def test_a_point_may_separate_thousands_only_beside_decimal_commas(self):
        rules = '[scores.ms]\nbetter = "lower"\nmax = 2000'
        for other, delimiter, code in (
            ("0,9", ";", 2),
            ("1", ";", 2),
            ("0,9", "\t", 2),
            ("0.9", ";", 0),
            ("1", "\t", 0),
            ("0,9", ",", 0),
        ):
            text = as_csv(table(id="a", passed=[1], f1=[other], ms=["4.200"]), delimiter)
            self.assertEqual(self.read(text, rules=rules).code, code, (other, delimiter))

    def test_a_row_that_is_too_wide_is_refused_only_if_it_could_matter(self):
        rules = '[scores.ms]\nbetter = "lower"\nmax = 2000'
        self.assertVerdict(self.read("id,passed,ms,note\na,true,4,200,\n"))
        self.assertVerdict(self.read("id,passed,ms,n\na,true,4.5,2,\nb,true,3.5,2,\n", rules=rules))
        for text in ("a,true,4,200,\n", "a,true,4.5,2,\nb,true,3.5,2\n"):
            self.assertRefused(self.read(f"id,passed,ms,n\n{text}", rules=rules), "more cells")


class Tools(ToolTest):
    def suites(self, key, **marks):
        parts = [
            f'<testsuite {key}="{name}"><testcase classname="c" name="t">'
            f"{'' if mark else '<failure/>'}</testcase></testsuite>"
            for name, mark in marks.items()
        ]
        return f"<testsuites>{''.join(parts)}</testsuites>"

    def test_one_test_in_two_suites_or_projects_is_two_cases(self):
        for key in ("name", "hostname"):
            outcome = self.pair(self.suites(key, x=1, y=0), self.suites(key, x=0, y=0))
            self.assertEqual(outcome.changed("regressed"), ["c::t | x"])

    def test_rules_that_name_it_without_its_suite_cover_both(self):
        old, new = self.suites("name", x=1, y=0), self.suites("name", x=1, y=0)
        outcome = self.pair(old, new, '[critical]\nids = ["c::t"]')
        self.assertEqual(outcome.report["gate"]["critical_failures"], ["c::t | y"])

    def test_a_rerun_of_one_project_is_of_that_project(self):
        for project, code in (("x", 1), ("y", 0)):
            rerun = self.write(self.scratch() / "rerun", self.suites("hostname", **{project: 1}))
            old, new = (self.suites("hostname", x=1, y=mark) for mark in (1, 0))
            self.assertEqual(self.pair(old, new, STEADY, "--rerun", rerun).code, code)

    def test_the_last_retry_of_a_failure_decides(self):
        for bodies, passed in (
            (("<failure/>", "<error/>", ""), True),
            (("<failure/>", "", "<failure/>"), False),
            (("", "<failure/>", ""), False),
        ):
            self.assertIs(self.result(junit(*bodies, names="aaa"))["passed"], passed, bodies)

    def test_deepevals_ground_truth_is_part_of_the_case(self):
        def span(value):
            return {"llmSpans": [{"expectedOutput": value, "metricsData": [deepeval_metric()]}]}

        for key, shape in {
            "expectedTools": lambda value: [{"name": value}],
            "context": lambda value: [value],
            "userDescription": str,
            "classifications": lambda value: [{"name": "tone", "expectedLabel": value}],
            "trace": span,
        }.items():
            old, new = (
                deepeval(deepeval_case("b"), deepeval_case("a", **{key: shape(value)}))
                for value in "xy"
            )
            self.assertEqual(self.pair(old, new, ALLOW_NEW).changed("new"), ["a"], key)
        old, new = (deepeval(deepeval_case("a", retrievalContext=[value])) for value in "xy")
        self.assertVerdict(self.pair(old, new))

    def test_a_classifiers_error_counts_only_where_a_label_was_expected(self):
        label = {"name": "tone", "error": "429"}
        for expected, error in (({"expectedLabel": "calm"}, "tone: 429"), ({}, None)):
            case = deepeval_case("a", classifications=[label | expected])
            self.assertEqual(self.result(deepeval(case, deepeval_case("b")))["error"], error)

    def test_a_case_that_is_only_classified_is_a_skip(self):
        case = {"name": "a", "input": "?", "classifications": [{"name": "tone", "label": "calm"}]}
        self.assertIs(self.result(deepeval(case, deepeval_case("b")))["skipped"], True)

    def test_a_var_that_promptfoo_grades_against_is_part_of_the_case(self):
        def file(gold, **test):
            checks = [{"type": "equals", "value": "{{ gold | trim }}"}]
            test |= {"vars": {"q": "Why?", "gold": gold, "old": gold}, "assert": checks}
            return promptfoo(promptfoo_row("a", test=test))

        self.assertRefused(self.pair(file("x"), file("y"), None, "--field=input=q"), "edited")
        self.assertVerdict(self.pair(file("x"), file("y"), None, *fields("input=q", "ignore=gold")))
        self.assertRefused(self.pair(file("x"), file("x", assertScoringFunction="f")), "edited")

    def test_an_error_in_promptfoos_response_is_an_error(self):
        old = promptfoo(promptfoo_row("a", False, response={"error": "503"}), promptfoo_row("b"))
        self.assertVerdict(
            self.pair(old, promptfoo(promptfoo_row("a"), promptfoo_row("b", False))), DROP
        )
