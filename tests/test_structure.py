"""What holds for all of the source, and that neither imports nor the linters can show."""

import ast
import re
import sys
import unittest

from support import SOURCE, lone_script

TREES = {
    path.relative_to(SOURCE).as_posix(): ast.parse(path.read_text("utf-8"))
    for path in SOURCE.glob("*/**/*.py")
}


def nodes(*kinds):
    """Yield each node of these kinds in the source, with the name of its file."""
    for file, tree in TREES.items():
        yield from ((file, node) for node in ast.walk(tree) if isinstance(node, kinds))


def calls(name):
    return [(file, node) for file, node in nodes(ast.Call) if getattr(node.func, "id", "") == name]


class Structure(unittest.TestCase):
    maxDiff = None

    def test_only_the_standard_library_is_imported(self):
        modules = [alias.name for _, node in nodes(ast.Import) for alias in node.names]
        modules += [node.module for _, node in nodes(ast.ImportFrom)]
        outside = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names
        self.assertEqual(outside - {"compression"}, {"eval_report", "eval_gate", "eval_run"})

    def test_every_function_class_and_constant_is_used(self):
        used = {node.id for _, node in nodes(ast.Name) if isinstance(node.ctx, ast.Load)}
        used |= {node.attr for _, node in nodes(ast.Attribute)}
        defined = {
            getattr(node, "name", "") or getattr(node.targets[0], "id", "")
            for tree in TREES.values()
            for node in tree.body
            if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign)
        }
        self.assertGreater(len(defined), 1000)
        self.assertEqual(defined - used - {""}, {"installed_command", "run_as_program"})

    def test_only_the_markup_module_makes_markup(self):
        makers = {file for file, _ in calls("Html") + calls("Md")}
        self.assertEqual(makers, {"eval_report/report/markup.py"})

    def test_both_languages_have_the_same_placeholders_and_lines(self):
        written = [[*call.args, *(key.value for key in call.keywords)] for _, call in calls("Text")]
        texts = [parts for parts in written if all(isinstance(p, ast.Constant) for p in parts)]
        self.assertGreater(len(texts), 400)
        for parts in texts:
            en, zh = (
                (set(re.findall(r"\{[\w:]+\}", part.value)), part.value.count("\n"))
                for part in parts
            )
            self.assertEqual(en, zh, parts[0].value)

    def test_every_rule_has_its_key_and_its_wording(self):
        keys = {key for table in lone_script.rule_keys().values() for key in table}
        self.assertLessEqual({"max_drop", *lone_script.RULES}, keys)
        self.assertEqual({*lone_script.RULES, "steady"}, set(lone_script.RULE_WORDING))
