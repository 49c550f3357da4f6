"""First guesses at the column roles of a table of patients, for the user to confirm."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import groupby
from typing import Any

import pandas as pd

from analysis.place.atlas import recognise
from analysis.place.guess import STRATA
from analysis.reading.cells import CODE_WORDS, words
from analysis.reading.labels import PLACES
from analysis.symptoms.answers import Answers
from analysis.symptoms.items import MOST_ITEMS, MOST_LEVELS
from analysis.symptoms.vocabulary import GRADES
from analysis.table import as_text

AREAS = PLACES | {"fips", "geoid", "zip", "postcode", "tract", "province"}
RECORDS = CODE_WORDS | {"record", "patient", "subject", "participant", "seqn", "mrn", "pid"}
COVARIATES = STRATA | {"female", "male"}
BACKGROUND = COVARIATES | {
    *("education", "marital", "married", "employment", "employed", "income", "smoker", "smoking"),
    *("site", "centre", "center", "clinic", "hospital", "ward", "arm", "group", "cohort", "party"),
    *("visit", "wave", "year", "month", "event", "cycle", "consent", "stage", "diagnosis"),
    *("treatment", "chemotherapy", "comorbidities", "died", "dead", "death", "class", "cluster"),
    *("cancer", "tumour", "tumor", "ecog", "kps", "hispanic", "timepoint"),
    *("diabetes", "hypertension"),
}
TOTALS = {"complete", "total", "sum", "count", "n", "num", "nsymptoms"}
FILLERS = {"status", "level", "type", "of", "at", "is", "no", "number", "name", "band", "redcap"}
SAMPLE = 5000


def guess_roles(data: pd.DataFrame) -> dict[str, Any]:
    """Items are the columns that share their answers with others, and are no background."""
    roles: dict[str, Any] = {"covariates": []}
    families = defaultdict[str, list[str]](list)
    for name in data.columns[: 3 * MOST_ITEMS]:
        heading = {word for word in words(name) if not word.isdigit()} - FILLERS
        values = data[name].head(SAMPLE)
        answers = Answers.of(values)
        levels = len(answers.keys)
        if heading & AREAS and heading <= AREAS | CODE_WORDS | {"home", "residence"}:
            roles.setdefault("area", name)
        elif heading & RECORDS and levels > max(MOST_LEVELS, len(values) / 20):
            roles.setdefault("id", name)
        elif heading & COVARIATES and heading <= BACKGROUND | RECORDS | {"years", "in", "birth"}:
            roles["covariates"] += [name] * (levels > 1 and not heading & {"race", "ethnicity"})
        elif heading & TOTALS or 2 * len(heading & BACKGROUND) >= max(1, len(heading)):
            continue
        elif 0 < levels <= MOST_LEVELS + 3 * answers.numeric and 2 * levels <= len(values):
            families[_family(answers)].append(name)
    chosen = _questionnaire(list(data.columns), families)
    roles["items"] = [name for name in data.columns if name in chosen][:MOST_ITEMS]
    if "area" in roles:
        ids = as_text(data[roles["area"]].drop_duplicates().head(SAMPLE))
        if known := recognise(ids[ids != ""], roles["area"]):
            roles["atlas"] = known[0]
    return roles


def _questionnaire(columns: list[str], families: Mapping[str, list[str]]) -> set[str]:
    """Not a few columns of another kind, nor a few that stand apart from a long row of items."""
    most = max(map(len, families.values()), default=0)
    least = max(most / 4, min(most, 3))
    chosen = {name for names in families.values() if len(names) >= least for name in names}
    runs = [list(run) for inside, run in groupby(columns, chosen.__contains__) if inside]
    longest = max(map(len, runs), default=0)
    return {name for run in runs if len(run) > 2 or 2 * longest <= len(chosen) for name in run}


def _family(answers: Answers) -> str:
    """The kind of answers, going by most of the cells: a slip must not hide an item."""
    counts = pd.Series(answers.codes[answers.codes >= 0]).value_counts(normalize=True)
    usual = Answers([answers.keys[at] for at in counts.index[counts >= 0.03]], [], answers.codes)
    if usual.numeric:
        return (
            "numbers"
            if all(key == int(key) for key in map(float, usual.keys) if abs(key) < 1e9)
            else "measures"
        )
    if usual.yes_no or answers.ranks or all(key in GRADES for key in usual.keys):
        return "grades"
    return "words"
