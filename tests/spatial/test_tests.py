"""The global and focused tests against naive twins, and on simulated null maps."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Geod
from scipy.spatial.distance import cdist
from scipy.special import gammaln
from scipy.stats import binom, poisson
from sklearn.isotonic import IsotonicRegression

import analysis
from analysis.spatial import battery
from analysis.spatial.settings import FOCUSED, GLOBAL
from tests.spatial.simulated import ROLES, region


def run(method, data, **settings):
    return analysis.run(method, data, **ROLES | {"replicates": 19} | settings).tables


def naive_windows(c, n, d, people, k):
    e, pairs, fullest, flagged = n * c.sum() / n.sum(), 0, 0, 0
    for i, order in enumerate(np.argsort(d, axis=1)):
        inside = c[order] @ np.clip((people - np.cumsum(n[order]) + n[order]) / n[order], 0, 1)
        pairs, fullest = pairs + c[i] * inside, max(fullest, inside)
        window = order[: np.searchsorted(np.cumsum(c[order]), k + 1) + 1]
        flagged += c[i] * (poisson.sf(k - 1, e[window].sum()) < 0.05)
    return {"cuzick_edwards": pairs, "cepp": fullest, "besag_newell": flagged}


@pytest.mark.parametrize(("areas", "single"), [(40, False), (900, False), (900, True)])
def test_statistics_equal_their_definitions(areas, single, monkeypatch):
    monkeypatch.setattr(battery, "SINGLE_PRECISION_FROM", 10 if single else 2000)
    rng = np.random.default_rng(areas)
    data = region(rng, areas, 3 * areas)
    table = data["data"]
    table.loc[table["x"] < 30, "cases"] *= 2
    data["neighbours"] = data["neighbours"].query("id != 'a00000'")  # an island
    c, n = table["cases"].to_numpy(), table["population"].to_numpy()
    e, d, total = n * c.sum() / n.sum(), cdist(*[table[["x", "y"]]] * 2), c.sum()
    w = np.zeros_like(d)
    w[tuple(data["neighbours"].map(lambda name: int(name[1:])).to_numpy().T)] = 1
    w, z = w + w.T, c / e - np.mean(c / e)
    want = naive_windows(c, n, d, n.sum() / 12, 7) | {
        "pearson": ((c - e) ** 2 / e).sum(),
        "potthoff_whittinghill": total * (c * (c - 1) / e).sum(),
        "swartz": (gammaln(c + 1) - c * np.log(e)).sum(),
        "moran": areas / w.sum() * (z @ w @ z) / (z @ z),
        "geary": (areas - 1) * (w * (z[:, None] - z) ** 2).sum() / (2 * w.sum() * (z @ z)),
        "whittemore": c @ d @ c / (total * (total - 1)),
        "tango_eet": (c - e) @ np.exp(-4 * d**2 / 8**2) @ (c - e),
    }
    found = run("global_tests", data, people=n.sum() / 12, cluster_cases=7, scale=8)["tests"]
    found = found.set_index("test")["statistic"][list(want)]
    assert found.to_dict() == pytest.approx(want, rel=1e-5 if single else 1e-10)


def test_nearest_neighbours_share_ties():
    rng = np.random.default_rng(1)
    table = pd.DataFrame(rng.integers(6, size=(60, 2)), columns=["x", "y"]).assign(
        case=np.arange(60) < 20
    )
    d, case = cdist(*[table[["x", "y"]]] * 2) + np.diag([np.inf] * 60), table["case"].to_numpy()
    found = analysis.run("global_tests", table, x="x", y="y", cases="case", people_tried=[1, 3, 9])
    scales = found.tables["scales"].query("test == 'cuzick_edwards'")
    for k, statistic in scales[["parameter", "statistic"]].to_numpy():
        edge = np.sort(d)[case, int(k) - 1, None]
        nearer, tied = d[case] < edge, d[case] == edge
        assert statistic == pytest.approx(
            (nearer @ (1 * case) + (k - nearer.sum(1)) * (tied @ (1 * case)) / tied.sum(1)).sum()
        )


def test_focused_statistics_around_a_line():
    data = region(np.random.default_rng(2), 60, 300)
    table, corners = data["data"], [(10, 10), (50, 20), (60, 90)]
    tables = run("focused_tests", data, site_x=10, site_y=10, line=["50, 20", "60 90"], radius=7)
    table["d"] = shapely.distance(shapely.points(table[["x", "y"]]), shapely.LineString(corners))
    table = table.sort_values("d")
    c, e = (
        table["cases"].to_numpy(),
        (300 * table["population"] / table["population"].sum()).to_numpy(),
    )
    assert tables["areas"]["distance"].tolist() == pytest.approx(table["d"].tolist())
    falling = IsotonicRegression(increasing=False).fit_transform(table["d"], c / e, sample_weight=e)
    want = {
        "fixed_cutoff": c[table["d"] <= 7].sum(),
        "stone_max": (c.cumsum() / e.cumsum()).max(),
        "stone_isotonic": c[c > 0] @ np.log(falling[c > 0]),
        "bithell": c @ (1 / np.arange(1, 61)),
    }
    assert tables["tests"].set_index("test")["statistic"][list(want)].to_dict() == pytest.approx(
        want
    )
    sites = pd.DataFrame([("road", *xy) for xy in corners], columns=["Name", "X", "Y"])
    pd.testing.assert_frame_equal(
        run("focused_tests", data | {"sites": sites}, radius=7)["tests"], tables["tests"]
    )


def test_distances_on_the_sphere():
    table = region(np.random.default_rng(3), 30, 100)["data"].eval(
        "x = x / 10 + 5\ny = y / 10 + 45"
    )
    roles = ROLES | {"x": None, "y": None, "lon": "x", "lat": "y", "site_x": 6, "site_y": 46}
    found = run("focused_tests", table, **roles, line=["14, 53"])["areas"].sort_values("id")[
        "distance"
    ]
    globe = Geod(a=6367, b=6367)
    arc = np.array([(6, 46), *globe.npts(6, 46, 14, 53, 3000), (14, 53)]).T
    want = [
        np.min(globe.inv(*arc, [x] * 3002, [y] * 3002)[2]) for x, y in table[["x", "y"]].to_numpy()
    ]
    assert found.tolist() == pytest.approx(want, rel=0.003, abs=0.2)


def rejections(make, count, **settings):
    """The share of null maps with p ≤ 0.1, for each test at its most significant parameter."""
    rows = []
    for seed in range(count):
        data, row = make(), {}
        for method, name in (("global_tests", "global"), ("focused_tests", "focused")):
            tables = run(method, data, seed=seed, site_x=50, site_y=50, shuffle=False, **settings)
            row |= tables["tests"].set_index("test")["p_value"].to_dict()
            row[name] = tables["summary"].at[0, "p_overall"]
        rows.append(row)
    assert not pd.DataFrame(rows).isna().any(axis=None)
    return (pd.DataFrame(rows) <= 0.1).mean()


def test_every_test_holds_its_size_with_very_unequal_populations():
    rng = np.random.default_rng(4)
    data = region(rng, 40, 80, spread=2.2)
    shares = data["data"]["population"] / data["data"]["population"].sum()
    found = rejections(
        lambda: data | {"data": data["data"].assign(cases=rng.multinomial(80, shares))}, 150
    )
    assert set(found.index) == {*GLOBAL, *FOCUSED, "tango_meet", "global", "focused"}
    assert found.max() <= binom.isf(0.001, 150, 0.1) / 150
    assert found[["pearson", "moran", "global", "focused"]].min() >= 0.04


def test_cases_listed_first_do_not_win_the_ties():
    rng = np.random.default_rng(5)

    def make():
        points = pd.DataFrame(25 * rng.integers(5, size=(120, 2)), columns=["x", "y"])
        return points.assign(id=range(1000, 1120), cases=np.arange(120) < 30)

    assert rejections(make, 60, population=None).max() <= binom.isf(0.001, 60, 0.1) / 60


def test_a_planted_cluster_is_found_where_it_is():
    rng = np.random.default_rng(6)
    data = region(rng, 120, 1000, 0.5)
    table = data["data"]
    near = np.hypot(table["x"] - 30, table["y"] - 60) < 15
    table["cases"] += near * rng.poisson(1.5 * table["cases"])
    tables = run("global_tests", data, replicates=199, people=20_000, cluster_cases=50)
    assert tables["summary"].at[0, "p_overall"] == 0.005
    for name in ("cepp", "besag_newell"):
        assert table["id"][near].isin(tables[name].at[0, "members"]).any()
    far, on = (
        run("focused_tests", data, replicates=199, site_x=x, site_y=y)
        for x, y in ((90, 5), (30, 60))
    )
    assert on["tests"]["p_value"].max() < 0.05 < far["summary"].at[0, "p_overall"]


def test_rows_and_threads_change_no_bit():
    data = region(np.random.default_rng(7), 300, 900)
    shuffled = {key: table.sample(frac=1, random_state=1) for key, table in data.items()}
    settings = analysis.SpatialSettings(**ROLES, replicates=99, site_x=3, site_y=4)
    for method in (analysis.global_tests, analysis.focused_tests):
        one = method(data, settings, analysis.Runner(ThreadPoolExecutor(1))).tables["tests"]
        other = method(shuffled, settings, analysis.Runner(ThreadPoolExecutor(5))).tables["tests"]
        pd.testing.assert_frame_equal(one, other, check_exact=True)


@pytest.mark.parametrize(
    ("change", "settings", "cause"),
    [
        ({"neighbours": None}, {"tests": ["moran"]}, "need neighbours"),
        ({"neighbours": pd.DataFrame({"a": ["x"], "b": ["y"]})}, {}, "pairs only 0 of the 20"),
        ({}, {"people_tried": [1e12]}, "less than the whole map"),
        ({}, {"site_x": 1}, "both coordinates"),
        ({}, {"site_x": 4e6, "site_y": 1}, "further than the map is wide"),
        ({}, {"line": ["here"]}, "'here' is no point"),
        ({"sites": pd.DataFrame({"lat": [1], "lon": [2]})}, {}, "needs the columns x and y"),
        ({}, {}, "Give the site"),
    ],
)
def test_bad_input_gets_its_cause(change, settings, cause):
    data = region(np.random.default_rng(8), 20, 50) | change
    with pytest.raises(analysis.InputError, match=cause):
        run("global_tests", data, **settings)
        run("focused_tests", data, **settings)
