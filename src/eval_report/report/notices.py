"""Collect the caveats and notices that qualify a verdict."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from eval_report.base.job import Job
from eval_report.base.lookup import not_among
from eval_report.base.matching import plain_spelling
from eval_report.base.numbers import exceeds
from eval_report.base.results import ReaderNotice, graded, values_of
from eval_report.base.rules import LIMITS_ON_A_FIGURE
from eval_report.base.schema import line_that_allows, line_that_makes_errors, merged_misfits
from eval_report.base.sentences import Phrase, Quoted, Text
from eval_report.base.text import one_line, shorten
from eval_report.report.intervals import smallest_p_worse
from eval_report.verdict.pairs import by_slice, count_outcomes, failing, regressed
from eval_report.verdict.records import Comparison, Movement, Pair, Run, Verdict
from eval_report.verdict.series import direction_of_change
from eval_report.verdict.trust import was_made_from


class Notice(NamedTuple):
    """Something that qualifies the verdict, and never changes it."""

    code: str
    values: Mapping[str, Any] = {}  # what report.json gives beside the code
    says: Phrase | None = None  # None where a line of the brief already covers it


def caveats(verdict: Verdict, job: Job) -> Iterator[Notice]:
    """Yield what someone who reads only the verdict might wrongly take to be fine."""
    cases, retries = verdict.cases, verdict.comparison.retries
    yield from misfit_caveats(verdict, job)
    if retries.replaced:
        yield Notice("retried_errors", {"n": retries.replaced})
    if job.alone:
        yield Notice("no_baseline", says=THERE_WAS_NO_BASELINE())
    elif verdict.passed:
        yield from caveats_of_a_pass(verdict)
    if cases.new:
        yield Notice("new_cases", {"n": len(cases.new)})
    if failing(cases.new):
        yield Notice("new_cases_fail", {"n": len(failing(cases.new)), "total": len(cases.new)})
    if not verdict.comparison.suite.source and not any(pair.case.critical for pair in cases.all):
        yield Notice("no_critical_cases", says=NO_CASE_IS_CRITICAL())


THERE_WAS_NO_BASELINE = Text(
    en="Nothing was compared. Only critical cases and fixed limits were checked.",
    zh="本次不与基线比较，只检查关键用例和上下限。",
)
NO_CASE_IS_CRITICAL = Text(en="No case is critical.", zh="没有关键用例。")


def misfit_caveats(verdict: Verdict, job: Job) -> Iterator[Notice]:
    """Yield a caveat for each field that does not fit `[schema]`, with the lines that settle it."""
    comparison = verdict.comparison
    sides = {"candidate": comparison.candidate.shards + comparison.reruns}
    if not job.alone:
        sides["baseline"] = comparison.baseline.shards
    error_when = (job.own_rules or verdict.rules).fields.get("error_when", {})
    for role, shards in sides.items():
        for misfit in merged_misfits(each for shard in shards for each in shard.misfits)[:10]:
            allow, errors = line_that_allows(misfit), line_that_makes_errors(misfit, error_when)
            values = [shorten(value, 60) for value in misfit.values]
            found = {"field": misfit.name, "values": values, "n": len(misfit.rows)}
            says = TRIALS_DO_NOT_FIT(
                effect=EFFECT_OF_A_MISFIT[role](**found),
                allow=Quoted(one_line(allow)),
                errors=Quoted(one_line(errors)),
            )
            lines = {"schema_line": allow, "error_line": errors}
            yield Notice("misfits", {"run": role, **found, **lines}, says)


EFFECT_OF_A_MISFIT = {
    "candidate": Text(
        en="{field} is {values:few}, which `[schema]` does not allow. Trials that count as "
        "failures for it: {n}.",
        zh="{field} 的取值 {values:few} 不符合 `[schema]`，{n} 条结果因此按未通过计。",
    ),
    "baseline": Text(
        en="In the baseline, {field} is {values:few}, which `[schema]` does not allow. Of those "
        "trials ({n}), only the passes are compared.",
        zh="基线中 {field} 的取值 {values:few} 不符合 `[schema]`，"
        "这 {n} 条结果中只有通过的参与比较。",
    ),
}
TRIALS_DO_NOT_FIT = Text(
    en="{effect} To allow it, write {allow} in `[schema]`. If it marks an error, write {errors} in "
    "`[fields]`.",
    zh="{effect}要允许该取值，请在 `[schema]` 中写 {allow}；如果它表示出错，请在 `[fields]` 中写 "
    "{errors}。",
)


def caveats_of_a_pass(verdict: Verdict) -> Iterator[Notice]:
    """Yield what went wrong in spite of a PASS, and each reason why it could hardly have failed."""
    cases, candidate = verdict.cases, verdict.comparison.candidate
    if regressed_ids := regressed(cases.comparable):
        yield Notice("regressed", {"n": len(regressed_ids)})
    if candidate.errored:
        yield Notice("candidate_errors", {"n": len(candidate.errored)})
    if candidate.skipped:
        yield Notice("candidate_skips", {"n": len(candidate.skipped)})
    if len(cases.comparable) < len(cases.counted):
        yield Notice("not_compared", {"n": len(cases.counted) - len(cases.comparable)})

    outcomes = count_outcomes(cases.paired)
    alpha = verdict.rules.overall.get("alpha")
    if not any(outcome.before for outcome in outcomes):
        yield Notice("no_baseline_passes", says=NO_BASELINE_CASE_PASSED())
    elif alpha and exceeds(smallest_p_worse(outcomes), alpha):
        says = ALPHA_COULD_NOT_HAVE_BLOCKED(alpha=alpha)
        yield Notice("alpha_cannot_block", {"alpha": alpha}, says)
    if verdict.steady and not (verdict.steady.guarded or verdict.steady.guarded_flaky):
        yield Notice("no_steady_cases", says=NO_CASE_IS_STEADY())


NO_BASELINE_CASE_PASSED = Text(
    en="No baseline case passed, so none could regress.",
    zh="基线没有任何用例通过，因此不可能出现退步。",
)
ALPHA_COULD_NOT_HAVE_BLOCKED = Text(
    en="With so few cases, `alpha` = {alpha} could not have blocked.",
    zh="用例太少，即使全部失败，`alpha` = {alpha} 也不会拦截。",
)
NO_CASE_IS_STEADY = Text(
    en="No case is steady, so `[steady]` cannot block.", zh="没有稳定用例，`[steady]` 不会拦截。"
)


def case_notices(verdict: Verdict, slices: Iterable[str]) -> Iterator[Notice]:
    """Yield the notices about cases and slices."""
    cases, comparison = verdict.cases, verdict.comparison
    suite, in_rules = comparison.suite.cases, verdict.rules.cases["retired"]
    added = [pair.case.id for pair in cases.new if not pair.baseline]
    edited = in_suite_order(comparison.changes.edited, suite)
    retired = [name for name in not_among(in_rules, suite) if name in comparison.baseline.trials]
    changed = [pair for pair in cases.counted if pair.outcome.change != "unchanged"]
    regraded = [pair.case.id for pair in changed if was_graded_differently(pair, comparison)]

    yield from notice_of_cases("new_cases", added)
    yield from notice_of_cases("edited_cases", edited)
    yield from notice_of_cases("retired_cases", retired)
    yield from notice_of_cases("baseline_errors", with_errors_or_skips(comparison.baseline, suite))
    yield from notice_of_cases(
        "candidate_errors", with_errors_or_skips(comparison.candidate, suite)
    )
    yield from notice_of_cases("same_output_new_label", regraded, GRADER_CHANGED_ITS_MIND)
    yield from notice_of_cases(
        "unused_retired", not_among(in_rules, set(retired)), RETIRED_IS_UNUSED
    )
    if alike := spelt_alike({*slices, *by_slice(cases.new)}):
        yield Notice("similar_slices", {"names": alike}, SLICES_LOOK_ALIKE(names=alike))


GRADER_CHANGED_ITS_MIND = Text(
    en="The same output got another grade, so the grader changed its mind: {ids:few}.",
    zh="输出相同但评分不同，变的是评分器而不是模型：{ids:few}。",
)
RETIRED_IS_UNUSED = Text(
    en="These `retired` entries have no effect: {ids:few}.",
    zh="这些 `retired` 条目没有生效：{ids:few}。",
)


SLICES_LOOK_ALIKE = Text(
    en="These slices are counted apart, though their names differ only in spaces, letter case or "
    "width. A rule that names one covers the others too: {names}.",
    zh="这些分类的名称只有空格、大小写或全半角的差别，仍分开统计；"
    "指定其中一个的规则对其余的同样生效：{names}。",
)


def notice_of_cases(notice_code: str, ids: list[str], text: Text | None = None) -> Iterator[Notice]:
    """Yield a notice that lists these cases, unless there are none."""
    if ids:
        yield Notice(notice_code, {"n": len(ids), "ids": ids}, text(ids=ids) if text else None)


def with_errors_or_skips(run: Run, suite: Iterable[str]) -> list[str]:
    """Return the suite's cases of which a trial errored or was skipped in this run."""
    return in_suite_order(run.errored + run.skipped, suite)


