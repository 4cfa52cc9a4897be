"""Matching reruns to the candidate's cases, and retrying its errors with them."""

from collections import defaultdict

from eval_report.base.errors import InputError, Where
from eval_report.base.results import Result, Row, Shard, Suite, graded
from eval_report.base.sentences import Text
from eval_report.verdict.records import Retries, Run, Verdict
from eval_report.verdict.runs import refuse_repeated_trials
from eval_report.verdict.trust import check_origins, check_same_variant


def match_reruns(
    shards: list[Shard], suite: Suite, baseline: Run, candidate: Run
) -> dict[str, list[Result]]:
    """The results in the rerun files, by case and in order. A cached reply is none."""
    if not shards:
        return {}
    # A case that crashed in the candidate may have a fingerprint only in the baseline.
    fingerprints = baseline.fingerprints | candidate.fingerprints
    ids_by_fingerprint = defaultdict(list)
    for case_id in candidate.trials.keys() & fingerprints.keys():
        ids_by_fingerprint[fingerprints[case_id]].append(case_id)

    attempts = defaultdict(list)
    for shard in shards:
        check_rerun_origin(shard, suite, candidate)
        refuse_repeated_trials([shard])
        for index, result in enumerate(shard.results):
            case_id = rerun_case(shard, index, candidate, fingerprints, ids_by_fingerprint)
            if not result.get("cached"):
                attempts[case_id].append(result)
    return dict(attempts)


def check_rerun_origin(shard: Shard, suite: Suite, candidate: Run) -> None:
    """A rerun must be of the candidate's own run, as far as the files can show."""
    where = Where(file=shard.source.path)
    wanted = candidate.shards[0].source.format
    if shard.source.format != wanted:
        raise InputError(RERUN_HAS_ANOTHER_FORMAT(found=shard.source.format, wanted=wanted), where)
    check_origins(suite, [*candidate.shards, shard])
    if all(own.variant == candidate.shards[0].variant for own in candidate.shards):
        check_same_variant([candidate.shards[0], shard])
    names = [own.run for own in candidate.shards if own.run]
    if shard.run and names and shard.run not in names:
        raise InputError(RERUN_IS_OF_ANOTHER_RUN(found=shard.run, wanted=names[0]), where)


RERUN_HAS_ANOTHER_FORMAT = Text(
    en="The rerun's format is {found}, but the candidate's is {wanted}.\n"
    "Write the rerun as the candidate was written.",
    zh="重跑结果的格式是 {found}，而候选是 {wanted}。\n请用与候选相同的格式输出重跑结果。",
)
RERUN_IS_OF_ANOTHER_RUN = Text(
    en="The rerun is of the `run` {found}, but the candidate is {wanted}.\n"
    "Rerun the candidate itself, under its own name.",
    zh="重跑结果的 `run` 是 {found}，而候选是 {wanted}。\n请重跑候选本身，并保持名称不变。",
)


def rerun_case(
    shard: Shard,
    index: int,
    candidate: Run,
    fingerprints: dict[str, str],
    ids_by_fingerprint: dict[str, list[str]],
) -> str:
    """The case that a rerun's result is of: by ID, or else by a fingerprint that only one has.

    The fingerprint is needed because a reader may form other IDs from a part of a run.
    """
    case_id = shard.ids[index]
    fingerprint = shard.results[index].get("fingerprint") or ""
    edited = bool(fingerprint) and fingerprints.get(case_id, fingerprint) != fingerprint
    if case_id in candidate.trials and not edited:
        matches = [case_id]
    elif edited and shard.source.format == "native":  # its IDs are the user's own
        matches = []
    else:
        matches = ids_by_fingerprint.get(fingerprint, [])
    if shard.rows:
        row = shard.rows[index]
        matches = [match for match in matches if are_of_one_case(row, candidate.rows[match])]
    if len(matches) != 1:
        says = RERUN_CASE_WAS_EDITED if edited else RERUN_CASE_MATCHES_NONE
        raise InputError(says(id=case_id), shard.where(index))
    return matches[0]


RERUN_CASE_WAS_EDITED = Text(
    en="{id} has another fingerprint in this rerun than in the candidate.\n"
    "Rerun the same version of the case.",
    zh="{id} 在重跑结果中的指纹与候选不一致。\n请用同一版本的用例重跑。",
)
RERUN_CASE_MATCHES_NONE = Text(
    en="{id} in this rerun matches no case of the candidate.\n"
    "Rerun only the candidate's cases, with its own provider and prompt. If a part of a run gets "
    "other IDs, rerun the whole.",
    zh="重跑结果中的 {id} 对应不到候选的任何用例。\n"
    "请只重跑候选中的用例，并使用候选的模型和提示词；如果部分重跑会改变 ID，请整体重跑。",
)


def are_of_one_case(first: Row, second: Row) -> bool:
    """Whether two rows agree in name, provider, prompt and task, wherever both give one."""
    parts = zip((first.name, *first.variant), (second.name, *second.variant), strict=True)
    return all(one == other for one, other in parts if one and other)


def retry_errors(
    candidate: Run, reruns: dict[str, list[Result]], limit: int
) -> tuple[Run, Retries]:
    """Put the first graded result of its next `limit` tries in each errored trial's place."""
    trials, attempts = dict(candidate.trials) if limit else candidate.trials, dict(reruns)
    waiting = defaultdict(list)
    used = replaced = 0
    for case_id in dict.fromkeys(candidate.errored if limit else ()):
        queue = iter(reruns.get(case_id, []))
        trials[case_id] = own = list(trials[case_id])
        for index, trial in enumerate(own):
            tries = 0
            while trial.get("error") and tries < limit and (result := next(queue, None)):
                tries += 1
                if graded([result]):
                    own[index] = trial = result | Result(trial=trial.get("trial"), retries=tries)
                    replaced += 1
            used += tries
            if trial.get("error") and tries < limit:
                waiting[case_id].append(trial)
        attempts[case_id] = list(queue)
    hit = dict.fromkeys(candidate.errored)
    errored = [case_id for case_id in hit for trial in trials[case_id] if trial.get("error")]
    retries = Retries(used=used, replaced=replaced, waiting=dict(waiting), attempts=attempts)
    return candidate._replace(trials=trials, errored=errored), retries


def count_used_reruns(verdict: Verdict) -> int:
    """Count the reruns' results that served: as retries, or as attempts at a steady case."""
    used = verdict.comparison.retries.used
    if verdict.steady:
        for case_id, case in verdict.steady.failed.items():
            own_trials = len(verdict.comparison.candidate.trials[case_id])
            used += len(case.attempts) - own_trials + case.excused
    return used
