"""The power study as a method that `analysis.run` and the app can drive."""

from analysis.chunks import Runner
from analysis.method import Data, Method
from analysis.power import simulate
from analysis.power.design import Design
from analysis.power.report import Report
from analysis.power.settings import PowerSettings
from analysis.results import Result

POWER = Method(
    settings=PowerSettings,
    tables=("data", "population", "boundaries", "neighbours"),
    live=frozenset({"spot_areas", "relative_risk", "twin_distance", "level", "target"}),
    prepare=Design,
    compute=simulate.compute,
    finish=lambda design, arrays, _live: Report(design, arrays),
    ahead=frozenset({"spot_areas"}),
)


def power_study(
    data: Data, settings: PowerSettings, runner: Runner | None = None
) -> Result[PowerSettings]:
    """How often each test would find a hot spot, or chains of twins, on this map."""
    return POWER.run(data, settings, runner)
