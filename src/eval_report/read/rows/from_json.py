"""Finding the rows of a JSON file, and reading them into a table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

from eval_report.base.errors import CHOOSE_FROM, InputError, Locate, Where
from eval_report.base.flags import field_flag
from eval_report.base.lookup import not_among, peek
from eval_report.base.score_names import words_of
from eval_report.base.sentences import Text
from eval_report.base.size_limits import MAX_BLANK_CELLS, MAX_FIELDS, TOO_MANY_FIELDS
from eval_report.base.table import Table, cell_text
from eval_report.base.text import as_text
from eval_report.read.files.load import FILE_IS_EMPTY, Document, NonFinite
from eval_report.read.files.reading import Reading
from eval_report.read.files.typed import check_objects
from eval_report.read.rows.field_names import UNNAMED, has_a_verdicts_name, is_usual
from eval_report.read.rows.questions import CHOICE, CHOICES, FILE_HAS_NO_ROWS

KEY = "(key)"  # the field that holds the keys of an object keyed by ID
GROUP = "(group)"  # the field that says which of several lists a row is from
CASE_LISTS = "cases testcases tests results rows samples examples items evals scenarios questions"


def json_table(document: Document, reading: Reading) -> Table:
    """A JSON file's rows: where the user says, or else in the one place that could hold them."""
    is_lines = len(document.values) > 1
    top = document.values if is_lines else document.top
    named = reading.fields.get("rows", [])
    if len(named) > 1:
        raise InputError(ROWS_ARE_IN_ONE_PLACE())
    path = named[0] if named else find_rows(top, reading)
    if path and "*" in path.split("."):
        return replace(table_of_groups(top, path, document), about=about_the_rows(top))
    if path is None:  # a file of one line is one row
        return table_of([top], document.line, document)
    rows = rows_in(value_at(top, path))
    if rows is None:
        raise path_has_no_rows(top, path)

    prefix = "" if path == "." else path
    where = document.line if is_lines and not prefix else document.items_at(prefix)
    if rows and type(rows[0]) is dict and KEY in rows[0]:
        where = at_paths(document, [f"{prefix}.{row[KEY]}" for row in rows])
    return replace(table_of(rows, where, document), path=prefix, about=about_the_rows(top, prefix))


ROWS_ARE_IN_ONE_PLACE = Text(
    en="`rows` names several places.\nName one, or put `*` for the part in which they differ.",
    zh="`rows` 指定了多个位置。\n请只指定一个，或把路径中不同的那一段写成 `*`。",
)


def about_the_rows(top: Any, rows: str = "*", path: str = "") -> dict[str, str]:
    """The plain values that stand beside the rows, such as the name of the judge, by path."""
    about: dict[str, str] = {}
    for key, value in islice(top.items(), 200) if type(top) is dict and rows else ():
        if type(value) is dict and path + key != rows and path.count(".") < 3:
            about |= about_the_rows(value, rows, f"{path}{key}.")
        elif type(value) not in (dict, list):
            about[path + key] = cell_text(value)
    return about


def table_of_groups(top: Any, path: str, document: Document) -> Table:
    """The rows of every list at a path in which * stands for each key or item."""
    head, _, tail = (part.strip(".") for part in f".{path}.".partition(".*."))
    holder = value_at(top, head)
    groups: Iterable[tuple[Any, Any]] = enumerate(holder if type(holder) is list else ())
    if type(holder) is dict:
        groups = holder.items()
    rows, names, places = [], [], []
    for key, group in groups:
        own = value_at(group, tail)
        if type(own) is list and dict in map(type, own):
            rows += own
            names += [peek(group, "name", key)] * len(own)
            places += [f"{head}.{key}.{tail}".strip(".") + f"[{i}]" for i in range(len(own))]
    if not rows:
        raise path_has_no_rows(top, path)
    table = table_of(rows, at_paths(document, places), document)
    return replace(table, columns=table.columns | {GROUP: names}, path=path)


