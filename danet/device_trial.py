"""A small run of the whole network, which a GPU must get right before it is used."""

import numpy as np
import torch

from danet.checkpoint import Checkpoint, load_checkpoint
from danet.devices import mixed_precision, upload
from danet.errors import DanetError
from danet.geometry.backend import geometry_on
from danet.nn.graph import Graph
from danet.sample import prepare, thin

_POINTS = 3000
_TOLERANCE = 0.1  # of the scores' norm; bfloat16 alone moves them by about a hundredth


def check_against_cpu(device: torch.device) -> None:
    """Raises whatever the device does, or a DanetError if its scores are not the CPU's."""
    checkpoint = load_checkpoint()
    scores = trial_scores(checkpoint, device)
    expected = trial_scores(checkpoint, torch.device("cpu"))
    if not np.linalg.norm(scores - expected) <= _TOLERANCE * np.linalg.norm(expected):
        raise DanetError("its results differ from the CPU's")


def trial_scores(checkpoint: Checkpoint, device: torch.device) -> np.ndarray:
    """The class scores (voxels, classes) of a floor's corner between two walls."""
    random = np.random.default_rng(0)
    positions = 1.5 * random.random((_POINTS, 3), np.float32)
    positions[np.arange(_POINTS), np.arange(_POINTS) % 3] = 0
    colors = random.integers(100, 160, positions.shape, np.uint8)
    settings, geometry = checkpoint.card.preprocessing, geometry_on(device)
    sample = prepare(thin(positions, colors, settings, geometry)[0], settings, geometry)
    network = checkpoint.network_on(device)
    with torch.inference_mode(), mixed_precision(device):
        scores = network(*upload(device, sample.inputs), Graph(sample.pyramid, device))
    return scores.float().cpu().numpy()[sample.order.argsort()]
