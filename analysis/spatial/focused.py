"""Tests of raised risk around a site, and risk by distance from it."""

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.special import betainc, chdtrc, ndtr

from analysis.chunks import Runner
from analysis.errors import InputError
from analysis.inference import poisson_tails
from analysis.method import Arrays
from analysis.place.frame import AREA, CASES, EXPECTED, from_cases
from analysis.place.standards import gamma_limits
from analysis.results import Result, Tables, no_rows, safe
from analysis.spatial import rings, sites
from analysis.spatial.outcome import NULL, TESTS, Outcome
from analysis.spatial.problem import Problem
from analysis.spatial.region import BLOCK, Region, null_maps
from analysis.spatial.rings import Rings
from analysis.spatial.settings import FOCUSED, SpatialSettings

BANDS, BLOCKS_AT_ONCE = 8, 4
COUNTS = {"cases": CASES, "expected": EXPECTED}
SCHEMA = {
    "tests": {name: TESTS[name] for name in TESTS if name != "p_permutation"},
    "null": NULL,
    "cutoffs": safe(radius="Radius", areas="Areas")
    | COUNTS
    | from_cases(sir="Observed / expected", p_poisson="p, Poisson", p_binomial="p, binomial")
    | from_cases(p_value="p, for all radii"),
    "bands": safe(start="From", end="To", distance="Mean distance")
    | COUNTS
    | from_cases(sir="Observed / expected", lower="Lower limit", upper="Upper limit"),
    "areas": AREA
    | safe(distance="Distance")
    | COUNTS
    | from_cases(isotonic="Stone's fit", diggle="Diggle's fit"),
    "diggle": safe(deviance="Deviance", alpha="α", beta="β", rho="ρ"),
    "sites": safe(site="Site", x="X or longitude", y="Y or latitude"),
    "summary": safe(
        p_overall="Overall p",
        unit="Unit",
        radius="Radius",
        file_unused="The file of sites is not used",
    ),
}


def _distances(problem: Problem, settings: SpatialSettings) -> np.ndarray | None:
    if not (chosen := sites.chosen_sites(problem.sites, settings)):
        return None
    role = "site_x" if settings.site_x is not None and not settings.site else "sites.file"
    found = sites.distances(problem.region, list(chosen.values()), role)
    if np.ptp(found) <= 1e-9 * found.max():
        raise InputError("Every area is equally far from the site, so none is nearer.", role)
    return found


def _rings(region: Region, found: np.ndarray, radii: np.ndarray) -> Rings:
    ring = np.unique((found / found.max()).round(10), return_inverse=True)[1]
    distance = np.bincount(ring, found) / np.bincount(ring)
    people = np.bincount(ring, region.areas["population"]) if region.people else None
    expected = np.bincount(ring, region.expected)
    return Rings(ring, distance, expected, people, region.extent[0] / 4, radii)


