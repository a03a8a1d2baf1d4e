import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import danet
from danet.errors import OutOfMemoryError
from danet.models import device_choice
from danet.nn.daconv import DAConv
from danet.runtime import devices
from danet.runtime.devices import available_devices
from danet.runtime.resources import SAMPLE_ROOM
from danet.training.recipe import read_recipe

GPUS = [device for device in available_devices() if device != "cpu"]
pytestmark = pytest.mark.skipif(not GPUS, reason="there is no GPU")


def test_labels_equal_the_cpus():
    room, checkpoint = danet.read_scan(SAMPLE_ROOM), danet.load_checkpoint("s3dis")
    on_gpu = danet.segment(room, checkpoint)
    assert torch.device(on_gpu.device) == torch.device(GPUS[0])
    on_cpu = danet.segment(room, checkpoint, device="cpu")
    assert (on_gpu.prediction == on_cpu.prediction).mean() >= 0.999


@pytest.fixture(params=[True, False], ids=["as it is", "without Triton"])
def either_form(request, monkeypatch):
    if not request.param:
        monkeypatch.setattr(devices, "_suits_triton", lambda device: False)


def test_the_gpu_passes_its_trial_at_the_first_attempt(either_form, monkeypatch):
    monkeypatch.setattr(device_choice, "_faults", {})
    assert (device_choice.fault_of(torch.device(GPUS[0])), devices._triton_failed) == (None, set())


def test_jobs_at_once_get_what_each_would_alone(either_form):
    room = danet.read_scan(SAMPLE_ROOM)
    expected = danet.segment(room, "s3dis", device="cpu").prediction
    with ThreadPoolExecutor(3) as pool:
        for result in pool.map(danet.segment, [room] * 3, ["s3dis"] * 3):
            assert result.device != "cpu"
            assert (result.prediction == expected).mean() >= 0.998


def test_asking_for_too_much_memory_is_our_error():
    with pytest.raises(OutOfMemoryError, match="Use the CPU"), devices.using(torch.device(GPUS[0])):
        torch.empty(1 << 42, dtype=torch.uint8, device=GPUS[0])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA")
def test_a_whole_tile_trains_in_little_memory_and_never_waits_for_the_gpu(either_form):
    layer, points = DAConv(6, 32, 8, True).cuda(), 250_000
    features, edges = torch.randn(points, 6).cuda(), torch.randn(6, 16 * points).cuda()
    neighbours = torch.randint(points, (points, 16), dtype=torch.int32).cuda()
    layer(features, neighbours, edges).sum().backward()  # compiles
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    torch.cuda.set_sync_debug_mode("error")
    try:
        layer(features, neighbours, edges).sum().backward()
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert torch.cuda.max_memory_allocated() - before < 1.5 * 2**30


_OUT_OF_RANGE = """
import torch
from danet.nn.daconv import DAConv
neighbours = torch.full((8, 6), {}, dtype=torch.int32).cuda()
DAConv(5, 7, 4, True).cuda()(torch.ones(20, 5).cuda(), neighbours, torch.ones(6, 48).cuda()).cpu()
"""


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA")
@pytest.mark.parametrize("neighbour", [20, -1])
def test_a_neighbour_out_of_range_fails_as_torchs_own_indexing_does(neighbour):
    """In a process of its own, since CUDA is of no more use after it."""
    program = _OUT_OF_RANGE.format(neighbour)
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ended.returncode
    assert "assert" in ended.stderr.lower()


def test_training_lowers_the_loss(either_form, tmp_path):
    recipe = read_recipe("default").with_schedule(steps=150)
    curve = danet.train([SAMPLE_ROOM], tmp_path / "trained", recipe=recipe).card.curve
    assert curve[-1].loss < curve[0].loss * 0.7
