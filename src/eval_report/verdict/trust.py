"""Check that two runs can be compared: same suite, same grader, and few errors or skips."""

from itertools import chain

from eval_report.base.encoding import resaved_hashes
from eval_report.base.errors import InputError, Where
from eval_report.base.flags import SUITE_FLAG, field_flag
from eval_report.base.results import ROLE_NAMES, Shard, Suite, values_of
from eval_report.base.rules import Rules
from eval_report.base.sentences import Phrase, Text
from eval_report.base.text import as_text
from eval_report.verdict.records import Run


def agreed_value(shards: list[Shard], attribute: str, advice: Text | Phrase) -> str | None:
    """Return the value that the files give for a field of `Origin`. Refuse them if they differ.

    Files that leave it out are ignored. Return None if all do.
    """
    giving = [shard for shard in shards if getattr(shard.origin, attribute)]
    if not giving:
        return None
    first: str = getattr(giving[0].origin, attribute)
    for shard in giving:
        found = getattr(shard.origin, attribute)
        if found != first:
            says = FILES_DISAGREE(
                field=attribute, found=found, other=first, file=giving[0].source.path, advice=advice
            )
            raise InputError(says, Where(file=shard.source.path))
    return first


FILES_DISAGREE = Text(
    en="{field} is {found} here, but {other} in {file}.\n{advice}",
    zh="这里的 {field} 是 {found}，而 {file} 中是 {other}。\n{advice}",
)


def check_origins(suite: Suite | None, shards: list[Shard]) -> None:
    """Refuse files that had different graders, and native files made from another suite."""
    agreed_value(shards, "grader", RUNS_MUST_HAVE_ONE_GRADER)
    agreed_value(shards, "grader_files", RUNS_MUST_HAVE_ONE_GRADER)
    native = [shard for shard in shards if shard.source.format == "native"]
    if not native:
        return
    if suite is None:
        raise InputError(NATIVE_RUN_NEEDS_SUITE(flag=SUITE_FLAG), Where(file=native[0].source.path))

    errors = InputError()
    for shard in native:
        with errors.gathering(Where(file=shard.source.path)):
            check_suite_version(shard, suite)
            check_suite_hash(shard, suite, shards)
    errors.raise_if_any()
    agreed_value(native, "suite", RUNS_MUST_HAVE_ONE_SUITE)


RUNS_MUST_HAVE_ONE_GRADER = Text(
    en="Grade both runs the same way, or the results cannot be compared.",
    zh="两侧须用同一评分方式，结果才可比。",
)
NATIVE_RUN_NEEDS_SUITE = Text(
    en="A native run needs its suite, which says what is critical.\nAdd {flag}.",
    zh="原生格式的运行结果需要配合用例集，关键用例由它定义。\n请加上 {flag}。",
)
RUNS_MUST_HAVE_ONE_SUITE = Text(
    en="Run both sides on the same version of the suite.",
    zh="请让两侧使用同一版本的用例集。",
)


def check_suite_version(shard: Shard, suite: Suite) -> None:
    """Refuse a run that does not name the suite's version, if the suite has one."""
    if suite.version is None or shard.origin.suite == suite.version:
        return
    if shard.origin.suite is None:
        line = as_text({"suite": suite.version, "run": shard.source.role})
        raise InputError(RUN_NAMES_NO_SUITE(line=line))
    says = FILES_DISAGREE(
        field="suite",
        found=shard.origin.suite,
        other=suite.version,
        file=suite.source.path if suite.source else "",
        advice=RUNS_MUST_HAVE_ONE_SUITE,
    )
    raise InputError(says)


RUN_NAMES_NO_SUITE = Text(
    en="The suite has a version, and this run does not say which one it ran.\n"
    "Make this the first line: {line}",
    zh="用例集带有版本，但这份运行结果没有注明版本。\n请在首行加上：{line}",
)


def check_suite_hash(shard: Shard, suite: Suite, both_runs: list[Shard]) -> None:
    """Refuse a run that was made from another suite file.

    A baseline may be older than the suite if every result in both runs has a fingerprint, since any
    edit to a case then shows.
    """
    if shard.origin.suite_sha256 is None or was_made_from(shard, suite):
        return
    results = chain.from_iterable(other.results for other in both_runs)
    if shard.source.role == "baseline" and all(result.get("fingerprint") for result in results):
        return
    raise InputError(
        RUN_IS_OF_ANOTHER_SUITE_FILE(found=shard.origin.suite_sha256, actual=suite.sha256)
    )


