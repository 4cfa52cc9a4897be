"""Reading promptfoo's JSON and JSON Lines."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from eval_report.base.errors import InputError, Locate, at_indexes, convert_rows
from eval_report.base.hashing import digest
from eval_report.base.lookup import not_among, peek
from eval_report.base.results import (
    Origin,
    ReaderNotice,
    Result,
    Row,
    Scoring,
    Shard,
    Shown,
    trial_number,
)
from eval_report.base.sentences import Text
from eval_report.base.text import as_text
from eval_report.read.files.load import Document
from eval_report.read.files.reading import Reading, check_selection, selected
from eval_report.read.files.secrets import without_secrets
from eval_report.read.files.settings import integer_reader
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
from eval_report.read.tools.promptfoo_judge import promptfoo_judge_prompts

PROMPTFOO_POSITION = re.compile(r"Row #\d+")  # the description that it gives a test from a CSV file
PROMPTFOO_ERROR_REASON = 2  # `failureReason` is 0 for a pass, 1 for a failed assertion
# The errors and the HTTP statuses after which promptfoo abandons the rest of a run.
PROMPTFOO_STOPPED = ("Evaluation exceeded max duration", "Aborted: ")
PROMPTFOO_STOPPING_STATUSES = (401, 403, 404, 501)

# Most graders set `graderError` when they fail. The others only start their reason like this.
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
    if "testCase" in top:  # the first row of JSON Lines
        return "testIdx" in top
    if "evalId" in top and type(top.get("results")) is dict:
        return True
    rows = peek(top, "results.results")
    return type(rows) is list and bool(rows) and peek(rows[0], "testIdx") is not None


def read_promptfoo(document: Document, reading: Reading) -> Shard:
    """Read promptfoo's JSON, or its JSON Lines, which have the same rows but no config."""
    top, values = {}, document.values
    where: Locate = document.line
    if "testCase" not in document.top:
        top = document.only()
        values = required_value(top, "results.results", LIST)
        where = document.items_at("results.results")
    inputs = [name.removeprefix("vars.") for name in reading.fields.get("input", [])]
    ignored = reading.fields.get("ignore", [])
    folder = optional_value(top, "config.basePath", STRING, "")
    rows = convert_rows(partial(portable_promptfoo_row, folder, inputs, ignored), values, where)
    group_promptfoo_repeats(rows, values)
    if document.source.role != "rerun":
        check_promptfoo_is_whole(top, rows, inputs)

    selection = reading.selection(document.source.role)
    if selection:
        providers = [row.variant[0] for row in rows]
        prompts = [row.variant[1] for row in rows]
        check_selection(selection, ["provider", "prompt"])
        kept = selected({"provider": providers, "prompt": prompts}, selection)
        rows, values = [rows[index] for index in kept], [values[index] for index in kept]
        where = at_indexes(where, kept)
    providers = sorted({row.variant[0] for row in rows})
    return shard_of(
        document,
        rows,
        where,
        origin=Origin(selection=selection),
        scoring=Scoring(pass_fields=["success"]),
        shown=Shown(
            metadata={"providers": providers} if top else None,
            setup=promptfoo_setup(top, rows, values),
            notices=promptfoo_file_notices(rows),
        ),
    )


def portable_promptfoo_row(folder: str, inputs: list[str], ignored: list[str], row: Any) -> Row:
    """Convert one result, with each `file://` var as a path from the config's folder.

    promptfoo writes the whole path, which would make each checkout's tests other cases.
    """
    as_written = promptfoo_row(inputs, ignored, row)
    variables = peek(row, "testCase.vars") or {}
    relative = {name: relative_file_var(value, folder) for name, value in variables.items()}
    if relative == variables:
        return as_written
    test = row["testCase"] | {"vars": relative}
    portable = promptfoo_row(inputs, ignored, row | {"testCase": test})
    portable.former = {"input": as_written.input} | (as_written.former or {})
    portable.rank = as_written.rank or as_written.result["fingerprint"]
    return portable


def relative_file_var(value: Any, folder: str) -> Any:
    """Make a var's `file://` path relative, whichever system wrote it. Keep any other value."""
    if not (folder and type(value) is str and re.match(r"file://(/|[A-Za-z]:)", value)):
        return value
    path, start = ("/" + text.replace("\\", "/") for text in (value[len("file://") :], folder))
    return f"file://{posixpath.relpath(path, start)}"


