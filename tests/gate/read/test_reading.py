"""Native files: what is ordinary gives the clean result, and a slip is named with its place."""

import hashlib
import json
import sys
from unittest import mock

from support import GateTest, Shards, lines, lone_script, run, scored, suite

HEADER = {"suite": "v1", "run": "run"}


class OrdinaryFiles(GateTest):
    def test_every_way_to_save_a_file_gives_one_report(self):
        cases, new = (
            suite(2, c0={"prompt": "一\u2028二"}),
            run("10", c1={"output": "a\u2028b\x85c"}),
        )
        forms = {
            "json": lambda top, key: json.dumps(top, indent=1, ensure_ascii=False),
            "jsonl": lambda top, key: (
                "\n" + lines({k: v for k, v in top.items() if k != key}, *top[key]) + "\n \n"
            ),
        }
        wanted = self.gate(cases, run(), new).report["cases"]
        for name, form in forms.items():
            for codec in ("utf-8", "utf-8-sig"):
                for end in ("\n", "\r\n", "\r"):
                    with self.subTest(form=name, codec=codec, end=end):
                        files = [
                            form(*file)
                            for file in ((cases, "cases"), (run(), "results"), (new, "results"))
                        ]
                        outcome = self.gate(
                            *(text.replace("\n", end).encode(codec) for text in files)
                        )
                        self.assertEqual(outcome.report["cases"], wanted)

    def test_an_integer_id_is_its_text(self):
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

    def test_control_characters_and_half_an_emoji_get_a_stand_in(self):
        outcome = self.gate(suite(), run(), run("01", c0={"output": "\x1b[0m \ud83d"}))
        for ending in ("html", "md"):
            self.assertIn("␛[0m \ufffd", outcome.text(ending))
        self.assertEqual(outcome.report["cases"][0]["candidate"]["output"], "\x1b[0m \ufffd")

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

    def test_files_without_a_header(self):
        outcome = self.gate(
            lines(*suite(1)["cases"]), lines(*run("1")["results"]), lines(*run("0")["results"])
        )
        self.assertVerdict(outcome, "overall.max_drop")
        self.assertEqual(
            (outcome.report["suite"], outcome.report["candidate_run"]), (None, "candidate")
        )
        self.assertIn("version_not_checked", outcome.notices)

    def test_hashes_are_of_the_bytes(self):
        shards = [lines(HEADER, row).encode() for row in run()["results"]]
        files = [
            json.dumps(suite()).encode(),
            json.dumps(run()).encode(),
            Shards(shards),
            b"# none\n",
        ]
        digests = [hashlib.sha256(data).hexdigest() for data in (*files[:2], *shards, files[3])]
        both = hashlib.sha256("\n".join(sorted(digests[2:4])).encode()).hexdigest()
        report = self.gate(*files).report
        self.assertEqual(list(report["input_sha256"].values()), [*digests[:2], both, digests[4]])
        self.assertEqual([entry["sha256"] for entry in report["inputs"]], digests)
        self.assertEqual(report["inputs"][3]["file"], "candidate1.json")


def raw(fields):
    return '{"suite": "v1", "run": "r", "results": [{"id": "c0", "passed": true, ' + fields + "}]}"


