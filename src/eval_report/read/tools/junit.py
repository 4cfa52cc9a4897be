"""Reading JUnit XML."""

import re
from collections import defaultdict
from typing import Any

from eval_report.base.errors import InputError, at_indexes, convert_rows
from eval_report.base.numbers import parse_number
from eval_report.base.results import ReaderNotice, Result, Row, Scoring, Shard, Shown
from eval_report.base.sentences import Text
from eval_report.read.files.ids import fitting_id
from eval_report.read.files.load import Document
from eval_report.read.files.reading import Reading
from eval_report.read.tools.common import RUN_IS_UNFINISHED, TAG_KEYS, add_scores, latency, shard_of

JunitTest = tuple[Any, list[Any]]  # a <testcase>, and the <testsuite> elements around it

PYTEST_ESCAPE = re.compile(r"\\u([\da-f]{4})|\\U000([\da-f]{5})")  # in a parameter's name
PYTEST_CAPTURED = re.compile(r"(?m)^-+ Captured \w+ -+$")
PYTEST_POSITION = re.compile(r"\[[A-Za-z_]+0\]$")
PYTEST_STOPPED = ("collection failure", "internal error")
JUNIT_SUITE_FAILED = ("Test suite failed to run", "NonTestSuiteFailure")  # Jest, GoogleTest
CTEST_NOT_RUN = ("Unable to find executable", "Required Files Missing", "Fixture dependency failed")


def is_junit(root: Any) -> bool:
    """Recognise JUnit XML, and also promptfoo's XML, so that the reader can say what to pass."""
    return root.tag in ("testsuites", "testsuite", "promptfoo")


def read_junit(document: Document, reading: Reading) -> Shard:
    """Read a report. Tests that have the same name in the same suite are merged into one case."""
    root, where = document.top, document.items_at("testcase")
    found: list[JunitTest] = []
    find_testcases(root, [], found)
    if root.tag == "promptfoo" or is_promptfoo_junit(root, found):
        raise InputError(PROMPTFOO_XML_NAMES_POSITIONS())

    rows = convert_rows(junit_row, found, where)
    cases = indexes_by_name(rows)
    if len(cases) < len(rows) or reading.split_by:
        for name, indexes in cases.items():
            name_by_suite(name, [(rows[i], found[i][1]) for i in indexes], reading)
        cases = indexes_by_name(rows)

    notices = []
    repeated = [name for name, indexes in cases.items() if len(indexes) > 1]
    if repeated:
        notices.append(ReaderNotice("merged_rows", "ids", repeated, ROWS_WERE_MERGED))
    positional = [name for name in cases if name.endswith("0]") and PYTEST_POSITION.search(name)]
    if positional:
        notices.append(
            ReaderNotice("positional_names", "ids", positional, NAMES_LOOK_LIKE_POSITIONS)
        )
    kept = [deciding_row(indexes, rows) for indexes in cases.values()]
    return shard_of(
        document,
        [rows[index] for index in kept],
        at_indexes(where, kept),
        ids=list(map(fitting_id, cases)),
        scoring=Scoring(pass_fields=["<testcase>"]),
        shown=Shown(notices=notices),
    )


PROMPTFOO_XML_NAMES_POSITIONS = Text(
    en="This is promptfoo's XML export, which names cases by position.\n"
    "Pass its JSON: `promptfoo eval -o run.json`.",
    zh="这是 promptfoo 导出的 XML，其中的用例按位置命名，无法可靠配对。\n"
    "请改传 JSON：`promptfoo eval -o run.json`。",
)
ROWS_WERE_MERGED = Text(
    en="Tests that share a name were merged into one case, which passes only if all of them do, "
    "unless they are reruns of a failure: {items}.",
    zh="同名的测试已合并为一个用例，全部通过才算通过（失败后的重跑除外）：{items}。",
)
NAMES_LOOK_LIKE_POSITIONS = Text(
    en="These names look like positions, so reordering the tests would pair the wrong cases: "
    "{items}. Name them with pytest's `ids=`.",
    zh="这些名称像是按位置生成的，调整测试顺序会导致配对错误：{items}。请用 pytest 的 `ids=` "
    "为它们命名。",
)


def indexes_by_name(rows: list[Row]) -> dict[str, list[int]]:
    """Group the rows' indexes by name, in the order in which the names first appear."""
    indexes = defaultdict(list)
    for index, row in enumerate(rows):
        indexes[str(row.name)].append(index)
    return indexes


