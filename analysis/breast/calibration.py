"""The calibration as methods: of the breast cancer model, or of a table of another's runs."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from analysis.breast import ensemble, report
from analysis.breast.ensemble import NAMES
from analysis.breast.inputs import KINDS
from analysis.breast.ranges import DETECTION_REACH, FOCUSED, REGIONS, WIDE
from analysis.breast.registry import Registry
from analysis.breast.settings import Detection, Parameters, RegistrySettings
from analysis.calibration import method, posterior, sampling
from analysis.calibration.lab import Problem
from analysis.calibration.method import Step, Task
from analysis.calibration.range_table import named, read_ranges
from analysis.calibration.settings import CalibrationSettings, RunRoles, StepSizes, View
from analysis.calibration.space import Ranges, Space
from analysis.calibration.study import Found, Study
from analysis.errors import InputError
from analysis.method import Keeping, Method
from analysis.results import Caution
from analysis.settings import Conditions, options

TITLES = {name: str(field.title) for name, field in Parameters.model_fields.items()}
ENSEMBLE_RUNS = 200
_BREAST_ONLY = {*RegistrySettings.model_fields, *NAMES, "ranges", "budget", "rounds", "reuse"}
_BREAST_ONLY |= {f"{key}.file" for key in KINDS}
_BREAST_ONLY |= StepSizes.model_fields.keys() - {"candidates"}


class BreastCalibration(CalibrationSettings, RegistrySettings, Parameters, frozen=True):
    """Parameters without a range are held at their values here."""

    simulator: Literal["breast", "own"] = Field(
        "breast",
        title="The table holds",
        description="Another simulator runs elsewhere: you bring its scores, and take new points.",
        json_schema_extra=options(
            breast="Targets for the breast model", own="Runs of another simulator"
        ),
    )
    ranges: Literal["focused", "wide"] = Field(
        "focused",
        title="Ranges",
        description="The slides' two sets. A table of ranges changes those that it lists.",
        json_schema_extra=options(focused="Focused", wide="Wide"),
    )
    reuse: bool = Field(
        False,
        title="Use the saved runs",
        description="Take the runs that are bundled for the default settings, where they apply.",
    )

    applies: ClassVar[Conditions] = {
        **dict.fromkeys(_BREAST_ONLY - {"seed"}, {"simulator": ("breast",)}),
        **dict.fromkeys((*RunRoles.model_fields, "batch", "aim"), {"simulator": ("own",)}),
    }


def prepare(tables: Mapping[str, object], settings: BreastCalibration) -> Task:
    ranges = {} if tables.get("ranges") is None else read_ranges(tables["ranges"])
    if settings.simulator == "own" or settings.score:
        return method.of_table(tables.get("data"), ranges, settings)
    registry = Registry.of(tables, settings)
    usual, values = registry.targets.threshold, {name: getattr(settings, name) for name in NAMES}
    spellings = {spelling: name for name in NAMES for spelling in (name, TITLES[name])}
    chosen = WIDE if settings.ranges == "wide" else FOCUSED
    space = _space(values, {**chosen} | named(ranges, spellings))
    held = {
        name: (values[name] * (1 - DETECTION_REACH), values[name] * (1 + DETECTION_REACH))
        for name in Detection.model_fields
        if name not in space.free_names
    }
    threshold = usual if settings.threshold is None else settings.threshold
    reference = np.array(list(values.values()))
    problem = Problem(
        space, registry, threshold, registry.identity, TITLES, REGIONS, held, reference
    )
    notices = report.notices(registry)
    if problem.threshold > usual:
        notices.append(
            Caution(f"A limit of {problem.threshold:g} is laxer than the slides' {usual}.")
        )
    known = ensemble.saved(problem.stamp(settings.seed)) if settings.reuse else {}
    if known:
        notices.append("The runs are the bundled ones, which these settings would give again.")
    return Task(problem, settings, None, known, notices, report.COLUMNS)


def _space(values: dict[str, float], ranges: Ranges) -> Space:
    """Every point of it is possible, if its corners and its first steps are."""
    space = Space.of(
        {name: (value, value) for name, value in values.items()} | {**ranges}, "ranges.file"
    )
    if "lmp_dwell" in space.free_names and not space.ranges["lmp_dwell"][2]:
        raise InputError("LMP dwell comes in half years. Give its range a step.", "ranges.file")
    for point in (space.lower, space.upper, np.minimum(space.lower + space.step, space.upper)):
        try:
            Parameters.parse(dict(zip(NAMES, point.tolist(), strict=True)))
        except InputError as error:
            raise InputError(
                f"The ranges allow an impossible value. {error.message}", "ranges.file"
            ) from error
    return space


def _histories(study: Study, points: np.ndarray) -> Found:
    registry = study.lab.problem.score
    if not isinstance(registry, Registry):
        raise InputError("This step is for the breast cancer model.")
    parameters = [Parameters.parse(dict(zip(NAMES, each, strict=True))) for each in points.tolist()]
    return report.histories(registry, parameters, study.settings.seed, study.lab.runner)


def _fit(study: Study) -> Found:
    """The posterior's curves, on fresh seeds and into the held-back years."""
    weights = posterior.posterior_weights(study.runs, study.threshold)
    if posterior.effective(weights) < posterior.FEWEST_EFFECTIVE:
        raise InputError("Too few weighted runs are feasible for a posterior. Continue the search.")
    rows = posterior.resampled(weights, ENSEMBLE_RUNS, study.lab.rng("fit"))
    return _histories(study, study.runs.points[rows])


def _replications(study: Study) -> Found:
    found = sampling.replications(study)
    return found | _histories(study, np.tile(study.best, (study.settings.replicates, 1)))


STEPS: dict[str, Step] = method.STEPS | {"fit": _fit, "replications": _replications}
_STUDY = frozenset({*RegistrySettings.model_fields, *NAMES, "ranges", "threshold"})


def _method(step: Step | None) -> Method[BreastCalibration]:
    return Method(
        BreastCalibration,
        ("data", "ranges", *KINDS),
        frozenset(View.model_fields) | ({"unit"} if step is not STEPS["islands"] else set()),
        prepare,
        partial(method.compute, step),
        method.finish,
        keeping=Keeping(_STUDY, None if step else method.so_far),
    )


CALIBRATION_METHODS = {"calibration": _method(None)} | {
    f"calibration_{name}": _method(step) for name, step in STEPS.items()
}
