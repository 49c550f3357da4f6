"""A SEER*Stat export, whose headings, labels and separator are in its .dic file."""

import re

from analysis.errors import InputError
from analysis.reading.draft import Draft, distinct_headings
from analysis.reading.text import decode, read_text

DELIMITERS = {"tab": "\t", "comma": ",", "semicolon": ";", "semi-colon": ";", "space": " "}


def read_seerstat(content: bytes, dictionary: bytes, encoding: str | None) -> Draft:
    sections = _sections(decode(dictionary, encoding)[0])
    options = {
        name.lower(): value.lower() for name, value in sections.get("Export Options", {}).items()
    }
    lists = [
        [value for key, value in entries.items() if re.fullmatch(r"Var\d+Name", key)]
        for title, entries in sections.items()
        if title.endswith("Variables")
    ]
    if not any(lists):
        raise InputError("The .dic file names no variables. Export it again from SEER*Stat.")
    grid = read_text(content, DELIMITERS.get(options.get("field delimiter", "")), encoding)
    cells = grid.cells.iloc[int(options.get("variable names included") == "true") :]
    cells = cells[(cells != "").any(axis=1)].iloc[:, :-1]
    names = next((names for names in lists if len(names) == cells.shape[1]), None)
    if names is None:
        raise InputError(
            f"The .dic file names {max(map(len, lists))} variables, but the table has "
            f"{cells.shape[1]} columns. Give the two files of one export."
        )
    body = cells.set_axis(distinct_headings(names), axis=1)
    for name, column in zip(names, body.columns, strict=True):
        labels = sections.get(f"Format={name}")
        if labels and options.get("variable format") == "numeric":
            body[column] = body[column].map(labels).fillna(body[column]).astype(str)
    reading = {"encoding": grid.reading["encoding"], "decimal": "."}
    return Draft(body, ", with the headings and labels of SEER*Stat's .dic file", reading=reading)


def _sections(text: str) -> dict[str, dict[str, str]]:
    sections: dict[str, dict[str, str]] = {}
    entries: dict[str, str] = {}
    for line in map(str.strip, text.splitlines()):
        if line.startswith("[") and line.endswith("]"):
            entries = sections.setdefault(line[1:-1], {})
        elif "=" in line:
            key, _, value = line.partition("=")
            entries[key.strip()] = value.strip().strip('"').strip()
    return sections
