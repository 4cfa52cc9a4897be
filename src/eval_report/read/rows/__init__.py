"""Read a team's own CSV or JSON, which has a row for each result.

Start with interpret.py, which calls the rest in order. A file first becomes a `Table` (from_csv,
from_json). Its fields are then given roles, such as `id` or `passed` (roles, pass_field), and each
row becomes a result (outcomes, scores, slices, ids). Where a guess could change the verdict, the
ask_ modules refuse the file with a question that lists the possible answers. Under a `[schema]` no
role is guessed, and schema.py finds the cells that do not fit it.
"""
