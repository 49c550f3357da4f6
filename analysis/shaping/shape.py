"""`shape_table`: the steps of shaping, in order."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.errors import InputError, counted
from analysis.reading.upload import Upload, absent_in, status_of
from analysis.shaping import conditions
from analysis.shaping.adding import added_up
from analysis.shaping.hidden import with_hidden
from analysis.shaping.nesting import Nested, account_nested
from analysis.shaping.settings import Shaping
from analysis.shaping.wide import lengthened
from analysis.table import Table


def shape_table(table: Upload | pd.DataFrame, **choices: object) -> Upload:
    """Turn a wide table long, keep some rows, and add them up. `choices` are those of `Shaping`."""
    return shaped(table if isinstance(table, Upload) else _as_upload(table), Shaping.parse(choices))


def shaped(upload: Upload, shaping: Shaping) -> Upload:
    if not (shaping.layout or shaping.where or shaping.adds_up):
        return upload
    notices = [each for each in upload.notices if not isinstance(each, Nested)]
    upload = with_hidden(replace(upload, notices=notices))
    if shaping.layout:
        upload = lengthened(upload)
    if shaping.where:
        upload = _filtered(upload, shaping.where)
    upload = added_up(upload, shaping) if shaping.adds_up else upload
    return upload.noting(*account_nested(upload))


def _as_upload(frame: pd.DataFrame) -> Upload:
    data = Table.of(frame, "data").data
    if not data.columns.is_unique:
        raise InputError("Two columns have the same heading. Give each its own.")
    blanks = {name: absent_in(values) for name, values in data.select_dtypes("number").items()}
    return Upload(data, [f"Took a table of {counted(len(data), 'row')}."], status_of(blanks))


def _filtered(upload: Upload, where: tuple[str, ...]) -> Upload:
    table, notices = Table.of(upload, "data"), list[str]()
    kept = np.ones(len(upload.data), bool)
    chosen = conditions.grouped(table, where)
    for (column, sign), values in chosen.items():
        passed = conditions.matching(table, column, sign, values, notices)
        kept[kept], table = passed, table.without(~passed)
    upload = replace(upload, kept=upload.kept | chosen)
    return upload.only(kept, "filtered row").noting(*notices)