def in_suite_order(ids: list[str], suite: Iterable[str]) -> list[str]:
    wanted = set(ids)
    return [case_id for case_id in suite if case_id in wanted]


def was_graded_differently(pair: Pair, comparison: Comparison) -> bool:
    """Return whether the same output passed in one run and failed in the other."""
    old, new = (run.rows.get(pair.case.id) for run in (comparison.baseline, comparison.candidate))
    if old and new and old.expected != new.expected:  # the choices were shuffled
        return False
    before = [(trial["output"], trial["passed"]) for trial in graded(pair.baseline)]
    return any(
        (trial["output"], not trial["passed"]) in before
        for trial in graded(pair.candidate)
        if trial["output"] not in (None, "", [], {})
    )


def spelt_alike(names: Iterable[str]) -> list[str]:
    """Return the names that differ from another only in letter case, spaces or width."""
    spellings = defaultdict(list)
    for name in sorted(names):
        spellings[plain_spelling(name)].append(name)
    return [name for group in spellings.values() if len(group) > 1 for name in group]


def waiver_notices(verdict: Verdict) -> Iterator[Notice]:
    """Yield a notice for each waiver, which says whether it is in force."""
    in_force = set(verdict.waivers)
    for waiver in verdict.rules.waivers:
        case_id, reason, expires = waiver
        values = {"ids": [case_id], "expires": expires, "reason": reason}
        if waiver in in_force:
            says = CASE_IS_WAIVED(id=case_id, expires=expires, reason=reason)
            yield Notice("waived", values, says)
        elif case_id not in verdict.comparison.suite.cases:
            yield Notice("unused_waiver", values, WAIVER_HAS_NO_CASE(id=case_id))
        else:
            yield Notice("waiver_expired", values, WAIVER_HAS_EXPIRED(id=case_id, expires=expires))


