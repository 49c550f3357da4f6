"""The breast cancer model one woman at a time, with a coin for every event.

It shares no code with the kernel: growth rates are drawn from the gamma distribution itself,
nodes are added cycle by cycle, and each woman has a real date of death and real screens.
"""

from collections import namedtuple

import numpy as np
import pandas as pd
from numba import njit
from scipy.interpolate import interp1d

from analysis.breast.inputs import FOLDER

SURVIVAL = [1, 0.6, 0.4158, 0.3033, 0.2339, 0.1886, 0.1396, 0.1043, 0.0789, 0.0711, 0.0688]
SURVIVAL_YEARS = [0, 1, 2, 3, 4, 5, 7, 10, 15, 20, 25]
CYCLES = 220  # from 1950
Values = namedtuple(
    "Values",
    "lmp_share in_situ_size lmp_size lmp_dwell four_nodes five_nodes growth_mean growth_variance "
    "mammogram_young_1984 mammogram_young_2000 mammogram_older_1984 mammogram_older_2000 "
    "mammogram_slope surfacing_1990 surfacing_2000 surfacing_slope spread adjuvant",
)


def by_time(name, times):
    table = pd.read_csv(FOLDER / f"{name}.csv", index_col=0)
    return np.array(
        [np.interp(times, table.columns.astype(int) + 0.5, row) for row in table.values]
    )


def tables(s):
    """Death, onset and taking part in screening, by age and cycle."""
    ages, times = np.arange(100), 1950.25 + np.arange(CYCLES) / 2
    logs = np.log(by_time("deaths", np.floor(times) + 0.5) / 1e5)
    curve = interp1d(22.5 + 5 * np.arange(16), logs, axis=0, fill_value="extrapolate")
    dying = 1 - np.exp(-np.exp(curve(np.maximum(ages + 0.5, 22.5))) / 2)
    rates = pd.read_csv(FOLDER / "background.csv")["rate"] / 1e5
    background = np.interp(ages + 0.5 + s.onset_lag, 22.5 + 5 * np.arange(14), rates)
    trend = 1.006 ** (np.minimum(times, 2008) + s.onset_lag - 1977.5)
    onset = 0.5 * 1.45 * s.onset_proportion / (1 - s.lmp_share) * np.outer(background, trend)
    use = np.vstack([np.zeros(CYCLES), by_time("screening", times)]) / 100
    return dying, onset, 0.75 * use[np.digitize(ages, [40, 50, 65, 75])] / 0.836


@njit
def found(size, half, slope):
    return 1 / (1 + (half / size) ** slope)


@njit
def between(time, start, end, early, late):
    return early + (late - early) * min(1, max(0, (time - start) / (end - start)))


@njit
def tumour(p, onset, end, born, screened, rng):
    """Its kind; the cycle, stage and size at diagnosis; and the cycle of death from it."""
    kind, rate = (
        rng.random(),
        rng.gamma(p.growth_mean**2 / p.growth_variance, p.growth_variance / p.growth_mean),
    )
    lmp = kind < p.lmp_share
    nodes = (
        0
        if lmp
        else 5
        if kind > 1 - p.five_nodes
        else 4
        if kind > 1 - p.five_nodes - p.four_nodes
        else 0
    )
    volume, dwelt, diagnosed, stage, size_then = 0.0, 0, -1, -1, 0.0
    for cycle in range(onset, end):
        time, size = 1950.25 + cycle / 2, 8 * np.exp(-np.log(40) * np.exp(-rate * (cycle - onset)))
        if lmp and size >= p.lmp_size:
            size, dwelt = p.lmp_size, dwelt + 1
            if dwelt > 2 * p.lmp_dwell:
                break
        before, volume = volume, np.pi * size**3 / 6
        if not lmp and cycle > onset:
            gain = 0.0053 * (before + volume) / 2 + 0.0002 * (volume - before)
            nodes += rng.poisson(0.0058 + p.spread * gain)
        if diagnosed < 0:
            young = int(time) - born < 50
            early = found(
                size, p.mammogram_young_1984 if young else p.mammogram_older_1984, p.mammogram_slope
            )
            late = found(
                size, p.mammogram_young_2000 if young else p.mammogram_older_2000, p.mammogram_slope
            )
            seen = screened[cycle] and rng.random() < between(time, 1984.5, 2000.5, early, late)
            early, late = (
                found(size, p.surfacing_1990, p.surfacing_slope),
                found(size, p.surfacing_2000, p.surfacing_slope),
            )
            if not seen and rng.random() < np.sqrt(1 - between(time, 1990.5, 2000.5, early, late)):
                continue
            diagnosed, size_then = cycle, size
            stage = 3 if nodes >= 5 else 2 if nodes else int(size >= p.in_situ_size)
            if lmp or rng.random() < (0.99, 0.72, 0.41, 0.0)[stage]:
                break
            if stage < 3 and rng.random() < between(time, 1980, 1995, 0, p.adjuvant):
                break
        if nodes >= 5:
            return lmp, diagnosed, stage, size_then, cycle
    return lmp, diagnosed, stage, size_then, -1


