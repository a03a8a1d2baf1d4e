"""What `import danet` offers."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import danet
from danet import simulator
from tests.analysis.samples import room

ROOT = Path(__file__).parents[1]


def test_every_listed_name_loads_and_the_manual_uses_no_other():
    assert all(getattr(danet, name) for name in dir(danet))
    pages = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert set(re.findall(r"\bdanet\.(\w+)\(", pages)) <= set(dir(danet))
    assert danet.Result is danet.Result


def test_the_command_line_starts_without_the_slow_imports():
    program = (
        "import sys; from danet.cli import build_cli; build_cli();"
        "print(*{'torch', 'numba', 'scipy', 'PySide6'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


def test_a_missing_extra_is_named_when_it_is_used(monkeypatch):
    monkeypatch.setattr(simulator, "find_spec", lambda name: None)
    simulate = danet.simulate_room
    with pytest.raises(danet.DanetError, match="pip install embreex shapely"):
        simulate(0)


def test_a_path_a_scan_keywords_and_options_come_to_the_same(tmp_path):
    danet.write_scan(room(), path := tmp_path / "room.ply")
    scan = danet.read_scan(path)
    expected = danet.segment(scan, "s3dis", orientation=danet.find_orientation(scan, floor=-0.5))
    assert expected.orientation.floor == -0.5
    for result in (
        danet.segment(path, "s3dis", floor=-0.5),
        danet.load_checkpoint("s3dis").predict(scan, danet.Options(floor=-0.5)),
        danet.compare(path, ["s3dis"], floor=-0.5).entries[0].result,
    ):
        np.testing.assert_array_equal(result.confidence, expected.confidence)
    with pytest.raises(TypeError, match="flor"):
        danet.segment(scan, flor=0)
    with pytest.raises(TypeError, match="not ndarray"):
        danet.segment(scan.xyz)


def test_a_model_of_one_s_own_is_scored_and_thinned():
    class Walls(danet.Model):
        def predict(self, scan, options=None, progress=None):
            return danet.Result(scan, scan.classes, np.full(len(scan), 2))

    scores = danet.evaluate(room(), Walls("walls", None)).total.scores
    assert scores.overall_accuracy == np.mean(room().labels[room().labels >= 0] == 2)
    assert danet.density_test(room(), [Walls("walls", None)]).values[0, 0] == scores.miou
