"""The tuned engine against the naive scan."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import analysis
from analysis.chunks import Runner
from analysis.scan import search as searching
from analysis.scan.engine.null import Null, draw_block, raise_maxima
from analysis.scan.problem import prepare
from tests.scan import naive

ROLES = {"id": "id", "x": "x", "y": "y", "cases": "cases", "population": "people"}
MODELS, DIRECTIONS = ["poisson", "bernoulli"], ["high", "low", "both"]


def random_table(seed, areas, total, model, lattice=False, spread=1.0):
    rng = np.random.default_rng(seed)
    xy = rng.uniform(0, 100, (areas, 2))
    if lattice:
        xy = np.column_stack(np.divmod(rng.choice(64, areas, replace=False), 8)) * 10.0
    weight = rng.lognormal(0, spread, areas)
    people = np.ceil(weight / weight.sum() * total * rng.choice([1.2, 2, 30])).astype(int)
    if model == "poisson":
        risk = people * rng.lognormal(0, 0.4, areas)
        cases = rng.multinomial(total, risk / risk.sum())
    else:
        cases = rng.multivariate_hypergeometric(people, total)
    ids = [f"A{i:04}" for i in range(areas)]
    return pd.DataFrame({"id": ids, "x": xy[:, 0], "y": xy[:, 1], "cases": cases, "people": people})


def check_null_maxima(table, **options):
    chosen = analysis.ScanSettings(**ROLES, **options)
    problem = prepare({"data": table}, chosen)
    found = searching.search(problem, 128, chosen.seed, Runner())
    null = Null.of(problem.model)
    blocks = [draw_block(null, chosen.seed, block) for block in range(2)]
    maps = np.concatenate(blocks, axis=3)[0, 0] + null.baseline[1, :, None].astype(np.int64)
    assert (maps.sum(axis=0) == table["cases"].sum()).all()
    expected = naive.maxima(
        chosen.model,
        chosen.direction,
        table[["x", "y"]].to_numpy(),
        table["people"].to_numpy(),
        maps[problem.places.location],
        chosen.max_share,
        chosen.max_radius or np.inf,
    )
    assert found.null_llr == pytest.approx(expected, rel=1e-7, abs=1e-9)
    return blocks[0].dtype


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("total", [2, 3, 7, 20, 300, 50_000])
def test_null_maxima_are_exact(model, direction, total):
    table = random_table(total, 24, total, model, lattice=total % 2)
    check_null_maxima(table, model=model, direction=direction)


@pytest.mark.parametrize("model", MODELS)
def test_null_maxima_are_exact_across_chunks_and_long_paths(model, monkeypatch):
    monkeypatch.setattr(searching, "CENTRES_PER_CHUNK", 8)
    table = random_table(1, 130, 400, model, spread=0.2)
    check_null_maxima(table, model=model, direction="both")


@settings(max_examples=40)
@given(
    seed=st.integers(0, 10**6),
    areas=st.integers(3, 14),
    total=st.integers(2, 60),
    model=st.sampled_from(MODELS),
    direction=st.sampled_from(DIRECTIONS),
    spread=st.sampled_from([0.0, 1.0, 4.0]),
    max_radius=st.sampled_from([None, 30]),
)
def test_null_maxima_on_small_odd_maps(seed, areas, total, model, direction, spread, max_radius):
    table = random_table(seed, areas, total, model, lattice=True, spread=spread)
    check_null_maxima(table, model=model, direction=direction, max_radius=max_radius, seed=seed)


def test_sums_widen_when_16_bits_could_overflow():
    types = {
        check_null_maxima(random_table(3, 20, total, "poisson"), direction="both")
        for total in (10**8, 2 * 10**8, 3 * 10**8, 10**9)
    }
    assert types == {np.dtype(np.int16), np.dtype(np.int32)}


@pytest.mark.parametrize(("gain", "dtype"), [(32_767, np.int16), (32_768, np.int32)])
def test_the_edge_of_16_bits(gain, dtype, monkeypatch):
    table = pd.DataFrame({"id": list("abcd"), "x": [0, 1, 10, 11], "y": 0, "cases": 10**5})
    problem = prepare({"data": table.assign(people=1)}, analysis.ScanSettings(**ROLES))
    counts = 10**5 + np.array([gain - 5, 5, -5, 5 - gain])
    monkeypatch.setattr(type(problem.model), "draw", lambda *_: np.tile(counts, (64, 1)).T)
    null, best = Null.of(problem.model), np.zeros((1, 64))
    block = draw_block(null, 1, 0)
    raise_maxima(null, [block], problem.shapes.circles.paths(np.arange(4)), best)
    xy = table[["x", "y"]].to_numpy()
    assert block.dtype == dtype
    expected = naive.maxima("poisson", "high", xy, np.ones(4), counts[:, None], 0.5)[0]
    assert best[0] == pytest.approx(expected, rel=1e-9)


@settings(max_examples=60)
@given(
    seed=st.integers(0, 10**6),
    total=st.sampled_from([5, 20, 500]),
    model=st.sampled_from(MODELS),
    direction=st.sampled_from(DIRECTIONS),
    lattice=st.booleans(),
    share=st.sampled_from([0.2, 0.5]),
    radius=st.sampled_from([None, 0, 10, 20, 23.456, 1000]),
)
def test_clusters_at_any_reporting_radius(seed, total, model, direction, lattice, share, radius):
    table = random_table(seed, 16, total, model, lattice)
    options = {"model": model, "direction": direction, "max_share": share, "replicates": 99}
    result = analysis.run("scan", table, **ROLES, **options, report_radius=radius)
    xy, people, cases = (table[columns].to_numpy() for columns in (["x", "y"], "people", "cases"))
    limit = np.inf if radius is None else radius
    expected = naive.clusters(model, direction, xy, people, cases, share, limit)
    assume(expected)
    weakest = result.tables["null"]["llr"].min() + 1e-9
    expected = expected[:1] + [cluster for cluster in expected[1:] if cluster[0] > weakest]
    found = result.tables["clusters"]
    assert found["llr"].tolist() == pytest.approx([llr for llr, _ in expected])
    assert [{int(i[1:]) for i in each} for each in found["members"]] == [m for _, m in expected]
    assert (found["radius"] <= limit).all()
