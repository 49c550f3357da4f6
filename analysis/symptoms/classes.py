"""The tables of a latent class model: fit, estimates, classification, and its two bootstraps."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

from analysis.chunks import Runner
from analysis.inference import monte_carlo_p
from analysis.results import Caution, Column, safe
from analysis.symptoms import bootstrap
from analysis.symptoms.information import Errors, standard_errors
from analysis.symptoms.latent import Latent
from analysis.symptoms.settings import SymptomSettings
from analysis.symptoms.shown import CLUSTER, PATIENTS, Makers, Shown
from analysis.symptoms.solutions import Solutions

TEST = safe(ratio="Likelihood ratio", p_bootstrap="Bootstrap p", failed="Failed samples")
SCHEMA = {
    "fit": {
        **safe(classes="Classes", loglik="Log-likelihood", parameters="Parameters", aic="AIC"),
        **safe(bic="BIC", abic="Adjusted BIC", caic="CAIC", entropy="Entropy"),
        **safe(smallest_share="Smallest class", g2="G²", starts="Starts drawn"),
        **safe(finished="Finished", reached="Reached the best", converged="Converged"),
        **safe(identified="Identified"),
        **TEST,
    },
    "tests": safe(classes="Classes") | TEST,
    "null": safe(classes="Classes", ratio="Likelihood ratio"),
    "probabilities": {
        **safe(item="Item", answer="Answer"),
        **CLUSTER,
        **{
            name: Column(label, "derived", "patients")
            for name, label in (
                ("probability", "Probability"),
                ("error", "Standard error"),
                ("lower", "From"),
                ("upper", "To"),
            )
        },
        "patients": Column("Patients", "count", internal=True),
    },
    "classification": {
        **CLUSTER,
        "patients": PATIENTS,
        "share": Column("Estimated share", "derived", "patients"),
        "error_share": Column("Its standard error", "derived", "patients"),
        "certainty": Column("Mean probability", "safe", help="Among those assigned. Want 0.7."),
        "odds": Column("Odds of correct classification", "safe", help="Want over 5."),
    },
    "confusion": safe(assigned="Assigned to", cluster="Class", certainty="Mean probability"),
    "residuals": {
        **safe(item="Item", other="With", residual="Bivariate residual", p_bootstrap="Bootstrap p"),
        "p_adjusted": Column("Adjusted p", "safe", help="Against the largest of all pairs."),
    },
}


def makers(shown: Shown) -> Makers:
    fitted = shown.by("lca")
    errors = cache(lambda: standard_errors(_latent(fitted), shown.settings.errors == "scores"))
    return {
        "fit": partial(_fit, shown),
        "probabilities": partial(_probabilities, fitted, errors),
        "classification": partial(_classification, fitted, errors),
        "confusion": partial(_confusion, fitted),
        "residuals": partial(_residuals, fitted),
    }


def test_counts(solutions: Solutions, settings: SymptomSettings, runner: Runner) -> None:
    """Test each count against one fewer. Unless they were listed, stop at the first that fails."""
    counts = [count for count in solutions.class_counts(settings) if count > 1]
    for number, count in enumerate(counts):
        part = runner.part(number, len(counts))
        solutions.fit_classes(settings, [count - 1, count], part.part(0, 10))
        solutions.arrays[f"ratios {count}"] = bootstrap.likelihood_ratios(
            solutions.latent(settings, count - 1),
            *(settings.starts, settings.samples, settings.seed, part.part(1 / 9, 10 / 9)),
        )
        if (
            not settings.classes
            and tests(solutions, settings)["p_bootstrap"].iat[-1] > settings.level
        ):
            break


def test_pairs(shown: Shown, runner: Runner) -> None:
    settings = shown.settings
    shown.solutions.fit_classes(settings, [shown.count], runner.part(0, 2))
    null = bootstrap.null_residuals(
        _latent(shown), settings.samples, settings.seed, runner.part(1, 2)
    )
    shown.solutions.arrays[f"residuals {shown.count}"] = null


def tests(solutions: Solutions, settings: SymptomSettings) -> pd.DataFrame:
    rows = []
    for count, null in nulls(solutions).items():
        smaller, larger = (solutions.record(settings, k)["loglik"] for k in (count - 1, count))
        ratio = 2 * (larger - smaller)
        rows.append((count, ratio, float(monte_carlo_p(ratio, null)), np.isinf(null).sum()))
    return pd.DataFrame(rows, columns=list(SCHEMA["tests"]))


def nulls(solutions: Solutions) -> dict[int, np.ndarray]:
    stored = solutions.arrays
    return {int(key.split()[1]): stored[key] for key in list(stored) if key.startswith("ratios")}


def error_notices(shown: Shown) -> list[str]:
    cause = standard_errors(_latent(shown), shown.settings.errors == "scores").cause
    return [Caution(f"There are no standard errors: {cause}.")] if cause else []


def _latent(shown: Shown) -> Latent:
    fitted = shown.grouping.latent
    assert fitted is not None
    return fitted


def _fit(shown: Shown) -> pd.DataFrame:
    solutions, settings = shown.solutions, shown.settings
    rows = [solutions.record(settings, count) for count in solutions.class_counts(settings)]
    table = pd.DataFrame(rows)
    tested = nulls(solutions)
    return table.merge(tests(solutions, settings), "left", "classes") if tested else table


def _probabilities(shown: Shown, errors: Callable[[], Errors]) -> pd.DataFrame:
    """Intervals are Wald's on the logit scale."""
    answers = [(item.name, label) for item in shown.selection.items for label in item.labels]
    estimate, error = _latent(shown).probabilities.T.ravel(), errors().model[:-1].T.ravel()
    inside = np.where(np.isnan(error), np.nan, estimate)
    margin = ndtri(1 - shown.settings.level / 2) * error / (inside * (1 - inside))
    cluster = np.repeat(np.arange(shown.count), len(answers))
    return pd.DataFrame(answers * shown.count, columns=["item", "answer"]).assign(
        **shown.label(cluster),
        probability=estimate.round(10),
        error=error,
        lower=expit(logit(inside) - margin),
        upper=expit(logit(inside) + margin),
        patients=shown.grouping.sizes[cluster],
    )


