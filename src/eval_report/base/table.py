"""A table of rows, stored by column."""

from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from eval_report.base.errors import Locate, Where, at_indexes
from eval_report.base.numbers import plain_number
from eval_report.base.text import as_text


@dataclass
class Table:
    """The rows of a CSV or JSON file, by column. A nested field is named by its dotted path."""

    columns: dict[str, list[Any]]
    size: int
    where: Locate
    delimiter: str = ""  # of a CSV file, in which every cell is text
    decimal_mark: str = "."
    path: str = ""  # where the rows are in a JSON file
    about: dict[str, str] = field(default_factory=dict)  # the file's keys outside its rows
    other_lists: list[str] = field(default_factory=list)  # the paths of cases outside its rows
    known_texts: dict[str, list[str]] = field(default_factory=dict)  # the cache of `texts`

    def texts(self, name: str) -> list[str]:
        """Return a column as trimmed text. A missing value becomes ""."""
        if name not in self.known_texts:
            convert = str.strip if self.delimiter else cell_text
            self.known_texts[name] = list(map(convert, self.columns[name]))
        return self.known_texts[name]

    def item_texts(self, name: str) -> list[list[str]]:
        """Return each row's values as text: every item's if the path has a `*`, and else one."""
        if not is_list_path(name):
            return [[text] for text in self.texts(name)]
        cells = self.columns[name]
        return [list(map(cell_text, cell if type(cell) is list else [cell])) for cell in cells]

    def values(self, name: str) -> set[str]:
        """Return the distinct values of a field, without blanks.

        If no row fills the field, a key of that name outside the rows is used.
        """
        texts = set(self.texts(name)) - {""} if name in self.columns else set()
        if not texts:
            texts = {self.about.get(name, "")}
        return {text for text in texts if not is_blank(text)}

    def sample(self, name: str) -> list[Any]:
        """Return the first 50 cells of a column that are not blank."""
        filled = (cell for cell in self.columns[name] if not is_blank(cell))
        return list(islice(filled, 50))

    def only(self, indexes: list[int]) -> "Table":
        """Return a table with only the rows at these indexes."""
        kept = {name: [cells[i] for i in indexes] for name, cells in self.columns.items()}
        where = at_indexes(self.where, indexes)
        return replace(self, columns=kept, size=len(indexes), where=where, known_texts={})

    def cell_place(self, index: int, name: str) -> Where:
        return Where(path=name).within(self.where(index))


def is_list_path(name: str) -> bool:
    """Return whether a path stands for every item of a list, as `checks.*.pass` does."""
    return "*" in name.split(".")[1:]


def empty_table() -> Table:
    return Table(columns={}, size=0, where=lambda _: Where())


class MissingCell(str):
    """A placeholder for a cell that is missing because its CSV row is shorter than the header."""


class OverflowCell(str):
    """A cell of a CSV row that is longer than the header.

    It may be only part of a value, such as 4,200, that was split at an unquoted delimiter.
    """


def cell_text(cell: Any) -> str:
    """Return a JSON value as the text that a CSV file would hold for it."""
    if type(cell) is str:
        return cell.strip()
    if cell is None:
        return ""
    return as_text(plain_number(cell) if type(cell) is float else cell)


BLANKS = {"", "nan", "null", "none", "n/a", "na", "#n/a", "<na>", "-"}


def is_blank(cell: Any) -> bool:
    """Return whether a cell is empty, or holds a usual word for no value, such as "N/A"."""
    if isinstance(cell, str):
        return len(cell) < 20 and cell.strip().lower() in BLANKS
    return cell is None
