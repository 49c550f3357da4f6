"""Cases and people by age, for direct standardisation."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analysis.errors import InputError, listed
from analysis.maps.settings import DiseaseMapSettings
from analysis.place import standards
from analysis.place.counts import AreaCounts
from analysis.place.strata import JOINT
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.series.groups import AGE_HEADINGS, Ages, ages, are_ages


@dataclass(frozen=True, eq=False)
class AgeTable:
    """`group` gives each stratum's place in `weights`. Strata of unknown age have none."""

    name: str
    group: dict[str, int]
    weights: np.ndarray

    @classmethod
    def of(
        cls, counts: list[AreaCounts], settings: DiseaseMapSettings, own: object, notices: list[str]
    ) -> Self | None:
        """From the first covariate that holds ages, if any does."""
        strata = sorted({label for each in counts for label in each.strata[1]["stratum"].unique()})
        for at, heading in enumerate(settings.covariates):
            labels = {stratum: stratum.split(JOINT)[at] for stratum in strata}
            if AGE_HEADINGS.intersection(words(heading)) or are_ages(
                sorted(set(labels.values())), heading
            ):
                break
        else:
            if own is not None:
                raise InputError(
                    "A standard needs age groups. Choose them under 'Adjust for'.", "covariates"
                )
            return None
        spans = _spans(set(labels.values()) - {"unknown"})
        if isinstance(spans, str):
            notices.append(
                Caution(
                    f"There are no age-standardised rates, because in '{heading}' {spans}. Write "
                    "the groups like 0-4 and 85+."
                )
            )
            return None
        known = sorted(set(spans.values()))
        standard = standards.built_in(settings.standard) if own is None else standards.uploaded(own)
        found = standards.weighting(known, standard, "standard" if own is None else "standard.file")
        group = {
            stratum: found.group[span] for stratum in labels if (span := spans.get(labels[stratum]))
        }
        notices += found.notices + _gaps(counts, group, len(found.weights))
        name = standards.STANDARDS[settings.standard] if own is None else "uploaded"
        return cls(name, group, found.weights)

    def cells(self, counts: AreaCounts, at: np.ndarray, areas: int) -> np.ndarray:
        """Cases and people, each by area and age. `at` places the areas of `counts`."""
        return np.array(
            [_table(rows, self.group, at, areas, len(self.weights)) for rows in counts.strata]
        )

    def moments(self, cells: np.ndarray) -> np.ndarray:
        cases, people = np.concatenate([cells, cells.sum(axis=1, keepdims=True)], axis=1)
        return standards.direct_moments(cases, people, self.weights)


def _spans(labels: set[str]) -> dict[str, Ages] | str:
    """The ages of each label, or what is wrong with them.

    Plain numbers with gaps, such as 0, 5 and 10, are where the groups begin.
    """
    spans = {label: span for label in labels if (span := ages(label))}
    if odd := sorted(labels - spans.keys()) or ["a blank"] * (not spans):
        return f"{listed(odd, 3)} is no age"
    starts = sorted({low for low, _ in spans.values()})
    if all(low == high or math.isinf(high) for low, high in spans.values()):
        steps = np.diff(starts)
        if (steps == 1).all() and starts[-1] <= 21 + 2 * starts[0] and starts[0] <= 1:
            return "the numbers may be codes"
        if (steps > 1).mean() > 0.5:
            if (starts[0] != 18 and starts[0] % 5) or 2 * starts[0] == steps[0]:
                return "the numbers may be midpoints"
            ends = dict(zip(starts, [*(np.array(starts[1:]) - 1).tolist(), math.inf], strict=True))
            return {label: (low, ends[low]) for label, (low, _) in spans.items()}
    # After 80-84, '>84' begins at 85.
    taken = {high for _, high in spans.values()}
    for label, (low, high) in spans.items():
        if (
            math.isinf(high)
            and low in taken
            and ("over " in label or ">" in label and "=" not in label)
        ):
            spans[label] = low + 1, high
    return "the groups overlap" if standards.overlap(sorted(set(spans.values()))) else spans


def _table(
    rows: pd.DataFrame, group: dict[str, int], at: np.ndarray, areas: int, groups: int
) -> np.ndarray:
    age = rows["stratum"].map(group).to_numpy(float)
    known = ~np.isnan(age)
    cell = at[rows["area"].to_numpy()[known]] * groups + age[known].astype(int)
    return np.bincount(cell, rows["value"].to_numpy()[known], areas * groups).reshape(areas, groups)


def _gaps(counts: list[AreaCounts], group: dict[str, int], groups: int) -> list[str]:
    ageless = total = empty = 0.0
    for each in counts:
        cases, people = each.strata
        ageless += cases["value"][~cases["stratum"].isin(group)].sum()
        total += cases["value"].sum()
        areas = len(each.areas)
        empty += (_table(people, group, np.arange(areas), areas, groups) == 0).any(axis=1).sum()
    texts = {
        (
            f"Cases of unknown age ({ageless / (total or 1):.1%}) are not in the age-standardised "
            "rates."
        ): ageless,
        "Some areas have nobody in an age group. It adds nothing to their age-standardised "
        "rate, which is therefore too low; prefer the SIR.": empty,
    }
    return [Caution(text) for text, found in texts.items() if found]