def _certainties(shown: Shown) -> np.ndarray:
    """The mean probability of each class (columns) among those assigned to each (rows)."""
    sizes = shown.grouping.sizes
    return _latent(shown).confusion.T / np.where(sizes, sizes, np.nan)[:, None]


def _classification(shown: Shown, errors: Callable[[], Errors]) -> pd.DataFrame:
    certainty, share = np.diag(_certainties(shown)).clip(max=1), _latent(shown).shares
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = certainty * (1 - share) / ((1 - certainty) * share)
    sizes = {"patients": shown.grouping.sizes, "share": share, "error_share": errors().model[-1]}
    quality = {"certainty": certainty, "odds": odds}
    return pd.DataFrame(shown.label(np.arange(shown.count)) | sizes | quality)


def _confusion(shown: Shown) -> pd.DataFrame:
    assigned, cluster = np.indices((shown.count, shown.count)).reshape(2, -1) + 1
    certainty = _certainties(shown).ravel()
    return pd.DataFrame({"assigned": assigned, "cluster": cluster, "certainty": certainty})


def _residuals(shown: Shown) -> pd.DataFrame:
    """The largest first."""
    names = np.array([item.name for item in shown.selection.items], object)
    first, second = np.triu_indices(len(names), 1)
    found = bootstrap.residuals(_latent(shown))
    table = pd.DataFrame({"item": names[first], "other": names[second], "residual": found})
    if (null := shown.solutions.arrays.get(f"residuals {shown.count}")) is not None:
        table["p_bootstrap"] = [
            float(monte_carlo_p(*pair)) for pair in zip(found, null.T, strict=True)
        ]
        table["p_adjusted"] = monte_carlo_p(found, null.max(axis=1))
    return table.sort_values("residual", ascending=False, kind="stable", ignore_index=True)
