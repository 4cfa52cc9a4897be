"""What keeps the gate one reviewable file, and the runner and the action on its surface."""

import ast
import re
import sys
import unittest
from graphlib import TopologicalSorter
from pathlib import Path

from support import FIXTURES, GATE, ROOT, eval_report

SOURCE = Path(GATE).read_text("utf-8")
TREE = ast.parse(SOURCE)
BANNERS = [number for number, line in enumerate(SOURCE.split("\n"), 1) if line.startswith("# === ")]
TITLES = re.findall(r"(?m)^# === \d+\. (\w+)", SOURCE)
RECORDS, MARKUP, SENTENCES = (TITLES.index(name) + 1 for name in ("Records", "Markup", "Sentences"))
RUNNER = sorted(FIXTURES.glob("*.py"))
ACTION = sorted((ROOT / ".github/actions/eval-gate").rglob("*.py"))
PROGRAMS = [Path(GATE), *RUNNER, *ACTION]


def section(node):
    return sum(line < node.lineno for line in BANNERS)


def nodes(kind, paths=PROGRAMS):
    trees = [ast.parse(path.read_text("utf-8")) for path in paths]
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, kind)]


def calls(name, paths=PROGRAMS):
    return [node for node in nodes(ast.Call, paths) if getattr(node.func, "id", None) == name]


def top_level_names():
    for node in TREE.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            yield from ((name.id, node) for name in ast.walk(target) if isinstance(name, ast.Name))


def global_names_in(node):
    inner = list(ast.walk(node))
    local = {n.arg for n in inner if isinstance(n, ast.arg)}
    local |= {n.name for n in inner if isinstance(n, ast.FunctionDef)}
    local |= {n.id for n in inner if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return {n.id for n in inner if isinstance(n, ast.Name)} - local


def arrows():
    """The sections that each section uses, besides the records and the sentences."""
    homes = {name: section(node) for name, node in top_level_names()}
    used = {number: set() for number in range(len(BANNERS) + 1)}
    for node in TREE.body[:-1]:  # the last one starts the program
        used[section(node)] |= {homes.get(name, 0) for name in global_names_in(node)}
    return {own: used[own] - {0, own, RECORDS, SENTENCES} for own in used if own}


def gate_names_used_by(paths):
    imports = [node for node in nodes(ast.ImportFrom, paths) if node.module == "eval_report"]
    aliases = {"eval_report"} | {
        alias.asname
        for node in nodes(ast.Import, paths)
        for alias in node.names
        if alias.name == "eval_report"
    }
    attributes = [n for n in nodes(ast.Attribute, paths) if getattr(n.value, "id", "") in aliases]
    return {alias.name for node in imports for alias in node.names} | {n.attr for n in attributes}


class Structure(unittest.TestCase):
    maxDiff = None

    def test_only_the_standard_library_is_imported(self):
        def outside(paths):
            modules = [alias.name for node in nodes(ast.Import, paths) for alias in node.names]
            modules += [node.module for node in nodes(ast.ImportFrom, paths) if not node.level]
            known = {*sys.stdlib_module_names, "compression", "eval_gate"}
            known |= {path.stem for path in paths}
            return {name.partition(".")[0] for name in modules} - known

        self.assertEqual(outside([Path(GATE)]), set())
        self.assertEqual(outside(RUNNER), {"eval_report"})
        self.assertEqual(outside(ACTION), {"eval_report"})

    def test_no_name_is_defined_twice_or_never_used(self):
        names = [name for name, _ in top_level_names()]
        self.assertGreater(len(names), 100)
        self.assertEqual(sorted(names), sorted(set(names)))
        used = {n.id for n in nodes(ast.Name, [Path(GATE)]) if isinstance(n.ctx, ast.Load)}
        registered = {
            name for name, node in top_level_names() if getattr(node, "decorator_list", 0)
        }
        self.assertEqual(set(names) - used - registered - set(eval_report.__all__), {"__all__"})

    def test_sections_use_exactly_what_the_map_says(self):
        rows = re.findall(r"(?m)^ +(\d+) [A-Z].*?(?:-> ([\d ]+))?$", eval_report.__doc__)
        mapped = {int(number): set(map(int, others.split())) for number, others in rows}
        self.assertEqual(arrows(), mapped)

    def test_calls_go_one_way(self):
        order = list(TopologicalSorter(arrows()).static_order())  # which raises on a cycle
        self.assertEqual(len(order), len(BANNERS))

    def test_only_the_markup_section_makes_markup(self):
        makers = calls("Html", [Path(GATE)]) + calls("Md", [Path(GATE)])
        self.assertEqual({section(call) for call in makers}, {MARKUP})

    def test_sentences_stand_only_in_their_appendix(self):
        self.assertEqual({section(call) for call in calls("Text", [Path(GATE)])}, {SENTENCES})

    def test_both_languages_have_the_same_placeholders_and_lines(self):
        written = [[*call.args, *(key.value for key in call.keywords)] for call in calls("Text")]
        texts = [parts for parts in written if all(isinstance(p, ast.Constant) for p in parts)]
        self.assertGreater(len(texts), 400)
        for parts in texts:
            en, zh = (
                (set(re.findall(r"\{[\w:]+\}", part.value)), part.value.count("\n"))
                for part in parts
            )
            self.assertEqual(en, zh, parts[0].value)

    def test_every_rule_has_its_key_and_its_wording(self):
        keys = {key for table in eval_report.rule_keys().values() for key in table}
        self.assertLessEqual({"max_drop", *eval_report.RULES}, keys)
        self.assertEqual({*eval_report.RULES, "steady"}, set(eval_report.RULE_WORDING))

    def test_the_runner_and_the_action_use_the_surface_and_nothing_else(self):
        self.assertTrue(RUNNER and ACTION)
        used = gate_names_used_by(RUNNER) | gate_names_used_by(ACTION) | {"main"}
        self.assertLessEqual(used - {"__version__", "__file__"}, set(eval_report.__all__))
        self.assertLess(len(eval_report.__all__), 35)
