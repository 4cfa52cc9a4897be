"""The steps that the readers of several tools share."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from typing import Any

from eval_report.base.errors import Locate, Where, convert_rows
from eval_report.base.numbers import parse_number
from eval_report.base.results import Result, Row, Shard
from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_report.read.files.load import Document
from eval_report.read.files.typed import LIST, NAME, optional_value


def shard_of(document: Document, rows: list[Row], where: Locate, **fields: Any) -> Shard:
    """Build a shard from a tool's rows, with these other fields. `assign_ids` forms the IDs later.

    The shard's scores are those that the rows have, and the first of them is the main one.
    """
    results = [row.result for row in rows]
    shard = Shard(source=document.source, results=results, where=where, rows=rows, **fields)
    names = dict.fromkeys(chain.from_iterable(row.written_scores or () for row in rows))
    shard.scoring.names = list(names)
    shard.scoring.default = next(iter(names), None)
    return shard


def add_scores(result: Result, written: Mapping[str, Any]) -> None:
    """Set a result's scores to those of the written values that are finite numbers."""
    scores = {}
    for name, value in written.items():
        parsed = parse_number(value)
        if parsed is not None:
            scores[name] = parsed
    result["scores"] = scores


def tags_in(metadata: Any) -> list[str]:
    """Return the slices that a case's metadata names under any of TAG_KEYS."""
    if not metadata or type(metadata) is not dict:
        return []
    tags: list[Any] = []
    for key in TAG_KEYS:
        value = metadata.get(key)
        tags += value if type(value) is list else [value]
    return [str(tag) for tag in tags if type(tag) in NAME.types and tag != ""]


TAG_KEYS = ("category", "tags", "tag")


def latency(seconds: Any) -> dict[str, float]:
    """Convert a duration in seconds to the score `latency_ms`, or to no score if it is missing."""
    value = parse_number(seconds)
    return {} if value is None else {"latency_ms": round(value * 1000, 6)}


def lines_of(named_texts: Iterable[tuple[Any, Any]]) -> str | None:
    """Write a line "name: text" for each text that is not empty. Return None if all are."""
    return "\n".join(f"{name}: {as_text(text)}" for name, text in named_texts if text) or None


def rows_under(
    document: Document, first_path: str, second_path: str, convert: Callable[[Any], Row]
) -> tuple[list[Row], Locate]:
    """Convert the items of two optional lists. Return all the rows, and how to locate them."""
    top = document.only()
    in_first, in_second = document.items_at(first_path), document.items_at(second_path)
    first = convert_rows(convert, optional_value(top, first_path, LIST, []), in_first)
    second = convert_rows(convert, optional_value(top, second_path, LIST, []), in_second)

    def where(index: int) -> Where:
        return in_first(index) if index < len(first) else in_second(index - len(first))

    return first + second, where


FILE_HAS_ONLY_TOTALS = Text(
    en="The file has totals, but no result for each case.\nPass {instead} instead.",
    zh="文件里只有汇总数据，没有逐条用例的结果。\n请改传 {instead}。",
)
RUN_IS_UNFINISHED = Text(
    en="The run did not finish: {sign}.\nRun it again, to the end.",
    zh="这次运行没有跑完：{sign}。\n请重新完整运行一遍。",
)
