"""Make sure that a trial which does not fit `[schema]` never helps the change."""

from collections import defaultdict

from eval_report.base.results import Result, Shard


def discount_misfits(shard: Shard) -> None:
    """Change the graded result of each trial that has a cell which does not fit.

    A number that does not fit is no score, on either side.
    """
    names_by_row = defaultdict(list)
    for misfit in shard.misfits:
        for index in misfit.rows:
            names_by_row[index].append(misfit.name)
    for index, names in names_by_row.items():
        result = shard.results[index]
        result["misfits"] = names
        scores = result.get("scores") or {}
        result["scores"] = {name: value for name, value in scores.items() if name not in names}
        if shard.source.role != "baseline":
            count_as_failure(result)
        elif not (result["passed"] or result.get("skipped")):
            # It may be an error, and a failure here would make the candidate look better.
            result["error"] = f"{names[0]}: {shard.table.texts(names[0])[index]}"


def count_as_failure(result: Result) -> None:
    """Make a trial of the candidate a failure, and not an error, so that no rerun replaces it."""
    if result["passed"]:  # its scores are no more to be trusted than its pass
        result["scores"] = {}
    result["passed"] = False
    result.pop("error", None)
