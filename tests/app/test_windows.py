"""What differs on Windows, acted out on any system."""

import sys
import tomllib
from pathlib import Path, PureWindowsPath
from typing import Annotated

import pytest
import typer

from app import launch
from danet.cli import run


@pytest.fixture
def scans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.laz", "a.laz", "a1.ply", "a[1].ply"):
        Path(name).touch()


@pytest.mark.parametrize(
    ("system", "given", "expected"),
    [
        ("win32", "*.laz a?.ply", "a.laz b.laz a1.ply"),
        ("win32", "a[1].ply a[1].* *.e57", "a[1].ply a[1].ply *.e57"),
        ("linux", "*.laz", "*.laz"),
    ],
)
def test_commands_expand_the_wildcards_that_the_shell_left(scans, system, given, expected):
    cli, seen = typer.Typer(add_completion=False), []

    @cli.command()
    def command(paths: Annotated[list[str], typer.Argument()]):
        seen.extend(paths)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("danet.cli.sys", type("sys", (), {"platform": system, "stdout": None}))
        assert run(cli, given.split()) == 0
    assert seen == expected.split()


def test_the_window_has_a_program_of_its_own_that_needs_no_console(scans, monkeypatch):
    project = tomllib.loads(
        (Path(launch.__file__).parents[1] / "pyproject.toml").read_text("utf-8")
    )
    function = project["project"]["gui-scripts"]["danet-studio"].rpartition(":")[2]
    opened = []

    def run_window(paths):
        for stream in (sys.stdout, sys.stderr):
            with stream:
                stream.write("A library’s warning")
        opened.extend(paths)
        return 0

    monkeypatch.setattr("app.shell.application.run_window", run_window)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in ("platform", "win32"), ("stdout", None), ("stderr", None):
            patch.setattr(sys, name, value)
        patch.setattr(sys, "argv", ["danet-studio", "*.laz"])
        assert getattr(launch, function)() == 0
    assert opened == [Path("a.laz"), Path("b.laz")]


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (r"C:\scans\a.laz D:\scans\a.laz", r"C:\scans\a.laz D:\scans\a.laz"),
        (r"C:\scans\a.laz \\nas\scans\b.laz", r"C:\scans\a.laz \\nas\scans\b.laz"),
        (r"C:\scans\1\a.laz c:\Scans\2\a.laz", r"1\a.laz 2\a.laz"),
        (r"C:\a.laz", "a.laz"),
    ],
)
def test_rooms_may_lie_on_two_drives(paths, names):
    from app.panels.rooms import short_names

    assert short_names(list(map(PureWindowsPath, paths.split()))) == names.split()
