import numpy as np
import pytest

from danet.data.scan import Scan
from danet.errors import ScanError
from danet.io import read_scan


@pytest.fixture
def cloud():
    """Sixty points on a millimetre grid, with colours and labels."""
    rng = np.random.default_rng(0)
    xyz = rng.uniform(-5, 5, (60, 3)).round(3)
    return Scan.from_points(xyz, rng.integers(0, 256, (60, 3)), rng.integers(0, 13, 60))


@pytest.fixture
def opened(tmp_path):
    """Save text or bytes under a name and read the file."""

    def save_and_read(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_scan(path, **options)

    return save_and_read


@pytest.fixture
def refusal(opened):
    """Save a file that must be refused in one line that names it, and return the cause."""

    def cause(name, content):
        with pytest.raises(ScanError) as caught:
            opened(name, content)
        assert name in str(caught.value)
        assert "\n" not in str(caught.value)
        return caught.value.cause

    return cause


@pytest.fixture
def as_text():
    """Rows of the given columns."""

    def rows(*columns, separator=" "):
        table = np.column_stack(columns).tolist()
        return "".join(separator.join(f"{value:.12g}" for value in row) + "\n" for row in table)

    return rows
