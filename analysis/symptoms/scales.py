"""What each answer says of the symptom: nothing, that it is there, or how severe it is."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from analysis.errors import InputError, counted, listed, shortened
from analysis.results import Caution
from analysis.symptoms.answers import EMPTY, Answers, Key, key_of
from analysis.symptoms.settings import AnswerSettings
from analysis.symptoms.vocabulary import GRADES

Columns = dict[str, Answers]
THIN = 0.1  # if fewer patients gave an item's highest answer, its scale may go on


@dataclass(frozen=True)
class Scale:
    """The grade of each of an item's answers. `low` is no symptom, whether or not it occurs."""

    grades: list[float]
    low: float = 0
    high: float = 1
    yes_no: bool = True


def scales(columns: Columns, settings: AnswerSettings, notices: list[str]) -> dict[str, Scale]:
    """The scales of the items whose answers have an order."""
    known = {key: at.labels[n] for at in columns.values() for n, key in enumerate(at.keys)}
    if unknown := [answer for answer in settings.present if key_of(answer) not in known]:
        raise InputError(
            f"No item has the answer '{shortened(unknown[0])}'. There are "
            f"{listed(known.values(), 12)}.",
            "present",
        )
    found = _cut(columns, settings, notices)
    found |= _affirmed(_without(columns, found), settings, notices)
    found |= _ordered(_without(columns, found), settings)
    found |= _numbered(_without(columns, found), settings, notices)
    found |= _worded(_without(columns, found), settings, notices)
    found |= _ranked(_without(columns, found), notices)
    return found


def _without(columns: Columns, done: dict[str, Scale]) -> Columns:
    return {name: answers for name, answers in columns.items() if name not in done}


def _cut(columns: Columns, settings: AnswerSettings, notices: list[str]) -> dict[str, Scale]:
    if (cutoff := settings.cutoff) is None:
        return {}
    present = {key_of(answer) for answer in settings.present}
    numeric = {
        name: each
        for name, each in columns.items()
        if each.numeric and not (len(each.keys) == 2 and present.intersection(each.keys))
    }
    scored = {name: each for name, each in numeric.items() if not each.yes_no}
    # Among items that are scored, one that nobody scored above 1 is scored too.
    chosen = numeric if cutoff <= 1 or 2 * len(scored) > len(numeric) else scored
    spared = [
        name
        for name, each in columns.items()
        if name not in chosen and (cutoff > 1 or not each.yes_no)
    ]
    if spared and not chosen:
        raise InputError(
            "The cut-off applies to no item, as none holds scores. Clear it, and list any words "
            "that count under 'Answers that mean yes'.",
            "cutoff",
        )
    notices.append(f"In {counted(len(chosen), 'item')}, scores from {cutoff:g} up mean yes.")
    if spared:
        notices.append(
            Caution(
                f"The cut-off is not applied to {listed(spared, 3)}: they hold words, or only 0 "
                "and 1."
            )
        )
    return {
        name: Scale([float(float(key) >= cutoff) for key in chosen[name].keys]) for name in chosen
    }


def _affirmed(columns: Columns, settings: AnswerSettings, notices: list[str]) -> dict[str, Scale]:
    """The items that have an answer in `present`, and others with the same answers."""
    present = {key_of(answer) for answer in settings.present}
    if len(present) == 1 and any(
        len(each.keys) == 2 and present < {*each.keys} for each in columns.values()
    ):
        # It says which of two answers is yes, and nothing of the scores beside them.
        columns = {
            name: each for name, each in columns.items() if len(each.keys) <= 2 or not each.numeric
        }
    shared = {
        key for each in columns.values() if present.intersection(each.keys) for key in each.keys
    }
    chosen = [name for name, each in columns.items() if present and shared.issuperset(each.keys)]
    if chosen:
        notices.append(
            f"In {counted(len(chosen), 'item')}, only {listed(settings.present)} means yes."
        )
    return {name: Scale([float(key in present) for key in columns[name].keys]) for name in chosen}


def _ordered(columns: Columns, settings: AnswerSettings) -> dict[str, Scale]:
    order: list[Key] = list(dict.fromkeys(map(key_of, settings.order)))
    found = {
        name: Scale([order.index(key) for key in each.keys], 0, len(order) - 1, False)
        for name, each in columns.items()
        if len(order) > 1 and set(order).issuperset(each.keys)
    }
    if len(order) > 1 and not found and settings.cutoff is None:
        raise InputError(
            "No item has only the answers that are put in order. List them all.", "order"
        )
    return found


