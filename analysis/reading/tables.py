"""`read_table`: a file as users save it, to a typed table with an account of the reading."""

from contextlib import suppress
from os import PathLike
from pathlib import Path

from analysis.errors import InputError, counted
from analysis.reading import columns, meanings, redcap
from analysis.reading.choices import Reading
from analysis.reading.draft import Draft, distinct_headings
from analysis.reading.files import (
    FORMATS,
    LABELLED_SUFFIXES,
    SHEET_SUFFIXES,
    TEXT_SUFFIXES,
    Files,
    suffix_of,
)
from analysis.reading.labels import fill_down, join_fips, mend_labels
from analysis.reading.layout import NO_ROWS, find_table
from analysis.reading.seerstat import read_seerstat
from analysis.reading.text import Grid, decode, read_text
from analysis.reading.totals import leave_out_total_columns, leave_out_totals
from analysis.reading.typed import read_labelled, read_parquet
from analysis.reading.upload import Upload
from analysis.reading.workbooks import is_workbook, list_sheets, read_workbook
from analysis.shaping.hidden import account_hidden
from analysis.shaping.nesting import account_nested
from analysis.shaping.settings import Shaping
from analysis.shaping.shape import shaped
from analysis.shaping.wide import period_headings


class Choices(Shaping, Reading, frozen=True):
    """All that `read_table` takes."""

    def parts(self) -> tuple[Reading, Shaping]:
        return (
            Reading(**self.model_dump(include={*Reading.model_fields})),
            Shaping(**self.model_dump(include={*Shaping.model_fields})),
        )


def read_table(path: str | PathLike[str], **choices: object) -> Upload:
    """Read a table in any of the formats in docs/data.md.

    Titles, footnotes and total rows are left out, codes stay text, and suppressed cells become
    missing. `choices` are the fields of `Reading`, and those of `Shaping` to shape what was read.
    """
    reading, shaping = Choices.parse(choices).parts()
    return shaped(read_unshaped(Path(path), reading), shaping)


def read_unshaped(path: Path, reading: Reading) -> Upload:
    files = Files.of(path)
    name = files.table(reading.member)
    draft = _draft(files, name, reading)
    if draft.body.empty:
        raise InputError(NO_ROWS)
    redcap.read_checkboxes(draft, lambda: _beside(files, name, redcap.DICTIONARY), reading.unticked)
    if draft.labels:
        draft.reading["headings"] = None
    if reading.headings:
        labels = distinct_headings(draft.labels.get(each, each) for each in draft.body)
        renamed = dict(zip(draft.body.columns, labels, strict=True))
        draft.body = draft.body.set_axis(labels, axis=1)
        draft.codes = {renamed[each]: codes for each, codes in draft.codes.items()}
    columns.apply_choices(draft, reading)
    across = period_headings(draft.body.columns)
    fill_down(draft, reading.fill_down)
    join_fips(draft)
    if not reading.totals:
        leave_out_totals(draft)
        leave_out_total_columns(draft, across)
    mend_labels(draft, {*reading.as_text, *reading.as_number, *across})
    data, status = columns.typed(draft, reading, across)
    if (
        data.shape[1] == 1
        and data.dtypes.iloc[0] == "str"
        and data.iloc[:, 0].str.contains(" ").all()
    ):
        raise InputError(f"This file holds lines of text, not columns. {FORMATS}")

    member = f" in '{name}'" * files.zipped
    read = f"Read {counted(len(data), 'row')} and {counted(data.shape[1], 'column')}"
    upload = Upload(
        data,
        [f"{read}{member}{draft.source}.", *draft.notices],
        status,
        draft.body.index.to_numpy(),
        draft.left_out,
        draft.reading | ({"member": name} if files.zipped else {}),
        draft.questions,
    )
    upload = meanings.with_zeros(upload, draft, across, reading.blanks)
    upload = meanings.with_footnotes(upload, draft.notes)
    return upload.noting(
        *meanings.describe(upload),
        *meanings.cumulative(upload, across),
        *account_hidden(upload),
        *account_nested(upload),
    )


def _beside(files: Files, name: str, pattern: str) -> bytes | None:
    found = files.companion(name, pattern)
    return files.read(found) if found else None


def _draft(files: Files, name: str, reading: Reading) -> Draft:
    content, suffix = files.read(name), suffix_of(name)
    if suffix == ".parquet":
        return read_parquet(content)
    if suffix in LABELLED_SUFFIXES:
        catalogue = _beside(files, name, r"\.sas7bcat") if suffix == ".sas7bdat" else None
        return read_labelled(content, suffix, catalogue, reading.encoding)
    if suffix not in SHEET_SUFFIXES and (dictionary := _beside(files, name, r"\.dic")):
        return read_seerstat(content, dictionary, reading.encoding)
    return find_table(_grid(content, suffix, reading), reading.header_row, reading.header_rows)


def _grid(content: bytes, suffix: str, reading: Reading) -> Grid:
    if suffix in SHEET_SUFFIXES and (suffix != ".xls" or is_workbook(content)):
        return read_workbook(content, reading.sheet)
    return read_text(content, reading.separator, reading.encoding)


def contents(path: Path, member: str | None) -> dict[str, list[str]]:
    """The `member`s and `sheet`s to choose from, as far as the file can be opened."""
    found: dict[str, list[str]] = {"member": [], "sheet": []}
    with suppress(InputError):
        files = Files.of(path)
        found["member"] = files.tables()
        if suffix_of(name := files.table(member)) in SHEET_SUFFIXES:
            found["sheet"] = list_sheets(files.read(name))
    return found


def first_lines(path: Path, reading: Reading, most: int) -> list[str]:
    """How a file begins, to choose its header or separator by. Nothing, if it is not text."""
    with suppress(InputError):
        files = Files.of(path)
        content, suffix = files.read(name := files.table(reading.member)), suffix_of(name)
        if suffix in SHEET_SUFFIXES and is_workbook(content):
            cells = read_workbook(content, reading.sheet).cells.head(most)
            return [" | ".join(row) for row in cells.to_numpy()]
        if suffix in (*TEXT_SUFFIXES, ".xls"):
            text = decode(content, reading.encoding)[0][:200_000]
            return [] if "\0" in text else text.splitlines()[:most]
    return []
