"""Saying what `init` did, and the steps that are left."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from eval_gate.init.needs import Product
from eval_gate.init.recipes import RECIPES
from eval_gate.init.set_up import GITLAB_FILE, GITLAB_INCLUDED_FILE, Outcome, Plan
from eval_report.base.sentences import Phrase, Text, say
from eval_report.base.text import log_line


def closing_lines(plan: Plan, outcome: Outcome, record_command: str) -> list[str]:
    """Return how the runs were read, the files that were written, and the numbered steps."""
    lang = outcome.pipeline.lang
    steps = [say(step, lang) for step in steps_left(plan, outcome, record_command)]
    lines = [
        *(say(phrase, lang) for phrase in outcome.how_it_was_read),
        say(FILES_WERE_WRITTEN(files=outcome.files), lang),
        "",
        say(STEPS_ARE_LEFT, lang),
        *(f"{number}. {step}" for number, step in enumerate(steps, 1)),
    ]
    return list(map(log_line, lines))


FILES_WERE_WRITTEN = Text(en="Wrote {files}.", zh="已生成 {files}。")
STEPS_ARE_LEFT = Text(en="What is left to do:", zh="接下来还需要：")


def steps_left(plan: Plan, outcome: Outcome, record_command: str) -> Iterator[Phrase]:
    pipeline = outcome.pipeline
    yield MARK_CRITICAL_CASES(rules=plan.rules)
    if plan.evaluation.tool and RECIPES[plan.evaluation.tool].note:
        yield READ_THE_RECIPES_NOTE(rules=plan.rules)
    if outcome.left_behind:
        yield IGNORE_WHAT_WAS_LEFT(names=list(dict.fromkeys(map(to_ignore, outcome.left_behind))))
    if plan.ci != "none":
        yield from steps_in_ci_files(plan, outcome)
    yield COMMIT_AND_RECORD(branch=pipeline.branch, command=record_command)
    if plan.ci == "github":
        yield REQUIRE_THE_CHECK(branch=pipeline.branch)
    elif plan.ci == "gitlab":
        yield REQUIRE_THE_PIPELINE()


MARK_CRITICAL_CASES = Text(
    en="Under `[critical]` in {rules}, list the cases that must never fail.",
    zh="在 {rules} 的 `[critical]` 下列出绝不能失败的用例。",
)
READ_THE_RECIPES_NOTE = Text(
    en="Call the model in a fixture, or an outage looks like wrong answers. {rules} shows how.",
    zh="改为在 fixture 中调用模型，否则模型服务故障会被当成答错。示例见 {rules}。",
)
IGNORE_WHAT_WAS_LEFT = Text(
    en="Add what the evaluation leaves behind to `.gitignore`: {names}.",
    zh="把评测留下的文件加入 `.gitignore`：{names}。",
)
COMMIT_AND_RECORD = Text(
    en="Commit, push to {branch}, and record the first baseline with {command}.",
    zh="提交并推送到 {branch}，然后运行 {command} 记录第一份基线。",
)
REQUIRE_THE_CHECK = Text(
    en="On GitHub, create the label `eval-accepted`, and require the check `eval-gate` for "
    "{branch}.",
    zh="在 GitHub 上创建标签 `eval-accepted`，并把 `eval-gate` 设为 {branch} 必须通过的检查。",
)
REQUIRE_THE_PIPELINE = Text(
    en='On GitLab, create the label `eval-accepted`, and turn on "Pipelines must succeed".',
    zh="在 GitLab 上创建标签 `eval-accepted`，并开启“流水线必须成功”。",
)


def to_ignore(file: str) -> str:
    """Return a file's line for `.gitignore`: the cache folder that holds it, or else its path."""
    folders = PurePosixPath(file).parent.parts
    return next((f"{name}/" for name in folders if name.startswith((".", "__"))), file)


def steps_in_ci_files(plan: Plan, outcome: Outcome) -> Iterator[Phrase]:
    product, secrets = outcome.pipeline.product, list(outcome.pipeline.needs.secrets)
    if plan.ci == "github":
        if product.on_github == Product().on_github:
            yield FILL_IN_THE_ADDRESS()
        yield ADD_THE_SECRETS(names=secrets) if secrets else PASS_ANY_KEY()
        return
    if product == Product():
        yield FILL_IN_THE_ADDRESS()
    if GITLAB_INCLUDED_FILE in outcome.files:
        yield INCLUDE_THE_JOBS(line=f"include: {GITLAB_INCLUDED_FILE}", file=GITLAB_FILE)
    yield ADD_THE_PUSH_TOKEN()
    if secrets:
        yield ADD_THE_VARIABLES(names=secrets)


FILL_IN_THE_ADDRESS = Text(
    en="In the CI's files, replace `OWNER` and `COMMIT` with eval-report's owner and a commit.",
    zh="把 CI 配置中的 `OWNER` 和 `COMMIT` 换成 eval-report 仓库的所有者和某个提交。",
)
ADD_THE_SECRETS = Text(
    en="Add these to the repository's secrets, or drop from both workflows any that the evaluation "
    "does not use: {names}.",
    zh="在仓库的 secrets 中添加 {names}。评测用不到的，请从两个工作流中删除。",
)
PASS_ANY_KEY = Text(
    en="If the evaluation needs a key, add it to the repository's secrets and to `env` in both "
    "workflows.",
    zh="如果评测需要密钥，请把它加入仓库的 secrets，并写进两个工作流的 `env`。",
)
INCLUDE_THE_JOBS = Text(en="Add {line} to {file}.", zh="在 {file} 中加上 {line}。")
ADD_THE_PUSH_TOKEN = Text(
    en="Add the masked, protected variable `EVAL_PUSH_TOKEN`: a token that may write the "
    "repository.",
    zh="添加变量 `EVAL_PUSH_TOKEN`（设为隐藏且受保护），值为有仓库写权限的访问令牌。",
)
ADD_THE_VARIABLES = Text(
    en="Add as masked variables the keys that the evaluation uses: {names}.",
    zh="把评测用到的密钥添加为隐藏变量：{names}。",
)