RUN_IS_OF_ANOTHER_SUITE_FILE = Text(
    en="The run was made from another suite file: its `suite_sha256` is {found}, and this "
    "suite's is {actual}.\n"
    "Run it again. Only a baseline may be older, when every result on both sides has a "
    "`fingerprint`.",
    zh="这份结果来自另一个用例集文件：`suite_sha256` 为 {found}，当前用例集为 {actual}。\n"
    "请重新运行。只有两侧每条结果都带 `fingerprint` 时，基线才可以使用旧版用例集。",
)


def was_made_from(shard: Shard, suite: Suite) -> bool:
    """Return whether a run gives this suite file's hash, ignoring line ends and a BOM."""
    claimed = (shard.origin.suite_sha256 or "").lower()
    if not (claimed and suite.source):
        return False
    return claimed == suite.sha256 or claimed in resaved_hashes(suite.data)


def what_was_run(shard: Shard) -> dict[str, set[str]]:
    """Return what the files of repeats must agree on, by the name that a refusal gives it."""
    origin = shard.origin
    if origin.sample_filter:
        return origin.variant | {"sample filter": {origin.sample_filter}}
    return origin.variant


def check_same_variant(shards: list[Shard]) -> None:
    """Refuse repeats or reruns whose model, prompt or settings differ from the first file's."""
    for shard in shards[1:]:
        for name, wanted in what_was_run(shards[0]).items():
            others = sorted(what_was_run(shard).get(name, set()) - wanted)
            if others and len(wanted) == 1:
                says = FILES_DISAGREE(
                    field=name,
                    found=others[0],
                    other=min(wanted),
                    file=shards[0].source.path,
                    advice=TRIALS_MUST_BE_OF_ONE_VARIANT(flag=field_flag("ignore", "NAME")),
                )
                raise InputError(says, Where(file=shard.source.path))


TRIALS_MUST_BE_OF_ONE_VARIANT = Text(
    en="Repeats and reruns must be of one model, prompt and setting. Gate different runs one at a "
    "time. If a field of your rows makes no difference, add {flag}.",
    zh="重复运行和重跑必须使用相同的模型、提示词和参数，不同的运行请分别比较。"
    "如果自定义结果中的该字段无关紧要，请加上 {flag}。",
)


def check_errors_and_skips(run: Run, rules: Rules) -> None:
    """Refuse a run in which too many trials errored or were skipped."""
    role, total = ROLE_NAMES[run.role], run.result_count
    # A change that crashes half of the time must not be retried into a PASS.
    is_retried = rules.cases["retries"] and run.role == "candidate"
    limit = rules.cases.get("max_error_rate", 0.25 if is_retried else 0.5)
    if len(run.errored) > limit * total:
        _, first = next(values_of(run.shards, "error"))
        says = TOO_MANY_ERRORS(role=role, n=len(run.errored), total=total, limit=limit, first=first)
        raise InputError(says, run.where)

    if len(run.skipped) == total:
        raise InputError(EVERY_CASE_WAS_SKIPPED(role=role), run.where)
    limit = rules.cases["max_skip_rate"]
    skips = len(run.skipped) - len(list(values_of(run.shards, "expected_failure")))
    if skips > limit * total:
        raise InputError(TOO_MANY_SKIPS(role=role, n=skips, total=total, limit=limit), run.where)


TOO_MANY_ERRORS = Text(
    en="The {role} has errors in {n} of {total} results, over the limit of {limit:percent}%. The "
    "first: {first}.\n"
    "Fix the cause and run it again. The limit is `[cases] max_error_rate`.",
    zh="{role}的 {total} 条结果中有 {n} 条出错，超过上限 {limit:percent}%。首条错误：{first}。\n"
    "请排除故障后重新运行。上限由 `[cases] max_error_rate` 设定。",
)
EVERY_CASE_WAS_SKIPPED = Text(
    en="Every case in the {role} was skipped, so nothing was evaluated.\n"
    "Check why, such as a missing key.",
    zh="{role}中的用例全部被跳过，没有任何评测结果。\n请检查原因，例如是否缺少密钥。",
)
TOO_MANY_SKIPS = Text(
    en="The {role} skipped {n} of {total} results, over the limit of {limit:percent}%.\n"
    "Check why, such as a missing key, and run it again. The limit is `[cases] max_skip_rate`.",
    zh="{role}的 {total} 条结果中有 {n} 条被跳过，超过上限 {limit:percent}%。\n"
    "请检查原因（例如是否缺少密钥）后重新运行。上限由 `[cases] max_skip_rate` 设定。",
)
