"""A registry's own targets and inputs."""

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis import InputError
from analysis.breast.inputs import FOLDER, KINDS
from analysis.breast.settings import STAGES

SMALL = {"women": 200_000}


def bundled(name):
    return pd.read_csv(FOLDER / f"{name}.csv")


def fit(tables=None, **settings):
    return analysis.run("breast_model", tables, **SMALL | settings).tables["fit"]


def test_targets_in_any_layout_give_the_same_result():
    targets = bundled("targets")
    typed = targets.set_axis(
        ["Year of diagnosis", "DCIS", "Localised rate", "REGIONAL", "Distant", "Deaths"], axis=1
    )
    typed.insert(1, "Regional count", 4000)
    long = typed.drop(columns="Regional count").melt(
        "Year of diagnosis", var_name="Summary stage", value_name="Rate"
    )
    unstaged = pd.DataFrame({"Year of diagnosis": [1980], "Summary stage": "Unknown", "Rate": 3})
    across = long.pivot(index="Summary stage", columns="Year of diagnosis", values="Rate")
    crude = long.assign(**{"Rate": 1.2 * long["Rate"], "Age-adjusted rate": long["Rate"]})
    total = pd.concat([targets.head(1).assign(year="1975-2007"), targets])
    layouts = [targets, typed[::-1], across.reset_index(), crude, total]
    for table in (*layouts, pd.concat([long, unstaged])):
        assert fit(table, scored_to=2000).equals(fit())
    assert (
        "Left out, as none of the four stages: Unknown."
        in analysis.run("breast_model", table).notices
    )


def test_inputs_in_any_layout_give_the_same_result():
    for key in KINDS:
        wide = bundled(key)
        layouts = [wide[::-1], wide.assign(age=wide["age"].str[:2].astype(int))]
        if key != "background":
            layouts.append(wide.melt("age", var_name="Year").rename(columns={"age": "Age group"}))
        else:
            every = pd.DataFrame({"age": ["All ages"], "rate": 105})
            layouts.append(pd.concat([wide, every]).assign(Cases=300, Population=10**5))
        for table in layouts:
            assert fit({key: table}).equals(fit())


def test_own_inputs_and_years_change_what_they_should():
    def total(table, stage):
        return table[table["outcome"] == stage]["rate"].iloc[-5:].mean()

    doubled = bundled("background").eval("rate = 2 * rate")
    assert total(fit({"background": doubled}), "localized") / total(
        fit(), "localized"
    ) == pytest.approx(2, abs=0.15)
    none = pd.DataFrame({"age": ["50-69"], "year": [1990], "percent": [0]})
    assert total(fit({"screening": none}), "in_situ") < 0.25 * total(fit(), "in_situ")
    later = bundled("targets").eval("year = year + 15").query("year != 2010").tail(12)
    later.loc[later.index[0], "distant"] = np.nan
    result = analysis.run("breast_model", later, **SMALL)
    assert result.tables["rates"]["year"].tolist() == list(range(2011, 2023))
    assert result.tables["summary"].loc[0, ["points", "threshold"]].tolist() == [47, 5]
    assert any("made for the United States" in each for each in result.notices)
    assert any("poor models fit too" in each for each in result.notices)
    policies = analysis.run("breast_policies", later, **SMALL)
    assert any("fitted to other targets" in each for each in policies.notices)


TARGETS = bundled("targets")


@pytest.mark.parametrize(
    ("tables", "settings", "message"),
    [
        (None, {"lmp_share": 0.9, "five_nodes": 0.2}, "make up 111% of all onsets"),
        (None, {"growth_variance": 0}, "Growth variance is 0"),
        (None, {"lmp_size": 9}, "Largest LMP size is 9"),
        (None, {"lmp_dwell": 1.2}, "multiple of 0.5"),
        (None, {"scored_to": 1976}, "Fewer than 3 years"),
        (TARGETS.drop(columns="regional"), {}, "Choose the column for 'Regional rate'"),
        (TARGETS.drop(columns="year"), {}, "Choose the column for 'Year'"),
        (pd.concat([TARGETS, TARGETS]), {}, "repeats a year in data row 34"),
        (TARGETS.eval("localized = 80 * localized"), {}, "not counts"),
        (
            TARGETS.assign(**{name: TARGETS[name] / 1e3 for name in TARGETS.columns[1:]}),
            {},
            "per 100,000",
        ),
        (TARGETS.eval("distant = distant - 8"), {}, "is negative"),
        (TARGETS.round().add_suffix(" cases"), {}, "'in_situ cases' holds counts"),
        (
            TARGETS.assign(localized=100 - TARGETS.eval("in_situ + regional + distant")),
            {},
            "shares",
        ),
        (
            {"background": bundled("background").round().rename(columns={"rate": "Cases"})},
            {},
            "counts",
        ),
        ({"screening": pd.DataFrame({"age": ["50-69"], "percent": 70})}, {}, "has no years"),
        (TARGETS.assign(distant=np.nan), {}, "no distant rate"),
        (TARGETS.replace({1980: 198}), {}, "is no year in data row 6"),
        (TARGETS.replace({1980: 2080}), {}, "the limit is 75 years"),
        (TARGETS, {"year": "year"} | dict.fromkeys(STAGES, "distant"), "same column"),
        (
            {"deaths": bundled("deaths").set_index("age").div(1e5).reset_index()},
            {},
            "deaths per 100,000",
        ),
        (
            {"screening": bundled("screening").set_index("age").div(100).reset_index()},
            {},
            "percent",
        ),
        ({"background": bundled("background").drop(index=4)}, {}, "overlap or leave a gap"),
        ({"background": bundled("background").tail(8)}, {}, "covers the ages 50 to 89"),
        ({"background": bundled("deaths")}, {}, "several years"),
        ({"population": pd.concat([bundled("population")] * 2)}, {}, "more than one value"),
        ({"population": bundled("population").replace("20-24", "Young")}, {}, "is no age group"),
        ({"population": TARGETS}, {}, "Give it a column 'age'"),
    ],
)
def test_what_cannot_be_simulated_is_named(tables, settings, message):
    with pytest.raises(InputError, match=message):
        fit(tables, **settings)


def test_an_own_ensemble_counts_by_its_weights_and_scores():
    table = pd.DataFrame({"lmp_share": [0.0, 0.5], "weight": 1, "score": [10, 11]})

    def overdiagnosed(ensemble):
        result = analysis.run("breast_policies", {"ensemble": ensemble})
        assert any("worth only 1 point" in each for each in result.notices)
        return result.tables["policies"].query("chosen")["overdiagnosed"].iat[0]

    assert overdiagnosed(table) < overdiagnosed(table.assign(weight=[0, 1], score=3)) / 3
    with pytest.raises(InputError, match="Data row 2 of the ensemble: LMP share is 50"):
        overdiagnosed(table.assign(lmp_share=[0.3, 50], score=3))
