"""The one error that users are meant to see, and helpers for wording it."""

from collections.abc import Iterable

import numpy as np


class InputError(ValueError):
    """Unusable data or settings. The message names the cause and the remedy.

    `control` is the setting or table that the message concerns, so that a page
    can show it in the right place. In Python it follows the message in brackets.
    """

    def __init__(self, message: str, control: str | None = None) -> None:
        super().__init__(message)
        self.message, self.control = message, control

    def __str__(self) -> str:
        return self.message + (f" [{self.control}]" if self.control else "")


def counted(number: int | np.integer, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: object, length: int = 60) -> str:
    text = " ".join(str(text).split())
    return text if len(text) <= length else text[: length - 1] + "…"


def listed(items: Iterable[object], most: int = 5) -> str:
    """'a, b, c and 4 more'."""
    names = list(items)
    shown = [shortened(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)
