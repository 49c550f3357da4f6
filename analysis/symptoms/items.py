"""The items to cluster on: yes/no, graded or nominal, however they were coded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from analysis.errors import InputError, counted, listed, shortened
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.series.groups import JOINT
from analysis.symptoms.answers import EMPTY, Answers, Key, key_of
from analysis.symptoms.patterns import BLANK
from analysis.symptoms.settings import AnswerSettings
from analysis.symptoms.vocabulary import GRADES, MSAS, NO, YES
from analysis.table import Table

MOST_ITEMS, MOST_LEVELS, MOST_SCORES, MOST_CELLS = 200, 12, 1001, 30_000_000
USUAL_CODES = {7, 8, 9, 66, 77, 88, 97, 98, 99, 777, 888, 998, 999, 9999}
LIST_AS_MISSING = "If it stands for no answer, add it to 'Codes for no answer'"


@dataclass(frozen=True, eq=False)
class Item:
    """`scores` place the answers from 0, no symptom, to 1. A nominal item has none."""

    name: str
    kind: Literal["yes/no", "graded", "nominal"]
    labels: list[str]
    scores: np.ndarray
    codes: np.ndarray
    prevalence: float
    subscale: str = ""


def read_items(table: Table, settings: AnswerSettings, notices: list[str]) -> list[Item]:
    """The items that vary, in the table's order."""
    missing = {key_of(code) for code in settings.missing}
    columns = {name: _answers(table, name, missing, settings) for name in _names(table, settings)}
    _check_codes(table, columns, notices)
    decided = _cut(columns, settings, notices)
    items = []
    for name, answers in columns.items():
        if name in decided or answers.yes_no:
            yes = decided.get(name, answers.affirmed)
            items.append(_item(name, answers, list(map(float, yes)), settings, ("No", "Yes")))
        else:
            items.append(_item(name, answers, _grades(table, name, answers), settings))
    varying = _varying(items, notices)
    _describe(varying, columns, set(decided), notices)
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


def _answers(table: Table, name: str, missing: set[Key], settings: AnswerSettings) -> Answers:
    values = table.column(name, "items")
    few = values.dtype.kind in "iufb" or values.nunique() <= MOST_SCORES
    answers = Answers.of(values, missing) if few else None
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


def _check_codes(table: Table, columns: dict[str, Answers], notices: list[str]) -> None:
    """A 9 among answers of 0 and 1 is no severity."""

    def suspects(keys: set[Key]) -> list[float]:
        numbers = {key for key in keys if isinstance(key, float)}
        usual = {key for key in numbers if key in USUAL_CODES or -key in USUAL_CODES}
        rest = numbers - usual or {0.0, 1.0}
        reach = max(1, (max(rest) - min(rest)) / 2)
        apart = [key for key in usual if not min(rest) - reach <= key <= max(rest) + reach]
        scale = max(rest) >= 5 and {7, 8} <= usual  # 0 to 9 ends in three of the usual codes
        return [key for key in sorted(apart) if not (scale and key in (7, 8, 9))] + [-1.0] * (
            -1 in rest and len(rest) > 2 and sorted(rest)[1] >= 0 and max(rest) > 1
        )

    everywhere = suspects({key for answers in columns.values() for key in answers.keys})
    doubted = []
    for name, answers in columns.items():
        if set(everywhere).intersection(answers.keys):
            problem, remedy = "lies far from the other answers", f"{LIST_AS_MISSING}."
            table.refuse(answers.rows_with(everywhere), name, "missing", problem, remedy)
        if (odd := suspects(set(answers.keys))) and len(answers.keys) - len(odd) <= 3:
            doubted.append(f"{odd[0]:g} in '{name}'")
    if doubted:
        notices.append(Caution(f"Taken as an answer: {listed(doubted, 3)}. {LIST_AS_MISSING}."))


def _cut(
    columns: dict[str, Answers], settings: AnswerSettings, notices: list[str]
) -> dict[str, list[bool]]:
    """For the items that `cutoff` or `present` decides, which answers mean yes."""
    decided: dict[str, list[bool]] = {}
    present = {key_of(answer) for answer in settings.present}
    for answer in settings.present:
        if not any(key_of(answer) in answers.keys for answers in columns.values()):
            known = dict.fromkeys(label for each in columns.values() for label in each.labels)
            raise InputError(
                f"No item has the answer '{shortened(answer)}'. There are {listed(known, 12)}.",
                "present",
            )
    if (cutoff := settings.cutoff) is not None:
        for name, answers in columns.items():
            two_ways = answers.yes_no or (len(answers.keys) == 2 and present & {*answers.keys})
            if answers.numeric and not two_ways:
                decided[name] = [float(key) >= cutoff for key in answers.keys]
        plain = [name for name, answers in columns.items() if answers.numeric and answers.yes_no]
        # Among items that are scored, one that nobody scored above 1 is scored too.
        if cutoff > 1 and plain and len(decided) > 4 * len(plain):
            decided |= {name: [False] * len(columns[name].keys) for name in plain}
        notices.append(f"In {counted(len(decided), 'item')}, scores from {cutoff:g} up mean yes.")
        if cutoff > 1 and (spared := [name for name in columns if name not in decided]):
            notices.append(
                Caution(f"The cut-off is not applied to {listed(spared, 3)}, which hold no scores.")
            )
    undecided = {name: each for name, each in columns.items() if name not in decided}
    scale = {key for each in undecided.values() if present & {*each.keys} for key in each.keys}
    chosen = {name: each for name, each in undecided.items() if present and scale >= {*each.keys}}
    if chosen:
        notices.append(
            f"In {counted(len(chosen), 'item')}, only {listed(settings.present)} means yes."
        )
    return decided | {name: [key in present for key in chosen[name].keys] for name in chosen}


