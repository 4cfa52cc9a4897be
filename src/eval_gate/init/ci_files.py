"""The files that make GitHub or GitLab record baselines and check changes."""

import json
import re
import shlex
from typing import NamedTuple

from eval_gate.init.needs import Needs, Product
from eval_report.base.sentences import Text

CHECKOUT = "actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1"
SETUP_PYTHON = "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0"
SETUP_NODE = "actions/setup-node@2028fbc5c25fe9cf00d9f06a71cc4710d4507903 # v6.0.0"


class Pipeline(NamedTuple):
    """What varies between two teams' files."""

    rules: str  # from the repository's root
    branch: str  # the default one
    needs: Needs
    product: Product
    lang: str


def yaml_text(text: str) -> str:
    """Write a string for YAML: as it is if nothing could misread it, or else in quotes."""
    is_plain = re.fullmatch(r"[A-Za-z][\w ./=@+-]*\w", text, re.ASCII)
    if is_plain and text.lower() not in ("true", "false", "yes", "no", "on", "off", "null"):
        return text
    return json.dumps(text, ensure_ascii=False)


def comment(text: Text, lang: str) -> str:
    return f"# {getattr(text, lang)}"


# --- GitHub ---


def record_workflow(pipeline: Pipeline) -> str:
    # In a branch filter these signs are wildcards, and a branch's name may hold them.
    branch = re.sub(r"[+!]", r"\\\g<0>", pipeline.branch)
    return f"""\
{comment(RECORDS_BASELINES, pipeline.lang)}
name: eval-record

on:
  push:
    branches: [{yaml_text(branch)}]
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
    inputs:
      force:
        description: {getattr(FORCE_RECORDS_ANY_RUN, pipeline.lang)}
        type: boolean

permissions:
  contents: write {comment(TO_PUSH, pipeline.lang)}
  pull-requests: read {comment(TO_SEE_ACCEPTED_LOSSES, pipeline.lang)}

jobs:
  record:
{github_job(pipeline, "force: ${{ inputs.force }}")}
"""


RECORDS_BASELINES = Text(
    en="Records a baseline after each push, and once a week in case the model has changed.",
    zh="每次推送后记录基线；另外每周记录一次，以防模型本身变了。",
)
FORCE_RECORDS_ANY_RUN = Text(
    en="Record the run even if it is far below the baseline", zh="即使通过率远低于基线也照常记录"
)
TO_PUSH = Text(en="to push to the branch eval-baselines", zh="用于推送到 eval-baselines 分支")
TO_SEE_ACCEPTED_LOSSES = Text(
    en="to see whether a loss was accepted", zh="用于查看退步是否已被接受"
)


def check_workflow(pipeline: Pipeline) -> str:
    return f"""\
{comment(CHECKS_PULL_REQUESTS, pipeline.lang)}
name: eval-check

on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:

permissions:
  contents: read
  pull-requests: write {comment(TO_COMMENT, pipeline.lang)}

jobs:
  eval-gate:
{github_job(pipeline, "comment: true")}
"""


CHECKS_PULL_REQUESTS = Text(
    en="Checks each pull request. Add no if: or paths:, since a skipped job counts as a success.",
    zh="检查每个 PR。不要添加 if: 或 paths:，因为被跳过的作业会算作成功。",
)
TO_COMMENT = Text(en="to read the label, and to comment", zh="用于读取标签和发表评论")


