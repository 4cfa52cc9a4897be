"""All that the core and the command say, in English and Chinese.

An error's second line is its remedy. A value that is a string is treated as the user's text.
base 目标分支, baseline 基线, candidate 候选, suite 用例集, record 记录, suspect 疑似失效的用例,
label 标签, checkout 检出, working tree 工作区, merge base 共同祖先
"""

from eval_report import Text

# --- The command's help ---

ABOUT = Text(
    en="Run an evaluation as the `[run]` table of the rules says. `record` stores a baseline on a "
    "branch of origin, `check` compares your working tree with it, and `history` shows how each "
    "case has done. Each has its own `--help`.",
    zh="按规则文件中的 `[run]` 表运行评测。`record` 把基线记录到 origin 的专用分支，"
    "`check` 拿工作区与基线比较，`history` 查看各用例的历史。各子命令的用法见其 `--help`。",
)
ABOUT_CHECK = Text(
    en="Check the working tree, uncommitted changes too, as its pull request would be checked. "
    "Exit 0: PASS, ACCEPTED or SKIPPED. Exit 1: BLOCKED. Exit 2: no verdict.",
    zh="按 PR 的标准检查工作区（含未提交的改动）。"
    "退出码 0：PASS、ACCEPTED 或 SKIPPED；1：BLOCKED；2：没有结论。",
)
ABOUT_RECORD = Text(
    en="Run the evaluation for HEAD, and push the run to the baseline branch. "
    "Exit 0: RECORDED or SKIPPED. Exit 2: nothing was stored.",
    zh="对 HEAD 运行评测，并把结果推送到基线分支。退出码 0：RECORDED 或 SKIPPED；2：未记录。",
)
ABOUT_HISTORY = Text(
    en="List the cases that are newly failing, unreliable or always failing in the last 30 "
    "recordings. To see certain cases, add their IDs.",
    zh="列出最近 30 次记录中新近失败、不稳定和一直失败的用例。在命令后加上 ID 可查看指定用例。",
)
HELP_RULES = Text(
    en="the rules (default: evals/rules.toml, from the repository's root)",
    zh="规则文件（默认为仓库根目录下的 evals/rules.toml）",
)
HELP_BASE = Text(
    en="what the change is to be merged into (default: origin's default branch)",
    zh="改动要合入的分支或提交（默认为 origin 的默认分支）",
)
HELP_ACCEPT = Text(
    en="accept a change on purpose, as the label does",
    zh="接受有意为之的改动，相当于给 PR 加上标签",
)
HELP_OUT_DIR = Text(
    en="a new folder for the reports (default: one in eval-output)",
    zh="存放报告的新目录（默认建在 eval-output 下）",
)
HELP_OF = Text(
    en="the branch of origin that HEAD is on (default: the default branch)",
    zh="HEAD 位于 origin 的哪个分支（默认为默认分支）",
)
HELP_IF_CHANGED = Text(
    en="skip if nothing in `depends` has changed since the last recording",
    zh="如果 `depends` 中的文件自上次记录以来没有变化，则跳过",
)
HELP_FORCE = Text(
    en="record a run even if it has fewer cases than the baseline",
    zh="即使用例数少于基线也照常记录",
)
HELP_FAIL_ON_ALARM = Text(
    en="exit with 1 if the recording raises an alarm; the run is stored all the same",
    zh="触发告警时以退出码 1 结束（结果仍会记录）",
)
HELP_HISTORY_OF = Text(
    en="the recorded branch (default: origin's default branch)",
    zh="查看哪个分支的记录（默认为 origin 的默认分支）",
)
HELP_JSON = Text(en="print every case's counts as JSON", zh="以 JSON 输出每个用例的计数")
HELP_LANG = Text(en="the language (default: en)", zh="语言（默认 en）")

# --- The command's refusals and remedies ---

