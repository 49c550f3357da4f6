"""The scan's two small plots."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from components.figures import ACCENT, MUTED, Figure, axis, badges, figure, rule, series_colour
from components.text import amount
from pages.scan.views.terms import Scan, drawn, score, summary

BARS = "#a9b7c3"
MOST_MARKED = 8
LOG_TICKS = [digit * 10**power for power in range(9) for digit in (1, 3)]


def round_stops(values: Sequence[float], most: int) -> list[int]:
    """The positions of the first value and of at most about `most` round ones, for ticks."""
    for digits in ("123456789", "125", "13", "1"):
        leading = [f"{digit}.0" for digit in digits]
        stops = [i for i, value in enumerate(values) if f"{value:.1e}"[:3] in leading]
        if len(stops) <= most:
            break
    return [
        at for at in range(len(values)) if not at or (at in stops and at > len(values) / (3 * most))
    ]


def score_by_radius(result: Scan) -> Figure:
    """The best circle at each stop of the slider (dots), and the best up to it (line)."""
    table, limit = result.tables["radii"], result.settings.report_radius
    radii, scores = table["radius"].to_numpy(), table["llr"].to_numpy()
    stops, unit = np.arange(len(radii)), summary(result, "unit")
    within = len(radii) if limit is None else int(np.searchsorted(radii, limit, side="right"))
    labels = [f"{amount(each)} {unit}" for each in radii]

    each = {
        "type": "scatter",
        "mode": "markers",
        "x": stops.tolist(),
        "y": scores.tolist(),
        "text": labels,
        "marker": {"color": BARS, "size": 4},
        "hovertemplate": "Best of %{text}: %{y:.1f}<extra></extra>",
    }
    so_far = {
        "type": "scatter",
        "mode": "lines",
        "y": np.fmax.accumulate(scores)[:within].tolist(),
        "line": {"color": ACCENT, "width": 2.5, "shape": "hv"},
        "hoverinfo": "skip",
    }
    traces = [each, so_far]
    top = result.tables["clusters"].head(1)
    position = np.searchsorted(radii, top["radius"] * (1 - 1e-9))
    traces.append(
        badges(position.tolist(), score(top), top["cluster"], map(series_colour, top["track"]))
    )
    ticks = round_stops(radii[:-1].tolist(), 3)
    slider = {"type": "line", "x0": within - 1, "x1": within - 1, "yref": "paper", "y0": 0, "y1": 1}
    highest = np.nanmax([*scores, _critical(result) or 0, 1])
    return figure(
        traces,
        xaxis=axis(
            f"Radius ({unit}, log scale)",
            tickvals=ticks,
            ticktext=[amount(radii[i]) for i in ticks],
            range=[-1, len(radii)],
            tickangle=0,
            showgrid=False,
        ),
        yaxis=axis("Score (LLR)", range=[0, 1.2 * highest]),
        shapes=[slider | {"line": {"color": ACCENT, "width": 1}}, *_threshold(result, "y")],
    )


def null_distribution(result: Scan) -> Figure:
    """The best score of each random map, with the clusters' scores on the same axis.

    Scores far beyond chance would squash the histogram, so the axis turns logarithmic.
    """
    null, clusters = result.tables["null"]["llr"].to_numpy(), drawn(result).head(MOST_MARKED)
    highest = np.nanmax([*result.tables["radii"]["llr"], null.max(), 1])
    log = bool(highest > 3 * null.max() and null.min() > 0)
    scale = np.log10 if log else np.asarray
    counts, edges = np.histogram(scale(null), 24)
    edges = 10**edges if log else edges
    height = 1.1 * counts.max()
    levels = height * (0.92 - 0.2 * (np.arange(len(clusters)) % 4))
    colours = [series_colour(track) for track in clusters["track"]]
    histogram = {
        "type": "scatter",
        "mode": "none",
        "x": np.repeat(edges, 2).tolist(),
        "y": [0, *np.repeat(counts, 2).tolist(), 0],
        "fill": "tozeroy",
        "fillcolor": BARS,
        "hoverinfo": "skip",
    }
    stems = {
        "type": "scatter",
        "mode": "lines",
        "x": [x for each in score(clusters) for x in (each, each, None)],
        "y": [y for level in levels.tolist() for y in (0, level, None)],
        "line": {"color": MUTED, "width": 1},
        "hoverinfo": "skip",
    }
    marks = badges(
        score(clusters),
        levels.tolist(),
        clusters["cluster"],
        colours,
        hoverinfo="all",
        hovertemplate="Cluster %{text}: score %{x:.1f}<extra></extra>",
    )
    ends = np.log10([0.8 * null.min(), 1.3 * highest]).tolist() if log else [0, 1.08 * highest]
    options = (
        {"type": "log", "tickvals": LOG_TICKS[:: 1 + (highest > 3000)]}
        if log
        else {"type": "linear"}
    )
    return figure(
        [histogram, stems, marks],
        xaxis=axis("Score (LLR" + ", log scale" * log + ")", range=ends, showgrid=False, **options),
        yaxis=axis("Random maps", range=[0, height]),
        shapes=_threshold(result, "x"),
    )


def _critical(result: Scan) -> float | None:
    critical = float(summary(result, "critical_llr"))
    return critical if np.isfinite(critical) else None


def _threshold(result: Scan, along: str) -> list[dict[str, Any]]:
    """A dashed line at the score that a cluster needs to be significant."""
    critical = _critical(result)
    if critical is None:
        return []
    label = {"text": f"p = {summary(result, 'level'):.2g}", "font": {"size": 11}, "textangle": 0}
    place = {
        "textposition": "end",
        "xanchor": "right" if along == "y" else "center",
        "yanchor": "bottom",
    }
    return [rule(along, critical, dash="dash") | {"label": label | place}]
