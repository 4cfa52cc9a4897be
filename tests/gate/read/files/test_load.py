"""Loading a file: any usual way to save it works, and broken syntax is named with its place."""

import hashlib
import json

from support import GateTest, Shards, lines, run, suite

from gate.read.refusal_support import HEADER, RefusalTest


class SavedFiles(GateTest):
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

    def test_the_reported_hashes_are_those_of_the_files_bytes(self):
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


BROKEN_FILES = {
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
}


class BrokenFiles(RefusalTest):
    def test_each_broken_file_is_refused_with_its_cause_in_both_languages(self):
        self.assertEachRefused(BROKEN_FILES, lambda content: (suite(), run(), content))
