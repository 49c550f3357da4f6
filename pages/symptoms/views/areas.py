"""Each cluster's share of the patients, by area."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from analysis.errors import counted, shortened
from components import choropleth
from components.choropleth import LEFT_OUT, NO_DATA, Classes
from components.drawing import Drawing
from components.figures import SEQUENTIAL, Figure
from components.text import percent
from components.views import Result, summary
from pages.symptoms.views.words import p_phrase

FEWEST = 10  # patients, for an area's share to be shown


def _mapped(result: Result) -> pd.DataFrame:
    count = summary(result, "clusters")
    table = result.tables["areas"]
    return table[table["cluster"] == min(result.settings.mapped or count, count)]


def sentence(result: Result) -> str:
    rows = _mapped(result)
    if rows.empty:
        return "Choose an area under Columns, to see each cluster's share of its patients."
    text = (
        ""
        if "shapes" in result.tables
        else "There is no map of these areas: add boundaries for one. "
    )
    large = rows[rows["total"] >= FEWEST]
    if len(large) < len(rows):
        text += (
            f"Shares are not compared for {counted(len(rows) - len(large), 'area')} with under "
            f"{FEWEST} patients. "
        )
    if len(large) < 2:
        return text
    names = large.get("area_name", large["area"]).fillna(large["area"])
    low, high = (
        f"{percent(large.at[row, 'share'])} in {shortened(names[row])}"
        for row in (large["share"].idxmin(), large["share"].idxmax())
    )
    text += f"{rows['name'].iat[0]} ranges from {low} to {high}."
    overall = large["patients"].sum() / large["total"].sum()
    expected = overall * large["total"]
    if min(overall, 1 - overall) * large["total"].median() >= 3:
        pearson = ((large["patients"] - expected) ** 2 / (expected * (1 - overall))).sum()
        p = chdtrc(len(large) - 1, pearson)
        verdict = "more than" if p <= result.settings.level else "no more than"
        text += f" The areas differ {verdict} chance would give (χ² test, {p_phrase(result, p)})."
    return text


@dataclass(frozen=True, eq=False)
class ShareMap:
    drawing: Drawing

    @classmethod
    def of(cls, result: Result) -> Self | None:
        return cls(Drawing.around(result.tables["shapes"])) if "shapes" in result.tables else None

    def base(self, result: Result) -> dict[str, Any]:
        return choropleth.base_layer(self.drawing, self.drawing.names)

    def overlay(self, result: Result) -> Figure:
        """Classes of equal width, from zero."""
        rows = _mapped(result)
        by_feature = rows.set_index("area").reindex(self.drawing.ids)
        share, total = by_feature["share"].to_numpy(), by_feature["total"].to_numpy()
        top = np.max(share, where=total >= FEWEST, initial=0.01)
        step = next(each for each in (1, 2, 5, 10, 20) if 100 * top <= each * len(SEQUENTIAL))
        count = min(int(100 * top / step) + 1, len(SEQUENTIAL), 100 // step)
        shades = np.linspace(0, len(SEQUENTIAL) - 1, count).round().astype(int)
        legend = [(f"{k * step}–{(k + 1) * step}%", SEQUENTIAL[at]) for k, at in enumerate(shades)]
        index = np.minimum(np.nan_to_num(share) * 100 / step + 1e-9, count - 1).astype(int)
        index = np.where(total >= FEWEST, index, count + np.isnan(total))
        legend += [(f"Under {FEWEST} patients", LEFT_OUT[1]), NO_DATA]
        details = [
            "No patients"
            if np.isnan(of)
            else f"{part:,.0f} of {of:,.0f} patients ({part / of:.0%})"
            for part, of in zip(by_feature["patients"].tolist(), total.tolist(), strict=True)
        ]
        classes = Classes(rows["name"].iat[0] if len(rows) else "", index, legend)
        return choropleth.repainted(self.drawing, choropleth.paint(classes, details))
