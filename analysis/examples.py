"""The bundled example datasets. Their sources and terms are in data/README.md."""

from dataclasses import dataclass, field
from typing import Any

from analysis.place.boundaries import Boundaries
from analysis.place.bundled import DATA
from analysis.reading.tables import read_table


@dataclass(frozen=True)
class Example:
    """`also` names the other pages that offer it, each with settings of its own.

    `takes` are further files that can go with it, as they change none of its roles.
    """

    page: str
    title: str
    credit: str
    table: str
    settings: dict[str, Any]
    boundaries: str | None = None
    also: dict[str, dict[str, Any]] = field(default_factory=dict)
    takes: tuple[str, ...] = ()

    def settings_on(self, page: str) -> dict[str, Any]:
        return self.settings | self.also.get(page, {})

    def data(self) -> dict[str, object]:
        """The tables to give to `analysis.run`, along with `settings`."""
        tables: dict[str, object] = {"data": read_table(DATA / self.table)}
        if self.boundaries:
            tables["boundaries"] = Boundaries.load(DATA / self.boundaries)
        return tables


def _headings(table: str) -> list[str]:
    return (DATA / table).read_text().partition("\n")[0].split(",")


ROTAVIRUS = (
    "Monthly notified cases, 2002-13. Robert Koch Institute, through the R package surveillance "
    "(GPL-2)."
)
OUTCOMES: dict[str, dict[str, Any]] = {
    "stage": {"model": "ordinal", "category": "stage"},
    "survival": {"model": "exponential", "follow_up": "survival_months", "event": "died"},
    "size": {"model": "normal", "value": "size_mm", "log": True},
}
EXAMPLES = {
    "north_carolina": Example(
        "scan",
        "Sudden infant deaths, North Carolina",
        "Deaths and live births in 100 counties, 1974-78; 1979-84 is in other columns. "
        "Cressie, Statistics for Spatial Data, through the R package spData (CC0).",
        "north_carolina_sids.csv",
        {
            "id": "fips",
            "name": "county",
            "cases": "deaths_1974_78",
            "population": "births_1974_78",
            "atlas": "us_counties",
        },
        also={"global_tests": {}, "power": {"centre": "Robeson"}},
    ),
    "new_york": Example(
        "scan",
        "Leukaemia, upstate New York",
        "Cases in 281 census tracts, 1978-82; those of unknown tract were shared out. Waller and "
        "Gotway (2004), through the R package spData (CC0). The site for the focused tests is "
        "their Monarch Chemicals.",
        "new_york_leukaemia.csv",
        {"id": "tract", "name": "name", "cases": "cases", "population": "population"},
        "new_york_tracts.parquet",
        {"disease_map": {}, "global_tests": {"site_x": -75.9774, "site_y": 42.1029}, "power": {}},
    ),
    "synthetic_counties": Example(
        "scan",
        "Synthetic data, all US counties",
        "Invented cases and populations, with three planted clusters. They describe no real "
        "disease.",
        "synthetic_us_counties.csv",
        {
            "id": "fips",
            "cases": "synthetic_cases",
            "population": "synthetic_population",
            "atlas": "us_counties",
        },
        also={"disease_map": {}, "global_tests": {}},
    ),
    "north_carolina_periods": Example(
        "disease_map",
        "Sudden infant deaths in two periods, North Carolina",
        "Deaths and live births in 100 counties, 1974-78 and 1979-84. Cressie, Statistics for "
        "Spatial Data, through the R package spData (CC0).",
        "north_carolina_sids_by_period.csv",
        {
            "id": "fips",
            "time": "period",
            "cases": "deaths",
            "population": "births",
            "atlas": "us_counties",
        },
    ),
    "synthetic_iowa": Example(
        "disease_map",
        "Synthetic data by age and year, Iowa",
        "Invented cases and populations, with a risk that grows in the south-east. Some counts "
        "are marked as suppressed. They describe no real disease.",
        "synthetic_iowa.csv",
        {
            "id": "fips",
            "time": "year",
            "cases": "synthetic_cases",
            "population": "synthetic_population",
            "covariates": ["age"],
            "atlas": "us_counties",
        },
        also={"scan": {"timing": "retrospective"}},
    ),
    "synthetic_outbreaks": Example(
        "scan",
        "Synthetic daily surveillance, North Carolina",
        "Invented daily cases, with an outbreak in early September and one under way at the end. "
        "They describe no real disease.",
        "synthetic_outbreaks.csv",
        {
            "model": "permutation",
            "timing": "prospective",
            "id": "fips",
            "time": "date",
            "cases": "synthetic_cases",
            "atlas": "us_counties",
            "max_duration": 14,
        },
    ),
    "meningococci": Example(
        "scan",
        "Meningococcal finetypes, Germany",
        "636 invasive cases of two finetypes, 2002-08. Meyer, Elias and Höhle (2012), through the "
        "R package surveillance (GPL-2).",
        "germany_meningococci.csv",
        {"model": "multinomial", "x": "x_km", "y": "y_km", "category": "finetype", "time": "month"},
    ),
    **{
        f"synthetic_{name}": Example(
            "scan",
            f"Synthetic cancer patients, {name}",
            "1,500 invented patients, with later disease in one district; coordinates in km. They "
            "describe no real people.",
            "synthetic_patients.csv",
            {"id": "synthetic_patient", "x": "x_km", "y": "y_km", **settings},
        )
        for name, settings in OUTCOMES.items()
    },
    "chorley": Example(
        "global_tests",
        "Larynx cancer near an incinerator, Lancashire",
        "58 larynx cancers, with 978 lung cancers as controls, 1974-83; coordinates in km. Diggle "
        "(1990), through the R package spatstat.data (GPL-2 or later).",
        "chorley_larynx_cancer.csv",
        {"x": "x", "y": "y", "cases": "case", "site_x": 354.5, "site_y": 413.6},
    ),
    "denmark": Example(
        "tics",
        "Testis cancer, Denmark",
        "Cases and person-years in men aged 15 to 64, 1943-96. Danish Cancer Registry, through "
        "the R package Epi (GPL-2).",
        "denmark_testis_cancer.csv",
        {"time": "year", "series": "age_group", "value": "cases", "population": "person_years"},
    ),
    "rotavirus": Example(
        "ssa",
        "Rotavirus, Brandenburg",
        ROTAVIRUS,
        "brandenburg_rotavirus.csv",
        {"time": "month", "value": "cases", "repeats": "add"},
    ),
    "rotavirus_by_age": Example(
        "ssa",
        "Rotavirus by age, Brandenburg",
        ROTAVIRUS,
        "brandenburg_rotavirus.csv",
        {"time": "month", "series": "age_group", "value": "cases"},
    ),
    "belgium": Example(
        "ssa",
        "Weekly deaths, Belgium",
        "Deaths from all causes, 1992-2023, added up to full weeks. Statbel open data, through "
        "the Python package ssalib.",
        "belgium_weekly_deaths.csv",
        {"time": "week_ending", "value": "deaths"},
    ),
    "synthetic_gradient": Example(
        "ssa",
        "Synthetic gradient along an embryo",
        "An invented protein gradient with a shoulder and a few outliers. It is no measurement.",
        "synthetic_gradient.csv",
        {"time": "position", "value": "synthetic_intensity"},
    ),
    "yeast": Example(
        "periodicity",
        "Yeast cell cycle",
        "Log expression ratios of 800 cell-cycle genes after alpha-factor arrest. Spellman and "
        "others (1998), through the R package kohonen (GPL-2 or later).",
        "yeast_cell_cycle.csv",
        {"id": "gene"},
    ),
    "synthetic_rhythms": Example(
        "periodicity",
        "Synthetic daily rhythms",
        "1,000 invented profiles of red noise, unevenly sampled. The 200 named 'rhythm' also "
        "have a 24-hour cycle. They are no measurements.",
        "synthetic_rhythms.csv",
        {"id": "synthetic_profile"},
    ),
    "denmark_by_age": Example(
        "ssa_2d",
        "Testis cancer by year and age, Denmark",
        "Cases per 100,000 men at each age from 15 to 64, 1943-96. Danish Cancer Registry, "
        "through the R package Epi (GPL-2).",
        "denmark_testis_cancer_by_age.csv",
        {
            "row": "year",
            "column": "age",
            "value": "rate_per_100000",
            "region_column_from": 25,
            "region_column_to": 45,
        },
    ),
    "synthetic_embryo": Example(
        "ssa_2d",
        "Synthetic embryo, scattered nuclei",
        "An invented protein gradient with 10% noise at each nucleus. It is no measurement.",
        "synthetic_embryo.csv",
        {"row": "ap", "column": "dv", "value": "synthetic_intensity"},
    ),
    "synthetic_msas": Example(
        "symptoms",
        "Synthetic chemotherapy cohort",
        "1,329 invented patients and the 32 symptoms of the Memorial Symptom Assessment Scale. "
        "The four classes have the paper's sizes; every answer, covariate and state is invented.",
        "synthetic_msas.csv",
        {
            "items": _headings("synthetic_msas.csv")[1:33],
            "id": "synthetic_patient",
            "covariates": ["age", "sex", "comorbidities"],
            "outcomes": ["quality_of_life"],
            "area": "state",
            "atlas": "us_states",
            "min_prevalence": 0.3,
        },
    ),
    "depressive_mood": Example(
        "symptoms",
        "Depressive mood, 269 patients",
        "20 symptoms of the EHD scale, scored 0 to 4. Jouvent and others (1988), through the R "
        "package psy (GPL-2 or later).",
        "depressive_mood.csv",
        {"items": _headings("depressive_mood.csv"), "cutoff": 1},
    ),
    "breast_targets": Example(
        "breast_model",
        "US breast cancer, derived from SEER",
        "Age-standardised incidence by stage, 1975-2007, derived from SEER 8 and 9 (National "
        "Cancer Institute), with US mortality. These are not SEER's own stage-specific rates.",
        "breast/targets.csv",
        {name: name for name in _headings("breast/targets.csv")} | {"scored_to": 2000},
        also={"calibration": {"simulator": "breast", "reuse": True, "threshold": None}},
        takes=("population",),
    ),
    "synthetic_outbreak_runs": Example(
        "calibration",
        "Synthetic runs of an epidemic model",
        "Runs of a stochastic SIR model against an invented outbreak, whose true values are a "
        "transmission of 0.4, 5 infectious days, 0.3 reported and 10 seeded.",
        "synthetic_outbreak_runs.csv",
        {
            "simulator": "own",
            "score": "synthetic_misfit",
            "wave": "wave",
            "weight": "weight",
            "threshold": 4,
        },
    ),
}


OPENS_ON = {"global_tests": "new_york", "disease_map": "north_carolina_periods"}


def examples_of(page: str) -> dict[str, Example]:
    """A page's examples. It opens on the first."""
    names = [name for name, each in EXAMPLES.items() if page == each.page or page in each.also]
    return {
        name: EXAMPLES[name] for name in sorted(names, key=lambda name: name != OPENS_ON.get(page))
    }
