import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from app.launch import main
from app.services.workspace import save_workspace
from app.state.snapshot import Pane
from danet.models.card import read_card
from tests.app.shell.user import pixels, showing

ROOT = Path(__file__).parents[3]
_QUIT_WHILE_SEGMENTING = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings
from app import launch
from app.shell import window

QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, sys.argv[2])

class Impatient(window.MainWindow):
    def _show_room(self):
        super()._show_room()
        if self.sidebar.isVisible():
            print(self.windowTitle(), flush=True)
            self.menus.actions["Segment"].trigger()
            self.menus.actions["Quit"].trigger()

window.MainWindow = Impatient
sys.exit(launch.main(sys.argv[1:2]))
"""


def python(*arguments, without=()):
    environment = {name: value for name, value in os.environ.items() if name not in without}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8", timeout=300
    )


def test_the_program_opens_its_argument_and_quits_cleanly_during_a_job(room_file, tmp_path):
    ended = python("-X", "utf8", "-c", _QUIT_WHILE_SEGMENTING, room_file, tmp_path)
    assert (ended.returncode, ended.stdout.strip()) == (0, "room – DANet Studio"), ended.stderr
    assert "Traceback" not in ended.stderr
    assert "ERR" not in ended.stderr


def test_the_version_is_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert python("main.py", "--version").stdout.strip() == f"DANet Studio {project['version']}"


def test_commands_load_no_window_and_the_window_opens_without_the_heavy_libraries():
    listing = python("-X", "importtime", "main.py", "--help")
    assert "render" in listing.stdout
    assert not any(name in listing.stderr for name in ("PySide6", "vtk", "torch"))
    imports = python("-X", "importtime", "-c", "import app.shell.application").stderr
    assert "PySide6" in imports
    assert not any(f" {name}\n" in imports for name in ("pyvista", "torch", "numba", "matplotlib"))


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere there is always a display")
def test_without_a_display_the_window_says_so_and_render_works(room_file, tmp_path):
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    assert "no display" in python("main.py", without=screens).stderr
    output = tmp_path / "truth.png"
    options = ("--field", "truth", "--field", "density", "--width", 900, "--hide", "Wall")
    ended = python("main.py", "render", room_file, "-o", output, *options, without=screens)
    assert (ended.returncode, ended.stderr) == (0, "")
    picture, classes = pixels(QImage(str(output))), read_card("s3dis").classes
    assert picture.shape[1] == 900
    assert showing(picture[:, :450], classes.colors[1]) > 10_000
    assert showing(picture[:-60, 450:], classes.colors[1]) == 0
    assert showing(picture[:-60], classes.colors[2]) < 20


def test_render_draws_a_workspace_and_its_charts(viewer, tmp_path, capsys):
    viewer.studio.update(panes=(Pane("prediction", "s3dis"),), hidden_classes=frozenset({"floor"}))
    save_workspace(viewer.state, workspace := tmp_path / "work.danet")
    viewer.window.close()
    ended = python("main.py", "render", workspace, "-o", tmp_path / "a.png", "--width", 600)
    assert read_card("s3dis").terms in ended.stdout
    picture, colors = pixels(QImage(str(tmp_path / "a.png"))), viewer.state.result.classes.colors
    assert (showing(picture, colors[1]), showing(picture, colors[2]) > 5000) == (0, True)
    assert main(["render", str(workspace), "-o", str(tmp_path / "a.svg"), "--chart", "iou"]) == 0
    assert "<svg" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o taken.png", "--force"),
        ("-o a.svg", "saved as .png or .jpg"),
        ("-o a.png --field colour2", "no field 'colour2'"),
        ("-o a.png --field truth --hide piano", "no class 'piano'"),
        ("-o a.png --field attention --stage 9", "no stage 9"),
        ("-o a.png --field disagreement", "second checkpoint"),
        ("-o a.png --chart pie", "no chart 'pie'"),
    ],
)
def test_render_refuses_plainly(qapp, room_file, tmp_path, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(tmp_path)
    Path("taken.png").write_text("mine")
    assert main(["render", str(room_file), *options.split()]) == 1
    assert cause in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