NEEDS_VERB = Text(
    en="The first argument must be one of {verbs}.\nSee `eval-gate --help`.",
    zh="第一个参数必须是 {verbs} 之一。\n用法见 `eval-gate --help`。",
)
NO_REPOSITORY = Text(
    en="This folder is not in a git repository.\nRun `eval-gate` in your project's checkout.",
    zh="当前目录不在 git 仓库中。\n请在项目的仓库里运行 `eval-gate`。",
)
GIT_FAILED = Text(
    en="git cannot open this repository: {cause}.\nIt takes git 2.31 or newer.",
    zh="git 无法打开此仓库：{cause}。\n需要 git 2.31 或更高版本。",
)
NO_ORIGIN = Text(
    en="This repository has no remote `origin`, where the baselines are kept.\n"
    "Add one with `git remote add origin URL`, and push to it.",
    zh="此仓库没有名为 `origin` 的远程仓库，而基线存放在那里。\n"
    "请用 `git remote add origin URL` 添加并推送。",
)
NO_COMMIT = Text(
    en="This branch has no commit yet.\nCommit and push first.",
    zh="当前分支还没有提交。\n请先提交并推送。",
)
NO_DEFAULT_BRANCH = Text(
    en="`origin` has no default branch.\nPush one, or name a branch with {flag}.",
    zh="`origin` 没有默认分支。\n请先推送默认分支，或用 {flag} 指定分支。",
)
NO_SUCH_BRANCH = Text(
    en="`origin` has no branch {name}.\nPush it, or correct {flag}.",
    zh="`origin` 上没有分支 {name}。\n请先推送该分支，或检查 {flag} 的值。",
)
NO_MERGE_BASE = Text(
    en="HEAD has no commit in common with {name}.\nName the right branch with `--base`.",
    zh="HEAD 与 {name} 没有共同祖先。\n请用 `--base` 指定正确的分支。",
)
NOT_ON_BRANCH = Text(
    en="HEAD ({commit}) is not on origin's {branch}.\n"
    "Push it or check out that branch first, or name another with `--of`.",
    zh="HEAD（{commit}）不在 origin 的 {branch} 分支上。\n"
    "请先推送或切换到该分支，或用 `--of` 指定其他分支。",
)
UNCOMMITTED = Text(
    en="The evaluation depends on uncommitted changes: {names:few}.\n"
    "Commit and push them, stash them, or have git ignore them.",
    zh="评测依赖的文件有未提交的改动：{names:few}。\n"
    "请提交并推送、用 stash 收起，或让 git 忽略它们。",
)
EDITED_MEANWHILE = Text(
    en="Changed while the evaluation ran: {names:few}. If that was you, undo it and record again.",
    zh="评测期间这些文件被改动了：{names:few}。如果是你改的，请还原后重新记录。",
)
NO_RULES_FILE = Text(
    en="There is no such rules file.\nWrite one with a `[run]` table, or name it with `--rules`.",
    zh="找不到规则文件。\n请创建一份带 `[run]` 表的规则文件，或用 `--rules` 指定。",
)
FOLDER_EXISTS = Text(
    en="The reports' folder exists already.\nGive `--out-dir` a new one.",
    zh="报告目录已存在。\n请给 `--out-dir` 指定一个新目录。",
)
REPORT_NOT_WRITTEN = Text(
    en="The reports could not be written: {cause}.\nGive `--out-dir` another folder.",
    zh="无法写入报告：{cause}。\n请给 `--out-dir` 指定其他目录。",
)
WARNING = Text(en="warning: {words}", zh="警告：{words}")
CHECK_THE_NETWORK = Text(
    en="Check the network, and that `git fetch` works without a prompt.",
    zh="请检查网络，并确认 `git fetch` 无需输入凭据即可完成。",
)
CHECK_PUSH_ACCESS = Text(
    en="Check that you may push to `origin`.", zh="请确认你有 `origin` 的推送权限。"
)
RUN_RECORD = Text(
    en="Run `eval-gate record` on the target branch.", zh="请在目标分支上运行 `eval-gate record`。"
)
RUN_RECORD_OF = Text(
    en="If that branch is not recorded, run `eval-gate record --of BRANCH` on it.",
    zh="如果目标分支还没有记录，请在该分支上运行 `eval-gate record --of BRANCH`。",
)
GIVE_FORCE = Text(
    en="To record it as it is, add `--force`.", zh="如果确实要记录，请加上 `--force`。"
)
INSTALL_PYTHON = Text(en="Put `python3.14` on the PATH.", zh="请把 `python3.14` 加入 PATH。")
THE_ACCEPT_FLAG = Text(en="The flag `--accept`", zh="选项 `--accept`")
GIVE_ACCEPT = Text(
    en="add `--accept` here and the label {label} on the pull request",
    zh="请加上 `--accept`，并给 PR 加上标签 {label}",
)

