"""A disease map's tables, for any period and measure."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from analysis.errors import InputError
from analysis.inference import adjusted, poisson_tails
from analysis.maps import legend
from analysis.maps.atlas import Atlas
from analysis.maps.estimates import Estimates
from analysis.maps.settings import MEASURES, SMOOTHERS, DiseaseMapSettings
from analysis.place import frame
from analysis.place.frame import AREA, CASES, EXPECTED, from_cases
from analysis.results import Column, Result, Tables, no_rows, safe

COUNTS = AREA | {"cases": CASES, "expected": EXPECTED}
TESTS = from_cases(
    sir="SIR", p_high="p, high", p_low="p, low", p_adjusted="Adjusted p", flag="Flag"
)
LIMITS = {
    name: [f"{name.removesuffix('_rate')}_{end}" for end in ("lower", "upper")] for name in MEASURES
}
SCHEMA = {
    **frame.SCHEMA,
    "areas": {
        **COUNTS,
        **safe(population="At risk"),
        **from_cases(**MEASURES, **SMOOTHERS, pooled_p_high="Pooled p, high"),
        **{
            name: Column(end, "derived", "cases")
            for pair in LIMITS.values()
            for name, end in zip(pair, ("From", "To"), strict=True)
        },
        **TESTS,
        **from_cases(exceedance="Exceedance probability", status="Status"),
    },
    "rates": COUNTS
    | from_cases(value="Value", lower="From", upper="To", smoothed="Smoothed", status="Status"),
    "tests": COUNTS | TESTS,
    "smoothing": COUNTS
    | from_cases(sir="SIR", smoothed="Smoothed", exceedance="Exceedance probability"),
    "local": AREA
    | {"cases": CASES}
    | from_cases(
        z="Own z", lag="Neighbours' z", local_moran="Local I", p_moran="p", moran="Pattern"
    )
    | from_cases(getis_ord="Gi*", p_getis_ord="Its p", spot="Spot"),
    "breaks": safe(at="Break"),
    "periods": safe(period="Period", number="Number"),
    "summary": {
        **safe(period="Period", measure="Measure", standard="Standard", areas="Areas"),
        **safe(all_areas="Areas in any period", neighbours="Neighbours known", expected="Expected"),
        "cases": CASES,
        **from_cases(overall="Whole map", dispersion="Pearson's X² per degree of freedom"),
    },
}


class Report:
    def __init__(self, atlas: Atlas) -> None:
        self.atlas = atlas
        self.estimates = [Estimates(period, atlas.neighbours) for period in atlas.periods]
        known = {
            "sir": True,
            "crude_rate": atlas.areas["population"].notna().all(),
            "direct_rate": atlas.standard,
        }
        self.measures = [name for name in MEASURES if known[name]]
        self.breaks = cache(self._breaks)

    def _breaks(self, measure: str, scale: float, scheme: str) -> np.ndarray:
        """From every period's values, so that colours can be compared between them."""
        values = [each.moments(measure)[0] * scale for each in self.estimates]
        overall = 1 if measure == "sir" else np.nanmean([each[-1] for each in values]) or 1
        return legend.breaks(np.concatenate([each[:-1] for each in values]), overall, scheme)

    def __call__(self, settings: DiseaseMapSettings) -> Result[DiseaseMapSettings]:
        atlas = self.atlas
        measure = settings.measure or ("direct_rate" if atlas.standard else "sir")
        if measure not in self.measures:
            needs = "age groups under 'Adjust for'" if measure == "direct_rate" else "a population"
            raise InputError(
                f"{MEASURES[measure]}s need {needs}. Choose that, or another measure.", "measure"
            )
        view = View(self, self.estimates[atlas.find(settings.period)], settings, measure)
        if settings.smoother in ("eb_local", "pooled_sir"):
            view.estimates.around()
        makers = {name: getattr(view, name) for name in SCHEMA if hasattr(view, name)}
        makers |= frame.makers(atlas.areas, atlas.spherical, atlas.shapes)
        return Result(Tables(makers), SCHEMA, atlas.notices, settings)


