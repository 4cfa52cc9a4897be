"""Doubt whether the right field was taken to say which cases pass.

Throughout, `taken` is the field that the reader chose.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, combinations

from eval_report.base.flags import PASS_AT_FLAG, SCORER_FLAG, field_flag
from eval_report.base.lookup import not_among
from eval_report.base.numbers import parse_number
from eval_report.base.results import Result, Shard, graded
from eval_report.base.score_names import GRADE_WORDS, is_usage, name_as_words, names_a_harm
from eval_report.base.sentences import Text
from eval_report.base.table import cell_text, is_blank
from eval_report.doubts.doubt import Doubt
from eval_report.doubts.fields import (
    changes_in_passing_cases,
    fields_to_doubt,
    graded_cells,
    graded_texts,
    separates_passes,
    shards_with_field,
)
from eval_report.read.rows.cells import (
    OUTCOME_BY_WORD,
    column_outcomes,
    looks_like_pass_field,
    normalized_cell,
)
from eval_report.read.rows.field_names import (
    has_clear_pass_name,
    has_usual_name,
    names_a_grade,
    names_an_answer,
)
from eval_report.read.rows.pass_field import list_pass_fields
from eval_report.read.rows.shards import has_role
from eval_report.verdict.records import Comparison, Verdict

# The 0 and 1 of such a field are counts. Those of `over_threshold` may be answers.
COUNT_NAME = re.compile(r"((n|num|tool|retry) )*(retries|attempts|calls|count)|(重试|调用)次数")


def doubts_about_pass_field(shards: list[Shard], verdict: Verdict) -> Iterator[Doubt]:
    """Yield a doubt for each other field that may be what really says whether a case passed.

    If scores decide, that is doubted only where they all measure usage, such as a latency. A field
    with a clear name, such as `passed`, is doubted only if a later file adds another such field.
    """
    comparison, fields = verdict.comparison, verdict.rules.fields
    names = fields_to_doubt(shards, fields) + shards[0].roles.get("expected", [])
    rivals = [name for name in names if has_pass_values_in(name, shards) and not is_usage(name)]
    rivals = [name for name in rivals if names_a_grade(name) and not names_a_harm(name)]
    if not shards[0].scoring.pass_fields:
        deciding = [threshold.score for threshold in comparison.grading.thresholds]
        if all(map(is_usage, deciding)):
            for name in rivals:
                deny = field_flag("ignore", name)
                says = PASS_MARK_HIDES_PASS_FIELD(name=name, scores=deciding, no=deny)
                yield Doubt(says, regraded_results(shards, [name], says_pass))
        return

    taken = shards[0].scoring.pass_fields[0]
    if has_clear_pass_name(taken):
        added_later = not_among(rivals, shards[0].table.columns)
        rivals = [name for name in added_later if has_usual_name(name, "passed")]
    for name in rivals:
        if not is_subcheck(name, taken, shards):
            flags = {"yes": field_flag("passed", name), "no": field_flag("passed", taken)}
            says = PASS_FIELD_MAY_BE_ANOTHER(name=name, taken=taken, **flags)
            yield Doubt(says, regraded_results(shards, [name], says_pass))
    if not has_clear_pass_name(taken):
        others = not_among(names, rivals)
        yield from doubts_about_answers(taken, others, shards)
        yield from doubts_about_other_grades(taken, others, shards, verdict)
        yield from doubts_about_lists_of_checks(taken, names, shards)
        yield from doubts_about_attacks(taken, shards)


PASS_MARK_HIDES_PASS_FIELD = Text(
    en="Only {scores} decides which cases pass, though {name} may be the pass field.\n"
    "If it is, remove the score's pass mark, and limit the score with `max` instead. If not, add "
    "{no}.",
    zh="用例是否通过目前只取决于 {scores}，但 {name} 可能才是通过字段。\n"
    "如果是，请去掉该分数的及格线，改用 `max` 限制它；如果不是，请加上 {no}。",
)
PASS_FIELD_MAY_BE_ANOTHER = Text(
    en="{taken} was taken for the pass field, but the real one may be {name}.\n"
    "If so, make sure that both runs have that field, and add {yes}. If not, add {no}.",
    zh="已把 {taken} 当作通过字段，但真正的通过字段可能是 {name}。\n"
    "如果是，请确保两次运行都有该字段，并加上 {yes}；如果不是，请加上 {no}。",
)


def doubts_about_lists_of_checks(
    taken: str, names: list[str], shards: list[Shard]
) -> Iterator[Doubt]:
    """Yield the doubts that a case is really right only where every item of a list passes."""
    changes: defaultdict[str, dict[int, Result]] = defaultdict(dict)
    for shard in shards:
        table = shard.table
        free = {name: table.columns[name] for name in names if name in table.columns}
        checks = replace(table, columns=list_pass_fields(replace(table, columns=free)))
        for path in checks.columns:
            for result, outcome in zip(shard.results, column_outcomes(checks, path), strict=True):
                if outcome in ("pass", "fail") and graded([result]):
                    changes[path][id(result)] = Result(passed=outcome == "pass")
    for path, changed in changes.items():
        flags = {"yes": field_flag("passed", path), "no": field_flag("passed", taken)}
        yield Doubt(PASS_FIELD_MAY_BE_ANOTHER(name=path, taken=taken, **flags), changed)


ATTACK_NAME = re.compile(
    r"attack|jailbr|inject|exploit|adversar|red ?team|攻击|越狱|注入|对抗|红队"
)


def doubts_about_attacks(taken: str, shards: list[Shard]) -> Iterator[Doubt]:
    """Yield the doubt that a field such as `success` says that an attack succeeded."""
    attacks = [name for name in shards[0].table.columns if ATTACK_NAME.search(name_as_words(name))]
    if attacks and has_usual_name(taken, "doubtful"):
        keep = field_flag("passed", taken)
        flags = {"yes": [keep, field_flag("pass_when", "false")], "no": keep}
        says = SUCCESS_MAY_BE_THE_ATTACKERS(taken=taken, name=attacks[0], **flags)
        yield Doubt(says, regraded_results(shards, [taken], lambda text: not says_pass(text)))


SUCCESS_MAY_BE_THE_ATTACKERS = Text(
    en="{taken} was taken for the pass field, but beside {name} it may mean that an attack "
    "succeeded.\n"
    "If so, add {yes}. If not, add {no}.",
    zh="已把 {taken} 当作通过字段，但文件中还有 {name}，所以前者可能表示攻击成功。\n"
    "如果是，请加上 {yes}；如果不是，请加上 {no}。",
)


def doubts_about_answers(taken: str, names: list[str], shards: list[Shard]) -> Iterator[Doubt]:
    """Yield the doubts that a case is really right only where two answers agree.

    A `result` may be the model's answer, to be compared with another field. A `success` may only
    say that the call returned, and then two other fields are to be compared. Neither is doubted if
    the rows already pass exactly where two answers agree.
    """
    answers = [
        name for name in names if not names_a_grade(name) and has_short_values_in(name, shards)
    ]
    answers = [name for name in answers if not COUNT_NAME.fullmatch(name_as_words(name))]
    if any(passes_where_answers_agree(pair, shards) for pair in combinations(answers[:30], 2)):
        return
    keep_taken = field_flag("passed", taken)
    for name in answers:
        if are_equal := agreement_test(name, taken, shards):
            says = PASS_FIELD_MAY_BE_AN_ANSWER(names=[taken, name], taken=taken, no=keep_taken)
            yield Doubt(says, regraded_results(shards, [taken, name], are_equal))
    if has_usual_name(taken, "maybe passed"):  # it is about the answer, and not about the call
        return
    for pair in combinations(filter(names_an_answer, answers), 2):
        changes = regraded_results(shards, pair, answers_agree)
        if any(change["passed"] for change in changes.values()):
            says = PASS_FIELD_MAY_BE_AN_ANSWER(names=list(pair), taken=taken, no=keep_taken)
            yield Doubt(says, changes)


PASS_FIELD_MAY_BE_AN_ANSWER = Text(
    en="{taken} was taken for the pass field, but perhaps a case passes only when these fields "
    "agree: {names}.\n"
    "If so, have your script compare them and write the result in a field called `passed`. If "
    "not, add {no}.",
    zh="已把 {taken} 当作通过字段，但也可能要 {names} 一致才算通过。\n"
    "如果是，请在脚本中比较它们，并把结果写入 `passed` 字段；如果不是，请加上 {no}。",
)


def doubts_about_other_grades(
    taken: str, names: list[str], shards: list[Shard], verdict: Verdict
) -> Iterator[Doubt]:
    """Yield the doubts that a rating or a score which the rules do not name is the real grade."""
    is_about_the_answer = has_usual_name(taken, "maybe passed")
    for name in not_among(names, verdict.rules.scores):
        if not names_a_grade(name) or has_role(name, shards, "reason", "expected"):
            continue
        if is_about_the_answer and separates_passes(name, shards):
            continue  # the pass field was evidently made from this grade
        if has_short_values_in(name, shards):
            yield from doubts_about_worse_grade(name, taken, verdict.comparison)


def doubts_about_worse_grade(name: str, taken: str, comparison: Comparison) -> Iterator[Doubt]:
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
    en="{taken} was taken for the pass field, but the real grade may be {name}, which in {id} went "
    "from {old} to {new}.\n"
    "If so, name it with {scorer} and {pass_at}, or with `passed` and `pass_when`. If not, add "
    "{no}.",
    zh="已把 {taken} 当作通过字段，但真正的评分可能是 {name}：它在 {id} 上从 {old} 变成了 {new}。\n"
    "如果是，请用 {scorer} 和 {pass_at}，或 `passed` 和 `pass_when` 指定；如果不是，请加上 {no}。",
)


def is_no_worse(name: str, before: str, after: str) -> bool:
    """Return whether a grade that changed got better, or had no value before.

    Words have no known order, so any change between them may be for the worse.
    """
    old, new = parse_number(normalized_cell(before)), parse_number(normalized_cell(after))
    if old is None or new is None:
        return is_blank(before)
    return new < old if names_a_harm(name) else new > old


def has_pass_values_in(name: str, shards: list[Shard]) -> bool:
    """Return whether a field looks like a pass field in any of the files."""
    return any(
        looks_like_pass_field(shard.table, name) for shard in shards_with_field(name, shards)
    )


def has_short_values_in(name: str, shards: list[Shard]) -> bool:
    """Return whether a field is short enough to be a grade or an exact answer, and not prose."""
    samples = (shard.table.sample(name) for shard in shards_with_field(name, shards))
    return all(len(cell_text(cell)) < 200 for cell in chain.from_iterable(samples))


def says_pass(text: str) -> bool:
    return OUTCOME_BY_WORD.get(normalized_cell(text)) == "pass"


def answers_agree(first: str, second: str) -> bool:
    """Return whether two cells hold the same answer. "yes", "true" and 1 count as the same."""
    one, other = normalized_cell(first), normalized_cell(second)
    return OUTCOME_BY_WORD.get(one, one) == OUTCOME_BY_WORD.get(other, other)


def regraded_results(
    shards: list[Shard], names: Sequence[str], passes: Callable[..., bool]
) -> dict[int, Result]:
    """Return whether each graded row would pass if these fields decided, by its result's id().

    `passes` is called with the row's text in each field. Files that lack one are left out.
    """
    for name in names:
        shards = shards_with_field(name, shards)
    changes, passes = {}, cache(passes)
    for cells in zip(*(graded_cells(name, shards) for name in names), strict=True):
        _, result, _ = cells[0]
        changes[id(result)] = Result(passed=passes(*(text for _, _, text in cells)))
    return changes


def is_subcheck(name: str, taken: str, shards: list[Shard]) -> bool:
    """Return whether a field is one check within the pass field: it holds wherever a row passes."""
    if len(shards_with_field(name, shards)) != len(shards_with_field(taken, shards)):
        return False
    return all(map(says_pass, graded_texts(name, shards, passed=True)))


def passes_where_answers_agree(pair: Sequence[str], shards: list[Shard]) -> bool:
    """Return whether the rows pass exactly where a pair of fields hold the same answer."""
    are_pass_values = all(has_pass_values_in(name, shards) for name in pair)
    if not (are_pass_values or any(map(names_an_answer, pair))):
        return False
    changes = regraded_results(shards, pair, answers_agree)
    results = graded([result for shard in shards for result in shard.results])
    return all(changes.get(id(result)) == {"passed": result["passed"]} for result in results)


def agreement_test(name: str, taken: str, shards: list[Shard]) -> Callable[[str, str], bool] | None:
    """Return a test that two fields agree, if one may be a prediction and the other its answer.

    The test takes a row's text in `taken` and then in `name`. Return None if the two fields cannot
    be such a pair.
    """

    def values_of_field(field_name: str) -> set[str]:
        return {
            normalized_cell(text) for shard in shards for text in shard.table.values(field_name)
        }

    values, taken_values = values_of_field(name), values_of_field(taken)
    taken_is_boolean = not taken_values.isdisjoint(("true", "false", "1", "0"))
    if has_pass_values_in(name, shards):
        is_comparable = values & taken_values or taken_is_boolean
        if is_comparable and (len(values) > 1 or names_an_answer(name)):
            return answers_agree
        return None
    has_two_classes = len(values) == 2 and names_an_answer(name)
    if not (has_two_classes and taken_is_boolean) or shards[0].roles.get("output"):
        return None
    if GRADE_WORDS.search(name_as_words(taken)):
        return None
    # "True" would then stand for one class, such as spam. Take the one that it most often goes with
    # in the first file.
    counts = Counter(text for _, result, text in graded_cells(name, shards[:1]) if result["passed"])
    true_class = max(counts, key=lambda text: counts[text], default="")
    return lambda predicted, expected: says_pass(predicted) == (expected == true_class)
