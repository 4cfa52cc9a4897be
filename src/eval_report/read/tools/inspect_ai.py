"""Reading the logs of Inspect AI."""

import json
import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from eval_report.base.errors import InputError, Locate, Where, convert_rows
from eval_report.base.hashing import digest
from eval_report.base.lookup import not_among, peek
from eval_report.base.results import Origin, ReaderNotice, Result, Row, Shard, Shown
from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_report.read.files.archive import Archive
from eval_report.read.files.load import Document, NonFinite, parse_json
from eval_report.read.files.reading import Reading
from eval_report.read.files.typed import (
    INTEGER,
    LIST,
    NAME,
    OBJECT,
    STRING,
    optional_value,
    required_value,
)
from eval_report.read.tools.common import (
    FILE_HAS_ONLY_TOTALS,
    RUN_IS_UNFINISHED,
    add_scores,
    latency,
    lines_of,
    shard_of,
    tags_in,
)

# C, P, I and N are Inspect's grades: correct, partial, incorrect and no answer.
INSPECT_VALUES = {"C": 1, "P": 0.5, "I": 0, "N": 0, "YES": 1, "NO": 0, "TRUE": 1, "FALSE": 0}
INSPECT_NOT_GRADED = ("grader_failed", "scoring_failed", "timeout", "excluded")
# The built-in scorers that never ask a judge.
INSPECT_PLAIN_SCORERS = ("answer", "choice", "exact", "f1", "includes", "match", "math", "pattern")


def is_inspect_archive(archive: Archive) -> bool:
    return "header.json" in archive.members or "_journal/start.json" in archive.members


def read_inspect_archive(document: Document, _: Reading) -> Shard:
    """Read an .eval log, a zip file with one member for the header and one for each sample."""
    archive, file = document.top, document.source.path

    def member(name: str) -> Any:
        return parse_json(document.source, archive.read(name).strip() or b"null").only()

    if "header.json" not in archive.members:
        raise InputError(RUN_IS_UNFINISHED(sign='status = "started"'))
    names = sorted(name for name in archive.members if re.fullmatch(r"(?s)samples/.*\.json", name))
    return inspect_shard(
        document,
        member("header.json"),
        map(member, names),
        lambda index: Where(file=file, path=names[index]),
    )


def is_inspect_json(top: dict[str, Any]) -> bool:
    return peek(top, "eval.task") is not None and "status" in top


def read_inspect_json(document: Document, _: Reading) -> Shard:
    top = document.only()
    samples = optional_value(top, "samples", LIST, [])
    return inspect_shard(document, top, samples, document.items_at("samples"))


def inspect_shard(document: Document, top: Any, samples: Iterable[Any], where: Locate) -> Shard:
    """Build the shard of a log in either format, from its header and its samples."""
    status = required_value(top, "status", STRING)
    if status != "success":
        raise InputError(RUN_IS_UNFINISHED(sign=f'status = "{status}"'))
    task = optional_value(top, "eval.task", STRING, "")
    rows = convert_rows(partial(inspect_row, task), samples, where)
    check_inspect_is_whole(top, len(rows))

    sample_ids = {str(row.name) for row in rows}
    if inspect_ids_are_positions(top, sample_ids):
        for row in rows:
            row.name = None

    shard = shard_of(
        document,
        rows,
        where,
        origin=Origin(run=optional_value(top, "eval.model", STRING)),
        shown=Shown(metadata={"task": task}, setup=inspect_setup(top)),
    )
    if document.source.role != "rerun":
        shard.origin.sample_filter = inspect_sample_filter(top)
    # If a scorer gives a dict of values, an unscored sample has a single NaN under the scorer's
    # name. That name is not a score.
    dict_scorers = {name.partition(".")[0] for name in shard.scoring.names if "." in name}
    shard.scoring.names = not_among(shard.scoring.names, dict_scorers)
    shard.scoring.default = inspect_main_score(top, shard.scoring.names)
    graders = inspect_graders(top)
    shard.scoring.graders = {
        name: graders.get(name) or graders.get(name.partition(".")[0], "")
        for name in shard.scoring.names
    }
    reducers = [
        as_text(name) for name in optional_value(top, "eval.config.epochs_reducer", LIST, [])
    ]
    has_epochs = len(rows) > len(sample_ids)
    if has_epochs and not_among(reducers, ["mean"]):
        shard.shown.notices.append(
            ReaderNotice("epoch_reducer", "names", reducers, EPOCHS_ARE_AVERAGED)
        )
    return shard


