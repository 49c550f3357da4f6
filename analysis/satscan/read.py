"""`read_satscan`: SaTScan's files as the tables and settings of the same scan."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from analysis.errors import InputError, counted
from analysis.reading.upload import Upload
from analysis.satscan.bundle import Bundle
from analysis.satscan.dates import Calendar
from analysis.satscan.options import UNITS, Options, search_settings
from analysis.scan.settings import ScanSettings
from analysis.settings import Settings
from analysis.table import Table

OUTCOMES = {"ordinal": "category", "multinomial": "category", "normal": "value"}
OUTCOMES["exponential"] = "follow_up"
SECOND = {"normal": "weight", "exponential": "censored"}


class AnalysisChoice(Settings, frozen=True):
    analysis: str | None = Field(
        None, title="Analysis", description="The parameter file to follow, if there are several."
    )


@dataclass(frozen=True, eq=False)
class SatscanFiles:
    """For `analysis.run("scan", files.tables, **files.settings)`."""

    tables: dict[str, Upload]
    settings: dict[str, Any]


def read_satscan(path: str | PathLike[str], analysis: str | None = None) -> SatscanFiles:
    """Read a .prm file and the files beside it that it names, or a zip of them all.

    An option that EpiLoupe lacks, and that would change the result, raises `InputError`.
    """
    bundle = Bundle.of(Path(path))
    name = bundle.parameter_file(analysis)
    options = Options.parse(name, bundle.text(name))
    return _Reader(bundle, options, search_settings(options)).read()


class _Reader:
    def __init__(self, bundle: Bundle, options: Options, settings: dict[str, Any]) -> None:
        self.bundle, self.options, self.settings = bundle, options, settings
        self.unit = options.choice("PrecisionCaseTimes", UNITS)
        self.calendar = Calendar.of(options, self.unit == "generic")
        self.placed = not settings["timing"].startswith("temporal")
        self.notices = [
            f"Followed SaTScan's '{options.name}'. P-values are ranks among all replicates, with "
            "Gumbel p-values beside them: the simulation does not stop early."
        ]

    def read(self) -> SatscanFiles:
        if self.options.switch("ReportGiniClusters"):
            self.notices.append("Gini clusters are listed apart, under the best reporting size.")
        if self.settings["model"] == "poisson" and (
            self.settings.get("weekday") or self.settings.get("trend") == "quadratic"
        ):
            self.notices.append(
                "The adjustment for day of week or a quadratic trend follows SaTScan's user guide. "
                "Its program's expected cases can differ by a few percent."
            )
        cases, people, centres = self._cases(), None, None
        if self.settings["model"] == "bernoulli":
            controls = self._counts("ControlFile", "controls", [])
            self._refuse_covariates(controls)
            cases = pd.concat([cases, controls.data]).fillna({"cases": 0, "controls": 0})
            self.settings["controls"] = "controls"
        elif self.settings["model"] == "poisson" and (
            self.placed or self.options.text("PopulationFile", "")
        ):
            people = self._population()
        dated = self.unit or ("day" if people is not None and "date" in people else None)
        if self.placed:
            places, centres = self._places()
            cases = self._known(cases, places, "cases")
            people = None if people is None else self._known(people, places, "population")
            at_risk = people[people["population"] > 0] if people is not None else cases
            if self.settings["model"] == "bernoulli":
                at_risk = cases[cases["cases"] + cases["controls"] > 0]
            if centres is None and not places["id"].isin(at_risk["id"]).all():
                # A location without people is no area here, but is still one of SaTScan's centres.
                counted_model = self.settings["model"] in ("poisson", "bernoulli")
                centres = places.drop(columns="id") if counted_model else None
        else:
            places = (cases if people is None else people)[["id"]].drop_duplicates()
        cases = self._with_empty_rows(cases, places, people, dated)
        if dated:
            self._time(dated)
        if self.placed:
            cases = cases.merge(places, on="id", how="left")
        tables = {"data": cases, "population": people, "centres": centres}
        uploads = {
            key: Upload(
                table.reset_index(drop=True),
                self.notices if key == "data" else [],
                rows=np.arange(1, len(table) + 1),
            )
            for key, table in tables.items()
            if table is not None
        }
        ScanSettings.parse(self.settings)
        return SatscanFiles(uploads, self.settings)

    def _table(self, key: str, columns: list[str], numbers: list[str]) -> Table:
        name = self.bundle.find(self.options.text(key), self.options.name)
        table = self.bundle.fields(name, columns)
        for column in numbers:
            table.data[column] = table.numbers(column, "file")
            table.refuse(
                table.data[column].isna(), column, "file", "is not a number", "Correct it."
            )
        self.notices.append(f"Read {counted(len(table.data), 'line')} of '{name}'.")
        return table

    def _counts(self, key: str, count: str, more: list[str]) -> Table:
        table = self._table(key, ["id", count, *["date"] * bool(self.unit), *more], [count, *more])
        table.amounts(count, "file")
        if self.unit:
            table.data["date"] = self.calendar.read(table, self.unit)
        return table

    def _cases(self) -> pd.DataFrame:
        model = self.settings["model"]
        roles = [OUTCOMES[model]] if model in OUTCOMES else []
        table = self._counts("CaseFile", "cases", roles)
        if model in SECOND and "covariate 1" in table.data:
            roles.append(SECOND[model])
            table.data[roles[1]] = table.numbers("covariate 1", "file")
            del table.data["covariate 1"]
        if covariates := [name for name in table.data if name.startswith("covariate")]:
            if model not in ("poisson", "permutation"):
                self._refuse_covariates(table)
            self.settings["covariates"] = covariates
        self.settings |= {role: role for role in ("id", "cases", *roles)}
        if model == "ordinal":
            order = np.unique(table.data["category"])
            self.settings["category_order"] = [str(each).removesuffix(".0") for each in order]
        return table.data

    def _refuse_covariates(self, table: Table) -> None:
        if table.data.columns.str.startswith("covariate").any():
            raise InputError(
                f"The {table.name} has further columns. Covariates are only for the Poisson and "
                "permutation models: remove them, or check PrecisionCaseTimes."
            )

    def _population(self) -> pd.DataFrame:
        table = self._table("PopulationFile", ["id", "date", "population"], ["population"])
        people = table.data.assign(date=self.calendar.read(table, None))
        if people.shape[1] - 3 != len(self.settings.get("covariates", ())):
            raise InputError(
                f"The {table.name} has {counted(people.shape[1] - 3, 'covariate')}, and the case "
                f"file {len(self.settings.get('covariates', ()))}. Give both the same, and check "
                "PrecisionCaseTimes."
            )
        self.settings["population"] = "population"
        return people if people["date"].nunique() > 1 else people.drop(columns="date")

    def _places(self) -> tuple[pd.DataFrame, pd.DataFrame | None]:
        axes = self.options.choice("CoordinatesType", {0: ["x", "y"], 1: ["lat", "lon"]})
        self.settings |= {axis: axis for axis in axes}
        tables = [self._table("CoordinatesFile", ["id", *axes], axes)]
        if self.options.switch("UseGridFile"):
            tables.append(self._table("GridFile", axes, axes))
        for table in tables:
            if "covariate 1" in table.data:
                raise InputError(
                    f"The {table.name} has further columns. EpiLoupe lacks coordinates in more "
                    "than two dimensions, and centres with periods of their own."
                )
        places = tables[0].data.drop_duplicates()
        twice = tables[0].data.index.isin(places.index[places["id"].duplicated()])
        tables[0].refuse(twice, "id", "file", "has other coordinates already", "Keep one pair.")
        return places, tables[1].data if len(tables) > 1 else None

    def _known(self, rows: pd.DataFrame, places: pd.DataFrame, what: str) -> pd.DataFrame:
        known = rows["id"].isin(places["id"])
        if not known.all():
            text = f"{counted(int((~known).sum()), 'line')} of {what} without coordinates"
            text += f" (the first is of '{rows['id'][~known].iloc[0]}')"
            if not self.options.number("GeographicalCoordinatesCheckType", 0):
                raise InputError(f"There are {text}. Add the locations to the coordinates file.")
            self.notices.append(f"Left out {text}, as the parameter file allows.")
        return rows[known]

    def _with_empty_rows(
        self,
        cases: pd.DataFrame,
        places: pd.DataFrame,
        people: pd.DataFrame | None,
        unit: str | None,
    ) -> pd.DataFrame:
        """Rows without cases for the other locations, and for the first two units of time."""
        ids = places["id"] if people is None else people["id"].drop_duplicates()
        others = [*ids[~ids.isin(cases["id"])], *cases["id"].iloc[:1].repeat(2 * bool(unit))]
        empty = cases.iloc[[0] * len(others)].assign(id=others, cases=0.0)
        if "controls" in empty:
            empty["controls"] = 0.0
        if unit:
            first = self.calendar.written(self.calendar.first, unit)
            second = self.calendar.written(
                self.calendar.first, unit, self.calendar.length(unit) > 1
            )
            empty["date"] = [first] * (len(others) - 1) + [second]
            cases = cases if self.unit else cases.assign(date=first)
        return pd.concat([cases, empty])

    def _time(self, unit: str) -> None:
        options, calendar = self.options, self.calendar
        ends = (calendar.written(each, unit) for each in (calendar.first, calendar.last))
        self.settings |= dict(zip(("time", "start", "end"), ("date", *ends), strict=True))
        if self.settings["timing"] == "spatial":
            return
        units = options.choice("TimeAggregationUnits", {k: v for k, v in UNITS.items() if v})
        length = max(1, int(options.number("TimeAggregationLength", 1)))
        longest = options.number("MaxTemporalSize", 50)
        if not options.number("MaxTemporalSizeInterpretation", 0):
            longest = calendar.length(units) * longest // 100
        self.settings |= {
            "time_unit": None if units == "generic" else units,
            "time_step": length,
            "max_duration": int(longest // length),
        }
