"""The errors with which the gate refuses its input: what is wrong, where, and what to do."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from eval_report.base.flags import Flag
from eval_report.base.lookup import T
from eval_report.base.sentences import Phrase, Text

MAX_PROBLEMS = 20  # the most that one refusal shows; the rest are only counted


class Where(NamedTuple):
    """A place in the input. `path` leads to a field, such as results[4].passed."""

    file: str = ""
    line: int = 0
    path: str = ""

    def within(self, outer: "Where") -> "Where":
        """Fill in the file, the line and the start of the path from the place around this one."""
        if self.file:
            return self
        path = ".".join(filter(None, (outer.path, self.path)))
        return Where(file=outer.file, line=self.line or outer.line, path=path)

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return ", ".join(filter(None, (place, self.path)))


NOWHERE = Where()
Locate = Callable[[int], Where]  # returns the place of the row at an index


class Problem(NamedTuple):
    """One cause of a refusal."""

    says: Phrase
    where: Where
    details: Sequence[Phrase] = ()  # more lines, such as the fields that were found
    flags: Sequence[Flag] = ()  # what to add to the command
    is_final: bool = False  # stop reading, since the other files would have the same problem


class InputError(Exception):
    """Refuses the input, so that the gate gives no verdict and exits with 2.

    To report several problems at once, create one with no arguments, collect them with `add`,
    `absorb` or `gathering`, and then call `raise_if_any`.
    """

    def __init__(
        self,
        says: Phrase | None = None,
        where: Where = NOWHERE,
        details: Sequence[Phrase] = (),
        flags: Sequence[Flag] = (),
        is_final: bool = False,
    ) -> None:
        self.problems: list[Problem] = []
        if says is not None:
            # A refusal with details asks how to read the files. Asking once is enough.
            self.problems.append(Problem(says, where, details, flags, is_final or bool(details)))
        self.total = len(self.problems)

    def add(self, says: Phrase, where: Where = NOWHERE) -> None:
        self.absorb(InputError(says), where)

    def absorb(self, other: "InputError", outer: Where = NOWHERE) -> None:
        """Take over another error's problems, placing them within `outer`.

        All are counted, but only the first MAX_PROBLEMS are kept.
        """
        for problem in other.problems[: MAX_PROBLEMS - len(self.problems)]:
            self.problems.append(problem._replace(where=problem.where.within(outer)))
        self.total += other.total

    @contextmanager
    def gathering(self, outer: Where = NOWHERE) -> Iterator[None]:
        """Absorb an InputError that the block raises, and continue after the block."""
        try:
            yield
        except InputError as error:
            self.absorb(error, outer)

    def is_final(self) -> bool:
        """Return whether to stop reading, since more files would only repeat a problem."""
        return any(problem.is_final for problem in self.problems)

    def raise_if_any(self) -> None:
        if self.total:
            raise self


def suggest(name: str, known: Iterable[str]) -> Phrase:
    """Return advice for an unknown name: the closest known name, or else all of them."""
    import difflib

    names = list(known)
    if not names:
        return REMOVE_THE_RULE()
    nearest = difflib.get_close_matches(name.lower(), names[:2000], n=1)
    if nearest:
        return DID_YOU_MEAN(nearest=nearest[0])
    return CHOOSE_FROM(names=names)


REMOVE_THE_RULE = Text(en="Remove it from the rules.", zh="请从规则中删除。")
DID_YOU_MEAN = Text(en="Did you mean {nearest}?", zh="是否想写 {nearest}？")
CHOOSE_FROM = Text(en="Choose from: {names}.", zh="可选：{names}。")


def convert_rows(convert: Callable[[Any], T], rows: Iterable[Any], where: Locate) -> list[T]:
    """Convert every row, and raise the problems of all rows together.

    `where` is called only for a row that has a problem, so good rows cost no `Where`.
    """
    converted, errors = [], InputError()
    for index, row in enumerate(rows):
        try:
            converted.append(convert(row))
        except InputError as error:
            errors.absorb(error, where(index))
    errors.raise_if_any()
    return converted


def at_lines(file: str, lines: Sequence[int]) -> Locate:
    """Return a function that locates rows by the lines on which they start."""
    return lambda index: Where(file=file, line=lines[index])


def at_indexes(where: Locate, indexes: Sequence[int]) -> Locate:
    """Return a function that locates a subset of rows, given their original indexes."""
    return lambda index: where(indexes[index])


NAME_MATCHES_NOTHING = Text(
    en="{name} matches nothing in these runs.\n{advice}",
    zh="{name} 没有匹配到任何内容。\n{advice}",
)
DATA_IS_TOO_DEEP = Text(
    en="The data is nested deeper than Python can follow.\nKeep nesting within 100 levels.",
    zh="数据嵌套过深，超出 Python 的处理上限。\n请把嵌套控制在 100 层以内。",
)
NAME_IS_UNKNOWN = Text(en="Unknown name {name}.\n{advice}", zh="未知的名称 {name}。\n{advice}")
