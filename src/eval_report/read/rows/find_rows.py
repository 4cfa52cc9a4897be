"""Find where a JSON file keeps its rows, and ask if several places could hold them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from eval_report.base.errors import InputError
from eval_report.base.flags import field_flag
from eval_report.base.lookup import not_among
from eval_report.base.score_names import name_as_words, words_of
from eval_report.base.sentences import Text
from eval_report.base.table import Table, cell_text, is_list_path
from eval_report.base.text import as_text
from eval_report.read.files.load import FILE_IS_EMPTY
from eval_report.read.files.reading import Reading
from eval_report.read.rows.field_names import PER_RUN_NAME, has_usual_name, named_like_pass_field
from eval_report.read.rows.flatten import flatten_rows
from eval_report.read.rows.json_paths import value_at
from eval_report.read.rows.json_shapes import KEY, unpack_rows
from eval_report.read.rows.questions import CHOICE, CHOICES
from eval_report.read.rows.totals import FILE_HAS_NO_ROWS

CASE_LISTS = "cases testcases tests results rows samples examples items evals scenarios questions"


class RowContainer(NamedTuple):
    """A place in a JSON file that could hold the rows."""

    path: str
    rows: list[Any]
    evidence: int  # one point if its rows name their cases, and one if they have a grade
    is_list: bool  # as opposed to an object that is keyed by ID
    has_input: bool
    has_pass_field: bool

    @property
    def likelihood(self) -> tuple[int, bool]:
        return self.evidence, self.is_list


def find_rows(top: Any, reading: Reading) -> str | None:
    """Return the path of the likeliest place for the rows, or None if the file is itself one row.

    The user is asked if two places are equally likely, or if the first file had its rows in a place
    that is not the likeliest here.
    """
    found = list(find_containers(top, ""))
    earlier_path = reading.tables[0].table.path if reading.tables else ""
    if earlier_path and value_at(top, earlier_path) in ([], {}):
        raise InputError(FILE_IS_EMPTY())
    if type(top) is dict and is_one_row(top, found, reading):
        return None
    if not found:
        raise no_rows_error(top)

    # Under `passed = "checks.*.pass"`, the rows are those that have `checks`.
    lists = {path.split(".")[0] for path in reading.fields.get("passed", []) if is_list_path(path)}
    found = [place for place in found if lists & place.rows[0].keys()] or found
    best = max(container.likelihood for container in found)
    rivals = [place for place in found if place.likelihood == best or place.path == earlier_path]
    if len(rivals) > 1:
        raise ask_for_the_rows(rivals)
    return rivals[0].path


def no_rows_error(top: Any) -> InputError:
    """Return the refusal of a file with no rows: it is empty, or has only IDs or totals."""
    names = list(top) if type(top) is dict else []
    is_empty = top in ([], {}) or any(top[name] == [] for name in names)
    lists = [name for name in names if type(top[name]) is list and top[name]]
    id_lists = [name for name in lists if set(map(type, top[name])) <= {str, int}]
    if id_lists and not (is_empty and any(name in CASE_LISTS.split() for name in names)):
        return InputError(FILE_LISTS_ONLY_IDS(names=id_lists))
    if is_empty:
        return InputError(FILE_IS_EMPTY())
    return InputError(FILE_HAS_NO_ROWS(names=names, flag=field_flag("rows", "PATH")))


FILE_LISTS_ONLY_IDS = Text(
    en="The file lists only IDs or names, under {names}, and has no result for each case.\n"
    "Write a row for each case, with its ID and whether it passed.",
    zh="文件里只有 ID 或名称的列表（{names}），没有逐条用例的结果。\n"
    "请为每个用例写一行，包含 ID 和是否通过。",
)


def ask_for_the_rows(rivals: list[RowContainer]) -> InputError:
    """Return the question of where the rows are, with each possible path, the shallowest first.

    Sibling lists that share no case may be parts of one run, so they are also listed together,
    under a path with `*`. That path is offered if it covers every place.
    """
    siblings = defaultdict(list)
    for rival in rivals:
        keys = rival.path.split(".")
        for index in range(len(keys)):
            siblings[".".join([*keys[:index], "*", *keys[index + 1 :]])].append(rival)
    places = {
        path: group for path, group in siblings.items() if len(group) > 1 and share_no_case(group)
    }
    offered = next((path for path, group in places.items() if len(group) == len(rivals)), "<PATH>")
    places |= {rival.path: [rival] for rival in rivals}
    choices = [
        CHOICE(
            flags=field_flag("rows", path),
            gives=SO_MANY_ROWS(n=sum(len(rival.rows) for rival in group)),
        )
        for path, group in sorted(places.items(), key=lambda place: place[0].count("."))[:40]
    ]
    flags = [field_flag("rows", offered)]
    return InputError(SEVERAL_COULD_BE_THE_ROWS(), details=[CHOICES(), *choices], flags=flags)


SO_MANY_ROWS = Text(en="rows: {n}", zh="{n} 行")
SEVERAL_COULD_BE_THE_ROWS = Text(
    en="Several places could hold the rows.\n"
    "Name one. In a path, `*` stands for every key or item, and `-1` for the last item of a list.",
    zh="文件中有多处都可能是结果行。\n"
    "请指定其中一处。路径中的 `*` 表示所有键或元素，`-1` 表示列表的最后一项。",
)


def share_no_case(lists: list[RowContainer]) -> bool:
    """Return whether no case appears twice in these lists, judging by IDs, names and inputs."""
    rows = [row for container in lists for row in container.rows if type(row) is dict]
    naming = [name for name in rows[0] if has_usual_name(name, "id", "name", "input")]
    if not naming:
        ids = [name for name in rows[0] if words_of(name)[-1] == "id"]
        naming = [name for name in ids if not PER_RUN_NAME.search(name_as_words(name))]
    cases = {as_text([row.get(name) for name in naming]) for row in rows}
    return KEY not in naming and len(cases) == len(rows)


def is_one_row(top: dict[str, Any], inner: list[RowContainer], reading: Reading) -> bool:
    """Return whether an object is the only line of a JSON Lines file, rather than holding rows.

    `inner` are the places within it that could hold rows.
    """
    if not inner:
        named_by_user = reading.fields.get("id", []) + reading.fields.get("input", [])
        return any(
            has_usual_name(name, "id", "name", "input") or name in named_by_user for name in top
        )
    if any(container.path == "." or holds_cases(container) for container in inner):
        return False
    has_input = any(has_usual_name(name, "input") for name in top)
    return has_input and any(has_usual_name(name, "output", "passed") for name in top)


def holds_cases(container: RowContainer) -> bool:
    """Return whether a list within a row holds cases, and not that row's checks or contexts."""
    return container.has_input or words_of(container.path)[-1] in CASE_LISTS.split()


