"""The step after the uploads: link the pages from the job's summary and from the comment."""

import json
import sys
from pathlib import Path

from eval_gate.github.api import ApiError
from eval_gate.github.comment import COMMENT_FAILED, edit_comment, is_outdated
from eval_gate.github.event import read_event
from eval_gate.github.inputs import given, language
from eval_report.base.sentences import Text, say
from eval_report.cli.console import emit
from eval_report.cli.github import annotation, append_summary
from eval_report.report.markup import Markdown


def links(lang: str) -> str:
    """Return one line with a link to each page that was uploaded."""
    markdown = Markdown(lang)
    pages = [(OPEN_REPORT, given("page-url")), (OPEN_PREVIEW, given("preview-url"))]
    return " · ".join(f"**[{markdown.line(words())}]({url})**" for words, url in pages if url)


OPEN_REPORT = Text(en="Full report", zh="完整报告")
OPEN_PREVIEW = Text(en="Preview", zh="预览报告")


def main() -> None:
    lang = language()
    append_summary([links(lang)])
    request = read_event().pull_request
    if not given("comment-id") or (request and is_outdated(request)):
        return
    brief, rest = json.loads(Path(given("comment-file")).read_bytes())
    try:
        edit_comment(int(given("comment-id")), f"{brief}{links(lang)} · {rest}")
    except ApiError as error:
        warning = say(COMMENT_FAILED(cause=error.cause), lang)
        emit(sys.stdout, [annotation("warning", warning)])
