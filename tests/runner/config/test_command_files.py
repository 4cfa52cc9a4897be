"""Finding the files that a command depends on."""

import sys

from eval_run.config.command_files import command_files
from runner.support import RunnerTest


class CommandFiles(RunnerTest):
    def test_resume_reuses_answers_until_the_applications_script_changes(self):
        self.configure(self.write_program("app.py", "print('ok')"))
        self.assertIn("Reused answers: 0/3.", self.invoke("--resume").out)
        self.assertIn("Reused answers: 3/3.", self.invoke("--resume").out)
        self.write_program("app.py", "print('no')")
        outcome = self.invoke("--resume")
        self.assertRefused(outcome, "a file that it depends on has changed")

    def test_depends_covers_what_the_command_does_not_name(self):
        self.write_cases(1)
        (self.home / "app" / "deep").mkdir(parents=True)
        self.write(self.home / "app" / "deep" / "logic.py", "")
        self.configure(self.write_program("main.py", "print('ok')") + 'depends = ["app/**/*.py"]')
        self.results()
        self.write(self.home / "app" / "notes.txt", "")
        self.results("--resume")
        self.write(self.home / "app" / "added.py", "")
        self.assertRefused(self.invoke("--resume"), "has changed")

    def test_the_named_script_counts_beside_depends(self):
        self.write(self.home / "prompt.txt", "")
        self.configure(self.write_program("app.py", "print('ok')") + 'depends = ["prompt.txt"]')
        self.results()
        self.write_program("app.py", "print('no')")
        self.assertRefused(self.invoke("--resume"), "has changed")

    def test_scripts_flag_values_and_modules_count_but_not_interpreters_or_caches(self):
        names = [
            "app.py",
            "a.toml",
            "tool",
            "venv/python3.12",
            "pkg/cli.py",
            "pkg/__pycache__/c.py",
        ]
        for name in names:
            (self.home / name).parent.mkdir(exist_ok=True)
            self.write(self.home / name, "")
        for settings, wanted in (
            ({"command": [sys.executable, "app.py", "--set=a.toml", "x" * 5000]}, "app.py a.toml"),
            ({"command": ["venv/python3.12", "-m", "app"]}, "app.py"),
            ({"command": ["python", "-m", "pkg"]}, "pkg/cli.py"),
            ({"command": ["./tool", "pkg"]}, "tool"),
            ({"command": ["sh", "-c", "./tool | python -m app"]}, "tool app.py"),
            ({"command": ["python", "app.py"], "depends": ["pkg/**"]}, "app.py pkg/cli.py"),
        ):
            self.assertEqual(list(command_files(settings, self.home).all), wanted.split())