def at_paths(document: Document, paths: list[str]) -> Locate:
    file = document.source.path
    return lambda index: Where(file=file, path=paths[index].removeprefix("."))


def path_has_no_rows(top: Any, path: str) -> InputError:
    choices = [found.path for found in containers(top, "")]
    return InputError(PATH_HAS_NO_ROWS(path=path, advice=CHOOSE_FROM(names=choices or ["."])))


PATH_HAS_NO_ROWS = Text(
    en="There are no rows at {path}.\n{advice}",
    zh="{path} 处没有结果行。\n{advice}",
)


def value_at(value: Any, path: str) -> Any:
    """The value at a dotted path, in which a key may hold dots and a number picks a list's item.

    -1 is the last.
    """
    if path in ("", "."):
        return value
    if type(value) is list:
        index, _, rest = path.partition(".")
        fits_list = re.fullmatch(r"-?[0-9]{1,9}", index) and -len(value) <= int(index) < len(value)
        return value_at(value[int(index)], rest) if fits_list else None
    if type(value) is not dict:
        return None
    parts = path.split(".")
    for count in range(len(parts), 0, -1):
        key = ".".join(parts[:count])
        if key in value:
            found = value_at(value[key], ".".join(parts[count:]))
            if found is not None:
                return found
    return None


class Container(NamedTuple):
    """A place in a JSON file that could hold the rows."""

    path: str
    rows: list[Any]
    likelihood: tuple[int, bool]  # how many of a name and a grade its rows have; if it is a list
    has_input: bool


def find_rows(top: Any, reading: Reading) -> str | None:
    """The path of the one container that could be the rows; None if the file is itself a row."""
    found = list(containers(top, ""))
    earlier = reading.tables[0].table.path if reading.tables else ""
    if earlier and value_at(top, earlier) in ([], {}):
        raise InputError(FILE_IS_EMPTY())
    if type(top) is dict and is_one_row(top, found, reading):
        return None
    if not found:
        names = list(top) if type(top) is dict else []
        is_empty = top in ([], {}) or any(top[name] == [] for name in names)
        lists = [name for name in names if type(top[name]) is list and top[name]]
        lists = [name for name in lists if set(map(type, top[name])) <= {str, int}]
        if lists and not (is_empty and any(name in CASE_LISTS.split() for name in names)):
            raise InputError(FILE_LISTS_ONLY_IDS(names=lists))
        raise InputError(
            FILE_IS_EMPTY()
            if is_empty
            else FILE_HAS_NO_ROWS(names=names, flag=field_flag("rows", "PATH"))
        )

    best = max(container.likelihood for container in found)
    rivals = [place for place in found if place.likelihood == best or place.path == earlier]
    if len(rivals) > 1:
        raise ask_for_the_rows(rivals)
    return rivals[0].path


FILE_LISTS_ONLY_IDS = Text(
    en="The file lists only IDs or names, under {names}, and has no result for each case.\n"
    "Write a row for each case, with its ID and whether it passed.",
    zh="文件里只有 ID 或名称的列表（{names}），没有逐条用例的结果。\n"
    "请为每个用例写一行，包含 ID 和是否通过。",
)


def ask_for_the_rows(rivals: list[Container]) -> InputError:
    """List each place, and each set of sibling lists that are parts of one run."""
    siblings = defaultdict(list)
    for rival in rivals:
        keys = rival.path.split(".")
        for index in range(len(keys)):
            siblings[".".join([*keys[:index], "*", *keys[index + 1 :]])].append(rival)
    places = {path: own for path, own in siblings.items() if len(own) > 1 and share_no_case(own)}
    whole = next((path for path, own in places.items() if len(own) == len(rivals)), "<PATH>")
    places |= {rival.path: [rival] for rival in rivals}
    choices = [
        CHOICE(
            flags=field_flag("rows", path),
            gives=SO_MANY_ROWS(n=sum(len(rival.rows) for rival in own)),
        )
        for path, own in islice(places.items(), 40)
    ]
    flags = [field_flag("rows", whole)]
    return InputError(SEVERAL_COULD_BE_THE_ROWS(), details=[CHOICES(), *choices], flags=flags)


