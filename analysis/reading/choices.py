"""The choices that override how a table is read."""

from typing import Any, Literal

from pydantic import Field

from analysis.settings import Labels, Settings, options

SEPARATORS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Spaces"}
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Western (Windows)",
    "mac_roman": "Western (Macintosh)",
    "cp850": "Western (MS-DOS)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}
DECIMALS = {".": "Point (1,234.5)", ",": "Comma (1.234,5)"}


def choice(title: str, description: str, **labels: str) -> Any:
    return Field(None, title=title, description=description, json_schema_extra=options(**labels))


class Reading(Settings, frozen=True):
    """Choices for reading a table. Each is worked out from the file when not given."""

    member: str | None = Field(None, title="File", description="The file in the zip to read.")
    sheet: str | None = Field(None, title="Sheet", description="The workbook's sheet to read.")
    header_row: int | None = Field(
        None, ge=1, title="Header row", description="The first row of the column headings."
    )
    header_rows: int | None = Field(
        None, ge=0, le=3, title="Rows in the header", description="0 if there are no headings."
    )
    separator: Literal[",", ";", "\t", "|", " "] | None = choice(
        "Separator", "What stands between the cells.", **SEPARATORS
    )
    encoding: str | None = Field(
        None,
        pattern=f"^({'|'.join(ENCODINGS)})$",
        title="Encoding",
        description="Change it if letters look wrong.",
        json_schema_extra=options(**ENCODINGS),
    )
    decimal: Literal[".", ","] | None = choice(
        "Decimal sign", "Decides numbers that can be read both ways, such as 1.113.", **DECIMALS
    )
    dates: Literal["day_first", "month_first"] | None = choice(
        "Order of dates",
        "Decides dates that can be read both ways, such as 01/02/2024.",
        day_first="Day first",
        month_first="Month first",
    )
    as_text: Labels = Field((), title="Read as text", description="Columns of codes or labels.")
    as_number: Labels = Field(
        (), title="Read as numbers", description="For labelled answers, this gives their codes."
    )
    fill_down: Labels = Field(
        (), title="Fill down", description="Columns with a label only in the first row of a block."
    )
    missing: Labels = Field(
        (), title="Codes for missing", description="Type one, such as -9 or 999, and press Enter."
    )
    blanks: Literal["zero", "missing"] | None = choice(
        "A blank or dash among numbers",
        "Suppressed cells stay missing either way.",
        zero="Is a zero",
        missing="Is missing",
    )
    totals: Literal["keep"] | None = choice(
        "Total and national rows", "Left out, unless you keep them to filter on.", keep="Keep them"
    )
    headings: Literal["labels"] | None = choice(
        "Headings", "The variables' names, or their longer labels.", labels="Labels"
    )
    unticked: Literal["no", "missing"] | None = choice(
        "An incomplete form with no tick",
        "REDCap writes zeros whether or not the form was answered.",
        no="Means no to all",
        missing="Was not answered",
    )
