"""Reading promptfoo's JSON and JSON Lines."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from eval_report.base.errors import InputError, Locate, at_indexes, convert_rows
from eval_report.base.hashing import digest
from eval_report.base.lookup import not_among, peek
from eval_report.base.results import ReaderNotice, Result, Row, Shard, trial_number
from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_report.read.files.load import Document
from eval_report.read.files.reading import Reading, check_selection, selected
from eval_report.read.files.secrets import without_secrets
from eval_report.read.files.settings import whole_from
from eval_report.read.files.typed import (
    FLAG,
    INTEGER,
    LIST,
    OBJECT,
    STRING,
    optional_value,
    required_value,
)
from eval_report.read.tools.common import RUN_IS_UNFINISHED, add_scores, shard_of, tags_in

PROMPTFOO_POSITION = re.compile(r"Row #\d+")
PROMPTFOO_STOPPED = ("Evaluation exceeded max duration", "Aborted: ")
PROMPTFOO_STOPPING_STATUSES = (401, 403, 404, 501)

# Most graders flag their own failure. These are the ones that only the reason gives away.
PROMPTFOO_GRADER_FAILURES = (
    "API call error: ",
    "API error: ",
    "API response error: ",
    "Embedding not found",
    "Unknown error fetching ",
    "Invalid similarity score",
    "Could not perform remote grading",
    "Webhook error: ",
    "Scoring function error: ",
    "Assertion aggregation error: ",
)
PROMPTFOO_STOCK_REASONS = (None, "", "Assertion passed", "Grading passed", "All assertions passed")


def is_promptfoo(top: dict[str, Any]) -> bool:
    if "testCase" in top:
        return "testIdx" in top
    rows = peek(top, "results.results")
    if "evalId" in top and type(top.get("results")) is dict:
        return True
    return type(rows) is list and any(peek(row, "testIdx") is not None for row in rows[:1])


def read_promptfoo(document: Document, reading: Reading) -> Shard:
    """Its JSON, or its JSON Lines, which have the same rows and nothing else."""
    top, values = {}, document.values
    where: Locate = document.line
    if "testCase" not in document.top:
        top = document.only()
        values, where = (
            required_value(top, "results.results", LIST),
            document.items_at("results.results"),
        )
    inputs = [name.removeprefix("vars.") for name in reading.fields.get("input", [])]
    rows = convert_rows(
        partial(promptfoo_row, inputs, reading.fields.get("ignore", [])), values, where
    )
    group_promptfoo_repeats(rows, values)
    if document.source.role != "rerun":
        check_promptfoo_is_whole(top, rows, inputs)

    selection = reading.selection(document.source.role)
    if selection:
        providers, prompts = ([row.variant[part] for row in rows] for part in (0, 1))
        check_selection(selection, ["provider", "prompt"])
        kept = selected({"provider": providers, "prompt": prompts}, selection)
        rows, values = [rows[index] for index in kept], [values[index] for index in kept]
        where = at_indexes(where, kept)
    providers = sorted({row.variant[0] for row in rows})
    return shard_of(
        document,
        rows,
        where,
        pass_flag=["success"],
        metadata={"providers": providers} if top else None,
        setup=promptfoo_setup(top, rows, values),
        selection=selection,
        notices=promptfoo_file_notices(rows),
    )


def promptfoo_row(inputs: list[str], ignored: list[str], row: Any) -> Row:
    """`inputs` names the vars that make a case what it is; by default, all of them do."""
    passed, test = required_value(row, "success", FLAG), optional_value(row, "testCase", OBJECT, {})
    variables = optional_value(test, "vars", OBJECT) or optional_value(row, "vars", OBJECT, {})
    question = {name: variables[name] for name in inputs if name in variables}
    question = question if inputs else variables
    assertions, options = (
        optional_value(test, "assert", LIST, []),
        optional_value(test, "options", OBJECT, {}),
    )
    checks = [sorted(map(digest, assertions)), test.get("threshold")]
    rank = None
    if options.get("provider") or options.get("rubricPrompt"):
        rank = digest(question, *checks)
        checks = promptfoo_judge_checks(test, assertions, options)
    grounds = promptfoo_grounds(test, variables, [*question, *ignored])
    if grounds:
        rank, checks = rank or digest(question, *checks), [*checks, grounds]

    result = promptfoo_result(row, passed, test)
    result["fingerprint"] = digest(question, *checks)
    name = as_text(test.get("description") or "").strip()
    is_position = PROMPTFOO_POSITION.fullmatch(name)
    provider = peek(row, "provider.label") or peek(row, "provider.id") or ""
    expected = [f"{peek(a, 'type')} {as_text(peek(a, 'value', ''))}" for a in assertions]
    prompt = variables or peek(row, "prompt.raw")
    return Row(
        result=result,
        name=None if is_position else name,
        input=question,
        expected="\n".join(expected) or None,
        checks=checks,
        tags=tags_in(test.get("metadata")),
        prompt=next(iter(variables.values())) if len(variables) == 1 else prompt,
        position=(
            required_value(row, "testIdx", INTEGER),
            optional_value(row, "promptIdx", INTEGER, 0),
        ),
        variant=(as_text(provider), as_text(peek(row, "prompt.label") or "")),
        planned_trials=whole_from(1)(options.get("repeat")),
        former={"name": name} if is_position else None,
        rank=rank,
    )


def promptfoo_judge_checks(test: Any, assertions: list[Any], options: Any) -> list[Any]:
    """The checks of a test that chooses its judge or its rubric, which are then part of it."""
    rubric = options.get("rubricPrompt")
    # While grading, promptfoo copies the rubric into an assertion that has no value.
    plain = [
        {key: value for key, value in assertion.items() if (key, value) != ("value", rubric)}
        for assertion in assertions
        if type(assertion) is dict
    ]
    judge = peek(options, "provider.id") or options.get("provider")
    return [sorted(map(digest, plain)), test.get("threshold"), judge, rubric]


def promptfoo_grounds(test: Any, variables: Any, settled: list[str]) -> dict[str, Any]:
    """What else a test is graded by: its scoring, and the other vars that its assertions quote."""
    grounds = {path: peek(test, path) for path in ("assertScoringFunction", "options.factuality")}
    for name in not_among(variables, settled):
        if re.search(rf"\{{[{{%][^}}]*\b{re.escape(name)}\b", as_text(test.get("assert"))):
            grounds[name] = variables[name]
    return {name: value for name, value in grounds.items() if value is not None}


def promptfoo_result(row: Any, passed: bool, test: Any) -> Result:
    """The verdict, in which a provider's failure or a judge's is an error, and the scores."""
    components = optional_value(row, "gradingResult.componentResults", LIST, [])
    call_error = promptfoo_call_error(row)
    error = call_error or promptfoo_grader_error(row, passed, components)
    reason = optional_value(row, "gradingResult.reason", STRING)
    if passed:  # the overall reason then says nothing, and a judge's own is in its component
        given = [peek(component, "reason") for component in components]
        reasons = [as_text(text) for text in given if text not in PROMPTFOO_STOCK_REASONS]
        reason = "\n".join(dict.fromkeys(reasons)) or reason
    result = Result(
        passed=passed and not error,
        output=peek(row, "response.output"),
        reason=reason,
        error=error,
        trial=optional_value(row, "repeatIndex", INTEGER, 0),
    )
    if peek(row, "response.cached") is True or test.get("providerOutput"):
        result["cached"] = True

    scores = {}
    if not call_error:
        scores = {"score": row.get("score"), **optional_value(row, "namedScores", OBJECT, {})}
    for component in filter(promptfoo_grader_failed, components):  # its 0 was not measured
        scores.pop("score", None)
        scores.pop(as_text(peek(component, "assertion.metric")), None)
    add_scores(result, scores | {"latency_ms": row.get("latencyMs"), "cost": row.get("cost")})
    return result


def promptfoo_call_error(row: Any) -> str | None:
    """Why there is no answer to grade. A row which shows that the whole run stopped is refused."""
    # `error` is filled for an ordinary failed assertion too. Older versions have no failureReason.
    if "failureReason" in row:
        errored = row["failureReason"] == 2
    else:
        errored = row.get("error") and not row.get("gradingResult")
    if errored or not row["success"]:
        errored = errored or peek(row, "response.error")
        status = peek(row, "response.metadata.http.status")
        if status in PROMPTFOO_STOPPING_STATUSES:
            raise InputError(RUN_IS_UNFINISHED(sign=f"HTTP {status}"))
    if not errored:
        return None
    error = as_text(row.get("error") or peek(row, "response.error") or "error")
    if error.startswith(PROMPTFOO_STOPPED):
        raise InputError(RUN_IS_UNFINISHED(sign=error))
    return error


def promptfoo_grader_error(row: Any, passed: bool, components: list[Any]) -> str | None:
    """Why the answer was not graded. A failure that promptfoo itself passed over is no error."""
    for component in components:
        if peek(component, "metadata.gradingError"):  # a red team's grader, which then passes it
            return as_text(component["metadata"]["gradingError"])
    if passed:
        return None
    for part in chain(failed_components(components), [row.get("gradingResult")]):
        if promptfoo_grader_failed(part):
            return as_text(part.get("reason") or "graderError")
    return None


def failed_components(components: list[Any]) -> Iterator[Any]:
    """The assertions that failed, at any depth, but not those in a set that passed all the same."""
    excused: list[Any] = []  # a set's members are listed a second time, beside it
    for component in components:
        members = optional_value(component, "componentResults", LIST, [])
        if peek(component, "pass"):
            excused += members
        elif component not in excused:
            yield component
            yield from failed_components(members)


def promptfoo_grader_failed(component: Any) -> bool:
    reason = peek(component, "reason")
    if type(reason) is str and reason.startswith(PROMPTFOO_GRADER_FAILURES):
        return True
    return peek(component, "metadata.graderError") is True


def group_promptfoo_repeats(rows: list[Row], values: list[Any]) -> None:
    """Give the repeats of a test one position, though each has a testIdx of its own."""
    first: dict[str, int] = {}
    groups = [as_text(value.get("repeatGroupId") or "") for value in values]
    for row, group in zip(rows, groups, strict=True):
        if group:
            first[group] = min(first.get(group, row.position[0]), row.position[0])
    for row, group in zip(rows, groups, strict=True):
        test, column = row.position
        row.position = (first[group] if group else test - trial_number(row.result), column)


def check_promptfoo_is_whole(top: Any, rows: list[Row], inputs: list[str]) -> None:
    """Refuse a run with fewer tests than its config, and an input that names no var of it."""
    tests = peek(top, "config.tests")
    ran = len({row.position[0] for row in rows})
    if type(tests) is list and ran < len(tests) and not peek(top, "runtimeOptions.filterRange"):
        raise InputError(PROMPTFOO_RUN_IS_SHORT(n=ran, planned=len(tests)))
    for name in inputs:
        if rows and not any(name in row.input for row in rows):
            raise InputError(PROMPTFOO_HAS_NO_SUCH_VAR(name=name))


PROMPTFOO_RUN_IS_SHORT = Text(
    en="The run did not finish, or was filtered: it has {n} of the {planned} tests in its "
    "config.\n"
    "Run it again, to the end. For a run filtered on purpose, pass its JSON Lines: "
    "`-o run.jsonl`.",
    zh="这次运行没有跑完，或经过了筛选：配置里有 {planned} 个测试，结果只有 {n} 个。\n"
    "请重新完整运行；如果是有意筛选，请改传 JSON Lines：`-o run.jsonl`。",
)
PROMPTFOO_HAS_NO_SUCH_VAR = Text(
    en="`input` names the var {name}, which no test has.\nCheck its spelling.",
    zh="`input` 指定了变量 {name}，但没有任何测试包含它。\n请检查拼写。",
)


def promptfoo_setup(top: Any, rows: list[Row], values: list[Any]) -> dict[str, Any]:
    """The models, prompts and parameters of these rows, as far as the file has them."""
    examples = dict(zip((row.variant for row in rows), values, strict=True))
    labels = sorted({prompt for _, prompt in examples})
    templates = {
        as_text(peek(prompt, "label")): peek(prompt, "raw")
        for prompt in optional_value(top, "results.prompts", LIST, [])
    }
    models = sorted({as_text(peek(value, "provider.id", "")) for value in examples.values()})
    providers = peek(top, "config.providers")
    parameters = [peek(value, "prompt.config") for value in examples.values()]
    in_use = [provider for provider, _ in examples]
    for own in providers if type(providers) is list else ():
        if (peek(own, "label") or peek(own, "id")) in in_use or peek(own, "id") in models:
            parameters.append(peek(own, "config"))
    return {
        "model": "\n".join(models),
        "prompt": "\n".join(as_text(templates.get(name) or name) for name in labels),
        "parameters": "\n".join(as_text(without_secrets(own)) for own in parameters if own),
    }


def promptfoo_file_notices(rows: list[Row]) -> list[ReaderNotice]:
    """promptfoo keeps the address of a file:// var or assertion, and not what the file held."""
    names = set()
    for row in rows:
        for name, value in row.input.items():
            if type(value) is str and value.startswith("file://"):
                names.add(name)
        if row.expected and " file://" in row.expected:
            names.add("assert")
    if not names:
        return []
    return [ReaderNotice("file_vars", "names", sorted(names), FILE_VARS_ARE_NOT_COMPARED)]


FILE_VARS_ARE_NOT_COMPARED = Text(
    en="The content of `file://` vars and assertions is not compared, so an edit to such a file "
    "goes unseen: {items}.",
    zh="`file://` 变量和断言的内容不参与比较，对这些文件的修改无法发现：{items}。",
)
