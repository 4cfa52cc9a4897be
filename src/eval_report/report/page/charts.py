"""Draw the shapes that the page's charts share."""

from eval_report.report.markup import Html, el


def interval_shapes(low: float, middle: float, high: float, reach: float, y: int) -> list[Html]:
    """Draw an axis from -reach to reach, with a band for an interval and a dot for its estimate."""
    return [
        el("line", x1="0%", x2="100%", y1=y, y2=y, class_="axis"),
        el(
            "line",
            x1=axis_position(low, reach),
            x2=axis_position(high, reach),
            y1=y,
            y2=y,
            class_="band",
        ),
        el("circle", cx=axis_position(middle, reach), cy=y, r=4),
    ]


def axis_position(value: float, reach: float) -> str:
    """Return a value's position on an axis from -reach to reach, as a percentage of its width."""
    return f"{0.5 + value / (reach or 1) / 2:.1%}"


def chart_text(text: str, x: str, y: int, anchor: str = "middle") -> Html:
    return el("text", text, x=x, y=y, text_anchor=anchor)
