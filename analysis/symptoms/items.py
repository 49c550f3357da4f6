"""The items to cluster on: yes/no, graded or nominal, however they were coded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from analysis.errors import InputError, listed, shortened
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.series.groups import JOINT
from analysis.symptoms import strays
from analysis.symptoms.answers import EMPTY, Answers, codes_for
from analysis.symptoms.patterns import BLANK
from analysis.symptoms.scales import Scale, scales
from analysis.symptoms.settings import AnswerSettings
from analysis.symptoms.vocabulary import MSAS
from analysis.table import Table

MOST_ITEMS, MOST_LEVELS, MOST_SCORES, MOST_CELLS = 200, 12, 1001, 30_000_000
Kind = Literal["yes/no", "graded", "nominal"]


@dataclass(frozen=True, eq=False)
class Item:
    """`scores` place the answers from 0, no symptom, to 1. A nominal item has none."""

    name: str
    kind: Kind
    labels: list[str]
    scores: np.ndarray
    codes: np.ndarray
    subscale: str = ""

    @cached_property
    def affected(self) -> float:
        """The patients who have the symptom."""
        if self.kind == "nominal":
            return np.nan
        return int(np.count_nonzero(self.codes >= int(self.scores[0] == 0)))

    @cached_property
    def prevalence(self) -> float:
        return self.affected / int(np.count_nonzero(self.codes != BLANK))


def read_items(table: Table, settings: AnswerSettings, notices: list[str]) -> list[Item]:
    """The items that vary, in the table's order."""
    columns = {name: _answers(table, name, settings) for name in _names(table, settings)}
    strays.check_numbers(table, columns, settings, notices)
    strays.check_columns(columns, notices)
    scale = scales(columns, settings, notices)
    for name in columns:
        if name not in scale:
            strays.check_words(table, name, columns[name])
    items = [_item(name, columns[name], scale.get(name), settings) for name in columns]
    varying = _varying(items, settings, notices)
    _describe(varying, notices)
    subscale = _subscales(table, list(columns), settings.subscales)
    return [replace(item, subscale=subscale.get(item.name, "")) for item in varying]


def _names(table: Table, settings: AnswerSettings) -> list[str]:
    chosen = {table.column(name, "items").name for name in settings.items}
    if len(chosen) < 2:
        raise InputError("Choose at least two items: the columns of symptoms.", "items")
    if len(chosen) > MOST_ITEMS or len(chosen) * len(table.data) > MOST_CELLS:
        raise InputError(
            f"There are {len(chosen):,} items for {len(table.data):,} patients. The limits are "
            f"{MOST_ITEMS} items and {MOST_CELLS:,} answers. Choose fewer items.",
            "items",
        )
    return [name for name in table.data.columns.tolist() if name in chosen]


def _answers(table: Table, name: str, settings: AnswerSettings) -> Answers:
    values = table.column(name, "items")
    few = values.dtype.kind in "iufb" or values.nunique() <= MOST_SCORES
    answers = Answers.of(values, codes_for(name, settings.missing)) if few else None
    if answers:
        levels, given = len(answers.keys), np.count_nonzero(answers.codes >= 0)
        scored = answers.numeric and settings.cutoff is not None
        unique = levels == given > (50 if scored else 5)
        if not unique and levels <= (MOST_SCORES if scored else MOST_LEVELS + 8 * answers.yes_no):
            return answers
    measure = answers and answers.numeric and settings.cutoff is None
    raise InputError(
        f"'{name}' has {values.nunique():,} different values, so it seems to be an id, free text "
        f"or a measurement. An item has at most {MOST_LEVELS} answers, which patients share. Take "
        f"it out of the items{' or, if it is a score, set a severity cut-off' * bool(measure)}.",
        "items",
    )


def _item(name: str, answers: Answers, scale: Scale | None, settings: AnswerSettings) -> Item:
    """Answers of one grade become one level."""
    if scale is None:
        scores = np.full(len(answers.keys), np.nan)
        return Item(name, "nominal", answers.labels, scores, np.maximum(answers.codes, BLANK))
    ticked = settings.blanks == "absent" and bool((answers.codes == EMPTY).any())
    levels = np.unique([*scale.grades, *[scale.low] * ticked])
    spelled = (
        {0.0: "No", 1.0: "Yes"}
        if scale.yes_no
        else dict(zip(scale.grades, answers.labels, strict=True))
    )
    codes = np.array(
        [*np.searchsorted(levels, scale.grades), 0 if ticked else BLANK, BLANK], np.int8
    )
    scores = (levels - scale.low) / (scale.high - scale.low or 1)
    labels = [spelled.get(level, "Blank") for level in levels]
    kind: Kind = "yes/no" if scores.tolist() == [0, 1] else "graded"
    return Item(name, kind, labels, scores, codes[answers.codes])


def _varying(items: list[Item], settings: AnswerSettings, notices: list[str]) -> list[Item]:
    varying = [item for item in items if len(item.labels) > 1]
    if constant := [item for item in items if len(item.labels) < 2]:
        text = f"Everyone who answered gave the same answer to {listed(i.name for i in constant)}"
        ticks = settings.blanks == "missing" and any(
            item.labels not in ([], ["No"]) and item.codes.min() < 0 for item in constant
        )
        hint = " If a blank means no symptom, choose that under 'A blank item means'." * ticks
        if len(varying) < 2:
            raise InputError(
                f"{text}, which leaves too few items to cluster on.{hint}",
                "blanks" if ticks else "items",
            )
        notices.append(Caution(f"{text}: left out.{hint}"))
    return varying


def _describe(items: list[Item], notices: list[str]) -> None:
    meanings = {
        "yes/no": "Yes/no",
        "graded": "Graded, with the bottom of the scale as no symptom",
        "nominal": "Answers in no known order, which count towards no burden or prevalence",
    }
    for kind, meaning in meanings.items():
        if names := [item.name for item in items if item.kind == kind]:
            notices.append(
                (Caution if kind == "nominal" else str)(f"{meaning}: {listed(names, 4)}.")
            )


def _subscales(table: Table, names: list[str], entries: Sequence[str]) -> dict[str, str]:
    """Each item's subscale: as entered, or else the MSAS's if the items are its own."""
    if not entries:
        known = {symptom: subscale for subscale in MSAS for symptom in MSAS[subscale]}
        plain = {name: " ".join(words(name)).removeprefix("msas ") for name in names}
        found = {name: known[plain[name]] for name in names if plain[name] in known}
        return found if len(found) >= 10 else {}
    found = {}
    for entry in entries:
        subscale, _, members = entry.partition(":")
        for member in members.split(JOINT):
            if not (column := table.find(member.strip())):
                raise InputError(
                    f"In '{shortened(entry)}', '{shortened(member)}' is no column. Write a name, a "
                    f"colon, and items joined by ' {JOINT} '.",
                    "subscales",
                )
            found[column[0]] = subscale.strip()
    return found
