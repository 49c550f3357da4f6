"""What a power study simulates: the map, the tests, and the clustering that they should find."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.errors import InputError, listed, shortened
from analysis.place.amounts import read_ids
from analysis.place.join import loose, respell
from analysis.power import scenarios
from analysis.power.settings import PowerSettings
from analysis.reading.upload import Upload
from analysis.scan.engine.models import Model
from analysis.spatial.battery import Battery
from analysis.spatial.region import Region
from analysis.spatial.windows import in_order
from analysis.table import Table

STAND_IN = "cases in proportion to the population"
MOST_TWINS = 1_000_000


class Design:
    """`effects` are the relative risks, or the twins' distances, along the curve."""

    def __init__(self, tables: Mapping[str, object], settings: PowerSettings) -> None:
        if settings.has_controls and settings.cases:
            raise InputError(
                "A power study needs a population, or expected cases. Choose one.", "population"
            )
        self.region = region = Region(
            *(tables, settings) if settings.cases else _with_cases(tables, settings)
        )
        self.notices = [each for each in region.notices if "fractional" not in each] + region.lacks(
            settings
        )
        self.total = settings.total or round(region.total)
        self.battery = Battery(region, settings, self.total)
        expected = self.battery.expected
        self.model = Model.of("poisson", "high", expected, expected).in_whole_numbers()
        self.largest = len(expected) // 2
        if settings.scenario == "twins":
            if self.total > MOST_TWINS:
                raise InputError(f"Twins are simulated for up to {MOST_TWINS:,} cases.", "total")
            self.members = np.empty(0, int)
            self.chain = self._chain(tables, settings)
            given, usual = settings.twin_distance, list(scenarios.TWIN_DISTANCES)
        else:
            size = settings.spot_areas or max(1, min(5, self.largest // 5))
            if size > self.largest:
                raise InputError(
                    f"A hot spot takes at most half of the areas, {self.largest:,}.", "spot_areas"
                )
            everyone = region.circles(np.inf, expected)
            self.members = in_order(everyone, self._centre(settings.centre))[:size]
            given, usual = settings.relative_risk, scenarios.risks(self.inside, self.total)
        extra = [] if given is None else [given]
        self.effects = sorted({*extra, *usual}) if settings.curve or not extra else extra

    @property
    def inside(self) -> float:
        """The cases expected in the hot spot if its risk is not raised."""
        return float(self.battery.expected[self.members].sum())

    def _centre(self, given: str | None) -> int:
        """By id or by name; else the area nearest to the middle of the map."""
        areas, points = self.region.areas, self.region.points
        if given is None:
            return int(np.linalg.norm(points - points.mean(axis=0), axis=1).argmin())
        wanted = loose(pd.Series([given.strip()]))[0]
        for labels in (areas["id"], areas["name"], areas["name"].str.split(",").str[0]):
            if len(found := np.flatnonzero(loose(labels.astype(str)) == wanted)) == 1:
                return int(found[0])
            if len(found):
                raise InputError(
                    f"Several areas are called '{shortened(given)}'. Give the id: "
                    f"{listed(areas['id'][found])}.",
                    "centre",
                )
        raise InputError(f"No area that is analysed is called '{shortened(given)}'.", "centre")

    def _chain(self, tables: Mapping[str, object], settings: PowerSettings) -> np.ndarray:
        if settings.chain is None:
            return scenarios.round_trip(self.region.points)
        table, known = Table.of(tables["data"], "data"), self.region.areas["id"]
        places = table.numbers(settings.chain, "chain")
        table.refuse(np.isnan(places), settings.chain, "chain", "is blank", "Number every area.")
        ids = respell(read_ids(table, settings.id, "id"), known)
        return np.argsort(
            pd.Series(places).groupby(ids).first().reindex(known).to_numpy(), kind="stable"
        )


def _with_cases(
    tables: Mapping[str, object], settings: PowerSettings
) -> tuple[Mapping[str, object], PowerSettings]:
    """A table of populations alone will do, given the number of cases."""
    column = settings.population or settings.expected
    if not settings.total or not column or tables.get("population") is not None:
        raise InputError(
            "Choose the column of cases. For a table of populations alone, give the number of "
            "cases on each map.",
            "total" if column else "cases",
        )
    table = Table.of(source := tables.get("data"), "data")
    people = table.amounts(column, "population")
    data = table.data.assign(**{STAND_IN: people * settings.total / (np.nansum(people) or 1)})
    whole = replace(source, data=data) if isinstance(source, Upload) else data
    return {**tables, "data": whole}, settings.model_copy(update={"cases": STAND_IN})
