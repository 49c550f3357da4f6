"""How each of the page's maps is coloured."""

from typing import Any

import numpy as np
import pandas as pd

from components.area_map import PLAIN, AreaMap, Key
from components.figures import DIVERGING, SEQUENTIAL, Figure
from components.text import amount
from components.views import Result, summary
from pages.maps.views.words import picked, unit

ZERO = ("No cases", "#ffffff")
NEITHER = "#efe9df"


def _painted(
    area_map: AreaMap, result: Result, table: pd.DataFrame, *given: Any, **options: Any
) -> Figure:
    return area_map.painted(
        table["id"], *given, left_out=result.tables["left_out"]["id"], **options
    )


def _classes(result: Result, values: pd.Series) -> tuple[np.ndarray, list[Key]]:
    breaks = result.tables["breaks"]["at"].to_numpy()
    edges = [amount(each) for each in breaks]
    inner = [f"{a}–{b}" for a, b in zip(edges, edges[1:], strict=False)]
    labels = [f"Under {edges[0]}", *inner, f"{edges[-1]} or more"]
    palette = (
        (*DIVERGING[:3], NEITHER, *DIVERGING[4:])
        if result.settings.classification == "ratios"
        else SEQUENTIAL
    )
    shades = np.linspace(0, len(palette) - 1, len(labels)).round().astype(int)
    index = np.where(values.isna(), -1, np.digitize(values, breaks))
    return index, [(label, palette[at]) for label, at in zip(labels, shades, strict=True)]


def raw(area_map: AreaMap, result: Result) -> Figure:
    rates = result.tables["rates"]
    index, legend = _classes(result, rates["value"])
    status = rates["status"].to_numpy()
    index, legend = (
        (np.where(status == "zero", len(legend), index), [*legend, ZERO])
        if "zero" in status
        else (index, legend)
    )
    numbers = {
        "Cases": rates["cases"],
        "Value": rates["value"],
        "From": rates["lower"],
        "To": rates["upper"],
    }
    hatched = f"Unreliable: under {result.settings.reliable_from} cases", status == "unreliable"
    return _painted(
        area_map, result, rates, index, unit(result), legend, numbers=numbers, hatched=hatched
    )


def smoothed(area_map: AreaMap, result: Result) -> Figure:
    rates = result.tables["rates"]
    index, legend = _classes(result, rates["smoothed"])
    numbers = {"Smoothed": rates["smoothed"], "As observed": rates["value"]}
    return _painted(area_map, result, rates, index, unit(result), legend, numbers=numbers)


def probability(area_map: AreaMap, result: Result) -> Figure:
    tests, level = result.tables["tests"], result.settings.level
    high, low = tests["p_high"].to_numpy(), tests["p_low"].to_numpy()
    strength = (2 * np.minimum(high, low) <= level).astype(int) + (tests["flag"] != "").to_numpy()
    legend = [("Low", DIVERGING[0]), ("Low, may be chance", DIVERGING[2]), ("As expected", NEITHER)]
    legend += [("High, may be chance", DIVERGING[4]), ("High", DIVERGING[6])]
    if result.settings.adjust == "none":
        legend[1] = legend[3] = PLAIN
    numbers = {
        "Cases": tests["cases"],
        "Expected": tests["expected"],
        "Adjusted p": tests["p_adjusted"],
    }
    index, marks = (
        2 + strength * np.where(high < low, 1, -1),
        area_map.outlined(picked(result)["id"]),
    )
    return _painted(area_map, result, tests, index, "Cases", legend, numbers=numbers, traces=marks)


def exceedance(area_map: AreaMap, result: Result) -> Figure:
    table = result.tables["smoothing"]
    chance = table["exceedance"]
    labels = ("Under 5%", "5–20%", "20–80%", "80–95%", "95% or more")
    legend = list(zip(labels, (*DIVERGING[0:3:2], NEITHER, *DIVERGING[4::2]), strict=True))
    index = np.where(chance.isna(), -1, np.digitize(chance, (0.05, 0.2, 0.8, 0.95)))
    numbers = {"Probability, %": 100 * chance, "Smoothed SIR": table["smoothed"]}
    title = f"Relative risk over {result.settings.threshold:g}"
    return _painted(area_map, result, table, index, title, legend, numbers=numbers)


def _named(
    area_map: AreaMap, result: Result, column: str, keys: dict[str, str], **numbers: str
) -> Figure:
    table = result.tables["local"]
    if not summary(result, "neighbours"):
        return area_map.overlay(result)
    index = pd.Index(["", *keys]).get_indexer(table[column])
    legend = [("Not significant", NEITHER), *((name.capitalize(), keys[name]) for name in keys)]
    shown = {label: table[name].to_numpy(float) for name, label in numbers.items()}
    return _painted(area_map, result, table, index, "", legend, numbers=shown)


def moran(area_map: AreaMap, result: Result) -> Figure:
    keys = {"high among high": DIVERGING[6], "low among high": DIVERGING[4]}
    keys |= {"high among low": DIVERGING[2], "low among low": DIVERGING[0]}
    return _named(area_map, result, "moran", keys, local_moran="Local I", p_moran="p")


def getis_ord(area_map: AreaMap, result: Result) -> Figure:
    keys = {"hot": DIVERGING[6], "cold": DIVERGING[0]}
    return _named(area_map, result, "spot", keys, getis_ord="Gi*", p_getis_ord="p")
