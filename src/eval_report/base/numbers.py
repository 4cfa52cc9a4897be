"""Reading, comparing and showing numbers."""

import math
import sys
from fractions import Fraction
from typing import Any

ROUNDING = Fraction(1, 10**9)  # scores whose relative difference is within this are equal


def exceeds(first: Fraction | float, second: Fraction | float) -> bool:
    """Return whether the first score is above the second by more than a rounding error."""
    return first > second and not math.isclose(first, second, rel_tol=1e-9)


def mean(values: list[float]) -> float:
    """Return the arithmetic mean. Each value is divided first, so that the sum cannot overflow."""
    count = len(values)
    return sum([value / count for value in values])


def format_number(value: Fraction | float, style: str = "") -> str:
    """Format a number for display, with three or four significant digits or its whole part.

    The style "p" writes a p-value with its "=" or "<". "percent" multiplies by 100, "signed" adds
    "+" to a positive number, and "points" does both.
    """
    if style == "p":
        return "< 0.0001" if value < 0.0001 else f"= {float(value):.3g}"
    digits = 4
    if style in ("percent", "points"):
        value, digits = value * 100, 3
    shown = plain_number(value)
    sign = "+" if style in ("signed", "points") and shown > 0 else ""
    if 10 ** (digits - 1) <= abs(shown) < 1e15:
        return f"{sign}{shown:,.1f}".removesuffix(".0")
    return f"{sign}{shown:.{digits}g}"


def plain_number(value: Fraction | float) -> float:
    """Convert a number for JSON: to the nearest finite float, or to an int if it is whole."""
    nearest = float(max(-sys.float_info.max, min(value, sys.float_info.max)))
    if nearest.is_integer() and abs(nearest) < 1e15:
        return int(nearest)
    return nearest


def parse_number(value: Any) -> float | None:
    """Parse a number or a numeric string. Return None for anything else, or if it is not finite."""
    if value is None:
        return None
    try:
        parsed = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return parsed if math.isfinite(parsed) else None
