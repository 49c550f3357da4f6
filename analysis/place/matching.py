"""The notices on how ids were matched to a map, and why some were not."""

import pandas as pd

from analysis.errors import counted, listed
from analysis.place.atlas import share_on
from analysis.place.bundled import ATLASES, VINTAGES
from analysis.place.counties import FEWEST_FOR_STATE, county_names, retired
from analysis.place.join import FORMER_CODE, unambiguous
from analysis.place.spelling import is_worded
from analysis.results import Caution

SHOWN = 3


def account_matching(fits: pd.DataFrame, areas: pd.Series) -> list[str]:
    """`fits` has each area that an id may mean, and `areas` those that were settled on."""
    fits = fits.dropna(subset="area")
    single = unambiguous(fits)
    notices: list[str] = []
    if len(several := fits.drop(single.index)):
        notices.append(
            Caution(
                f"Ambiguous, and so not matched: {counted(several['id'].nunique(), 'name')} "
                f"({_examples(several, 'id', 'area', '{0} fits {1}')}). Write them in full, or "
                "use codes."
            )
        )
    shared = single[single["area"].duplicated(keep=False)]
    placed = shared["id"].isin(areas.index)
    if not placed.all():
        rivals = shared[shared["area"].isin(shared["area"][~placed])]
        notices.append(
            Caution(
                f"Different ids fit one area ({_examples(rivals, 'area', 'id', '{1}')}). Adding "
                "them up could count people twice, so these are not matched: "
                f"{listed(shared['id'][~placed])}. If they are one area and their rows do not "
                "overlap, give them one id."
            )
        )
    if len(merged := shared[placed & shared["area"].where(placed).duplicated(keep=False)]):
        notices.append(
            "Taken as one area, as they differ only in case, spacing or leading zeros: "
            f"{_examples(merged, 'area', 'id', '{1}')}."
        )
    return notices


def account_counties(name: str, ids: pd.Series, fits: pd.DataFrame, areas: pd.Series) -> list[str]:
    """What became of the counties that the map `name` lacks under their own code."""
    notices: list[str] = []
    if len(states := fits["state"].dropna()):
        text = f"The county names give no state. They are taken to be of {states.iat[0]}"
        notices.append(Caution(f"{text}, the only state that they fit."))
    if fits.empty and is_worded(ids).any():
        notices.append(
            "County names need their state, as in 'Adair County, IA', unless there are at least "
            f"{FEWEST_FOR_STATE} and they fit one state only."
        )
    renamed, placed = fits["rank"] == FORMER_CODE, fits["id"].isin(areas.index)
    if (renamed & placed).any():
        notices.append(
            "Former counties that the map has only under a new name or code, and that are placed "
            f"there: {_fates(fits['code'][renamed & placed])}."
        )
    lost = fits["code"][fits["area"].isna() | (renamed & ~placed)]
    gone = lost.isin(retired().index)
    if gone.any():
        notices.append(Caution(f"Retired counties, missing from the map: {_fates(lost[gone])}."))
    if not gone.all():
        newer = [f"{code} ({county_names()[code]})" for code in sorted(set(lost[~gone]))]
        notices.append(Caution(f"Newer than the map: {listed(newer, 12)}."))
    return notices + (other_vintage(name, ids) if len(lost) else [])


def other_vintage(name: str, ids: pd.Series) -> list[str]:
    shares = {each: share_on(each, ids) for each in VINTAGES}
    best = max(shares, key=lambda each: shares[each])
    text = (
        f"The built-in map {ATLASES[best]} fits better: it has "
        f"{round(shares[best] * len(ids)):,} of the {len(ids):,} areas. Choose it instead."
    )
    return [Caution(text)] if shares[best] > shares[name] else []


def _fates(codes: pd.Series) -> str:
    rows = retired()[retired().index.isin(codes)]
    labels = rows.index.to_series() + " (" + rows["name"] + ")"
    return "; ".join(
        f"{listed(group, len(group))} {fate} in {year}"
        for (fate, year), group in labels.groupby([rows["fate"], rows["year"]], sort=False)
    )


def _examples(fits: pd.DataFrame, by: str, of: str, form: str) -> str:
    first = fits[fits[by].isin(fits[by].unique()[:SHOWN])]
    shown = [
        form.format(f"'{label}'", listed(f"'{each}'" for each in group))
        for label, group in first.groupby(by, sort=False)[of]
    ]
    more = fits[by].nunique() - len(shown)
    return "; ".join(shown + [f"{more:,} more"] * bool(more))
