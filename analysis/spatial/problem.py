"""What the global and the focused tests are given."""

from collections.abc import Mapping
from functools import cached_property

from analysis.spatial.battery import Battery
from analysis.spatial.region import Region, round_values
from analysis.spatial.settings import SpatialSettings
from analysis.spatial.sites import read_sites


class Problem:
    def __init__(self, tables: Mapping[str, object], settings: SpatialSettings) -> None:
        self.region, self.settings = Region(tables, settings), settings
        self.sites = read_sites(tables.get("sites"), self.region.spherical)

    @cached_property
    def battery(self) -> Battery:
        also = self.settings.people, self.settings.cluster_cases, self.settings.scale
        return Battery(self.region, self.settings, self.region.total, also)

    @cached_property
    def radii(self) -> list[float]:
        """The cut-offs that are tried around any site."""
        nearest, span = self.region.extent
        return round_values(max(nearest, span / 500), span / 4, 10)
