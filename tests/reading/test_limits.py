"""Files past the limits are refused quickly, in little memory."""

import gzip
import io
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

CHILD = """
import os, resource, sys
from pathlib import Path
from analysis import InputError, read_table
from analysis.reading import limits
limits.MAX_FILE_BYTES = limits.MAX_UNPACKED_BYTES = 50_000_000  # for files quick to make
Path("warm.csv").write_text("a,b\\nx,1\\n")
read_table("warm.csv")
used = int(Path("/proc/self/statm").read_text().split()[5]) * os.sysconf("SC_PAGE_SIZE")
resource.setrlimit(resource.RLIMIT_DATA, (used + 1_500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(sum(os.times()[:2])) + 20,) * 2)
for name in sys.argv[1:]:
    try:
        print(name, read_table(name).data.shape)
    except InputError as error:
        print(name, error)
"""


def rewritten(path, member, change):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_oversized_files_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    zeros, small = bytes(60_000_000), pd.DataFrame({"area": ["a", "b"], "cases": [7, 8]})
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(len(zeros))
    (tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(zeros, 1) * 100)
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("a.csv", zeros)
    (tmp_path / "rows.csv").write_text("a,b\n" + "\n" * 20_000_001)
    (tmp_path / "columns.csv").write_text("a," * 6000 + "\n1\n")
    (tmp_path / "cells.csv").write_text("a," * 4000 + "\n" + "1\n" * 1_000_000)

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "stray.xlsx")
    sheet = "xl/worksheets/sheet1.xml"
    rewritten(tmp_path / "stray.xlsx", sheet, lambda xml: xml.replace(b"A1:XFD1048576", b"A1"))
    small.to_excel(tmp_path / "repeats.ods", index=False, engine="odf")
    rewritten(
        tmp_path / "repeats.ods",
        "content.xml",
        lambda xml: xml.replace(
            b"<table:table-row", b'<table:table-row table:number-rows-repeated="30000"'
        ).replace(b"<table:table-cell", b'<table:table-cell table:number-columns-repeated="500"'),
    )
    one = pa.DictionaryArray.from_arrays(pa.array([0] * 100_000), ["x" * 100_000])
    pq.write_table(pa.table({"text": one}), tmp_path / "repeats.parquet", store_schema=False)
    pq.write_table(pa.table({"text": one}), tmp_path / "coded.parquet")
    pq.write_table(pa.table({"n": pa.nulls(20_000_001, pa.int8())}), tmp_path / "rows.parquet")
    pyreadstat.write_dta(small, tmp_path / "rows.dta", version=13)
    header = [b"<N>" + rows.to_bytes(4, "little") for rows in (2, 2**31 - 1)]
    (tmp_path / "rows.dta").write_bytes((tmp_path / "rows.dta").read_bytes().replace(*header))

    names = sorted(path.name for path in tmp_path.iterdir())
    child = subprocess.run(
        [sys.executable, "-c", CHILD, *names], cwd=tmp_path, capture_output=True, text=True
    )
    refused = [line.split()[0] for line in child.stdout.splitlines() if "the limit is" in line]
    assert refused == names, child.stdout + child.stderr