def _grades(table: Table, name: str, answers: Answers) -> list[float] | None:
    """The answers' severities, if they have an order."""
    keys = answers.keys
    if answers.numeric:
        return [float(key) for key in keys]
    if all(key in GRADES for key in keys):
        return [GRADES[str(key)] for key in keys]
    # A few cells of another kind than the rest are slips, and no category.
    numbers = [key for key in keys if isinstance(key, float)]
    for usual in (numbers, YES | NO | {0.0, 1.0}, GRADES):
        fitting = answers.rows_with(usual)
        strays = (answers.codes >= 0) & ~fitting
        if len(np.unique(answers.codes[fitting])) > 1 and (
            usual is numbers or strays.sum() <= max(1, 0.05 * fitting.sum())
        ):
            remedy = f"{LIST_AS_MISSING}; else correct it, or list the answers that mean yes."
            table.refuse(strays, name, "missing", "has an answer unlike the others", remedy)
    return None


def _item(
    name: str,
    answers: Answers,
    grades: list[float] | None,
    settings: AnswerSettings,
    named: Sequence[str] = (),
) -> Item:
    """Answers of one grade become one level, labelled from `named` or as in the table."""
    if grades is None:
        levels = np.full(len(answers.keys), np.nan)
        return Item(
            name, "nominal", answers.labels, levels, np.maximum(answers.codes, BLANK), np.nan
        )
    ticked = settings.blanks == "absent" and (answers.codes == EMPTY).any()
    spelled = dict(zip(grades, answers.labels, strict=True))
    lowest = min([0.0, *grades])
    levels = np.unique([*grades, *[lowest] * bool(ticked)])
    labels = [named[int(level)] if named else spelled.get(level, "Blank") for level in levels]
    codes = np.array([*np.searchsorted(levels, grades), 0 if ticked else BLANK, BLANK])[
        answers.codes
    ]
    prevalence = float(np.count_nonzero(codes > 0) / (np.count_nonzero(codes >= 0) or 1))
    scores = (levels - levels[0]) / np.ptp(levels) if len(levels) > 1 else levels
    return Item(name, "yes/no" if len(levels) == 2 else "graded", labels, scores, codes, prevalence)


def _varying(items: list[Item], notices: list[str]) -> list[Item]:
    varying = [item for item in items if len(item.labels) > 1]
    if constant := [item for item in items if len(item.labels) < 2]:
        text = f"Everyone who answered gave the same answer to {listed(i.name for i in constant)}"
        ticks = any(item.labels not in ([], ["No"]) and item.codes.min() < 0 for item in constant)
        hint = " If a blank means no symptom, choose that under 'A blank item means'." * ticks
        if len(varying) < 2:
            raise InputError(
                f"{text}, which leaves too few items to cluster on.{hint}",
                "blanks" if ticks else "items",
            )
        notices.append(Caution(f"{text}: left out.{hint}"))
    return varying


def _describe(
    items: list[Item], columns: dict[str, Answers], decided: set[str], notices: list[str]
) -> None:
    by_kind: dict[str, list[str]] = {}
    assumed: dict[tuple[str, ...], list[str]] = {}
    for item in items:
        by_kind.setdefault(item.kind, []).append(item.name)
        answers = columns[item.name]
        coded = item.name not in decided and answers.numeric and len(answers.keys) == 2
        if coded and item.kind == "yes/no" and answers.keys[0] != 0:
            assumed.setdefault(tuple(item.labels), []).append(item.name)
    meanings = {
        "yes/no": "Yes/no",
        "graded": "Graded, with the lowest answer as no symptom",
        "nominal": "Answers in no known order",
    }
    notices += [f"{meanings[kind]}: {listed(names, 4)}." for kind, names in by_kind.items()]
    for (no, yes), names in list(assumed.items())[:2]:
        notices.append(
            Caution(
                f"In {listed(names, 3)}, {yes} is read as having the symptom and {no} as not. If "
                f"{no} means yes, enter {no} under 'Answers that mean yes'."
            )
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