EPOCHS_ARE_AVERAGED = Text(
    en="The gate takes the mean of a sample's epochs, so its totals differ from those of the "
    "task's reducer: {items}.",
    zh="门禁对同一样本的各个 epoch 取均值，因此汇总结果会与任务所用的 reducer 不同：{items}。",
)


def inspect_sample_filter(top: Any) -> str | None:
    """Return the option by which only some of the dataset's samples were run, or None."""
    limit = peek(top, "eval.config.limit")
    if limit:
        return f"--limit {as_text(limit)}"
    return "--sample-id" if peek(top, "eval.config.sample_id") else None


def inspect_ids_are_positions(top: Any, sample_ids: set[str]) -> bool:
    """Return whether every sample's ID is a number from 1 to the size of the dataset.

    Inspect numbers a dataset that has no IDs, and does not record that it did. A log may hold only
    a part of the dataset.
    """
    size = max(len(sample_ids), optional_value(top, "eval.dataset.samples", INTEGER, 0))
    return all(re.fullmatch(r"[1-9][0-9]{0,8}", name) and int(name) <= size for name in sample_ids)


def inspect_main_score(top: Any, score_names: list[str]) -> str | None:
    """Return the log's headline score, or else its first score."""
    scorer, score = peek(top, "results.headline.scorer"), peek(top, "results.headline.score")
    for headline in (f"{scorer}.{score}", str(scorer)):
        if headline in score_names:
            return headline
    return score_names[0] if score_names else None


def check_inspect_is_whole(top: Any, count: int) -> None:
    """Refuse a log that was invalidated or lacks samples, even though its status is success."""
    if top.get("invalidated") is True:
        raise InputError(RUN_IS_UNFINISHED(sign="invalidated = true"))
    if not count:
        raise InputError(FILE_HAS_ONLY_TOTALS(instead="inspect eval --log-samples"))
    if peek(top, "results.early_stopping.early_stops"):
        raise InputError(INSPECT_STOPPED_EARLY())
    samples = len(optional_value(top, "eval.dataset.sample_ids", LIST, []))
    epochs = optional_value(top, "eval.config.epochs", INTEGER, 1)
    planned = max(samples * epochs, optional_value(top, "results.total_samples", INTEGER, 0))
    if count < planned:
        raise InputError(RUN_IS_UNFINISHED(sign=FEWER_THAN_PLANNED(n=count, planned=planned)))


INSPECT_STOPPED_EARLY = Text(
    en="The run did not finish: early stopping left some samples out.\n"
    "Run the task without `early_stopping`.",
    zh="这次运行没有跑完：提前停止略过了部分样本。\n请去掉 `early_stopping` 后重新运行。",
)
FEWER_THAN_PLANNED = Text(
    en="it has {n} of {planned} planned results",
    zh="计划 {planned} 条结果，实际只有 {n} 条",
)


def inspect_graders(top: Any) -> dict[str, str]:
    """Return each scorer's settings as JSON, by the key under which its scores are logged.

    Inspect logs the second use of a scorer x under x1, the third under x2, and so on.
    """
    graders: dict[str, str] = {}
    for scorer in optional_value(top, "eval.scorers", LIST, []):
        name, options = as_text(peek(scorer, "name")), peek(scorer, "options") or {}
        stem = key = as_text(peek(scorer, "score_name") or name.rpartition("/")[2])
        uses = 0
        while key in graders:
            uses += 1
            key = f"{stem}{uses}"
        settings = [name, options]
        role = peek(options, "model_role") or "grader"
        judge_model = peek(top, f"eval.model_roles.{role}")
        may_use_judge = name.rpartition("/")[2] not in INSPECT_PLAIN_SCORERS
        if judge_model and may_use_judge and not peek(options, "model"):
            settings.append(peek(judge_model, "model") or judge_model)
        graders[key] = json.dumps(settings, sort_keys=True)
    return graders


