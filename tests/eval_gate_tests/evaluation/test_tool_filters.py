"""When a tool's filter is given, and what it holds. tests/real_tools shows that each one works."""

import json
import time
from pathlib import Path
from types import SimpleNamespace

from support import ROOT, GateTest

from eval_gate.base.task import Scratch
from eval_gate.evaluation.gate_call import read_candidate
from eval_gate.evaluation.tool_filters import possible_node_ids, tool_filter
from eval_report.base.job import Job


class FilterTest(GateTest):
    def filter_of(self, content, suspects=None):
        """Return the filter for these suspects, or else for the run's first case."""
        job = Job(now=time.gmtime(), candidate=[str(self.write(self.scratch() / "run", content))])
        task = SimpleNamespace(scratch=Scratch(self.scratch(), {}, {}))
        return tool_filter(task, job, suspects or [*read_candidate(job).trials][:1])


def promptfoo_run(*tests, configured=None):
    results = [
        {"testIdx": n, "promptIdx": 0, "success": False, "vars": test["vars"], "testCase": test}
        for n, test in enumerate(tests)
    ]
    config = {"tests": configured or list(tests)}
    return {"evalId": "e", "results": {"results": results}, "config": config}


class Promptfoo(FilterTest):
    def test_a_description_is_matched_whole_and_as_text(self):
        run = promptfoo_run({"description": "a|b (c)", "vars": {"q": "1"}})
        self.assertEqual(self.filter_of(run), r"--filter-pattern=^(a\|b\ \(c\))$")

    def test_a_test_with_no_description_is_the_only_failure_of_a_new_file(self):
        argument = self.filter_of(promptfoo_run({"vars": {"q": "1"}}, {"vars": {"q": "2"}}), ["2"])
        trimmed = json.loads(Path(argument.removeprefix("--filter-failing=")).read_bytes())
        self.assertEqual([row["vars"] for row in trimmed["results"]["results"]], [{"q": "2"}])

    def test_the_rerun_is_whole_where_promptfoo_would_lose_or_invent_a_test(self):
        one = {"vars": {"q": "1"}}
        scenario = {"description": "a", "metadata": {"conversationId": "__scenario_0__"}}
        for why, run in {
            "the same vars twice": promptfoo_run(one, one | {"assert": [{"type": "is-json"}]}),
            "a list of values": promptfoo_run(one, configured=[{"vars": {"q": ["1"]}}]),
            "tests in a file": promptfoo_run(one, configured=["file://tests.yaml"]),
            "a scenario": promptfoo_run(one | scenario),
            "a stored output": promptfoo_run(one | {"options": {"storeOutputAs": "x"}}),
            "earlier turns": promptfoo_run({"vars": {"q": "{{ _conversation }}"}}),
            "a masked description": promptfoo_run(one | {"description": "key ***"}),
            "too long an argument": promptfoo_run(one | {"description": "长" * 3000}),
        }.items():
            self.assertEqual(self.filter_of(run), "", why)


class Inspect(FilterTest):
    def setUp(self):
        self.log = json.loads((ROOT / "tests/formats/inspect/baseline.json").read_bytes())

    def test_an_id_with_a_comma_or_a_wildcard_stays_one_selector(self):
        self.log["samples"][0]["id"] = "a, b*"
        self.assertEqual(
            self.filter_of(self.log), f"--sample-id={self.log['eval']['task']}:a? b[*]"
        )

    def test_the_rerun_of_a_shuffled_data_set_is_whole(self):
        self.log["eval"]["dataset"]["shuffled"] = True
        self.assertEqual(self.filter_of(self.log), "")


class Others(FilterTest):
    def test_a_junit_name_gives_the_node_id_as_pytest_escapes_it(self):
        found = set(possible_node_ids("tests.test_a.TestB::test_c[退 a.b::c]"))
        self.assertIn(r"tests/test_a.py::TestB::test_c[\u9000 a.b::c]", found)

    def test_rows_have_no_filter(self):
        self.assertEqual(self.filter_of("id,passed\na,false\n"), "")
