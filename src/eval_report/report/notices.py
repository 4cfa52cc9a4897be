"""The caveats and notices that qualify a verdict."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from eval_report.base.job import Job
from eval_report.base.lookup import lacks
from eval_report.base.matching import plain_spelling
from eval_report.base.numbers import exceeds
from eval_report.base.results import graded, values_of
from eval_report.base.rules import LIMITS_ON_A_FIGURE
from eval_report.base.sentences import Notice, Text
from eval_report.report.intervals import smallest_p_worse
from eval_report.verdict.pairs import by_slice, count_outcomes, failing, regressed
from eval_report.verdict.records import Comparison, Movement, Pair, Run, Verdict
from eval_report.verdict.trust import was_made_from


def caveats(verdict: Verdict, job: Job) -> Iterator[Notice]:
    """What a reader of the verdict alone might otherwise take to be fine."""
    cases, retries = verdict.cases, verdict.comparison.retries
    if retries.replaced:
        yield Notice("retried_errors", UNSAID(n=retries.replaced))
    if job.alone:
        yield Notice("no_baseline", THERE_WAS_NO_BASELINE())
    elif verdict.passed:
        yield from caveats_of_a_pass(verdict)
    if cases.new:
        yield Notice("new_cases", UNSAID(n=len(cases.new)))
    if failing(cases.new):
        says = UNSAID(n=len(failing(cases.new)), total=len(cases.new))
        yield Notice("new_cases_fail", says)
    if not verdict.comparison.suite.source and not any(pair.case.critical for pair in cases.all):
        yield Notice("no_critical_cases", NO_CASE_IS_CRITICAL())


UNSAID = Text(en="", zh="")  # for a notice that is only in report.json, since a fact covers it
THERE_WAS_NO_BASELINE = Text(
    en="This run was judged alone, by critical cases, floors and bounds.",
    zh="本次运行单独判定，只检查关键用例和各项上下限。",
)
NO_CASE_IS_CRITICAL = Text(en="No case is critical.", zh="没有关键用例。")


def caveats_of_a_pass(verdict: Verdict) -> Iterator[Notice]:
    cases, candidate = verdict.cases, verdict.comparison.candidate
    counts = {
        "regressed": len(regressed(cases.comparable)),
        "candidate_errors": len(candidate.errored),
        "candidate_skips": len(candidate.skipped),
        "not_compared": len(cases.counted) - len(cases.comparable),
    }
    for code, count in counts.items():
        if count:
            yield Notice(code, UNSAID(n=count))

    outcomes = count_outcomes(cases.paired)
    alpha = verdict.rules.overall.get("alpha")
    if not any(outcome.before for outcome in outcomes):
        yield Notice("no_baseline_passes", NO_BASELINE_CASE_PASSED())
    elif alpha and exceeds(smallest_p_worse(outcomes), alpha):
        yield Notice("alpha_cannot_block", ALPHA_COULD_NOT_HAVE_BLOCKED(alpha=alpha))
    if verdict.steady and not verdict.steady.guarded:
        yield Notice("no_steady_cases", NO_CASE_IS_STEADY())


NO_BASELINE_CASE_PASSED = Text(
    en="No baseline case passed, so none could regress.",
    zh="基线没有任何用例通过，因此不可能出现退步。",
)
ALPHA_COULD_NOT_HAVE_BLOCKED = Text(
    en="With so few cases, `alpha` = {alpha} could not have blocked.",
    zh="用例太少，即使全部失败，`alpha` = {alpha} 也不会拦截。",
)
NO_CASE_IS_STEADY = Text(en="No case is steady, so none is guarded.", zh="没有稳定用例可供保护。")


def case_notices(verdict: Verdict, slices: Iterable[str]) -> Iterator[Notice]:
    cases, comparison = verdict.cases, verdict.comparison
    suite, listed = comparison.suite.cases, verdict.rules.cases["retired"]
    retired = [case_id for case_id in lacks(listed, suite) if case_id in comparison.baseline.trials]
    edited = set(comparison.changes.edited)
    changed = [pair for pair in cases.counted if pair.outcome.change != "unchanged"]
    found = {
        "new_cases": [pair.case.id for pair in cases.new if not pair.baseline],
        "edited_cases": [case_id for case_id in suite if case_id in edited] if edited else [],
        "retired_cases": retired,
        "baseline_errors": with_outages(comparison.baseline, suite),
        "candidate_errors": with_outages(comparison.candidate, suite),
        "same_output_new_label": [
            pair.case.id for pair in changed if was_relabelled(pair, comparison)
        ],
        "unused_retired": lacks(listed, set(retired)),
    }
    for code, ids in found.items():
        if ids:
            yield Notice(code, NOTICES_OF_CASES.get(code, UNSAID)(n=len(ids), ids=ids))
    alike = spelt_alike({*slices, *by_slice(cases.new)})
    if alike:
        yield Notice("similar_slices", SLICES_LOOK_ALIKE(names=alike))


NOTICES_OF_CASES = {
    "same_output_new_label": Text(
        en="The same output got another label, so the grader changed its mind: {ids:few}.",
        zh="输出相同但判定不同，变的是评分器而不是模型：{ids:few}。",
    ),
    "unused_retired": Text(
        en="These `retired` entries have no effect: {ids:few}.",
        zh="这些 `retired` 条目没有生效：{ids:few}。",
    ),
}
SLICES_LOOK_ALIKE = Text(
    en="These slices are counted apart, though their names differ only in spaces, letter case or "
    "width. A rule that names one covers the others too: {names}.",
    zh="这些切片的名称只有空格、大小写或全半角的差别，仍分开统计；"
    "指定其中一个的规则对其余的同样生效：{names}。",
)


def with_outages(run: Run, ids: Iterable[str]) -> list[str]:
    hit = {*run.errored, *run.skipped}
    return [case_id for case_id in ids if case_id in hit] if hit else []


def was_relabelled(pair: Pair, comparison: Comparison) -> bool:
    """Whether one output passed in one run and failed in the other."""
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
    """The names that may be one name typed in two ways."""
    spellings = defaultdict(list)
    for name in sorted(names):
        spellings[plain_spelling(name)].append(name)
    return [name for group in spellings.values() if len(group) > 1 for name in group]


def rule_notices(verdict: Verdict, scores: dict[str, Movement]) -> Iterator[Notice]:
    rules, in_force = verdict.rules, set(verdict.waivers)
    for waiver in rules.waivers:
        code, text = "waiver_expired", WAIVER_HAS_EXPIRED
        if waiver in in_force:
            code, text = "waived", CASE_IS_WAIVED
        elif waiver.id not in verdict.comparison.suite.cases:
            code, text = "unused_waiver", WAIVER_HAS_NO_CASE
        yield Notice(code, text(ids=[waiver.id], expires=waiver.expires, reason=waiver.reason))
    if verdict.unchecked_slices:
        yield Notice("ungated_slices", SLICES_ARE_NOT_GATED(names=verdict.unchecked_slices))

    watched = {threshold.score for threshold in verdict.comparison.grading.thresholds}
    limits = {*LIMITS_ON_A_FIGURE, "max_case_worsening"}
    watched |= {name for name in rules.scores if rules.scores[name].keys() & limits}
    moved = [name for name in lacks(scores, watched) if direction_of_change(scores[name])]
    if moved:
        yield Notice("ungated_scores", UNSAID(names=moved))

    if rules.source and rules.is_empty:
        yield Notice("empty_rules", RULES_FILE_IS_EMPTY())
    tables = {"overall": rules.overall}
    tables |= {f'slices."{name}"': limits for name, limits in rules.slices.items()}
    open_wide = [name for name, limits in tables.items() if limits.get("max_drop") == 1]
    if open_wide:
        yield Notice("max_drop_of_1", MAX_DROP_CAN_NEVER_BLOCK(names=open_wide))
    if rules.steady and "alpha" not in rules.overall and rules.overall["max_drop"] < 1:
        yield Notice("steady_without_alpha", DROP_RULE_STILL_BLOCKS_ON_NOISE())


WAIVER_HAS_EXPIRED = Text(
    en="The waiver for {ids} ended on {expires}, so the case is judged again.",
    zh="{ids} 的豁免已于 {expires} 到期，恢复参与判定。",
)
CASE_IS_WAIVED = Text(
    en="{ids} is waived through {expires}: {reason}.",
    zh="{ids} 已豁免至 {expires}：{reason}。",
)
WAIVER_HAS_NO_CASE = Text(
    en="The waiver for {ids} has no effect, as there is no such case. It can be removed.",
    zh="用例 {ids} 不存在，对应的豁免没有生效，可以删除。",
)
SLICES_ARE_NOT_GATED = Text(
    en="Slices shown but not gated, for having too few cases to judge: {names}.",
    zh="这些切片可判定的用例太少，只展示、不拦截：{names}。",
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


def direction_of_change(moved: Movement) -> int:
    """1 if a score's figure rose, -1 if it fell, and 0 if it moved by no more than rounding."""
    return exceeds(moved.candidate, moved.baseline) - exceeds(moved.baseline, moved.candidate)


