"""The settings of the analyses of symptoms."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from analysis.place.settings import MapSettings
from analysis.series.groups import JOINT
from analysis.settings import Labels, Replicates, Seed, options, role, several
from analysis.shaping.conditions import Where

MOST_CLUSTERS = 12
ALGORITHMS = {
    "kmodes": "k-modes",
    "kmeans": "k-means",
    "birch": "Birch",
    "spectral": "Spectral",
    "agglomerative": "Agglomerative",
}
METHOD_NAMES = {"lca": "Latent classes", **ALGORITHMS}
Algorithm = Literal["kmodes", "kmeans", "birch", "spectral", "agglomerative"]
Count = Annotated[int, Field(ge=1, le=MOST_CLUSTERS)]


def _entries(value: Any) -> Any:
    if isinstance(value, Mapping):
        return [f"{name}: " + f" {JOINT} ".join(several(value[name])) for name in value]
    return several(value)


class AnswerSettings(MapSettings, frozen=True):
    """The roles of a table with a row for each patient, and how its answers are coded."""

    items: Labels = Field((), title="Items", description="The symptoms or questions to cluster on.")
    id: str | None = role("Record id", "Optional. It goes with each patient's class.")
    covariates: Labels = Field(
        (), title="Covariates", description="What may predict a patient's class, such as age."
    )
    outcomes: Labels = Field(
        (), title="Outcomes", description="What the classes may differ in, such as quality of life."
    )
    categories: Labels = Field(
        (), title="Numbers that are categories", description="Of those, the ones coded 1, 2, 3…"
    )
    area: str | None = role("Area", "Optional. Each cluster's share is mapped by it.")
    cutoff: float | None = Field(
        None,
        title="Severity cut-off",
        description="Scores from this up count as having the symptom. Blank keeps every level.",
    )
    present: Labels = Field(
        (),
        title="Answers that mean yes",
        description="Such as 1, where 2 means no; or Moderate and Severe. All others mean no.",
    )
    order: Labels = Field(
        (), title="Order of the answers", description="From no symptom up, if it is not obvious."
    )
    missing: Labels = Field(
        (), title="Codes for no answer", description="Such as 9 or -99; for one column, 'age = 99'."
    )
    blanks: Literal["missing", "absent"] = Field(
        "missing",
        title="A blank item means",
        description="Choose 'No symptom' only if the form was ticked for symptoms alone.",
        json_schema_extra=options(missing="No answer", absent="No symptom"),
    )
    subscales: Annotated[tuple[str, ...], BeforeValidator(_entries)] = Field(
        (),
        title="Subscales",
        description=f"Such as 'Physical: pain {JOINT} nausea'. Those of the MSAS are known.",
    )
    where: Where = ()


class SymptomSettings(AnswerSettings, frozen=True):
    clusters: Count | None = Field(
        None,
        title="Clusters",
        description="How many groups of patients. It starts at BIC's choice.",
    )
    min_prevalence: float | None = Field(
        None,
        ge=0,
        lt=1,
        title="Minimum prevalence",
        description="Rarer symptoms are left out. The paper uses 30% and 40%.",
    )
    algorithm: Literal["lca", Algorithm] = Field(
        "lca",
        title="Method",
        description="For the profiles, the map, the memberships and their stability.",
        json_schema_extra=options(**METHOD_NAMES),
    )
    classes: Annotated[tuple[Count, ...], BeforeValidator(several)] = Field(
        (), title="Class counts", description="The numbers of latent classes to fit."
    )
    most_clusters: int = Field(
        8,
        ge=2,
        le=MOST_CLUSTERS,
        title="Most clusters",
        description="Where the slider and the tables of fit end.",
    )
    starts: int | None = Field(
        None,
        ge=1,
        le=100_000,
        title="Random starts",
        description="For latent classes, each run to the end. Blank screens hundreds and "
        "finishes the best.",
    )
    replicates: Replicates | None = Field(
        None, title="Bootstrap samples", description="For the tests and stability. Blank takes 99."
    )
    seed: Seed = 1
    level: float = Field(
        0.05,
        gt=0,
        le=0.5,
        title="Significance level",
        description="For the tests. Intervals cover the rest: 95% at 0.05.",
    )
    errors: Literal["hessian", "scores"] = Field(
        "hessian",
        title="Standard errors from",
        description="The product of scores is poLCA's way, and less exact in small samples.",
        json_schema_extra=options(
            hessian="The observed information", scores="The product of scores"
        ),
    )
    names: Labels = Field((), title="Labels", description="A name holds for one method and count.")
    against: Algorithm | None = Field(
        None, title="Algorithm to compare", description="Blank takes the best ranked."
    )
    similarity: Literal["tetrachoric", "jaccard"] | None = Field(
        None, title="Likeness of symptoms", description="Blank takes the tetrachoric correlation."
    )
    mapped: Count | None = Field(
        None, title="Cluster to map", description="Blank takes that with the most symptoms."
    )

    @property
    def samples(self) -> int:
        return self.replicates or 99


class ClusteringSettings(SymptomSettings, frozen=True):
    algorithm: Algorithm = Field("kmodes", title="Algorithm")
