"""The breast cancer model as methods that `analysis.run` and the app can drive."""

from collections.abc import Callable
from typing import Any

from analysis.breast import policies
from analysis.breast.inputs import KINDS
from analysis.breast.registry import Registry
from analysis.breast.report import Run, histories
from analysis.breast.settings import BreastSettings, Parameters
from analysis.chunks import Runner
from analysis.method import Arrays, Data, Method, packed, unpacked
from analysis.results import Result

Reporter = Callable[[BreastSettings], Result[BreastSettings]]
TABLES = ("data", *KINDS, "ensemble")
SCREENING = frozenset({"first_age", "last_age", "interval"})
LIVE = SCREENING | Parameters.model_fields.keys()


def _warm_up() -> None:
    breast_model(None, BreastSettings(women=10_000)).tables["rates"]


def _finish(registry: Registry, _arrays: Arrays, live: bool) -> Reporter:
    return lambda settings: Run(registry, settings, live).result()


def _replicate(registry: Registry, settings: BreastSettings, runner: Runner) -> Arrays:
    return packed(histories(registry, [settings] * settings.replicates, settings.seed, runner))


def _finish_replications(registry: Registry, arrays: Arrays, _live: bool) -> Reporter:
    found = {name: table.copy for name, table in unpacked(arrays).items()}
    return lambda settings: Run(registry, settings).result(**found)


BREAST_METHODS: dict[str, Method[Any]] = {
    "breast_model": Method(
        BreastSettings, TABLES, LIVE, Registry.of, lambda *_: {}, _finish, _warm_up
    ),
    "breast_replications": Method(
        BreastSettings, TABLES, SCREENING, Registry.of, _replicate, _finish_replications
    ),
    "breast_policies": Method(
        BreastSettings,
        TABLES,
        LIVE,
        policies.Comparison.of,
        lambda comparison, _, runner: policies.compute(comparison, runner),
        policies.Report,
    ),
}


def breast_model(data: Data, settings: BreastSettings) -> Result[BreastSettings]:
    """Simulate a population's breast cancers, and score their incidence against a registry's."""
    return BREAST_METHODS["breast_model"].run(data, settings)
