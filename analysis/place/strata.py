"""Expected cases by indirect standardisation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, shortened
from analysis.place.join import loose
from analysis.reading.cells import words
from analysis.series.groups import canonical
from analysis.table import UNKNOWN, Table, as_text

JOINT = "\x1f"
MOST_LEVELS = 1000


def _levels(labels: pd.Series) -> pd.Series:
    return loose(labels.map(canonical) if len(labels) <= MOST_LEVELS else labels)


def strata_of(table: Table, covariates: Sequence[str]) -> pd.Series:
    """One label for each row's combination of covariates. Blanks are a level of their own."""
    code, labels = np.zeros(len(table.data), np.int64), np.array([""], object)
    for column in covariates:
        position, distinct = table.text(column, "covariates").factorize()
        level = _levels(pd.Series(distinct))
        levels = (level.mask(level.isin(UNKNOWN), "unknown") + JOINT).to_numpy(object)
        code, pairs = pd.factorize(code * len(levels) + position)
        labels = labels[pairs // len(levels)] + levels[pairs % len(levels)]
    return pd.Series(pd.array(labels, dtype=str).take(code))


def is_unknown(strata: pd.Series) -> pd.Series:
    return strata.str.contains(f"(?:^|{JOINT})unknown{JOINT}")


def counterpart(column: str, table: Table, other: Table) -> str:
    """The column of `other` for a covariate of `table`: by name, or else by its labels."""
    if other.find(column):
        return column

    def labels(source: Table, name: str) -> set[str]:
        distinct = as_text(source.column(name, "covariates").drop_duplicates())
        return set(_levels(distinct)) - set(UNKNOWN)

    wanted = labels(table, column)
    alike = [name for name in other.data if not table.find(name) and wanted <= labels(other, name)]
    # Codes such as 1 and 2 occur in many columns, so the headings must be related too.
    if all(label.isdigit() for label in wanted):
        alike = [name for name in alike if {*words(name)} & {*words(column)}]
    if len(alike) != 1:
        raise InputError(
            f"The population table has no column that matches '{column}'. Give both the same "
            "heading, or do not adjust for it.",
            "covariates",
        )
    return str(alike[0])


def expected_cases(
    cases: pd.DataFrame, people: pd.DataFrame, areas: int
) -> tuple[np.ndarray, list[str]]:
    """Sum, over strata, of an area's population times the stratum's rate on the whole map.

    Both frames have `area` (a position), `stratum` and `value`. Cases whose
    stratum is unknown and has no population follow the total population.
    """
    total = cases.groupby("stratum")["value"].sum()
    at_risk = people.groupby("stratum")["value"].sum().reindex(total.index, fill_value=0)
    unplaced = total[(at_risk == 0) & (total > 0)]
    for stratum in unplaced.index:
        if "unknown" not in (levels := stratum.split(JOINT)[:-1]):
            raise InputError(
                f"The stratum '{shortened(', '.join(levels))}' has cases but no population "
                "anywhere. Use the same labels for cases and population, or merge strata.",
                "covariates",
            )
    rate = people["stratum"].map((total / at_risk)[at_risk > 0]).fillna(0).to_numpy(float)
    rate = rate + unplaced.sum() / (people["value"].sum() or 1)
    expected = np.bincount(people["area"], people["value"] * rate, areas)
    notices = [
        f"Cases of unknown stratum ({counted(len(unplaced), 'combination')} without a population) "
        "are kept, and expected in proportion to the total population."
    ]
    return expected, notices if len(unplaced) else []
