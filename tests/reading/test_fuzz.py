"""Seeded damage to a table, with any choices, raises nothing but `InputError`."""

import os
import random

import pytest

from analysis import InputError
from analysis.reading import summary
from analysis.shaping.conditions import suggestions

TABLES = [
    "Title\n\nCounty,FIPS,Sex,Age,Onset,Cases,Population\n"
    + "".join(
        f"0{i} Lee(7),{i}001,{'FM'[i % 2]},{9 * i},1{i}/02/2020,{i},1{i}00\n" for i in range(1, 7)
    )
    + 'Total,,,,,21,8100\n"Show Suppressed: False"\n',
    ",Men,,Women,\nArea,2019,2020,2019,2020\na,1,<5,3 p,\nb,4,5,*,7\nc,1,1,2,2\n",
    "sex;geo\\time,2020W99,2020W02,2020W01,Total\nF,:,1,2,3\nM,1,,4,5\nT,1,1,6,8\n",
    "record_id,sx___1,sx___2,a_complete\n1,1,0,2\n2,0,0,0\n",
]
CELLS = [
    *("", " ", "a", "id", "Total", "All", "0", "1", "007", "-9", "1.113", "2,5", "1e999", "٣", "²"),
    *(
        "<5",
        "<" + "9" * 30,
        "*",
        "5%",
        "7 p",
        '"',
        "\n",
        ";",
        "\t",
        "2020",
        "2020-W53",
        "0-4",
        "85+",
    ),
    *(
        "31/02/2020",
        "9999-12-31",
        "Year",
        "Cases",
        "Count",
        "Age",
        "State",
        "a\\b",
        "Unknown",
        " · ",
    ),
]
CHOICES = {
    "header_row": [1, 2, 3, 9],
    "header_rows": [0, 1, 2, 3],
    "separator": [";", " "],
    "decimal": [".", ","],
    "dates": ["day_first", "month_first"],
    "missing": [["-9", "a"]],
    "blanks": ["zero"],
    "totals": ["keep"],
    "headings": ["labels"],
    "as_text": ["Cases", "2020"],
    "as_number": ["FIPS", "Sex"],
}
SHAPES = [
    {},
    {"layout": "long"},
    {"layout": "long", "date": "Week", "period": "year", "add": "Count"},
    {"layout": "long", "by": "Area", "where": "Year > 2019", "add": ["Men", "Women"]},
    {"where": ["Onset < 2020-02-14", "Sex = F"]},
    {
        "by": "FIPS",
        "date": "Onset",
        "period": "mmwr_week",
        "age": "Age",
        "add": "(one case in each row)",
    },
    {"by": "Sex", "age": "Age", "age_groups": "0, 20", "add": ["Cases", "Population"]},
]
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 30))


@pytest.mark.parametrize("seed", range(len(TABLES)))
def test_damaged_tables(read, seed):
    rng, tables = random.Random(seed), 0
    for _ in range(ROUNDS):
        rows = [line.split(",") for line in TABLES[seed].splitlines()]
        for _ in range(rng.randrange(5)):
            row = rng.choice(rows)
            row[rng.randrange(len(row))] = rng.choice(CELLS)
        rows = [row for row in rows if rng.random() > 0.05]
        choices = {name: rng.choice(each) for name, each in CHOICES.items() if rng.random() < 0.07}
        choices |= rng.choice([SHAPES[4:], SHAPES[1:4:2], SHAPES[1:3], []][seed] + [{}])
        text = "\n".join(map(",".join, rows))
        try:
            upload = read(text, **choices)
            summary.reconciliation(upload, None), summary.by_column(upload, 9)
            summary.first_rows(upload, 9, 9), suggestions(upload.data)
        except InputError as error:
            assert error.message.endswith(".")
        except Exception as error:
            raise AssertionError(f"{text!r} with {choices}") from error
        else:
            tables += 1
            assert upload.data.columns.is_unique and upload.status["row"].lt(len(upload.data)).all()
    assert tables > ROUNDS / 5