# --- The [run] table, and its command ---

NO_RUN_TABLE = Text(
    en="The rules do not say how to run the evaluation.\n"
    "Add a `[run]` table with `command` and `output`.",
    zh="规则文件没有说明如何运行评测。\n请添加 `[run]` 表，写明 `command` 和 `output`。",
)
DEPENDS_ON_NOTHING = Text(
    en="{pattern} matches no file that git tracks or would track.\n"
    "Correct it or remove it. A pattern starts from the repository's root.",
    zh="{pattern} 没有匹配到任何文件（被 git 忽略的不算）。\n请更正或删除。路径从仓库根目录算起。",
)
NO_BASH = Text(
    en="The command is run by bash, which is not on the PATH.\nInstall it.",
    zh="评测命令需要用 bash 运行，但 PATH 中没有 bash。\n请先安装。",
)
COMPARING_WITH = Text(
    en="Baseline: the run of {commit} on {branch}.",
    zh="基线：{branch} 分支上提交 {commit} 的运行结果。",
)
RUN = Text(en="run {n}/{total}", zh="运行 {n}/{total}")
RERUN = Text(en="rerun {n}", zh="重跑 {n}")
STORED_FILE = Text(en="baseline {n}/{total}", zh="基线 {n}/{total}")
CRASHED = Text(en="The command exited with {code}", zh="命令的退出码为 {code}")
WROTE_NOTHING = Text(
    en="The command exited with {code} and did not write `$EVAL_OUT`",
    zh="命令的退出码为 {code}，且没有写入 `$EVAL_OUT`",
)
NO_RESULT = Text(
    en="{cause}.\nIt must write its results to `$EVAL_OUT`, and exit with 0 or 1.",
    zh="{cause}。\n命令必须把结果写入 `$EVAL_OUT`，且退出码为 0 或 1。",
)
END_OF_OUTPUT = Text(en="The end of its output:", zh="最后几行输出：")
SKIPPED = Text(en="⏭️ SKIPPED", zh="⏭️ SKIPPED 已跳过")
NOTHING_DIFFERS = Text(
    en="Nothing that the evaluation depends on differs from {commit}.",
    zh="与提交 {commit} 相比，评测依赖的文件没有变化。",
)


# --- Files, and the base commit ---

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
    en="An Inspect log is packed with Zstandard, and there is no Python 3.14 here to open it.\n"
    "{advice} Or run Inspect with `--log-format json`.",
    zh="Inspect 日志使用了 Zstandard 压缩，而本机没有能打开它的 Python 3.14。\n"
    "{advice}也可以在运行 Inspect 时加上 `--log-format json`。",
)
BASE_LACKS = Text(
    en="The base commit lacks the {role} {path}, so this change's own is used. Review it.",
    zh="目标分支上没有{role} {path}，因此使用了本次改动中的文件，请仔细审查。",
)
NO_BASE_SUITE = Text(
    en="The suite {path} could not be read from the base commit, so only this change's suite "
    "and the rules say which cases are critical.",
    zh="无法从目标分支的提交中读取用例集 {path}，关键用例只能以本次改动的用例集和规则为准。",
)