BAD_RUNS = {
    "label as text": (
        run(c1={"passed": "false"}),
        "results[1].passed",
        'Found `"false"`',
        "`true` or `false`",
    ),
    "label as 0": (run(c1={"passed": 0}), "results[1].passed", "Found `0`"),
    "label as null": (run(c1={"passed": None}), "results[1].passed", "Found `null`"),
    "no label": (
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
    "empty": (" \n", "holds no cases or results"),
    "key twice": (raw('"passed": false'), "results[0]", "`passed` appears twice"),
    "NaN": (raw('"scores": {"s": NaN}'), "results[0].scores.s", "`NaN` is not a finite"),
    "Infinity": (raw('"output": [-Infinity]'), "results[0].output[0]", "`-Infinity`"),
    "1e999": (raw('"other": 1e999'), "results[0].other", "`1e999`"),
    "endless integer": (raw('"output": ' + "9" * 5000), "not valid `JSON`"),
    "too deep": (
        raw('"output": ' + "[" * 200_000 + "]" * 200_000),
        "nested deeper",
        "candidate.json",
    ),
    "cut in a string": (json.dumps(run())[:-22], "cut short"),
    "cut after a value": (json.dumps(run())[:-2], "cut short"),
    "cut in a word": (lines(HEADER, *run()["results"])[:-4], "cut short", "candidate.json:3"),
    "code fence": (f"```json\n{json.dumps(run())}\n```\n", "code fence"),
    "code fence after prose": (f"Here it is:\n```\n{json.dumps(run())}\n```", "code fence"),
    "single quotes": (f"\n{run()}", "candidate.json:2", "column 2", "double quotes"),
    "UTF-16": (json.dumps(run()).encode("utf-16"), "not UTF-8"),
    "GBK": (
        lines(HEADER, *run(c1={"output": "你好"})["results"]).encode("gbk"),
        "not UTF-8",
        "candidate.json:3",
    ),
    "two documents": (lines(run(), run()), "More JSON follows", "candidate.json:2"),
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


class Slips(GateTest):
    def check(self, table, files):
        for name, (content, *fragments) in table.items():
            with self.subTest(name):
                self.assertRefused(self.gate(*files(content)), *fragments, "help: ")
                chinese = self.gate(*files(content), None, "--lang", "zh")
                self.assertRefused(chinese, "错误: ", "建议: ")

    def test_in_a_run(self):
        self.check(BAD_RUNS, lambda content: (suite(), run(), content))

    def test_in_a_suite(self):
        self.check(BAD_SUITES, lambda content: (content, run(), run()))

    def test_the_whole_message(self):
        outcome = self.gate(suite(), run(), run(c1={"passed": "false"}))
        path = outcome.folder.parent / "candidate.json"
        advice = "  help: It must be `true` or `false`, without quotes."
        self.assertEqual(
            outcome.err, f'error: Found `"false"`.\n  --> {path}, results[1].passed\n{advice}\n'
        )

    def test_twenty_are_shown_from_all_files_with_the_total(self):
        bad = HEADER | {"results": [{"id": index, "passed": 1} for index in range(15)]}
        outcome = self.gate(suite(c0={"critcal": True}), bad, bad)
        self.assertRefused(
            outcome, "suite.json", "baseline.json", "candidate.json", "Showing 20 of 31 problems"
        )
        self.assertEqual(outcome.err.count("error: "), 20)

    def test_limits(self):
        self.assertVerdict(
            self.gate(suite(c0={"id": "x" * 1000}), *[run(c0={"id": "x" * 1000})] * 2)
        )
        self.assertVerdict(self.marks("1", "1" * 1000 + " "))
        self.assertRefused(self.marks("1", "1" * 1001 + " "), "1,001 trials", "limit of 1,000")
        with mock.patch.object(lone_script, "MAX_CASES", 2):
            self.assertVerdict(self.marks("11", "11"))
            self.assertRefused(
                self.gate(suite(3), run(), run()), "3 cases are over the limit of 2", "suite.json"
            )
            self.assertRefused(
                self.gate(suite(), run("111"), run()), "3 cases are over the limit", "baseline.json"
            )


class NativeScores(GateTest):
    def test_a_number_that_no_float_can_hold_is_refused_whatever_its_sign(self):
        for value in (10**400, -(10**400)):
            self.assertRefused(self.gate(suite(1), scored(1), scored(value)), "scores.s")

    def test_the_largest_float_is_a_score(self):
        largest = scored(sys.float_info.max)
        self.assertVerdict(self.gate(suite(1), largest, largest))
