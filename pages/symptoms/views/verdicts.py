"""What each check found, in sentences."""

from analysis.errors import counted, listed, shortened
from analysis.symptoms.covariates import FEWEST
from analysis.symptoms.settings import ALGORITHMS
from components.text import amount, percent
from components.views import Result, summary
from pages.symptoms.views.words import p_phrase, preferred

BLURRED, CERTAIN, ODDS, WEAK, FIRM = 0.6, 0.7, 5, 0.25, 0.7


def count(result: Result) -> str:
    fit, shown = result.tables["fit"].set_index("classes"), summary(result, "clusters")
    text = (
        f"BIC is lowest at {preferred(result)}, the adjusted BIC at {preferred(result, 'abic')} "
        f"and AIC, which tends to take too many, at {preferred(result, 'aic')}."
    )
    if shown in fit.index:
        reached, finished, starts = (
            fit.at[shown, key] for key in ("reached", "finished", "starts")
        )
        text += (
            f" With {shown} classes, {reached:,} of the {finished:,} starts that were finished "
            f"reached the best fit ({starts:,} were drawn), and the entropy is "
            f"{fit.at[shown, 'entropy']:.2f}."
        )
    return text


def test(result: Result) -> str:
    tests, settings = result.tables["tests"], result.settings
    last, p = tests["classes"].iat[-1], tests["p_bootstrap"].iat[-1]
    if (settings.samples + 1) * settings.level < 1:
        return (
            f"With {settings.samples} samples no p-value can reach {settings.level:g}. Take more."
        )
    if p <= settings.level:
        text = (
            f"Each class up to the last one tried, {last}, improves the fit "
            f"({p_phrase(result, p)})."
        )
        text += " In large samples small departures from the model do that too: weigh BIC."
    else:
        chosen = "one class" if last == 2 else f"{last - 1} classes"
        text = (
            f"The test chooses {chosen}: {last} fit no better than chance would give "
            f"({p_phrase(result, p)})."
        )
    text += f" Each test drew {settings.samples} samples from the smaller model."
    failed = tests["failed"].sum()
    return text + f" {counted(failed, 'failed fit')} counted against the larger one." * bool(failed)


def diagnostics(result: Result) -> str:
    classes, pairs = result.tables["classification"], result.tables["residuals"]
    unclear = classes["name"][~((classes["certainty"] >= CERTAIN) & (classes["odds"] > ODDS))]
    least = classes["certainty"].min()
    text = f"Assignment is clear: each class's mean probability is {least:.2f} or more."
    if len(unclear):
        text = f"Assignment to {listed(unclear)} is uncertain."
    beyond = pairs[pairs["p_adjusted"] <= result.settings.level]
    if beyond.empty:
        return f"{text} No pair of items is more tied than the latent classes explain."
    worst = listed(beyond[["item", "other"]].iloc[0])
    return (
        f"{text} The latent classes do not explain the tie within {counted(len(beyond), 'pair')} "
        f"of items, most of all {worst}. Consider keeping one item of such a pair."
    )


def covariates(result: Result) -> str:
    tests, shown = result.tables["associations"], summary(result, "clusters")
    if tests.empty:
        return "Choose covariates or outcomes under Columns, to compare the latent classes on them."
    differ = tests["p_adjusted"] <= result.settings.level
    unknown = tests["p_value"].isna()
    parts = {
        "The latent classes differ in {}, allowing for the number of tests.": differ,
        "No difference between the latent classes is shown for {}.": ~differ & ~unknown,
        (
            f"There is no test for {{}}: a class has under {FEWEST} patients, or none in a "
            "covariate's category, or the classes are too blurred."
        ): unknown,
    }
    text = [
        form.format(listed(tests["variable"][rows].unique()))
        for form, rows in parts.items()
        if rows.any()
    ]
    if result.tables["fit"].set_index("classes")["entropy"].get(shown, 1) < BLURRED:
        text.append("The classes overlap so much that these intervals are too narrow.")
    return " ".join(text)


def algorithms(result: Result) -> str:
    shown, ranking = summary(result, "clusters"), result.tables["ranking"]
    best = ranking[(ranking["clusters"] == shown) & (ranking["rank"] == 1)]
    chosen = result.tables["agreement"].iloc[0]
    text = ""
    if len(best):
        top = best["silhouette"].iat[0]
        text = (
            f"At {shown} clusters, {listed(best['algorithm'].map(ALGORITHMS))} "
            f"{'has' if len(best) == 1 else 'have'} the best {summary(result, 'distance')} "
            f"silhouette, {top:.3f}{', which is weak' * bool(top < WEAK)}. "
        )
    text += (
        f"{ALGORITHMS[chosen['algorithm']]} and latent classes agree on "
        f"{percent(chosen['agreement_share'])} of {summary(result, 'complete'):,} patients "
        f"(κ {chosen['kappa']:.2f}, adjusted Rand {chosen['adjusted_rand']:.2f})."
    )
    if (free := summary(result, "symptom_free")) and chosen["silhouette_with_symptoms"] >= -1:
        text += (
            f" Its silhouette is {chosen['silhouette']:.3f} with the {counted(free, 'patient')} "
            f"free of symptoms, and {amount(chosen['silhouette_with_symptoms'], 2)} without."
        )
    if error := chosen["silhouette_error"]:
        text += f" Silhouettes come from a sample, with a standard error of {amount(error, 1)}."
    return text


def stability(result: Result) -> str:
    table = result.tables["stability"]
    parts = [
        f"{listed(rows['name'], 12)} {'is' if len(rows) == 1 else 'are'} {verdict}"
        for verdict, rows in table.groupby("verdict", sort=False)
    ]
    return (
        f"Over {result.settings.samples} resamples, {'; '.join(parts)}. That does not show that "
        "they are real: cuts through noise, or through one scale of severity, can be stable too."
    )


def tree(result: Result) -> str:
    groups = result.tables["tree"].iloc[:-1]
    half = max(2, len(result.tables["leaves"]) / 2)
    firm = groups[(groups["support_share"] >= FIRM) & (groups["size"] <= half)]
    leaves = len(result.tables["leaves"])
    inner = set[int]()
    for node, left, right in result.tables["tree"][["left", "right"]][::-1].itertuples():
        if node in firm.index or node + leaves in inner:
            inner |= {left, right}
    widest = firm[~(firm.index + leaves).isin(inner)].nlargest(3, "size")
    named = [
        f"{shortened(rows.members.replace(';', ','), 170)} ({rows.support_share:.0%})"
        for rows in widest.itertuples()
    ]
    text = (
        f"Symptoms that stay together in resamples: {'; '.join(named)}."
        if named
        else f"No group of symptoms recurs in {FIRM:.0%} of the resamples."
    )
    common = " Jaccard's measure joins common symptoms merely for being common."
    return text + common * (result.settings.similarity == "jaccard")
