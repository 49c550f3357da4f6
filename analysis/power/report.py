"""Each test's power, its Monte Carlo error, and the smallest excess that it can detect."""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from analysis.method import Arrays
from analysis.place import frame
from analysis.power import scenarios
from analysis.power.design import Design
from analysis.power.settings import PowerSettings
from analysis.results import Column, Result, Tables, safe
from analysis.spatial import combine

POWER = {
    **safe(test="Test", parameter="At", effect="Relative risk, or distance", power_share="Power"),
    "error_share": Column(
        "Monte Carlo error", "safe", help="A standard error, from both sets of maps."
    ),
}
SCHEMA = {
    **frame.SCHEMA,
    **dict.fromkeys(("power", "curves", "by_scale"), POWER),
    "detectable": safe(
        test="Test", relative_risk="Smallest relative risk", extra="Extra cases in the hot spot"
    ),
    "hot_spot": frame.AREA | {"expected": frame.EXPECTED},
    "summary": safe(
        areas="Areas", total="Cases on each map", effect="Effect", inside="Expected inside"
    )
    | safe(raised="Expected inside, raised", largest="Most areas in a hot spot"),
}


def power(null: np.ndarray, clustered: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
    """The share of each row of `clustered` that is significant against `null`, and its error.

    The critical value is itself an order statistic. Moving it one standard deviation of its
    rank each way shows how much that adds to the binomial error.
    """
    beaten = 1 + combine.at_least(null, clustered)
    allowed, doubt = level * (len(null) + 1) + 1e-9, np.sqrt(len(null) * level * (1 - level))
    ranks = max(1, round(doubt))
    low, share, high = ((beaten <= allowed + step).mean(axis=1) for step in (-ranks, 0, ranks))
    maps = clustered.shape[1]
    padded = (share * maps + 1) / (maps + 2)
    return share, np.sqrt(padded * (1 - padded) / maps + ((high - low) * doubt / (2 * ranks)) ** 2)


def _smallest_p(null: np.ndarray, clustered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Several statistics as one: each map's best rank among the random maps and itself."""
    if len(null) == 1:
        return null[0], clustered[0]
    own = [combine.at_least(row, row) for row in null]
    others = [
        1 + combine.at_least(row, values) for row, values in zip(null, clustered, strict=True)
    ]
    return -np.min(own, axis=0).astype(float), -np.min(others, axis=0).astype(float)


class Report:
    def __init__(self, design: Design, arrays: Arrays) -> None:
        self.design, self.null, self.clustered = design, arrays["null"], arrays["clustered"]
        self.rows = [*design.battery.rows, ("scan", np.nan)][: len(self.null)]
        self.curves = cache(self._curves)

    def _curves(self, level: float) -> pd.DataFrame:
        """A test with a parameter appears at each value, and as a whole with NaN."""
        pairs = list(zip(self.null, self.clustered, strict=True))
        scores = {
            row: pair for row, pair in zip(self.rows, pairs, strict=True) if not np.isnan(row[1])
        }
        whole = {
            {"tango_eet": "tango_meet"}.get(test, test): _smallest_p(
                self.null[rows], self.clustered[rows]
            )
            for test, rows in combine.families([test for test, _ in self.rows]).items()
        }
        if len(globally := [pair for test, pair in whole.items() if test != "scan"]) > 1:
            null, clustered = (np.array(each) for each in zip(*globally, strict=True))
            whole["overall"] = _smallest_p(null, clustered)
        effects, frames = self.design.effects, []
        for (test, parameter), pair in [
            *(((test, np.nan), pair) for test, pair in whole.items()),
            *scores.items(),
        ]:
            share, error = power(*pair, level)
            frames += [(test, parameter, *each) for each in zip(effects, share, error, strict=True)]
        return pd.DataFrame(frames, columns=list(POWER))

    def __call__(self, settings: PowerSettings) -> Result[PowerSettings]:
        design, region, every = self.design, self.design.region, self.curves(settings.level)
        curves = every[every["parameter"].isna()].drop(columns="parameter").reset_index(drop=True)
        twins = settings.scenario == "twins"
        if (given := settings.twin_distance if twins else settings.relative_risk) is None:
            strongest = curves.groupby("effect")["power_share"].max()
            given = (
                0.01
                if twins
                else next(iter(strongest.index[strongest >= settings.target]), design.effects[-1])
            )
        effect = min(design.effects, key=lambda each: abs(each - given))
        raised = (
            np.nan
            if twins
            else scenarios.cases_inside(design.inside, design.total, np.array(effect))
        )
        row = (
            len(region.areas),
            design.total,
            effect,
            design.inside,
            float(raised),
            design.largest,
        )
        makers = {
            "power": lambda: curves[curves["effect"] == effect].sort_values(
                "power_share", ascending=False, kind="stable", ignore_index=True
            ),
            "curves": curves.copy,
            "by_scale": lambda: every[every["effect"] == effect].dropna(
                subset="parameter", ignore_index=True
            ),
            "detectable": partial(
                self._detectable, curves.iloc[: 0 if twins else None], settings.target
            ),
            "hot_spot": lambda: (
                region.areas[["id", "name"]]
                .assign(expected=design.battery.expected)
                .iloc[design.members]
                .reset_index(drop=True)
            ),
            "summary": lambda: pd.DataFrame([row], columns=list(SCHEMA["summary"])),
            **frame.makers(region.areas, region.spherical, region.counts.shapes),
        }
        return Result(Tables(makers), SCHEMA, design.notices, settings)

    def _detectable(self, curves: pd.DataFrame, target: float) -> pd.DataFrame:
        """Where each curve, made to rise, first reaches the target; NaN if it never does."""
        design, rows = self.design, []
        inside = scenarios.cases_inside(design.inside, design.total, np.array(design.effects))
        for test, shares in curves.groupby("test", sort=False)["power_share"]:
            rising, cases = isotonic_regression(shares.to_numpy()).x, np.nan
            if 0 < (at := np.searchsorted(rising, target)) < len(rising):
                cases = np.interp(target, rising[at - 1 : at + 1], inside[at - 1 : at + 1])
            risk = cases / (design.total - cases) * (design.total - design.inside) / design.inside
            rows.append((test, risk, cases - design.inside))
        table = pd.DataFrame(rows, columns=list(SCHEMA["detectable"]))
        return table.astype({"relative_risk": float, "extra": float}).sort_values(
            "relative_risk", ignore_index=True
        )
