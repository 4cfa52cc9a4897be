"""The parts of eval-gate that need no git. The rest is in tests/integration."""

import gzip
import random
import re
from unittest import mock

from support import ROOT, GateTest, lone_script

from eval_gate.base.task import Scratch, Setup, Task
from eval_gate.baselines import store
from eval_gate.check import deciding
from eval_gate.cli import command
from eval_gate.evaluation.refusal import refusal_lines
from eval_gate.repo import depends
from eval_gate.summary import rule_changes
from eval_report.base.errors import InputError
from eval_report.base.flags import Flag, field_flag
from eval_report.base.sentences import A_LIST
from eval_report.cli.error_lines import error_lines

ACTION = ROOT / ".github/actions/eval-gate"
GITHUB = [path.read_text("utf-8") for path in (ROOT / "src/eval_gate/github").glob("*.py")]
DEFINITION = (ACTION / "action.yml").read_text("utf-8")
REFERENCE = (ROOT / "docs/action.md").read_text("utf-8")


def declared(section):
    """The names under a top-level key of action.yml."""
    body = re.search(rf"(?ms)^{section}:\n(.*?)^\S", DEFINITION)[1]
    return re.findall(r"(?m)^  ([\w-]+):", body)


def result(status, needs_baseline=True):
    """A stand-in for the gate's result."""
    breaks_alone = status == "blocked" and not needs_baseline
    return mock.Mock(status=status, refusal=status == "error", broken_without_baseline=breaks_alone)


class Structure(GateTest):
    def test_every_input_is_passed_on_read_and_documented(self):
        read = re.findall(r'(?:given|given_lines|choice|assignments)\("([\w-]+)"', "".join(GITHUB))
        self.assertLessEqual({"rules", "token"}, set(declared("inputs")))
        for name in declared("inputs"):
            self.assertIn(name, read)
            variable = name.replace("-", "_").upper()
            self.assertIn(f"GATE_{variable}: ${{{{ inputs.{name} }}}}\n", DEFINITION)
        for name in declared("inputs") + declared("outputs"):
            self.assertRegex(REFERENCE, rf"(?m)^\| [^|]*`{name}`")

    def test_no_input_that_the_run_table_can_give_has_a_default(self):
        defaults = re.findall(r"(?m)^  ([\w-]+):\n(?:    .*\n)*?    default:", DEFINITION)
        switches = ["force", "fail-on-alarm"]
        self.assertEqual(defaults, [*switches, "comment", "token", "from-base", "lang", "repeats"])

    def test_every_flag_and_every_key_of_the_run_table_is_documented(self):
        names = {flag for verb in command.VERBS.values() for flag in verb.flags}
        self.assertIn("--accept", names)
        for name in [*names, *lone_script.rule_keys()["run"]]:
            self.assertRegex(REFERENCE, rf"(?m)^\| [^|]*`{name}\b")


class Patterns(GateTest):
    def matches(self, patterns, name):
        return any(() in depends.tails(pattern, name) for pattern in patterns)

    def test_what_a_pattern_of_depends_matches(self):
        names = ["a.py", "app/.env", "app/b.py", "app/deep/c.py", "apple/d.py", "app/[id].ts"]
        in_app = "app/.env app/b.py app/deep/c.py app/[id].ts"
        table = dict.fromkeys(["app", "app/", "./app/**", "/app/*"], in_app) | {
            ".": " ".join(names),
            "*.py": "a.py",
            "app/*.py": "app/b.py",
            "app/**/*.py": "app/b.py app/deep/c.py",
            "app/**.py": "app/b.py app/deep/c.py",
            "**/?.py": "a.py app/b.py app/deep/c.py apple/d.py",
            "app/[id].ts": "app/[id].ts",
            "App": "",
        }
        for text, expected in table.items():
            matched = [name for name in names if self.matches([depends.pattern_of(text)], name)]
            self.assertEqual(matched, expected.split(), text)

    def test_a_pattern_goes_on_through_links_and_a_loop_ends(self):
        links = {"app/prompts": ("current",), "current": ("v2",), "app/loop": ("app", "loop", "x")}
        patterns = depends.through_links({depends.pattern_of("app/**/*.txt")}, links)
        names = ["v2/a.txt", "v2/a.md", "v1/a.txt"]
        self.assertEqual([name for name in names if self.matches(patterns, name)], ["v2/a.txt"])

    def test_the_files_that_a_command_names(self):
        table = {
            'python evals/run.py --out "$EVAL_OUT"': "evals/run.py",
            "tool --config=./evals/run.toml": "evals/run.toml",
            'python "my evals/run.py"': "my evals/run.py",
            'python "$PWD/evals/run.py"|tee log': "evals/run.py",
            "cd bot && cd evals && python ../run.py": "bot/run.py",
            "python -m evals.run": "evals/run.py",
            "pytest evals/test_a.py::test_b": "evals/test_a.py",
            "pytest evals/": "evals/test_a.py",
            "inspect eval evals/task.py@bot": "evals/task.py",
            "# it's\nbash evals/*.sh": "evals/run.sh",
            "pip install . && cd bot": None,
        }
        for text, name in table.items():
            patterns = set(filter(None, map(depends.pattern_of, depends.named_by_command(text))))
            self.assertTrue(name is None or self.matches(patterns, name), text)
            self.assertFalse(self.matches(patterns, "bot/README.md"), text)


