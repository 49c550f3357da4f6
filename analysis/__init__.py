"""EpiLoupe's statistics and file readers, for notebooks and scripts as well as the app."""

from typing import Any

from analysis.breast.calibration import CALIBRATION_METHODS, BreastCalibration
from analysis.breast.method import BREAST_METHODS, breast_model
from analysis.breast.settings import BreastSettings
from analysis.calibration.method import calibrate
from analysis.chunks import Runner
from analysis.errors import InputError, listed
from analysis.fields.method import SSA_2D, field_ssa
from analysis.fields.settings import FieldSettings
from analysis.maps.method import DISEASE_MAP, disease_map
from analysis.maps.settings import DiseaseMapSettings
from analysis.method import Data, Method
from analysis.periodicity.method import PERIODICITY, periodicity_screening
from analysis.periodicity.pairs import leading_pair
from analysis.periodicity.settings import ScreeningSettings
from analysis.power.method import POWER, power_study
from analysis.power.settings import PowerSettings
from analysis.reading.boundaries import read_boundaries
from analysis.reading.tables import read_table
from analysis.results import Result
from analysis.satscan.read import read_satscan
from analysis.satscan.write import to_satscan
from analysis.scan.method import SCAN_METHODS, spatial_scan
from analysis.scan.output.layers import cluster_layer
from analysis.scan.settings import ScanSettings
from analysis.shaping.shape import shape_table
from analysis.spatial.method import FOCUSED_TESTS, GLOBAL_TESTS, focused_tests, global_tests
from analysis.spatial.settings import SpatialSettings
from analysis.ssa.method import SSA_METHODS, singular_spectrum
from analysis.ssa.settings import SsaSettings
from analysis.symptoms.method import SYMPTOM_METHODS, cluster_patients, latent_classes
from analysis.symptoms.settings import ClusteringSettings, SymptomSettings
from analysis.tics.method import TICS_METHODS, latent_trends
from analysis.tics.settings import TicsSettings

__all__ = [
    "METHODS",
    "BreastCalibration",
    "BreastSettings",
    "ClusteringSettings",
    "DiseaseMapSettings",
    "FieldSettings",
    "InputError",
    "PowerSettings",
    "Result",
    "Runner",
    "ScanSettings",
    "ScreeningSettings",
    "SpatialSettings",
    "SsaSettings",
    "SymptomSettings",
    "TicsSettings",
    "breast_model",
    "calibrate",
    "cluster_layer",
    "cluster_patients",
    "disease_map",
    "field_ssa",
    "focused_tests",
    "global_tests",
    "latent_classes",
    "latent_trends",
    "leading_pair",
    "periodicity_screening",
    "power_study",
    "read_boundaries",
    "read_satscan",
    "read_table",
    "run",
    "shape_table",
    "singular_spectrum",
    "spatial_scan",
    "to_satscan",
]
__version__ = "0.1.0"

METHODS: dict[str, Method[Any]] = {
    **SCAN_METHODS,
    "disease_map": DISEASE_MAP,
    "global_tests": GLOBAL_TESTS,
    "focused_tests": FOCUSED_TESTS,
    "power": POWER,
    **TICS_METHODS,
    **SSA_METHODS,
    "periodicity": PERIODICITY,
    "ssa_2d": SSA_2D,
    **SYMPTOM_METHODS,
    **BREAST_METHODS,
    **CALIBRATION_METHODS,
}


def run(method: str, data: Data = None, **settings: Any) -> Result[Any]:
    """Run a method on a table, or on a mapping of tables such as `data` and `boundaries`."""
    if method not in METHODS:
        raise InputError(f"There is no method '{method}'. The methods are {listed(METHODS, 99)}.")
    chosen = METHODS[method]
    return chosen.run(data, chosen.settings.parse(settings))
