"""The simulation's inner loops: every tumour from its onset to diagnosis, cure or death.

Tumours come in rows, one for each kind (progressive, LMP) and quantile of the growth rate.
Those of a row have the same size at the same time since onset, so they advance together in
vector lanes. A tumour's random numbers are hashes of its row and number: other parameters, or
another screening policy, meet the same tumours.

A woman's place is 256 × cohort + cycle of life, with two cycles a year from age 20.
"""

from typing import NamedTuple

import numpy as np
from numba import float32, int32, int64, njit, uint64
from scipy.special import gammaincinv

from analysis.breast.settings import LARGEST, SMALLEST

QUANTILES = 256
CYCLES, FIFTY = 160, 60
DRAWS = 1 << 16  # a random number is a whole one below this
BATCH, ROUND = 2048, 16  # tumours and cycles that are taken together
IN_SITU, SMALL, LARGE, REGIONAL, DISTANT, UNSEEN = range(6)
SMALL_CM = 2.0

# A tumour's twelve random numbers, by what each decides.
PLACE, RANK, HABIT, FOUND, OTHER_DEATH, TYPE, FIRST, FIFTH, CURE, ADJUVANT, SURVIVAL = range(11)

LEVELS = (np.arange(DRAWS >> 4) + 0.5) / (DRAWS >> 4)
# Nodes arrive as a Poisson process: quantiles of the hazard until one has come, and four more.
ONE_NODE, FOUR_NODES = (gammaincinv(count, LEVELS).astype(np.float32) for count in (1, 4))

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"nnan", "nsz"})


class Women(NamedTuple):
    """Who can have a tumour."""

    first_year: float  # in which cohort 0 turns 20
    alive: np.ndarray  # by place, the chance at its start; zero past age 99 or the last year
    slot: np.ndarray  # by place, where an event is tallied
    census: np.ndarray  # by cohort, the place at whose start survivors are counted
    invited: np.ndarray  # by sixteenth of a cohort's places and rank: bits for 32 cycles of use
    habits: np.ndarray  # equally likely patterns of bits, for the cycles since onset,
    chances: np.ndarray  # and the chance of a mammogram in a cycle whose bits are both set
    distant_cycles: np.ndarray  # quantiles of the time from distant disease to death


class Course(NamedTuple):
    """The parameters as the loops use them. Shares are out of `DRAWS`."""

    growth: np.ndarray
    in_situ_size: float
    lmp_size: float
    lmp_cycles: int
    five_nodes: int  # of the progressive tumours
    any_nodes: int
    spread: float
    halves: np.ndarray  # half size ^ slope: surfacing, under 50, from 50; each early, then 2000
    slopes: np.ndarray  # surfacing, mammogram
    cure: np.ndarray  # by class of diagnosis
    adjuvant: float


class Row(NamedTuple):
    """A row's tumour by cycles since onset."""

    nodes: np.ndarray  # the cumulative hazard
    sized: np.ndarray  # the class that its size alone gives
    found: np.ndarray  # the chances, in the order of `halves`


class Batch(NamedTuple):
    """Some tumours of a row."""

    draws: np.ndarray
    place: np.ndarray
    since: np.ndarray  # the cycles from onset to diagnosis
    diagnosis: np.ndarray
    listed: np.ndarray  # those that a step has yet to deal with
    reals: np.ndarray  # what the lanes hold, for the listed
    wholes: np.ndarray


@compiled
def _bits(key: int, number: int) -> int:
    """SplitMix64's output number `number` from the state `key`."""
    z = key + uint64(number) * uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
    return z ^ (z >> uint64(31))


@compiled
def _uniform(draw: int) -> float:
    return (float32(int32(draw)) + float32(0.5)) * float32(1 / DRAWS)


@compiled
def _ramp(year: float, start: float, end: float) -> float:
    """From 0 at `start` to 1 at `end`. `year` counts from 2000."""
    rise = (year - float32(start - 2000)) * float32(1 / (end - start))
    return min(max(rise, float32(0)), float32(1))


@compiled
def _year(first_year: float, place: int) -> float:
    """The middle of a place's cycle, counted from 2000."""
    cycles = int32(2 * (place >> 8) + (place & 255))
    return float32(first_year - 2000 + 0.25) + float32(0.5) * float32(cycles)


