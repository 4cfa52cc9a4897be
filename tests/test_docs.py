"""The docs' commands, sample files and code do what the docs say, and the docs leave nothing out.

A page's ```console blocks run in order, in one scratch copy of the repository. A block has lines
`$ python ...` (which may end in `> FILE`) and `$ cat FILE`, each followed by what it prints. There,
a line `...` stands for any lines, and the time in a default folder's name for any time.
Getting started needs git and bash, so tests/integration follows it.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from support import (
    CLEAN_ENV,
    EVERYTHING,
    GATE,
    ROOT,
    GateTest,
    blocks,
    lone_script,
    scored,
    suite,
)

READMES = ["README.md", "docs/README.zh.md"]
GETTING_STARTED = ["docs/getting-started.md", "docs/getting-started.zh.md"]
CONTRIBUTING = ".github/CONTRIBUTING.md"
DOCS = sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))
PAGES = ["README.md", CONTRIBUTING, *DOCS]
FENCE = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")
TIME = re.compile(r"\d{8}T\d{6}Z(-[\w.-]*?)(?:-\d+)?(?=/)")


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def prose_of(page):
    return FENCE.sub("", text_of(page))


def words_in_code(*pages):
    """The flags and names in these pages' code spans."""
    spans = re.findall(r"`([^`\n]+)`", "\n".join(map(prose_of, pages)))
    return set(re.findall(r"[\w-]+", " ".join(spans)))


def links_of(page):
    """Each link within the repository, as the file and the anchor."""
    prose = re.sub(r"`[^`\n]+`", "", prose_of(page))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield ((ROOT / page).parent / path).resolve() if path else ROOT / page, anchor


def anchors_of(page):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands_in(block):
    """Each command of a console block, with the output that the page shows."""
    before, *parts = re.split(r"(?m)^\$ ", block)
    if before or not parts:
        raise AssertionError(f"A console block must begin with `$ `:\n{block}")
    return [part.split("\n", 1) for part in parts]


def is_shown_as(output, shown):
    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else re.escape(f"{line}\n")
        for line in TIME.sub(r"TIME\1", shown).splitlines()
    )
    return bool(re.fullmatch(pattern, TIME.sub(r"TIME\1", output)))


