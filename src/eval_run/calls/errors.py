"""The ways in which one attempt at a call can fail. The class decides what happens next."""

from eval_report.base.sentences import Phrase, Text


class CallError(Exception):
    """The attempt gave nothing of use. A subclass says what is known of the cause."""

    def __init__(self, says: Phrase) -> None:
        self.says = says  # this may quote a key, which Caller blanks out before anyone sees it


class BadCase(CallError):
    """The cause is in this case or in its answer, so other cases may still work."""


class TimedOut(CallError):
    """No whole answer came in time. It is not tried again, which would take as long."""


class Temporary(CallError):
    """The cause may pass, so the call is worth another attempt."""


class Throttled(CallError):
    """The server takes no calls for now, because of a rate limit or too much load."""

    def __init__(self, says: Phrase, retry_after: float = 0) -> None:
        super().__init__(says)
        self.retry_after = retry_after  # the seconds that the server asked us to wait


class Fatal(CallError):
    """Every other call would fail in the same way, so the run stops."""


class InputFlagged(Exception):
    """The server's content filter rejected the prompt. That counts as a refusal, not an error."""


CALL_FAILED = Text(en="The call failed: {detail}", zh="调用失败：{detail}")
CALL_TIMED_OUT = Text(
    en="No complete answer came within {seconds} seconds.",
    zh="{seconds} 秒内没有得到完整回答。",
)
