"""Asking which field names a case."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, compress, filterfalse
from typing import Any

from eval_report.base.errors import InputError, Where
from eval_report.base.flags import REPEATS_FLAG, WHERE_FLAGS, Flag, field_flag, field_flags
from eval_report.base.lookup import not_among
from eval_report.base.results import Shard
from eval_report.base.rules import Settings
from eval_report.base.score_names import is_usage, spelt_out, words_of
from eval_report.base.sentences import A_FEW, Phrase, Text
from eval_report.read.files.reading import Reading
from eval_report.read.rows.cells import field_has, holds_numbers, is_labelled, joined
from eval_report.read.rows.field_names import (
    JUDGES_WORDS,
    OUTAGE_NAME,
    OUTAGE_VALUE,
    RUN_WORDS,
    UNNAMED,
    has_role,
    is_usual,
    names_a_grade,
)
from eval_report.read.rows.questions import (
    FILE_HAS_NO_ROWS,
    Choice,
    describe_fields,
    holds_only_totals,
    listed,
    of_role,
    texts_in,
)


def ask_for_the_id(shards: list[Shard], says: Phrase, also: Settings) -> InputError:
    """List the fields whose values both runs have. `also` goes with any of them."""
    first, table = shards[0], shards[0].table
    if holds_only_totals(table):
        return InputError(
            FILE_HAS_NO_ROWS(names=list(table.columns), flag=field_flag("rows", "PATH"))
        )
    old = of_role(shards, first.source.role)
    choices, fitting = [], {}
    for name in filter(partial(could_name_a_case, first), table.columns):
        texts = texts_in(old, [name])
        values = set(texts)
        shared = len(values & set(texts_in(of_role(shards, "candidate") or old, [name])) - {""})
        if shared and (len(values) > 1 or len(texts) == 1):
            gives = SO_MANY_IDS(n=len(values), rows=len(texts), shared=shared)
            choices.append(Choice({"id": [name]} | also, gives))
            is_named = words_of(name)[-1] == "id" or is_usual(name, "name", "input")
            if 2 * shared > len(values) and (is_named or len(values) == len(texts)):
                fitting[name] = (shared, is_named)
    best = max(fitting, key=fitting.__getitem__, default="<FIELD>")
    details, flags = describe_fields(table) + listed(choices), field_flags({"id": [best]} | also)
    return InputError(says, Where(file=first.source.path), details, flags)


SO_MANY_IDS = Text(
    en="{n} IDs in {rows} rows, and {shared} in both runs",
    zh="{rows} 行中有 {n} 个 ID，其中 {shared} 个两侧都有",
)


def could_name_a_case(shard: Shard, name: str) -> bool:
    """An answer cannot, nor a grade, the judge's words, an error or a measurement."""
    table = shard.table
    if has_role(name, [shard], "output", "reason", "error", "passed") or name == UNNAMED:
        return False
    if JUDGES_WORDS.search(spelt_out(name)) or names_a_grade(name) or is_usual(name, "output"):
        return words_of(name)[-1] == "id"
    if field_has(table, name, dict, list) or is_labelled(table, name) or is_usual(name, "error"):
        return False
    return words_of(name)[-1] == "id" or name not in shard.score_names


def check_shared_ids(baseline: list[Shard], candidate: list[Shard]) -> None:
    """Refuse two runs with no ID in common."""
    ids = set(chain.from_iterable(shard.ids for shard in baseline))
    if all(ids.isdisjoint(shard.ids) for shard in candidate):
        roles = baseline[0].roles
        says = RUNS_SHARE_NO_ID(
            names=roles.get("id") or roles["input"], flag=field_flag("id", "NAME")
        )
        # Where the input is the ID, it is what differs, and must not then count as an edit.
        raise ask_for_the_id(baseline + candidate, says, {} if "id" in roles else {"input": [""]})


RUNS_SHARE_NO_ID = Text(
    en="The two runs have no value of {names} in common, so no case can be paired.\n"
    "Check that both ran the same cases, or name what identifies a case: {flag}.",
    zh="两次运行的 {names} 没有任何相同的值，无法配对。\n"
    "请确认两侧运行的是同一批用例，或用 {flag} 指定用例的标识。",
)


