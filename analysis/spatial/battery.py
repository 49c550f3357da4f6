"""Every global statistic, on any set of maps."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from analysis.chunks import Runner
from analysis.errors import InputError
from analysis.place.neighbours import NO_NEIGHBOURS
from analysis.scan.search import centre_groups
from analysis.spatial import autocorrelation, pairwise, windows
from analysis.spatial.autocorrelation import ADJACENT, UNEVEN
from analysis.spatial.region import BLOCK, Region, round_values
from analysis.spatial.settings import GLOBAL, BatterySettings

SMALL_REJECTS = ("geary", "whittemore")
CELLS_AT_ONCE, MOST_MAPS_AT_ONCE = 32_000_000, 2048
SINGLE_PRECISION_FROM = 2000  # areas
WIDEST_SHARE, WIDEST_AREAS, MOST_TRIED = 0.1, 1000, 8


class Scores(NamedTuple):
    """`values` by row of the battery and map; `held` and `needed` as in `windows.window_sums`."""

    values: np.ndarray
    held: np.ndarray
    needed: np.ndarray


class Battery:
    """`rows` lists each test with each value of its parameter, or with NaN."""

    def __init__(
        self,
        region: Region,
        settings: BatterySettings,
        total: float,
        also: Sequence[float | None] = (None,) * 3,
    ) -> None:
        """`also` adds a number of people, of cases and a distance to those that are tried."""
        self.region, self.kernel = region, settings.kernel
        self.expected = region.expected * (total / region.total)
        self.tests = _suitable(region, settings)
        self.weights = None
        if region.neighbours is not None and {*ADJACENT} & {*self.tests}:
            self.weights = autocorrelation.pair_weights(
                region.neighbours, settings.weights == "rows"
            )
        share = min(WIDEST_SHARE, WIDEST_AREAS / len(self.expected))
        wanted: dict[str, tuple[Sequence[float], Callable[[], list[float]]]] = {
            "cuzick_edwards cepp": (settings.people_tried, lambda: self._usual_people(share)),
            "besag_newell": (settings.cases_tried, lambda: self._usual_cases(share * total)),
            "tango_eet": (settings.scales_tried, self._usual_scales),
        }
        tried: dict[str, np.ndarray] = {}
        for (names, (given, usual)), extra in zip(wanted.items(), also, strict=True):
            values = (
                [*(given or usual()), *[extra] * (extra is not None)]
                if {*names.split()} & {*self.tests}
                else []
            )
            tried |= dict.fromkeys(names.split(), np.unique(np.array(values, float)))
        self.people, self.cases, self.scales = (
            tried[name] for name in ("cepp", "besag_newell", "tango_eet")
        )
        if self.people.max(initial=0) >= region.size.sum():
            raise InputError(
                f"A window must hold less than the whole map, {region.size.sum():,.0f}.",
                "people_tried",
            )
        self.sizes = self.people * total / region.size.sum()
        self.rows = [
            (test, float(value)) for test in self.tests for value in tried.get(test, [np.nan])
        ]
        self.signs = np.array([-1 if test in SMALL_REJECTS else 1 for test, _ in self.rows])
        reach = np.max([*self.sizes, *windows.critical_expected(self.cases)], initial=0)
        self.circles = region.circles(reach + self.expected.max(), self.expected)

    def _usual_people(self, share: float) -> list[float]:
        size = self.region.size
        values = round_values(float(np.median(size)), share * size.sum(), MOST_TRIED)
        return (
            sorted({max(1.0, np.ceil(value)) for value in values}) if self.region.people else values
        )

    def _usual_cases(self, most: float) -> list[float]:
        values = round_values(max(3, float(np.median(self.expected))), max(most, 10), MOST_TRIED)
        return [value for value in values if 2 <= value < self.expected.sum()] or [1]

    def _usual_scales(self) -> list[float]:
        nearest, span = self.region.extent
        return round_values(max(nearest, span / 1000), span / 3, MOST_TRIED)

    def rounds(self, blocks: int) -> Iterator[range]:
        """Blocks of maps, as many at a time as fit in memory."""
        step = max(1, min(CELLS_AT_ONCE // len(self.expected), MOST_MAPS_AT_ONCE) // BLOCK)
        return (range(start, min(start + step, blocks)) for start in range(0, blocks, step))

    def score(self, blocks: Sequence[np.ndarray], runner: Runner) -> Scores:
        """The maps of `blocks`, each areas by maps, one after another."""
        arguments = [(block, self.expected, self.weights, self.tests) for block in blocks]
        parts = runner.part(0, 10).gather(
            autocorrelation.statistics, arguments, "Comparing neighbours"
        )
        found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        held = needed = np.empty((0, len(self.expected)))
        if len(found) < len(self.tests):
            single = len(self.expected) > SINGLE_PRECISION_FROM and self.expected.sum() < 2**24
            maps = np.hstack(blocks, dtype=np.float32 if single else float)
            if len(self.scales) or "whittemore" in self.tests:
                found |= self._pairwise(
                    maps, self.circles.groups(384 if single else 128), runner.part(0.15, 1.5)
                )
            if len(self.sizes) or len(self.cases):
                more, held, needed = self._windows(
                    maps, centre_groups(self.circles), runner.part(3.3, 4.3)
                )
                found |= more
        return Scores(np.vstack([found[test] for test in self.tests]), held, needed)

    def _pairwise(
        self, maps: np.ndarray, groups: list[np.ndarray], runner: Runner
    ) -> dict[str, np.ndarray]:
        expected = self.expected.astype(maps.dtype)[:, None]
        residuals = [
            np.hstack([maps[group] - expected[group], expected[group]]) for group in groups
        ]
        chosen = self.scales.tolist(), self.kernel, "whittemore" in self.tests
        chunks = [(self.circles, groups[at:], residuals[at:], *chosen) for at in range(len(groups))]
        sums = np.sum(runner.gather(pairwise.forms, chunks, "Comparing all pairs of areas"), axis=0)
        totals = maps.sum(axis=0, dtype=float)
        return {"whittemore": sums[0] / (totals * (totals - 1)), "tango_eet": sums[1:]}

    def _windows(
        self, maps: np.ndarray, groups: list[np.ndarray], runner: Runner
    ) -> tuple[dict[str, np.ndarray], np.ndarray, np.ndarray]:
        chunks = [(self.circles, group, maps, self.sizes, self.cases) for group in groups]
        parts = runner.gather(windows.window_sums, chunks, "Growing windows")
        pairs, fullest, flagged, held, needed = zip(*parts, strict=True)
        found = {
            "cuzick_edwards": sum(pairs),
            "cepp": np.max(fullest, axis=0),
            "besag_newell": sum(flagged),
        }
        if self.region.people and "cuzick_edwards" in self.tests:
            people = self.region.model.size
            found["cuzick_edwards"] = windows.nearest_people(
                self.region.points, people, maps, self.people
            )
        back = np.argsort(np.concatenate(groups))
        return found, np.hstack(held)[:, back], np.hstack(needed)[:, back]


def _suitable(region: Region, settings: BatterySettings) -> list[str]:
    """Counts of single people cannot be uneven, and need neighbours to be compared with any."""
    unfit = {*ADJACENT} if region.neighbours is None else set()
    if unfit.intersection(settings.tests):
        raise InputError(f"Moran's I and its kin need neighbours. {NO_NEIGHBOURS}", "tests")
    unfit |= {*UNEVEN} if region.individuals else set()
    return [
        test for test in GLOBAL if test in settings.tests or not (settings.tests or test in unfit)
    ]