def name_by_suite(name: str, rows: list[tuple[Row, list[Any]]], reading: Reading) -> None:
    """Add the suite to the names of tests that have the same name in different suites.

    Suites are told apart by `name`, or else by `hostname`, where Playwright writes its project.
    `reading` remembers the choice, so that a rerun of only one suite gets the same IDs.
    """

    def suite_path(suites: list[Any], attribute: str) -> str:
        return "::".join(filter(None, (suite.get(attribute) for suite in suites)))

    for attribute in ("name", "hostname"):
        if len({suite_path(suites, attribute) for _, suites in rows}) > 1:
            reading.split_by.setdefault(name, attribute)
    if name not in reading.split_by:
        return
    ids = reading.split_ids.setdefault(name, [])
    for row, suites in rows:
        row.name = f"{name} | {suite_path(suites, reading.split_by[name])}"
        if row.name not in ids:
            ids.append(row.name)


def deciding_row(indexes: list[int], rows: list[Row]) -> int:
    """Return the index of the row that counts, among those of one case.

    If the first failed and the last passed, the test was rerun until it passed, and the last
    counts. Otherwise the worst does.
    """
    first, last = rows[indexes[0]].result, rows[indexes[-1]].result
    first_failed = not (first["passed"] or first.get("skipped"))
    if len(indexes) == 1 or (first_failed and last["passed"]):
        return indexes[-1]
    return max(reversed(indexes), key=lambda index: junit_severity(rows[index].result))


def is_promptfoo_junit(root: Any, found: list[JunitTest]) -> bool:
    """Return whether this is promptfoo's export, whose tests are "test 1", "test 2" and so on."""
    if not found or "promptfoo" not in root.get("name", "").lower():
        return False
    return all(re.match(r"test \d+(:|$)", element.get("name", "")) for element, _ in found)


def find_testcases(parent: Any, suites: list[Any], found: list[JunitTest]) -> None:
    """Append every <testcase> below `parent` to `found`, with the suites around it.

    Refuse a suite that failed outside its tests, or whose counts its tests do not bear out.
    """
    if parent.tag == "testsuite":
        suites = [*suites, parent]
    before = len(found)
    for child in parent:
        if child.tag == "testcase":
            found.append((child, suites))
        elif child.tag in ("error", "failure"):
            raise InputError(RUN_IS_UNFINISHED(sign=child.get("message") or f"<{child.tag}>"))
        else:
            find_testcases(child, suites, found)
    if len(found) == before:
        errors, failures, tests, skipped, disabled = (
            parse_number(parent.get(count)) or 0
            for count in ("errors", "failures", "tests", "skipped", "disabled")
        )
        if errors or failures or tests > skipped + disabled:
            raise InputError(SUITE_NEVER_RAN(name=parent.get("name") or f"<{parent.tag}>"))
    else:
        check_junit_counts(parent, [element for element, _ in found[before:]])


SUITE_NEVER_RAN = Text(
    en="The run did not finish: the test suite {name} counts errors or tests, but lists no case.\n"
    "Fix what kept it from running, and run it again.",
    zh="这次运行没有跑完：测试套件 {name} 记录了错误或测试数，却没有任何用例。\n"
    "请排除使它无法运行的故障后重新运行。",
)


def check_junit_counts(suite: Any, testcases: list[Any]) -> None:
    """Refuse a suite that counts more failures and errors, or more tests, than it lists.

    Counting fewer is ordinary, since a rerun test is listed again and counted once.
    """
    errors, failures, tests, skipped, disabled = (
        int(parse_number(suite.get(count)) or 0)
        for count in ("errors", "failures", "tests", "skipped", "disabled")
    )
    name = suite.get("name") or f"<{suite.tag}>"
    if errors or failures:
        shown = sum(map(junit_problem_count, testcases))
        if errors + failures > shown:
            raise InputError(SUITE_HIDES_FAILURES(name=name, n=errors + failures, shown=shown))
    # pytest counts every subtest, and lists only the test around them. It names its host, as do
    # most runners that write their report in one go, and so cannot lose a part of it.
    names_its_host = any(inner.get("hostname") for inner in suite.iter("testsuite"))
    if tests - skipped - disabled > len(testcases) and not names_its_host:
        raise InputError(SUITE_LACKS_TESTS(name=name, n=tests, shown=len(testcases)))