WAIVER_HAS_EXPIRED = Text(
    en="The waiver for {id} ended on {expires}, so the case is judged again.",
    zh="{id} 的豁免已于 {expires} 到期，恢复参与判定。",
)
CASE_IS_WAIVED = Text(
    en="{id} is waived through {expires}: {reason}.",
    zh="{id} 已豁免至 {expires}：{reason}。",
)
WAIVER_HAS_NO_CASE = Text(
    en="The waiver for {id} has no effect, as there is no such case. It can be removed.",
    zh="用例 {id} 不存在，对应的豁免没有生效，可以删除。",
)


def rule_notices(verdict: Verdict, scores: dict[str, Movement]) -> Iterator[Notice]:
    """Yield the notices about what the rules leave unchecked, or check to no effect."""
    rules = verdict.rules
    if slices := verdict.unchecked_slices:
        yield Notice("ungated_slices", {"names": slices}, SLICES_ARE_NOT_GATED(names=slices))

    watched = {threshold.score for threshold in verdict.comparison.grading.thresholds}
    limits = {*LIMITS_ON_A_FIGURE, "max_case_worsening"}
    watched |= {name for name in rules.scores if rules.scores[name].keys() & limits}
    moved = [name for name in not_among(scores, watched) if direction_of_change(scores[name])]
    if moved:
        yield Notice("ungated_scores", {"names": moved})

    if rules.source and rules.is_empty:
        yield Notice("empty_rules", says=RULES_FILE_IS_EMPTY())
    sections = {"overall": rules.overall}
    sections |= {f'slices."{name}"': limits for name, limits in rules.slices.items()}
    lenient = [name for name, limits in sections.items() if limits.get("max_drop") == 1]
    if lenient:
        yield Notice("max_drop_of_1", {"names": lenient}, MAX_DROP_CAN_NEVER_BLOCK(names=lenient))
    if rules.steady and "alpha" not in rules.overall and rules.overall["max_drop"] < 1:
        yield Notice("steady_without_alpha", says=DROP_RULE_STILL_BLOCKS_ON_NOISE())


SLICES_ARE_NOT_GATED = Text(
    en="These slices have too few cases, so they cannot block: {names}.",
    zh="这些分类的用例太少，只展示、不拦截：{names}。",
)
RULES_FILE_IS_EMPTY = Text(
    en="The rules file has nothing in it, so only the two default rules apply.",
    zh="规则文件是空的，只有两条默认规则生效。",
)
MAX_DROP_CAN_NEVER_BLOCK = Text(
    en="A `max_drop` of 1 can never block: {names}.",
    zh="`max_drop` 为 1 时永远不会拦截：{names}。",
)
DROP_RULE_STILL_BLOCKS_ON_NOISE = Text(
    en="`[steady]` does not relax the rule against a drop, which still blocks on noise. Set "
    "`[overall] alpha` too.",
    zh="`[steady]` 不会放宽通过率不得下降的规则，随机波动仍可能导致拦截。请同时设置 "
    "`[overall] alpha`。",
)


