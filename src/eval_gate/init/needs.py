"""What a CI machine needs to run an evaluation, as far as the repository and a run show it."""

import json
import os
import re
import shlex
import sys
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from eval_gate.base.secrets import read_dotenv
from eval_gate.init.recipes import RECIPES, Evaluation
from eval_report.base.lookup import peek

NODE_VERSION = "24"
REQUIREMENTS = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")
INSPECT_PROVIDERS = {
    "openai": "openai",
    "openai-api": "openai",
    "anthropic": "anthropic",
    "google": "google-genai",
}


class Product(NamedTuple):
    """Where eval-report itself can be had. The defaults are placeholders."""

    on_github: str = "OWNER/eval-report"
    url: str = "https://github.com/OWNER/eval-report"
    commit: str = "COMMIT"

    @property
    def pip_install(self) -> str:
        return shlex.join(["pip", "install", f"git+{self.url}@{self.commit}"])


def installed_product() -> Product:
    """Return the address and the commit that pip installed from, if it recorded them (PEP 610)."""
    from importlib import metadata  # slow to import, and only `init` needs it

    try:
        return product_in(metadata.distribution("eval-report").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return Product()


def product_in(direct_url: str) -> Product:
    """Read pip's record. A login is dropped, and an address on this computer is of no use to CI."""
    record = json.loads(direct_url)
    commit = peek(record, "vcs_info.commit_id")
    address = re.fullmatch(
        r"(https|ssh)://(?:[^/]*@)?([\w.-]+)(:\d+)?/([\w./-]+?)(?:\.git)?/?", record.get("url", "")
    )
    if not (commit and address):
        return Product()
    scheme, host, port, path = address.groups("")
    url = f"https://{host}{port if scheme == 'https' else ''}/{path}"
    if host != "github.com":  # a workflow can take an action only from GitHub
        return Product(url=url, commit=commit)
    return Product(on_github=path, url=url, commit=commit)


class Needs(NamedTuple):
    """The languages' versions, the commands that install the rest, and the secrets' names."""

    python: str = ""
    node: str = ""
    installs: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()


def needs_of(evaluation: Evaluation, folder: Path, first_file: str, product: Product) -> Needs:
    """Work out the needs. `folder` is where the command starts, as a path from the root."""
    result = {}
    recipe = RECIPES.get(evaluation.tool)
    if recipe and recipe.version_path:
        with suppress(ValueError):  # JSON Lines, which name no version
            result = json.loads(Path(first_file).read_bytes())
    version = str(peek(result, recipe.version_path, "")) if recipe else ""
    if not re.fullmatch(r"[\d.]+", version):
        version = ""

    words = set(re.findall(r"[\w.-]+", evaluation.command))
    folders = list(dict.fromkeys([Path(), folder]))
    for_python = [command for each in folders for command in python_installs(each, words)]
    for_node = [command for each in folders for command in node_installs(each)]
    if evaluation.tool == "eval-run":
        for_python.append(product.pip_install)
    elif recipe and recipe.package and not words & {"uv", "uvx", "poetry", "pipx"}:
        provider = str(peek(result, "eval.model")).partition("/")[0]
        packages = [f"{recipe.package}=={version}" if version else recipe.package]
        packages += [INSPECT_PROVIDERS[provider]] if provider in INSPECT_PROVIDERS else []
        for_python.append(shlex.join(["pip", "install", *packages]))
    elif evaluation.tool == "promptfoo" and not words & {"npx", "pnpm", "yarn"}:
        for_node.append(f"npm install --global promptfoo@{version or 'latest'}")
    if launchers := sorted({word.removesuffix("x") for word in words & {"uv", "uvx", "poetry"}}):
        for_python.insert(0, f"pip install {' '.join(launchers)}")

    uses_python = for_python or words & {"python", "python3"}
    uses_node = for_node or words & {"node", "npm", "npx"}
    return Needs(
        python=f"{sys.version_info.major}.{sys.version_info.minor}" if uses_python else "",
        node=NODE_VERSION if uses_node else "",
        installs=(*for_python, *for_node),
        secrets=evaluation.key_variables or secret_names(),
    )


def python_installs(folder: Path, words: set[str]) -> list[str]:
    """Return the commands that install a folder's own Python packages."""
    if "uv" in words:  # `uv run` installs them itself
        return []
    project = settings_in(folder / "pyproject.toml")
    if "poetry" in words:
        return [in_folder(folder, "poetry install")] if project else []
    files = [(folder / name).as_posix() for name in REQUIREMENTS if (folder / name).is_file()]
    if files:
        return [shlex.join(["pip", "install", "-r", file]) for file in files]
    if "build-system" in project:
        return [in_folder(folder, "pip install --editable .")]
    # Without a build system the project is no package, and pip may refuse to guess its layout.
    dependencies = peek(project, "project.dependencies")
    return [shlex.join(["pip", "install", *dependencies])] if dependencies else []


def node_installs(folder: Path) -> list[str]:
    """Return the command that installs a folder's own Node packages, by its lock file."""
    by_file = {
        "pnpm-lock.yaml": "npm install --global pnpm && pnpm install --frozen-lockfile",
        "yarn.lock": "yarn install --frozen-lockfile",
        "package-lock.json": "npm ci",
        "package.json": "npm install --no-package-lock",
    }
    found = [command for name, command in by_file.items() if (folder / name).is_file()]
    return [in_folder(folder, command) for command in found[:1]]


def in_folder(folder: Path, command: str) -> str:
    if folder == Path():
        return command
    return f"(cd {shlex.quote('./' + folder.as_posix())} && {command})"


def settings_in(path: Path) -> dict[str, Any]:
    """Return a TOML file's content, or none if it is absent or damaged."""
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError):
        return {}


def secret_names() -> tuple[str, ...]:
    """Return the names, and never the values, of the API keys that the evaluation could see."""
    names = {*os.environ, *(name for name, _ in read_dotenv(Path(".env")))}
    return tuple(sorted(name for name in names if re.fullmatch(r"[A-Z][A-Z\d_]*_API_KEY", name)))