# --- Where the files came from ---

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
    "Give the baseline branch a name such as `eval-baselines`.",
    zh="{branch} 不是合法的分支名。\n请把基线分支命名为 `eval-baselines` 之类的名称。",
)
BRANCH_IN_USE = Text(
    en="The branch {branch} holds other files than baselines.\n"
    "Give the baseline branch a new name, such as `eval-baselines`. Recording creates it.",
    zh="分支 {branch} 上存放的不是基线。\n"
    "请给基线分支换一个新名称，例如 `eval-baselines`，记录时会自动创建。",
)
UNREACHABLE = Text(
    en="The repository or its `origin` could not be read: {cause}.\n{advice}",
    zh="无法读取仓库或其 `origin`：{cause}。\n{advice}",
)
PUSH_REFUSED = Text(
    en="The push to {branch} failed: {cause}.\n"
    "A rule such as signed commits must leave that branch out. {advice}",
    zh="推送到 {branch} 失败：{cause}。\n如有要求提交签名之类的规则，请排除该分支。{advice}",
)
TOO_LARGE = Text(
    en="This file is too large to push: {size} MiB when compressed, and the limit is {limit}.\n"
    "Leave traces and images out of it, or split it.",
    zh="文件过大，无法推送：压缩后仍有 {size} MiB，上限为 {limit} MiB。\n"
    "请去掉其中的调用链和图片，或拆分文件。",
)
NOTHING_STORED = Text(
    en="The branch {branch} holds no baseline for {name} yet.\n"
    "{advice} If this change sets the check up, {how}.",
    zh="分支 {branch} 上还没有 {name} 的基线。\n{advice}如果本次改动是首次接入，{how}。",
)
NO_RUN_FOR_BASE = Text(
    en="The branch {branch} holds no run of {name} for the commit {commit} or one before it.\n"
    "Bring this change up to date with its target branch. {advice}",
    zh="分支 {branch} 上没有 {name} 在提交 {commit} 或更早提交上的运行结果。\n"
    "请把本次改动更新到目标分支的最新提交。{advice}",
)
DAMAGED_RUN = Text(
    en="The run {path} on the branch {branch} is damaged.\n{advice}",
    zh="分支 {branch} 上的运行结果 {path} 已损坏。\n{advice}",
)
BEHIND = Text(
    en="The baseline is {n} commits behind {branch}", zh="基线比 {branch} 落后 {n} 个提交"
)
ONE_BEHIND = Text(en="The baseline is {n} commit behind {branch}", zh=BEHIND.zh)
SENTENCE = Text(en="{words}.", zh="{words}。")
MAY_BE_THE_CAUSE = Text(
    en="{words}, which may be the cause. {advice}", zh="{words}，失败可能由此引起。{advice}"
)
TARGET_NOT_RECORDED = Text(
    en="The target {branch} is not recorded. In a stack of changes, merge the lower one first.",
    zh="目标分支 {branch} 不在记录范围内。如果是堆叠的 PR，请先合并下层的。",
)

# --- Recording ---

