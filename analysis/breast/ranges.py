"""The ranges that the parameters are calibrated in: (lowest, highest, step), from the slides."""

FOCUSED = {
    "lmp_share": (0.30, 0.50, 0.01),
    "in_situ_size": (0.85, 0.99, 0.01),
    "lmp_dwell": (1.5, 2.5, 0.5),
    "onset_proportion": (0.8, 1.0, 0.01),
    "onset_lag": (1.5, 4.0, 0.5),
    "four_nodes": (0.0, 0.01, 0.01),
    "five_nodes": (0.02, 0.04, 0.01),
    "growth_mean": (0.08, 0.18, 0.01),
    "growth_variance": (0.010, 0.050, 0.001),
}
WIDE = {
    "lmp_share": (0.0, 0.55, 0.01),
    "in_situ_size": (0.75, 1.0, 0.01),
    "lmp_size": (1.0, 1.5, 0.1),  # the slides begin at the in situ boundary
    "lmp_dwell": (1.0, 3.0, 0.5),
    "onset_proportion": (0.85, 1.2, 0.01),
    "onset_lag": (1.0, 8.0, 0.5),
    "four_nodes": (0.0, 0.05, 0.01),
    "five_nodes": (0.0, 0.05, 0.01),
    "growth_mean": (0.01, 0.2, 0.01),
    "growth_variance": (0.006, 0.1, 0.001),
}
REGIONS = {
    "Wide, LMP up to 10%": WIDE | {"lmp_share": (0.0, 0.10, 0.01)},
    "Wide, LMP 11 to 55%": WIDE | {"lmp_share": (0.11, 0.55, 0.01)},
}
DETECTION_REACH = 0.1
"""The slides give no ranges for detection. Ours reach this share to each side of the value."""
