"""Keeping a population to the people whose cases were kept."""

from analysis.errors import InputError
from analysis.reading.cells import words
from analysis.results import Caution
from analysis.series.groups import AGE_HEADINGS, SEX_WORDS
from analysis.shaping.conditions import matching
from analysis.table import Table


def of_same_people(cases: Table, people: Table, notices: list[str]) -> Table:
    """`people` under the conditions on age that `cases` were shaped by.

    Sexes and years are matched by their labels, but an age without a case may have been studied.
    """
    for kind, said in (("age", AGE_HEADINGS), ("sex", SEX_WORDS)):
        ours, theirs = (
            {
                each: values
                for each, values in table.kept.items()
                if said.intersection(words(each[0]))
            }
            for table in (cases, people)
        )
        if not ours or theirs:
            continue
        if not (column := people.heading(said)):
            notices.append(
                Caution(
                    f"The cases were chosen by {kind}, but the population is not split by it. "
                    "Rates are right only if it is of the same people."
                )
            )
        elif kind == "age":
            try:
                for (_, sign), values in ours.items():
                    said_of = list[str]()
                    people = people.without(~matching(people, column, sign, values, said_of))
                    notices.append(f"In the population, as for the cases: {said_of[0]}")
            except InputError as error:
                raise InputError(
                    f"The population must be of the same ages as the cases. {error.message}",
                    "population.where",
                ) from error
    return people