def promptfoo_row(inputs: list[str], ignored: list[str], row: Any) -> Row:
    """Convert one result.

    `inputs` names the vars that identify a case; if it is empty, all of them do. Any other var
    counts towards the fingerprint if an assertion uses it, unless it is in `ignored`.
    """
    passed = required_value(row, "success", FLAG)
    test = optional_value(row, "testCase", OBJECT, {})
    variables = optional_value(test, "vars", OBJECT) or optional_value(row, "vars", OBJECT, {})
    question = variables
    if inputs:
        question = {name: variables[name] for name in inputs if name in variables}
    assertions = optional_value(test, "assert", LIST, [])
    options = optional_value(test, "options", OBJECT, {})
    criteria = promptfoo_other_criteria(test, variables, [*question, *ignored])
    checks, rank = promptfoo_checks(test, question, assertions, options, criteria)

    result = promptfoo_result(row, passed, test)
    result["fingerprint"] = digest(question, *checks)
    name = as_text(test.get("description") or "").strip()
    is_position = PROMPTFOO_POSITION.fullmatch(name)
    provider = peek(row, "provider.label") or peek(row, "provider.id") or ""
    expected = [f"{peek(item, 'type')} {as_text(peek(item, 'value', ''))}" for item in assertions]
    if len(variables) == 1:
        (prompt,) = variables.values()
    else:
        prompt = variables or peek(row, "prompt.raw")
    return Row(
        result=result,
        name=None if is_position else name,
        input=question,
        expected="\n".join(expected) or None,
        checks=checks,
        judge_prompts=promptfoo_judge_prompts(row, test, variables),
        tags=tags_in(test.get("metadata")),
        prompt=prompt,
        position=(
            required_value(row, "testIdx", INTEGER),
            optional_value(row, "promptIdx", INTEGER, 0),
        ),
        variant=(as_text(provider), as_text(peek(row, "prompt.label") or "")),
        planned_trials=integer_reader(1)(options.get("repeat")),
        former={"name": name} if is_position else None,
        rank=rank,
    )


def promptfoo_checks(
    test: Any, question: Any, assertions: list[Any], options: Any, criteria: dict[str, Any]
) -> tuple[list[Any], str | None]:
    """Return everything by which a test is graded, for its fingerprint, and the test's rank.

    Older releases fingerprinted only the question, the assertions and the threshold. If more than
    that counts for this test, the rank is their fingerprint. Otherwise it is None.
    """
    basic = [sorted(map(digest, assertions)), test.get("threshold")]
    sets_judge = options.get("provider") or options.get("rubricPrompt")
    if not (sets_judge or criteria):
        return basic, None
    checks = promptfoo_judge_checks(test, assertions, options) if sets_judge else basic
    if criteria:
        checks = [*checks, criteria]
    return checks, digest(question, *basic)


def promptfoo_judge_checks(test: Any, assertions: list[Any], options: Any) -> list[Any]:
    """Return the checks of a test that sets its own judge or rubric, including those two."""
    rubric = options.get("rubricPrompt")
    # While grading, promptfoo copies the rubric into an assertion that has no value.
    plain = [
        {key: value for key, value in assertion.items() if (key, value) != ("value", rubric)}
        for assertion in assertions
        if type(assertion) is dict
    ]
    judge_model = peek(options, "provider.id") or options.get("provider")
    return [sorted(map(digest, plain)), test.get("threshold"), judge_model, rubric]


def promptfoo_other_criteria(test: Any, variables: Any, excluded: list[str]) -> dict[str, Any]:
    """Return a test's scoring settings, and the vars that its assertions' templates use."""
    criteria = {path: peek(test, path) for path in ("assertScoringFunction", "options.factuality")}
    for name in not_among(variables, excluded):
        # Look for the name inside {{ ... }} or {% ... %}.
        if re.search(rf"\{{[{{%][^}}]*\b{re.escape(name)}\b", as_text(test.get("assert"))):
            criteria[name] = variables[name]
    return {name: value for name, value in criteria.items() if value is not None}


