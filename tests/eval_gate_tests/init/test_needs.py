"""What the CI's files install, and where they get eval-report."""

import json
from contextlib import chdir
from pathlib import Path

from support import ROOT, GateTest

from eval_gate.init.needs import Product, needs_of, product_in
from eval_gate.init.recipes import Evaluation, evaluation_by

COMMIT = "a" * 40


def installed_from(url):
    return product_in(json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": COMMIT}}))


class Address(GateTest):
    def test_each_way_to_name_a_github_repository_gives_the_same_address_and_no_login(self):
        expected = Product("acme/gate", "https://github.com/acme/gate", COMMIT)
        for url in (
            "https://github.com/acme/gate",
            "https://github.com/acme/gate.git/",
            "https://me:made-up-token@github.com/acme/gate.git",
            "ssh://git@github.com/acme/gate.git",
        ):
            self.assertEqual(installed_from(url), expected)

    def test_another_server_serves_pip_and_not_a_workflow(self):
        product = installed_from("https://git.example.invalid:8443/a/b/gate.git")
        self.assertEqual(product.url, "https://git.example.invalid:8443/a/b/gate")
        self.assertEqual(product.on_github, "OWNER/eval-report")

    def test_a_local_clone_or_a_wheel_leaves_the_placeholders(self):
        self.assertEqual(installed_from("file:///home/me/gate"), Product())
        self.assertEqual(product_in('{"url": "https://example.invalid/a.whl"}'), Product())


class Installs(GateTest):
    def needs(self, evaluation, files, result="promptfoo/baseline.json"):
        home = self.scratch()
        for name, text in files.items():
            self.write(home / name, text)
        with chdir(home):
            return needs_of(evaluation, Path(), ROOT / "tests/formats" / result, Product())

    def test_the_projects_packages_are_installed_and_then_the_tool(self):
        project = '[project]\ndependencies = ["openai>=1"]\n'
        for tool, words, files, expected in [
            ("promptfoo", "", {}, ["npm install --global promptfoo@0.126.0"]),
            ("promptfoo", "npx promptfoo", {"package-lock.json": "{}"}, ["npm ci"]),
            (
                "pytest",
                "",
                {"requirements.txt": ""},
                ["pip install -r requirements.txt", "pip install pytest"],
            ),
            (
                "deepeval",
                "",
                {"pyproject.toml": project},
                ["pip install 'openai>=1'", "pip install deepeval"],
            ),
            ("pytest", "uv run pytest", {"pyproject.toml": project}, ["pip install uv"]),
            (
                "pytest",
                "poetry run pytest",
                {"pyproject.toml": project},
                ["pip install poetry", "poetry install"],
            ),
        ]:
            with self.subTest(tool=tool, words=words):
                needs = self.needs(evaluation_by(tool, words.split()), files)
                self.assertEqual(list(needs.installs), expected)
                self.assertEqual(bool(needs.node), tool == "promptfoo")
                self.assertEqual(bool(needs.python), tool != "promptfoo")

    def test_inspect_is_pinned_to_the_version_that_ran(self):
        needs = self.needs(evaluation_by("inspect", []), {}, "inspect/baseline.json")
        self.assertRegex(needs.installs[0], r"^pip install inspect-ai==0\.3\.\d+")

    def test_a_script_gets_only_its_language(self):
        needs = self.needs(Evaluation("node run.js", "a.csv", []), {})
        self.assertEqual((needs.python, needs.node, needs.installs), ("", "24", ()))
