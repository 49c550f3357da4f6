"""Coordinates that stand for "unknown"."""

import numpy as np
import pandas as pd
import pytest

from analysis import InputError
from analysis.place.counts import area_counts
from analysis.place.placeholders import unlocated
from analysis.place.points import read_point_table
from analysis.place.settings import AreaSettings
from analysis.results import Caution
from tests.place.test_counts import ROLES, TABLE

CLOUD = np.random.default_rng(0).random((2000, 2))
LATTICE = np.indices((100, 100)).reshape(2, -1).T.astype(float)


@pytest.mark.parametrize(
    "point",
    [(0, 0), (np.nan, np.nan), (36, np.nan), (-999, -999), (99.99, -99.99), (9999, 9999), (-1, -1)],
)
def test_placeholders_are_left_out_with_their_cases(point):
    table = TABLE.copy()
    table.loc[2, ["lat", "lon"]] = point
    counts = area_counts({"data": table}, AreaSettings(**ROLES))
    assert counts.areas["id"].tolist() == ["a", "b", "d"]
    assert counts.left_out[["id", "cases"]].to_numpy().tolist() == [["c", 8]]
    [caution] = [notice for notice in counts.notices if isinstance(notice, Caution)]
    assert "placeholder coordinates: left out 1 area (c), with 16.0% of the cases" in caution


@pytest.mark.parametrize(
    ("rest", "point", "spherical", "expected"),
    [
        (CLOUD[:4] * 5e3 + [5e5, 4e6], (0, 0), False, True),
        (CLOUD * [5e5, 6e5] + [1.3e5, 1e4], (0, 0), False, True),  # as on Britain's national grid
        (CLOUD * 1e6, (-999, -999), False, True),
        (CLOUD * 100, (9999, 9999), False, True),
        (CLOUD * 100, (0, 0), False, False),
        (CLOUD * 200 - 100, (0, 0), False, False),
        (LATTICE[1:], (0, 0), False, False),
        (LATTICE[:-1], (99, 99), False, False),
        (np.array([[50.0, 0], [51, 0], [52, 0]]), (0, 0), False, False),
        (np.array([[10.0, 10], [11, 12], [13, 10]]), (0, 0), False, False),
        (CLOUD + [-99.5, 19], (-99, 19.4), True, False),
        (CLOUD + [-0.5, 51], (0, 51.5), True, False),
        (CLOUD + [32, -0.5], (32.5, 0), True, False),
    ],
)
def test_real_coordinates_are_told_from_placeholders(rest, point, spherical, expected):
    unknown = unlocated(np.vstack([rest, point]), spherical)
    assert (unknown[-1], unknown[:-1].any()) == (expected, False)


def test_people_without_a_planar_location_and_doubtful_ones():
    people = pd.DataFrame(CLOUD[:50] * 1000 + 500, columns=["x", "y"]).assign(case=[0, 1] * 25)
    people.loc[:2, ["x", "y"]] = [[-999, -999], [np.nan, np.nan], [0, 0]]
    settings = AreaSettings(x="x", y="y", cases="case")
    counts = area_counts({"data": people}, settings, people=True)
    notices = " ".join(counts.notices)
    assert "left out 2 rows (1 and 2), with 4.0% of the cases" in notices
    assert "Kept 1 location at coordinates such as 0, 0" in notices


def test_an_area_is_located_by_any_of_its_rows():
    table = pd.concat([TABLE.assign(lat=0.0, lon=0.0, pop=7), TABLE])
    counts = area_counts({"data": table}, AreaSettings(**ROLES))
    assert counts.areas["y"].tolist() == TABLE["lat"].tolist()
    assert "Took the coordinates of 4 rows" in counts.notices[0]
    with pytest.raises(InputError, match="no usable location.*placeholder coordinates"):
        area_counts({"data": table.head(4)}, AreaSettings(**ROLES))


def test_centres_are_passed_over_and_sites_refused():
    points, notices = pd.DataFrame({"lon": [-80, 0, -81], "lat": [35, 0, 36]}), []
    assert len(read_point_table(points, "centres", True, 9, notices)[1]) == 2
    assert "Passed over 1 row of the centres table" in notices[0]
    with pytest.raises(InputError, match="blank or a placeholder in data row 2"):
        read_point_table(points, "sites", True, 9)
