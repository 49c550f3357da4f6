"""Any scan as SaTScan's files, in a zip."""

import io
import zipfile
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
import pandas as pd

from analysis.satscan.dates import CODES
from analysis.satscan.options import DIRECTIONS, ELLIPSES, MODELS, PENALTIES, TIMINGS, UNITS
from analysis.scan.engine.models import rounded
from analysis.scan.engine.windows import flattened, to_space
from analysis.scan.settings import ScanSettings

LENGTHS = {"day": ("day", 1), "week": ("day", 7), "month": ("month", 1), "quarter": ("month", 3)}
LENGTHS["year"] = ("year", 1)
FILES = {"cas": "CaseFile", "ctl": "ControlFile", "pop": "PopulationFile"}
FILES |= {"geo": "CoordinatesFile", "grd": "GridFile"}


class Scan(Protocol):
    """A scan's result, before or after the disclosure gate."""

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]: ...

    @property
    def settings(self) -> ScanSettings: ...


def to_satscan(result: Scan) -> bytes:
    """A zip of `scan.prm` and its data files, which hold the records that were analysed.

    Comments at the top of `scan.prm` name anything that SaTScan will do otherwise.
    """
    settings, time = result.settings, _Time(result)
    remarks: list[str] = []
    files = _records(result, time, remarks) | _coordinates(result, remarks)
    if settings.shape == "flexible":
        remarks.append("SaTScan has no flexible windows, and will try circles.")
    if settings.shape == "ellipse" and settings.penalty not in PENALTIES.values():
        remarks.append("SaTScan has three penalties on ellipses; this is the nearest.")
    if settings.trend == "periods":
        remarks.append("SaTScan's random data will not keep each step's cases: p-values may rise.")
    lines = [f"; {remark}" for remark in ("Written by EpiLoupe.", *remarks)]
    for section, options in _options(result, time, files).items():
        lines += ["", f"[{section}]", *(f"{key}={value}" for key, value in options.items())]
    ids = _plain_ids(result.tables["areas"]["id"])
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr("scan.prm", "\n".join(lines) + "\n")
        for suffix, table in files.items():
            table = table.assign(id=table["id"].map(ids)) if "id" in table else table
            text = table.to_csv(sep=" ", header=False, index=False, float_format="%.15g")
            archive.writestr(f"scan.{suffix}", text)
    return packed.getvalue()


class _Time:
    """Each step's first and last day as SaTScan writes them, or else generic step numbers."""

    def __init__(self, result: Scan) -> None:
        self.unit: str | None = None
        self.length, self.days = 1, np.ones(1)
        self.first, self.last = np.array(["2000/1/1"]), np.array(["2000/12/31"])
        if not result.settings.timed:
            return
        steps, summary = result.tables["steps"], result.tables["summary"].iloc[0]
        self.unit, each = LENGTHS.get(summary["time_unit"], ("generic", 0))
        if self.unit == "generic":
            self.first = self.last = steps["step"].to_numpy(str)
            self.days = np.ones(len(steps))
            return
        self.length, code = each * result.settings.time_step, CODES[self.unit]
        time = steps["time"].to_numpy()
        starts = (time if time.dtype.kind == "M" else time - 1970).astype(f"M8[{code}]")
        edges = np.append(starts, starts[-1] + np.timedelta64(self.length, code)).astype("M8[D]")
        self.days = np.diff(edges).astype(float)
        self.first, self.last = (
            np.char.replace(np.datetime_as_string(days), "-", "/")
            for days in (edges[:-1], edges[1:] - np.timedelta64(1, "D"))
        )


def _plain_ids(ids: pd.Series) -> pd.Series:
    """By id: a spelling without the spaces and marks that would end a field."""
    plain = ids.str.replace(r"[\s,\"]+", "_", regex=True)
    if not plain.is_unique:
        plain = plain + "_" + pd.Series(np.arange(1, len(ids) + 1), ids.index).astype(str)
    return plain.set_axis(ids)


def _records(result: Scan, time: _Time, remarks: list[str]) -> dict[str, pd.DataFrame]:
    settings, rows = result.settings, result.tables["records"]

    def counted(counts: pd.Series, *more: str) -> pd.DataFrame:
        if (counts % 1).any():
            remarks.append("Counts are rounded, as SaTScan takes whole numbers.")
        table = rows[["id"]].assign(count=rounded(counts.to_numpy()).astype(np.int64))
        if time.unit:
            table["date"] = time.first[rows["step"] - 1]
        return table.join(rows[list(more)])[table["count"] > 0]

    if settings.model == "bernoulli":
        return {"cas": counted(rows["cases"]), "ctl": counted(rows["people"] - rows["cases"])}
    if settings.model == "permutation":
        return {"cas": counted(rows["cases"], *["stratum"] * bool(settings.covariates))}
    if settings.model == "poisson":
        if settings.covariates or settings.expected or settings.trend != "none" or settings.weekday:
            remarks.append("The population is in proportion to the adjusted expected cases.")
        return {"cas": counted(rows["cases"]), "pop": _population(result, time)}
    if settings.model == "exponential":
        rows = rows.assign(mark=1 - rows["mark"])
        return {"cas": counted(rows["cases"], "value", "mark")}
    if settings.log:
        remarks.append("The values are natural logarithms.")
    if settings.model != "normal":
        remarks.append("The categories are numbered in the order of EpiLoupe's table.")
    if not settings.weight:
        return {"cas": counted(rows["cases"], "value")}
    people = counted(rows["cases"], "value", "mark")
    return {"cas": people.loc[people.index.repeat(people["count"])].assign(count=1)}


