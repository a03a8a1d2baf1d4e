"""Bad files, cancelled jobs, full disks and kills."""

import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from pypcd4 import Encoding, PointCloud

from danet.data.scan import Scan
from danet.errors import FileError, ScanError
from danet.io import FORMATS, columns, read_scan, write_scan
from danet.progress import Cancelled

SUFFIXES = [format.suffixes[0] for format in FORMATS]
WRITABLE = [format.suffixes[0] for format in FORMATS if format.writable]
MESH = "3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def large():
    rng = np.random.default_rng(0)
    return Scan.from_points(rng.random((100_000, 3)), labels=rng.integers(0, 13, 100_000))


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".jpg"])
def test_missing_empty_and_foreign_files(tmp_path, refusal, suffix):
    with pytest.raises(ScanError, match="no such file"):
        read_scan(tmp_path / f"a{suffix}")
    assert "empty" in refusal(f"a{suffix}", b"")
    foreign = refusal(f"a{suffix}", b"\x89PNG\r\n" + np.random.default_rng(0).bytes(5000))
    assert foreign.startswith(("it is not", "it has no rows"))


@pytest.mark.parametrize("suffix", [*WRITABLE, ".pcd", ".off"])
def test_cut_off_or_altered_files_open_or_are_refused(tmp_path, cloud, opened, refusal, suffix):
    path = tmp_path / f"whole{suffix}"
    if suffix == ".pcd":
        PointCloud.from_xyz_points(cloud.positions.round()).save(path, Encoding.BINARY_COMPRESSED)
    elif suffix == ".off":
        path.write_text("OFF\n" + MESH)
    else:
        write_scan(Scan.from_points(cloud.xyz, cloud.colors, faces=[[0, 1, 2], [3, 4, 5]]), path)
    content, rng = np.fromfile(path, np.uint8), np.random.default_rng(0)
    if suffix != ".csv":  # which has no count, so that a cut between rows cannot be seen
        for length in rng.integers(0, len(content) - 20, 30):
            refusal(f"cut{suffix}", content[:length].tobytes())
    refused = 0
    for _ in range(150):
        altered = content.copy()
        altered[rng.integers(0, min(len(content), rng.choice([400, 10**6])), 3)] = rng.integers(
            0, 256, 3
        )
        try:
            assert np.isfinite(opened(f"altered{suffix}", altered.tobytes()).positions).all()
        except ScanError:
            refused += 1
    assert refused or suffix == ".csv"


@pytest.mark.parametrize("suffix", [*WRITABLE, ""])
def test_progress_is_real_and_cancels_without_harm(tmp_path, cloud, large, suffix, monkeypatch):
    def cancel_midway(done, step):
        if 0.2 < done < 0.9:
            raise Cancelled

    monkeypatch.setattr(columns, "CHUNK", 10_000)
    path, reports, threads = tmp_path / f"a{suffix}", [], threading.active_count()
    write_scan(large, path)
    before = contents(tmp_path)
    assert len(read_scan(path, lambda done, step: reports.append(done))) == len(large)
    assert reports == sorted(reports)
    assert reports[-1] == 1
    with pytest.raises(Cancelled):
        read_scan(path, cancel_midway)
    with pytest.raises(Cancelled):
        write_scan(large, path, progress=cancel_midway)
    assert contents(tmp_path) == before
    assert threading.active_count() == threads


@pytest.mark.parametrize("suffix", [*WRITABLE, ""])
def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, cloud, large, suffix):
    resource = pytest.importorskip("resource")
    write_scan(cloud, tmp_path / f"a{suffix}")
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, limits[1]))
    try:
        with pytest.raises(FileError, match="cannot be written"):
            write_scan(large, tmp_path / f"a{suffix}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_kill_leaves_the_old_file_and_the_next_save_tidies_up(tmp_path, cloud, pytestconfig):
    path = tmp_path / "a.ply"
    write_scan(cloud, path)
    path.chmod(0o600)
    before = contents(tmp_path)
    script = """if True:
        import os, sys, numpy, danet.io
        scan = danet.Scan.from_points(numpy.ones((600_000, 3)))
        danet.io.write_scan(scan, sys.argv[1], (), lambda done, _: done and os.kill(os.getpid(), 9))
    """
    killed = subprocess.run([sys.executable, "-c", script, path], cwd=pytestconfig.rootpath)
    assert killed.returncode == -signal.SIGKILL
    assert path.read_bytes() == before[path]
    write_scan(cloud, path)
    assert contents(tmp_path) == before
    assert path.stat().st_mode & 0o777 == 0o600