def file_notices(comparison: Comparison, job: Job) -> Iterator[Notice]:
    suite, old, new = comparison.suite, comparison.baseline.shards, comparison.candidate.shards
    old_hashes, new_hashes = ({shard.source.sha256 for shard in run} for run in (old, new))
    if old_hashes == new_hashes and old[0].selection == new[0].selection and not job.alone:
        yield Notice("same_bytes", RUNS_HAVE_THE_SAME_BYTES())
    agree_by_chance = job.branch and len(old_hashes) > 1  # a recording's runs are no copies
    if (len(old_hashes) < len(old) and not agree_by_chance) or len(new_hashes) < len(new):
        yield Notice("equal_repeats", REPEATS_HAVE_THE_SAME_BYTES())
    if any(rerun.source.sha256 in new_hashes for rerun in comparison.reruns):
        yield Notice("equal_rerun", RERUN_HAS_THE_CANDIDATES_BYTES())
    if any(shard.suite_sha256 is not None and not was_made_from(shard, suite) for shard in old):
        yield Notice("stale_baseline", BASELINE_IS_OF_AN_OLDER_SUITE())
    if not suite.source:
        critical = sum(pair.case.critical for pair in comparison.pairs)
        yield Notice("no_suite", THERE_WAS_NO_SUITE(critical=critical))
    elif suite.version is None or old[0].rows or new[0].rows:
        yield Notice("version_not_checked", VERSION_WAS_NOT_CHECKED())

    if comparison.grading.score_is_default:
        threshold = comparison.grading.thresholds[-1]
        choices = list(next(shard for shard in old + new if not shard.pass_flag).score_names)
        says = SCORER_WAS_CHOSEN(scorer=threshold.score, pass_at=threshold.pass_at, choices=choices)
        yield Notice("scorer_chosen", says)
    cached = {case_id: True for case_id, _ in values_of(old + new, "cached")}
    if cached:
        yield Notice("cached_replies", REPLIES_WERE_CACHED(n=len(cached), ids=list(cached)))
    yield from merged(notice for shard in old + new for notice in shard.notices)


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


def merged(notices: Iterable[Notice]) -> Iterator[Notice]:
    """One notice of each kind, however many files gave it, with their IDs or names together."""
    kinds = defaultdict(list)
    for code, says in notices:
        kinds[code].append(says)
    for code, phrases in kinds.items():
        values = {
            key: sorted({item for says in phrases for item in says.values[key]})
            for key in phrases[0].values
        }
        yield Notice(code, phrases[0].text(**values))
