"""The global tests and the two ways of finding clusters: simulation, and tables."""

from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import chdtrc, ndtr

from analysis.chunks import Runner, stream
from analysis.method import Arrays
from analysis.place import frame
from analysis.place.frame import AREA, CASES, EXPECTED, from_cases
from analysis.results import Result, Tables, no_rows, safe
from analysis.spatial import autocorrelation, combine, detection, pairwise
from analysis.spatial.battery import SMALL_REJECTS
from analysis.spatial.outcome import NULL, TESTS, Outcome
from analysis.spatial.problem import Problem
from analysis.spatial.region import BLOCK, null_maps
from analysis.spatial.settings import SpatialSettings

SCHEMA = {
    **frame.SCHEMA,
    **detection.SCHEMA,
    "tests": TESTS,
    "scales": TESTS,
    "null": NULL,
    "areas": AREA | {"cases": CASES, "expected": EXPECTED} | from_cases(sir="Observed / expected"),
    "radii": safe(radius="Radius"),
    "site_names": safe(site="Site"),
    "summary": {
        **safe(p_overall="Overall p", areas="Areas", unit="Unit of distance"),
        **safe(counted="What a window counts", individuals="A row for each person"),
        "cases": CASES,
    },
}


def compute(problem: Problem, settings: SpatialSettings, runner: Runner) -> Arrays:
    """The same null maps serve every test."""
    region, battery = problem.region, problem.battery
    blocks = -(-settings.replicates // BLOCK)
    rounds, scores = list(battery.rounds(blocks)), []
    for number, numbers in enumerate(rounds):
        part = runner.part(number, len(rounds))
        draws = [(region.model, settings.seed, block) for block in numbers]
        maps = part.part(0, 20).gather(null_maps, draws, "Drawing random maps")
        scores.append(
            battery.score([region.cases[:, None]] * (not number) + maps, part.part(1 / 19, 20 / 19))
        )
    values = np.hstack([each.values for each in scores])[:, : settings.replicates + 1]
    arrays = {"scores": values, "held": scores[0].held, "needed": scores[0].needed}
    if settings.shuffle and (weights := battery.weights) is not None:
        if {"moran", "geary"} & {*battery.tests}:
            arrays["moran"], arrays["geary"] = shuffles(
                region.cases / region.expected, weights, settings, runner
            )
        if "assuncao_reis" in battery.tests:
            z = autocorrelation.standardised(region.cases[:, None], region.expected)[:, 0]
            arrays["assuncao_reis"] = shuffles(z, weights, settings, runner)[0]
    return arrays


def shuffles(
    values: np.ndarray, weights: sparse.coo_array, settings: SpatialSettings, runner: Runner
) -> np.ndarray:
    """Moran's I and Geary's c on each of `replicates` permutations."""
    blocks = range(-(-settings.replicates // BLOCK))
    chunks = (
        (stream(settings.seed, "shuffles", block), BLOCK, values, weights) for block in blocks
    )
    return np.hstack(list(runner.map(autocorrelation.shuffled, chunks)))[:, : settings.replicates]


class Report:
    def __init__(self, problem: Problem, arrays: Arrays) -> None:
        self.problem, self.arrays, self.battery = problem, arrays, problem.battery
        self.outcome = Outcome(self.battery.rows, arrays["scores"], self.battery.signs)
        self._approximate, self._clusters = cache(self._approximation), cache(self._detect)

    def __call__(self, settings: SpatialSettings) -> Result[SpatialSettings]:
        region = self.problem.region
        wanted = dict.fromkeys(("cuzick_edwards", "cepp"), settings.people)
        shown = self.outcome.chosen(
            wanted | {"besag_newell": settings.cluster_cases, "tango_eet": settings.scale}
        )
        makers = {
            "tests": partial(self._tests, shown),
            "scales": lambda: self.outcome.table().dropna(subset="parameter", ignore_index=True),
            "null": partial(self._null, shown),
            **{name: partial(self._clusters, name, shown.get(name)) for name in detection.SCHEMA},
            "areas": lambda: region.areas.assign(sir=region.cases / region.expected)[
                list(SCHEMA["areas"])
            ],
            "left_out": region.counts.left_out.copy,
            "radii": lambda: pd.DataFrame({"radius": self.problem.radii}),
            "site_names": lambda: pd.DataFrame({"site": list(self.problem.sites)}),
            "summary": lambda: self._summary,
            **frame.makers(region.areas, region.spherical, region.counts.shapes),
        }
        return Result(Tables(makers), SCHEMA, region.notices + region.lacks(settings), settings)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        region = self.problem.region
        counted = "people" if region.headcount else "expected cases"
        row = (
            self.outcome.overall,
            len(region.areas),
            region.unit,
            counted,
            region.individuals,
            region.total,
        )
        return pd.DataFrame([row], columns=list(SCHEMA["summary"]))

    @cached_property
    def _smallest(self) -> np.ndarray | None:
        """Each map's smallest p-value over λ, which is Tango's maximised statistic."""
        rows = self.outcome.families.get("tango_eet")
        return None if rows is None else self.outcome.single[rows].min(axis=0)

    def _tests(self, shown: dict[str, int]) -> pd.DataFrame:
        table = self.outcome.table(shown)
        table["p_approximate"] = [self._approximate(row) for row in shown.values()]
        table["p_permutation"] = [self._by_shuffling(row) for row in shown.values()]
        if (smallest := self._smallest) is None:
            return table
        best = self.outcome.chosen({})["tango_eet"]
        row = (
            "tango_meet",
            self.outcome.rows[best][1],
            smallest[0],
            smallest[1:].mean(),
            self.outcome.adjusted[best],
        )
        table.loc[list(shown).index("tango_eet") + 0.5] = (*row, np.nan, np.nan, np.nan)
        return table.sort_index(ignore_index=True)

    def _null(self, shown: dict[str, int]) -> pd.DataFrame:
        table = self.outcome.null(shown)
        if self._smallest is None:
            return table
        maximised = pd.DataFrame({"test": "tango_meet", "statistic": self._smallest[1:]})
        return pd.concat([table, maximised], ignore_index=True)

    def _approximation(self, row: int) -> float:
        region, (test, scale) = self.problem.region, self.outcome.rows[row]
        value, freedom, pairs = (
            self.outcome.values[row, 0],
            len(region.areas) - 1,
            region.total * (region.total - 1),
        )
        if region.people:
            return np.nan
        if test == "tango_eet":
            return pairwise.tango_approximation(
                self.battery.circles, value, scale, self.battery.kernel
            )
        if test == "potthoff_whittinghill":
            return float(ndtr((pairs - value) / np.sqrt(2 * freedom * pairs)))
        return float(chdtrc(freedom, value)) if test == "pearson" else np.nan

    def _by_shuffling(self, row: int) -> float:
        test = self.outcome.rows[row][0]
        if test not in self.arrays:
            return np.nan
        values = np.append(self.outcome.values[row, 0], self.arrays[test])
        values *= -1 if test in SMALL_REJECTS else 1
        return float(combine.at_least(values, values[:1])[0] / len(values))

    def _detect(self, test: str, row: int | None) -> pd.DataFrame:
        if row is None:
            return no_rows(detection.SCHEMA[test], "centre", "name", "members")
        rows = self.outcome.families[test]
        if test == "cepp":
            return detection.cepp(
                self.battery, self.arrays["held"], self.outcome.values[rows], row - rows[0]
            )
        return detection.besag_newell(self.battery, self.arrays["needed"], row - rows[0])