def promptfoo_result(row: Any, passed: bool, test: Any) -> Result:
    """Return a row's result and scores. A failure of the provider or a judge is an error."""
    components = optional_value(row, "gradingResult.componentResults", LIST, [])
    call_error = promptfoo_call_error(row)
    error = call_error or promptfoo_grader_error(row, passed, components)
    reason = optional_value(row, "gradingResult.reason", STRING)
    if passed:  # the overall reason is then a stock phrase, so use the assertions' reasons
        given = [peek(component, "reason") for component in components]
        explanations = [as_text(text) for text in given if text not in PROMPTFOO_STOCK_REASONS]
        reason = "\n".join(dict.fromkeys(explanations)) or reason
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
    for component in components:
        if promptfoo_grader_failed(component):  # promptfoo then writes a 0 that nobody measured
            scores.pop("score", None)
            scores.pop(as_text(peek(component, "assertion.metric")), None)
    add_scores(result, scores | {"latency_ms": row.get("latencyMs"), "cost": row.get("cost")})
    return result


def promptfoo_call_error(row: Any) -> str | None:
    """Return the provider's error, or None. Refuse a row that shows the whole run stopped."""
    # `error` is filled for an ordinary failed assertion too. Older versions have no failureReason.
    if "failureReason" in row:
        errored = row["failureReason"] == PROMPTFOO_ERROR_REASON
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
    """Return why the answer could not be graded, or None.

    A grader's failure is not an error if the test, or the assertion set that holds it, passed
    anyway.
    """
    for component in components:
        if peek(component, "metadata.gradingError"):  # a red-team grader failed, yet wrote a pass
            return as_text(component["metadata"]["gradingError"])
    if passed:
        return None
    for part in chain(failed_components(components), [row.get("gradingResult")]):
        if promptfoo_grader_failed(part):
            return as_text(part.get("reason") or "graderError")
    return None


def failed_components(components: list[Any]) -> Iterator[Any]:
    """Yield the failed assertions at any depth, except those in an assertion set that passed."""
    in_passed_sets: list[Any] = []  # promptfoo lists a set's members again, right after the set
    for component in components:
        members = optional_value(component, "componentResults", LIST, [])
        if peek(component, "pass"):
            in_passed_sets += members
        elif component not in in_passed_sets:
            yield component
            yield from failed_components(members)


def promptfoo_grader_failed(component: Any) -> bool:
    """Return whether an assertion's result reports a failure of its grader."""
    reason = peek(component, "reason")
    if type(reason) is str and reason.startswith(PROMPTFOO_GRADER_FAILURES):
        return True
    return peek(component, "metadata.graderError") is True


def group_promptfoo_repeats(rows: list[Row], values: list[Any]) -> None:
    """Give all trials of a test the same position, though each has its own `testIdx`.

    That position is the first repeat's. It is found by `repeatGroupId` or, in a file without one,
    by subtracting the trial number.
    """
    first: dict[str, int] = {}
    groups = [as_text(value.get("repeatGroupId") or "") for value in values]
    for row, group in zip(rows, groups, strict=True):
        if group:
            first[group] = min(first.get(group, row.position[0]), row.position[0])
    for row, group in zip(rows, groups, strict=True):
        test_index, prompt_index = row.position
        first_index = first[group] if group else test_index - trial_number(row.result)
        row.position = (first_index, prompt_index)


def check_promptfoo_is_whole(top: Any, rows: list[Row], inputs: list[str]) -> None:
    """Refuse a run with fewer tests than its config lists, or an `input` that no test has."""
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
    """Return the models, prompts and parameters of these rows, for the report to show."""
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
    if type(providers) is list:
        for provider in providers:
            provider_id = peek(provider, "id")
            if (peek(provider, "label") or provider_id) in in_use or provider_id in models:
                parameters.append(peek(provider, "config"))
    return {
        "model": "\n".join(models),
        "prompt": "\n".join(as_text(templates.get(name) or name) for name in labels),
        "parameters": "\n".join(as_text(without_secrets(item)) for item in parameters if item),
    }


def promptfoo_file_notices(rows: list[Row]) -> list[ReaderNotice]:
    """Return a notice if tests use file:// values, since the results lack those files' content."""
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
