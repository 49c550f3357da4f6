"""Synthetic tables for every model, with or without dates and a planted cluster."""

import numpy as np
import pandas as pd

ROLES = {
    "poisson": {"cases": "cases", "population": "people"},
    "bernoulli": {"cases": "cases", "population": "people"},
    "permutation": {"cases": "cases"},
    "ordinal": {"category": "stage"},
    "multinomial": {"category": "stage"},
    "exponential": {"follow_up": "months", "censored": "censored"},
    "normal": {"value": "value"},
    "weighted": {"value": "value", "weight": "weight"},
}


def simulated(kind, seed, areas=20, steps=1, people=120, effect=0.0, lattice=False):
    """A table and its settings. The effect is in the south-west, in the last third of the time."""
    rng = np.random.default_rng(seed)
    xy = rng.uniform(0, 100, (areas, 2))
    if lattice:
        xy = np.column_stack(np.divmod(rng.choice(64, areas, replace=False), 8)) * 14.0
    weight = rng.lognormal(0, 0.6, areas)
    if "cases" in ROLES[kind]:
        area, step = np.divmod(np.arange(areas * steps), steps)
    else:
        area, step = (
            rng.choice(areas, people, p=weight / weight.sum()),
            rng.integers(steps, size=people),
        )
    hot = effect * ((xy[area] < 45).all(axis=1) & (step >= steps * 2 // 3))
    table = pd.DataFrame({"id": [f"A{i:03}" for i in area], "x": xy[area, 0], "y": xy[area, 1]})
    table["day"] = np.datetime_as_string(np.datetime64("2024-02-20") + step.astype("m8[D]"))
    if "cases" in ROLES[kind]:
        at_risk = np.ceil(5 * people * weight[area] / weight.sum() / steps).astype(int)
        risk = 0.2 * np.exp(hot) * (1 + (kind == "permutation") * np.sin(step) / 2)
        draw = (
            rng.binomial(at_risk, risk.clip(0, 1))
            if kind == "bernoulli"
            else rng.poisson(at_risk * risk)
        )
        table = table.assign(people=at_risk, cases=draw)
    else:
        weights = rng.lognormal(0, 0.7, people)
        value = rng.normal(size=people) / (np.sqrt(weights) if kind == "weighted" else 1) + hot
        death, exit = rng.exponential(np.exp(-hot)), rng.uniform(0.2, 3, people)
        table = table.assign(
            value=value,
            weight=weights,
            stage=1 + np.digitize(value, [-0.4, 0.5, 1.5]),
            months=12 * np.minimum(death, exit),
            censored=(exit < death).astype(int),
        )
    settings = {"id": "id", "x": "x", "y": "y", "model": kind.replace("weighted", "normal")}
    if steps > 1:
        settings |= {"time": "day", "timing": "retrospective"}
    return table, settings | ROLES[kind]
