"""Match reruns to the candidate's cases, and replace its errored trials with them."""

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
    """Return the results in the rerun files, by case ID and in order.

    Cached replies are left out, since they only repeat an earlier result.
    """
    if not shards:
        return {}
    # A case that crashed in the candidate may have a fingerprint only in the baseline.
    fingerprint_by_id = baseline.fingerprints | candidate.fingerprints
    ids_by_fingerprint = defaultdict(list)
    for case_id in candidate.trials.keys() & fingerprint_by_id.keys():
        ids_by_fingerprint[fingerprint_by_id[case_id]].append(case_id)

    by_case = defaultdict(list)
    for shard in shards:
        check_rerun_origin(shard, suite, candidate)
        refuse_repeated_trials([shard])
        for index, result in enumerate(shard.results):
            case_id = case_id_of_rerun(
                shard, index, candidate, fingerprint_by_id, ids_by_fingerprint
            )
            if not result.get("cached"):
                by_case[case_id].append(result)
    return dict(by_case)


def check_rerun_origin(shard: Shard, suite: Suite, candidate: Run) -> None:
    """Refuse a rerun whose format, suite, grader, model or run name is not the candidate's."""
    where = Where(file=shard.source.path)
    wanted = candidate.shards[0].source.format
    if shard.source.format != wanted:
        raise InputError(RERUN_HAS_ANOTHER_FORMAT(found=shard.source.format, wanted=wanted), where)
    check_origins(suite, [*candidate.shards, shard])
    if all(
        other.origin.variant == candidate.shards[0].origin.variant for other in candidate.shards
    ):
        check_same_variant([candidate.shards[0], shard])
    names = [other.origin.run for other in candidate.shards if other.origin.run]
    if shard.origin.run and names and shard.origin.run not in names:
        raise InputError(RERUN_IS_OF_ANOTHER_RUN(found=shard.origin.run, wanted=names[0]), where)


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


def case_id_of_rerun(
    shard: Shard,
    index: int,
    candidate: Run,
    fingerprint_by_id: dict[str, str],
    ids_by_fingerprint: dict[str, list[str]],
) -> str:
    """Return the ID of the candidate's case that a rerun's result belongs to.

    Match by ID, or else by a fingerprint that only one case has. The fingerprint is needed because
    a reader may form different IDs when it sees only part of a run.
    """
    case_id = shard.ids[index]
    fingerprint = shard.results[index].get("fingerprint") or ""
    edited = bool(fingerprint) and fingerprint_by_id.get(case_id, fingerprint) != fingerprint
    if case_id in candidate.trials and not edited:
        matches = [case_id]
    elif edited and shard.source.format == "native":  # the user chose these IDs, so trust them
        matches = []
    else:
        matches = ids_by_fingerprint.get(fingerprint, [])
    if shard.rows:
        row = shard.rows[index]
        matches = [match for match in matches if are_the_same_case(row, candidate.rows[match])]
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
    "Rerun only the candidate's cases, with its own provider and prompt. If that changes their "
    "IDs, rerun all the cases.",
    zh="重跑结果中的 {id} 对应不到候选的任何用例。\n"
    "请只重跑候选中的用例，并使用候选的模型和提示词；如果部分重跑会改变 ID，请整体重跑。",
)


def are_the_same_case(first: Row, second: Row) -> bool:
    """Return whether two rows agree in name, provider, prompt and task, where both give one."""
    parts = zip((first.name, *first.variant), (second.name, *second.variant), strict=True)
    return all(one == other for one, other in parts if one and other)


def retry_errors(
    candidate: Run, reruns: dict[str, list[Result]], limit: int
) -> tuple[Run, Retries]:
    """Replace each errored trial with the first graded result among its next `limit` reruns.

    Return the updated candidate, and a record of how the reruns were used.
    """
    if not limit:
        return candidate, Retries(used=0, replaced=0, waiting={}, unspent=reruns)

    trials, unspent = dict(candidate.trials), dict(reruns)
    errored_ids = dict.fromkeys(candidate.errored)
    waiting = defaultdict(list)
    used = replaced = 0
    for case_id in errored_ids:
        queue = iter(reruns.get(case_id, []))
        trials[case_id] = case_trials = list(trials[case_id])
        for index, trial in enumerate(case_trials):
            tries = 0
            while trial.get("error") and tries < limit and (result := next(queue, None)):
                tries += 1
                if graded([result]):
                    case_trials[index] = trial = result | Result(
                        trial=trial.get("trial"), retries=tries
                    )
                    replaced += 1
            used += tries
            if trial.get("error") and tries < limit:
                waiting[case_id].append(trial)
        unspent[case_id] = list(queue)
    errored = [
        case_id for case_id in errored_ids for trial in trials[case_id] if trial.get("error")
    ]
    retries = Retries(used=used, replaced=replaced, waiting=dict(waiting), unspent=unspent)
    return candidate._replace(trials=trials, errored=errored), retries


def without_first_errors(reruns: list[Result], retries: int) -> list[Result]:
    """Leave out the first `retries` errors among a case's reruns. Any later one is a failure."""
    ignored = [index for index, rerun in enumerate(reruns) if rerun.get("error")][:retries]
    return [rerun for index, rerun in enumerate(reruns) if index not in ignored]


def count_used_reruns(verdict: Verdict) -> int:
    """Count the reruns' results that were used, for an errored trial or by a rule."""
    by_case = {case_id: case.reruns_used for case_id, case in verdict.rerun_critical.items()}
    if verdict.steady:
        for case_id, case in verdict.steady.failed.items():
            candidate_trials = len(verdict.comparison.candidate.trials[case_id])
            used = len(case.trials) - candidate_trials + case.ignored_errors
            by_case[case_id] = max(used, by_case.get(case_id, 0))
    return verdict.comparison.retries.used + sum(by_case.values())