SUITE_HIDES_FAILURES = Text(
    en="The test suite {name} counts {n} failures and errors, but its tests show {shown}.\n"
    "Run it again, and check that each failed test gets a `<failure>` or an `<error>`.",
    zh="测试套件 {name} 记录了 {n} 次失败或出错，但其中的用例只显示了 {shown} 次。\n"
    "请重新运行，并确认每个未通过的用例都带有 `<failure>` 或 `<error>`。",
)
SUITE_LACKS_TESTS = Text(
    en="The run did not finish: the test suite {name} counts {n} tests, but lists {shown}.\n"
    "Run it again, to the end.",
    zh="这次运行没有跑完：测试套件 {name} 记录了 {n} 个测试，却只列出 {shown} 个。\n"
    "请重新完整运行一遍。",
)


def junit_problem_count(testcase: Any) -> int:
    """Count a test's failures and errors, including those that Surefire keeps of its reruns."""
    count: int = sum(child.tag.lower().endswith(("failure", "error")) for child in testcase)
    if count:
        return count
    result = junit_result(testcase)  # some runners write only a `status`
    return int(not (result["passed"] or result.get("skipped")))


def junit_severity(result: Result) -> tuple[bool, bool, bool]:
    """Return a sort key by which a failure is worst, then an error, then a skip, then a pass."""
    return not result["passed"], not result.get("skipped"), not result["error"]


def junit_row(test: JunitTest) -> Row:
    """Convert one <testcase>. Its properties become slices or scores."""
    element, suites = test
    name, classname = element.get("name", "").strip(), element.get("classname", "")
    result = junit_result(element)
    if not name or classname in JUNIT_SUITE_FAILED:
        sign = result["error"] or result["reason"] or "<testcase/>"
        raise InputError(RUN_IS_UNFINISHED(sign=sign))
    if "\\" in name and name.endswith("]"):
        name = PYTEST_ESCAPE.sub(lambda escape: chr(int(escape[1] or escape[2], 16)), name)
    if classname in ("", "test"):  # Node's test runner writes "test" for every class
        name = "::".join(filter(None, (*(suite.get("name") for suite in suites), name)))
    elif classname != name:
        name = f"{classname}::{name}"

    tags, scores = [], {}
    for properties in element.findall("properties"):
        for entry in properties.findall("property"):
            key, value = entry.get("name", ""), entry.get("value")
            if key in TAG_KEYS and value:
                tags.append(value)
            else:
                scores[key] = value
    add_scores(result, scores | latency(element.get("time")))
    return Row(result=result, name=name, tags=tags)


def junit_result(element: Any) -> Result:
    """Return a test's result. It passes unless it has a failure, an error or a skip."""
    texts: dict[str, list[str]] = {}
    skipped = None
    for child in element:
        if child.tag == "system-out":
            texts.setdefault(child.tag, []).append(child.text or "")
        elif child.tag in ("failure", "error", "skipped"):
            text = (child.text or "").strip() or child.get("message") or child.tag
            texts.setdefault(child.tag, []).append(text)
            if child.tag == "skipped":
                skipped = child
            elif child.tag == "error" and child.get("message") in PYTEST_STOPPED:
                raise InputError(RUN_IS_UNFINISHED(sign=text))
    output = "\n".join(texts.pop("system-out", ()))
    if " Captured " in output:
        output = PYTEST_CAPTURED.sub("", output)
    result = Result(passed=True, output=output.strip() or None, reason=None, error=None)
    status = element.get("status", "").lower()
    if element.get("result") in ("skipped", "suppressed"):  # GoogleTest
        status = "skipped"
    if texts or status:
        set_junit_outcome(result, texts, skipped, status)
    return result


def set_junit_outcome(
    result: Result, texts: dict[str, list[str]], skipped: Any, status: str
) -> None:
    """Mark a result as failed, errored or skipped, from its child elements and its `status`.

    `texts` has the children's texts by tag, and `skipped` is the <skipped> element, if any. CTest
    and GoogleTest may write only `status`.
    """
    failure, error, skip = (
        "\n".join(texts.get(tag, ())) for tag in ("failure", "error", "skipped")
    )
    kind = "" if skipped is None else skipped.get("type", "")
    if kind == "todo":  # Node's test runner does not count a todo's failure
        failure = ""
    elif status in ("fail", "failed", "failure", "error") and not error:
        failure = failure or status
    elif status in ("notrun", "disabled", "skipped"):
        skip = skip or status
    if skip.startswith(CTEST_NOT_RUN):
        error = skip

    result["passed"] = not (failure or error or skip)
    result["reason"], result["error"] = failure or skip or None, error or None
    if skip and not (failure or error):
        result["skipped"] = True
        if kind in ("pytest.xfail", "todo") and not skip.startswith("[NOTRUN]"):
            result["expected_failure"] = True
