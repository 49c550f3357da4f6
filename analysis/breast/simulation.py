"""From parameters to the kernel, and back as counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import gammaincinv

from analysis.breast import kernel
from analysis.breast.inputs import AGES, Grid
from analysis.breast.kernel import DRAWS, QUANTILES, UNSEEN, Course, Women
from analysis.breast.settings import Constants, Parameters
from analysis.chunks import stream

ROWS = np.arange(2 * QUANTILES)
GROWTH_LEVELS = (np.arange(QUANTILES) + 0.5) / QUANTILES


class Counts(NamedTuple):
    """Of two kinds of tumour: progressive, and of limited malignant potential."""

    cases: np.ndarray  # by kind, slot and class of diagnosis
    deaths: np.ndarray  # by slot
    survivors: np.ndarray  # by kind


@dataclass(frozen=True, eq=False)
class Era:
    """The places at which tumours may begin, and the women there times the secular trend."""

    places: np.ndarray
    exposed: np.ndarray

    @classmethod
    def of(cls, women: np.ndarray, times: np.ndarray, constants: Constants) -> Self:
        """In order of time, so that a change of lag moves an onset only to a similar place."""
        cohort, cycle = np.nonzero(women)
        order = np.argsort(times[cohort, cycle], kind="stable")
        trend = (1 + constants.secular_trend) ** (times - constants.background_year)
        places = (cohort << 8 | cycle).astype(np.uint16)
        return cls(places[order], (women * trend)[cohort, cycle][order])


def simulate(
    women: Women,
    eras: Sequence[Era],
    background: Grid,
    constants: Constants,
    parameters: Parameters,
    seed: int,
    rows: np.ndarray = ROWS,
    follow: bool = True,
) -> Counts:
    """The counts of some `rows` add up to those of all. Deaths and survivors need `follow`."""
    lag, share = parameters.onset_lag, parameters.lmp_share
    by_age = np.interp(AGES + 0.5 + lag, background.middles, background.values[:, 0] / 1e5)
    by_age *= constants.onset_scale * parameters.onset_proportion / 2
    by_age *= (1 + constants.secular_trend) ** lag
    onsets = np.zeros((len(eras), DRAWS), np.uint16)
    progressive = [
        kernel.onset_table(era.places, era.exposed, by_age, table)
        for era, table in zip(eras, onsets, strict=True)
    ]
    means = np.outer(progressive, [1, share / (1 - share)])
    key = stream(seed, "tumours", 0).integers(2**64, dtype=np.uint64)
    course, slots = _course(constants, parameters), int(women.slot.max()) + 1
    cases, deaths, survivors = (np.zeros(each, int) for each in ((2, slots, UNSEEN + 1), slots, 2))
    kernel.simulate_rows(
        women, course, onsets, means, key, rows, follow, (cases, deaths, survivors), *kernel.room()
    )
    return Counts(cases[..., :UNSEEN], deaths, survivors)


def _course(constants: Constants, p: Parameters) -> Course:
    scale = p.growth_variance / p.growth_mean
    mammograms = (
        *(p.mammogram_young_1984, p.mammogram_young_2000),
        *(p.mammogram_older_1984, p.mammogram_older_2000),
    )
    halves = [half**p.surfacing_slope for half in (p.surfacing_1990, p.surfacing_2000)]
    cure = constants.cure_in_situ, *[constants.cure_localized] * 2, constants.cure_regional, 0, 1
    return Course(
        scale * gammaincinv(p.growth_mean / scale, GROWTH_LEVELS),
        p.in_situ_size,
        p.lmp_size,
        round(2 * p.lmp_dwell),
        round(DRAWS * p.five_nodes / (1 - p.lmp_share)),
        round(DRAWS * (p.five_nodes + p.four_nodes) / (1 - p.lmp_share)),
        constants.spread,
        np.array(halves + [half**p.mammogram_slope for half in mammograms]),
        np.array([p.surfacing_slope, p.mammogram_slope]),
        np.rint(DRAWS * np.array(cure)).astype(int),
        constants.adjuvant,
    )
