"""Synthetic patients."""

import numpy as np
import pandas as pd


def patients(rng, count, items=8, classes=2, levels=2, blanks=0.0, spread=1.5):
    """A table of answers, and each patient's class."""
    logits = spread * rng.normal(size=(classes, items, levels))
    member = rng.integers(classes, size=count)
    answers = (logits[member] + rng.gumbel(size=(count, items, levels))).argmax(axis=2)
    table = pd.DataFrame(answers, columns=[f"s{j}" for j in range(items)])
    return (table.mask(rng.random(table.shape) < blanks) if blanks else table), member


def low_and_high(rng, member, items=6, gap=0.4):
    """Yes/no answers whose chance is `gap` higher in class 1."""
    chance = 0.5 + gap * (np.asarray(member)[:, None] - 0.5)
    answers = rng.random((len(member), items)) < chance
    return pd.DataFrame(answers.astype(int), columns=[f"s{j}" for j in range(items)])