@compiled
def _poisson(mean: float, key: int) -> int:
    """By inversion, so that a slightly larger mean gives a slightly larger count."""
    count = 0
    for piece in range(int(np.ceil(mean / 600))):
        part = min(600.0, mean - 600 * piece)
        left, term, drawn = (_bits(key, piece) >> uint64(11)) * 2.0**-53, np.exp(-part), 0
        while left > term and drawn < 1000:
            left -= term
            drawn += 1
            term *= part / drawn
        count += drawn
    return count


@compiled
def onset_table(
    places: np.ndarray, women: np.ndarray, by_age: np.ndarray, out: np.ndarray
) -> float:
    """Fill `out` with `places` in proportion to their onsets, and give the total of those."""
    total = 0.0
    for at in range(len(places)):
        total += women[at] * by_age[(places[at] & 255) >> 1]
    running, filled = 0.5, 0
    for at in range(len(places) if total else 0):
        running += women[at] * by_age[(places[at] & 255) >> 1] * (DRAWS / total)
        while filled < min(int(running), DRAWS):
            out[filled] = places[at]
            filled += 1
    return total


@compiled
def _grow(course: Course, lmp: int, rate: float, row: Row) -> int:
    """Fill in the row, and say how many cycles its tumours last."""
    shrink, gap, volume, hazard = np.exp(-rate), np.log(LARGEST / SMALLEST), 0.0, 0.0
    limit, lasts = np.log(course.lmp_size if lmp else LARGEST), CYCLES
    boundary, small, escaping = np.log(course.in_situ_size), np.log(SMALL_CM), 1.0
    for cycle in range(CYCLES):
        size, gap = min(np.log(LARGEST) - gap, limit), gap * shrink
        if lmp and size == limit:
            lasts = min(lasts, cycle + course.lmp_cycles)
        if cycle < lasts:
            row.sized[cycle] = (size >= boundary) * (SMALL + (size >= small))
            felt, seen = np.exp(-course.slopes[0] * size), np.exp(-course.slopes[1] * size)
            for at in range(6):
                row.found[cycle, at] = 1 / (1 + course.halves[at] * (felt if at < 2 else seen))
            escaping *= 1 - min(row.found[cycle, 0], row.found[cycle, 1])
            if escaping < 0.1 / DRAWS**2:  # no random number is that small
                lasts = cycle + 1
        if not lmp and hazard < 30:  # by when every tumour is distant
            before, volume = volume, np.pi / 6 * np.exp(3 * size)
            gain = 0.0053 * (before + volume) / 2 + 0.0002 * (volume - before)
            hazard += (0.0058 + course.spread * gain) * (cycle > 0)
        row.nodes[cycle] = hazard
    return lasts


@compiled
def _begin(onsets: np.ndarray, ends: np.ndarray, first: int, key: int, batch: Batch) -> int:
    """Draw a batch of the row's tumours, from the `first` on. Gives their number."""
    words, count = batch.draws.view(np.uint64), 0
    for era in range(len(onsets)):
        start, stop = max(first, ends[era]), min(first + BATCH, ends[era + 1])
        number, table = 3 * (start - ends[era] + (era << 40)), onsets[era]
        own = words[count:].ravel()
        for at in range(3 * (stop - start)):
            own[at] = _bits(key, number + at)
        for at in range(uint64(count), uint64(count + max(stop - start, 0))):
            batch.place[at], batch.listed[at] = table[batch.draws[at, PLACE]], at
            batch.reals[2, at] = (float32(1) / _uniform(batch.draws[at, FOUND])) ** 2
        count += max(stop - start, 0)
    return count