def ask_about_repeated_ids(
    shard: Shard, keys: list[Any], naming: list[str], reading: Reading
) -> InputError:
    """Name an ID that is there twice, and list what its rows may be."""
    table, counts = shard.table, Counter(keys)
    first = next(index for index, key in enumerate(keys) if counts[key] > 1)
    other_role = "candidate" if shard.source.role == "baseline" else "baseline"
    others = of_role(reading.tables, other_role)[:1] or [shard]
    sides = ["--baseline-where"] if reading.job.init else ["--baseline-where", "--candidate-where"]

    def selecting(condition: str) -> list[Flag]:
        return [Flag(side, condition) for side in sides]

    choices, offers = [], []
    for name, value, rows in kinds_of_result(shard):
        choices.append(Choice({}, ONLY_THESE_ARE_GRADED(n=rows), selecting(f"{name}={value}")))
        offers.append(choices[-1].flags())
    telling = telling_fields(shard, keys)
    for name in telling:
        values = A_FEW(items=list(dict.fromkeys(table.texts(name))))
        longer = {"id": [*naming, name] if len(counts) > 1 else [name]}
        ids = set(joined(table, longer["id"]))
        if name in shard.variant or "run" in words_of(name):
            flags = selecting(f"{name}=<VALUE>")
            choices.append(Choice({}, ONE_OF_THESE_RUNS(values=values), flags))
        if name in shard.variant:
            offers.append(choices[-1].flags())
        if 2 * len(ids.intersection(texts_in(others, longer["id"]))) > len(ids):
            choices.append(Choice(longer, SO_MANY_CASES(n=len(ids), values=values)))
            if not RUN_WORDS.search(spelt_out(name)):
                offers.append(choices[-1].flags())

    # Rows that only the candidate has twice may be an old run with a new one after it.
    own, theirs = Counter(joined(table, naming)), Counter(texts_in(others, naming))
    is_alike = set(own.values()) == set(theirs.values())
    if len(set(counts.values())) == 1 and not reading.job.repeats:
        gives = SO_MANY_TRIALS(n=len(counts), trials=counts[keys[0]])
        choices.append(Choice({}, gives, [REPEATS_FLAG]))
        offers += [[REPEATS_FLAG]] if is_alike else []
    elif not telling:
        choices.append(Choice({"id": [*naming, "#"]}, EQUAL_IDS_GET_NUMBERS(n=len(keys))))
        offers += [choices[-1].flags()] if is_alike else []
    offers.append(field_flags({"id": [*naming, "<FIELD>"]}))
    says = ROW_ID_APPEARS_TWICE(
        id=shard.ids[first], first=str(shard.where(first)), repeats=REPEATS_FLAG, **WHERE_FLAGS
    )
    details = describe_fields(table) + listed(choices)
    return InputError(says, shard.where(keys.index(keys[first], first + 1)), details, offers[0])


ONLY_THESE_ARE_GRADED = Text(en="the {n} rows that have a grade", zh="只取带评分的 {n} 行")
ONE_OF_THESE_RUNS = Text(en="one run, of {values}", zh="从 {values} 中选一次运行")
SO_MANY_CASES = Text(en="{n} cases, by {values}", zh="按 {values} 区分，共 {n} 个用例")
SO_MANY_TRIALS = Text(en="{n} cases of {trials} trials", zh="{n} 个用例，每个 {trials} 次试验")
EQUAL_IDS_GET_NUMBERS = Text(en="{n} cases, numbered in order", zh="按顺序编号，共 {n} 个用例")
ROW_ID_APPEARS_TWICE = Text(
    en="{id} appears twice; the first is at {first}.\n"
    "Trials of one case take {repeats}, different cases a longer ID, and different runs "
    "{old} and {new}. If a row was retried, keep only the retry.",
    zh="{id} 重复出现，首次出现在 {first}。\n"
    "同一用例的多次试验请用 {repeats}；不同用例请组成更长的 ID；不同的运行请用 "
    "{old} 和 {new} 筛选。如果是出错后的重试，请只保留重试的那一行。",
)


def kinds_of_result(shard: Shard) -> Iterator[tuple[str, str, int]]:
    """In a log of events, the field and value that just the graded rows have, and their number."""
    table = shard.table
    grades = list(shard.pass_flag) or list(filterfalse(is_usage, shard.score_names))
    is_graded = [bool(text.strip(" |")) for text in joined(table, grades)]
    for name in not_among(table.columns, grades) if any(is_graded) and not all(is_graded) else ():
        texts = table.texts(name)
        values = set(compress(texts, is_graded))
        has_error_words = any(map(OUTAGE_VALUE.search, set(texts)))
        is_an_error = has_error_words or OUTAGE_NAME.search(spelt_out(name))
        is_theirs = len(values) == 1 and texts.count(min(values)) == sum(is_graded)
        if is_theirs and all(texts) and not (is_an_error or field_has(table, name, dict, list)):
            yield name, min(values), sum(is_graded)


def telling_fields(shard: Shard, keys: list[Any]) -> list[str]:
    """The fields that differ between any two rows of one ID: variants, then by fewest values."""
    table, most = shard.table, max(Counter(keys).values())
    distinct = {}
    for name in table.columns:
        texts = table.texts(name)
        is_a_grid = len(set(texts)) <= most < len(keys) and not has_role(name, [shard], "passed")
        is_a_grid = is_a_grid and holds_numbers(table, name) and not names_a_grade(name)
        tells_apart = len(set(zip(keys, texts, strict=True))) == len(keys)
        if tells_apart and (is_a_grid or could_name_a_case(shard, name)):
            distinct[name] = (name not in shard.variant, len(set(texts)))
    return sorted(
        {*distinct, *parts_of_a_grid(shard, keys)},
        key=lambda name: (distinct.get(name, (False, 0)), name),
    )


def parts_of_a_grid(shard: Shard, keys: list[Any]) -> Iterator[str]:
    """The fields which show that rows of one ID are no trials, such as a model or a language."""
    table, counts = shard.table, Counter(keys)
    spoken_for = ("output", "reason", "error", "passed", "trial", "ignore")
    for name in [name for name in table.columns if not has_role(name, [shard], *spoken_for)]:
        values = table.values(name)
        if not 1 < len(values) <= max(counts.values()):
            continue
        cells = {cell for cell in zip(keys, table.texts(name), strict=True) if cell[1] in values}
        is_whole = len(counts) > 1 and len(cells) == len(counts) * len(values)
        is_in_words = not (holds_numbers(table, name) or is_labelled(table, name))
        is_a_dimension = is_whole and is_in_words and not RUN_WORDS.search(spelt_out(name))
        if is_a_dimension or (name in shard.variant and len(cells) > len(dict(cells))):
            yield name