def github_job(pipeline: Pipeline, own_input: str) -> str:
    """Return the body of either workflow's job."""
    needs, product = pipeline.needs, pipeline.product
    steps = [f"- uses: {CHECKOUT}", "  with:", "    persist-credentials: false"]
    if needs.python:
        steps += [f"- uses: {SETUP_PYTHON}", "  with:", f'    python-version: "{needs.python}"']
    if needs.node:
        steps += [f"- uses: {SETUP_NODE}", "  with:", f'    node-version: "{needs.node}"']
    for command in needs.installs:
        # The team has no lock file for these, so zizmor's advice to use one cannot be followed.
        remark = " # zizmor: ignore[adhoc-packages]" if "npm install --global" in command else ""
        steps.append(f"- run: {yaml_text(without_expressions(command))}{remark}")
    steps += [
        comment(INSTALL_THE_REST, pipeline.lang),
        f"- uses: {product.on_github}/.github/actions/eval-gate@{product.commit}",
        "  with:",
        f"    rules: {yaml_text(without_expressions(pipeline.rules))}",
    ]
    if pipeline.lang != "en":
        steps.append(f"    lang: {pipeline.lang}")
    steps.append(f"    {own_input}")
    if needs.secrets:
        steps += ["  env:", *(f"    {name}: ${{{{ secrets.{name} }}}}" for name in needs.secrets)]
    else:
        steps += ["  # env:", "  #   MODEL_KEY: ${{ secrets.MODEL_KEY }}"]
    return "\n".join(["    runs-on: ubuntu-latest", "    steps:", *(f"      {x}" for x in steps)])


INSTALL_THE_REST = Text(
    en="Install here whatever else your evaluation needs.",
    zh="评测还需要别的依赖时，请在这里安装。",
)


def without_expressions(text: str) -> str:
    """Keep GitHub from evaluating a `${{` in the user's text."""
    return text.replace("${{", "${{ '${{' }}")


# --- GitLab ---


def gitlab_jobs(pipeline: Pipeline) -> str:
    needs = pipeline.needs
    image, installs = f"python:{needs.python or '3.14'}", [pipeline.product.pip_install]
    if needs.node:
        image = f"node:{needs.node}"
        installs = [
            "apt-get update && apt-get install -y python3-venv",
            "python3 -m venv /opt/venv && . /opt/venv/bin/activate",
            *installs,
        ]
    commands = dict.fromkeys([*installs, *needs.installs])
    before_script = "\n".join(f"    - {yaml_text(command)}" for command in commands)
    flags = ["--rules", pipeline.rules] + ([] if pipeline.lang == "en" else ["--lang", "zh"])
    record = f'eval-gate record {shlex.join(flags)} --of "$CI_COMMIT_BRANCH" $flag'
    check = (
        f'eval-gate check {shlex.join(flags)} --base "$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" '
        "--out-dir report $accept"
    )
    return f"""\
{comment(ONE_PIPELINE, pipeline.lang)}
workflow:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
    - if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - when: always

.eval-gate:
  image: {image}
  before_script:
{before_script}
    {comment(INSTALL_THE_REST, pipeline.lang)}

eval-record:
  extends: .eval-gate
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    {comment(ONLY_THIS_HELPER, pipeline.lang)}
    - server="$CI_SERVER_PROTOCOL://ci@$CI_SERVER_FQDN"
    - export GIT_CONFIG_COUNT=3
    - export GIT_CONFIG_KEY_0=remote.origin.pushurl
    - export GIT_CONFIG_VALUE_0="$server/$CI_PROJECT_PATH.git"
    - export GIT_CONFIG_KEY_1="credential.$server.helper" GIT_CONFIG_VALUE_1=
    - export GIT_CONFIG_KEY_2="credential.$server.helper"
    - export GIT_CONFIG_VALUE_2='!f() {{ echo "password=$EVAL_PUSH_TOKEN"; }}; f'
    - case "$CI_PIPELINE_SOURCE" in push) flag=--if-changed ;; *) flag= ;; esac
    - case "$CI_JOB_NAME" in *force) flag=--force ;; esac
    - |
      {record}
  artifacts:
    when: on_failure
    paths: [eval-output/]

eval-record-force:
  extends: eval-record
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: manual
      allow_failure: true

eval-check:
  extends: .eval-gate
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - case ",$CI_MERGE_REQUEST_LABELS," in *,eval-accepted,*) accept=--accept ;; *) accept= ;; esac
    - |
      {check}
  artifacts:
    when: always
    expose_as: Evaluation report
    paths: [report/]
"""


ONE_PIPELINE = Text(
    en="One pipeline for each change, so that a merge request waits for your other jobs too.",
    zh="每次改动只运行一条流水线，这样合并请求也会等待你的其他作业。",
)
ONLY_THIS_HELPER = Text(
    en="For a push, git asks this helper and no other for the token.",
    zh="推送时，git 只向这个凭据助手索取令牌。",
)
