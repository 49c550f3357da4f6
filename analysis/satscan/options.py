"""SaTScan's parameter file as the settings of a scan."""

import configparser
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from analysis.errors import InputError, listed, shortened

T = TypeVar("T")
MODELS = {0: "poisson", 1: "bernoulli", 2: "permutation", 3: "ordinal", 4: "exponential"}
MODELS |= {5: "normal", 7: "multinomial"}
TIMINGS = {1: "spatial", 2: "temporal", 3: "retrospective", 4: "prospective"}
TIMINGS |= {6: "temporal_prospective"}
DIRECTIONS = {1: "high", 2: "low", 3: "both"}
UNITS = {0: None, 1: "year", 2: "month", 3: "day", 4: "generic"}
TRENDS = {0: "none", 3: "linear", 5: "quadratic"}
PENALTIES = {0: 0.0, 1: 0.5, 2: 1.0}
ELLIPSES = {"EllipseShapes": "1.5,2,3,4,5", "EllipseAngles": "4,6,9,12,15"}

ALWAYS = {
    **dict.fromkeys(("MinimumCasesInLowRateClusters", "MultipleCoordinatesType"), "0"),
    **dict.fromkeys(("SimulatedDataMethodType", "IncludeClusters"), "0"),
    "MinimumCasesInHighRateClusters": "2",
    "ProspectiveFrequency": "1",
}
"""Options that we have at one value only."""
WITH_TIME = {"MinimumTemporalClusterSize": "1"}
ONLY_WITH_TIME = ("IncludePurelyTemporal", "IncludePurelySpatial", "SpatialAdjustmentType")
READ_WITH_THE_DATA = (
    *("CaseFile", "ControlFile", "PopulationFile", "CoordinatesFile", "GridFile", "UseGridFile"),
    *("CoordinatesType", "PrecisionCaseTimes", "StartDate", "EndDate", "StudyPeriodCheckType"),
    *("TimeAggregationUnits", "TimeAggregationLength", "MaxTemporalSize"),
    *("MaxTemporalSizeInterpretation", "GeographicalCoordinatesCheckType"),
)
WITHOUT_EFFECT = re.compile(
    # Output, run options, and the details of features that a switch of their own turns on.
    r"(output|mostlikely|census|includerelative|savesim|launch|compress|threshold|temporalgraph"
    r"|email|customemail|linelist|cutoff|clustersignificance|results|print|log|suppress|execution"
    r"|numberparallel|version|validate|criticalvalue|power|numberpower|reportpower|drilldown"
    r"|iterativescanmax|sequentialscanmax|riskthreshold|alternativehyp|simulateddata(in|out)"
    r"|interval(start|end)|prospectivestart|timetrend(perc|type)|timestratified|polygon|llr\d"
    r"|pvalue|earlytermination|earlysimulation|random|multipledatasets|dataset\d+-name|oliveira"
    r"|calculateoliveira|numbootstrap|gini|reportgini|reportgumbel|reportclusterrank"
    r"|spatialmaxima|includeclusterlocations|maxspatialsizeinmaxcircle|maxsizeinmaxcircle"
    r"|reporthierarchical|numberofellipses|.*filename$|(maxcirclepopulation|multiplelocations)file$).*"
)


@dataclass(frozen=True)
class Options:
    """A parameter file's options, by their names in lower case. `used` notes those looked at."""

    name: str
    values: dict[str, tuple[str, str]]
    used: set[str]

    @classmethod
    def parse(cls, name: str, text: str) -> Self:
        parser = configparser.ConfigParser(interpolation=None, strict=False, delimiters=("=",))
        parser.optionxform = str  # type: ignore[method-assign, assignment]
        try:
            parser.read_string("\n".join(line.strip() for line in text.splitlines()))
        except configparser.Error as error:
            raise InputError(
                f"'{name}' is not a parameter file of SaTScan 4 or later, with lines such as "
                "'CaseFile=' under '[Input]'. Open it in SaTScan and save it again."
            ) from error
        pairs = [pair for section in parser.values() for pair in section.items()]
        return cls(name, {key.lower(): (key, value) for key, value in pairs}, set())

    def text(self, key: str, default: str | None = None) -> str:
        self.used.add(key.lower())
        if not (value := self.values.get(key.lower(), ("", ""))[1]) and default is None:
            raise InputError(f"'{self.name}' gives no {key}. Set it in SaTScan and save again.")
        return value or default or ""

    def number(self, key: str, default: float | None = None) -> float:
        value = self.text(key, None if default is None else str(default))
        if not re.fullmatch(r"-?(\d{1,15}\.?\d*|\.\d+)([eE][-+]?\d\d?)?", value):
            raise InputError(f"{key} in '{self.name}' is '{shortened(value)}', not a number.")
        return float(value)

    def switch(self, key: str) -> bool:
        return not _same(self.text(key, "n"), "n")

    def choice(self, key: str, known: Mapping[int, T], default: int | None = None) -> T:
        if (code := self.number(key, default)) not in known:
            raise self.lacking([key])
        return known[int(code)]

    def lacking(self, keys: list[str]) -> InputError:
        named = ["=".join(self.values[key.lower()]) for key in keys]
        remedy = "Change that in SaTScan, or run the analysis there."
        if all("-source" in key.lower() for key in keys):
            remedy = "Let SaTScan's import wizard save its own files, or upload the table itself."
        return InputError(
            f"'{self.name}' asks for {listed(named, 8)}, which EpiLoupe lacks and which would "
            f"change the result. {remedy}"
        )

    def refuse_others(self, fixed: Mapping[str, str]) -> None:
        """Raise for an option not at its `fixed` value, or not looked at and not off."""
        wanted = {key.lower(): value for key, value in fixed.items()}
        keys = [
            key
            for key, (_, value) in self.values.items()
            if value
            and (key in wanted or key not in self.used and not WITHOUT_EFFECT.fullmatch(key))
            and not _same(value, wanted.get(key, "n"))
            or (key.endswith("-sourcetype") and value)
        ]
        if keys:
            raise self.lacking(keys)