def _population(result: Scan, time: _Time) -> pd.DataFrame:
    """Constant within each step, at the level that gives the expected cases."""
    exposure = result.tables["exposure"]
    step, people = exposure["step"] - 1, result.tables["areas"]["population"].sum() or 100_000
    level = people * exposure["expected"] / exposure["expected"].sum()
    level *= time.days.sum() / time.days[step]
    table = exposure[["id"]].assign(date=time.first[step], population=level)
    if not time.unit:
        return table
    return pd.concat([table, table.assign(date=time.last[step])[time.days[step] > 1]])


def _coordinates(result: Scan, remarks: list[str]) -> dict[str, pd.DataFrame]:
    areas, grid = result.tables["areas"][["id", "x", "y"]], result.tables["centres"]
    if not result.settings.placed:
        return {}
    tables = {"geo": areas} | ({"grd": grid} if len(grid) else {})
    if _in_degrees(result):
        turned = {key: each.assign(x=(each["x"] + 180) % 360 - 180) for key, each in tables.items()}
        return {key: each[[*each.columns[:-2], "y", "x"]] for key, each in turned.items()}
    if result.tables["summary"].at[0, "unit"] == "km":
        remarks.append("Coordinates are km on a plane, as ellipses need.")
        around = to_space(areas["x"], areas["y"], True)
        for key, table in tables.items():
            x, y, _ = flattened(to_space(table["x"], table["y"], True), around).T
            tables[key] = table.assign(x=x, y=y)
    return tables


def _in_degrees(result: Scan) -> bool:
    return result.tables["summary"].at[0, "unit"] == "km" and result.settings.shape != "ellipse"


def _options(
    result: Scan, time: _Time, files: Mapping[str, Any]
) -> dict[str, Mapping[str, object]]:
    def code(known: Mapping[int, Any], value: Any) -> int:
        return next(key for key in known if known[key] == value)

    def switch(on: object) -> str:
        return "y" if on else "n"

    settings = result.settings
    radii = [
        each for each in (settings.report_radius, settings.max_report_radius) if each is not None
    ]
    radius = min(radii) if radii and min(radii) < (settings.max_radius or np.inf) else None
    share = min(settings.max_report_share or 1, settings.max_share)
    return {
        "Input": {
            **{FILES[suffix]: f"scan.{suffix}" for suffix in files},
            "PrecisionCaseTimes": code(UNITS, time.unit),
            "StartDate": time.first[0],
            "EndDate": time.last[-1],
            "UseGridFile": switch("grd" in files),
            "CoordinatesType": int(_in_degrees(result)),
        },
        "Analysis": {
            "AnalysisType": code(TIMINGS, settings.timing),
            "ModelType": code(MODELS, settings.model),
            "ScanAreas": code(DIRECTIONS, settings.direction),
            "TimeAggregationUnits": code(UNITS, time.unit),
            "TimeAggregationLength": time.length,
        },
        "Output": {"ResultsFile": "scan.txt"},
        "Spatial Window": {
            "MaxSpatialSizeInPopulationAtRisk": f"{100 * settings.max_share:.12g}",
            "UseDistanceFromCenterOption": switch(settings.max_radius),
            "MaxSpatialSizeInDistanceFromCenter": settings.max_radius or 1,
            "SpatialWindowShapeType": int(settings.shape == "ellipse"),
            "NonCompactnessPenalty": round(2 * settings.penalty),
        },
        "Temporal Window": {
            "MaxTemporalSizeInterpretation": 1,
            "MaxTemporalSize": time.length * result.tables["summary"].at[0, "max_duration"],
        },
        "Space and Time Adjustments": {
            "AdjustForWeeklyTrends": switch(settings.weekday and settings.model == "permutation")
        },
        "Inference": {"PValueReportType": 1, "MonteCarloReps": _replications(settings.replicates)},
        "Spatial Output": {
            "ReportHierarchicalClusters": "y",
            "ReportGiniClusters": "n",
            "UseReportOnlySmallerClusters": switch(radius is not None or settings.max_report_share),
            "MaxSpatialSizeInPopulationAtRisk_Reported": f"{100 * share:.12g}",
            "UseDistanceFromCenterOption_Reported": switch(radius is not None),
            "MaxSpatialSizeInDistanceFromCenter_Reported": 1 if radius is None else radius or 1e-6,
        },
        "Elliptic Scan": ELLIPSES,
        "System": {"Version": "10.3.2"},
    }


def _replications(replicates: int) -> int:
    """SaTScan takes 9, or a number that ends in 999."""
    return 9 if replicates == 9 else replicates // 1000 * 1000 + 999
