"""The doubt that another field is the real verdict."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, combinations, filterfalse

from eval_report.base.flags import PASS_AT_FLAG, SCORER_FLAG, field_flag
from eval_report.base.lookup import not_among
from eval_report.base.numbers import number
from eval_report.base.results import Result, Shard, graded
from eval_report.base.score_names import GRADE_WORDS, is_usage, names_a_harm, spelt_out
from eval_report.base.sentences import Text
from eval_report.base.table import cell_text, is_blank
from eval_report.doubts.doubt import Doubt
from eval_report.doubts.fields import (
    cells_of,
    changes_in_passing_cases,
    explains_verdict,
    fields_to_doubt,
    shards_with_field,
    texts_of,
)
from eval_report.read.rows.cells import LABELS, is_labelled, plain_value
from eval_report.read.rows.field_names import (
    COUNT_NAME,
    has_a_strong_name,
    has_role,
    is_usual,
    names_a_grade,
    names_an_answer,
)
from eval_report.verdict.records import Comparison, Verdict


def doubts_of_the_verdict(shards: list[Shard], verdict: Verdict) -> Iterator[Doubt]:
    """The verdict that was found by a weak name, or that a pass mark on a cost has displaced."""
    comparison, fields = verdict.comparison, verdict.rules.fields
    names = fields_to_doubt(shards, fields) + shards[0].roles.get("expected", [])
    labelled = [name for name in names if is_labelled_in(name, shards) and not is_usage(name)]
    rivals = [name for name in labelled if names_a_grade(name) and not names_a_harm(name)]
    if not shards[0].pass_flag:
        deciding = [threshold.score for threshold in comparison.grading.thresholds]
        for name in rivals if all(map(is_usage, deciding)) else ():
            says = PASS_MARK_HIDES_VERDICT(
                name=name, scores=deciding, no=field_flag("ignore", name)
            )
            yield Doubt(says, verdicts_by(shards, [name], says_pass))
        return

    taken = shards[0].pass_flag[0]
    if has_a_strong_name(taken):
        rivals = [
            name for name in not_among(rivals, shards[0].table.columns) if is_usual(name, "passed")
        ]
    for name in filterfalse(partial(sums_up, taken, shards), rivals):
        flags = {"yes": field_flag("passed", name), "no": field_flag("passed", taken)}
        says = FIELD_MAY_BE_THE_GRADE(name=name, taken=taken, **flags)
        yield Doubt(says, verdicts_by(shards, [name], says_pass))
    if not has_a_strong_name(taken):
        yield from doubts_of_a_weak_name(taken, not_among(names, rivals), shards, verdict)


PASS_MARK_HIDES_VERDICT = Text(
    en="Only {scores} decides which cases pass, though {name} may be the verdict.\n"
    "If so, limit that score with `max` in place of a pass mark. If not, add {no}.",
    zh="用例是否通过只取决于 {scores}，但 {name} 可能才是判定结果。\n"
    "如果是，请改用 `max` 限制该分数，不要设及格线；如果不是，请加上 {no}。",
)
FIELD_MAY_BE_THE_GRADE = Text(
    en="{taken} was taken for the verdict, but that may be {name}.\n"
    "If so, both runs need that field, and add {yes}. If not, add {no}.",
    zh="已把 {taken} 当作判定结果，但真正的判定结果可能是 {name}。\n"
    "如果是，请确保两次运行都有该字段，并加上 {yes}；如果不是，请加上 {no}。",
)


def doubts_of_a_weak_name(
    taken: str, names: list[str], shards: list[Shard], verdict: Verdict
) -> Iterator[Doubt]:
    """A field such as `result` may be an answer, and one such as `success` no grade at all."""
    confirm = field_flag("passed", taken)
    answers = [name for name in names if not names_a_grade(name) and is_short_in(name, shards)]
    answers = [name for name in answers if not COUNT_NAME.fullmatch(spelt_out(name))]
    agreeing = [both for both in combinations(answers[:30], 2) if is_their_agreement(both, shards)]
    for name in [] if agreeing else answers:
        if are_equal := as_its_counterpart(name, taken, shards):
            says = VERDICT_MAY_BE_AN_ANSWER(names=[taken, name], taken=taken, no=confirm)
            yield Doubt(says, verdicts_by(shards, [taken, name], are_equal))
    is_about_the_answer = is_usual(taken, "maybe passed")
    for both in combinations(filter(names_an_answer, answers), 2):
        changes = {} if agreeing or is_about_the_answer else verdicts_by(shards, both, agree)
        if any(change["passed"] for change in changes.values()):
            says = VERDICT_MAY_BE_AN_ANSWER(names=list(both), taken=taken, no=confirm)
            yield Doubt(says, changes)
    for name in filter(names_a_grade, not_among(names, verdict.rules.scores)):
        is_a_grade = is_short_in(name, shards) and not has_role(name, shards, "reason", "expected")
        if is_a_grade and not (is_about_the_answer and explains_verdict(name, shards)):
            yield from doubt_of_a_worse_grade(name, taken, verdict.comparison)


VERDICT_MAY_BE_AN_ANSWER = Text(
    en="{taken} was taken for the verdict, but a case may be right only where these agree: "
    "{names}.\n"
    "If so, write that grade in a field called `passed`. If not, add {no}.",
    zh="已把 {taken} 当作判定结果，但可能要 {names} 一致才算答对。\n"
    "如果是，请把评分结果写入 `passed` 字段；如果不是，请加上 {no}。",
)


def doubt_of_a_worse_grade(name: str, taken: str, comparison: Comparison) -> Iterator[Doubt]:
    """Yield a doubt if this field got worse in a case that the candidate passes."""
    for case_id, old, new in changes_in_passing_cases(name, comparison):
        if not is_no_worse(name, old, new):
            says = GRADE_GOT_WORSE(
                taken=taken,
                name=name,
                id=case_id,
                old=old,
                new=new,
                scorer=SCORER_FLAG,
                pass_at=PASS_AT_FLAG,
                no=field_flag("passed", taken),
            )
            yield Doubt(says)
            return


GRADE_GOT_WORSE = Text(
    en="{taken} was taken for the verdict, but the grade may be {name}, which in {id} went "
    "from {old} to {new}.\n"
    "If so, name it with {scorer} and {pass_at}, or with `passed` and `pass_when`. If not, "
    "add {no}.",
    zh="已把 {taken} 当作判定结果，但真正的评分可能是 {name}：它在 {id} 上从 {old} 变成了 "
    "{new}。\n"
    "如果是，请用 {scorer} 和 {pass_at}，或 `passed` 和 `pass_when` 指定；"
    "如果不是，请加上 {no}。",
)


def is_no_worse(grade: str, before: str, after: str) -> bool:
    old, new = number(plain_value(before)), number(plain_value(after))
    if old is None or new is None:
        return is_blank(before)
    return new < old if names_a_harm(grade) else new > old


def is_labelled_in(name: str, shards: list[Shard]) -> bool:
    return any(is_labelled(shard.table, name) for shard in shards_with_field(name, shards))


def is_short_in(name: str, shards: list[Shard]) -> bool:
    samples = (shard.table.sample(name) for shard in shards_with_field(name, shards))
    return all(len(cell_text(cell)) < 200 for cell in chain.from_iterable(samples))


def says_pass(text: str) -> bool:
    return LABELS.get(plain_value(text)) == "pass"


def agree(first: str, second: str) -> bool:
    one, other = plain_value(first), plain_value(second)
    return LABELS.get(one, one) == LABELS.get(other, other)


def verdicts_by(
    shards: list[Shard], names: Sequence[str], passes: Callable[..., bool]
) -> dict[int, Result]:
    """The graded results that have these fields, each with the verdict that they would give."""
    for name in names:
        shards = shards_with_field(name, shards)
    changes, passes = {}, cache(passes)
    for cells in zip(*(cells_of(name, shards) for name in names), strict=True):
        changes[id(cells[0][1])] = Result(passed=passes(*(text for _, _, text in cells)))
    return changes


def sums_up(taken: str, shards: list[Shard], check: str) -> bool:
    """Whether a check is a part of the verdict, which then never passes where the check fails."""
    is_in_every_file = len(shards_with_field(check, shards)) == len(
        shards_with_field(taken, shards)
    )
    return is_in_every_file and all(map(says_pass, texts_of(check, shards, passed=True)))


def is_their_agreement(both: Sequence[str], shards: list[Shard]) -> bool:
    """Whether a row passes just where two answers are equal."""
    are_labels = all(is_labelled_in(name, shards) for name in both)
    if not (are_labels or any(map(names_an_answer, both))):
        return False
    changes = verdicts_by(shards, both, agree)
    results = graded([result for shard in shards for result in shard.results])
    return all(changes.get(id(result)) == {"passed": result["passed"]} for result in results)


def as_its_counterpart(
    name: str, taken: str, shards: list[Shard]
) -> Callable[[str, str], bool] | None:
    """If one field may be the gold label and the other the prediction, the test that they agree."""
    own, theirs = (
        {plain_value(text) for shard in shards for text in shard.table.values(each)}
        for each in (name, taken)
    )
    are_flags = not theirs.isdisjoint(("true", "false", "1", "0"))
    if is_labelled_in(name, shards):
        is_comparable = own & theirs or are_flags
        return agree if is_comparable and (len(own) > 1 or names_an_answer(name)) else None
    is_a_class = len(own) == 2 and names_an_answer(name) and not shards[0].roles.get("output")
    if not (is_a_class and are_flags) or GRADE_WORDS.search(spelt_out(taken)):
        return None
    # True would then stand for the class, such as spam, with which it first comes most often.
    classes = Counter(text for _, result, text in cells_of(name, shards[:1]) if result["passed"])
    true = max(classes, key=classes.__getitem__, default="")
    return lambda said, gold: says_pass(said) == (gold == true)
