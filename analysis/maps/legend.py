"""The breaks between a legend's classes."""

import numpy as np

CLASSES, SAMPLE = 6, 600
RATIO_BREAKS = (
    (0.8, 0.9, 0.97, 1.03, 1.1, 1.25),
    (0.67, 0.8, 0.9, 1.1, 1.25, 1.5),
    (0.5, 0.67, 0.9, 1.1, 1.5, 2),
)


def ratio_breaks(ratios: np.ndarray) -> tuple[float, ...]:
    """Around 1: the narrowest set whose inner classes hold most areas."""
    known = ratios[~np.isnan(ratios)]
    for found in RATIO_BREAKS:
        if 3 * ((known >= found[0]) & (known < found[-1])).sum() >= 2 * len(known):
            break
    return found


def breaks(values: np.ndarray, overall: float, scheme: str) -> np.ndarray:
    """To three digits, so that the legend says exactly what is drawn. Zeros stand apart."""
    values = values[values > 0]
    if scheme == "ratios" or len(np.unique(values)) <= CLASSES:
        found = overall * np.array(ratio_breaks(values / overall))
    elif scheme == "quantiles":
        found = np.quantile(values, np.arange(1, CLASSES) / CLASSES)
    elif scheme == "equal":
        found = np.linspace(values.min(), values.max(), CLASSES + 1)[1:-1]
    else:
        from mapclassify import FisherJenks  # a second to load, so only when it is used

        sample = np.sort(values)[
            np.linspace(0, len(values) - 1, min(len(values), SAMPLE)).astype(int)
        ]
        tops = FisherJenks(sample, min(CLASSES, len(np.unique(sample)))).bins[:-1]
        found = (tops + sample[np.searchsorted(sample, tops, "right")]) / 2
    return np.unique([float(f"{each:.3g}") for each in found])