@compiled
def _line_up(women: Women, batch: Batch, count: int, start: int) -> None:
    """Fill the lanes for a round that begins `start` cycles after onset."""
    year, chance, odds = batch.reals[0], batch.reals[1], batch.reals[2]
    places, screens, unfound = batch.wholes[0], batch.wholes[1], batch.wholes[2]
    ranks, habits = uint64(women.invited.shape[1]), uint64(len(women.habits))
    for at in range(count):
        tumour = batch.listed[at]
        place = uint64(batch.place[tumour]) + uint64(start)
        rank = batch.draws[tumour, RANK] * ranks >> uint64(16)
        habit = batch.draws[tumour, HABIT] * habits >> uint64(16)
        bits = women.invited[place >> uint64(4), rank] >> (place & uint64(15))
        places[at], screens[at], chance[at] = (
            place,
            bits & women.habits[habit],
            women.chances[habit],
        )
    for at in range(count):
        year[at], unfound[at] = _year(women.first_year, places[at]), 0
        places[at] = FIFTY - (places[at] & 255)  # now the cycles until she is 50
    odds[count : count + 32] = 0


@compiled
def _advance(found: np.ndarray, batch: Batch, count: int) -> None:
    """Take the lanes through a cycle for each row of `found`, and count those spent unfound.

    A tumour is found once its running chance of escaping falls below its one uniform number.
    `odds` is the squared ratio of the two, as the chance of surfacing is for two cycles.
    """
    year, chance, odds = batch.reals[0], batch.reals[1], batch.reals[2]
    until_fifty, screens, unfound = batch.wholes[0], batch.wholes[1], batch.wholes[2]
    for cycle in range(len(found)):
        missed, fall = float32(1) - found[cycle, 0], found[cycle, 1] - found[cycle, 0]
        young = found[cycle, 2], found[cycle, 3] - found[cycle, 2]
        older = found[cycle, 4], found[cycle, 5] - found[cycle, 4]
        now, bit, later = int32(cycle), int32(1 << cycle), float32(cycle / 2)
        for at in range(-(-count // 32) * 32):
            time = year[at] + later
            early, rise = older if now >= until_fifty[at] else young
            screened = chance[at] if int32(screens[at] & bit) else float32(0)
            unseen = float32(1) - screened * (early + _ramp(time, 1984.5, 2000.5) * rise)
            left = odds[at] * (missed - _ramp(time, 1990.5, 2000.5) * fall) * (unseen * unseen)
            odds[at] = left if left > float32(1) else float32(0)
            unfound[at] += int32(left > float32(1))


@compiled
def _keep_unfound(women: Women, batch: Batch, count: int, start: int) -> int:
    """Note how far each listed tumour got, and keep those that could still be found."""
    odds, unfound, kept = batch.reals[2], batch.wholes[2], uint64(0)
    for at in range(count):
        tumour, since = batch.listed[at], uint64(start + unfound[at])
        batch.since[tumour], batch.listed[kept], left = since, tumour, odds[at]
        odds[kept] = left
        kept += uint64((left > 0) & (women.alive[batch.place[tumour] + since] > 0))
    return int64(kept)


@compiled
def _node_hazards(five: int, some: int, kind: int, first: int, fifth: int) -> tuple[float, float]:
    """The cumulative hazards at which a progressive tumour turns regional, and distant."""
    one, four = ONE_NODE[uint64(first >> 4)], FOUR_NODES[uint64(fifth >> 4)]
    if kind < some:
        return float32(0), float32(0) if kind < five else one
    return one, one + four


@compiled
def _diagnose(
    women: Women, course: Course, row: Row, lmp: int, lasts: int, batch: Batch, count: int
) -> None:
    """Each tumour's class; `UNSEEN` if it vanished, or she died of something else first."""
    draws = batch.draws
    for at in range(count):
        place, since = uint64(batch.place[at]), uint64(batch.since[at])
        floor = _uniform(draws[at, OTHER_DEATH]) * women.alive[place]
        unseen = (women.alive[place + since] <= floor) | (since >= uint64(lasts))
        batch.diagnosis[at] = max(row.sized[since], UNSEEN * unseen)
    five, some = course.five_nodes, course.any_nodes
    for at in range(0 if lmp else count):
        first, fifth = _node_hazards(
            five, some, draws[at, TYPE], draws[at, FIRST], draws[at, FIFTH]
        )
        hazard = row.nodes[batch.since[at]]
        batch.diagnosis[at] = max(
            batch.diagnosis[at], REGIONAL * (hazard >= first) + (hazard >= fifth)
        )


@compiled
def _follow(
    women: Women, course: Course, row: Row, lmp: int, batch: Batch, count: int, deaths: np.ndarray
) -> int:
    """Tally the deaths that treatment does not prevent. Gives the survivors at the census."""
    draws, survivors, failed = batch.draws, 0, uint64(0)
    for at in range(count):
        place, diagnosis = uint64(batch.place[at]), batch.diagnosis[at]
        census = women.census[place >> uint64(8)]
        lives = women.alive[census] > _uniform(draws[at, OTHER_DEATH]) * women.alive[place]
        survivors += lives & (diagnosis != UNSEEN) & (place + batch.since[at] < census)
        batch.listed[failed] = at
        failed += uint64(draws[at, CURE] >= course.cure[diagnosis])
    five, some = course.five_nodes, course.any_nodes
    for at in batch.listed[: 0 if lmp else int64(failed)]:
        place, since, distant = uint64(batch.place[at]), uint64(batch.since[at]), uint64(0)
        _, fifth = _node_hazards(five, some, draws[at, TYPE], draws[at, FIRST], draws[at, FIFTH])
        for power in range(7, -1, -1):
            distant += uint64(row.nodes[distant + uint64((1 << power) - 1)] < fifth) << uint64(
                power
            )
        effect = course.adjuvant * _ramp(_year(women.first_year, place + since), 1980, 1995)
        saved = (_uniform(draws[at, ADJUVANT]) < effect) & (distant > since)
        end = place + max(since, distant) + women.distant_cycles[uint64(draws[at, SURVIVAL] >> 4)]
        end, census = min(end, place | uint64(255)), women.census[place >> uint64(8)]
        floor = _uniform(draws[at, OTHER_DEATH]) * women.alive[place]
        dies = (women.alive[end] > floor) & ~saved
        deaths[women.slot[end]] += dies
        survivors -= dies & (end < census) & (women.alive[census] > floor)
    return survivors


@compiled
def simulate_rows(
    women: Women,
    course: Course,
    onsets: np.ndarray,
    means: np.ndarray,
    seed: int,
    rows: np.ndarray,
    follow: bool,
    counts: tuple[np.ndarray, np.ndarray, np.ndarray],
    row: Row,
    batch: Batch,
) -> None:
    """Add to `counts`: diagnoses by kind, slot and class; deaths by slot; survivors by kind.

    `onsets` has a table of places for each era, and `means` the tumours of each era and kind.
    An era's tumours are the same whether or not later ones are simulated. The last two counts
    are kept only with `follow`. `row` and `batch` are room to work in.
    """
    (cases, deaths, survivors), ends = counts, np.zeros(len(onsets) + 1, np.int64)
    for number in rows:
        lmp, key = number % 2, _bits(seed, number)
        for era in range(len(onsets)):
            ends[era + 1] = ends[era] + _poisson(means[era, lmp] / QUANTILES, _bits(~key, era))
        lasts = _grow(course, lmp, course.growth[number // 2], row)
        for first in range(0, ends[-1], BATCH):
            count = unfound = _begin(onsets, ends, first, key, batch)
            for start in range(0, lasts, ROUND):
                _line_up(women, batch, unfound, start)
                _advance(row.found[start : min(start + ROUND, lasts)], batch, unfound)
                unfound = _keep_unfound(women, batch, unfound, start)
            _diagnose(women, course, row, lmp, lasts, batch, count)
            tally = cases[lmp]
            for at in range(count):
                tally[
                    women.slot[uint64(batch.place[at]) + batch.since[at]], batch.diagnosis[at]
                ] += 1
            if follow:
                survivors[lmp] += _follow(women, course, row, lmp, batch, count, deaths)


def room() -> tuple[Row, Batch]:
    row = Row(
        np.full(256, 1e30, np.float32), np.zeros(256, np.uint8), np.zeros((CYCLES, 6), np.float32)
    )
    return row, Batch(
        np.zeros((BATCH, 12), np.uint16),
        np.zeros(BATCH, np.uint16),
        np.zeros(BATCH, np.uint8),
        np.zeros(BATCH, np.uint8),
        np.zeros(BATCH + 1, np.uint16),
        np.zeros((3, BATCH + 32), np.float32),
        np.zeros((3, BATCH + 32), np.int32),
    )
