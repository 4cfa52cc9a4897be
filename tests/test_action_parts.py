"""The parts of the GitHub action that need no git. The rest is in tests/integration."""

import ast
import re
import sys
from xml.etree import ElementTree

from support import ROOT, GateTest, eval_report

ACTION = ROOT / ".github/actions/eval-gate"
sys.path.append(str(ACTION))

import history  # noqa: E402
import job  # noqa: E402
import judging  # noqa: E402
import rule_changes  # noqa: E402
import sentences  # noqa: E402
from comparison import Result  # noqa: E402

SOURCES = {path.name: path.read_text("utf-8") for path in ACTION.glob("*.py")}
DEFINITION = (ACTION / "action.yml").read_text("utf-8")


def declared(section):
    """The names under a top-level key of action.yml."""
    body = re.search(rf"(?ms)^{section}:\n(.*?)^\S", DEFINITION)[1]
    return re.findall(r"(?m)^  ([\w-]+):", body)


def result(verdict, needs_baseline=True):
    rule = {"rule": "some", "passed": verdict == "pass", "needs_baseline": needs_baseline}
    report = {}
    if verdict != "error":
        report = {"gate": {"rules": [rule]}}
    return Result(verdict=verdict, lines=[], folder=None, report=report)


def totals(passed, commit="abc"):
    return history.Totals(
        commit=commit, time="", cases=400, trials=1, results=400, passed=passed, errors=0, skips=0
    )


class Structure(GateTest):
    def test_every_input_is_passed_on_read_and_documented(self):
        page = (ROOT / "docs/action.md").read_text("utf-8")
        names = declared("inputs")
        fields = [name.replace("-", "_") for name in names]
        self.assertEqual(sorted(fields), sorted([*job.Inputs._fields, "token"]))
        for name, field in zip(names, fields, strict=True):
            self.assertIn(f"GATE_{field.upper()}: ${{{{ inputs.{name} }}}}\n", DEFINITION)
        for name in names + declared("outputs"):
            self.assertRegex(page, rf"(?m)^\| [^|]*`{name}`")

    def test_the_map_names_every_file(self):
        listed = re.findall(r"(?m)^    (\w+\.py) ", SOURCES["run_gate.py"])
        self.assertEqual(sorted([*listed, "run_gate.py"]), sorted(SOURCES))

    def test_only_the_standard_library_and_the_surface_of_the_gate_are_used(self):
        modules = set()
        from_gate = set()
        for node in ast.walk(ast.parse("\n".join(SOURCES.values()))):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module == "eval_report":
                from_gate.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module.partition(".")[0])
        own = {name.removesuffix(".py") for name in SOURCES}
        self.assertEqual(modules - sys.stdlib_module_names, own - {"run_gate", "link_page"})
        self.assertIn("evaluate", from_gate)
        self.assertEqual(from_gate - set(eval_report.__all__), set())

    def test_every_sentence_is_used_and_has_the_same_parts_in_both_languages(self):
        used = set(re.findall(r"\bsays\.([A-Z_]+)", "\n".join(SOURCES.values())))
        texts = {name: text for name, text in vars(sentences).items() if name.isupper()}
        self.assertGreater(len(texts), 50)
        self.assertEqual(set(texts), used)
        parts = re.compile(r"\{\w+\}|`[^`]+`|\n")
        for name, text in texts.items():
            self.assertEqual(set(parts.findall(text.en)), set(parts.findall(text.zh)), name)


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
            verdicts = [judging.verdict_of(each, own, labelled) for each in comparisons]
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


class History(GateTest):
    def test_damaged_lines_are_passed_over_and_later_fields_ignored(self):
        line = history.history_line(totals(3))
        data = b'<<<<<<<\n[]\n{"commit": "x"}\n' + line.replace(b"{", b'{"later": 1, ') + line
        self.assertEqual(history.read_history(data), [totals(3), totals(3)])

    def test_drift_is_measured_from_the_best_of_the_last_30(self):
        runs = [totals(400), totals(388, "best"), *[totals(360)] * 29]
        lines = history.drift(runs, {"passed": 348, "results": 400})
        rates, standing = (eval_report.say(line, "en") for line in lines)
        self.assertEqual(re.findall(r"[\d.]+%", rates), ["97.0%"] + ["90.0%"] * 29)
        self.assertIn("at 87%, is 10 points below the best of them (97%, at `best`)", standing)

    def test_the_chart_has_a_point_for_each_run_and_a_better_run_is_higher(self):
        for counts, heights in (([400], [20]), ([0], [180]), ([400, 360, 320], [20, 100, 180])):
            chart = ElementTree.fromstring(history.chart([totals(count) for count in counts]))
            points = chart.findall("{*}circle")
            self.assertEqual([float(point.get("cy")) for point in points], heights)