RECORDED = Text(en="📌 RECORDED", zh="📌 RECORDED 已记录")
STORED = Text(
    en="{commit} is a baseline on {branch}. Trials passed: {passed}/{results}.",
    zh="提交 {commit} 的基线已存入分支 {branch}，试验通过 {passed}/{results}。",
)
NOT_RECORDED = Text(en="Not recorded", zh="未记录基线")
NAME_IS_TAKEN = Text(
    en="The runs of {other} are stored as {name} already.\nGive this `[run]` a `name` of its own.",
    zh="{other} 的运行结果已经使用了名称 {name}。\n请在这份规则的 `[run]` 中另设一个 `name`。",
)
HEAD_MOVED = Text(
    en="HEAD moved while the evaluation ran, so the run is of no one commit.\nRecord again.",
    zh="评测期间 HEAD 发生了变化，结果无法对应到某个提交。\n请重新记录。",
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
RUN_IS_SHORT = Text(
    en="The run is short: it has {n} of the baseline's {expected} cases.\n"
    "If it stopped early, run it to the end. List removed cases in the rules: `[cases] retired`.",
    zh="运行不完整：基线有 {expected} 个用例，本次只有 {n} 个。\n"
    "如果是中途停止，请完整运行；有意删除的用例请列入规则的 `[cases] retired`。",
)
DID_NOT_RUN = Text(en="These did not run: {ids:few}.", zh="未运行的用例：{ids:few}。")

# --- Drift, and the baseline branch's README ---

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
    en="eval-gate writes this branch, and judges pull requests by the runs in it. "
    "The pictures show the pass rate, and each case that has not always passed, oldest run first.",
    zh="本分支由 eval-gate 自动写入，PR 依据其中的运行结果判定。"
    "下图按从旧到新的顺序，给出通过率和每个并非一直通过的用例。",
)
SERIES = Text(en="{name} on {branch}", zh="{name}（分支 {branch}）")
COMMIT = Text(en="Commit", zh="提交")
TIME = Text(en="Recorded", zh="记录时间")
CASES = Text(en="Cases", zh="用例数")
TRIALS_PASSED = Text(en="Trials passed", zh="通过的试验")
PASS_RATE = Text(en="Pass rate", zh="通过率")
SHARE = Text(en="{part}/{whole}", zh="{part}/{whole}")
PERCENT = Text(en="{rate}%", zh="{rate}%")
CASES_OVER_TIME = Text(en="Each case in each recording", zh="各用例在历次记录中的结果")
ALL_PASSED = Text(en="all passed", zh="全部通过")
HALF_OR_MORE = Text(en="half or more", zh="半数及以上")
UNDER_HALF = Text(en="under half", zh="不足半数")
NONE_PASSED = Text(en="none passed", zh="全部失败")
DECLINED_HERE = Text(en="declined here", zh="从此处变差")

# --- Each case's history ---

RECORDINGS = Text(
    en="Recordings of {branch}: {n}, from {first} to {last}.",
    zh="{branch} 分支共 {n} 次记录，从 {first} 到 {last}。",
)
KEY_TO_MARKS = Text(
    en="✓ all trials passed   ~ some   ✗ none   · not graded",
    zh="✓ 全部通过   ~ 部分通过   ✗ 全部失败   · 没有结果",
)
NEWLY_FAILING = Text(en="Newly failing", zh="新近失败")
UNRELIABLE = Text(en="Unreliable", zh="不稳定")
ALWAYS_FAILING = Text(en="Always failing", zh="一直失败")
PASSING_AGAIN = Text(en="Passing now", zh="现已通过")
ALWAYS_PASSING = Text(en="Always passing", zh="一直通过")
NO_LONGER_RUN = Text(en="No longer run", zh="已不再运行")
GROUP_OF = Text(en="{group} ({n})", zh="{group}（{n} 个）")
SINCE_COMMIT = Text(
    en="{id}: passed {passed} of {trials} since {commit}",
    zh="{id}：自 {commit} 起通过 {passed}/{trials}",
)
SINCE_ITS_DECLINE = Text(
    en="{id}: passed {passed} of {trials} since it declined at {commit}",
    zh="{id}：自 {commit} 变差以来通过 {passed}/{trials}",
)
MORE_WITH_JSON = Text(
    en="and {n} more, which `eval-gate history --json` lists",
    zh="另有 {n} 个，可用 `eval-gate history --json` 查看",
)
NO_HISTORY = Text(
    en="{name} has no history on {branch} yet. It starts with the next recording.",
    zh="{name} 在 {branch} 分支上还没有历史，下次记录时开始积累。",
)
NOT_IN_HISTORY = Text(
    en="The history of {branch} has no case {ids}.\n`eval-gate history --json` has every ID.",
    zh="{branch} 分支的历史中没有用例 {ids}。\n全部 ID 可用 `eval-gate history --json` 查看。",
)
RECORDS = Text(en="On {branch}, {cases}.", zh="在 {branch} 上，{cases}。")
CASE_RECORD = Text(en="{id} passed {passed} of {trials}", zh="{id} 通过 {passed}/{trials}")
ALREADY_FAILS = Text(en="{branch} already fails this", zh="{branch} 上本来就失败")
ALREADY_FAILS_SINCE = Text(
    en="{branch} already fails this, since {commit}", zh="{branch} 自 {commit} 起就已失败"
)
BLOCKED_AND = Text(en="❌ BLOCKED: {words}", zh="❌ BLOCKED 已拦截：{words}")
HAS_FALLEN = Text(
    en="{branch} fell from {before:percent}% to {after:percent}% since {commit}.",
    zh="{branch} 的通过率自 {commit} 以来从 {before:percent}% 降至 {after:percent}%。",
)

