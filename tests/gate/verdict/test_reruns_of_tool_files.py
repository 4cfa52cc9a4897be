"""A rerun of a part of a run finds its cases, in every tool's format."""

from xml.etree import ElementTree

from support import FORMATS, lines

from gate.tool_files import (
    ToolTest,
    deepeval,
    deepeval_case,
    inspect_log,
    promptfoo,
    promptfoo_row,
    pydantic_case,
    pydantic_evals,
    sample,
)

RULES = "[overall]\nmax_drop = 1\n[steady]\nfailures = 3\n"


def each_promptfoo_test(folder):
    top = sample(folder)
    for row in top["results"]["results"]:
        yield top | {"results": top["results"] | {"results": [row]}}


def each_inspect_sample(folder):
    top = sample(folder)
    for row in top["samples"]:
        dataset = top["eval"]["dataset"] | {"sample_ids": [row["id"]]}
        results = top["results"] | {"total_samples": 1}
        yield top | {
            "samples": [row],
            "eval": top["eval"] | {"dataset": dataset},
            "results": results,
        }


def each_lm_eval_document(folder):
    rows = sample(folder, ending="jsonl")
    for doc_id in sorted({row["doc_id"] for row in rows}):
        yield lines(*(row for row in rows if row["doc_id"] == doc_id))


def each_deepeval_case(folder):
    top = sample(folder)
    for row in top["testCases"]:
        yield top | {"testCases": [row]}


def each_pydantic_case(folder):
    top = sample(folder)
    for key in ("cases", "failures"):
        for row in top[key]:
            yield top | {"cases": [], "failures": [], key: [row]}


def each_junit_test(folder):
    for element in ElementTree.parse(FORMATS / folder / "candidate.xml").iter("testcase"):
        yield f"<testsuite>{ElementTree.tostring(element, 'unicode')}</testsuite>"


REAL = {
    "promptfoo/*.json": each_promptfoo_test,
    "inspect/*.json": each_inspect_sample,
    "lm-eval/*.jsonl": each_lm_eval_document,
    "lm-eval-filters/*.jsonl": each_lm_eval_document,
    "deepeval/*.json": each_deepeval_case,
    "deepeval-unnamed/*.json": each_deepeval_case,
    "pydantic-evals/*.json": each_pydantic_case,
    "junit/*.xml": each_junit_test,
}


class RerunTest(ToolTest):
    def rerun(self, old, new, *parts, rules=RULES):
        folder = self.scratch()
        files = [self.write(folder / f"{index}.json", part) for index, part in enumerate(parts)]
        return self.pair(old, new, rules, "--rerun", *files)

    def assertSteady(self, outcome, **states):
        self.assertEqual(outcome.err, "")
        steady = outcome.report["gate"]["steady"]
        found = {
            key: sorted(steady[key]) for key in ("broken", "suspects", "cleared") if steady[key]
        }
        self.assertEqual(found, states)


class RealFiles(RerunTest):
    def test_a_file_for_each_case_gives_every_suspect_its_own_second_failure(self):
        for pattern, parts_of in REAL.items():
            with self.subTest(pattern):
                old, new = (
                    FORMATS / pattern.replace("*", side) for side in ("baseline", "candidate")
                )
                regressed, parts = (
                    self.pair(old, new).changed("regressed"),
                    list(parts_of(old.parent)),
                )
                self.assertTrue(regressed)
                self.assertSteady(self.rerun(old, new, *parts), suspects=regressed)
                outcome = self.rerun(old, new, *parts, rules=RULES.replace("3", "2"))
                self.assertSteady(outcome, broken=regressed)


def grid(questions, failing="", providers="xy"):
    """One test with a list var, on several providers. `failing` is a question and a provider."""
    rows = [
        promptfoo_row("greet", question + provider != failing, test={"vars": {"q": question}})
        | {"testIdx": test, "promptIdx": column, "provider": {"id": provider}}
        for test, question in enumerate(questions)
        for column, provider in enumerate(providers)
    ]
    return promptfoo(*rows)


