import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere pools do not fork")

_POOL = """
import multiprocessing, tempfile, threading, time
import danet
from danet.io import write_scan
from danet.runtime.resources import SAMPLE_ROOM
from numba.core.compiler_lock import global_compiler_lock

def product(_):
    import torch
    return float((torch.ones(500, 500) @ torch.ones(500, 500)).exp2().isinf().sum())

def crowding(_):
    return float(danet.density(room.positions, 0.05).max())

def labels(_):
    return danet.segment(room, checkpoint, device="cpu").prediction

def compressed(_):
    with tempfile.TemporaryDirectory() as folder:
        write_scan(room, f"{folder}/room.laz")
        return len(danet.read_scan(f"{folder}/room.laz"))

def in_a_pool(work):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply_async(work, [0]).get(200)

def compile_slowly():
    with global_compiler_lock:
        compiling.set()
        time.sleep(0.3)

room, checkpoint = danet.read_scan(SAMPLE_ROOM), danet.load_checkpoint("s3dis")
assert product(0) == in_a_pool(product)
assert compressed(0) == in_a_pool(compressed)
expected = labels(0)
assert (in_a_pool(labels) == expected).mean() > 0.999
compiling = threading.Event()
threading.Thread(target=compile_slowly).start()
compiling.wait()
assert in_a_pool(crowding) == crowding(0)
"""


def test_a_forked_pool_works_after_the_parent_has():
    threads = dict.fromkeys(("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"), "2")
    ended = subprocess.run(
        [sys.executable, "-c", _POOL], env=os.environ | threads, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
