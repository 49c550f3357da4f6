"""Equal-area projections chosen to suit the places shown."""

from collections.abc import Callable

import numpy as np
from pyproj import Proj

Projection = Callable[[np.ndarray], np.ndarray]

CONTIGUOUS_US = (-125.5, 24, -66, 49.6)
# A box in degrees, then where its inset goes: centre, scale, and position in km.
US_INSETS = (
    ((-190, 51, -129, 72), (-152, 62), 0.35, (-1800, -1300)),  # Alaska
    ((-161, 18, -154, 23), (-157, 20.5), 1.0, (-850, -1400)),  # Hawaii
    ((-68.2, 17, -64.3, 18.7), (-66.2, 18.2), 1.5, (2150, -1400)),  # Puerto Rico, Virgin Islands
    ((-216, 13, -213, 21), (-214.7, 14.5), 1.0, (500, -1500)),  # Guam, Northern Marianas
    ((-172, -15, -168, -11), (-170, -14.2), 1.0, (1000, -1550)),  # American Samoa
)


def choose_projection(lon_lat: np.ndarray) -> Projection:
    """The US with its insets, the world, or else an azimuthal view from above the centre."""
    mainland = _within(lon_lat, CONTIGUOUS_US)
    outlying = np.any([_within(lon_lat, box) for box, *_ in US_INSETS], axis=0)
    if mainland.any() and outlying.any() and (mainland | outlying).all():
        return _united_states
    lon, lat = np.radians(lon_lat.T)
    unit = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    x, y, z = middle = (unit.min(axis=0) + unit.max(axis=0)) / 2
    if (unit @ middle).min() <= 0.4 * np.linalg.norm(middle):
        return _with(Proj(proj="eqearth", R=6371, over=True))
    return _azimuthal(np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y))))


def _with(proj: Proj) -> Projection:
    return lambda lon_lat: np.column_stack(proj(lon_lat[:, 0], lon_lat[:, 1]))


def _azimuthal(lon: float, lat: float) -> Projection:
    return _with(Proj(proj="laea", lon_0=lon, lat_0=lat, R=6371))


def _within(lon_lat: np.ndarray, box: tuple[float, float, float, float]) -> np.ndarray:
    lon, lat = lon_lat[:, 0] % -360, lon_lat[:, 1]
    return (lon >= box[0]) & (lat >= box[1]) & (lon <= box[2]) & (lat <= box[3])


def _united_states(lon_lat: np.ndarray) -> np.ndarray:
    projected = _azimuthal(-96, 38)(lon_lat)
    for box, centre, scale, position in US_INSETS:
        inside = _within(lon_lat, box)
        projected[inside] = _azimuthal(*centre)(lon_lat[inside]) * scale + position
    return projected
