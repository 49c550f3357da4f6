"""Formats that store their columns' types: SPSS, Stata, SAS and Parquet."""

import io
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyreadstat

from analysis.errors import InputError, counted, listed, shortened
from analysis.reading import limits
from analysis.reading.draft import Draft, distinct_headings

READERS: dict[str, Any] = {
    ".sav": pyreadstat.read_sav,
    ".zsav": pyreadstat.read_sav,
    ".dta": pyreadstat.read_dta,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
}
UNREADABLE = (pyreadstat.PyreadstatError, pyreadstat.ReadstatError, UnicodeError, OverflowError)
ICONV = {"utf_8": "UTF-8", "utf_16": "UTF-16", "mac_roman": "MACINTOSH"}


def read_labelled(
    content: bytes, suffix: str, catalogue: bytes | None, encoding: str | None
) -> Draft:
    """Declared missing codes become missing, and answers that all have labels become those."""
    reader = READERS[suffix]
    options: dict[str, Any] = {"encoding": encoding and ICONV.get(encoding, encoding)}
    try:
        _, about = reader(io.BytesIO(content), metadataonly=True, **options)
        limits.check_table(about.number_rows or 0, about.number_columns)
        # Not every file states its length, and memory is set aside for the rows that are asked for.
        most = min(limits.MAX_ROWS, limits.MAX_CELLS // max(1, about.number_columns), len(content))
        options |= {"user_missing": True} if suffix != ".xpt" else {}
        frame, about = reader(
            io.BytesIO(content),
            dates_as_pandas_datetime=True,
            row_limit=0 if about.number_rows else most + 1,
            **options,
        )
        limits.check_table(*frame.shape)
        labels = about.variable_value_labels
        if catalogue:
            formats = pyreadstat.read_sas7bcat(io.BytesIO(catalogue))[1].value_labels
            labels = {name: formats.get(each, {}) for name, each in about.variable_to_label.items()}
    except UNREADABLE as error:
        raise InputError(
            f"The file cannot be opened as '{suffix}' ({shortened(error, 90)}). Save it again or, "
            "if it is whole, choose its encoding."
        ) from error

    draft, declared, columns = Draft(frame, reading={"encoding": None}), {}, {}
    frame.index += 1
    for name, values in frame.items():
        missing = values.isin(about.missing_user_values.get(name, []))
        for span in about.missing_ranges.get(name, []):
            if values.dtype.kind != "M":
                missing |= values.between(span["lo"], span["hi"])
        declared[name] = int(missing.sum())
        columns[name] = values = values.mask(missing).infer_objects()
        if answers := _answers(values, labels.get(name, {})):
            draft.codes[name] = _tidy(values)
            ordered = about.variable_measure.get(name) != "nominal"
            kind = pd.CategoricalDtype(list(answers.values()), ordered)
            columns[name] = values.map(answers).astype(kind)
    if affected := [f"{name} ({count:,})" for name, count in declared.items() if count]:
        cells = counted(sum(declared.values()), "cell")
        draft.notices.append(f"Declared missing codes are missing: {cells}, in {listed(affected)}.")
    if draft.codes:
        draft.notices.append(f"Value labels stand for the codes in {listed(draft.codes)}.")
    draft.labels = {name: text for name, text in about.column_names_to_labels.items() if text}
    draft.body = pd.DataFrame({name: _tidy(values) for name, values in columns.items()})
    return draft


def _answers(values: pd.Series, labels: dict[Any, str]) -> dict[Any, str]:
    """The labels of the codes that occur, in their order, if each has one of its own."""
    codes = (
        sorted(values.dropna().unique().tolist(), key=lambda code: (isinstance(code, str), code))
        if labels
        else []
    )
    found = {code: str(labels.get(code, "")).strip() for code in codes if code != ""}
    return found if len({*found.values()} - {""}) == len(found) else {}


def read_parquet(content: bytes) -> Draft:
    try:
        about = pq.ParquetFile(pa.BufferReader(content))
        groups = [about.metadata.row_group(at) for at in range(about.metadata.num_row_groups)]
        limits.check_table(sum(group.num_rows for group in groups), about.metadata.num_columns)
        _check_bytes(sum(group.total_byte_size for group in groups))
        fields = [each for each in about.schema_arrow if _is_plain(each.type)]
        texts = [each.name for each in fields if _is_text(each.type)]
        # As dictionaries, texts can be measured before each is repeated for its rows.
        table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=texts).read(
            [each.name for each in fields]
        )
        chunks = (chunk for name in texts for chunk in table[name].chunks)
        lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in chunks)
        _check_bytes(sum(pc.sum(each).as_py() or 0 for each in lengths))
        kinds = [each.with_type(_wanted(each.type)) for each in fields]
        frame = table.cast(pa.schema(kinds)).to_pandas(ignore_metadata=True)
    except (pa.ArrowException, OSError, KeyError, UnicodeError, OverflowError) as error:
        raise InputError(
            f"The file cannot be opened as Parquet ({shortened(error, 90)}). Save it again."
        ) from error
    frame = frame.set_axis(distinct_headings(frame.columns), axis=1)
    body = pd.DataFrame({name: _tidy(values) for name, values in frame.items()})
    draft = Draft(body.drop(columns="__index_level_0__", errors="ignore").set_axis(body.index + 1))
    if others := [each.name for each in about.schema_arrow if each not in fields]:
        draft.notices.append(f"Left out columns of lists or bytes: {listed(others)}.")
    return draft


def _check_bytes(size: int) -> None:
    limits.at_most(size, limits.MAX_UNPACKED_BYTES, "bytes once unpacked", limits.LESS)


def _is_text(kind: pa.DataType) -> bool:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def _is_plain(kind: pa.DataType) -> bool:
    return _is_text(kind) or pa.types.is_decimal(kind) or pa.types.is_primitive(kind)


def _wanted(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_date(kind):
        return pa.timestamp("s")
    return pa.float64() if pa.types.is_decimal(kind) or pa.types.is_boolean(kind) else kind


def _tidy(values: pd.Series) -> pd.Series:
    """Numbers, dates and categories in an order stay so. All else is text, as in other files."""
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        return values
    if values.dtype.kind in "iufM":
        return values.dt.tz_localize(None) if values.dtype.kind == "M" else values
    return values.astype(str).fillna("").str.strip()