def compute(problem: Problem, settings: SpatialSettings, runner: Runner) -> Arrays:
    region, radii = problem.region, np.unique([*problem.radii, *filter(None, [settings.radius])])
    if (distances := _distances(problem, settings)) is None:
        return {"radii": radii}
    around = _rings(region, distances, radii)
    blocks, scores = -(-settings.replicates // BLOCK), []
    starts = range(0, blocks, BLOCKS_AT_ONCE)
    for number, start in enumerate(starts):
        draws = [
            (region.model, settings.seed, block)
            for block in range(blocks)[start : start + BLOCKS_AT_ONCE]
        ]
        maps = [region.cases[:, None]] * (not start) + list(runner.map(null_maps, draws))
        counts = around.counts(np.hstack(maps))
        fits = [(around, counts, reach) for reach in around.reaches]
        best = runner.part(number, len(starts)).gather(rings.diggle_grid, fits, "Simulating")
        scores.append(np.vstack([rings.statistics(around, counts), np.max(best, axis=0)]))
    fitted = rings.diggle_fit(around, around.counts(region.cases))
    scored = np.hstack(scores)[:, : settings.replicates + 1]
    return {"radii": radii, "distances": distances, "scores": scored, "diggle": np.array(fitted)}


def result(problem: Problem, arrays: Arrays, settings: SpatialSettings) -> Result[SpatialSettings]:
    region, radii = problem.region, arrays["radii"]
    chosen = sites.chosen_sites(problem.sites, settings)
    points = [(name, x, y) for name in chosen for x, y in chosen[name].tolist()]
    located = pd.DataFrame(points, columns=list(SCHEMA["sites"]))
    if not chosen:
        empty = {name: no_rows(SCHEMA[name], "test", "id", "name", "site") for name in SCHEMA}
        return Result(empty, SCHEMA, region.notices, settings)

    around = _rings(region, arrays["distances"], radii)
    rows = [("fixed_cutoff", radius) for radius in radii.tolist()] + [
        (name, np.nan) for name in list(FOCUSED)[1:]
    ]
    outcome = Outcome(rows, arrays["scores"], np.ones(len(rows)))
    shown = outcome.chosen({"fixed_cutoff": settings.radius})
    deviance, excess, decay, rho = arrays["diggle"].tolist()
    counts = around.counts(region.cases)

    def tests() -> pd.DataFrame:
        table = outcome.table(shown).set_index("test")
        table.loc["diggle", ["statistic", "p_approximate"]] = deviance, chdtrc(2, deviance)
        table.loc["lawson_waller", "p_approximate"] = ndtr(-table.at["lawson_waller", "statistic"])
        return table.reset_index()

    def areas() -> pd.DataFrame:
        falling = isotonic_regression(
            counts / around.expected, weights=around.expected, increasing=False
        ).x
        risk = rho * np.exp(around.log_risk(excess, decay**-0.5))
        if around.people is not None:
            risk = risk / (1 + risk) * around.people / around.expected
        fits = {"distance": around.distance, "isotonic": falling, "diggle": risk}
        table = region.areas.assign(**{name: values[around.ring] for name, values in fits.items()})
        return table[list(SCHEMA["areas"])].sort_values(
            "distance", kind="stable", ignore_index=True
        )

    row = (
        outcome.overall,
        region.unit,
        rows[shown["fixed_cutoff"]][1],
        bool(problem.sites) and not chosen.keys() <= problem.sites.keys(),
    )
    makers = {
        "tests": tests,
        "null": lambda: outcome.null(shown),
        "cutoffs": lambda: _cutoffs(around, counts, outcome),
        "bands": lambda: _bands(around, counts, settings.level),
        "areas": areas,
        "diggle": lambda: pd.DataFrame([arrays["diggle"]], columns=list(SCHEMA["diggle"])),
        "sites": located.copy,
        "summary": lambda: pd.DataFrame([row], columns=list(SCHEMA["summary"])),
    }
    return Result(Tables(makers), SCHEMA, region.notices, settings)


def _cutoffs(around: Rings, counts: np.ndarray, outcome: Outcome) -> pd.DataFrame:
    within, total = around.linear[: len(around.radii)], counts.sum()
    cases, expected = within @ counts, within @ around.expected
    binomial = betainc(
        np.maximum(cases, 1e-300), total - cases + 1, np.minimum(expected / total, 1)
    )
    columns = (
        *(around.radii, (within @ np.bincount(around.ring)).astype(int), cases, expected),
        cases / np.where(expected > 0, expected, np.nan),
        *(poisson_tails(cases, expected)[0], np.where(cases > 0, binomial, 1)),
        outcome.adjusted[: len(cases)],
    )
    return pd.DataFrame(dict(zip(SCHEMA["cutoffs"], columns, strict=True)))


def _bands(around: Rings, counts: np.ndarray, level: float) -> pd.DataFrame:
    """Bands that widen outwards in expected cases, whatever was observed."""
    before = (np.cumsum(around.expected) - around.expected) / around.expected.sum()
    starts = np.unique((BANDS * before ** (1 / 2.5)).astype(int), return_index=True)[1]
    cases, expected, moment = (
        np.add.reduceat(each, starts)
        for each in (counts, around.expected, around.expected * around.distance)
    )
    limits = gamma_limits(cases / expected, cases / expected**2, 1 / expected, level)
    ends = around.distance[np.append(starts[1:], 0) - 1]
    columns = (
        around.distance[starts],
        ends,
        moment / expected,
        cases,
        expected,
        cases / expected,
        *limits,
    )
    return pd.DataFrame(dict(zip(SCHEMA["bands"], columns, strict=True)))
