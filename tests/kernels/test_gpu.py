import pytest
import torch

import danet
from danet.devices import available_devices
from danet.resources import SAMPLE_ROOM
from danet.training.recipe import read_recipe

GPUS = [device for device in available_devices() if device != "cpu"]
pytestmark = pytest.mark.skipif(not GPUS, reason="there is no GPU")


def test_labels_equal_the_cpus():
    room, checkpoint = danet.read_scan(SAMPLE_ROOM), danet.load_checkpoint("s3dis")
    on_gpu = danet.segment(room, checkpoint)
    assert torch.device(on_gpu.device) == torch.device(GPUS[0])
    on_cpu = danet.segment(room, checkpoint, device="cpu")
    assert (on_gpu.prediction == on_cpu.prediction).mean() >= 0.999


def test_training_lowers_the_loss(tmp_path):
    recipe = read_recipe("default").with_schedule(steps=150)
    curve = danet.train([SAMPLE_ROOM], tmp_path / "trained", recipe=recipe).card.curve
    assert curve[-1].loss < curve[0].loss * 0.7
