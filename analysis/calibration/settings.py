"""The settings of a calibration, whatever the simulator."""

from typing import Any, Literal

from pydantic import Field

from analysis.settings import Seed, Settings, options, role


def _count(default: int, least: int, most: int, title: str, description: str) -> Any:
    return Field(default, ge=least, le=most, title=title, description=description)


class RunRoles(Settings, frozen=True):
    """For a table of runs from a simulator elsewhere."""

    score: str | None = role("Score", "How badly a run fits. Lower is better.")
    parameters: list[str] = Field(
        [], title="Parameters", description="The simulator's inputs. Blank takes all that vary."
    )
    wave: str | None = role("Wave", "As in the next points that you downloaded.")
    weight: str | None = role("Weight", "As in those points. A posterior needs it.")
    uniform: bool = Field(
        False,
        title="Drawn uniformly",
        description="Whether the runs without a wave were drawn evenly over all the ranges.",
    )

    @property
    def headings(self) -> list[str]:
        """Of the score, the wave and the weight, so that new points can be added to the table."""
        return [getattr(self, role) or role for role in ("score", "wave", "weight")]


class StepSizes(Settings, frozen=True):
    draws: int = _count(10_000, 10, 500_000, "Uniform draws", "For acceptance sampling.")
    neighbours: int = _count(500, 5, 10_000, "Neighbours", "Drawn around each of six points.")
    replicates: int = _count(300, 2, 10_000, "Replications", "Of the best point.")
    rerun_points: int = _count(240, 20, 600, "Points rerun", "They train the surrogate too.")
    reruns: int = _count(10, 2, 100, "Reruns of each", "To relabel them by mean or maximum.")
    refinements: int = _count(10, 1, 100, "Refinements", "Points that the surrogate proposes.")
    confirmations: int = _count(30, 2, 300, "Confirmations", "Runs of each proposed point.")
    candidates: int = _count(100_000, 100, 1_000_000, "Candidates", "That enter the cascade.")
    trials: int = _count(220, 5, 5_000, "Trial runs", "To test the cascade, or an island.")


class View(Settings, frozen=True):
    through: int | None = Field(
        None, ge=1, title="Waves", description="Shows the search as it stood after this wave."
    )
    cutoff: float | None = Field(
        None,
        title="Stricter limit",
        description="On the first two tabs, counts only runs up to this score.",
    )
    across: str | None = Field(
        None, title="Across", description="For every plot of two parameters."
    )
    up: str | None = Field(None, title="Up", description="Blank takes the most closely linked.")


class CalibrationSettings(View, StepSizes, RunRoles, frozen=True):
    threshold: float | None = Field(
        None,
        title="Feasible up to",
        description="The highest score that counts as a fit. For the breast model, 10 in 104.",
    )
    budget: int = _count(4600, 40, 100_000, "Runs", "Simulations in each round of the search.")
    rounds: int = _count(1, 1, 10, "Rounds", "Each further round continues from all runs so far.")
    batch: int = _count(100, 1, 10_000, "Next points", "How many to propose.")
    aim: Literal["posterior", "best"] = Field(
        "posterior",
        title="Aim them at",
        description="Weighted points map all that fits. The surest ones fit more often.",
        json_schema_extra=options(posterior="The posterior", best="Surest fits"),
    )
    unit: int = _count(3, 1, 10, "Grid unit", "Points within this many steps share an island.")
    seed: Seed = 1
