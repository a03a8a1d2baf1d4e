import numpy as np
import pytest

from danet.runtime.cache import cached


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-1],
        lambda data: data[:-8] + bytes(8),
        lambda data: data.replace(b"F32", b"I32"),
    ],
    ids=["cut short", "zeroed", "another type"],
)
def test_damaged_arrays_are_prepared_anew(tmp_path, monkeypatch, damage):
    monkeypatch.setenv("DANET_CACHE", str(tmp_path))
    arrays, calls = {"points": np.ones((9, 3), np.float32), "none": np.zeros((0, 3))}, []

    def fetch():
        found = cached([], "settings", lambda: calls.append(1) or arrays)
        np.testing.assert_equal(found, arrays)
        return len(calls)

    assert (fetch(), fetch()) == (1, 1)
    (file,) = tmp_path.rglob("*.safetensors")
    file.write_bytes(damage(file.read_bytes()))
    assert (fetch(), fetch()) == (2, 2)
