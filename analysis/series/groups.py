"""The labels of groups: age ranges, their order, and merging them."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from analysis.errors import InputError, listed, shortened
from analysis.reading.cells import words
from analysis.results import Caution

Ages = tuple[float, float]
"""The first and last whole year of age; the last is infinite for an open group."""

AGE_HEADINGS = {"age", "ages", "agegroup", "agegrp", "agecat", "alter", "altersgruppe", "edad"}
SEX_WORDS = {"sex", "gender", "geschlecht", "sexo", "sexe"}
RACE_WORDS = {"race", "ethnicity"}
SEXES = dict.fromkeys(("f", "females", "woman", "women"), "female") | dict.fromkeys(
    ("m", "males", "man", "men"), "male"
)
FILLER = re.compile(
    r"(?<![a-z])(aged?|ages|group|years?|yrs?|old|of|jahre?|ans|a[nñ]os|anni|år|jaar|y|a|x)(?![a-z])"
)
RANGE = re.compile(r"(\d{1,3}) ?(?:-|to|\.\.?|bis| ) ?(\d{1,3})")
OPEN = re.compile(
    r"(\d{1,3}) ?(?:\+|-|plus|(?:and|or|&|et|und) (?:over|older|above|more|up|plus|älter))"
    r"|(?:>=?|≥|ge|over) ?(\d{1,3})"
)
UNDER = re.compile(r"(?:<|lt|under|less than|younger than) ?(\d{1,3})")
UP_TO = re.compile(r"(?:<=|≤|up to) ?(\d{1,3})|(\d{1,3}) (?:and|or) (?:under|younger|less)")
JOINT = "|"


def key(label: str) -> str:
    """A label without what typists vary: case, spacing, and the kind of dash."""
    return re.sub(r" ?[-‐‑–—−] ?", "-", " ".join(label.casefold().split()))


@lru_cache(maxsize=4096)
def ages(label: str) -> Ages | None:
    """The ages of '0-4', 'Y15-19', '<1 year', '85+' or '75 and over'; None for other labels."""
    text = " ".join(FILLER.sub(" ", key(label).replace("_", " ")).split())
    if found := re.fullmatch(r"\[(\d{1,3}), ?(\d{1,3}|inf)\)", text):  # as R's cut() writes them
        return int(found[1]), int(found[2]) - 1 if found[2].isdigit() else math.inf
    if (found := RANGE.fullmatch(text)) and int(found[1]) <= int(found[2]):
        return int(found[1]), int(found[2])
    if found := OPEN.fullmatch(text):
        return int(found[1] or found[2]), math.inf
    if found := UNDER.fullmatch(text):
        return 0, int(found[1]) - 1
    if found := UP_TO.fullmatch(text):
        return 0, int(found[1] or found[2])
    return (int(text), int(text)) if re.fullmatch("[0-9]{1,3}", text) else None


def canonical(label: str) -> str:
    """As `key`, with one spelling for a range of ages: '00-04 years' is '0-4'."""
    span = ages(label)
    unsure = re.match(r"(?i)>[^=]|over", label)  # '>64' and '>65' can both mean 65+
    return age_range(span) if span and span[0] < span[1] and not unsure else key(label)


def are_ages(labels: Sequence[str], heading: str) -> bool:
    """Plain numbers are ages only under a heading that says so."""
    spans = [span for span in map(ages, labels) if span]
    said = AGE_HEADINGS.intersection(words(heading)) or any(low < high for low, high in spans)
    return bool(said) and 2 * len(spans) >= len(labels)


def order(labels: Sequence[str], heading: str, keep: bool) -> list[int]:
    """Positions by age; for other labels as they stand if `keep`, else alphabetically."""
    by_age = are_ages(labels, heading)
    if keep and not by_age:
        return list(range(len(labels)))

    def rank(at: int) -> tuple[Ages, list[str]]:
        parts = re.split("([0-9]+)", key(labels[at]))
        natural = [part.zfill(20) if part.isdigit() else part for part in parts]
        return (by_age and ages(labels[at])) or (math.inf, math.inf), natural

    return sorted(range(len(labels)), key=rank)


def doubts(labels: Sequence[str], heading: str) -> list[str]:
    """Cautions about age groups, given in order, that overlap or that are not ages."""
    if not are_ages(labels, heading):
        return []
    spans = {label: span for label in labels if (span := ages(label))}
    cautions: list[str] = []
    if strays := [label for label in labels if label not in spans]:
        cautions.append(
            Caution(
                f"Not read as ages, but analysed as groups: {listed(strays)}. Leave out what is no "
                "group, and correct any label that a spreadsheet turned into a date."
            )
        )
    if pair := _overlap(list(spans)):
        cautions.append(
            Caution(f"The age groups {listed(pair)} overlap, so some people count in both.")
        )
    return cautions


def _intersect(one: Ages, other: Ages) -> bool:
    """Whether two spans share an age. 0-5 and 5-10 share only a boundary."""
    first, second = sorted((one, other))
    boundary = first[0] < first[1] == second[0] < second[1] and second[0] % 5 == 0
    return second[0] <= first[1] and not boundary


def _overlap(labels: Sequence[str]) -> tuple[str, str] | None:
    """The first neighbours that share an age."""
    for first, second in zip(labels, labels[1:], strict=False):
        one, other = ages(first), ages(second)
        if one and other and _intersect(one, other):
            return first, second
    return None


def total_among(values: np.ndarray) -> int | None:
    """The row, if any, that is the sum of two or more others to within rounding."""
    largest = int(values.sum(axis=1).argmax())
    rest = values.sum(axis=0) - values[largest]
    found = len(values) > 2 and values.any() and np.allclose(values[largest], rest, 0.005, 0)
    return largest if found else None


def find(labels: Sequence[str], wanted: Sequence[str], role: str) -> list[int]:
    """The positions of the `wanted` labels."""
    positions = {key(label): at for at, label in enumerate(labels)} if wanted else {}
    if unknown := [label for label in wanted if key(label) not in positions]:
        raise InputError(
            f"There is no group '{shortened(unknown[0])}'. The groups are {listed(labels, 12)}.",
            role,
        )
    return [positions[key(label)] for label in wanted]


def merged(
    labels: Sequence[str], heading: str, merges: Sequence[str], band: int | None
) -> list[tuple[str, list[int]]]:
    """The groups after merging, each with its name and the positions of its members.

    A merge is an age range, or labels with `JOINT` between them. Ages that no
    merge takes go into bands of `band` years.
    """
    by_age = are_ages(labels, heading)
    groups = []
    for merge in merges:
        if by_age and (span := ages(merge)):
            members = _within(labels, range(len(labels)), span, "merge")
        else:
            members = sorted(set(find(labels, merge.split(JOINT), "merge")))
        if not members:
            raise InputError(f"No age group lies within '{shortened(merge)}'.", "merge")
        if by_age and (pair := _overlap([labels[at] for at in members])):
            raise InputError(
                f"Merging {listed(pair)} would count people twice. Leave one of them out.", "merge"
            )
        groups.append(members)
    taken = [at for members in groups for at in members]
    if twice := [labels[at] for at in taken if taken.count(at) > 1]:
        raise InputError(f"'{shortened(twice[0])}' is in two merges. Remove one of them.", "merge")

    free = sorted(set(range(len(labels))).difference(taken))
    if band and not by_age:
        raise InputError("The groups are not ages, so they cannot be put into bands.", "age_band")
    if band:
        spans = {at: span for at in free if (span := ages(labels[at])) and span[1] < math.inf}
        for start in sorted({low // band * band for low, _ in spans.values()}):
            groups.append(_within(labels, list(spans), (start, start + band - 1), "age_band"))
        free = [at for at in free if at not in spans]
    groups += [[at] for at in free]
    spans_of = _covered(labels) if by_age else [None] * len(labels)
    return [(_name(labels, spans_of, each), each) for each in sorted(groups)]


def _within(labels: Sequence[str], among: Sequence[int], span: Ages, role: str) -> list[int]:
    inside = []
    for at in among:
        own = ages(labels[at])
        if own and span[0] <= own[0] and own[1] <= span[1]:
            inside.append(at)
        elif own and _intersect(own, span):
            raise InputError(
                f"The ages {age_range(span)} would split the group '{shortened(labels[at])}'. "
                "Follow the boundaries of the groups.",
                role,
            )
    return inside


def age_range(span: Ages) -> str:
    return f"{span[0]}+" if span[1] == math.inf else f"{span[0]}-{span[1]}"


def _covered(labels: Sequence[str]) -> list[Ages | None]:
    """Each group's ages. Plain numbers such as 15, 20, 25 are where groups begin."""
    spans = [ages(label) for label in labels]
    starts = [span[0] for span in spans if span and span[0] == span[1]]
    if len(starts) < len(labels) or len(starts) < 2:
        return spans
    following = [*starts[1:], 2 * starts[-1] - starts[-2]]
    return [(start, after - 1) for start, after in zip(starts, following, strict=True)]


def _name(labels: Sequence[str], covered: Sequence[Ages | None], members: list[int]) -> str:
    spans = [span for at in members if (span := covered[at])]
    steps = zip(spans, spans[1:], strict=False)
    if len(spans) == len(members) > 1 and all(later[0] <= one[1] + 1 for one, later in steps):
        return age_range((spans[0][0], spans[-1][1]))
    return " + ".join(labels[at] for at in members)