SO_MANY_ROWS = Text(en="rows: {n}", zh="{n} 行")
SEVERAL_COULD_BE_THE_ROWS = Text(
    en="Several places could hold the rows.\n"
    "Name one. In a path, `*` stands for every key or item, and `-1` for a list's last.",
    zh="有多处都像是结果行。\n请指定一处。路径中的 `*` 表示所有键或元素，`-1` 表示列表的最后一项。",
)


def share_no_case(lists: list[Container]) -> bool:
    rows = [row for own in lists for row in own.rows if type(row) is dict]
    naming = [name for name in rows[0] if is_usual(name, "id", "name", "input")]
    cases = {as_text([row.get(name) for name in naming]) for row in rows}
    return KEY not in naming and len(cases) == len(rows)


def is_one_row(top: dict[str, Any], inner: list[Container], reading: Reading) -> bool:
    """Whether an object is the only line of a JSON Lines file, and no holder of rows."""
    if not inner:
        told = reading.fields.get("id", []) + reading.fields.get("input", [])
        return any(is_usual(name, "id", "name", "input") or name in told for name in top)
    if any(container.path == "." or holds_cases(container) for container in inner):
        return False
    has_input = any(is_usual(name, "input") for name in top)
    return has_input and any(is_usual(name, "output", "passed") for name in top)


def holds_cases(container: Container) -> bool:
    """Whether a list within a row holds cases, and not the row's own checks or contexts."""
    return container.has_input or words_of(container.path)[-1] in CASE_LISTS.split()


def containers(value: Any, path: str) -> Iterator[Container]:
    """Every place that could hold the rows, within this value or in it."""
    rows = rows_in(value, guessing=True)
    own = container_of(rows, path) if rows else None
    if own:
        yield own
    inner: Iterable[tuple[Any, Any]] = ()
    if type(value) is dict:
        inner = value.items()
    elif rows:
        inner = enumerate(value[:20])
    if own:  # its rows may yet be runs or groups, each with a list of cases
        inner = () if own.has_input else islice(inner, 20)
    is_graded = own is not None and own.likelihood[0] == 2
    for key, item in inner:
        found = containers(item, f"{path}.{key}".removeprefix("."))
        yield from filter(holds_cases, found) if is_graded else found


def container_of(rows: list[Any], path: str) -> Container:
    """What the first and last of some rows show. A list beats an object that is keyed by ID."""
    columns = flattened([row for row in rows[:10] + rows[-10:] if type(row) is dict], "")
    has_input = any(is_usual(name, "input", "prompt") for name in columns)
    has_verdict = any(
        has_a_verdicts_name(name) and not {bool, str}.isdisjoint(map(type, cells))
        for name, cells in columns.items()
    )
    has_name = any(is_usual(name, "id", "name") for name in not_among(columns, [KEY]))
    has_number = any(type(cell) in (int, float, bool) for cell in chain(*columns.values()))
    is_named = has_input or has_name or (KEY in columns and has_verdict)
    return Container(
        path=path or ".",
        rows=rows,
        likelihood=(is_named + (has_verdict or has_number), KEY not in columns),
        has_input=has_input,
    )


def rows_in(value: Any, guessing: bool = False) -> list[Any] | None:
    """A container's rows: from a list, from columns, or from an object keyed by ID."""
    if type(value) is list:
        return value if not guessing or (value and type(value[0]) is dict) else None
    if type(value) is not dict or not value:
        return None
    rows = rows_in_columns(value)
    if rows is not None:
        return rows
    records = list(value.values())
    if guessing:
        are_objects = all(type(record) is dict for record in records)
        if not are_objects or not records[0].keys() & records[-1].keys():
            return None
        if len(records) == 1 and any(type(cell) in (list, dict) for cell in records[0].values()):
            return None  # a mere wrapper
    return [
        {KEY: key, **record} if type(record) is dict else {KEY: key, "value": record}
        for key, record in value.items()
    ]


