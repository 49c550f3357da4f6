"""The simulation against its twin, the prototype's figures, and its own promises."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import analysis
from analysis import BreastSettings
from analysis.breast import policies
from analysis.breast.inputs import FOLDER
from analysis.breast.registry import Registry
from analysis.breast.settings import OUTCOMES, STAGES
from analysis.breast.simulation import ROWS
from tests.breast import twin

OTHER = {
    **{"lmp_share": 0.2, "in_situ_size": 0.8, "lmp_size": 2.4, "lmp_dwell": 0.5, "onset_lag": 7.5},
    **{"onset_proportion": 1.2, "four_nodes": 0.1, "five_nodes": 0.05, "growth_variance": 0.06},
    **{"mammogram_young_1984": 3, "mammogram_young_2000": 1.2, "mammogram_older_2000": 0.6},
    **{"surfacing_1990": 4.5, "surfacing_2000": 2.2, "surfacing_slope": 2, "adjuvant": 0.7},
}


def agree(seen, expected, times):
    """Poisson counts against means from `times` as many women: cell by cell, and in all."""
    seen, expected = np.ravel(seen), np.ravel(expected)
    assert not seen[expected == 0].any()
    z = (seen - expected)[expected > 5] / np.sqrt(expected[expected > 5] * (1 + 1 / times))
    assert np.abs(z).max() < 4
    assert abs(seen.sum() - expected.sum()) < 3.5 * np.sqrt(expected.sum() * (1 + 1 / times))


@pytest.mark.parametrize(("values", "women"), [({}, 2_000_000), (OTHER, 1_000_000)])
def test_the_kernel_agrees_with_one_woman_at_a_time(values, women):
    chosen = BreastSettings(women=20 * women, **values)
    registry = Registry.of({}, chosen)
    ours = registry.counts(chosen, 1)
    cases, alive = twin.simulate(chosen, twin.us_births(women), 2)

    def tally(rows, cycles):
        """By third of the years from 1975, and under 50, to 69 and from 70."""
        year = 1950 + cycles // 2
        edges = np.arange(1975, 2009, 11) - 0.5, [0, 49.5, 69.5, 100]
        return np.histogram2d(year, year - rows["born"], edges)[0]

    def grouped(slots):
        return np.add.reduceat(slots[1:].reshape(3, 11, 14).sum(axis=1), [0, 6, 10], axis=1) / 20

    kind = np.where(cases["stage"] == 1, 2 - cases["small"], cases["stage"] + (cases["stage"] > 1))
    for lmp, number in np.argwhere(ours.cases.any(axis=1)):
        rows = cases[(cases["lmp"] == lmp) & (kind == number)]
        agree(tally(rows, rows["cycle"]), grouped(ours.cases[lmp, :, number]), 20)
    assert not ours.cases[1, :, 3:].any()
    dead = cases.dropna()
    agree(tally(dead, dead["death"]), grouped(ours.deaths), 20)
    living = cases.query("cycle < 102 and end > 102 and not death < 102")
    agree(np.bincount(living["lmp"]), ours.survivors / 20, 20)

    # The twin's own rate of deaths in 1990, standardised by hand.
    ages = 1990 - np.arange(1850, 2050)
    group = np.minimum(ages // 5 - 4, 13)[ages >= 20]
    person_years = np.bincount(group, alive[ages >= 20, 80:82].mean(axis=1))
    standard = [66478, 64529, 71044, 80762, 81851, 72118, 62716, 48454, 38793, 34264, 31773]
    weights = np.array([*standard, 26999, 17842, 15508]) / 10 / person_years
    assert 20 * registry.population.weights[15] == pytest.approx(weights, rel=0.03)


def test_a_policy_agrees_with_the_twin():
    chosen = BreastSettings(born=1940)
    comparison = policies.Comparison.of({}, chosen)
    runs = [(chosen, seed) for seed in range(10)]
    found = comparison.lifetimes(["historical", (45, 79, 3)], runs, analysis.Runner()).mean(axis=1)
    for ours, policy in zip(found, [(0, 0, 0), (45, 79, 3)], strict=True):
        cases, alive = twin.simulate(chosen, np.full(300_000, 1940), 3, policy, twin.CYCLES)
        agree([len(cases), cases["death"].count()], 300 * ours[1:3], 33)
        lost = (cases["end"] - 1 - cases["death"]).sum() / 2
        assert lost / 300 == pytest.approx(ours[3], rel=0.035)
    due = 2 * (np.arange(45, 80, 3) - 10)
    after = sum(((cases["cycle"] < cycle) & (cycle < cases["end"])).sum() for cycle in due)
    assert (alive[90, due].sum() - after) / 300 == pytest.approx(ours[0], rel=0.003)


def test_the_prototypes_figures():
    """A separate implementation of the same specification gave these, over 300 runs."""
    tables = analysis.run("breast_replications", replicates=100).tables
    rates = tables["bands"].pivot(index="outcome", columns="year", values="rate")
    theirs = [[2.9, 14.7, 24.2], [49.1, 80.4, 92.2], [42.7, 45.4, 37.8], [8.0, 8.4, 7.2]]
    assert rates.loc[list(STAGES), [1975, 1990, 2000]].to_numpy() == pytest.approx(
        np.array(theirs), rel=0.01, abs=0.2
    )
    assert tables["histories"]["score"].mean() == pytest.approx(6.5, abs=0.7)
    assert tables["share_ranges"]["lmp_case_share"].tolist() == pytest.approx(
        [0.46, 0.34, 0.18], abs=0.01
    )
    noise = Registry.of({}, BreastSettings()).population.noise
    assert noise[[0, 25]] == pytest.approx([0.048, 0.034], abs=0.0005)


def test_the_bundled_figures_are_those_of_their_sources(reference):
    def theirs(name):
        return pd.read_csv(reference / "breast-model" / f"{name}.csv", index_col=0)

    def ours(name):
        return pd.read_csv(FOLDER / f"{name}.csv", index_col=0).to_numpy()

    assert (ours("targets") == theirs("targets_derived").to_numpy()).all()
    assert (ours("background")[:, 0] == theirs("background_incidence").iloc[:, -1]).all()
    assert (ours("screening")[:, 2:] == theirs("nhis_mammography_percent").to_numpy().T).all()
    women = theirs("us_female_population_thousands").loc[20:95].to_numpy()
    assert ours("population") == pytest.approx(women, abs=0.5)
    hazards = theirs("us_female_death_hazard")
    life = np.exp(-np.cumsum([hazards.at[age, str(1930 + age)] for age in range(20, 71)]))
    cohort = policies.Comparison.of({}, BreastSettings(born=1930)).cohort
    assert cohort.alive[0, 2:104:2] == pytest.approx(life, abs=0.003)


def test_the_score_counts_points_outside_the_stated_envelopes():
    result = analysis.run("breast_model", lmp_share=0.3, seed=5)
    rates, targets = result.tables["rates"], pd.read_csv(FOLDER / "targets.csv")
    assert rates.columns.tolist() == ["year", *OUTCOMES]
    registry = Registry.of({}, result.settings)
    for rows, name in ((slice(0, 26), "score"), (slice(26, 33), "held_back_score")):
        centre = targets[list(STAGES)][rows].rolling(3, center=True, min_periods=1).mean()
        half = 1.96 * np.sqrt(centre.mul(registry.population.noise[rows], axis=0)) + 0.05 * centre
        missed = ((rates[list(STAGES)][rows] - centre).abs() > half).sum().sum()
        assert result.tables["summary"].at[0, name] == missed > 0
    assert registry({"lmp_share": 0.3}, 5) == result.tables["summary"].at[0, "score"]


def test_the_live_band_holds_other_runs():
    band = analysis.run("breast_model").tables["fit"]
    inside = [
        analysis.run("breast_model", seed=seed)
        .tables["fit"]["rate"]
        .between(band["lower"], band["upper"])
        for seed in range(2, 22)
    ]
    assert np.mean(inside) == pytest.approx(0.95, abs=0.025)


@pytest.mark.parametrize(
    ("step", "most"),
    [
        ({"lmp_share": 0.43}, 0.2),
        ({"onset_proportion": 0.91}, 0.2),
        ({"onset_lag": 3.5}, 0.5),
        ({"growth_variance": 0.013}, 0.6),  # slower growth moves many diagnoses to another year
    ],
)
def test_a_slider_step_jitters_less_than_a_new_seed(step, most):
    def rates(**more):
        return analysis.run("breast_model", **more).tables["rates"][list(STAGES)].to_numpy()

    def jitter(change):
        return np.diff(change / np.sqrt(rates()), axis=0).std()

    assert jitter(rates(**step) - rates()) < most * jitter(rates(seed=2) - rates())


@settings(max_examples=40)
@given(
    st.fixed_dictionaries(
        {
            "lmp_share": st.floats(0, 0.8),
            "five_nodes": st.floats(0, 0.2),
            "growth_mean": st.floats(0.001, 2),
            "growth_variance": st.floats(1e-6, 1),
            "lmp_size": st.floats(0.21, 7.9),
            "lmp_dwell": st.sampled_from([0.5, 2, 50]),
            "surfacing_1990": st.floats(0.05, 20),
            "mammogram_slope": st.floats(0.1, 12),
        }
    )
)
def test_any_parameters_give_counts_that_add_up(values):
    chosen = BreastSettings(women=100_000, **values)
    registry = Registry.of({}, chosen)
    whole = registry.counts(chosen, 1)
    parts = [registry.counts(chosen, 1, rows) for rows in np.array_split(ROWS, 3)]
    for total, *each in zip(whole, *parts, strict=True):
        assert (total == sum(each)).all() and (total >= 0).all()
    assert whole.deaths.sum() <= whole.cases[0].sum()
    assert (whole.survivors <= whole.cases.sum(axis=(1, 2))).all()
    scored = registry.counts(chosen, 1, whole=False).cases[:, 1 : 1 + 26 * 14]
    assert (scored == whole.cases[:, 1 : 1 + 26 * 14]).all()


def test_more_screening_finds_more_and_none_changes_nothing():
    table = (
        analysis.run("breast_policies", first_age=60, last_age=60)
        .tables["policies"]
        .set_index("policy")
    )
    assert table.loc["None", ["mammograms", "averted", "overdiagnosed"]].tolist() == [0, 0, 0]
    nested = table.loc[
        [
            "None",
            "60-60, every 2 years",
            "50-69, every 2 years",
            "50-74, every 2 years",
            "50-74, yearly",
        ]
    ]
    for name in ("mammograms", "averted", "overdiagnosed", "years_gained"):
        assert (np.diff(nested[name]) > 0).all()
