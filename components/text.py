"""Numbers as they read in a sentence or a label."""

import math


def amount(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits, no trailing zeros: 12,345 and 15.8 and 0.0421."""
    if not math.isfinite(value):
        return "infinite" if value > 0 else "not available"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value)))) if value else 0
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def short(value: float) -> str:
    """For a crowded axis: 500, 20k, 1M."""
    size, suffix = next(
        each for each in ((1e9, "bn"), (1e6, "M"), (1e3, "k"), (0, "")) if value >= each[0]
    )
    return amount(value / (size or 1)) + suffix


def ratio(value: float) -> str:
    return f"{value:,.2f}" if math.isfinite(value) else amount(value)


def percent(share: float) -> str:
    """Never rounded up to 100%, or down to nothing."""
    if 0.995 <= share < 1 - 1e-9:
        return "over 99%"
    return "under 1%" if 0 < share < 0.005 else f"{share:.0%}"


def p_value(value: float, level: float) -> str:
    """Two significant digits, or more where rounding would carry it across `level`."""
    for digits in range(2, 7):
        text = amount(value, digits)
        if (float(text) <= level) == (value <= level):
            break
    return text
