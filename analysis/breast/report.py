"""The tables of one run of the model, and of many."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analysis.breast.kernel import IN_SITU, SMALL
from analysis.breast.registry import Registry
from analysis.breast.settings import OUTCOMES, BreastSettings, Parameters
from analysis.breast.simulation import ROWS, Counts
from analysis.breast.sources import sources
from analysis.breast.targets import outside
from analysis.chunks import Runner, cores, stream
from analysis.results import Caution, Result, Tables, safe

SHARES = {
    "in_situ_share": "In situ cases",
    "small_share": "Localized cases under 2 cm",
    "survivor_share": "Survivors",
}
PUBLISHED_SHARES = (0.44, 0.31, 0.30)
COLUMNS = safe(
    year="Year", outcome="Outcome", target="Target", lower="2.5%", upper="97.5%", rate="Simulated",
    floor="Envelope from", ceiling="Envelope to", missed="Outside", held_back="Held back",
    figure="Figure", status="Status", source="Source", score="Score", points="Points",
    held_back_score="Held-back score", held_back_points="Held-back points", threshold="Threshold",
    first_year="First year", scored_to="Last year scored", last_year="Last year", among="Among",
    lmp_case_share="LMP", published_share="On the slides", lower_share="2.5%", upper_share="97.5%",
    case_share="All cases", own_targets="Own targets", **OUTCOMES, **SHARES,
)  # fmt: skip
BAND_RUNS, BAND_WOMEN = 4, 6_000_000
USUAL_WOMEN = BreastSettings.model_fields["women"].default
SPLIT_FROM = 10_000_000


def notices(registry: Registry) -> list[str]:
    derived = " and targets derived from SEER" * registry.targets.are_bundled
    said = [
        Caution(
            f"A reconstruction of the Wisconsin model, with fitted constants{derived}. For "
            "research and teaching, not for clinical or policy decisions."
        ),
        *registry.targets.notices,
        *registry.inputs.notices,
    ]
    if not registry.targets.are_bundled:
        bundled = "" if "background" in registry.inputs.own else " and the background incidence"
        said.append(
            Caution(
                f"The constants{bundled} were made for the United States in 1975-2000. Check "
                "them, and the use of screening, for your registry."
            )
        )
    if (women := registry.size[0]) < USUAL_WOMEN / 2:
        said.append(
            Caution(
                f"With {women:,} women, a rate varies {(USUAL_WOMEN / women) ** 0.5:.1f} times as "
                "much as with three million. The envelopes widen to match, so poor models fit too."
            )
        )
    return said


def lmp_shares(registry: Registry, counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """By year, of in situ, small localized and all cases; and `SHARES` in the last scored year."""
    by_year = counts.cases[:, 1:].reshape(2, *registry.population.weights.shape, -1).sum(axis=2)
    classes = np.stack([by_year[..., IN_SITU], by_year[..., SMALL], by_year.sum(axis=2)], axis=1)
    with np.errstate(invalid="ignore"):
        yearly, survivors = (
            classes[1] / classes.sum(axis=0),
            counts.survivors / counts.survivors.sum(),
        )
    return yearly, np.append(yearly[:2, registry.targets.scored - 1], survivors[1])


def fit_table(registry: Registry, rates: np.ndarray, **bands: np.ndarray) -> pd.DataFrame:
    """A row for each outcome and year."""
    targets, count = registry.targets, len(OUTCOMES)
    years, unscored = targets.years, np.full((2, 1, len(targets.years)), np.nan)
    floor, ceiling = np.concatenate([registry.envelopes, unscored], axis=1)
    missed = np.vstack([outside(rates, registry.envelopes), np.zeros(len(years), bool)])
    values = {"target": targets.rates, "floor": floor, "ceiling": ceiling, "rate": rates} | bands
    return pd.DataFrame(
        {
            "outcome": np.repeat(list(OUTCOMES), len(years)),
            "year": np.tile(years, count),
            **{name: each.ravel() for name, each in values.items()},
            "missed": missed.ravel(),
            "held_back": np.tile(np.arange(len(years)) >= targets.scored, count),
        }
    )


def setting_of(registry: Registry) -> dict[str, Any]:
    targets = registry.targets
    return {
        "points": targets.points(),
        "held_back_points": targets.points(held_back=True),
        "threshold": targets.threshold,
        "first_year": targets.years[0],
        "scored_to": targets.years[targets.scored - 1],
        "last_year": targets.years[-1],
        "own_targets": not targets.are_bundled,
    }


def further_seeds(seed: int, count: int) -> list[int]:
    return list(stream(seed, "replications", 0).integers(2**32, size=count).tolist())


@dataclass(frozen=True, eq=False)
class Run:
    """One history. `banded` runs a few more beside it, as a page will want their band."""

    registry: Registry
    settings: BreastSettings
    banded: bool = False

    def _simulate(self, seeds: Sequence[int]) -> list[Counts]:
        pieces = cores() if self.settings.women > SPLIT_FROM else 1
        jobs = [
            (self.settings, seed, rows) for seed in seeds for rows in np.array_split(ROWS, pieces)
        ]
        if len(jobs) == 1:
            return [self.registry.counts(*jobs[0])]
        parts = list(Runner().map(self.registry.counts, jobs))
        runs = (zip(*parts[at : at + pieces], strict=True) for at in range(0, len(parts), pieces))
        return [Counts(*(np.sum(each, axis=0) for each in run)) for run in runs]

    @cached_property
    def several(self) -> list[Counts]:
        seed, more = self.settings.seed, (BAND_RUNS - 1) * (self.settings.women <= BAND_WOMEN)
        return self._simulate([seed, *further_seeds(seed, more)])

    @cached_property
    def counts(self) -> Counts:
        return (self.several if self.banded else self._simulate([self.settings.seed]))[0]

    @cached_property
    def rates(self) -> np.ndarray:
        return self.registry.rates(self.counts)

    def result(self, **more: Any) -> Result[BreastSettings]:
        names = ("rates", "fit", "overdiagnosis", "shares", "summary", "sources")
        makers = {name: getattr(self, f"_{name}") for name in names} | more
        schema = dict.fromkeys(makers, COLUMNS)
        return Result(Tables(makers), schema, notices(self.registry), self.settings)

    def _rates(self) -> pd.DataFrame:
        rates = dict(zip(OUTCOMES, self.rates, strict=True))
        return pd.DataFrame({"year": self.registry.targets.years} | rates)

    def _fit(self) -> pd.DataFrame:
        """The band is where another history would fall: each cell's count is Poisson."""
        runs = self.several
        mean, variance = (
            np.mean([self.registry.rates(each, power) for each in runs], axis=0) for power in (1, 2)
        )
        half = 1.96 * np.sqrt(variance * (1 + 1 / len(runs)))
        return fit_table(self.registry, self.rates, lower=(mean - half).clip(0), upper=mean + half)

    def _overdiagnosis(self) -> pd.DataFrame:
        yearly, _ = lmp_shares(self.registry, self.counts)
        shares = dict(zip(("in_situ_share", "small_share", "case_share"), yearly, strict=True))
        return pd.DataFrame({"year": self.registry.targets.years} | shares)

    def _shares(self) -> pd.DataFrame:
        return _shares_table(lmp_case_share=lmp_shares(self.registry, self.counts)[1])

    def _summary(self) -> pd.DataFrame:
        score, held_back = self.registry.scores(self.rates)
        return pd.DataFrame(
            [{"score": score, "held_back_score": held_back} | setting_of(self.registry)]
        )

    def _sources(self) -> pd.DataFrame:
        own = [] if self.registry.targets.are_bundled else ["data"]
        return sources({*own, *self.registry.inputs.own})


