"""A panel that tICS can decompose, and its decomposition at any lag."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.linalg.lapack import dpotrf

from analysis.errors import InputError, counted, listed, shortened
from analysis.place.geography import outlines_of
from analysis.results import Caution
from analysis.series.panel import Panel
from analysis.tics import separate
from analysis.tics.noise import NoiseTests, noise_tests
from analysis.tics.separate import Separation
from analysis.tics.settings import TicsSettings

MAX_SERIES = 500
MAX_VALUES = 5_000_000
FEWEST_PERIODS = 10
PERIODS_NEEDED, PERIODS_ADVISED = 2, 4  # for each series
INDEPENDENT = 1e-10  # the least share of a series' variance that the others may leave unexplained


class Problem:
    """`shapes` is a map with each feature's group in `series`, if the groups are areas."""

    def __init__(self, tables: Mapping[str, object], settings: TicsSettings) -> None:
        self.panel = panel = Panel.of(tables, settings)
        self.series, self.periods = panel.values.shape
        self.notices = panel.notices + _check_size(panel, settings)
        self.means = panel.values.mean(axis=1)
        self.centred = panel.values - self.means[:, None]
        self.covariance = separate.covariance(self.centred)
        _refuse_redundant(panel.names, self.means, self.covariance)
        self.white = separate.whitening(self.covariance)
        self.shapes = self._shapes(tables.get("boundaries"), settings)
        if panel.counts is not None and panel.population is None:
            self.notices.append(
                Caution(
                    "These are counts, so changes in the population are mixed into the trends. "
                    "Add person-years to analyse rates."
                )
            )
        self._by_lag: dict[int, Separation] = {}

    @property
    def longest_lag(self) -> int:
        return self.periods // 2

    def check_lag(self, lag: int, role: str) -> None:
        if lag > self.longest_lag:
            raise InputError(
                f"A lag of {lag:,} is more than half of the {self.periods:,} periods. "
                f"Choose {self.longest_lag:,} or less.",
                role,
            )

    def fit(self, settings: TicsSettings) -> "Fit":
        self.check_lag(settings.lag, "lag")
        for role in ("components", "component", "clusters", "flip"):
            if (asked := np.max(getattr(settings, role) or 0)) > self.series:
                raise InputError(
                    f"{TicsSettings.model_fields[role].title} is {asked:,}, but there are only "
                    f"{self.series} groups. Choose {self.series} or less.",
                    role,
                )
        signs = np.where(np.isin(np.arange(1, self.series + 1), settings.flip), -1.0, 1.0)
        return Fit(self, settings, self.at_lag(settings.lag).signed(signs), signs)

    def at_lag(self, lag: int) -> Separation:
        found = self._by_lag.get(lag) or self._separate(lag)
        # Moving the other sliders needs only this lag and the first.
        self._by_lag = {key: each for key, each in self._by_lag.items() if key == 1} | {lag: found}
        return found

    def _separate(self, lag: int) -> Separation:
        """At lag 1 a component's largest loading is positive. At others it follows its like."""
        found = separate.diagonalise(self.white, separate.autocovariance(self.centred, lag))
        if lag == 1:
            return found.signed(separate.signs_of_largest(found.loadings))
        correlations = self.at_lag(1).unmixing @ found.loadings
        return found.signed(separate.signs_of_largest(correlations))

    def _shapes(self, boundaries: object, settings: TicsSettings) -> pd.DataFrame | None:
        if boundaries is None and settings.atlas is None:
            return None
        group = pd.Series(self.panel.members, self.panel.names).explode().astype(str)
        ids = group.reset_index(drop=True)
        spelled, shapes = outlines_of(
            ids, settings.series or "groups", boundaries, settings, self.notices
        )
        return shapes.assign(series=shapes["id"].map(dict(zip(spelled, group.index, strict=True))))


@dataclass(frozen=True, eq=False)
class Fit:
    """The decomposition at some settings, with the defaults that depend on it filled in."""

    problem: Problem
    settings: TicsSettings
    separation: Separation
    signs: np.ndarray

    def scores(self, leading: int | None = None) -> np.ndarray:
        """Component by period."""
        return self.separation.unmixing[:leading] @ self.problem.centred

    @cached_property
    def noise(self) -> NoiseTests:
        return noise_tests(self.separation.eigenvalues, self.problem.periods, self.settings.lag)

    @property
    def signals(self) -> int:
        """The first k that the tests do not reject."""
        return int(np.append(self.noise.p_value > self.settings.level, True).argmax())

    @property
    def kept(self) -> int:
        return self.settings.components or max(self.signals, 1)

    @property
    def component(self) -> int:
        """The one to cluster on. The first mostly repeats the mean curve, so it is the second."""
        return self.settings.component or min(2, self.kept)

    @property
    def clusters(self) -> int:
        return self.settings.clusters or min(3, self.problem.series)


def _check_size(panel: Panel, settings: TicsSettings) -> list[str]:
    (series, periods), noun = panel.values.shape, panel.axis.noun
    if series < 2:
        raise InputError(
            f"There is one group, '{shortened(panel.names[0])}'. tICS compares two or more.",
            "series",
        )
    if periods < FEWEST_PERIODS:
        raise InputError(
            f"{counted(periods, noun)} are too few. tICS needs at least {FEWEST_PERIODS}.",
            "start" if settings.start or settings.end else "time",
        )
    if series > (most := min(MAX_SERIES, periods // PERIODS_NEEDED, MAX_VALUES // periods)):
        reason = (
            f"{counted(periods, noun)} are too few for {series:,} groups"
            if periods < PERIODS_NEEDED * series
            else f"The limits are {MAX_SERIES} groups and {MAX_VALUES:,} values, and there are "
            f"{series:,} groups over {counted(periods, noun)}"
        )
        raise InputError(
            f"{reason} ({listed(panel.names, 3)}). Merge or leave out groups until at most {most} "
            "remain.",
            "merge",
        )
    caution = Caution(
        f"{counted(periods, noun)} are few for {series} groups: noise can look like a trend, and "
        f"the tests can miss a real one. Merging down to {max(2, periods // PERIODS_ADVISED)} "
        "groups gives steadier components."
    )
    return [caution] if periods < PERIODS_ADVISED * series else []


def redundant(means: np.ndarray, covariance: np.ndarray) -> tuple[int, np.ndarray] | None:
    """The first series that is constant or follows from others, and those others."""
    spread = np.sqrt(np.diag(covariance))
    if (flat := spread <= 1e-12 * np.abs(means)).any():
        return int(flat.argmax()), np.empty(0, int)
    correlation = covariance / np.outer(spread, spread)
    root, failed = dpotrf(correlation, lower=True)
    good = failed - 1 if failed else len(spread)
    at = int(np.append(np.diag(root)[:good] ** 2 < INDEPENDENT, True).argmax())
    if at == len(spread):
        return None
    weights = np.abs(np.linalg.solve(correlation[:at, :at], correlation[:at, at]))
    return at, np.flatnonzero(weights > 1e-4 * weights.max())


def _refuse_redundant(names: list[str], means: np.ndarray, covariance: np.ndarray) -> None:
    if not (found := redundant(means, covariance)):
        return
    at, others = found
    if not len(others):
        problem = f"is {means[at]:g} in every period, so it has no trend. Leave it out or merge it"
    else:
        problem = (
            f"follows exactly from {listed([names[other] for other in others])}, as a copy, a "
            "subtotal or the last of some percentages does. Leave out one of them"
        )
    raise InputError(f"'{shortened(names[at])}' {problem}.", "exclude")