class AdvisedFlags(GateTest):
    def lines(self, value, **given):
        task = Task(Setup(rules=[], **given), None, True, "main", "en", Scratch(None, {}, {}), [])
        return refusal_lines(task, InputError(A_LIST(items=value)))

    def test_each_becomes_its_key_in_the_rules(self):
        for flags, key in (
            ([field_flag("error", "")], '[fields] error = ""'),
            (
                [field_flag("id", "a"), field_flag("id", "第 1 列")],
                '[fields] id = ["a", "第 1 列"]',
            ),
            ([field_flag("error_when", "s=-1")], '[fields] error_when = { "s" = ["-1"] }'),
            ([Flag("--scorer", "-f1"), Flag("--pass-at", "1")], '[scores."-f1"] pass_at = 1'),
            ([Flag("--scorer")], '[scores."NAME"]'),
        ):
            expected = [f"error: `{key}`", "Such settings go in the rules file."]
            self.assertEqual(self.lines(flags), expected)

    def test_one_with_no_key_becomes_the_actions_input(self):
        self.assertEqual(self.lines(Flag("--repeats")), ["error: `repeats`"])
        self.assertEqual(self.lines(Flag("--suite", "FILE")), ["error: `suite: FILE`"])
        self.assertEqual(self.lines(Flag("--scorer"), scorer="f1"), ["error: `scorer`"])

    def test_the_users_text_stays_though_it_looks_like_a_flag(self):
        self.assertEqual(self.lines("--field id=a"), ["error: `--field id=a`"])


class LargeFiles(GateTest):
    @mock.patch.object(store, "MAX_FILE_MIB", 1)
    def test_one_that_is_too_large_even_when_compressed_is_refused_for_its_size(self):
        self.assertEqual(gzip.decompress(store.pack("a.json", b"a" * 2**21)), b"a" * 2**21)
        with self.assertRaises(InputError) as refusal:
            store.pack("a.json", random.Random(0).randbytes(2**21))
        error = "\n".join(error_lines(refusal.exception, "en"))
        self.assertRegex(error, r"too large to push: 2 MiB.*\n.*a\.json")


class Verdict(GateTest):
    def test_every_pair_of_results_with_and_without_the_label(self):
        comparisons = [result("pass"), result("blocked"), result("error")]
        table = [
            (None, False, ["pass", "blocked", "error"]),
            (result("pass"), False, ["pass", "blocked", "error"]),
            (result("pass"), True, ["accepted"] * 3),
            (result("blocked"), False, ["pass", "blocked", "error"]),
            (result("blocked"), True, ["accepted"] * 3),
            (result("blocked", needs_baseline=False), False, ["blocked", "blocked", "error"]),
            (result("blocked", needs_baseline=False), True, ["blocked"] * 3),
            (result("error"), False, ["error"] * 3),
            (result("error"), True, ["error"] * 3),
        ]
        for own, labelled, expected in table:
            verdicts = [deciding.GateResults(each, own).verdict(labelled) for each in comparisons]
            self.assertEqual(verdicts, expected, (own, labelled))


class RuleChanges(GateTest):
    def changes(self, old, new):
        folder = self.scratch()
        paths = [str(self.write(folder / name, text)) for name, text in (("a", old), ("b", new))]
        return rule_changes.rule_changes(*paths)

    def test_values_are_given_as_written(self):
        old = '[overall]\nmax_drop = 0.10\nalpha = 0.05\n[scores."时延 ms"]\nmax_worsening = "10%"'
        new = "[overall]\nmax_drop = 1e-3\nalpha = 0.050\n[cases]\nallow_added = true"
        expected = [
            ("overall.max_drop", "0.10", "1e-3"),
            ('scores."时延 ms".max_worsening', '"10%"', None),
            ("cases.allow_added", None, "true"),
        ]
        self.assertEqual(self.changes(old, new), expected)

    def test_a_waiver_is_known_by_its_case(self):
        waiver = '[[waivers]]\nid = "{}"\nexpires = 2027-01-{}\n'.format
        old = waiver("a", 10) + waiver("b", 10)
        new = waiver("b", 31) + waiver("a", 10) + waiver("a", 20)
        expected = [
            ("waivers.b.expires", "2027-01-10", "2027-01-31"),
            ('waivers."a+".expires', None, "2027-01-20"),
        ]
        self.assertEqual(self.changes(old, new), expected)

    def test_one_item_dropped_from_a_long_list_is_shown(self):
        ids = [f"case-{number}" for number in range(100)]
        changes = self.changes(f"ids = {ids}", f"ids = {ids[:50] + ids[51:]}")
        self.assertEqual(changes, [("ids", '[…, "case-50"]', "[…]")])

    def test_comments_and_line_ends_are_no_change_and_broken_toml_has_no_list(self):
        self.assertEqual(self.changes("a = 1\n", "\ufeff# why\r\na = 1\r\n"), [])
        self.assertIsNone(self.changes("a = 1", "a ="))
