"""A table of rows, held by column."""

from dataclasses import dataclass, field, replace
from itertools import filterfalse, islice
from typing import Any

from eval_report.base.errors import Locate, Where, at_indexes
from eval_report.base.numbers import plain_number
from eval_report.base.text import as_text


@dataclass
class Table:
    """Rows of any container, held by column. A nested field is a column under its dotted path."""

    columns: dict[str, list[Any]]
    size: int
    where: Locate
    delimiter: str = ""  # of a CSV file, in which every cell is text
    decimal_mark: str = "."
    path: str = ""  # where the rows are in a JSON file
    about: dict[str, str] = field(default_factory=dict)  # what the file says beside its rows
    known_texts: dict[str, list[str]] = field(default_factory=dict)

    def texts(self, name: str) -> list[str]:
        """A column as trimmed text, in which a missing value is empty."""
        if name not in self.known_texts:
            convert = str.strip if self.delimiter else cell_text
            self.known_texts[name] = list(map(convert, self.columns[name]))
        return self.known_texts[name]

    def values(self, name: str) -> set[str]:
        """The texts that a field has anywhere, or else a key beside the rows."""
        texts = set(self.texts(name)) if name in self.columns else set()
        return set(filterfalse(is_blank, texts - {""} or {self.about.get(name, "")}))

    def sample(self, name: str) -> list[Any]:
        """The first of a column's cells that are not blank."""
        filled = (cell for cell in self.columns[name] if not is_blank(cell))
        return list(islice(filled, 50))

    def only(self, indexes: list[int]) -> "Table":
        columns = {name: [cells[i] for i in indexes] for name, cells in self.columns.items()}
        where = at_indexes(self.where, indexes)
        return replace(self, columns=columns, size=len(indexes), where=where, known_texts={})

    def cell_place(self, index: int, name: str) -> Where:
        return Where(path=name).within(self.where(index))


class CutOff(str):
    """Fills the cells that a short row of a CSV file lacks."""


class Split(str):
    """A cell of a row that is longer than the header, which may be a part of one such as 4,200."""


def cell_text(cell: Any) -> str:
    """A JSON value as a CSV file would hold it."""
    if type(cell) is str:
        return cell.strip()
    if cell is None:
        return ""
    return as_text(plain_number(cell) if type(cell) is float else cell)


BLANKS = {"", "nan", "null", "none", "n/a", "na", "#n/a", "<na>", "-"}


def is_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return len(cell) < 20 and cell.strip().lower() in BLANKS
    return cell is None
