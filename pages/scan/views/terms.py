"""What the scan's views share: its words for things, and which clusters they mark."""

from typing import Any

import pandas as pd

from analysis import ScanSettings
from analysis.disclosure import Released
from components.text import amount
from components.views import summary as summary

Scan = Released[ScanSettings]

SHOWN_REGARDLESS = 3
SIDES = {
    "ordinal": ("higher categories", "lower categories", "higher or lower categories"),
    "multinomial": ("an unusual mix of categories",) * 3,
    "exponential": ("short survival", "long survival", "short or long survival"),
    "normal": ("high values", "low values", "high or low values"),
}


def sought(result: Scan, side: str | None = None) -> str:
    """'high rates', 'long survival'."""
    names = SIDES.get(result.settings.model, ("high rates", "low rates", "high or low rates"))
    return names[{"high": 0, "low": 1}.get(side or result.settings.direction, 2)]


def radius(result: Scan, value: float) -> str:
    return f"{amount(value)} {summary(result, 'unit')}"


def period(start: str, end: str) -> str:
    return start if start == end else f"{start} to {end}"


def time_units(result: Scan, number: float) -> str:
    return f"{amount(number, 2)} {summary(result, 'time_unit')}{'' if number == 1 else 's'}"


def aggregated(result: Scan) -> bool:
    """Whether the map adds up locations, and no location is to be named."""
    return bool(summary(result, "aggregated"))


def noun(result: Scan) -> str:
    return "area" if "shapes" in result.tables and not aggregated(result) else "location"


def score(clusters: Any) -> Any:
    """What the random maps' scores compare with."""
    return clusters["statistic" if "statistic" in clusters else "llr"]


def significant(result: Scan) -> int:
    """How many clusters are significant. They are the first ones."""
    level = summary(result, "level") + 1e-12
    return int((result.tables["clusters"]["p_value"].to_numpy() <= level).sum())


def drawn(result: Scan) -> pd.DataFrame:
    """The clusters that figures mark: the significant ones, and the first few in any case.

    At a chosen time, only those of them that are under way.
    """
    clusters = result.tables["clusters"].head(max(significant(result), SHOWN_REGARDLESS))
    if not (result.settings.step and result.settings.timed):
        return clusters
    step = summary(result, "shown_to")
    return clusters[(clusters["first_step"] <= step) & (clusters["last_step"] >= step)]
