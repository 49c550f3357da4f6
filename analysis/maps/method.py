"""Disease maps as a method that `analysis.run` and the app can drive."""

from analysis.maps.atlas import Atlas
from analysis.maps.report import Report
from analysis.maps.settings import DiseaseMapSettings
from analysis.method import Data, Method
from analysis.place.settings import AreaSettings
from analysis.results import Result

DISEASE_MAP = Method(
    settings=DiseaseMapSettings,
    tables=("data", "population", "boundaries", "neighbours", "standard"),
    live=frozenset(
        DiseaseMapSettings.model_fields.keys() - {*AreaSettings.model_fields, "time", "standard"}
    ),
    prepare=Atlas,
    compute=lambda *_: {},
    finish=lambda atlas, _arrays, _live: Report(atlas),
)


def disease_map(data: Data, settings: DiseaseMapSettings) -> Result[DiseaseMapSettings]:
    """Rates and ratios by area, with intervals, tests and smoothed estimates."""
    return DISEASE_MAP.run(data, settings)
