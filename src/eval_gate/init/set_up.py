"""Setting up a check: run the evaluation, draft its rules, and write them with the CI's files."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from eval_gate.base.git import Git, GitError
from eval_gate.base.task import DEFAULT_RULES, Command, Task
from eval_gate.baselines.fitness import check_health, refuse_cached_repeats
from eval_gate.baselines.recording import judge_alone
from eval_gate.evaluation.gate_call import job_on_disk
from eval_gate.evaluation.masking import Masker
from eval_gate.init.ci_files import Pipeline, check_workflow, gitlab_jobs, record_workflow
from eval_gate.init.first_runs import first_runs, forget_runs
from eval_gate.init.needs import installed_product, needs_of
from eval_gate.init.new_files import write_new_files
from eval_gate.init.recipes import RECIPES, Evaluation
from eval_gate.repo.origin import default_branch
from eval_report.base.errors import InputError, Where
from eval_report.base.job import Job
from eval_report.base.rules import Settings
from eval_report.base.sentences import Phrase, Text
from eval_report.base.text import encode
from eval_report.starter import draft_rules, without_reading_flags

GITLAB_FILE = ".gitlab-ci.yml"
GITLAB_INCLUDED_FILE = ".gitlab/eval-gate.yml"  # for a team that has a pipeline already
CI_FILES = {
    ".github/workflows/eval-record.yml": record_workflow,
    ".github/workflows/eval-check.yml": check_workflow,
    GITLAB_FILE: gitlab_jobs,
    GITLAB_INCLUDED_FILE: gitlab_jobs,
}


class Plan(NamedTuple):
    """What the user asked for. Paths start from the repository's root."""

    evaluation: Evaluation
    folder: Path  # where the evaluation starts
    rules: str
    ci: str  # github, gitlab or none


class Outcome(NamedTuple):
    """What was done."""

    how_it_was_read: list[Phrase]
    files: list[str]
    pipeline: Pipeline
    left_behind: list[str]  # the files that the evaluation wrote and git does not ignore


def set_up(task: Task, plan: Plan) -> Outcome:
    """Write the rules and the CI's files, or none of them."""
    ci_paths = ci_paths_for(plan.ci)
    refuse_existing_files(plan.rules, ci_paths)
    checkout, evaluation = task.host.checkout(), plan.evaluation
    _, variables = Masker(task).replace(encode(evaluation.command))
    if variables:
        raise InputError(COMMAND_HOLDS_A_SECRET(name=variables[0]))
    untracked = untracked_files(checkout)

    job = job_on_disk(task)
    command = Command(evaluation.command, evaluation.output, exit_codes=evaluation.exit_codes)
    runs = first_runs(task, command, job)
    job = job._replace(repeats=True)
    draft = draft_rules(job._replace(init=runs), run_table_for(plan))
    rules = draft.text + recipe_comment(evaluation, task.lang)
    refuse_unfit_runs(task, job._replace(candidate=runs), rules)

    product = installed_product()
    pipeline = Pipeline(
        rules=plan.rules,
        branch=branch_to_record(checkout),
        needs=needs_of(evaluation, plan.folder, runs[0], product),
        product=product,
        lang=task.lang,
    )
    left_behind = sorted(untracked_files(checkout) - untracked)
    texts = {plan.rules: rules} | {path: CI_FILES[path](pipeline) for path in ci_paths}
    write_new_files({Path(path): text for path, text in texts.items()})
    forget_runs()
    return Outcome(draft.how_it_was_read, list(texts), pipeline, left_behind)


COMMAND_HOLDS_A_SECRET = Text(
    en="The command holds the value of {name}, and would be committed with the rules.\n"
    "Leave it out, and let the evaluation read that variable.",
    zh="命令中含有 {name} 的值，它会随规则文件一起提交。\n请去掉它，改为让评测读取该环境变量。",
)


def ci_paths_for(ci: str) -> list[str]:
    if ci == "gitlab":
        return [GITLAB_INCLUDED_FILE if os.path.lexists(GITLAB_FILE) else GITLAB_FILE]
    return [path for path in CI_FILES if path.startswith(f".{ci}/")]


def refuse_existing_files(rules: str, ci_paths: list[str]) -> None:
    """Refuse before anything is paid for."""
    errors = InputError()
    if os.path.lexists(rules):
        errors.add(RULES_EXIST(), Where(rules))
    if existing := list(filter(os.path.lexists, ci_paths)):
        errors.add(CI_FILES_EXIST(), Where(", ".join(existing)))
    errors.raise_if_any()


RULES_EXIST = Text(
    en="The rules exist already, and `init` overwrites nothing.\n"
    "Delete them to start again, or name another file with `--rules`.",
    zh="规则文件已存在，`init` 不会覆盖任何文件。\n"
    "如需重新生成请先删除，或用 `--rules` 指定另一个文件。",
)
CI_FILES_EXIST = Text(
    en="The CI's files exist already, and `init` overwrites nothing.\n"
    "Delete them to start again, or add `--ci none` to keep them.",
    zh="CI 配置文件已存在，`init` 不会覆盖任何文件。\n"
    "如需重新生成请先删除；如需保留，请加上 `--ci none`。",
)


def untracked_files(checkout: Git) -> set[str]:
    return set(checkout.items("ls-files", "-z", "--others", "--exclude-standard"))


def run_table_for(plan: Plan) -> Settings:
    evaluation = plan.evaluation
    table: Settings = {"command": evaluation.command, "output": evaluation.output}
    if evaluation.exit_codes:
        table["exit_codes"] = evaluation.exit_codes
    if plan.rules != DEFAULT_RULES and os.path.lexists(DEFAULT_RULES):  # a second evaluation
        table["name"] = plan.rules.removesuffix(".toml").removeprefix("evals/").replace("/", "-")
    return table


def recipe_comment(evaluation: Evaluation, lang: str) -> str:
    """Return the comment that follows `[run]`, which is the draft's last table."""
    recipe = RECIPES.get(evaluation.tool)
    notes = [FILTER_NARROWS_A_RERUN] if recipe and "EVAL_FILTER" in recipe.flags else []
    if recipe and recipe.note:
        notes.append(recipe.note)
    return "".join(f"# {line}\n" for note in notes for line in getattr(note, lang).splitlines())


FILTER_NARROWS_A_RERUN = Text(
    en="In a rerun, eval-gate sets $EVAL_FILTER so that the tool runs only the cases that need "
    "one.",
    zh="重跑时，eval-gate 会设置 $EVAL_FILTER，让工具只运行待重跑的用例。",
)


def refuse_unfit_runs(task: Task, job: Job, rules: str) -> None:
    """Refuse now what `eval-gate record` would refuse after five more runs."""
    draft = task.scratch.new_folder("draft") / "rules.toml"
    write_new_files({draft: rules})
    under_the_draft = without_reading_flags(job)._replace(rules=str(draft))
    verdict = judge_alone(task, under_the_draft).verdict_or_raise()
    refuse_cached_repeats(verdict.comparison.candidate.shards)
    check_health(verdict)


def branch_to_record(checkout: Git) -> str:
    """Return origin's default branch or, if it has none yet, the one that is checked out."""
    with suppress(GitError, InputError):
        if branch := default_branch(checkout):
            return branch
    return checkout.text("branch", "--show-current") or "main"
