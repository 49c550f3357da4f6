"""A study at some settings: the grouping in view, its names, and what is doubtful about it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted, listed, shortened
from analysis.results import Caution, Column, Result, Schema, Tables, safe
from analysis.symptoms.colours import colours
from analysis.symptoms.settings import ALGORITHMS, SymptomSettings
from analysis.symptoms.solutions import Grouping, Solutions
from analysis.symptoms.study import Selection, Study

SMALL_CLASS = 0.05
NAME = re.compile(r"(?:([\w-]+) )?(\d+) of (\d+):(.+)")
Makers = Mapping[str, Callable[[], pd.DataFrame]]
CLUSTER = safe(cluster="Number", name="Name")
PATIENTS = Column("Patients", "count")
SHARED: Schema = {
    "summary": {
        **safe(algorithm="Method", clusters="Clusters", items="Items kept", all_items="Items"),
        **safe(distance="Distance", binary="Yes/no items only", graded="Any item with an order"),
        "all_patients": PATIENTS,
        "patients": PATIENTS,
        "complete": Column("Patients without blanks", "count"),
        "symptom_free": Column("Of those, without symptoms", "count"),
    },
    "colours": CLUSTER | safe(colour="Colour"),
    "doubts": safe(text="Caution"),
}


@dataclass(frozen=True, eq=False)
class Shown:
    solutions: Solutions
    settings: SymptomSettings
    algorithm: str
    count: int

    @classmethod
    def of(cls, solutions: Solutions, settings: SymptomSettings, algorithm: str) -> "Shown":
        """At the count asked for, or else BIC's choice."""
        return cls(
            solutions, settings, algorithm, settings.clusters or solutions.lowest_bic(settings)
        )

    @property
    def study(self) -> Study:
        return self.solutions.study

    @property
    def selection(self) -> Selection:
        return self.study.selection(self.settings.min_prevalence)

    @cached_property
    def grouping(self) -> Grouping:
        return self.solutions.grouping(self.settings, self.algorithm, self.count)

    def by(self, algorithm: str) -> "Shown":
        return (
            self
            if algorithm == self.algorithm
            else Shown(self.solutions, self.settings, algorithm, self.count)
        )

    @cached_property
    def names(self) -> np.ndarray:
        """From entries such as '2 of 4: Physical' or 'k-modes 1 of 3: Low', or a name for each."""
        noun = "Class" if self.algorithm == "lca" else "Cluster"
        names = [f"{noun} {number}" for number in range(1, self.count + 1)]
        entries = [NAME.fullmatch(entry.strip()) for entry in self.settings.names]
        if entries and not any(entries) and len(entries) == self.count:
            names = list(self.settings.names)
        elif not all(entry and 0 < int(entry[2]) <= int(entry[3]) for entry in entries):
            raise InputError(
                f"The names {listed(self.settings.names)} do not fit {self.count} clusters. Give "
                f"one for each, or write them like '1 of {self.count}: Low'.",
                "names",
            )
        spellings = {self.algorithm, ALGORITHMS.get(self.algorithm, "").lower()}
        for entry in filter(None, entries):
            if (entry[1] or "").lower() in spellings and int(entry[3]) == self.count:
                names[int(entry[2]) - 1] = entry[4].strip()
        return np.array([shortened(name) for name in names], object)

    def label(self, clusters: np.ndarray) -> dict[str, np.ndarray]:
        """The columns that name clusters, which are given from 0."""
        return {"cluster": clusters + 1, "name": self.names[clusters]}

    def result(
        self, makers: Makers, schema: Schema, notices: list[str] | None = None
    ) -> Result[SymptomSettings]:
        """The tables of `makers`, and those that every result has."""
        shared = {"summary": self._summary, "colours": self._colours, "doubts": self._doubts}
        return Result(
            Tables({**makers, **shared}),
            {**schema, **SHARED},
            self.study.notices + (notices or []),
            self.settings,
        )

    def notices(self) -> list[str]:
        """What a page says in its finding, and a Python call in its notices."""
        kept = {item.name for item in self.selection.items}
        rare = [item.name for item in self.study.items if item.name not in kept]
        return [f"Left out as too rare: {listed(rare)}."] * bool(rare) + self.doubts()

    def doubts(self) -> list[str]:
        """The cautions that depend on the live settings."""
        selection, found = self.selection, []
        answered = int(self.study.answered.sum())
        if lost := answered - selection.patterns.patients:
            found.append(f"Left out: {counted(lost, 'patient')} who answered none of these items.")
        if self.algorithm == "lca":
            found += self._doubts_of_classes()
        elif lost := selection.patterns.patients - selection.complete.patterns.patients:
            found.append(
                f"Left out: {counted(lost, 'patient')} with a blank, which only latent classes "
                "allow."
            )
        if small := self.names[self.grouping.shares < SMALL_CLASS].tolist():
            found.append(f"Under {SMALL_CLASS:.0%} of the patients are in {listed(small)}.")
        return list(map(Caution, found))

    def _doubts_of_classes(self) -> list[str]:
        row = self.solutions.record(self.settings, self.count)
        checks = {
            "This model is not identified: other profiles fit exactly as well. Take fewer "
            "classes or more items.": not row["identified"],
            f"Only one of {row['starts']:,} starts reached this fit, so a better one may exist. "
            "Raise the random starts.": row["reached"] == 1 and self.count > 1,
            "The fit was stopped before it converged, as often happens with too many classes. "
            "Setting the random starts lets it run longer.": not row["converged"],
            f"The model has more parameters ({row['parameters']:,}) than patients.": row[
                "parameters"
            ]
            > self.selection.patterns.patients,
        }
        return [text for text, holds in checks.items() if holds]

    def _doubts(self) -> pd.DataFrame:
        return pd.DataFrame({"text": [str(text) for text in self.doubts()]})

    def _colours(self) -> pd.DataFrame:
        places = colours(self.solutions, self.grouping)
        return pd.DataFrame(self.label(np.arange(self.count)) | {"colour": places})

    def _summary(self) -> pd.DataFrame:
        selection = self.selection
        complete = selection.complete.patterns
        free = selection.binary and len(complete) and not complete.codes[0].any()
        row = {
            "algorithm": self.algorithm,
            "clusters": self.count,
            "items": len(selection.items),
            "all_items": len(self.study.items),
            "distance": "Jaccard" if selection.binary else "Hamming",
            "binary": selection.binary,
            "graded": any(item.kind != "nominal" for item in selection.items),
            "all_patients": int(self.study.answered.sum()),
            "patients": selection.patterns.patients,
            "complete": complete.patients,
            "symptom_free": int(complete.weights[0]) if free else 0,
        }
        return pd.DataFrame([row])
