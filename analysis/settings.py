"""Settings that every method shares, and their validation."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from analysis.errors import InputError, listed, shortened

Seed = Annotated[
    int,
    Field(
        ge=0,
        le=2**32 - 1,
        title="Random seed",
        description="The same data, settings and seed always give the same numbers.",
    ),
]
Replicates = Annotated[
    int,
    Field(
        ge=9,
        le=99_999,
        title="Monte Carlo replicates",
        description="Random datasets to compare with. 999 give p-values down to 0.001.",
    ),
]
Label = Annotated[
    str, BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)
]
Conditions = Mapping[str, Mapping[str, tuple[str, ...]]]
"""For a setting that does not always apply: the values that each of some others must have."""


def several(value: Any) -> Any:
    """One value may stand for a list of one."""
    return (
        ()
        if value is None
        else value
        if hasattr(value, "__iter__") and not isinstance(value, str)
        else (value,)
    )


Labels = Annotated[tuple[Label, ...], BeforeValidator(several)]


def options(**labels: str) -> dict[str, Any]:
    """The `json_schema_extra` that names each value of a choice for the page."""
    return {"options": [list(pair) for pair in labels.items()]}  # schemas sort mappings


def role(title: str, description: str) -> Any:
    """A setting whose value is the name of a column."""
    return Field(None, title=title, description=description)


class Settings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """A method's settings. Each field's title, bounds and help also serve its widget."""

    applies: ClassVar[Conditions] = {}

    @classmethod
    def idle(cls, values: Mapping[str, Any]) -> list[str]:
        """The settings that have no effect, given the others in `values`."""
        return [
            name
            for name, needs in cls.applies.items()
            if any(
                values.get(key, cls.model_fields[key].default) not in needs[key] for key in needs
            )
        ]

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate `values`, raising `InputError` for the first that is unusable."""
        try:
            return cls(**values)
        except ValidationError as invalid:
            error = invalid.errors()[0]
        if isinstance(cause := error.get("ctx", {}).get("error"), InputError):
            raise cause  # from a check on several settings together
        name = str(error["loc"][0])
        if name not in cls.model_fields:
            known = listed(cls.model_fields, most=len(cls.model_fields))
            raise InputError(f"There is no setting '{name}'. The settings are {known}.")
        reason = error["msg"].replace("Input should", "It should")
        given = "blank" if error["input"] in (None, "") else shortened(repr(error["input"]))
        raise InputError(f"{cls.model_fields[name].title} is {given}. {reason}.", name)

    @classmethod
    def usable(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """`values` without those that do not validate."""
        try:
            cls(**values)
        except ValidationError as invalid:
            bad = {name for error in invalid.errors() for name in error["loc"][:1] or values}
            return {name: value for name, value in values.items() if name not in bad}
        return dict(values)