@njit
def lives(p, births, dying, onset, taking_part, policy, last, rng):
    """A row for each diagnosis, and the women alive by birth year and cycle."""
    rows, alive = [], np.zeros((200, CYCLES))
    screened = np.zeros(CYCLES, np.bool_)
    for born in births:
        first = end = max(0, 2 * (born + 20 - 1950))
        while end < last and 1950 + end // 2 - born < 100:
            alive[born - 1850, end] += 1
            end += 1
            if rng.random() < dying[1950 + (end - 1) // 2 - born, end - 1]:
                break
        rank, habit, phase, planned = rng.random(), rng.random(), rng.integers(0, 4), False
        for cycle in range(first, end):
            for _ in range(rng.poisson(onset[1950 + cycle // 2 - born, cycle])):
                for later in range(cycle, cycle if planned else end):
                    age = 1950 + later // 2 - born
                    if policy[2]:
                        due = policy[0] <= age <= policy[1] and (age - policy[0]) % policy[2] == 0
                        screened[later] = due and later % 2 == 0
                    else:
                        period = 2 if habit < 0.4 else 4
                        due = (later + phase) % period == 0 if habit < 0.75 else rng.random() < 0.1
                        screened[later] = due and rank < taking_part[age, later]
                planned = True
                lmp, diagnosed, stage, size, distant = tumour(p, cycle, end, born, screened, rng)
                if diagnosed >= 0:
                    rows.append((born, int(lmp), diagnosed, stage, int(size < 2), distant, end))
    return rows, alive


def simulate(settings, births, seed, policy=(0, 0, 0), last=2 * 58):
    """Diagnoses, with the cycle of death from breast cancer or NaN; and the women alive."""
    rng = np.random.default_rng(seed)
    values = Values(*(float(getattr(settings, name)) for name in Values._fields))
    rows, alive = lives(values, births, *tables(settings), policy, last, rng)
    cases = pd.DataFrame(rows, columns=["born", "lmp", "cycle", "stage", "small", "distant", "end"])
    years = np.interp(-np.log(rng.random(len(cases))), -np.log(SURVIVAL), SURVIVAL_YEARS, right=999)
    death = cases["distant"] + np.rint(2 * years)
    return cases.assign(death=death.where((cases["distant"] >= 0) & (death < cases["end"]))), alive


def us_births(women):
    """Those alive in 1950, and each later year's 20-year-olds; `women` of them by 2000."""
    old = np.repeat(by_time("population", [1950.5])[:, 0], 5)[::-1]
    sizes = np.append(old, by_time("population", np.arange(1951, 2008) + 0.5)[0])
    return np.repeat(np.arange(1851, 1988), np.rint(women * sizes / sizes[:130].sum()).astype(int))
