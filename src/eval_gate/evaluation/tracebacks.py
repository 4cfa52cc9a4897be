"""Telling from a command's output whether it died of an uncaught exception."""

import re

COLOUR = re.compile(r"\x1b\[[\d;]*m")
TRACEBACK = re.compile(r"Traceback \(most recent call last\)|^Node\.js v\d+\.\d+\.\d+$")
NODE_FRAME = re.compile(r"^\s+at .*[^\W\d]:\d+:\d+\)?(?: \{)?$")
TESTS_FAILED = re.compile(
    r"""
    ^[= ]*(\d+\ \w+,\ )*\d+\ (failed|errors?)\b.*\ in\ [\d.]+s    # pytest
    | ^(FAILED|ERROR)\ \S+::                                      # pytest -qq
    | ^FAILED\ \((failures|errors)=                               # unittest
    | ^\s*Tests:?\s+\d+\ failed                                   # Jest and Vitest
    | ^\s+\d+\ (failing|failed)$                                  # Mocha and Playwright
    | ^[\#\u2139]\ fail\ [1-9]                                    # node --test
    """,
    re.VERBOSE,
)


class TracebackWatch:
    """Reads output line by line. A test runner's count of failures explains what it printed."""

    def __init__(self) -> None:
        self.has_crashed = False
        self.has_failed_tests = False

    def read(self, line: str) -> None:
        text = COLOUR.sub("", line)
        # Mocha counts the failures first, and prints their stacks after that.
        is_stray_frame = NODE_FRAME.search(text) and not self.has_failed_tests
        if TESTS_FAILED.search(text):
            self.has_crashed, self.has_failed_tests = False, True
        elif TRACEBACK.search(text) or is_stray_frame:
            self.has_crashed = True