def _numbered(columns: Columns, settings: AnswerSettings, notices: list[str]) -> dict[str, Scale]:
    """Items share the commonest range, where theirs fits into it."""
    numeric = {
        name: [float(key) for key in each.keys]
        for name, each in columns.items()
        if each.numeric and each.keys
    }
    if not numeric:
        return {}
    ranges = Counter((values[0], values[-1]) for values in numeric.values())
    low, high = max(ranges, key=lambda ends: (ranges[ends], ends[1] - ends[0]))
    # Blanks are a level below 1 only if the form uses them so, and not for an odd skipped answer.
    blank_level = (
        settings.blanks == "absent"
        and _empty_share({name: columns[name] for name in numeric}) > 0.05
    )
    found, assumed = {}, dict[tuple[float, ...], list[str]]()
    for name, values in numeric.items():
        codes, first, last = columns[name].codes, values[0], values[-1]
        if low <= first and last <= high and high - low > 1:
            thin = np.mean(codes[codes >= 0] == len(values) - 1) < THIN
            first, last = first if values == [1, 2] and not thin else low, high if thin else last
        if blank_level or (first, last) == (1, 1):
            first = min(first, 0)
        binary = {first, last} <= {0, 1}
        found[name] = Scale(values) if binary else Scale(values, first, last, False)
        if values == [first, last] and first != 0:
            assumed.setdefault((first, last), []).append(name)
    lifted = [
        name for name in found if len(numeric[name]) > 1 and numeric[name][0] > found[name].low
    ]
    if lifted and not blank_level:
        notices.append(
            Caution(
                f"Everyone is taken to have {listed(lifted, 3)}, as the other items' scale begins "
                f"at {low:g}. If it has a scale of its own, recode it to begin there."
            )
        )
    for (no, yes), names in list(assumed.items())[:2]:
        notices.append(
            Caution(
                f"In {listed(names, 3)}, {yes:g} is read as having the symptom and {no:g} as not. "
                f"If {no:g} means yes, enter {no:g} under 'Answers that mean yes'."
            )
        )
    if low == 1:
        _hint_at_blanks({name: columns[name] for name in numeric}, settings, notices)
    return found


def _worded(columns: Columns, settings: AnswerSettings, notices: list[str]) -> dict[str, Scale]:
    """Known words go in even steps, from 'none' to the highest on items that share them."""
    found = {}
    for name, each in columns.items():
        if each.yes_no:
            found[name] = Scale(list(map(float, each.affirmed)))
        elif len(each.keys) == 1 and settings.blanks == "absent" and each.keys[0] not in GRADES:
            found[name] = Scale([1.0])  # a form that writes the symptom's name for a tick
    graded = {
        name: each
        for name, each in _without(columns, found).items()
        if GRADES.keys() >= {*each.keys}
    }
    grades = {name: [GRADES[str(key)] for key in each.keys] for name, each in graded.items()}
    if grades and not any(0 in each for each in grades.values()):
        _hint_at_blanks(graded, settings, notices)
    for name, own in grades.items():
        steps = sorted(
            {0, *own}.union(*(each for each in grades.values() if {*each} & {*own} - {0}))
        )
        found[name] = Scale([steps.index(grade) for grade in own], 0, len(steps) - 1, False)
    return found


def _ranked(columns: Columns, notices: list[str]) -> dict[str, Scale]:
    """Other words take the order of the codes that they label, as in an SPSS or Stata file."""
    found = {
        name: Scale(each.ranks, 0, max(each.ranks), False)
        for name, each in columns.items()
        if each.ranks and len(each.ranks) > 1
    }
    if found:
        first = columns[next(iter(found))]
        lowest = first.labels[int(np.argmin(first.ranks or [0]))]
        notices.append(
            Caution(
                f"The answers to {listed(found, 3)} are in the order of their codes, and the first "
                f"('{shortened(lowest)}') is read as no symptom."
            )
        )
    return found


def _empty_share(columns: Columns) -> float:
    return float(np.mean([np.mean(each.codes == EMPTY) for each in columns.values()]))


def _hint_at_blanks(columns: Columns, settings: AnswerSettings, notices: list[str]) -> None:
    empty = _empty_share(columns)
    if settings.blanks == "missing" and empty > 0.2:
        notices.append(
            Caution(
                f"{empty:.0%} of the answers are blank, and none is a zero. If a blank means no "
                "symptom, choose that under 'A blank item means'."
            )
        )
