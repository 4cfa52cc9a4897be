"""Ask what it means that several rows have the same ID.

They may be trials of one case, different cases, different runs, or the events of a log. Throughout,
`keys` has each row's ID, paired with its trial number if the file has those.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import Any

from eval_report.base.errors import InputError
from eval_report.base.flags import REPEATS_FLAG, WHERE_FLAGS, Flag, field_flags
from eval_report.base.lookup import not_among
from eval_report.base.results import Shard
from eval_report.base.score_names import is_usage, name_as_words, words_of
from eval_report.base.sentences import A_FEW, Text
from eval_report.base.size_limits import MAX_ID_LENGTH
from eval_report.read.files.reading import Reading
from eval_report.read.rows.ask_id import could_name_a_case
from eval_report.read.rows.cells import (
    field_has_type,
    holds_numbers,
    joined_texts,
    looks_like_pass_field,
)
from eval_report.read.rows.field_names import (
    ERROR_LIKE_NAME,
    ERROR_LIKE_VALUE,
    PER_RUN_NAME,
    names_a_grade,
    touches_any,
)
from eval_report.read.rows.questions import Choice, describe_choices, describe_fields
from eval_report.read.rows.shards import has_role, shards_of_role, texts_across


def ask_about_repeated_ids(
    shard: Shard, keys: list[Any], naming: list[str], reading: Reading
) -> InputError:
    """Return a refusal that names the first repeated ID, and lists what its rows may be.

    `naming` are the fields that the IDs were made from.
    """
    choices, offers = [], []
    for choice, may_be_offered in repeated_id_choices(shard, keys, naming, reading):
        choices.append(choice)
        if may_be_offered:
            offers.append(choice.flags())
    flags = offers[0] if offers else field_flags({"id": [*naming, "<FIELD>"]})

    counts = Counter(keys)
    first = next(index for index, key in enumerate(keys) if counts[key] > 1)
    second = keys.index(keys[first], first + 1)
    says = ROW_ID_APPEARS_TWICE(
        id=shard.ids[first], first=str(shard.where(first)), repeats=REPEATS_FLAG, **WHERE_FLAGS
    )
    details = describe_fields(shard.table) + describe_choices(choices)
    return InputError(says, shard.where(second), details, flags)


ROW_ID_APPEARS_TWICE = Text(
    en="{id} appears twice; the first is at {first}.\n"
    "If the rows are trials of one case, add {repeats}. If they are different cases, add a field "
    "to the ID. If they are different runs, select them with {old} and {new}. If one is a rerun "
    "after an error, keep only that one.",
    zh="{id} 重复出现，首次出现在 {first}。\n"
    "如果是同一用例运行了多次，请加上 {repeats}。如果是不同的用例，请用多个字段组成 ID。"
    "如果属于不同的运行，请用 {old} 和 {new} 筛选。如果是出错后重跑的，请只保留重跑的那一行。",
)


def repeated_id_choices(
    shard: Shard, keys: list[Any], naming: list[str], reading: Reading
) -> Iterator[tuple[Choice, bool]]:
    """Yield each possible answer, likeliest first, and whether it is safe to offer as a command."""
    table, counts = shard.table, Counter(keys)
    other_role = "candidate" if shard.source.role == "baseline" else "baseline"
    other_run = shards_of_role(reading.tables, other_role)[:1] or [shard]
    sides = ["--baseline-where"] if reading.job.init else ["--baseline-where", "--candidate-where"]

    def selecting(condition: str) -> list[Flag]:
        return [Flag(side, condition) for side in sides]

    for name, value, rows in graded_row_filters(shard):
        yield Choice({}, ONLY_THESE_ARE_GRADED(n=rows), selecting(f"{name}={value}")), True

    distinguishing = distinguishing_fields(shard, keys)
    for name in distinguishing:
        values = A_FEW(items=list(dict.fromkeys(table.texts(name))))
        if name in shard.origin.variant or "run" in words_of(name):
            choice = Choice({}, ONE_OF_THESE_RUNS(values=values), selecting(f"{name}=<VALUE>"))
            yield choice, name in shard.origin.variant
        longer_id = [*naming, name] if len(counts) > 1 else [name]
        ids = set(joined_texts(table, longer_id))
        shared = ids.intersection(texts_across(other_run, longer_id))
        if 2 * len(shared) > len(ids) and max(map(len, ids)) <= MAX_ID_LENGTH:
            choice = Choice({"id": longer_id}, SO_MANY_CASES(n=len(ids), values=values))
            yield choice, not PER_RUN_NAME.search(name_as_words(name))

    # If only one run repeats its rows, it may be an old run with a new one appended to it.
    repeats_here = set(Counter(joined_texts(table, naming)).values())
    runs_repeat_alike = repeats_here == set(Counter(texts_across(other_run, naming)).values())
    if len(set(counts.values())) == 1 and not reading.job.repeats:
        gives = SO_MANY_TRIALS(n=len(counts), trials=counts[keys[0]])
        yield Choice({}, gives, [REPEATS_FLAG]), runs_repeat_alike
    elif not distinguishing:
        yield Choice({"id": [*naming, "#"]}, EQUAL_IDS_GET_NUMBERS(n=len(keys))), runs_repeat_alike


ONLY_THESE_ARE_GRADED = Text(en="the {n} rows that have a grade", zh="只取带评分的 {n} 行")
ONE_OF_THESE_RUNS = Text(en="one run, of {values}", zh="从 {values} 中选一次运行")
SO_MANY_CASES = Text(
    en="{n} cases, told apart by {values}",
    zh="按 {values} 区分，共 {n} 个用例",
)
SO_MANY_TRIALS = Text(
    en="{n} cases, with {trials} trials each",
    zh="{n} 个用例，每个运行 {trials} 次",
)
EQUAL_IDS_GET_NUMBERS = Text(en="{n} cases, numbered in order", zh="按顺序编号，共 {n} 个用例")


def graded_row_filters(shard: Shard) -> Iterator[tuple[str, str, int]]:
    """Yield each field and value that selects exactly the graded rows, and the number of those.

    In a log of events, `type=match` may do so. A field that reports errors is left out, because to
    select by it would hide them.
    """
    table = shard.table
    grades = list(shard.scoring.pass_fields) or [
        name for name in shard.scoring.names if not is_usage(name)
    ]
    is_graded = [bool(text.strip(" |")) for text in joined_texts(table, grades)]
    if all(is_graded) or not any(is_graded):
        return
    for name in not_among(table.columns, grades):
        texts = table.texts(name)
        values = set(compress(texts, is_graded))
        has_error_words = any(ERROR_LIKE_VALUE.search(text) for text in set(texts))
        if has_error_words or ERROR_LIKE_NAME.search(name_as_words(name)):
            continue
        selects_graded_rows = len(values) == 1 and texts.count(min(values)) == sum(is_graded)
        if selects_graded_rows and all(texts) and not field_has_type(table, name, dict, list):
            yield name, min(values), sum(is_graded)


def distinguishing_fields(shard: Shard, keys: list[Any]) -> list[str]:
    """Return the fields that could tell apart the rows of one ID.

    Those that say what was run come first, and then those with the fewest different values.
    """
    table, most_repeats = shard.table, max(Counter(keys).values())
    order = {}
    for name in table.columns:
        texts = table.texts(name)
        if len(set(zip(keys, texts, strict=True))) < len(keys):
            continue
        is_numeric_setting = (  # such as a temperature that every case was run with
            len(set(texts)) <= most_repeats < len(keys)
            and not has_role(name, [shard], "passed")
            and holds_numbers(table, name)
            and not names_a_grade(name)
        )
        if is_numeric_setting or could_name_a_case(shard, name):
            order[name] = (name not in shard.origin.variant, len(set(texts)))
    return sorted(
        {*order, *dimension_fields(shard, keys)},
        key=lambda name: (order.get(name, (False, 0)), name),
    )


def dimension_fields(shard: Shard, keys: list[Any]) -> Iterator[str]:
    """Yield the fields, such as a model or a language, which show that rows are not trials.

    Such a field holds words, and every case has a row for each of them. Or it says what was run,
    and differs between the rows of some case.
    """
    table, counts = shard.table, Counter(keys)
    other_roles = ("output", "reason", "error", "passed", "trial")
    for name in table.columns:
        if has_role(name, [shard], *other_roles) or touches_any(
            name, shard.roles.get("ignore", [])
        ):
            continue
        values = table.values(name)
        if not 1 < len(values) <= max(counts.values()):
            continue
        cells = {cell for cell in zip(keys, table.texts(name), strict=True) if cell[1] in values}
        has_every_combination = len(counts) > 1 and len(cells) == len(counts) * len(values)
        holds_words = not (holds_numbers(table, name) or looks_like_pass_field(table, name))
        is_a_dimension = (
            has_every_combination and holds_words and not PER_RUN_NAME.search(name_as_words(name))
        )
        if is_a_dimension or (name in shard.origin.variant and len(cells) > len(dict(cells))):
            yield name
