"""Forming the IDs of cases. Users' rules name cases by these IDs, so they must never change."""

from collections import Counter, defaultdict
from typing import Any

from eval_report.base.errors import InputError, Locate, Where
from eval_report.base.hashing import readable_name
from eval_report.base.results import ReaderNotice, Row, Shard
from eval_report.base.sentences import Text
from eval_report.base.size_limits import MAX_ID_LENGTH, check_case_count
from eval_report.read.files.reading import Reading


def checked_ids(ids: list[str], where: Locate, path: str = "id") -> list[str]:
    """Return the IDs unchanged. Refuse too many of them, a blank one, or one that is too long."""
    check_case_count(len(set(ids)))
    if not all(map(str.strip, ids)):
        blank = [index for index, case_id in enumerate(ids) if not case_id.strip()]
        says = IDS_ARE_BLANK(n=len(blank), total=len(ids), name=path)
        raise InputError(says, Where(path=path).within(where(blank[0])))
    longest = max(ids, key=len)
    if len(longest) > MAX_ID_LENGTH:
        says = ID_IS_TOO_LONG(n=len(longest), limit=MAX_ID_LENGTH)
        raise InputError(says, where(ids.index(longest)))
    return ids


IDS_ARE_BLANK = Text(
    en="{name} is blank in {n} of {total} rows, so they cannot be paired.\n"
    "Give each row its case's ID. Merged cells in a spreadsheet leave such blanks.",
    zh="共 {total} 行，其中 {n} 行的 {name} 为空，无法配对。\n"
    "请为每一行填上用例 ID。电子表格中的合并单元格会留下这样的空白。",
)
ID_IS_TOO_LONG = Text(
    en="An ID of {n} characters is over the limit of {limit}.\nGive the case a shorter name.",
    zh="ID 长度为 {n} 个字符，超过上限 {limit}。\n请给用例取个短一些的名字。",
)


def assign_ids(shards: list[Shard], reading: Reading) -> None:
    """Set `ids` on each shard of one run, unless its reader has already done so."""
    if not shards or shards[0].ids:
        return
    varied = varied_parts(shards)
    for shard in shards:
        shard.ids = form_ids(shard, shard.rows, varied, reading)


def varied_parts(shards: list[Shard]) -> list[int]:
    """Return the indexes of the parts of `Row.variant` that have several values in a run.

    For example, the provider is such a part if promptfoo ran each test on two providers.
    """
    variants = {row.variant for shard in shards for row in shard.rows}
    parts = zip(*variants, strict=True)
    return [index for index, values in enumerate(parts) if len(set(values)) > 1]


def form_ids(shard: Shard, rows: list[Row], varied: list[int], reading: Reading) -> list[str]:
    """Return the ID of each row.

    An ID starts with the case's name. The input is added if the name is missing or not unique, and
    then each part of the variant that `varied` lists. Cases whose IDs are still equal are numbered.
    """
    positions = [(i,) if row.position is None else row.position for i, row in enumerate(rows)]
    cases = dict(zip(positions, rows, strict=True))
    uses = Counter([(row.variant, row.name) for row in cases.values()])
    ids = {}
    for position, row in cases.items():
        parts = [row.name] if row.name else []
        if not row.name or uses[row.variant, row.name] > 1:
            parts.append(readable_name(row.input))
        for index in varied:
            parts.append(readable_name(row.variant[index]))
        ids[position] = fitting_id(" | ".join(parts))
    if len(set(ids.values())) < len(ids):
        for twins in positions_sharing_an_id(ids):
            check_distinguishable(shard, [cases[position] for position in twins])
        number_shared_ids(shard, ids, cases, reading)
    return [ids[position] for position in positions]


def fitting_id(name: str) -> str:
    """Shorten a name that is too long for an ID, leaving room for a suffix such as " #2"."""
    return name if len(name) < MAX_ID_LENGTH - 10 else readable_name(name, 200)


def positions_sharing_an_id(ids: dict[Any, str]) -> list[list[Any]]:
    """Find the IDs that several cases share, and return the positions of each one's cases."""
    groups = defaultdict(list)
    for position, case_id in ids.items():
        groups[case_id].append(position)
    return [twins for twins in groups.values() if len(twins) > 1]


def check_distinguishable(shard: Shard, twins: list[Row]) -> None:
    """Refuse cases that have no name and no input, unless their fingerprints tell them apart."""
    distinct = {row.result.get("fingerprint") for row in twins}
    if not (twins[0].name or twins[0].input) and len(distinct) < len(twins):
        raise InputError(CASE_HAS_NO_IDENTITY(), Where(file=shard.source.path))


CASE_HAS_NO_IDENTITY = Text(
    en="A case has neither a name nor an input that tells it from the others.\n"
    "Give it a name or a description.",
    zh="有一个用例既没有名称，也没有能与其他用例区分开的输入。\n请为它设置名称或描述。",
)


def number_shared_ids(
    shard: Shard, ids: dict[Any, str], cases: dict[Any, Row], reading: Reading
) -> None:
    """Rename cases that share an ID to "ID", "ID #2" and so on, in `ids`, and add a notice.

    They are ordered by rank, so that reordering a file does not swap their IDs, and then by
    position. A fingerprint keeps the rank that it first had, which is its rank in the baseline.
    """

    def order(position: Any) -> tuple[str, Any]:
        row = cases[position]
        fingerprint = row.result.get("fingerprint")
        return reading.ranks.setdefault(fingerprint, row.rank or fingerprint or ""), position

    numbered = []
    for twins in positions_sharing_an_id(ids):
        case_id = ids[twins[0]]
        for count, position in enumerate(sorted(twins, key=order), 1):
            ids[position] = case_id if count == 1 else f"{case_id} #{count}"
            numbered.append(ids[position])
    shard.shown.notices.append(
        ReaderNotice("equal_inputs", "ids", numbered, EQUAL_INPUTS_WERE_NUMBERED)
    )


EQUAL_INPUTS_WERE_NUMBERED = Text(
    en="Cases with the same input and no name of their own were numbered in order: {items}.",
    zh="这些用例输入相同且没有各自的名称，已按顺序编号：{items}。",
)