class PartsWithOtherIds(RerunTest):
    def test_a_rerun_of_one_of_two_tests_with_one_name_clears_only_that_test(self):
        old, new = grid("AB", providers="x"), grid("AB", "Bx", "x")
        self.assertSteady(self.rerun(old, new, grid("B", providers="x")), cleared=["greet | B"])
        self.assertSteady(self.rerun(old, new, grid("A", providers="x")), suspects=["greet | B"])

    def test_a_rerun_of_part_of_a_grid_clears_only_its_test_and_provider(self):
        old, new, suspect = grid("AB"), grid("AB", "Ax"), ["greet | A | x"]
        self.assertSteady(self.rerun(old, new, grid("A")), cleared=suspect)
        self.assertSteady(self.rerun(old, new, grid("A", providers="x")), cleared=suspect)
        self.assertSteady(self.rerun(old, new, grid("A", providers="y")), suspects=suspect)

    def test_a_rerun_finds_a_sample_whose_id_looks_like_a_position_when_alone(self):
        old, new = inspect_log(1, 1, ids=["x", 1]), inspect_log(1, 0, ids=["x", 1])
        self.assertSteady(self.rerun(old, new, inspect_log(1, ids=[1], inputs="B")), cleared=["1"])

    def test_a_rerun_finds_a_numbered_sample_whose_number_looks_like_a_name_when_alone(self):
        old, new = (inspect_log(1, value, ids=[1, 2]) for value in (1, 0))
        outcome = self.rerun(old, new, inspect_log(1, ids=[2], inputs="B"))
        self.assertSteady(outcome, cleared=["B"])

    def test_a_rerun_finds_a_case_that_crashed_and_shares_its_name(self):
        first, second = (deepeval_case("test_x", input=question) for question in "AB")
        new = deepeval(first | {"trace": {"status": "ERRORED"}}, second)
        outcome = self.rerun(deepeval(first, second), new, deepeval(first))
        self.assertSteady(outcome, cleared=["test_x | A"])


class RerunsThatClearNothing(RerunTest):
    def test_a_rerun_in_which_everything_errored_counts_as_a_failure(self):
        errored = inspect_log(samples=[{"id": "a", "input": "A", "error": {"message": "429"}}])
        outcome = self.rerun(inspect_log(1), inspect_log(0), errored, errored | {"version": 2})
        self.assertSteady(outcome, broken=["a"])

        old, new = (pydantic_evals(pydantic_case("a", passed)) for passed in (True, False))
        crash = pydantic_case("a", assertions={}, evaluator_failures=[{"error_message": "429"}])
        self.assertSteady(self.rerun(old, new, pydantic_evals(crash)), suspects=["a"])

    def test_a_cached_pass_in_a_rerun_does_not_clear_a_suspect(self):
        old, new = (promptfoo(promptfoo_row("a", passed)) for passed in (True, False))
        cached = promptfoo(promptfoo_row("a", response={"cached": True}))
        self.assertSteady(self.rerun(old, new, cached), suspects=["a"])

    def test_a_rerun_on_the_baselines_provider_is_refused(self):
        old, new = grid("AB", providers="x"), grid("AB", "Ay", "y")
        self.assertRefused(self.rerun(old, new, grid("A", providers="x")), "rerun", "0.json")

    def test_a_rerun_with_a_weaker_assertion_is_refused(self):
        old, new = (promptfoo(promptfoo_row("a", passed)) for passed in (True, False))
        weaker = promptfoo(promptfoo_row("a", test={"threshold": 0}))
        self.assertRefused(self.rerun(old, new, weaker), "another fingerprint")

    def test_a_rerun_with_no_pass_field_is_refused_if_the_candidate_has_one(self):
        old, new = (pydantic_evals(pydantic_case("a", passed)) for passed in (True, False))
        rerun = pydantic_evals(pydantic_case("a", assertions={}))
        self.assertRefused(self.rerun(old, new, rerun), "this rerun does not")
