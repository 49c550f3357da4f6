"""Screening policies, compared on one birth cohort that is followed for life."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import pandas as pd

from analysis.breast import ensemble
from analysis.breast.kernel import Women
from analysis.breast.population import LIFE, Cohorts, Screening
from analysis.breast.registry import Registry
from analysis.breast.report import further_seeds, notices
from analysis.breast.settings import BreastSettings, Parameters
from analysis.breast.simulation import Era, simulate
from analysis.chunks import Runner
from analysis.errors import InputError
from analysis.method import Arrays
from analysis.results import Caution, Result, safe

COHORT, MEMBERS = 1_000_000, 40
Policy = str | tuple[int, int, int]
"""'none', 'historical', or the first age, the last, and the years between mammograms."""
STANDARD: tuple[Policy, ...] = (
    *("none", "historical"),
    *((50, 69, 3), (50, 69, 2), (50, 74, 2), (40, 74, 2), (50, 74, 1), (40, 79, 1)),
)
MEASURES = {
    "mammograms": "Mammograms",
    "diagnoses": "Diagnoses",
    "deaths": "Deaths",
    "averted": "Deaths averted",
    "years_gained": "Life-years gained",
    "overdiagnosed": "Overdiagnosed",
}
COLUMNS = safe(
    policy="Policy", measure="Per 1,000 women", median="Median", lower="2.5%", upper="97.5%",
    sliders="At the sliders' values", chosen="Chosen", **MEASURES,
)  # fmt: skip


def label(policy: Policy) -> str:
    if isinstance(policy, str):
        return policy.capitalize()
    first, last, interval = policy
    return f"{first}-{last}, " + ("yearly" if interval == 1 else f"every {interval} years")


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each member of the ensemble meets the same tumours under every policy."""

    registry: Registry
    members: list[Parameters]
    settings: BreastSettings
    notices: list[str]

    @classmethod
    def of(cls, tables: Mapping[str, object], settings: BreastSettings) -> Self:
        registry, own = Registry.of(tables, settings), tables.get("ensemble")
        members, said = ensemble.members(own, registry.targets.threshold, MEMBERS, settings.seed)
        if own is None and not ensemble.suits(registry):
            said.append(
                Caution(
                    "The spread is that of the bundled ensemble, which was fitted to other "
                    "targets, inputs or constants. Calibrate yours, and upload its feasible points."
                )
            )
        return cls(registry, members, settings, said)

    @cached_property
    def cohort(self) -> Cohorts:
        return Cohorts.of(self.registry.inputs, self.settings.born + 20, self.settings.born + 20)

    @cached_property
    def era(self) -> Era:
        """The secular trend stops where the targets do."""
        times = np.minimum(self.cohort.times, self.registry.targets.years[-1] + 1)
        return Era.of(COHORT * self.cohort.alive, times, self.registry.constants)

    def _screening(self, policy: Policy) -> Screening:
        if policy == "historical":
            return Screening.historical(
                self.registry.inputs, self.registry.constants, self.cohort.times
            )
        if isinstance(policy, str):
            return Screening.regular(50, 50, 1, attendance=0)
        return Screening.regular(*policy, self.settings.attendance)

    def lifetimes(
        self, policies: Sequence[Policy], runs: Sequence[tuple[Parameters, int]], runner: Runner
    ) -> np.ndarray:
        """By policy and run, per 1,000 women: mammograms, diagnoses, deaths, life-years lost."""
        jobs = []
        for screening in map(self._screening, policies):
            women = self.cohort.women(screening, LIFE[None], self.settings.born)
            jobs += [(self.registry, self.era, women, screening, *each) for each in runs]
        found = runner.gather(_lifetime, jobs, "Following the cohort")
        return np.reshape(found, (len(policies), len(runs), -1))

    @property
    def runs(self) -> list[tuple[Parameters, int]]:
        return list(zip(self.members, further_seeds(self.settings.seed, MEMBERS), strict=True))


def _lifetime(
    registry: Registry,
    era: Era,
    women: Women,
    screening: Screening,
    parameters: Parameters,
    seed: int,
) -> np.ndarray:
    counts = simulate(
        women, [era], registry.inputs.background, registry.constants, parameters, seed
    )
    alive = women.alive[: len(LIFE)].astype(float)
    cases, living = counts.cases.sum(axis=(0, 2)), np.maximum(alive, 1e-12)
    # A woman's screening ends at her diagnosis.
    undiagnosed = 1 - np.cumsum(np.append(0, cases / (COHORT * living))[:-1])
    mammograms = COHORT * screening.mammograms()[0] @ (alive * undiagnosed.clip(0))
    years_left = (np.cumsum(alive[::-1])[::-1] / living - 1) / 2
    totals = mammograms, cases.sum(), counts.deaths.sum(), counts.deaths @ years_left
    return np.array(totals) * 1000 / COHORT


def compute(comparison: Comparison, runner: Runner) -> Arrays:
    return {"lifetimes": comparison.lifetimes(STANDARD, comparison.runs, runner)}


def _measures(lifetimes: np.ndarray) -> np.ndarray:
    """`MEASURES`, along the last axis. The first policy is to screen nobody."""
    saved = lifetimes[0] - lifetimes
    return np.concatenate([lifetimes[..., :3], saved[..., 2:], 0 - saved[..., 1:2]], axis=-1)


class Report:
    def __init__(self, comparison: Comparison, arrays: Arrays, _live: bool) -> None:
        self.comparison, self.standard = comparison, arrays["lifetimes"]
        self.other = lru_cache(64)(
            lambda policy: comparison.lifetimes([policy], comparison.runs, Runner())
        )

    def __call__(self, settings: BreastSettings) -> Result[BreastSettings]:
        if settings.last_age < settings.first_age:
            raise InputError(
                f"Screening would end at {settings.last_age}, before it begins at "
                f"{settings.first_age}. Change one of the ages.",
                "last_age",
            )
        comparison, chosen = (
            self.comparison,
            (settings.first_age, settings.last_age, settings.interval),
        )
        policies, lifetimes = list(STANDARD), self.standard
        if chosen not in STANDARD:
            policies, lifetimes = (
                [*policies, chosen],
                np.concatenate([lifetimes, self.other(chosen)]),
            )
        lower, median, upper = np.quantile(_measures(lifetimes), [0.025, 0.5, 0.975], axis=1)
        own = _measures(comparison.lifetimes(policies, [(settings, settings.seed)], Runner()))
        names, marked = list(map(label, policies)), [each == chosen for each in policies]
        medians = dict(zip(MEASURES, median.T, strict=True))
        spread = {
            "policy": np.repeat(names, len(MEASURES)),
            "measure": np.tile(list(MEASURES), len(names)),
            **{
                name: each.ravel()
                for name, each in (
                    ("median", median),
                    ("lower", lower),
                    ("upper", upper),
                    ("sliders", own),
                )
            },
        }
        tables = {
            "policies": pd.DataFrame({"policy": names} | medians | {"chosen": marked}),
            "spread": pd.DataFrame(spread),
        }
        said = [*notices(comparison.registry), *comparison.notices]
        return Result(tables, dict.fromkeys(tables, COLUMNS), said, settings)
