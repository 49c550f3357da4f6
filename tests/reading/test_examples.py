"""Every page's example, saved as other people would save it, or with a suppressed cell."""

import numpy as np
import pandas as pd
import pytest

import analysis
from analysis import InputError
from analysis.examples import DATA, EXAMPLES

QUICK = {
    "north_carolina": {"replicates": 99},
    "synthetic_outbreaks": {"replicates": 9},
    "north_carolina_periods": {},
    "denmark": {},
    "belgium": {},
    "yeast": {},
    "denmark_by_age": {},
    "depressive_mood": {"classes": 2, "starts": 8},
    "breast_targets": {},
    "synthetic_outbreak_runs": {},
}
METHODS = {"symptoms": "lca"}


def windows(cells):
    return cells.to_csv(index=False, lineterminator="\r\n").encode("cp1252")


def german(cells):
    cells = cells.apply(
        lambda text: text.str.replace(r"^(-?\d+)\.(\d+(e-?\d+)?)$", r"\1,\2", regex=True)
    )
    cells = cells.apply(
        lambda text: text.str.replace(r"^(\d{4})-(\d\d)-(\d\d)$", r"\3.\2.\1", regex=True)
    )
    return cells.to_csv(index=False, sep=";", lineterminator="\r\n").encode("utf-8-sig")


def typist(cells):
    cells = cells.apply(lambda text: text.str.replace(r"^0(\d{4})$", r"\1", regex=True))
    cells.iloc[::7] = " " + cells.iloc[::7] + " "
    lines = cells.rename(columns=lambda name: f"{name} ").to_csv(index=False).splitlines()
    lines.insert(len(lines) // 2, "," * (cells.shape[1] - 1))
    return "\n".join(
        ["Figures for the meeting", "", *lines, "", "Source: our own records"]
    ).encode()


def cells_of(name):
    return pd.read_csv(DATA / EXAMPLES[name].table, dtype=str, na_filter=False)


def run(name, upload):
    example = EXAMPLES[name]
    settings = example.settings | QUICK[name]
    return analysis.run(METHODS.get(example.page, example.page), upload, **settings)


@pytest.mark.parametrize("name", [*QUICK, "new_york", "rotavirus", "synthetic_msas"])
def test_an_example_saved_otherwise_gives_the_same_result(read, name):
    clean = EXAMPLES[name].data()["data"]
    for save in (windows, german, typist):
        upload = read(save(cells_of(name)))
        if not upload.data.equals(clean.data):  # the dates, which an analysis reads
            ours, theirs = run(name, upload), run(name, clean)
            for table in theirs.tables:
                pd.testing.assert_frame_equal(ours.tables[table], theirs.tables[table])


@pytest.mark.parametrize("name", QUICK)
def test_each_analysis_says_what_it_did_with_a_suppressed_cell(read, name):
    cells, settings = cells_of(name), EXAMPLES[name].settings
    named = [
        settings[role] for role in ("cases", "value", "score", "localized") if role in settings
    ]
    cells.loc[len(cells) // 2, named[0] if named else cells.columns[-1]] = "Suppressed"
    upload = read(cells.to_csv(index=False))
    assert np.count_nonzero(upload.status["status"] == "suppressed") == 1
    try:
        said = [notice for notice in run(name, upload).notices if notice not in upload.notices]
    except InputError as error:
        said = [error.message]
    assert "suppress" in " ".join(said).lower()
