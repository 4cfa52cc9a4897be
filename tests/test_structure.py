"""What keeps the gate one reviewable file."""

import ast
import re
import sys
import unittest
from pathlib import Path

from support import FIXTURES, GATE, ROOT, eval_report

SOURCE = Path(GATE).read_text("utf-8")
TREE = ast.parse(SOURCE)
BANNERS = [number for number, line in enumerate(SOURCE.split("\n"), 1) if line.startswith("# === ")]
PROGRAMS = [Path(GATE), FIXTURES / "eval_run.py", ROOT / ".github/actions/eval-gate/run_gate.py"]


def section(node):
    return sum(line < node.lineno for line in BANNERS)


def nodes(kind, paths=PROGRAMS):
    return [
        node
        for path in paths
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, kind)
    ]


def calls(name, paths=PROGRAMS):
    return [node for node in nodes(ast.Call, paths) if getattr(node.func, "id", None) == name]


def top_level_names():
    for node in TREE.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            yield from ((name.id, node) for name in ast.walk(target) if isinstance(name, ast.Name))


class Structure(unittest.TestCase):
    def test_only_the_standard_library_is_imported(self):
        modules = [alias.name for node in nodes(ast.Import) for alias in node.names]
        modules += [node.module for node in nodes(ast.ImportFrom)]
        outside = (
            {name.partition(".")[0] for name in modules} - sys.stdlib_module_names - {"compression"}
        )
        self.assertEqual(outside, {"eval_report"})

    def test_no_name_is_defined_twice(self):
        names = [name for name, _ in top_level_names()]
        self.assertEqual(sorted(names), sorted(set(names)))

    def test_sections_use_exactly_what_the_map_says(self):
        homes = {name: section(node) for name, node in top_level_names()}
        used = {number: set() for number in range(1, len(BANNERS) + 1)}
        for node in TREE.body:
            inner = list(ast.walk(node))
            local = {n.arg for n in inner if isinstance(n, ast.arg)}
            local |= {n.name for n in inner if isinstance(n, ast.FunctionDef)}
            local |= {
                n.id for n in inner if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
            }
            names = {n.id for n in inner if isinstance(n, ast.Name)} - local
            used.get(section(node), set()).update(
                {homes.get(name, 0) for name in names} - {0, section(node)}
            )
        rows = re.findall(r"(?m)^ +(\d+) [A-Z].*?(?:-> ([\d ]+))?$", eval_report.__doc__)
        self.assertEqual(
            used, {int(number): set(map(int, arrows.split())) for number, arrows in rows}
        )
        self.assertTrue(all(max(others, default=0) < number for number, others in used.items()))

    def test_only_the_markup_section_makes_markup(self):
        self.assertEqual(
            {section(call) for name in ("Html", "Md") for call in calls(name, PROGRAMS[:1])}, {10}
        )

    def test_both_languages_have_the_same_placeholders_and_lines(self):
        texts = [
            [part.value for part in call.args]
            for call in calls("Text")
            if isinstance(call.args[0], ast.Constant)
        ]
        self.assertGreater(len(texts), 200)
        for text in texts:
            en, zh = ((set(re.findall(r"\{[\w:]+\}", words)), words.count("\n")) for words in text)
            self.assertEqual(en, zh, text)
