"""Which files an evaluation depends on, and so when it is skipped."""

from support import GateTest

from eval_gate.repo import depends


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
            "cd bot && pytest": "bot/test_a.py",
            "cd bot; cd 'my evals'; pytest": "bot/my evals/test_a.py",
            'pushd "$PWD/bot" && npm test': "bot/test/a.js",
            "pip install . && cd . && pytest": None,
        }
        for text, name in table.items():
            patterns = set(filter(None, map(depends.pattern_of, depends.named_by_command(text))))
            self.assertTrue(name is None or self.matches(patterns, name), text)
            self.assertFalse(self.matches(patterns, "docs/README.md"), text)