def _same(value: str, other: str) -> bool:
    def plain(text: str) -> str:
        text = re.sub(r"\.0*(?=,|$)", "", text.lower().replace(" ", ""))
        return {"no": "0", "n": "0", "yes": "1", "y": "1"}.get(text, text)

    return plain(value) == plain(other)


def search_settings(options: Options) -> dict[str, Any]:
    """All but the columns and the study period. Raises for what we cannot do."""
    settings: dict[str, Any] = {
        "model": options.choice("ModelType", MODELS),
        "timing": options.choice("AnalysisType", TIMINGS),
        "replicates": int(options.number("MonteCarloReps", 999)),
    }
    if settings["replicates"] < 9:
        raise options.lacking(["MonteCarloReps"])
    timing, fixed = settings["timing"], dict(ALWAYS)
    direction = options.choice("ScanAreas", DIRECTIONS, 1)
    settings |= {} if settings["model"] == "multinomial" else {"direction": direction}
    if timing == "spatial":
        for key in ("TimeTrendAdjustmentType", "AdjustForWeeklyTrends", *ONLY_WITH_TIME):
            options.text(key, "")
    else:
        settings["trend"] = options.choice("TimeTrendAdjustmentType", TRENDS, 0)
        settings["weekday"] = options.switch("AdjustForWeeklyTrends")
        fixed |= WITH_TIME
    if timing not in ("prospective", "temporal_prospective"):
        del fixed["ProspectiveFrequency"]
        options.used.update(("adjustforearlieranalyses", "prospectivefrequencytype"))
    else:
        del fixed["IncludeClusters"]

    spatial = _spatial(options)
    if timing == "spatial" and options.switch("ReportGiniClusters"):
        fixed["ReportHierarchicalClusters"] = "y"  # else SaTScan lists the Gini clusters alone
    if not timing.startswith("temporal"):
        settings |= spatial
        fixed |= ELLIPSES if "penalty" in spatial else {}
    options.used.update(
        key.lower() for key in (*READ_WITH_THE_DATA, *ALWAYS, *WITH_TIME, *ELLIPSES)
    )
    options.refuse_others(fixed)
    return settings


def _spatial(options: Options) -> dict[str, Any]:
    def limit(switch: str, key: str) -> float | None:
        options.text(key, "")
        return options.number(key) if options.switch(switch) else None

    settings = {
        "shape": options.choice("SpatialWindowShapeType", {0: "circle", 1: "ellipse"}, 0),
        "max_share": options.number("MaxSpatialSizeInPopulationAtRisk", 50) / 100,
        "max_radius": limit("UseDistanceFromCenterOption", "MaxSpatialSizeInDistanceFromCenter"),
    }
    penalty = options.choice("NonCompactnessPenalty", PENALTIES, 1)
    settings |= {"penalty": penalty} if settings["shape"] == "ellipse" else {}
    share = options.number("MaxSpatialSizeInPopulationAtRisk_Reported", 50) / 100
    radius = limit(
        "UseDistanceFromCenterOption_Reported", "MaxSpatialSizeInDistanceFromCenter_Reported"
    )
    if options.switch("UseReportOnlySmallerClusters"):
        return settings | {"max_report_share": share, "max_report_radius": radius}
    options.text("UseMaxCirclePopulationFileOption_Reported", "")
    return settings
