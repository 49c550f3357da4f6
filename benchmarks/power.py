"""Repeat the power table of Kulldorff's lecture, and compare each cell.

    python -m benchmarks.power [--reference FOLDER] [--maps N] [--replicates N]

A cell is compared with the lecture where the reference's own simulation reproduced that, and
else with that simulation. It may differ by 0.03 (0.10 for Besag-Newell) plus three standard errors.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd

import analysis

TESTS = ["moran", "whittemore", "cuzick_edwards", "besag_newell", "swartz", "tango_eet"]


def cells(folder, maps, replicates, only=None):
    """(model, test, our power, the reference's, the difference allowed)."""
    expected = json.loads((folder / "expected.json").read_text())
    setup = expected["setup"]
    tables = {
        "data": pd.read_csv(folder / "counties.csv"),
        "neighbours": pd.read_csv(folder / "neighbours.csv"),
    }
    settings = {
        **{role: role for role in ("id", "x", "y", "population")},
        **{"total": setup["cases"], "maps": maps, "replicates": replicates, "curve": False},
        **{"people_tried": setup["cuzick_edwards_k"], "cases_tried": setup["besag_newell_k"]},
        **{"scales_tried": setup["meet_lambdas"], "tests": TESTS, "chain": "chain_position"},
    }
    for name in only or expected["models"]:
        model = expected["models"][name]
        if areas := model.get("counties"):
            own = {
                "centre": areas[0],
                "spot_areas": len(areas),
                "relative_risk": model["relative_risk"],
            }
        else:
            own = {"scenario": "twins", "twin_distance": model["mean_distance_as_population_share"]}
        found = analysis.run("power", tables, **settings, **own).tables
        assert set(found["hot_spot"]["id"]) == set(areas or ())
        ours = {
            test.removeprefix("tango_"): share
            for test, share in found["power"][["test", "power_share"]].to_numpy()
        }
        ours |= {
            f"{row.test}_{row.parameter:.0f}": row.power_share
            for row in found["by_scale"].itertuples()
        }
        for test, cell in model["power"].items():
            want, share = cell["lecture" if cell["reproduced"] else "simulated"], ours[test]
            allowed = (0.1 if "besag" in test else 0.03) + 3 * np.sqrt(share * (1 - share) / maps)
            yield name, test, share, want, allowed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", type=Path, default=Path("../shared/reference/power"))
    parser.add_argument("--maps", type=int, default=10_000)
    parser.add_argument("--replicates", type=int, default=99_999)
    options, start = parser.parse_args(), time.perf_counter()
    columns = ["model", "test", "ours", "theirs", "allowed"]
    table = pd.DataFrame(
        cells(options.reference, options.maps, options.replicates), columns=columns
    )
    print(table.pivot(index="test", columns="model", values="ours").round(2).to_string())
    gap = (table["ours"] - table["theirs"]).abs()
    print(
        f"{(gap <= table['allowed']).sum()} of {len(table)} cells agree; the largest gap is "
        f"{gap.max():.3f}"
    )
    print(f"{time.perf_counter() - start:.0f} s")
    raise SystemExit(int((gap > table["allowed"]).any()))


if __name__ == "__main__":
    main()
