import pytest

from analysis import read_table


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **choices):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, **choices)

    return read