def _shares_table(**columns: Any) -> pd.DataFrame:
    return pd.DataFrame(
        {"among": list(SHARES.values())} | columns | {"published_share": PUBLISHED_SHARES}
    )


def _history(
    registry: Registry, parameters: Parameters, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    counts = registry.counts(parameters, seed)
    return registry.rates(counts), lmp_shares(registry, counts)[1]


def histories(
    registry: Registry, parameters: Sequence[Parameters], seed: int, runner: Runner
) -> dict[str, pd.DataFrame]:
    """A run on a seed of its own for each of `parameters`: the median and 95% range, and scores."""
    seeds = further_seeds(seed, len(parameters))
    jobs = [(registry, *each) for each in zip(parameters, seeds, strict=True)]
    rates, shares = map(np.array, zip(*runner.gather(_history, jobs, "Simulating"), strict=True))
    lower, median, upper = np.quantile(rates, [0.025, 0.5, 0.975], axis=0)
    low, middle, high = pd.DataFrame(shares).quantile([0.025, 0.5, 0.975]).to_numpy()
    score, held_back = registry.scores(rates)
    return {
        "bands": fit_table(registry, median, lower=lower, upper=upper),
        "histories": pd.DataFrame({"score": score, "held_back_score": held_back}),
        "share_ranges": _shares_table(lmp_case_share=middle, lower_share=low, upper_share=high),
        "setting": pd.DataFrame([setting_of(registry)]),
    }
