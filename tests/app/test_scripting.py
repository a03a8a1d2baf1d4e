import subprocess

import numpy as np
import pytest
from PySide6.QtGui import QImage

import danet
from app import scripting
from danet.data.classes import ClassList
from danet.data.fields import Field
from tests.app.shell.user import pixels, showing

XYZ = np.random.default_rng(0).uniform((0, 0, 0), (4, 3, 0.01), (4000, 3))
SIDES = ClassList(("west", "east"), ("#ff0000", "#0000ff"))
_SHOW = """
from PySide6.QtCore import QSettings, QTimer
from app.shell import application, scripted

QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, {folder!r})
run = application.run_until_closed

def run_and_report(window):
    def report():
        if window.studio.jobs.idle or window.studio.state.results:
            shown = [window.studio.field(p.field, p.checkpoint) for p in window.studio.state.panes]
            print([field.values.sum().item() for field in shown], flush=True)
            timer.stop()
            window.close()
    timer = QTimer(interval=50, timeout=report)
    timer.start()
    return run(window)

application.run_until_closed = run_and_report
raise SystemExit(scripted.main())
"""


def test_render_gives_a_picture_of_one_s_own_arrays(tmp_path):
    side = Field("side", (XYZ[:, 0] > 1).astype(int), classes=SIDES)
    picture = scripting.render(XYZ, fields={"side": side}, view="top", up="z", units="m", width=400)
    seen = pixels(QImage.fromData(picture._repr_png_()))
    assert seen.shape[1] == 400
    assert showing(seen, "#0000ff") / showing(seen, "#ff0000") == pytest.approx(3, rel=0.25)
    picture.save(tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes() == picture.png
    with pytest.raises(danet.DanetError, match="no field 'heat'"):
        scripting.render(XYZ, field="heat")


def test_show_opens_the_window_on_them_and_waits(tmp_path, monkeypatch, capfd):
    start, program = subprocess.Popen, _SHOW.format(folder=str(tmp_path))
    monkeypatch.setattr(
        subprocess, "Popen", lambda command, **how: start([command[0], "-c", program], **how)
    )
    ones = np.ones(len(XYZ), int)
    scripting.show(
        XYZ, labels=ones, classes=["a", "b"], predictions={"mine": ones}, fields={"heat": 2 * ones}
    )
    assert capfd.readouterr().out.strip() == "[4000, 8000]"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"fields": {"heat": np.zeros(5)}}, "heat.* must be 4000 numbers"),
        ({"fields": {"side": Field("side", np.full(4000, 2), classes=SIDES)}}, "from -1 to 1"),
        ({"view": "below"}, "view"),
        ({"colour": "red"}, "colour"),
    ],
)
def test_bad_arguments_are_refused_before_anything_starts(arguments, cause):
    with pytest.raises(danet.DanetError, match=cause):
        scripting.show(XYZ, **arguments)
