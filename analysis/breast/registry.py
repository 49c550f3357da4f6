"""A registry's population over its years: the simulated rates, and their score."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from analysis.breast import kernel
from analysis.breast.inputs import AGES, Grid, Inputs
from analysis.breast.population import LIFE, Cohorts, Screening
from analysis.breast.settings import Constants, Parameters, RegistrySettings
from analysis.breast.simulation import ROWS, Counts, Era, simulate
from analysis.breast.targets import Targets, outside
from analysis.errors import InputError
from analysis.place.standards import built_in

BURN_IN = 25
GROUPS = 14  # of age: 20-24 to 80-84, and 85 and over
CLASSES = np.eye(4)[[0, 1, 1, 2, 3]]
"""The stage of each of the kernel's classes of diagnosis."""


@dataclass(frozen=True, eq=False)
class Population:
    """`weights` is what one case adds to the standardised rate, by year and age group."""

    women: kernel.Women
    eras: list[Era]  # to the end of the scored years, and after
    weights: np.ndarray
    noise: np.ndarray  # by year: a rate's variance over its mean


@lru_cache(maxsize=4)
def _population(
    inputs: Inputs, constants: Constants, years: range, scored_to: int, women: int, standard: str
) -> Population:
    start = years[0] - BURN_IN
    cohorts = Cohorts.of(inputs, start - len(AGES) + 1, years[-1])
    times = cohorts.times
    # A cohort joins at the start, or at 20 if that is later.
    joins = (times < start).sum(axis=1)
    year_joined, every = times[:, 0] + joins // 2, np.arange(len(times))
    joining = _single_years(inputs.population, year_joined + 0.25)[joins // 2, every]
    if not (counted := joining[year_joined < scored_to + 1].sum()):
        raise InputError("The population table has no women of 20 or more.", "population.file")
    people = cohorts.alive * (women / counted * joining / cohorts.alive[every, joins])[:, None]
    people *= (times > start) & (times < years[-1] + 1)

    # Slot 0 takes what happens before or after the targets' years.
    group = np.minimum(LIFE // 10, GROUPS - 1)
    slot = 1 + (times.astype(int) - years[0]) * GROUPS + group
    slot *= (times > years[0]) & (times < years[-1] + 1)

    def by_slot(values: np.ndarray) -> np.ndarray:
        return np.bincount(slot.ravel(), values.ravel() / 2)[1:].reshape(-1, GROUPS)

    person_years, bands = by_slot(people), built_in(standard)
    if not person_years.all():
        raise InputError(
            "Some age group of the simulated population is empty. Give the population table "
            "women at every age from 20 to 84.",
            "population.file",
        )
    shares = np.array([bands[band] for band in sorted(bands) if band[0] >= AGES[0]])
    weights = 1e5 * shares / sum(bands.values()) / person_years
    background = np.interp(
        20.5 + LIFE // 2, inputs.background.middles, inputs.background.values[:, 0]
    )
    expected = by_slot(people * background)
    noise = (weights**2 * expected).sum(axis=1) / (weights * expected).sum(axis=1)

    screening = Screening.historical(inputs, constants, times)
    # The women are followed just long enough for a census at the end of the last year.
    followed = Cohorts(times, cohorts.alive * (times < years[-1] + 1.5))
    scored = times < scored_to + 1
    eras = [Era.of(people * part, times, constants) for part in (scored, ~scored)]
    return Population(followed.women(screening, slot, scored_to), eras, weights, noise)


def _single_years(population: Grid, years: np.ndarray) -> np.ndarray:
    """Women by year of age, each group spread evenly."""
    each = population.at(years) / np.diff(population.edges)[:, None]
    groups = population.groups()
    return each[groups] * (groups >= 0)[:, None]


@dataclass(frozen=True, eq=False)
class Registry:
    targets: Targets
    inputs: Inputs
    constants: Constants
    population: Population
    envelopes: np.ndarray
    size: tuple[int, str]  # the women, and the standard

    @classmethod
    def of(cls, tables: Mapping[str, object], settings: RegistrySettings) -> Self:
        targets, inputs = Targets.of(tables.get("data"), settings), Inputs.of(tables)
        constants = Constants(**settings.model_dump(include=set(Constants.model_fields)))
        years = range(targets.years[0], targets.years[-1] + 1)
        size = settings.women, settings.standard
        population = _population(inputs, constants, years, years[targets.scored - 1], *size)
        return cls(
            targets, inputs, constants, population, targets.envelopes(population.noise), size
        )

    def counts(
        self, parameters: Parameters, seed: int, rows: np.ndarray = ROWS, whole: bool = True
    ) -> Counts:
        """Unless `whole`, only what the score needs: diagnoses in the scored years."""
        women, background = self.population.women, self.inputs.background
        eras = self.population.eras[: 1 + whole]
        return simulate(women, eras, background, self.constants, parameters, seed, rows, whole)

    def rates(self, counts: Counts, power: int = 1) -> np.ndarray:
        """By outcome and year. With `power` 2, their variances."""
        events = np.column_stack([counts.cases.sum(axis=0) @ CLASSES, counts.deaths])[1:]
        weights = self.population.weights
        rates = np.einsum("ygo,yg->oy", events.reshape(*weights.shape, -1), weights**power)
        rates[0] *= self.constants.in_situ_counted**power
        return rates

    def scores(self, rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of the scored years, and of the held-back ones."""
        missed = outside(rates, self.envelopes).sum(axis=-2)
        scored = self.targets.scored
        return missed[..., :scored].sum(axis=-1), missed[..., scored:].sum(axis=-1)

    @cached_property
    def identity(self) -> str:
        """A digest of all that a score depends on, beside the parameters and the seed."""
        targets, inputs = self.targets, self.inputs
        grids = (inputs.population, inputs.background, inputs.deaths, inputs.screening)
        arrays = [targets.years, targets.rates[:4], *(each for g in grids for each in astuple(g))]
        figures = [each.astype(float).tolist() for each in arrays]
        text = json.dumps([figures, targets.scored, self.size, self.constants.model_dump()])
        return hashlib.sha256(text.encode()).hexdigest()

    def __call__(self, parameters: Mapping[str, float], seed: int) -> float:
        """A run's score."""
        counts = self.counts(Parameters.parse(parameters), seed, whole=False)
        return float(self.scores(self.rates(counts))[0])
