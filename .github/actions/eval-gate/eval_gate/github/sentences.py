"""What only the action says, in English and Chinese. ../sentences.py has the conventions."""

from eval_report import Text

# --- Inputs ---

NOT_A_CHOICE = Text(
    en="{name} is {found}.\nWrite one of {choices}.",
    zh="{name} 的值是 {found}。\n请写 {choices} 之一。",
)
SEVERAL_LINES = Text(
    en="{name} has several lines: {found}.\nIt takes one value, so keep one line.",
    zh="{name} 写了多行：{found}。\n该输入只接受一个值，请只保留一行。",
)
NEEDS_BASELINE = Text(
    en="There is no baseline to compare with.\nSet `baseline-branch`, or name a run in `baseline`.",
    zh="没有可供比较的基线。\n请设置 `baseline-branch`，或用 `baseline` 指定一份运行结果。",
)
NOWHERE_TO_RECORD = Text(
    en="`record-branches` has no effect without `baseline-branch`.\n"
    "Set that too, or leave both out.",
    zh="未设置 `baseline-branch` 时，`record-branches` 不起作用。\n请同时设置两者，或都不设置。",
)
NEEDS_CANDIDATE = Text(
    en="The input `candidate` is required, unless `rules` have a `[run]` table.\nGive one of them.",
    zh="缺少输入 `candidate`，也没有带 `[run]` 表的 `rules`。\n请提供其中之一。",
)

# --- The workspace, and the event ---

NO_CHECKOUT = Text(
    en="The workspace holds no git checkout.\n"
    "Run `actions/checkout` first. In a `container:` job, install git before that.",
    zh="工作区中没有 git 仓库。\n"
    "请先运行 `actions/checkout`；在 `container:` 作业中，还需先安装 git。",
)
EVENT_HAS_NO_BASE = Text(
    en="The event does not name the base commit.\nCheck out the pull request's test merge.",
    zh="事件中没有给出目标分支的提交。\n请检出 PR 的测试合并提交。",
)
RUN_UNDER_TARGET = Text(
    en="Under `pull_request_target`, `[run]` would give the pull request's code your secrets.\n"
    "Use the event `pull_request`.",
    zh="在 `pull_request_target` 下，`[run]` 会让 PR 的代码拿到仓库的密钥。\n"
    "请改用 `pull_request` 事件。",
)
CHANGE_NOT_CHECKED_OUT = Text(
    en="`pull_request_target` checked out other code than the pull request's.\n"
    "Use the event `pull_request`.",
    zh="`pull_request_target` 检出的不是本 PR 的代码。\n请改用 `pull_request` 事件。",
)

# --- Remedies ---

GIVE_READ_ACCESS = Text(
    en="Check that the job has `contents: read`, and run it again.",
    zh="请确认作业有 `contents: read` 权限，然后重新运行。",
)
GIVE_WRITE_ACCESS = Text(
    en="The job also needs `contents: write`.", zh="作业还需要 `contents: write` 权限。"
)
RUN_THE_WORKFLOW = Text(
    en="Run the workflow that records on the target branch.",
    zh="请在目标分支上运行记录基线的工作流。",
)
ADD_TO_RECORD_BRANCHES = Text(
    en="If that branch is not recorded, add it to `record-branches` and record it.",
    zh="如果目标分支不在记录范围内，请把它加入 `record-branches` 并记录一次。",
)
SET_FORCE = Text(
    en="To record it as it is, set the input `force` for one run.",
    zh="如果确实要记录，请临时设置输入 `force` 再运行一次。",
)
SET_UP_PYTHON = Text(
    en="Before this step, run `actions/setup-python` with `python-version: 3.14` and "
    "`update-environment: false`.",
    zh="请在本步骤之前运行 `actions/setup-python`，设置 `python-version: 3.14` 和 "
    "`update-environment: false`。",
)

# --- The label ---

THE_LABEL = Text(en="The label {label}", zh="标签 {label}")
ADD_THE_LABEL = Text(en="add the label {label}", zh="请加上标签 {label}")
SET_UP_A_LABEL = Text(
    en="set the input `accept-label` and add that label",
    zh="请设置输入 `accept-label` 并加上该标签",
)
LABELS_UNREAD = Text(
    en="The pull request's labels could not be read ({cause}), so it is judged without {label}. "
    "The job needs `pull-requests: read`.",
    zh="无法读取 PR 的标签（{cause}），因此按没有 {label} 标签判定。"
    "作业需要 `pull-requests: read` 权限。",
)

# --- Why a call of the API failed ---

IS_EMPTY = Text(en="{name} is empty", zh="{name} 为空")
ODD_REPLY = Text(en="the server's reply holds no comment", zh="服务器返回的内容不是评论")
NO_NUMBER = Text(en="the event names no pull request", zh="事件中没有 PR 编号")

# --- The comment, and the links ---

COMMENT_ABOUT = Text(en="{name} at {commit}", zh="{name}，提交 {commit}")
COMMENT_FAILED = Text(
    en="The comment could not be written: {cause}. It needs `pull-requests: write`, which a "
    "fork's pull request does not get. The verdict stands.",
    zh="无法写入评论：{cause}。评论需要 `pull-requests: write` 权限，来自 fork 的 PR 没有该权限。"
    "结论不受影响。",
)
OPEN_RUN = Text(en="Log", zh="日志")
OPEN_REPORT = Text(en="Full report", zh="完整报告")
OPEN_PREVIEW = Text(en="Preview", zh="预览报告")
