"""First guesses at the columns of a table of runs, and doubts about those chosen."""

from typing import Any

import pandas as pd

from analysis.calibration.space import RESERVED
from analysis.errors import listed
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.table import Table

SCORE_WORDS = {"score", "loss", "error", "distance", "objective", "misfit", "deviance", "cost"}
SCORE_WORDS |= {"sse", "rmse", "mse", "mae", "gof", "nll"}
RISING_WORDS = {"loglik", "loglikelihood", "likelihood", "r2", "accuracy", "auc"}
NEGATED = {"neg", "negative", "minus"}
LABEL_WORDS = {
    "id",
    "seed",
    "index",
    "replicate",
    "rep",
    "iteration",
    "unnamed",
    "runtime",
    "elapsed",
}
NO_PARAMETER = {*RESERVED, *SCORE_WORDS, *RISING_WORDS, "column", "number", "no", "time"}


def _words(heading: str) -> set[str]:
    return {word for word in words(heading) if not word.isdigit()}


def guess_runs(source: object) -> dict[str, Any]:
    table, roles = Table.of(source, "data"), dict[str, Any]()
    if table.find("wave"):
        roles = {name: table.find(name)[0] for name in ("wave", "weight") if table.find(name)}
    scores = [
        name for name in table.data if _words(name) & SCORE_WORDS and table.data[name].count()
    ]
    if scores:
        roles["score"] = min(
            scores[::-1], key=lambda name: (name.casefold() != "score", len(_words(name)))
        )
    return roles | {"parameters": varying(table, set(roles.values()))}


def varying(table: Table, taken: set[str]) -> list[str]:
    """The columns that are mostly numbers, not all alike, and by their headings no run's label."""
    return [
        name
        for name, values in table.data.items()
        if name not in taken
        and not (_words(name) & LABEL_WORDS or _words(name) <= NO_PARAMETER)
        and values.nunique() > 1
        and pd.to_numeric(values, errors="coerce").count() * 2 > values.count()
    ]


def rises_with_fit(heading: str) -> bool:
    return (
        bool(_words(heading) & RISING_WORDS and not _words(heading) & NEGATED) and heading[0] != "-"
    )


def doubts(drawn: pd.DataFrame, scores: pd.Series) -> list[str]:
    """About the parameters of runs that no search chose, which should be independent."""
    if len(drawn) < 30:
        return []
    said, ranks = list[str](), drawn.head(5000).assign(score=scores).corr("spearman").abs()
    tied = [
        name
        for at, name in enumerate(drawn)
        if (ranks[name].iloc[:at] > 0.6).any() or at > 1 and ranks.at[name, "score"] > 0.9
    ]
    if tied:
        said.append(
            f"Closely tied to another column: {listed(tied)}. If that is an output of the "
            "simulator, take it out of the parameters."
        )
    if skewed := drawn.columns[(drawn.min() > 0) & (drawn.median() < 0.03 * drawn.max())].tolist():
        said.append(
            f"Spread over orders of magnitude: {listed(skewed)}. Give its logarithm, as the search "
            "and the posterior take every range as even."
        )
    return list(map(Caution, said))
