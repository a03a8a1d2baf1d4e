"""scripts/setup, with made-up interpreters that install nothing."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The scripts are for Unix")

_PYTHON = """#!/bin/sh
case "$1 $2" in
  "-m venv") for venv; do :; done
    [ "$3" = --clear ] && rm -rf "$venv"
    mkdir -p "$venv/bin" && cp "$0" "$venv/bin/python";;
  "-m pip") echo "installing with {name}"; exit {status};;
  *) exec "{real}" -c "import sys; sys.version_info = (3, {minor}, 0)
$2";;
esac
"""


@pytest.fixture
def setup(tmp_path):
    """Call it to run the script with a Python 3.`minor`, whose pip ends with `status`."""
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tools := tmp_path / "tools").mkdir()  # with no apt-get among them
    for tool in ("dirname", "cmp", "cp", "rm", "mkdir", "touch"):
        (tools / tool).symlink_to(shutil.which(tool))

    def run(name, minor=12, status=0):
        python = tools / name
        python.write_text(
            _PYTHON.format(name=name, minor=minor, status=status, real=sys.executable)
        )
        python.chmod(0o755)
        command = shutil.which("bash"), tmp_path / "scripts" / "setup"
        environment = {"PATH": str(tools), "PYTHON": name}
        ended = subprocess.run(command, env=environment, capture_output=True, text=True)
        return ended.returncode, (ended.stdout + ended.stderr).strip()

    return run


def test_a_failed_environment_is_made_anew_and_a_good_one_is_kept(setup, tmp_path):
    assert setup("broken", status=1) == (1, "installing with broken")
    assert setup("good") == (0, "installing with good")
    assert setup("other") == (0, "")
    (tmp_path / "pyproject.toml").write_text("changed")
    assert setup("other") == (0, "installing with good")


def test_an_environment_whose_python_is_gone_is_made_anew(setup, tmp_path):
    setup("old")
    (tmp_path / ".venv/bin/python").unlink()
    assert setup("new") == (0, "installing with new")


@pytest.mark.parametrize(("minor", "works"), [(10, False), (11, True), (14, True), (15, False)])
def test_the_script_and_the_package_take_the_same_pythons(setup, minor, works):
    status, said = setup("python", minor)
    assert (status == 0, "needs Python 3.11" not in said) == (works, works)
    assert (f"3.{minor}" in SpecifierSet(PROJECT["requires-python"])) == works


def test_a_numba_that_our_kernels_have_not_met_is_not_installed():
    import numba

    (bounds,) = (
        r.specifier for r in map(Requirement, PROJECT["dependencies"]) if r.name == "numba"
    )
    major, minor = numba.version_info.short
    assert numba.__version__ in bounds
    assert f"{major}.{minor + 10}" not in bounds
