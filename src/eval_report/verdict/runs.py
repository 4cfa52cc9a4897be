"""Join the baseline's or the candidate's files into one run."""

import os
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from eval_report.base.errors import InputError, Where
from eval_report.base.flags import REPEATS_FLAG
from eval_report.base.lookup import not_among
from eval_report.base.results import (
    Result,
    Row,
    Shard,
    refuse_duplicate_trials,
    trial_number,
    values_of,
)
from eval_report.base.sentences import Text
from eval_report.base.size_limits import MAX_TRIALS, check_case_count
from eval_report.verdict.records import Run
from eval_report.verdict.trust import agreed_value, check_same_variant


def join_run(role: str, shards: list[Shard], repeats: bool) -> Run:
    """Join files into one run. The order of the files and of their rows does not matter.

    The files are shards of one run. With `repeats`, a case may be in several of them, and each of
    those adds to its trials.
    """
    if repeats and (len(shards) == 1 or share_a_case(shards)):
        check_repeats_agree([shard for shard in shards if shard.is_rows])
        trials = trials_of_repeats(shards)
        name = shards[0].origin.run
    else:
        name = agreed_value(shards, "run", SHARDS_MUST_BE_OF_ONE_RUN(repeats=REPEATS_FLAG))
        trials = trials_by_case(shards)
    run = Run(
        role=role,
        name=run_name(name, shards[0]),
        shards=shards,
        trials=trials,
        rows=rows_by_case(shards),
        fingerprints=dict(values_of(shards, "fingerprint")),
        errored=[case_id for case_id, _ in values_of(shards, "error")],
        skipped=[case_id for case_id, _ in values_of(shards, "skipped")],
    )
    check_case_count(len(trials), run.where)
    if run.result_count > len(trials):
        check_trials(run)
    return run


SHARDS_MUST_BE_OF_ONE_RUN = Text(
    en="Several files on one side must be shards of one run. If they are different runs, gate "
    "each on its own. If they are repeats of one, add {repeats}.",
    zh="同一侧的多个文件必须是同一次运行的分片。如果是不同的运行，请分别比较；"
    "如果是同一配置的重复运行，请加上 {repeats}。",
)


def share_a_case(shards: list[Shard]) -> bool:
    """Return whether any case is in more than one of the files."""
    cases = [set(shard.ids) for shard in shards]
    return len(set().union(*cases)) < sum(map(len, cases))


def check_repeats_agree(shards: list[Shard]) -> None:
    """Refuse files that ran a case with different settings. Shards may each have their own."""
    first_file: dict[str, int] = {}
    for index, shard in enumerate(shards):
        for earlier in sorted({first_file.setdefault(case_id, index) for case_id in shard.ids}):
            check_same_variant([shards[earlier], shard])


def run_name(given: str | None, shard: Shard) -> str:
    """Return the given name or else the file's name, followed by any selection of rows."""
    name = given or os.path.splitext(os.path.basename(shard.source.path))[0]
    selection = ", ".join(f"{key}={value}" for key, value in shard.origin.selection.items())
    return f"{name} ({selection})" if selection else name


def rows_by_case(shards: list[Shard]) -> dict[str, Row]:
    """Return one row for each case, preferring that of a trial that did not error.

    The row gets the slices of all the case's trials, since an errored trial may name none.
    """
    rows: dict[str, Row] = {}
    for shard in shards:
        for case_id, row in zip(shard.ids, shard.rows, strict=False):  # a native shard has none
            earlier = rows.setdefault(case_id, row)
            if earlier is row:
                continue
            rows[case_id] = earlier if row.result.get("error") else row
            if (earlier.slice, earlier.tags) != (row.slice, row.tags):
                first = earlier.slice or row.slice
                names = dict.fromkeys((*earlier.tags, row.slice, *row.tags))
                tags = [name for name in names if name and name != first]
                rows[case_id] = replace(rows[case_id], slice=first, tags=tags)
    return rows


def trials_by_case(shards: list[Shard]) -> dict[str, list[Result]]:
    """Return each case's trials in order. Refuse a trial that is missing or occurs twice."""
    trials: dict[str, list[Result]] = {}
    for shard in shards:
        for case_id, result in zip(shard.ids, shard.results, strict=True):
            trials.setdefault(case_id, []).append(result)
    planned = {
        case_id: row.planned_trials
        for shard in shards
        for case_id, row in zip(shard.ids, shard.rows, strict=False)
        if row.planned_trials
    }
    has_one_trial_each = len(trials) == sum(len(shard.ids) for shard in shards)
    if has_one_trial_each and not planned and not any(values_of(shards, "trial")):
        return trials

    numbers = {}
    for case_id, results in trials.items():
        results.sort(key=trial_number)
        numbers[case_id] = list(map(trial_number, results))
    # A case must have every trial that any other has, unless it asks for its found number of them.
    usual = sorted(set().union(*(numbers[case_id] for case_id in not_among(numbers, planned))))
    lost = {}
    for case_id, found in numbers.items():
        wanted = list(range(planned[case_id])) if case_id in planned else usual
        if found != wanted:
            lost[case_id] = not_among(wanted, found)
    if lost:
        refuse_repeated_trials(shards)
        says = CASES_LACK_TRIALS(ids=list(lost), trials=next(iter(lost.values())))
        raise InputError(says, Where(file=", ".join(shard.source.path for shard in shards)))
    return trials