# --- Alarms ---

CRITICAL_NEWLY_FAIL = Text(
    en="Alarm: critical cases began to fail {when}: {cases}.",
    zh="告警：关键用例开始失败（{when}）：{cases}。",
)
CASES_DECLINED = Text(
    en="Alarm: cases declined {when}: {cases}.", zh="告警：用例变差（{when}）：{cases}。"
)
TOTAL_DECLINED = Text(
    en="Alarm: the pass rate fell from {before:percent}% to {after:percent}% {when}. "
    "These fell most: {ids:few}.",
    zh="告警：通过率从 {before:percent}% 降至 {after:percent}%（{when}）。降幅最大：{ids:few}。",
)
CASE_NOW = Text(en="{id} ({passed}/{n})", zh="{id}（{passed}/{n}）")
CASE_THEN_AND_NOW = Text(
    en="{id} ({passed_before}/{trials_before} → {passed}/{trials})",
    zh="{id}（{passed_before}/{trials_before} → {passed}/{trials}）",
)
AT_COMMIT = Text(en="by {commit}", zh="提交 {commit} 或更早")
BETWEEN_COMMITS = Text(en="between {before} and {commit}", zh="{before} 到 {commit} 之间")
WITH_NO_NEW_COMMIT = Text(
    en="with no commit since {commit} (did the model change?)",
    zh="{commit} 之后没有新提交，可能是模型变了",
)

# --- The verdict ---

NO_VERDICT = Text(en="No verdict", zh="没有结论")
WARNING_SIGN = Text(en="⚠️ {words}", zh="⚠️ {words}")
ACCEPTED = Text(en="☑️ ACCEPTED", zh="☑️ ACCEPTED 已接受")
ACCEPTS_A_LOSS = Text(en="{acceptance} accepts a loss.", zh="已按{acceptance} 接受以下退步。")
ACCEPTS_UNCOMPARED = Text(
    en="{acceptance} accepts this change, which could not be compared with the base.",
    zh="本次改动无法与目标分支比较，已按{acceptance} 接受。",
)
NOTHING_TO_ACCEPT = Text(
    en="{acceptance} was not needed: every rule holds.", zh="所有规则均满足，无需{acceptance}。"
)
AND_THEN = Text(en="{first} {second}", zh="{first}{second}")
CAPTION = Text(en="{label}: {words}", zh="{label}：{words}")
GIVEN_UP = Text(en="Given up", zh="接受的退步")
NEXT = Text(en="Next", zh="下一步")
NOTE = Text(en="Note", zh="提示")
HISTORY = Text(en="History", zh="历史")
DETAILS = Text(en="Details", zh="详情")
AGAINST_THE_BASE = Text(en="The comparison with the base", zh="与目标分支的比较")
UNDER_OWN_RULES = Text(en="Under this change's own files", zh="按本次改动自己的文件判定")
NO_LONGER_CRITICAL = Text(
    en="No longer critical once this is merged: {ids}.", zh="合并后不再是关键用例：{ids}。"
)
COMMIT_A_BASELINE = Text(
    en="Commit a new baseline here, or the old one will block the next pull request.",
    zh="请在本 PR 中提交新的基线，否则旧基线会拦截下一个 PR。",
)

# --- What to do next ---

