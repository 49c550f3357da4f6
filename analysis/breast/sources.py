"""Where each figure of the model comes from."""

import pandas as pd

SLIDES = "Ferris, Deng, Fryback and Kuruchittham (slides)"
RECALLED = "Recalled from Fryback and others (2006), not checked against the paper"
FITTED = "Chosen so that the published parameters fit the bundled targets"
SOURCES = [
    (
        "data",
        "Incidence by stage",
        "Derived",
        "SEER 9 invasive incidence, shared out by the stages of SEER 9 cases (NCI's JPSurv "
        "example); in situ is SEER 8 DCIS at ages 30-84. These are not SEER's own stage rates",
    ),
    (
        "data",
        "Breast cancer mortality",
        "Published",
        "US rates, from a transcription of SEER Stat Facts",
    ),
    (
        "background",
        "Background incidence",
        "Derived",
        "SEER 1983-87 rates (R package BCRA), moved to 1975-79 by SEER 8's ratios by age",
    ),
    (
        "population",
        "Women, in thousands",
        "Published",
        "UN World Population Prospects 2019 (CC BY 3.0 IGO)",
    ),
    (
        "deaths",
        "Deaths from all causes",
        "Derived",
        "US life tables (survexp.us, R package survival), as geometric means of five ages",
    ),
    (
        "screening",
        "Mammography use, 1987-2005",
        "Published",
        "NHIS, in NCHS's Health, United States",
    ),
    (
        "screening",
        "Mammography use before 1987",
        "Assumed",
        f"None in 1975, and 5% of 1987's in 1982. {FITTED}",
    ),
    ("", "The ten parameters and their ranges", "Published", SLIDES),
    ("", "Growth from 0.2 to 8 cm; three million women", "Published", SLIDES),
    ("", "Half-year cycles, the growth curve, gain of nodes, stages by nodes", "Assumed", RECALLED),
    ("", "Detection curves", "Assumed", FITTED),
    ("", "Onset scale, secular trend, spread, true use, adjuvant cure", "Assumed", FITTED),
    (
        "",
        "Annual, biennial and irregular screening",
        "Assumed",
        "40%, 35% and 25% of those who take part",
    ),
    ("", "In situ counted", "Assumed", "DCIS is taken as 75% of in situ disease"),
    (
        "",
        "Cure",
        "Assumed",
        "For localized and regional disease, SEER 9's 20-year survival in 1975-79",
    ),
    (
        "",
        "Survival with distant disease",
        "Derived",
        "SEER 9, diagnosed in 1975-79 (NCI's JPSurv example)",
    ),
    ("", "Envelopes", "Assumed", "Three-year mean ± (1.96 standard deviations + 5%)"),
]


def sources(own: set[str]) -> pd.DataFrame:
    """`own` are the keys of the tables that the user gave."""
    rows = [
        (figure, "Yours", "Uploaded") if key in own else (figure, status, source)
        for key, figure, status, source in SOURCES
    ]
    return pd.DataFrame(rows, columns=["figure", "status", "source"])
