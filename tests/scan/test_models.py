"""Every model in every combination of time and shape, against its naive twin and the null."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial import Delaunay

import analysis
from analysis.chunks import stream
from analysis.sampling import contingency
from analysis.scan.engine import records
from analysis.scan.engine.null import Null, as_block
from analysis.scan.problem import prepare
from tests.scan import twin
from tests.scan.simulated import ROLES, simulated

GRID = np.random.default_rng(1).uniform(0, 100, (7, 2))
DESIGNS = [
    *((kind, "spatial", "circle", side) for kind in ROLES for side in ("high", "low", "both")),
    *(
        (kind, timing, "circle", "both")
        for kind in ROLES
        for timing in ("retrospective", "prospective")
    ),
    *((kind, "temporal", "circle", "both") for kind in ("poisson", "bernoulli", "exponential")),
    ("normal", "temporal_prospective", "circle", "high"),
    *((kind, "spatial", "ellipse", "both") for kind in ("bernoulli", "weighted")),
    ("poisson", "prospective", "ellipse", "high"),
    *((kind, "retrospective", "grid", "high") for kind in ("poisson", "normal")),
]
DESIGNS = [
    (kind, timing, shape, side)
    for kind, timing, shape, side in DESIGNS
    if (kind, timing) != ("permutation", "spatial") and (kind, side) != ("multinomial", "low")
]


def brute_force(kind, timing, shape, side, table, columns):
    """(scores by dataset, centre, members, start, stop) for every window."""
    area, ids = pd.factorize(table["id"], sort=True)
    step, steps = pd.factorize(table["day"], sort=True)[0], table["day"].nunique()
    xy = table.groupby("id")[["x", "y"]].first().to_numpy()
    size = np.bincount(area, columns.get("size"))
    windows = twin.windows(xy, size, 0.5, shape, GRID if shape == "grid" else None)
    if timing.startswith("temporal"):
        windows = [(0, np.arange(len(ids)), 1)]
    found, known = [], {}
    for centre, members, penalty in windows:
        for start, stop in twin.periods(steps, max(1, steps // 2), "prospective" in timing):
            inside = np.isin(area, members) & (step >= start) & (step < stop)
            if (key := inside.tobytes()) not in known:
                known[key] = twin.score(kind, side, inside, columns)
            found.append((penalty * known[key], centre, ids[members], start, stop))
    return found, steps


@pytest.mark.parametrize(("kind", "timing", "shape", "side"), DESIGNS)
def test_null_maxima_and_clusters_equal_the_twins(kind, timing, shape, side, monkeypatch):
    monkeypatch.setattr(records, "RECORDS_AT_ONCE", 200)
    steps = 1 if timing == "spatial" else 5
    areas = 14 if (steps, shape) == (1, "circle") else 6
    table, settings = simulated(kind, len(side + timing), areas, steps, people=70, effect=1.0)
    settings |= {"timing": timing, "shape": shape.replace("grid", "circle"), "replicates": 63}
    settings |= {} if kind == "multinomial" else {"direction": side}
    data = {"data": table} | (
        {"centres": pd.DataFrame(GRID, columns=[*"xy"])} if shape == "grid" else {}
    )
    problem = prepare(data, analysis.ScanSettings(**settings))
    study, rng = problem.study, np.random.default_rng(5)

    # Dataset 0 is the table; the other 63 are made here, by chance.
    if study.outcomes:
        orders = np.array([np.arange(70), *(rng.permutation(70) for _ in range(63))])
        names = ("stage", "months", "censored", "value", "weight")
        columns = {name: table[name].to_numpy()[orders.T] for name in names}
        others = [replace(study, outcomes=study.outcomes.only(order)) for order in orders]
    else:
        cases, size = table["cases"].to_numpy(), table["people"].to_numpy()
        if kind == "permutation":
            size = np.prod([table.groupby(by)["cases"].transform("sum") for by in ("id", "day")], 0)
        drawn = rng.multivariate_hypergeometric(size, cases.sum(), 63)
        columns = {"cases": np.vstack([cases, drawn]).T, "size": size}
        others = [replace(study, rows=study.rows.assign(value=1.0 * c)) for c in columns["cases"].T]
    maps = np.stack([problem.cells.model(each).sums for each in others], 2)
    null, best = Null.of(problem.null_model), np.zeros((1, 64))
    block = as_block(null, maps.astype(np.int64) if null.model.is_count else maps)
    for windows in problem.shapes.windows(np.arange(len(problem.shapes.circles.origins))):
        windows.raise_maxima(null, [block], best)
    found, steps = brute_force(kind, timing, shape, side, table, columns)
    assert best[0] == pytest.approx(np.max([each[0] for each in found], axis=0), rel=1e-8, abs=1e-9)

    result = analysis.run("scan", data, **settings)
    floor = result.tables["null"]["llr"].min() + 1e-9
    expected = twin.clusters([(each[0][0], *each[1:]) for each in found], steps, floor)
    ours = result.tables["clusters"]
    assert ours.get("statistic", ours["llr"]).tolist() == pytest.approx(
        [each[0] for each in expected]
    )
    assert ours["members"].tolist() == [sorted(each[2]) for each in expected]


@pytest.mark.parametrize("radius", [None, 0, 20, 33.3])
def test_clusters_at_other_times_follow_the_reporting_radius(radius):
    table, settings = simulated("poisson", 8, areas=7, steps=12, people=900)
    table["cases"] = np.random.default_rng(2).negative_binomial(3, 3 / (3 + table["people"] / 5))
    columns = {"cases": table[["cases"]].to_numpy(), "size": table["people"].to_numpy()}
    found, steps = brute_force("poisson", "retrospective", "circle", "high", table, columns)
    xy = table.groupby("id")[["x", "y"]].first()
    within = [
        (each[0][0], *each[1:])
        for each in found
        if radius is None or np.hypot(*(xy.loc[each[2][-1]] - xy.iloc[each[1]])) <= radius
    ]
    result = analysis.run("scan", table, **settings, report_radius=radius)
    expected = twin.clusters(within, steps, result.tables["null"]["llr"].min())
    ours = result.tables["clusters"]
    assert ours["llr"].tolist() == pytest.approx([each[0] for each in expected])
    assert ours["first_step"].tolist() == [each[3] + 1 for each in expected]
    assert ours["members"].explode().duplicated().any()  # some area is in two, at different times


@pytest.mark.parametrize(
    ("kind", "side", "mid_p"),
    [
        ("poisson", "high", None),
        ("poisson", "both", 0.2),
        ("bernoulli", "low", None),
        ("bernoulli", "high", 0.3),
    ],
)
def test_flexible_windows_equal_all_connected_sets(kind, side, mid_p):
    table, settings = simulated(kind, 6, areas=16, people=150, effect=0.6)
    xy, people = table[["x", "y"]].to_numpy(), table["people"].to_numpy()
    pairs = Delaunay(xy).simplices[:, :2]
    borders = np.zeros((16, 16), int)
    borders[*pairs.T] = borders[*pairs.T[::-1]] = 1
    data = {
        "data": table,
        "neighbours": pd.DataFrame(table["id"].to_numpy()[pairs], columns=[*"ab"]),
    }
    settings |= {"shape": "flexible", "nearest": 7, "mid_p": mid_p, "direction": side}
    settings |= {"max_share": 0.3, "replicates": 64}
    problem = prepare(data, analysis.ScanSettings(**settings))
    maps = problem.null_model.in_whole_numbers().draw(stream(1, "null maps", 0), 64)
    cases = np.column_stack([table["cases"], maps[problem.places.location]])
    rate = table["cases"].sum() / people.sum()
    law = (
        stats.poisson(people[:, None] * rate)
        if kind == "poisson"
        else stats.binom(people[:, None], rate)
    )
    above = law.sf(cases) + law.pmf(cases) / 2
    scored = []
    for members in twin.connected_sets(xy, borders, 7):
        if people[members].sum() <= 0.3 * people.sum():
            llr = [
                twin.score(kind, one, np.isin(range(16), members), {"cases": cases, "size": people})
                * (tail[members] < (mid_p or 2)).all(axis=0)
                for one, tail in (("high", above), ("low", 1 - above))
                if side in (one, "both")
            ]
            scored.append((np.max(llr, axis=0), table["id"][members].tolist()))
    result = analysis.run("scan", data, **settings)
    null = np.max([llr[1:] for llr, _ in scored], axis=0)
    assert result.tables["null"]["llr"].tolist() == pytest.approx(null)
    expected = []
    for llr, members in sorted(scored, key=lambda each: -each[0][0]):
        if llr[0] > max(null.min() + 1e-9, 0.001) and not any(
            {*members} & {*other} for other in expected
        ):
            expected.append(members)
    assert result.tables["clusters"]["members"].tolist() == expected


def null_p_values(kind, more, tables):
    """Of tables without a cluster, but with whatever the settings claim to allow for."""
    p_values = []
    for seed in range(tables):
        steps = 1 if more.get("timing", "spatial") == "spatial" else 14
        table, settings = simulated(kind, seed, 20, steps, people=400)
        if "trend" in more or "weekday" in more:
            day, area = (pd.factorize(table[name])[0] for name in ("day", "id"))
            risk = np.exp(day / 10) if "trend" in more else 1 + (day % 7 == area % 7)
            table["cases"] = np.random.default_rng(seed).poisson(table["people"] * risk / 5)
        data = {"data": table}
        if more.get("shape") == "flexible":
            pairs = table["id"].to_numpy()[Delaunay(table[["x", "y"]]).simplices[:, :2]]
            data["neighbours"] = pd.DataFrame(pairs, columns=[*"ab"])
        result = analysis.run("scan", data, **settings | more, replicates=59, seed=seed)
        p_values.append(min(result.tables["clusters"]["p_value"], default=1))
    return np.array(p_values)


NULLS = [
    ("ordinal", {}),
    ("multinomial", {"timing": "prospective"}),
    ("exponential", {"direction": "both"}),
    ("normal", {"timing": "temporal"}),
    ("weighted", {"direction": "low"}),
    ("permutation", {"timing": "prospective", "weekday": True}),
    ("poisson", {"timing": "retrospective", "trend": "periods"}),
    ("poisson", {"shape": "flexible", "nearest": 8}),
]


@pytest.mark.parametrize(("kind", "more"), NULLS)
def test_each_model_holds_its_size(kind, more):
    p_values = null_p_values(kind, more, 250)
    for level in (0.05, 0.2, 0.5):
        assert stats.binomtest(int((p_values <= level).sum()), 250, level).pvalue > 0.002


@pytest.mark.parametrize("scale", [1, 3000])  # dealt one by one, and by Patefield's algorithm
def test_random_tables_keep_their_totals_and_are_hypergeometric(scale):
    rows, columns = scale * np.array([4, 0, 11, 5]), scale * np.array([7, 3, 0, 10])
    counts = np.zeros((4, 4, 8000), np.int32)
    contingency(np.random.default_rng(1), rows, columns, counts)
    assert (rows == counts.sum(axis=1).T).all()
    assert (columns == counts.sum(axis=0).T).all()
    for row, column in ((0, 0), (2, 1), (3, 3)):
        law = stats.hypergeom(rows.sum(), rows[row], columns[column])
        assert counts[row, column].mean() == pytest.approx(
            law.mean(), abs=4 * law.std() / 8000**0.5
        )
        assert counts[row, column].var() == pytest.approx(law.var(), rel=0.07)