def inspect_setup(top: Any) -> dict[str, Any]:
    """Return the model, the prompt and the parameters, for the report to show."""
    steps = optional_value(top, "plan.steps", LIST, [])
    return {
        "model": peek(top, "eval.model"),
        "prompt": lines_of((peek(step, "solver"), peek(step, "params")) for step in steps),
        "parameters": peek(top, "eval.model_generate_config"),
        "task_args": peek(top, "eval.task_args"),
    }


def inspect_row(task: str, sample: Any) -> Row:
    """Convert one epoch of one sample."""
    name, question = str(required_value(sample, "id", NAME)), sample.get("input")
    if type(question) is list:  # keep only role and content, since a message's `id` is random
        turns = (f"{peek(turn, 'role')}: {as_text(peek(turn, 'content'))}" for turn in question)
        question = "\n".join(turns)
    choices, target = sample.get("choices"), sample.get("target")
    checks = unshuffled_choices(choices, target)
    scores = optional_value(sample, "scores", OBJECT, {})
    replies = optional_value(sample, "output.choices", LIST) or [None]

    result = Result(
        output=peek(sample, "output.completion") or peek(replies[0], "message.content"),
        reason=lines_of((key, peek(score, "explanation")) for key, score in scores.items()),
        error=inspect_error(sample),
        trial=optional_value(sample, "epoch", INTEGER),
        fingerprint=digest(question, *checks),
    )
    if inspect_reply_was_cached(sample):
        result["cached"] = True
    written = inspect_scores(scores)
    add_scores(result, written | latency(sample.get("total_time")))
    return Row(
        result=result,
        name=name,
        input=question,
        expected=target,
        checks=checks,
        tags=tags_in(sample.get("metadata")),
        written_scores=written,
        position=(name,),
        variant=(task,),
        rank=digest(question, choices, target) if choices else None,
    )


def unshuffled_choices(choices: Any, target: Any) -> tuple[Any, Any]:
    """Return the choices and the target in a form that does not depend on the choices' order.

    The choices are sorted. A target that names choices by letter is replaced by their texts.
    """
    if not choices or type(choices) is not list:
        return choices, target
    written = " ".join(map(as_text, target)) if type(target) is list else as_text(target)
    indexes = []
    for token in written.upper().replace(",", " ").split():
        if token.isdecimal() and len(token) < 6:  # the choices after Z are numbered from 1
            indexes.append(25 + int(token))
        else:
            indexes += [ord(letter) - ord("A") for letter in token]
    texts = list(map(as_text, choices))
    if indexes and all(0 <= index < len(texts) for index in indexes):
        target = sorted(texts[index] for index in indexes)
    return sorted(texts), target


def inspect_scores(scores: dict[str, Any]) -> dict[str, Any]:
    """Return a sample's score values by name, with letter grades converted to numbers.

    A scorer that says it could not grade has no value, whatever it logged. A dict of values gives
    one score for each key, named "scorer.key".
    """
    written: dict[str, Any] = {}
    for scorer, score in scores.items():
        value = peek(score, "value")
        explanation = as_text(peek(score, "explanation") or "")
        not_graded = peek(score, "reason") in INSPECT_NOT_GRADED
        if not_graded or explanation.startswith("Grade not found in model output"):
            value = value if isinstance(value, NonFinite) else None
        parts = {scorer: value}
        if type(value) is dict:
            parts = {f"{scorer}.{key}": part for key, part in value.items()}
        for name, part in parts.items():
            written[name] = INSPECT_VALUES.get(part.upper(), part) if type(part) is str else part
    return written


def inspect_error(sample: Any) -> str | None:
    """Return why a sample could not be run, or None. Refuse a sample that was invalidated."""
    if sample.get("error"):
        return as_text(peek(sample, "error.message") or sample["error"])
    if sample.get("invalidation"):
        raise InputError(RUN_IS_UNFINISHED(sign="invalidation"))
    if peek(sample, "limit.type") == "operator":  # stopped by hand, not by a limit of the task
        return "limit: operator"
    return None


def inspect_reply_was_cached(sample: Any) -> bool:
    """Return whether any model call before scoring was answered from Inspect's cache."""
    for event in optional_value(sample, "events", LIST, []):
        if peek(event, "type") in ("scorers", "scorer"):
            break
        if peek(event, "event") == "model" and event.get("cache") == "read":
            return True
    return False
