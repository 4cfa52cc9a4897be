"""src/join.py, which makes the one script of the gate's modules."""

import ast
import shutil
import subprocess
import sys

from support import CLEAN_ENV, SOURCE, GateTest

import join


class TheCommittedScript(GateTest):
    def test_it_is_not_stale(self):
        is_fresh = join.SCRIPT.read_text("utf-8") == join.joined_script()
        self.assertTrue(is_fresh, "eval_report.py is stale. Run: python src/join.py")

    def test_the_bytes_do_not_depend_on_the_order_of_sets(self):
        code = "import join, zlib; print(zlib.crc32(join.joined_script().encode()))"
        printed = {
            subprocess.check_output(
                [sys.executable, "-c", code], cwd=SOURCE, env=CLEAN_ENV | {"PYTHONHASHSEED": seed}
            )
            for seed in ("1", "2")
        }
        self.assertEqual(len(printed), 1)

    def test_its_map_names_the_pipeline_first(self):
        about = ast.get_docstring(ast.parse(join.SCRIPT.read_text("utf-8")))
        self.assertRegex(about, r"python src/join\.py[^$]*?\n\n    pipeline ")


class ModulesThatCannotShareANamespace(GateTest):
    def assertNotJoined(self, cause, **modules):
        package = shutil.copytree(join.PACKAGE, self.scratch() / "eval_report")
        for name, code in modules.items():
            self.write(package / f"{name.replace('__', '/')}.py", f'"""A job."""\n{code}\n')
        with self.assertRaisesRegex(join.JoinError, cause):
            join.joined_script(package)

    def test_a_name_that_is_defined_twice_is_refused(self):
        self.assertNotJoined("MAX_CASES is defined twice", base__more="MAX_CASES = 1")
        self.assertNotJoined("escape is defined twice", base__more="from re import escape")

    def test_an_import_under_another_name_is_refused(self):
        self.assertNotJoined("with `as`", base__more="import json as j")

    def test_an_import_that_a_lone_script_would_not_find_is_refused(self):
        for code in ("import yaml", "from . import text", "import eval_report.base.text"):
            self.assertNotJoined("a lone script would not find", base__more=code)

    def test_the_verdict_may_import_no_reader_and_no_report(self):
        for module in ("read.native", "report.brief"):
            code = f"from eval_report.{module} import x"
            self.assertNotJoined("later in FOLDERS", verdict__more=code)

    def test_modules_that_import_each_other_are_refused(self):
        self.assertNotJoined(
            "import one another",
            base__one="from eval_report.base.two import b\na = 1",
            base__two="from eval_report.base.one import a\nb = 1",
        )
