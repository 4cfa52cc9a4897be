"""The step after the uploads: link the pages from the job's summary and from the comment."""

import json
import sys
from pathlib import Path

from eval_report import Markdown, annotation, append_summary, emit, say

from . import sentences as says
from .api import ApiError
from .comment import edit_comment, is_outdated
from .event import read_event
from .inputs import given, language


def links(lang: str) -> str:
    """One line with a link to each page that was uploaded."""
    markdown = Markdown(lang)
    pages = [(says.OPEN_REPORT, given("page-url")), (says.OPEN_PREVIEW, given("preview-url"))]
    return " · ".join(f"**[{markdown.line(words())}]({url})**" for words, url in pages if url)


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
        warning = say(says.COMMENT_FAILED(cause=error.cause), lang)
        emit(sys.stdout, [annotation("warning", warning)])
