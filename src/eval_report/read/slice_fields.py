"""Keep the slices of different fields apart, and let the rules name one as `field=value`.

A slice is named by its value alone, unless another field has that value for other cases.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from eval_report.base.errors import InputError
from eval_report.base.matching import matching_slices, plain_spelling
from eval_report.base.results import FieldSlice, Shard
from eval_report.base.rules import Rules, Settings
from eval_report.base.sentences import Text
from eval_report.read.rows.slices import split_tags
from eval_report.verdict.slices import strictest


def separate_slices(shards: list[Shard]) -> list[FieldSlice]:
    """Rename the slices that two fields share in every row, and return all the fields' slices."""
    shards = [shard for shard in shards if shard.roles.get("slice")]
    shared = shared_spellings(shards)
    slices = {
        (name, value): FieldSlice(name, value, plain_spelling(value) in shared)
        for shard in shards
        for name in shard.roles["slice"]
        for text in dict.fromkeys(shard.table.texts(name))
        for value in split_tags(name, text)
    }
    if shared:
        for shard in shards:
            for row, found in zip(shard.rows, slices_with_fields(shard), strict=True):
                if found:
                    row.slice, *row.tags = dict.fromkeys(slices[key].name for key in found)
    return list(slices.values())


def slices_with_fields(shard: Shard) -> Iterator[list[tuple[str, str]]]:
    """Yield the (field, value) of each of a row's slices, row by row."""
    names = shard.roles["slice"]
    for texts in zip(*map(shard.table.texts, names), strict=True):
        cells = zip(names, texts, strict=True)
        yield [(name, value) for name, text in cells for value in split_tags(name, text)]


def shared_spellings(shards: list[Shard]) -> set[str]:
    """Return the values, in their plain spelling, that two fields give to different cases."""
    cases: defaultdict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for shard in shards:
        if len(shard.roles["slice"]) > 1:
            for case_id, found in zip(shard.ids, slices_with_fields(shard), strict=True):
                for name, value in found:
                    cases[plain_spelling(value)][name].add(case_id)
    return {
        spelling
        for spelling, by_field in cases.items()
        if len(set(map(frozenset, by_field.values()))) > 1
    }


def refuse_ambiguous_slices(rules: Rules, slices: list[FieldSlice]) -> None:
    """Refuse rules that name a slice by a value which two fields have."""
    full_names = defaultdict(list)
    for each in slices:
        if each.is_shared:
            full_names[plain_spelling(each.value)].append(each.full_name)
    named = {
        "critical.slices": rules.critical["slices"],
        "slices": list(rules.slices),
        "scores": [name for limits in rules.scores.values() for name in limits.get("slices", [])],
    }
    errors = InputError()
    for path, names in named.items():
        for name in names:
            if choices := full_names.get(plain_spelling(name)):
                errors.add(SLICE_IS_AMBIGUOUS(name=name, names=choices), rules.where(path))
    errors.raise_if_any()


SLICE_IS_AMBIGUOUS = Text(
    en="Several fields have the value {name}, so it does not name one slice.\n"
    "Write the field too, and put the whole name in quotes. Choose from: {names}.",
    zh="多个字段都有取值 {name}，无法确定指的是哪个分类。\n"
    "请连同字段名一起写，并加上引号。可选：{names}。",
)


def with_slice_names(rules: Rules, slices: list[FieldSlice]) -> Rules:
    """Return the rules with each slice named as the rows now name it.

    `risk=high` becomes `high` while no other field has that value. And a pattern that matches a
    shared value covers that value in every field.
    """
    shared = [each for each in slices if each.is_shared]
    unshared = {each.full_name: each.value for each in slices if not each.is_shared}

    def current_names(name: str) -> list[str]:
        found = []
        if "=" in name:
            found += [unshared[full] for full in matching_slices([name], list(unshared))[name]]
        if shared and name != "*":
            values = matching_slices([name], [each.value for each in shared])[name]
            found += [f"{each.field}={name}" for each in shared if each.value in values]
        if not found or matching_slices([name], [each.name for each in slices])[name]:
            found.append(name)
        return list(dict.fromkeys(found))

    def renamed(settings: Settings) -> Settings:
        if "slices" not in settings:
            return settings
        return settings | {
            "slices": [new for old in settings["slices"] for new in current_names(old)]
        }

    tables: dict[str, Settings] = {}
    for old, limits in rules.slices.items():
        for new in current_names(old):
            tables[new] = tables.get(new, {}) | limits | strictest([tables.get(new, {}), limits])
    return replace(
        rules,
        critical=renamed(rules.critical),
        slices=tables,
        scores={name: renamed(limits) for name, limits in rules.scores.items()},
    )
