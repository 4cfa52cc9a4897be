"""Join the modules of src/eval_report into eval_report.py, the one script that users copy.

    python src/join.py

The script has one namespace, so the modules must keep to three rules, which this enforces. No two
of them define the same name. They import with no `as`, and from one another only by name. And no
two modules or folders import each other, so that each can stand after all that it needs.
"""

import ast
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).resolve().parent / "eval_report"
SCRIPT = PACKAGE.parents[1] / "eval_report.py"
# The script has the folders in this order, and a folder may import only those before it. So the
# verdict's code cannot come to depend on a reader or a report. "" is the top of the package.
FOLDERS = [
    "base",
    "verdict",
    "read/files",
    "read/rows",
    "read/tools",
    "read",
    "doubts",
    "draft",
    "report",
    "report/page",
    "cli",
    "",
]
WIDTH = 100
HOW_TO_EDIT = """\
This script is generated. To change it, edit src/eval_report in its repository, and run
`python src/join.py`. Each module of that folder has a banner here: search for "# ===".
Start with the pipeline. To learn whether the gate can give a wrong PASS, go on to verdict/ and to
the reader of your own format."""


class JoinError(Exception):
    """The modules cannot share one namespace."""


class Module(NamedTuple):
    """One source file, taken apart."""

    name: str  # such as read/tools/junit
    docstring: str
    needs: set[str]  # the other modules that it imports
    standard_imports: set[tuple[str, str]]  # each module and name; no name for a plain `import`
    defines: list[str]
    code: str  # all that follows its imports

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]


def joined_script(package: Path = PACKAGE) -> str:
    """Return the text of the script. The same modules always give the same text."""
    paths = [path for path in sorted(package.rglob("*.py")) if path.name != "__init__.py"]
    modules = {module.name: module for module in (read_module(package, path) for path in paths)}
    check_names(modules.values())
    guard, entry = modules["exit_guard"], modules["__main__"]
    ordered = [module for module in in_order(modules) if module not in (guard, entry)]
    what_it_is, _, words = docstring_of(package).partition("\n\n\n")
    about = [what_it_is, HOW_TO_EDIT, "\n".join(map_lines(package, [*ordered, guard])), words]
    imports = set().union(*(module.standard_imports for module in ordered))
    parts = [
        '#!/usr/bin/env python3\n"""{}\n"""'.format("\n\n".join(about)),
        # The guard stands before the other imports, since it must be in force if one fails.
        "\n".join(import_lines(guard.standard_imports)),
        with_banner(guard),
        "\n".join(import_lines(imports - guard.standard_imports)),
        *map(with_banner, [*ordered, entry]),
    ]
    return "\n\n\n".join(parts) + "\n"


def read_module(package: Path, path: Path) -> Module:
    """Take a module apart into its docstring, its imports and its code."""
    name = path.relative_to(package).with_suffix("").as_posix()
    source = path.read_text("utf-8")
    tree = ast.parse(source)
    docstring = ast.get_docstring(tree)
    if not docstring:
        raise JoinError(f"{name} needs a docstring that says its job.")

    needs, standard_imports = set(), set()
    header = [tree.body[0]]
    for node in tree.body[1:]:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            break
        header.append(node)
        for module, imported in imports_of(node, name):
            if module.startswith("eval_report.") and imported:
                needs.add(module.removeprefix("eval_report.").replace(".", "/"))
            elif module.partition(".")[0] in sys.stdlib_module_names:
                standard_imports.add((module, imported))
            else:
                raise JoinError(f"{name} imports {module}, which a lone script would not find.")

    defines = [defined for node in tree.body for defined in names_defined_by(node)]
    code = "\n".join(source.split("\n")[header[-1].end_lineno :]).strip("\n")
    return Module(name, docstring, needs, standard_imports, defines, code)


def imports_of(node: ast.Import | ast.ImportFrom, importer: str) -> Iterator[tuple[str, str]]:
    """Yield each module that a statement imports, with the name that it takes from there."""
    for alias in node.names:
        if alias.asname:
            raise JoinError(f"{importer} imports {alias.name} with `as`. Use the name itself.")
        if isinstance(node, ast.Import):
            yield alias.name, ""
        else:
            yield "." * node.level + (node.module or ""), alias.name


def names_defined_by(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        parts = [part for target in targets for part in ast.walk(target)]
        return [part.id for part in parts if isinstance(part, ast.Name)]
    return []


def check_names(modules: Iterable[Module]) -> None:
    """Refuse a name that has two meanings, since in the script the later one would win."""
    homes = defaultdict(set)
    for module in modules:
        for name in module.defines:
            homes[name].add(module.name)
        for source, name in module.standard_imports:
            homes[name or source].add(f"`from {source}`" if name else f"`import {source}`")
    for name, places in homes.items():
        if len(places) > 1:
            raise JoinError(f"{name} is defined twice: {' and '.join(sorted(places))}. Rename one.")


def in_order(modules: Mapping[str, Module]) -> list[Module]:
    """Order the modules folder by folder, each after all that it imports."""
    for module in modules.values():
        if module.folder not in FOLDERS:
            raise JoinError(f"The folder {module.folder} needs its place in FOLDERS.")
        allowed = FOLDERS[: FOLDERS.index(module.folder) + 1]
        for name in sorted(module.needs):
            if modules[name].folder not in allowed:
                raise JoinError(f"{module.name} imports {name}, whose folder is later in FOLDERS.")
    try:
        graph = {name: sorted(modules[name].needs) for name in sorted(modules)}
        names = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        raise JoinError(f"These import one another: {', '.join(error.args[1][1:])}.") from None
    return sorted((modules[name] for name in names), key=lambda one: FOLDERS.index(one.folder))


def docstring_of(folder: Path) -> str:
    return ast.get_docstring(ast.parse((folder / "__init__.py").read_text("utf-8"))) or ""


def map_lines(package: Path, modules: list[Module]) -> Iterator[str]:
    """Yield the script's map: the top modules with the pipeline first, and then each folder."""
    top = [module for module in modules if not module.folder]
    top.sort(key=lambda module: module.name != "pipeline")
    jobs = {module.name: module.docstring for module in top}
    for folder in dict.fromkeys(module.folder for module in modules if module.folder):
        jobs[f"{folder}/"] = docstring_of(package / folder)
    for name, docstring in jobs.items():
        job, label = docstring.partition("\n")[0], f"    {name:<14}"
        yield textwrap.fill(job, WIDTH, initial_indent=label, subsequent_indent=" " * len(label))


def import_lines(imports: set[tuple[str, str]]) -> Iterator[str]:
    names_by_module = defaultdict(list)
    for module, name in sorted(imports):
        if name:
            names_by_module[module].append(name)
        else:
            yield f"import {module}"
    for module, names in names_by_module.items():
        line = f"from {module} import {', '.join(names)}"
        if len(line) > WIDTH:
            line = f"from {module} import (\n" + "".join(f"    {name},\n" for name in names) + ")"
        yield line


def with_banner(module: Module) -> str:
    """Return a module's code under its name, with its docstring as a comment."""
    banner = f"# === {module.name} ".ljust(WIDTH, "=")
    comment = [f"# {line}".rstrip() for line in module.docstring.split("\n")]
    return "\n".join([banner, *comment, "", "", module.code])


if __name__ == "__main__":
    try:
        SCRIPT.write_bytes(joined_script().encode())
    except JoinError as error:
        sys.exit(f"error: {error}")
