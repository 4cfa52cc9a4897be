"""Reading which rows passed, errored or were skipped."""

from collections.abc import Sequence
from itertools import chain

from eval_report.base.errors import InputError
from eval_report.base.flags import field_flag
from eval_report.base.lookup import not_among
from eval_report.base.matching import matching
from eval_report.base.results import Result, Roles
from eval_report.base.sentences import Text
from eval_report.base.table import CutOff, Split, Table, is_blank
from eval_report.read.files.reading import Reading
from eval_report.read.rows.cells import NO_ERROR, holds_labels, labels_of, plain_value, usual_fields
from eval_report.read.rows.field_names import speaks_for_the_row
from eval_report.read.rows.questions import field_is_missing


def add_marks(results: list[Result], table: Table, roles: Roles) -> None:
    """Mark the results that errored, were skipped, or came from a cache."""
    for name in roles["error"]:
        for result, text in zip(results, table.texts(name), strict=True):
            if text.lower() not in NO_ERROR:
                result["error"] = f"{name}: {text}" if text.lower() in ("true", "1") else text
    for mark in ("skipped", "cached"):
        for name in roles[mark]:
            for result, word in zip(results, labels_of(table, name), strict=True):
                if word == "pass":
                    result[mark] = True


def take_named_errors(table: Table, error_when: dict[str, list[str]]) -> dict[int, str]:
    """The errors that `error_when` names, by row. Their cells are blanked: a -1 is no score."""
    errors = {}
    for name in filter(table.columns.__contains__, error_when):
        texts = table.texts(name)
        spelt = {*texts, *error_when[name]}
        values = {text: "" if is_blank(text) else plain_value(text) for text in spelt}
        patterns = [values[text] for text in error_when[name]]
        found = matching(patterns, set(values.values()) - NO_ERROR)
        marks = {*patterns, *chain(*found.values())}
        for index, text in enumerate(texts):
            if values[text] in marks:
                errors[index] = f"{name}: {text or 'null'}"
                if len(text) < 20:  # a longer one is words, which the report should show
                    table.columns[name][index] = texts[index] = ""
    return errors


def overridden_verdicts(table: Table, reading: Reading) -> list[str]:
    """The fields of labels with a verdict's name, where the user has said that scores decide."""
    if not reading.by_score or reading.fields.get("passed"):
        return []
    names = usual_fields(table, "passed") + usual_fields(table, "maybe passed")
    names = not_among(names, reading.fields.get("ignore", []) + reading.used_scores)
    return [name for name in names if speaks_for_the_row(name) and holds_labels(table, name)]


def add_outages_of_verdicts(results: list[Result], table: Table, names: list[str]) -> None:
    """Where scores decide, a verdict that says "skip" or "error" still does."""
    for name in names:
        words = labels_of(table, name)
        for result, text, word in zip(results, table.texts(name), words, strict=True):
            if word == "skip":
                result["skipped"] = True
            elif word == "error" and not is_blank(text):
                result.setdefault("error", f"{name}: {text}")


def add_verdicts(
    results: list[Result], table: Table, names: list[str], pass_when: Sequence[str]
) -> None:
    """A row passes if every verdict field does. A value that is no label is refused."""
    for result in results:
        result["passed"] = True
    errors = InputError()
    for name in names:
        refuse_misplaced(table, name)
        for index, word in enumerate(labels_of(table, name, pass_when)):
            if word == "pass":
                continue
            result = results[index]
            result["passed"] = False
            if word == "error":
                result.setdefault("error", f"{name}: {table.texts(name)[index] or 'null'}")
            elif word == "skip":
                result["skipped"] = True
            elif word is None:
                says = VALUE_IS_NO_LABEL(
                    found=table.texts(name)[index], flag=field_flag("pass_when", "VALUE")
                )
                errors.add(says, table.cell_place(index, name))
    for index, result in enumerate(results):
        if result["passed"] and "error" in result:
            errors.add(
                ROW_PASSED_WITH_ERROR(error=result["error"], flag=field_flag("error", "")),
                table.where(index),
            )
        elif "skipped" in result:
            result["passed"] = False
            result.pop("error", None)
    errors.raise_if_any()


VALUE_IS_NO_LABEL = Text(
    en="{found} is neither a pass nor a failure.\n"
    "Write true or false, pass or fail, yes or no, or 1 or 0. Or list the passing values: "
    "{flag}.",
    zh="无法判断 {found} 是通过还是未通过。\n"
    "请写 true/false、通过/未通过、是/否或 1/0；也可以用 {flag} "
    "列出算作通过的取值。",
)
ROW_PASSED_WITH_ERROR = Text(
    en="This row has the error {error}, yet is marked as passed.\n"
    "Correct one of the two. If that field holds no errors, turn the role off: "
    "{flag}.",
    zh="这一行带有错误信息 {error}，却标记为通过。\n"
    "请修正其中一项；如果该字段不是错误信息，请用 {flag} 关闭。",
)


def refuse_misplaced(table: Table, name: str) -> None:
    """A row may be shorter or longer than the header, unless that touches a cell that counts."""
    kinds = list(map(type, table.columns[name])) if table.delimiter else []
    for kind, says in ((CutOff, ROW_IS_TOO_SHORT), (Split, CELL_MAY_BE_SPLIT)):
        if kind in kinds:
            raise InputError(says(), table.cell_place(kinds.index(kind), name))


ROW_IS_TOO_SHORT = Text(
    en="The row ends before this field.\n"
    "Check that the file is not cut short, and that a cell with a line break is in quotes.",
    zh="这一行在该字段之前就结束了。\n请确认文件没有被截断，且含换行的单元格加了引号。",
)
CELL_MAY_BE_SPLIT = Text(
    en="The row has more cells than the header, so a separator may have split this value.\n"
    "Put quotes around any cell that holds the separator, or remove the one that ends the row.",
    zh="这一行的单元格比表头多，该值可能被分隔符拆开了。\n"
    "含有分隔符的单元格请加上引号，或删除行尾多余的分隔符。",
)


def check_named_values(reading: Reading) -> None:
    """Refuse an `error_when` or a `pass_when` that finds nothing in either run, as a typo would."""
    shards = [shard for shard in reading.tables if shard.source.role != "rerun"]
    job, first = reading.job, reading.tables[0].table
    for name in reading.fields.get("error_when", {}):
        if job.baseline and not any(name in shard.table.columns for shard in shards):
            raise field_is_missing(first, name, "error_when")
    values = reading.fields.get("pass_when")
    if not values or len(shards) < len(job.baseline + job.candidate):  # one is another tool's
        return
    for name in reading.tables[0].pass_flag:
        if not any("pass" in labels_of(shard.table, name, values) for shard in shards):
            found = list(dict.fromkeys(first.texts(name)))
            raise InputError(PASS_WHEN_MATCHES_NOTHING(values=values, name=name, found=found))


PASS_WHEN_MATCHES_NOTHING = Text(
    en="No row of either run has a value of `pass_when` ({values}) as its {name}.\n"
    "Choose from: {found}.",
    zh="两次运行中都没有任何一行的 {name} 是 `pass_when` 指定的值（{values}）。\n可选：{found}。",
)