CASES_LACK_TRIALS = Text(
    en="Some cases lack trials that they should have: {ids}. The first lacks trial {trials}.\n"
    "Run the missing trials.",
    zh="部分用例的运行次数不全：{ids}。其中第一个缺少编号为 {trials} 的结果。\n请补跑缺失的部分。",
)


def trials_of_repeats(shards: list[Shard]) -> dict[str, list[Result]]:
    """Return each case's trials from repeated runs, renumbered from 0.

    A run may be one file or several shards. Either way every case must be in equally many files,
    which shows a lost shard without knowing which files belong together.
    """
    runs = [trials_by_case([shard]) for shard in shards]
    trials: dict[str, list[Result]] = {}
    for run in runs:
        for case_id, results in run.items():
            trials.setdefault(case_id, []).extend(results)
    files = Counter(case_id for run in runs for case_id in run)
    most = max(files.values())
    if short := [case_id for case_id, count in files.items() if count < most]:
        # A file that stopped early has some of the cases of a file that has the missing one.
        whole = next(run for run in runs if short[0] in run)
        cut_short = [
            shard.source.path
            for shard, run in zip(shards, runs, strict=True)
            if short[0] not in run and not whole.keys().isdisjoint(run)
        ]
        paths = cut_short or [shard.source.path for shard in shards]
        says = REPEAT_LACKS_CASES(ids=short, n=files[short[0]], most=most)
        raise InputError(says, Where(file=", ".join(paths)))
    for results in trials.values():
        for position, result in enumerate(results):
            result["trial"] = position
    return trials


REPEAT_LACKS_CASES = Text(
    en="A repeat lacks cases: {ids}. The first is in {n} of the files, and others are in {most}.\n"
    "Check for a lost shard or a run that stopped early. Run that repeat again, or leave all of "
    "its files out.",
    zh="某次重复运行缺少用例：{ids}。其中第一个只在 {n} 个文件中出现，应为 {most} 个。\n"
    "请检查是否漏了分片或运行中途停止，然后重新运行这一次，或去掉它的全部文件。",
)


def refuse_repeated_trials(shards: list[Shard]) -> None:
    """Refuse files in which the same trial of the same case occurs twice."""
    refuse_duplicate_trials(
        (case_id, shard.results[index].get("trial") or 0, shard.where(index))
        for shard in shards
        for index, case_id in enumerate(shard.ids)
    )


def check_trials(run: Run) -> None:
    """Refuse a case that has too many trials, or whose trials have different fingerprints."""
    for case_id, results in run.trials.items():
        if len(results) > MAX_TRIALS:
            says = TOO_MANY_TRIALS(id=case_id, n=len(results), limit=MAX_TRIALS)
            raise InputError(says, run.where)
    for case_id, fingerprint in values_of(run.shards, "fingerprint"):
        if fingerprint != run.fingerprints[case_id]:
            raise InputError(TRIALS_DIFFER_IN_FINGERPRINT(id=case_id), run.where)


TOO_MANY_TRIALS = Text(
    en="{id} has {n} trials, over the limit of {limit}.\nRun fewer trials.",
    zh="{id} 运行了 {n} 次，超过上限 {limit}。\n请减少运行次数。",
)
TRIALS_DIFFER_IN_FINGERPRINT = Text(
    en="The trials of {id} have different fingerprints.\n"
    "Run every trial on the same version of the case.",
    zh="{id} 各次结果的指纹不一致。\n每次运行请使用同一版本的用例。",
)


class RunCounts(NamedTuple):
    """The counts of one run, over all of its cases."""

    cases: int
    trials: int  # of the case that has the most
    results: int
    passed: int
    errors: int
    skips: int


def count_run(run: Run) -> RunCounts:
    return RunCounts(
        cases=len(run.trials),
        trials=max(map(len, run.trials.values())),
        results=run.result_count,
        passed=sum([trial["passed"] for trials in run.trials.values() for trial in trials]),
        errors=len(run.errored),
        skips=len(run.skipped),
    )
