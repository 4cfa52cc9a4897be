"""The shapes that the page's charts share."""

from eval_report.report.markup import Html, el


def interval_shapes(low: float, middle: float, high: float, reach: float, y: int) -> list[Html]:
    """An axis from -reach to reach, with a band for an interval and a dot for its estimate."""
    return [
        el("line", x1="0%", x2="100%", y1=y, y2=y, class_="axis"),
        el("line", x1=across(low, reach), x2=across(high, reach), y1=y, y2=y, class_="band"),
        el("circle", cx=across(middle, reach), cy=y, r=4),
    ]


def across(value: float, reach: float) -> str:
    """Where a value stands on an axis from -reach to reach."""
    return f"{0.5 + value / (reach or 1) / 2:.1%}"


def chart_text(text: str, x: str, y: int, anchor: str = "middle") -> Html:
    return el("text", text, x=x, y=y, text_anchor=anchor)