@dataclass(frozen=True, eq=False)
class View:
    """Its public methods are the tables."""

    report: Report
    estimates: Estimates
    settings: DiseaseMapSettings
    measure: str

    def _scale(self, measure: str) -> float:
        return 1 if measure == "sir" else self.settings.per

    def _with(self, **columns: object) -> pd.DataFrame:
        areas = self.estimates.period.areas
        return pd.DataFrame({name: areas[name] for name in COUNTS} | columns)

    def _rate(self, measure: str) -> list[np.ndarray]:
        limits = self.estimates.limits(measure, self.settings.level)
        return [
            each * self._scale(measure)
            for each in (self.estimates.moments(measure)[0, :-1], *limits)
        ]

    def _significant(self, p_values: np.ndarray) -> np.ndarray:
        return adjusted(p_values, self.settings.adjust) <= self.settings.level

    @cached_property
    def _status(self) -> np.ndarray:
        cases = self.estimates.cases
        return np.select(
            [cases == 0, cases < self.settings.reliable_from], ["zero", "unreliable"], ""
        )

    @cached_property
    def _tests(self) -> dict[str, np.ndarray]:
        high, low = self.estimates.tails
        p_adjusted = adjusted(np.minimum(2 * np.minimum(high, low), 1), self.settings.adjust)
        flag = np.where(p_adjusted > self.settings.level, "", np.where(high < low, "high", "low"))
        sir = self.estimates.moments("sir")[0, :-1]
        return dict(zip(TESTS, (sir, high, low, p_adjusted, flag), strict=True))

    def areas(self) -> pd.DataFrame:
        found = self.estimates
        columns: dict[str, object] = {"population": found.period.areas["population"]}
        for name in self.report.measures:
            columns |= dict(zip((name, *LIMITS[name]), self._rate(name), strict=True))
        for name in list(SMOOTHERS)[: 2 if found.neighbours is None else 4]:
            columns[name] = found.spread(found.smoothed(name).ratio)
        if found.neighbours is not None:
            sums = (found.around() @ each[found.usable] for each in (found.cases, found.expected))
            columns["pooled_p_high"] = found.spread(poisson_tails(*sums)[0], 1)
        columns |= {"exceedance": self.smoothing()["exceedance"], "status": self._status}
        return self._with(**columns | self._tests)

    def rates(self) -> pd.DataFrame:
        """A smoothed rate is the smoothed ratio times the rate of the whole map."""
        found, measure = self.estimates, self.measure
        overall = 1 if measure == "sir" else found.moments(measure)[0, -1] * self.settings.per
        smoothed = found.spread(
            found.smoothed(self.settings.smoother, measure == "crude_rate").ratio
        )
        rate = dict(zip(("value", "lower", "upper"), self._rate(measure), strict=True))
        return self._with(**rate, smoothed=smoothed * overall, status=self._status)

    def tests(self) -> pd.DataFrame:
        return self._with(**self._tests)

    def smoothing(self) -> pd.DataFrame:
        found = self.estimates
        smoothed = found.smoothed(self.settings.smoother)
        return self._with(
            sir=found.moments("sir")[0, :-1],
            smoothed=found.spread(smoothed.ratio),
            exceedance=found.spread(smoothed.exceedance(self.settings.threshold)),
        )

    def local(self) -> pd.DataFrame:
        found, settings = self.estimates, self.settings
        if found.neighbours is None or found.usable.sum() < 3 or not found.cases.any():
            return no_rows(SCHEMA["local"], "id", "name", "moran", "spot")
        columns = found.local(settings.replicates, settings.seed)
        own, lag = (np.where(columns[name] > 0, "high", "low") for name in ("z", "lag"))
        pattern = np.where(self._significant(columns["p_moran"]), own + " among " + lag, "")
        spot = np.where(columns["getis_ord"] > 0, "hot", "cold")
        spot = np.where(self._significant(columns["p_getis_ord"]), spot, "")
        table = self._with()[found.usable].assign(**columns, moran=pattern, spot=spot)
        return table[list(SCHEMA["local"])].reset_index(drop=True)

    def breaks(self) -> pd.DataFrame:
        scheme = self.settings.classification
        return pd.DataFrame(
            {"at": self.report.breaks(self.measure, self._scale(self.measure), scheme)}
        )

    def periods(self) -> pd.DataFrame:
        atlas = self.report.atlas
        rows = [(each.label, atlas.number(at)) for at, each in enumerate(atlas.periods[:-1])]
        return pd.DataFrame(rows, columns=list(SCHEMA["periods"]))

    def left_out(self) -> pd.DataFrame:
        return self.estimates.period.left_out

    def summary(self) -> pd.DataFrame:
        found, atlas = self.estimates, self.report.atlas
        cases, expected = found.cases[found.usable], found.expected[found.usable]
        even = expected * (cases.sum() / expected.sum() if cases.any() else 1)
        row = {
            "period": found.period.label,
            "measure": self.measure,
            "standard": atlas.standard,
            "areas": len(found.cases),
            "all_areas": len(atlas.areas),
            "neighbours": atlas.neighbours is not None,
            "cases": found.cases.sum(),
            "expected": expected.sum(),
            "overall": found.moments(self.measure)[0, -1] * self._scale(self.measure),
            "dispersion": ((cases - even) ** 2 / even).sum() / max(len(cases) - 1, 1),
        }
        return pd.DataFrame([row])
