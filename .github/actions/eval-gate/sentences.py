"""All that the action says, in English and Chinese.

An error's second line is its remedy. A value that is a string is treated as the user's text.
base 目标分支, baseline 基线, candidate 候选, suite 用例集, record 记录, suspect 疑似失效的用例,
label 标签, checkout 检出
"""

from eval_report import Text

# --- Inputs ---

NOT_A_SWITCH = Text(
    en="{name} is {found}.\nWrite `true` or `false`.",
    zh="{name} 的值是 {found}。\n请写 `true` 或 `false`。",
)
SEVERAL_LINES = Text(
    en="{name} has several lines: {found}.\nIt takes one value, so keep one line.",
    zh="{name} 写了多行：{found}。\n该输入只接受一个值，请只保留一行。",
)
NEEDS_CANDIDATE = Text(
    en="The input `candidate` is required.\nName the run to judge.",
    zh="缺少输入 `candidate`。\n请指定要判定的运行结果。",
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

# --- Files, and the base commit ---

NO_CHECKOUT = Text(
    en="The workspace holds no git checkout.\n"
    "Run `actions/checkout` first. In a `container:` job, install git before that.",
    zh="工作区中没有 git 仓库。\n"
    "请先运行 `actions/checkout`；在 `container:` 作业中，还需先安装 git。",
)
NO_BASE = Text(
    en="The base commit could not be read: {cause}.\n"
    "Check the repository out with git, and with `fetch-depth: 2`.",
    zh="无法读取目标分支的提交：{cause}。\n请用 git 检出仓库，并设置 `fetch-depth: 2`。",
)
EVENT_HAS_NO_BASE = Text(en="the event does not name it", zh="事件中没有给出该提交")
BASE_SUBMODULE = Text(
    en="{path} is a submodule, so its files cannot be read from the base commit.\n"
    "Keep the rules and the baseline in this repository, and keep globs out of the submodule.",
    zh="{path} 是子模块，无法从目标分支的提交中读取其中的文件。\n"
    "请把规则和基线放在本仓库中，并避免通配符匹配到子模块。",
)
BASE_LFS_POINTER = Text(
    en="In the base commit {path} is a Git LFS pointer, and its content could not be fetched.\n"
    "Install Git LFS and check out with `lfs: true`, or use `baseline-branch`.",
    zh="{path} 在目标分支的提交中是 Git LFS 指针，且无法获取其内容。\n"
    "请安装 Git LFS 并在检出时设置 `lfs: true`，或改用 `baseline-branch`。",
)
BASE_BROKEN_LINK = Text(
    en="{path} is a link that leads to nothing in the base commit.\n"
    "Name the file itself, or commit what the link points to.",
    zh="{path} 是符号链接，但在目标分支的提交中找不到它指向的内容。\n"
    "请直接指定文件本身，或提交链接指向的文件。",
)
LFS_POINTER = Text(
    en="This is a Git LFS pointer, not the file itself.\nCheck out with `lfs: true`.",
    zh="这是 Git LFS 指针，不是文件本身。\n请在检出时设置 `lfs: true`。",
)
NO_NEWER_PYTHON = Text(
    en="An Inspect log is packed with Zstandard, and this runner has no Python 3.14 to open it.\n"
    "Before this step, run `actions/setup-python` with `python-version: 3.14` and "
    "`update-environment: false`. Or run Inspect with `--log-format json`.",
    zh="Inspect 日志使用了 Zstandard 压缩，而这台运行器上没有能打开它的 Python 3.14。\n"
    "请在本步骤之前运行 `actions/setup-python`，设置 `python-version: 3.14` 和 "
    "`update-environment: false`；或在运行 Inspect 时加上 `--log-format json`。",
)
BASE_LACKS = Text(
    en="The base commit lacks the {role} {path}, so the pull request's own is used. Review it.",
    zh="目标分支上没有{role} {path}，因此使用了本 PR 自己的文件，请仔细审查。",
)
NO_BASE_SUITE = Text(
    en="The suite {path} could not be read from the base commit, so only the pull request's suite "
    "and the rules say which cases are critical.",
    zh="无法从目标分支的提交中读取用例集 {path}，哪些是关键用例只能以本 PR 的用例集和规则为准。",
)

# --- Where the files came from ---

ORIGINS = Text(en="Where the files came from", zh="文件来源")
SUITE = Text(en="suite", zh="用例集")
RULES = Text(en="rules", zh="规则")
BASELINE = Text(en="baseline", zh="基线")
CANDIDATE = Text(en="candidate", zh="候选")
FROM_CHECKOUT = Text(en="{role}: {path}, from this checkout", zh="{role}：{path}，取自本次检出")
FROM_BASE = Text(
    en="{role}: {path}, from the base commit {commit}",
    zh="{role}：{path}，取自目标分支的提交 {commit}",
)
NOT_IN_BASE = Text(
    en="{role}: {path}, from this checkout, as the base commit lacks it",
    zh="{role}：{path}，目标分支上没有该文件，取自本次检出",
)
FROM_ELSEWHERE = Text(
    en="{role}: {path}, as the job has it, since it is outside the pull request's checkout",
    zh="{role}：{path}，位于本 PR 的检出目录之外，直接使用作业中的文件",
)
FROM_BRANCH = Text(
    en="baseline: the run of commit {commit}, from the branch {branch}",
    zh="基线：提交 {commit} 的运行结果，取自分支 {branch}",
)
COMMITTED_FOR_NOW = Text(
    en="The branch {branch} holds nothing for {name} yet, so the input `baseline` serves.",
    zh="分支 {branch} 上还没有 {name} 的记录，暂时使用输入 `baseline`。",
)
CRITICAL_FROM_BASE = Text(
    en="critical cases: also those of {path} in the base commit {commit}",
    zh="关键用例：还包括目标分支提交 {commit} 中 {path} 的关键用例",
)
FROM_BASE_OFF = Text(
    en="`from-base` is off: this pull request is judged by its own baseline and rules.",
    zh="`from-base` 已关闭：本 PR 按它自己的基线和规则判定。",
)
FROM_BASE_OFF_BUT_STORED = Text(
    en="`from-base` is off: this pull request is judged by its own rules and the stored baseline.",
    zh="`from-base` 已关闭：本 PR 按它自己的规则和已记录的基线判定。",
)

# --- The baseline branch ---

BAD_BRANCH_NAME = Text(
    en="{branch} cannot be the name of a branch.\n"
    "Give `baseline-branch` a name such as `eval-baselines`.",
    zh="{branch} 不是合法的分支名。\n请把 `baseline-branch` 设为 `eval-baselines` 之类的名称。",
)
BRANCH_IN_USE = Text(
    en="The branch {branch} holds other files than baselines.\n"
    "Give `baseline-branch` a new name, such as `eval-baselines`. The action creates the branch.",
    zh="分支 {branch} 上存放的不是基线。\n"
    "请给 `baseline-branch` 换一个新名称，例如 `eval-baselines`，该分支会自动创建。",
)
BRANCH_UNREACHABLE = Text(
    en="The branch {branch} of `origin` could not be read: {cause}.\n"
    "Check that the job has `contents: read`, and run it again.",
    zh="无法读取 `origin` 的分支 {branch}：{cause}。\n"
    "请确认作业有 `contents: read` 权限，然后重新运行。",
)
PUSH_REFUSED = Text(
    en="The push to {branch} failed: {cause}.\n"
    "Give the job `contents: write`, and check that no ruleset keeps it from that branch.",
    zh="推送到 {branch} 失败：{cause}。\n"
    "请授予作业 `contents: write` 权限，并确认没有规则集禁止推送该分支。",
)
NOTHING_STORED = Text(
    en="The branch {branch} holds no baseline for {name} yet.\n"
    "Record one by running this workflow on the default branch. Until then, name a committed run "
    "in `baseline`, or merge with the label of `accept-label`.",
    zh="分支 {branch} 上还没有 {name} 的基线。\n"
    "请在默认分支上运行本工作流来记录基线。在此之前，可以用 `baseline` 指定一份已提交的运行结果，"
    "或加上 `accept-label` 指定的标签后合并。",
)
NO_RUN_FOR_BASE = Text(
    en="The branch {branch} holds no run of {name} for the commit {commit} or one before it.\n"
    "Bring this change up to date with its target branch. If that branch is not recorded, add it "
    "to `record-branches` and run this workflow on it.",
    zh="分支 {branch} 上没有 {name} 在提交 {commit} 或更早提交上的运行结果。\n"
    "请把本次改动更新到目标分支的最新提交。如果目标分支不在记录范围内，"
    "请把它加入 `record-branches`，并在该分支上运行本工作流。",
)
DAMAGED_RUN = Text(
    en="The run {path} on the branch {branch} is damaged.\n"
    "Run the workflow again for that commit, which replaces it.",
    zh="分支 {branch} 上的运行结果 {path} 已损坏。\n请对该提交重新运行工作流，以覆盖这份记录。",
)
BEHIND = Text(
    en="The baseline is the run of {commit}. Commits by which it is behind {base}: {n}. "
    "A failure here may come from those commits. To record a newer baseline, let the workflow "
    "finish for {base}, or run it again there; then run this job again.",
    zh="基线是提交 {commit} 的运行结果，比 {base} 落后 {n} 个提交，这里的失败可能由这些提交引起。"
    "要记录更新的基线，请等待 {base} 的工作流完成或重新运行它，然后重新运行本作业。",
)

# --- Recording ---

RECORDED = Text(en="📌 RECORDED", zh="📌 RECORDED")
STORED = Text(
    en="The run of {name} for the commit {commit} is now a baseline, on the branch {branch}. "
    "Cases: {cases}. Trials passed: {passed}/{results}.",
    zh="{name} 在提交 {commit} 上的运行结果已记录为基线，存放在分支 {branch}。"
    "共 {cases} 个用例，试验通过 {passed}/{results}。",
)
NOT_RECORDED = Text(en="Not recorded", zh="未记录基线")
EARLIER_RUNS_STAY = Text(
    en="Nothing was stored. Pull requests are still judged by the runs recorded before.",
    zh="本次没有保存任何内容，PR 仍按此前记录的运行结果判定。",
)
NOTHING_PASSED = Text(
    en="No case passed, so against this run nothing could regress.\n"
    "Fix the cause, such as a missing key, and run it again.",
    zh="没有任何用例通过，以它为基线将无法发现退步。\n请排除故障（例如缺少密钥）后重新运行。",
)
TOO_MANY_ERRORS = Text(
    en="The run has errors in {errors} of {results} results, and a baseline may have {limit}%.\n"
    "Run it again, or set a limit of your own in the rules: `[cases] max_error_rate`.",
    zh="{results} 条结果中有 {errors} 条出错，而基线最多允许 {limit}%。\n"
    "请重新运行，或在规则中用 `[cases] max_error_rate` 自行设定上限。",
)

# --- Drift, and the baseline branch's README ---

DRIFT = Text(en="Drift", zh="通过率走势")
RECENT_RATES = Text(
    en="Recorded pass rates, oldest first: {rates}.",
    zh="已记录的通过率（从旧到新）：{rates}。",
)
BELOW_BEST = Text(
    en="This run, at {rate}%, is {points} points below the best of them ({best}%, at {commit}).",
    zh="本次通过率为 {rate}%，比其中的最高值（{best}%，提交 {commit}）低 {points} 个百分点。",
)
NOT_BELOW_BEST = Text(
    en="This run, at {rate}%, is at least as good as the best of them ({best}%).",
    zh="本次通过率为 {rate}%，不低于其中的最高值（{best}%）。",
)
README_TITLE = Text(en="Evaluation baselines", zh="评测基线")
README_ABOUT = Text(
    en="The eval-gate action writes this branch, and judges pull requests by the runs in it. "
    "Each chart shows the pass rate, oldest run first. "
    "Each `history.jsonl` has every run's totals.",
    zh="本分支由 eval-gate action 自动写入，PR 依据其中的运行结果判定。"
    "图中是从旧到新的通过率；历次运行的汇总数据见各目录下的 `history.jsonl`。",
)
SERIES = Text(en="{name} on {branch}", zh="{name}（分支 {branch}）")
COMMIT = Text(en="Commit", zh="提交")
TIME = Text(en="Recorded", zh="记录时间")
CASES = Text(en="Cases", zh="用例数")
TRIALS_PASSED = Text(en="Trials passed", zh="通过的试验")
PASS_RATE = Text(en="Pass rate", zh="通过率")
SHARE = Text(en="{part}/{whole}", zh="{part}/{whole}")
PERCENT = Text(en="{rate}%", zh="{rate}%")

# --- The verdict ---

PASS = Text(en="PASS", zh="PASS")
BLOCKED = Text(en="BLOCKED", zh="BLOCKED")
NO_VERDICT = Text(en="no verdict", zh="没有结论")
NOT_EVALUATED = Text(en="No verdict: not evaluated", zh="没有结论：未完成评估")
WARNING_SIGN = Text(en="⚠️ {words}", zh="⚠️ {words}")
ACCEPTED = Text(en="☑️ ACCEPTED", zh="☑️ ACCEPTED")
ACCEPTED_BY_LABEL = Text(
    en="This pull request has the label {label}, so it is held only to its own rules that need no "
    "baseline. They hold.",
    zh="本 PR 带有标签 {label}，只需满足它自己的规则中不依赖基线的部分，这些规则均已满足。",
)
WHAT_WAS_ACCEPTED = Text(
    en="What was accepted. The comparison with the base: {verdict}",
    zh="被接受的变化。与目标分支比较的结果：{verdict}",
)
AGAINST_THE_BASE = Text(
    en="The comparison with the base, which does not decide here: {verdict}",
    zh="与目标分支比较的结果（不决定本次结论）：{verdict}",
)
UNDER_OWN_RULES = Text(
    en="Under the pull request's own files: {verdict}",
    zh="按本 PR 自己的文件判定：{verdict}",
)
OWN_FILES_REFUSED = Text(
    en="The gate refuses this pull request's own files. Once merged, they would stop the pull "
    "requests after it, so fix them here.",
    zh="本 PR 自己的文件未能通过校验。合并后它们会卡住后续的 PR，请在本 PR 中修复。",
)
OWN_RULES_BLOCK = Text(
    en="This run breaks the pull request's own rules that need no baseline: {rules}. "
    "Once merged, they would block the pull requests after it.",
    zh="本次运行未满足本 PR 自己的规则中不依赖基线的部分：{rules}。"
    "合并后，后续的 PR 都会被它们拦截。",
)
LABEL_DOES_NOT_EXCUSE = Text(
    en="The label does not excuse the rules that need no baseline: {rules}. "
    "Fix the cases, or change those rules or add a waiver in this pull request.",
    zh="标签不能豁免不依赖基线的规则：{rules}。"
    "请修复相关用例，或在本 PR 中修改这些规则、添加豁免。",
)
COMMIT_A_BASELINE = Text(
    en="Its own committed baseline still blocks this run, and would block the next pull request. "
    "Commit a new baseline here.",
    zh="本 PR 提交的基线仍会拦截这次运行，合并后也会拦截下一个 PR。请在本 PR 中提交新的基线。",
)
IF_ON_PURPOSE = Text(
    en="If this change is on purpose, it can be accepted. {how}",
    zh="如果这是有意的改动，可以接受它。{how}",
)
IF_NOT_COMPARABLE = Text(
    en="If this pull request changes the cases or the judge on purpose, it can be accepted without "
    "a comparison. So can a fix, if the base's files are the broken ones. {how}",
    zh="如果本 PR 有意修改了用例或评分器，可以不经比较而接受它。"
    "如果出问题的是目标分支的文件，修复这些文件的 PR 也可以这样接受。{how}",
)
ADD_THE_LABEL = Text(
    en="Have a maintainer add the label {label}.",
    zh="请让维护者加上标签 {label}。",
)
SET_UP_A_LABEL = Text(
    en="To do that, set the input `accept-label`, and have a maintainer add that label.",
    zh="请先设置输入 `accept-label`，再让维护者加上该标签。",
)
LABELS_UNREAD = Text(
    en="The pull request's labels could not be read ({cause}), so it is judged without {label}. "
    "In a merge queue the job needs `pull-requests: read`.",
    zh="无法读取 PR 的标签（{cause}），因此按没有 {label} 标签判定。"
    "在合并队列中，作业需要 `pull-requests: read` 权限。",
)

# --- A pull request that changes the rules or the baseline ---

CHANGES_THE_BAR = Text(en="This pull request changes the bar", zh="本 PR 修改了判定标准")
APPLIES_ONCE_MERGED = Text(
    en="It is compared under the base's files. Its own take their place once it is merged.",
    zh="本次比较仍使用目标分支的文件，本 PR 的修改在合并后生效。",
)
RULE = Text(en="Rule", zh="规则")
IN_BASE = Text(en="In the base", zh="目标分支")
IN_PULL_REQUEST = Text(en="In this pull request", zh="本 PR")
NOT_SET = Text(en="not set", zh="未设置")
NO_RULE_CHANGED = Text(
    en="The rules file differs, but no rule in it does.",
    zh="规则文件有改动，但各项规则的取值没有变化。",
)
RULES_NOT_LISTED = Text(
    en="The rules file differs. The changes cannot be listed, since one version is missing or "
    "is not TOML.",
    zh="规则文件有改动，但其中一个版本缺失或不是合法的 TOML，无法列出差异。",
)
BASELINE_CHANGED = Text(en="The committed baseline differs.", zh="已提交的基线有改动。")
PREVIEW = Text(
    en="Preview, under its own files: {verdict}.",
    zh="预览（按本 PR 自己的文件判定）：{verdict}。",
)
PREVIEW_REPORT = Text(en="The preview's report", zh="预览报告")

# --- Reruns ---

RERUNNING = Text(en="Rerunning the suspects: {n}.", zh="正在重跑 {n} 个疑似失效的用例。")
SET_UP_RERUN = Text(
    en="Set the input `rerun`, and the action runs the suspects again by itself.",
    zh="设置输入 `rerun` 后，action 会自动重跑疑似失效的用例。",
)
RERUN_FAILED = Text(
    en="The `rerun` command exited with {code}, so the suspects stay unconfirmed.",
    zh="`rerun` 命令的退出码为 {code}，疑似失效的用例仍未得到确认。",
)
RERUN_WROTE_NOTHING = Text(
    en="The `rerun` command did not write `$EVAL_OUT`, so the suspects stay unconfirmed.",
    zh="`rerun` 命令没有写入 `$EVAL_OUT`，疑似失效的用例仍未得到确认。",
)
RERUN_ADDED_NOTHING = Text(
    en="The last rerun added no attempt, so the suspects stay unconfirmed. "
    "Check that the command runs the cases in `$EVAL_SUSPECTS`, with its cache off.",
    zh="最后一轮重跑没有带来新的尝试，疑似失效的用例仍未得到确认。"
    "请确认该命令运行了 `$EVAL_SUSPECTS` 中的用例，并且已关闭缓存。",
)

# --- Why a call of the API failed ---

IS_EMPTY = Text(en="{name} is empty", zh="{name} 为空")
ODD_REPLY = Text(en="the server's reply holds no comment", zh="服务器返回的内容不是评论")
QUEUE_HAS_NO_NUMBER = Text(
    en="the merge queue's branch names no pull request",
    zh="合并队列的分支名中没有 PR 编号",
)

# --- The comment, and the links ---

COMMENT_ABOUT = Text(en="{name} at {commit}", zh="{name}，提交 {commit}")
COMMENT_FAILED = Text(
    en="The comment could not be written: {cause}. It needs `pull-requests: write`, which a "
    "fork's pull request does not get. The verdict stands.",
    zh="无法写入评论：{cause}。评论需要 `pull-requests: write` 权限，来自 fork 的 PR 没有该权限。"
    "结论不受影响。",
)
OPEN_RUN = Text(en="Open the workflow run", zh="查看工作流运行")
OPEN_REPORT = Text(en="Open the full report", zh="打开完整报告")
OPEN_PREVIEW = Text(en="Open the preview", zh="打开预览报告")
