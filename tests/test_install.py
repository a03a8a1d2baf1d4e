import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import danet

ROOT = Path(__file__).parent.parent
SOURCES = {"danet": "danet", "app": "danet_studio", "resources": "danet/shipped"}
_START_AND_SEGMENT = """
import json, sys, tempfile, threading
from pathlib import Path
import danet
from danet.runtime.resources import SAMPLE_ROOM
from danet_studio.shell.application import open_window
from numba.core import event
from PySide6.QtCore import QEventLoop, QSettings
from PySide6.QtWidgets import QApplication

try:
    tempfile.TemporaryFile(dir=Path(danet.__file__).parent)
    sys.exit("The installation can be written to")
except PermissionError:
    pass

compiled_in = set()

class Listener(event.Listener):
    def on_start(self, _):
        compiled_in.add(threading.current_thread().name)
    on_end = on_start

def finish():
    while not studio.jobs.idle:
        QApplication.processEvents(QEventLoop.WaitForMoreEvents)
    print(json.dumps(sorted(compiled_in)))
    compiled_in.clear()

event.register("numba:compile", Listener())
QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, ".")
window = open_window([SAMPLE_ROOM])
studio = window.studio
finish()
studio.segment()
studio.set_pane(field="density")
finish()
assert studio.field("prediction") and studio.field("density")
window.close()
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The built wheel, unpacked away from the checkout and made read-only."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for folder in SOURCES:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__py*"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(build, cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
    modes = {path: path.stat().st_mode for path in (site, *site.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    yield site
    for path, mode in modes.items():
        path.chmod(mode)


@pytest.fixture(scope="module")
def run_installed(installed, tmp_path_factory):
    """Call it with Python code to run that as a user with an empty cache folder."""
    cache = tmp_path_factory.mktemp("cache")
    environment = os.environ | {"PYTHONPATH": str(installed), "XDG_CACHE_HOME": str(cache)}
    environment.pop("NUMBA_CACHE_DIR", None)
    is_root = sys.platform == "linux" and os.geteuid() == 0
    unprivileged = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if is_root else []

    def run(code, folder):
        command = [*unprivileged, sys.executable, "-c", code]
        return subprocess.check_output(command, cwd=folder, env=environment, text=True, timeout=600)

    return run


def test_the_wheel_holds_everything_under_names_of_ours(installed):
    assert {p.name for p in installed.iterdir() if p.suffix != ".dist-info"} == {
        "danet",
        "danet_studio",
    }
    missing = [
        file
        for folder, home in SOURCES.items()
        for file in (ROOT / folder).rglob("*.*")
        if "__pycache__" not in file.parts
        and not (installed / home / file.relative_to(ROOT / folder)).exists()
    ]
    assert missing == []


@pytest.mark.skipif(sys.platform != "linux", reason="It sets the user's cache folder as on Linux")
def test_kernels_compile_behind_the_first_window_and_never_again(run_installed, tmp_path):
    def threads_that_compile():
        return list(map(json.loads, run_installed(_START_AND_SEGMENT, tmp_path).splitlines()))

    while_starting, while_segmenting = threads_that_compile()
    assert "job load network" in while_starting
    assert "MainThread" not in while_starting
    assert while_segmenting == []
    assert threads_that_compile() == [[], []]


def test_the_installed_program_segments_its_sample_room(installed, run_installed, tmp_path):
    program = (
        "import danet, danet_studio.launch as launch;"
        "from danet.runtime.resources import SAMPLE_ROOM;"
        "print(danet.__file__, launch.__file__, SAMPLE_ROOM, sep='\\n');"
        "raise SystemExit(launch.main(['segment', str(SAMPLE_ROOM), '-o', 'out.ply']))"
    )
    printed = run_installed(program, tmp_path)
    assert all(Path(line).is_relative_to(installed) for line in printed.splitlines()[:3])
    result = danet.read_scan(tmp_path / "out.ply")
    assert (result.fields["prediction"] == result.labels).mean() > 0.85