def rows_in_columns(value: dict[str, Any]) -> list[Any] | None:
    """The rows of a table that is written by column, as pandas and MLflow do."""
    names, data = value.get("columns"), value.get("data")
    if type(names) is list and type(data) is list:
        if not all(type(cells) is list and len(cells) == len(names) for cells in data):
            return None
        return [dict(zip(map(as_text, names), cells, strict=True)) for cells in data]

    columns = list(value.values())
    first = columns[0]
    if len(columns) < 2 or type(first) not in (list, dict) or not first:
        return None
    if not all(type(cells) is type(first) and len(cells) == len(first) for cells in columns):
        return None
    roles = ("id", "input", "output", "passed")
    is_named = any(is_usual(name, *roles) for name in value)
    if type(first) is list:
        if not is_named or all(type(cells[0]) is dict for cells in columns):
            return None
        return [dict(zip(value, cells, strict=True)) for cells in zip(*columns, strict=True)]

    is_counted = all(key.isdecimal() for key in first)
    is_indexed = is_named and not any(is_usual(key, *roles) for key in islice(first, 50))
    if not (is_counted or is_indexed) or any(cells.keys() != first.keys() for cells in columns):
        return None
    index = UNNAMED if is_counted else KEY
    return [{index: key} | {name: cells[key] for name, cells in value.items()} for key in first]


def table_of(rows: list[Any], where: Locate, document: Document) -> Table:
    check_objects(rows, where)
    columns = flattened(rows, "")
    if not document.finite:  # a bare NaN is how pandas and Azure write a missing value
        for cells in columns.values():
            cells[:] = [
                None if type(cell) is NonFinite and cell == "NaN" else cell for cell in cells
            ]
    return Table(columns=columns, size=len(rows), where=where)


def flattened(rows: list[dict[str, Any]], prefix: str, blanks: int = 0) -> dict[str, list[Any]]:
    """The rows by column. An object's fields become columns too, unless its keys are data.

    `blanks` counts the cells that earlier columns have left empty.
    """
    names = dict.fromkeys(chain.from_iterable(rows))
    if prefix and (len(names) > 200 or prefix.count(".") > 5):
        return {}
    if len(names) > MAX_FIELDS:
        raise InputError(TOO_MANY_FIELDS(limit=MAX_FIELDS))
    blanks += len(names) * len(rows) - sum(map(len, rows))
    if blanks > (limit := max(MAX_BLANK_CELLS, 200 * len(rows))):
        raise InputError(ROWS_ARE_TOO_SPARSE(limit=limit))
    columns: dict[str, list[Any]] = {}
    for name in names:
        cells = columns[prefix + name] = [row.get(name) for row in rows]
        if name in ("scores", "metrics"):
            cells = list(map(keyed_by_name, cells))
        if dict in set(map(type, cells)):
            inner = [cell if type(cell) is dict else {} for cell in cells]
            for path, nested in flattened(inner, f"{prefix}{name}.", blanks).items():
                columns.setdefault(path, nested)
                blanks += nested.count(None)
        if len(columns) > MAX_FIELDS:
            raise InputError(TOO_MANY_FIELDS(limit=MAX_FIELDS))
    return columns


ROWS_ARE_TOO_SPARSE = Text(
    en="The rows share so few fields that their table would have over {limit} blank cells.\n"
    "Put the fields that only some rows have inside one object, such as `details`.",
    zh="各行的字段差别太大，展开成表格后空单元格会超过 {limit} 个。\n"
    "请把只有部分行才有的字段放进同一个对象，例如 `details`。",
)


def keyed_by_name(cell: Any) -> Any:
    """A list such as [{"name": "f1", "value": 1}] as an object. Any other value stays as it is."""
    if type(cell) is not list:
        return cell
    named = {item["name"]: item for item in cell if type(peek(item, "name")) is str}
    return named if len(named) == len(cell) else cell
