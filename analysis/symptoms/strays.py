"""Values and columns that are among the items by mistake."""

from collections import Counter

import numpy as np

from analysis.errors import InputError, listed
from analysis.results import Caution
from analysis.symptoms.answers import Answers, key_of
from analysis.symptoms.settings import AnswerSettings
from analysis.symptoms.vocabulary import GRADES, NO, YES
from analysis.table import Table

USUAL_CODES = {7, 8, 9, 66, 77, 88, 97, 98, 99, 777, 888, 998, 999, 9999}
LIST_AS_MISSING = "If it stands for no answer, add it to 'Codes for no answer'"
SLIPS = 0.02  # a value in fewer cells than this, apart from the rest, is a mistake


def _cells(answers: Answers) -> Counter[float]:
    counts = np.bincount(answers.codes + 2, minlength=len(answers.keys) + 2)[2:].tolist()
    return Counter(
        {k: n for k, n in zip(answers.keys, counts, strict=True) if isinstance(k, float)}
    )


def _apart(cells: Counter[float]) -> list[float]:
    """The values beyond a gap in a scale of whole numbers, or far outside any other scale."""
    if not cells:
        return []
    low = high = cells.most_common(1)[0][0]
    while low - 1 in cells and (low > 0 or -2 in cells or max(cells) <= 1):
        low -= 1
    while high + 1 in cells:
        high += 1
    outside = sorted(value for value in cells if not low <= value <= high)
    if (
        high > low
        and len(cells) <= 15
        and 3 * sum(cells[value] for value in outside) < cells.total()
    ):
        thin_top = 10 in cells and high >= 4  # the upper end of 0 to 10 is often patchy
        return [value for value in outside if not (thin_top and 0 <= value <= 10)]
    usual = {value for value in cells if abs(value) in USUAL_CODES}
    rest = cells.keys() - usual or {0.0, 1.0}
    reach = max(1, (max(rest) - min(rest)) / 2)
    return sorted(value for value in usual if not min(rest) - reach <= value <= max(rest) + reach)


def check_numbers(
    table: Table, columns: dict[str, Answers], settings: AnswerSettings, notices: list[str]
) -> None:
    """A 9 among answers of 0 and 1 is no severity."""
    cells = {name: _cells(answers) for name, answers in columns.items()}
    pooled = sum(cells.values(), Counter[float]())
    real, cut = {key_of(answer) for answer in settings.order}, settings.cutoff is not None
    apart, few = set(_apart(pooled)) - real, SLIPS / 10 * pooled.total()
    # Gaps are the scale's own if what lies beyond them is neither a code nor rare.
    gappy = any(
        0 < value < 66 and value not in USUAL_CODES and pooled[value] >= few for value in apart
    )
    wrong = {value for value in apart if not (gappy and 0 < value < 66)}
    two_ways = Counter(tuple(each) for each in cells.values() if len(each) == 2).most_common(1)
    usual = two_ways[0][0] if two_ways and 2 * two_ways[0][1] > len(cells) and not cut else ()
    doubted = []
    for name, own in cells.items():
        extra = own.keys() - usual - real
        slips = usual and sum(own[value] for value in extra) <= max(1, SLIPS * own.total())
        if bad := wrong.intersection(own) or (slips and len(own) > len(extra) and extra):
            remedy = (
                f"{LIST_AS_MISSING}. If it is a real score, list the whole scale under 'Order of "
                "the answers'."
            )
            rows = columns[name].rows_with(bad)
            table.refuse(rows, name, "missing", "lies apart from the other answers", remedy)
        if (odd := [value for value in _apart(own) if value not in real]) and (
            odd[-1] - 1 not in pooled or len(own) - len(odd) <= 2
        ):
            doubted.append(f"{odd[-1]:g} in '{name}'")
    if doubted:
        notices.append(Caution(f"Taken as an answer: {listed(doubted, 3)}. {LIST_AS_MISSING}."))


def check_words(table: Table, name: str, answers: Answers) -> None:
    """A few cells of another kind than the rest are slips, and no category."""
    numbers = [key for key in answers.keys if isinstance(key, float)]
    for usual in (numbers, YES | NO | {0.0, 1.0}, GRADES):
        fitting = answers.rows_with(usual)
        strays = (answers.codes >= 0) & ~fitting
        if len(np.unique(answers.codes[fitting])) > 1 and (
            usual is numbers or strays.sum() <= max(1, 0.05 * fitting.sum())
        ):
            remedy = f"{LIST_AS_MISSING}; else correct it, or give the order of the answers."
            table.refuse(strays, name, "missing", "has an answer unlike the others", remedy)


def check_columns(columns: dict[str, Answers], notices: list[str]) -> None:
    """A total of the other items, or a copy of one, would make classes by itself."""
    names = [name for name, answers in columns.items() if answers.numeric or answers.yes_no]
    values = np.array([_values(columns[name])[columns[name].codes[:5000]] for name in names])
    if len(names) < 4 or values.shape[1] < 30:
        return
    two_ways = np.array([len(columns[name].keys) <= 2 for name in names])
    for at in np.flatnonzero(~two_ways):
        for others in (values[two_ways].sum(axis=0), values.sum(axis=0) - values[at]):
            if np.mean(others == values[at]) > 0.9 > np.mean(others == 0):
                raise InputError(
                    f"'{names[at]}' is the total of other items, and would decide the classes by "
                    "itself. Take it out of the items.",
                    "items",
                )
    first: dict[bytes, str] = {}
    for name, row in zip(names, values, strict=True):
        if (
            np.count_nonzero(row != row.min()) >= 10
            and (twin := first.setdefault(row.tobytes(), name)) != name
        ):
            notices.append(
                Caution(f"'{twin}' and '{name}' are the same, which can create a class. Keep one.")
            )


def _values(answers: Answers) -> np.ndarray:
    return np.array([*(answers.keys if answers.numeric else answers.affirmed), 0, 0], float)