def file_notices(comparison: Comparison, job: Job) -> Iterator[Notice]:
    """Yield the notices about the files: copies, unchecked versions, defaults and caches."""
    suite, old, new = comparison.suite, comparison.baseline.shards, comparison.candidate.shards
    old_hashes, new_hashes = ({shard.source.sha256 for shard in run} for run in (old, new))
    if (
        old_hashes == new_hashes
        and old[0].origin.selection == new[0].origin.selection
        and not job.alone
    ):
        yield Notice("same_bytes", says=RUNS_HAVE_THE_SAME_BYTES())
    # eval-gate ran a recorded baseline's repeats itself, so it matters only if all are the same.
    agree_by_chance = job.branch and len(old_hashes) > 1
    if (len(old_hashes) < len(old) and not agree_by_chance) or len(new_hashes) < len(new):
        yield Notice("equal_repeats", says=REPEATS_HAVE_THE_SAME_BYTES())
    if any(rerun.source.sha256 in new_hashes for rerun in comparison.reruns):
        yield Notice("equal_rerun", says=RERUN_HAS_THE_CANDIDATES_BYTES())
    if any(
        shard.origin.suite_sha256 is not None and not was_made_from(shard, suite) for shard in old
    ):
        yield Notice("stale_baseline", says=BASELINE_IS_OF_AN_OLDER_SUITE())
    if not suite.source:
        critical = sum(pair.case.critical for pair in comparison.pairs)
        yield Notice("no_suite", {"critical": critical}, THERE_WAS_NO_SUITE(critical=critical))
    elif suite.version is None or old[0].rows or new[0].rows:
        yield Notice("version_not_checked", says=VERSION_WAS_NOT_CHECKED())

    if comparison.grading.score_is_default:
        threshold = comparison.grading.thresholds[-1]
        choices = list(
            next(shard for shard in old + new if not shard.scoring.pass_fields).scoring.names
        )
        values = {"scorer": threshold.score, "pass_at": threshold.pass_at, "choices": choices}
        says = SCORER_WAS_CHOSEN(scorer=threshold.score, choices=choices)
        yield Notice("scorer_chosen", values, says)
    cached = list(dict.fromkeys(case_id for case_id, _ in values_of(old + new, "cached")))
    if cached:
        says = REPLIES_WERE_CACHED(n=len(cached), ids=cached)
        yield Notice("cached_replies", {"n": len(cached), "ids": cached}, says)
    yield from merge_reader_notices(notice for shard in old + new for notice in shard.shown.notices)


RUNS_HAVE_THE_SAME_BYTES = Text(
    en="The baseline and the candidate have the same bytes. Was the right file passed?",
    zh="基线与候选的内容完全相同，请确认没有传错文件。",
)
REPEATS_HAVE_THE_SAME_BYTES = Text(
    en="Some repeats have the same bytes. If they are copies or came from a cache, the cases "
    "look steadier than they are.",
    zh="有几份重复运行的内容完全相同；如果它们是副本或来自缓存，用例会显得比实际更稳定。",
)
RERUN_HAS_THE_CANDIDATES_BYTES = Text(
    en="A rerun has the same bytes as the candidate. If it is a copy, it confirms no failure.",
    zh="有一份重跑结果与候选的内容完全相同；如果它只是副本，就不能用来确认失败。",
)
BASELINE_IS_OF_AN_OLDER_SUITE = Text(
    en="The baseline was run on an older suite file; cases were matched by fingerprint.",
    zh="基线使用的是旧版用例集文件，已按指纹核对各用例。",
)
THERE_WAS_NO_SUITE = Text(
    en="There is no suite, so no version was checked. Critical cases: {critical}.",
    zh="未提供用例集，因此未核对版本。关键用例：{critical} 个。",
)
VERSION_WAS_NOT_CHECKED = Text(
    en="No suite version was checked, as the suite or a run names none.",
    zh="用例集或运行结果没有注明版本，因此未核对用例集版本。",
)
SCORER_WAS_CHOSEN = Text(
    en="No score was named, so {scorer} decides. Scores that `--scorer` can name: {choices}.",
    zh="未指定分数，默认按 {scorer} 判定。`--scorer` 可选的分数：{choices}。",
)
REPLIES_WERE_CACHED = Text(
    en="Cases with a cached reply, which has no latency or cost ({n}): {ids}.",
    zh="{n} 个用例的回答来自缓存，不计延迟和成本：{ids}。",
)


def merge_reader_notices(notices: Iterable[ReaderNotice]) -> Iterator[Notice]:
    """Yield one notice for each code, with the items of all the files that gave it."""
    by_code = defaultdict(list)
    for notice in notices:
        by_code[notice.code].append(notice)
    for notice_code, alike in by_code.items():
        items = sorted({item for notice in alike for item in notice.items})
        yield Notice(notice_code, {alike[0].key: items}, alike[0].text(items=items))
