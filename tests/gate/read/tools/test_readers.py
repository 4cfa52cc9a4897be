"""Every reader, on the files in tests/formats. The real tools wrote them, using canned models."""

import io
import json
import sys
import zipfile

from support import FORMATS, lone_script

from gate.tool_files import ToolTest, sample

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
    def test_each_real_pair_gives_the_figures_that_its_tool_reports(self):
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

    def test_prompts_outputs_tags_and_errors_are_carried_into_the_report(self):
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
