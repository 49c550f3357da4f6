"""The page's sentences and figures, on usual and on awkward tables."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import analysis
from analysis.disclosure import OWNER, release
from analysis.examples import EXAMPLES
from components.views import Chart
from pages.symptoms.views import VIEWS, words
from tests.symptoms.simulated import low_and_high, patients


def reporter(table, method="symptoms", **settings):
    chosen = analysis.METHODS[method]
    given = chosen.settings.parse(
        {"items": list(table.filter(regex=r"^s\d")), "most_clusters": 4} | settings
    )
    study = chosen.prepare({"data": table}, given)
    report = chosen.finish(study, chosen.compute(study, given, analysis.Runner()), True)
    return lambda **live: release(report(given.model_copy(update=live)), OWNER)


def awkward(seed):
    rng = np.random.default_rng(seed)
    count, levels, blanks = (5, 12, 60, 300)[seed % 4], 2 + seed % 3, (0, 0.05, 0.4)[seed // 4 % 3]
    table, _ = patients(rng, count, 3 + seed % 5, 2, levels, blanks, 0.8)
    if seed % 5 == 4:
        table = table.replace(dict(enumerate("abcd")))
    extra = {
        "x": rng.normal(size=count),
        "o": np.arange(count) < 2,
        "clinic": rng.choice(["A", "b"], count),
    }
    return table.assign(**extra)


@pytest.mark.parametrize("seed", range(12))
def test_every_section_draws_or_names_a_cause(seed):
    table = awkward(seed)
    roles = {"covariates": "x", "outcomes": "o", "area": "clinic", "replicates": 9, "starts": 4}
    roles["algorithm"] = ("lca", "kmodes", "birch", "lca", "spectral")[seed % 5]
    try:
        main = reporter(table, **roles)
    except analysis.InputError as error:
        assert re.search("identified|different|same answer", error.message)
        return
    counts, said = VIEWS.stops(main())["clusters"].values, [*VIEWS.method(main())]
    for count in {counts[0], counts[-1]}:
        for section in VIEWS.sections:
            with suppress(analysis.InputError):
                own = section.method and reporter(table, section.method, clusters=count, **roles)
                result = own() if own else main(clusters=count)
                said += [section.sentence(result), VIEWS.headline(main(clusters=count))]
                said.append(VIEWS.finding(main(clusters=count)))
                for chart in section.figures:
                    if isinstance(chart, Chart):
                        go.Figure(chart.draw(result))  # Plotly checks every attribute
                for grid in section.grids:
                    fields = {column["field"] for column in grid.columns(result, grid.name)}
                    assert all(fields == set(row) for row in grid.rows(result, grid.name))
    assert not re.search(r"\b(nan|inf|None)\b|not available", " ".join(said))


def test_the_sentences_tell_kinds_from_severity_and_from_noise():
    rng = np.random.default_rng(1)

    def said(answers, **settings):
        result = reporter(pd.DataFrame(answers).add_prefix("s"), **settings)()
        return f"{words.headline(result)}. {words.profiles(result)}"

    chances = np.array([[0.1] * 8, [0.85] * 4 + [0.1] * 4, [0.85] * 8])
    nested = rng.random((400, 8)) < chances[rng.choice(3, 400)]
    assert re.match(r"3 latent .* as BIC prefers. Class 2 stands out for s[0-3]", said(nested))
    assert "Cluster 2 stands out" in said(nested, algorithm="kmodes")
    severity = 2 * rng.normal(size=(1500, 1)) + rng.logistic(size=(1500, 10)) > np.linspace(
        -2, 2, 10
    )
    assert "one scale of severity" in said(severity)
    assert re.match("No evidence .* Chance alone", said(rng.random((400, 8)) < 0.4))
    assert said(low_and_high(rng, [0, 0, 0, 1, 1, 1], 9, 0.9).to_numpy()).startswith("Too few")


def test_classes_keep_their_colours_through_both_sliders():
    example = EXAMPLES["synthetic_msas"]
    report = reporter(example.data()["data"].data, **example.settings, starts=8)

    def colours(**live):
        tables = report(**live).tables
        return tables["colours"]["colour"].to_numpy()[tables["memberships"]["cluster"] - 1]

    assert report().tables["stops"]["items"].tolist()[4:6] == [25, 15]
    four = colours(clusters=4)
    assert np.mean(colours(clusters=4, min_prevalence=0.4) == four) > 0.8
    assert np.mean((colours(clusters=3) == four)[four != 3]) > 0.9