FIX_THE_CASES = Text(en="Fix these cases.", zh="请修复这些用例。")
FIX_OR_ACCEPT = Text(
    en="Fix these cases. If the loss is meant, {how}.",
    zh="请修复这些用例。如果退步是有意的，{how}。",
)
LABEL_DOES_NOT_EXCUSE = Text(
    en="Fix these cases. The label excuses them only with a waiver or a changed rule.",
    zh="请修复这些用例。只加标签不能放行，还需添加豁免或修改规则。",
)
FIX_THE_BASE = Text(
    en="This change is not the cause. Fix these cases here, or in another change first.",
    zh="问题不是本次改动造成的。请在这里修复这些用例，或先用另一个改动修复。",
)
FIX_THE_ERRORS = Text(
    en="Run the check again. If the errors stay, fix their cause.",
    zh="请重新运行检查；如果仍然出错，请排查原因。",
)
OWN_RULES_BLOCK = Text(
    en="Fix these cases, or loosen {rules}. Once merged, this would block every later change.",
    zh="请修复这些用例，或放宽 {rules}，否则合并后会拦截所有后续改动。",
)
OWN_FILES_REFUSED = Text(
    en="Fix this change's own files. Once merged, they would stop every later change.",
    zh="请修复本次改动自己的文件，否则合并后会卡住所有后续改动。",
)
IF_NOT_COMPARABLE = Text(
    en="If the cases or the judge changed on purpose, or this mends the base's files, {how}.",
    zh="如果有意修改了用例或评分器，或是在修复目标分支的文件，{how}。",
)
SETTINGS_GO_IN_RULES = Text(
    en="Such settings go in the rules file.", zh="以上设置请写在规则文件中。"
)

# --- A change to the rules or the baseline ---

RULES_CHANGED = Text(
    en="This change edits the rules, which apply once it is merged.",
    zh="本次改动修改了规则，合并后生效。",
)
BASELINE_CHANGED = Text(
    en="This change replaces the baseline, which applies once it is merged.",
    zh="本次改动更换了基线，合并后生效。",
)
BOTH_CHANGED = Text(
    en="This change edits the rules and the baseline, which apply once it is merged.",
    zh="本次改动修改了规则和基线，合并后生效。",
)
WOULD_PASS = Text(en="It would then pass.", zh="届时本次运行可以通过。")
WOULD_BE_BLOCKED = Text(en="It would then be blocked.", zh="届时本次运行会被拦截。")
WOULD_BE_REFUSED = Text(en="It would then get no verdict.", zh="届时本次运行无法得出结论。")
RULE = Text(en="Rule", zh="规则")
BEFORE = Text(en="Before", zh="修改前")
AFTER = Text(en="After", zh="修改后")
NOT_SET = Text(en="not set", zh="未设置")
NO_RULE_CHANGED = Text(en="No rule has a new value.", zh="各项规则的取值没有变化。")
RULES_NOT_LISTED = Text(
    en="The edits cannot be listed, since one version is missing or is not TOML.",
    zh="其中一个版本缺失或不是合法的 TOML，无法列出差异。",
)

# --- Reruns ---

RERUNNING = Text(en="Cases to run again: {n}.", zh="正在重跑 {n} 个用例。")
SET_UP_RERUN = Text(
    en="Set the input `rerun`, and the action runs these cases again by itself.",
    zh="请设置输入 `rerun`，action 就会自动重跑这些用例。",
)
STILL_SUSPECT = Text(
    en="{cause}, so the suspects stay unconfirmed.", zh="{cause}，疑似失效的用例仍未得到确认。"
)
RERUN_ADDED_NOTHING = Text(
    en="The last rerun added no attempt, so the suspects stay unconfirmed. "
    "Check that the command runs the cases in `$EVAL_SUSPECTS`, with its cache off.",
    zh="最后一轮重跑没有带来新的尝试，疑似失效的用例仍未得到确认。"
    "请确认该命令运行了 `$EVAL_SUSPECTS` 中的用例，并且已关闭缓存。",
)