def lists_of_cases_beside(top: Any, rows_path: str, table: Table) -> list[str]:
    """Return the paths of the other places in a file that hold cases, as the table's rows do.

    Their items have an input, or a name and a pass field, or else most of the rows' own fields. So
    totals by slice, whose `passed` is a count, are not cases.
    """
    if not rows_path:
        return []
    kinds = {(name, type(cells[0])) for name, cells in table.columns.items() if cells}
    kinds = {(name, kind) for name, kind in kinds if "." not in name}
    paths = []
    for place in find_containers(top, ""):
        if place.path == "." or paths_overlap(rows_path, place.path) or repeats_rows(place, table):
            continue
        shared = kinds & {(name, type(cell)) for name, cell in place.rows[0].items()}
        is_like_the_rows = len(shared) > max(1, len(kinds) / 2)
        if place.has_input or (place.has_pass_field and place.evidence == 2) or is_like_the_rows:
            paths.append(place.path)
    return paths


def repeats_rows(place: RowContainer, table: Table) -> bool:
    """Return whether a place only repeats some of the table's rows, as a list of failures may."""
    names = list(place.rows[0])
    if not_among(names, table.columns):
        return False
    rows = set(zip(*map(table.texts, names), strict=True))
    return all(
        type(item) is dict and tuple(cell_text(item.get(name)) for name in names) in rows
        for item in place.rows
    )


def paths_overlap(rows_path: str, path: str) -> bool:
    """Return whether a path is the rows' own, or lies above or below it.

    Where the rows are in a list's last item, the items before it are earlier runs, and count too.
    """
    keys = zip(rows_path.split("."), path.split("."), strict=False)
    return all(wanted in (key, "*", "-1") for wanted, key in keys)


def find_containers(value: Any, path: str) -> Iterator[RowContainer]:
    """Yield every place that could hold the rows: the value itself, and those nested in it."""
    rows = unpack_rows(value, guessing=True)
    children: Iterable[tuple[Any, Any]] = ()
    if type(value) is dict:
        children = value.items()
    has_graded_cases = False
    if rows:
        container = assess_container(rows, path)
        yield container
        if container.has_input:
            return
        # With no input, its rows may be runs or groups, each of which has a list of cases.
        children = islice(children if type(value) is dict else enumerate(value), 20)
        has_graded_cases = container.evidence == 2
    for key, child in children:
        for nested in find_containers(child, f"{path}.{key}".removeprefix(".")):
            if not has_graded_cases or holds_cases(nested):
                yield nested


def holds_checks(name: str, cells: list[Any]) -> bool:
    """Return whether a field holds a list of graded checks for its row, and not a list of cases."""
    items = [item for cell in cells if type(cell) is list for item in cell[:10]]
    keys = {key for item in items if type(item) is dict for key in item}
    are_cases = any(has_usual_name(key, "id", "input", "prompt", "output") for key in keys)
    if are_cases or words_of(name)[-1] in CASE_LISTS.split():
        return False
    return any(map(named_like_pass_field, keys))


def assess_container(rows: list[Any], path: str) -> RowContainer:
    """Judge from the first and last ten rows how likely they are to be a run's results."""
    sample = flatten_rows([row for row in rows[:10] + rows[-10:] if type(row) is dict], "")
    has_input = any(has_usual_name(name, "input", "prompt") for name in sample)
    has_pass_field = any(
        (named_like_pass_field(name) and not {bool, str}.isdisjoint(map(type, cells)))
        or holds_checks(name, cells)
        for name, cells in sample.items()
    )
    has_name = any(has_usual_name(name, "id", "name") for name in not_among(sample, [KEY]))
    has_number = any(type(cell) in (int, float, bool) for cell in chain(*sample.values()))
    is_named = has_input or has_name or (KEY in sample and has_pass_field)
    return RowContainer(
        path=path or ".",
        rows=rows,
        evidence=int(is_named) + int(has_pass_field or has_number),
        is_list=KEY not in sample,
        has_input=has_input,
        has_pass_field=has_pass_field,
    )