class Commands(GateTest):
    def clone(self):
        home = self.scratch()
        shutil.copy(GATE, home)
        for folder in ("eval-fixtures", "tests"):
            shutil.copytree(ROOT / folder, home / folder, ignore=shutil.ignore_patterns("__py*"))
        return home

    def shell(self, command, home):
        """Run one line as a shell would, and give its exit code and all that it prints."""
        program, *words = shlex.split(command)
        if program == "cat":
            return 0, "".join((home / word).read_text("utf-8") for word in words)
        self.assertEqual(program, "python", "A console block may run only python and cat.")
        target = words[-1] if words[-2:-1] == [">"] else None
        done = subprocess.run(
            [sys.executable, *(words[:-2] if target else words)],
            cwd=home,
            env=CLEAN_ENV | {"PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if target else subprocess.STDOUT,
            encoding="utf-8",
            timeout=300,
        )
        if target:
            self.write(home / target, done.stdout)
        output = done.stderr if target else done.stdout
        own_name = f"{os.path.basename(sys.executable)} eval_report.py"
        output = output.replace(own_name, "python eval_report.py")
        return done.returncode, output.replace(os.sep, "/")

    def follow(self, page):
        home = self.clone()
        for block in blocks(page, "console"):
            for command, shown in commands_in(block):
                code, output = self.shell(command, home)
                self.assertTrue(is_shown_as(output, shown), f"\n$ {command}\n{output}")
                # A `...` must not hide that a command failed.
                refused = re.search(r"(?m)^(error|错误)", shown)
                blocked = re.search(r"(?m)^BLOCKED: ", output)
                self.assertEqual(code, 2 if refused else 1 if blocked else 0, command)

    def test_every_page_shows_what_its_commands_print(self):
        pages = [page for page in PAGES if blocks(page, "console") and page not in GETTING_STARTED]
        self.assertLessEqual({*READMES, "docs/rows.md"}, set(pages))
        for page in pages:
            with self.subTest(page):
                self.follow(page)

    def test_only_a_whole_line_of_dots_stands_for_other_lines(self):
        for shown in ("a\nb\nc\n", "...\n", "a\n...\nb\nc\n", "...\nb\n...\n"):
            self.assertTrue(is_shown_as("a\nb\nc\n", shown), shown)
        for shown in ("", "a\nb\n", "b\nc\n", "a...\nc\n", "...\nb\n", "...\nc\n...\na\n...\n"):
            self.assertFalse(is_shown_as("a\nb\nc\n", shown), shown)

    def test_the_readmes_first_command_catches_a_regression(self):
        for page in READMES:
            language, block = FENCE.findall(text_of(page))[0]
            self.assertEqual(language, "console")
            self.assertRegex(block, r"(?s)\A[^\n]*\n[^\n]*`safety-brakes`.*\nBLOCKED: ")

    def test_the_readmes_give_the_two_set_up_commands(self):
        home = self.clone()
        for page in READMES:
            example, tests = (block.strip() for block in blocks(page, "sh")[:2])
            code, output = self.shell(example, home)
            self.assertEqual(code, 1)
            self.assertRegex(output, r"(?s)\A[^\n]*`q5`.*\nBLOCKED: eval-output/.*/report.html\n$")
            self.assertEqual(tests, "python -m unittest discover -s tests")

    def test_the_readmes_gate_a_ragas_csv_and_a_scripts_json(self):
        home = self.clone()
        for side, grade in (("old", "PASS"), ("new", "FAIL")):
            shutil.copy(ROOT / f"tests/rows/ragas-evaluate.{side}.csv", home / f"{side}.csv")
            rows = [{"case": "a", "grade": {"result": grade}}]
            self.write(home / f"{side}.json", {"results": rows})
        scores = (home / "old.csv").read_text("utf-8").splitlines()[0].split(",")
        for page in READMES:
            ragas, script = re.findall(r"(?m)^python .*", "".join(blocks(page, "sh")[2:]))[:2]
            # The stored files were made offline, so they have no judge's score.
            for command in (ragas.replace("faithfulness", scores[-1]), script):
                code, output = self.shell(command, home)
                self.assertEqual(code, 1, output)


class Samples(GateTest):
    def test_the_references_files(self):
        cases, old, new = blocks("docs/reference.md", "json")
        self.assertVerdict(self.gate(cases, old, new), "critical", "overall.max_drop")

    def test_the_references_call_from_python(self):
        (sample,) = blocks("docs/reference.md", "python")
        home = self.scratch()
        shutil.copy(GATE, home)
        for name in ("old.csv", "new.csv"):
            shutil.copy(ROOT / "eval-fixtures/csv" / name, home)
        done = subprocess.run(
            [sys.executable, "-c", sample], cwd=home, env=CLEAN_ENV, capture_output=True
        )
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertTrue((home / "out/report.json").is_file())


def notice_codes():
    """The code of every notice and caveat that the gate can give."""
    return set(re.findall(r'(?:Notice|notice_of_cases)\(\s*"(\w+)"', Path(GATE).read_text("utf-8")))


def field_names(value):
    """The keys of a report at any depth, but for those that are the user's own."""
    if isinstance(value, list):
        return set().union(*map(field_names, value))
    if not isinstance(value, dict):
        return set()
    names = set(value)
    for key, inner in value.items():
        if key in ("slices", "scores", "cases", "edited") and isinstance(inner, dict):
            names |= field_names(list(inner.values()))
        elif key not in ("metadata", "prompt", "expected", "output"):
            names |= field_names(inner)
    return names


class Length(GateTest):
    """A newcomer should be able to finish the manual. To add to it, leave something else out."""

    def test_the_english_pages_have_at_most_16000_words(self):
        english = ["README.md", *(page for page in DOCS if ".zh." not in page)]
        self.assertLessEqual(sum(len(text_of(page).split()) for page in english), 16_000)

    def test_getting_started_has_at_most_900_words(self):
        self.assertLessEqual(len(text_of(GETTING_STARTED[0]).split()), 900)


class NothingIsLeftOut(GateTest):
    def assertDocumented(self, names, known, *pages):
        """`known` are a few of the names, to show that they were found."""
        self.assertLessEqual(set(known.split()), set(names))
        self.assertEqual(set(names) - words_in_code(*pages), set())

    def test_flags(self):
        flags = [*lone_script.gate_options(), "--help", "--version"]
        self.assertDocumented(flags, "--suite --rerun", "docs/reference.md")

    def test_native_fields(self):
        fields = lone_script.SUITE_FIELDS | lone_script.CASE_FIELDS
        fields |= lone_script.RUN_FIELDS | lone_script.RESULT_FIELDS
        self.assertDocumented(fields, "critical fingerprint", "docs/reference.md")

    def test_rules_keys(self):
        tables = lone_script.rule_keys()
        self.assertDocumented(tables.pop("fields"), "id pass_when", "docs/rows.md")
        self.assertDocumented(tables.pop("run"), "command depends", "docs/action.md")
        keys = [key for name, table in tables.items() for key in (name, *table)]
        self.assertDocumented(keys, "max_drop failures", "docs/rules.md")

    def test_notices_and_caveats(self):
        known = "no_suite edited_cases unused_waiver not_compared totals_rows"
        self.assertDocumented(notice_codes(), known, "docs/reports.md")
        tables = text_of("docs/reports.md").partition("\n## Caveats\n")[2]
        listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\| (`.*?) \|", tables)))
        self.assertEqual(set(listed), notice_codes())

    def test_the_fields_of_report_json(self):
        folder = self.scratch() / "out"
        limits = '[scores.s]\nbetter = "higher"\nmax_worsening = "1%"\n'
        outcomes = [
            self.main(*EVERYTHING, "--out-dir", folder, folder=folder),
            self.marks("111 110", "0 1", "[overall]\nalpha = 0.05\n[steady]\nalpha = 0.02"),
            self.gate(suite(), scored(1, 2), scored(0, 1), limits + "percentile = 50"),
            self.gate(None, "id,s\na,1", "id,s\na,0", limits + "pass_at = 1"),
        ]
        names = field_names([outcome.report for outcome in outcomes])
        known = "caveats judged needed percentile pass_at rose"
        self.assertDocumented(names, known, "docs/reports.md")

    def test_both_readmes_list_every_page(self):
        self.assertIn("docs/reference.md", DOCS)
        for readme in READMES:
            linked = {ROOT / readme, *(path for path, _ in links_of(readme))}
            self.assertEqual([page for page in PAGES if ROOT / page not in linked], [], readme)

    def test_links_lead_somewhere(self):
        links = [(page, *link) for page in PAGES for link in links_of(page)]
        self.assertTrue(any(anchor for _, _, anchor in links))
        broken = [
            f"{page} -> {path.name}#{anchor}"
            for page, path, anchor in links
            if not path.exists() or (anchor and anchor not in anchors_of(path))
        ]
        self.assertEqual(broken, [])
