"""Look up fields across several files of rows."""

from eval_report.base.lookup import not_among
from eval_report.base.results import Shard
from eval_report.read.rows.cells import joined_texts


def shards_of_role(shards: list[Shard], role: str) -> list[Shard]:
    """Return the files of one run. `role` is baseline, candidate or rerun."""
    return [shard for shard in shards if shard.source.role == role]


def texts_across(shards: list[Shard], names: list[str]) -> list[str]:
    """Return each row's joined text in these fields, from every file that has all of them."""
    tables = [shard.table for shard in shards if not not_among(names, shard.table.columns)]
    return [text for table in tables for text in joined_texts(table, names)]


def has_role(name: str, shards: list[Shard], *roles: str) -> bool:
    """Return whether a field has any of these roles, such as `output`, in any of the files."""
    return any(name in shard.roles.get(role, []) for shard in shards for role in roles)
