import numpy as np
import pytest
import torch

from danet.data.architecture import Architecture, Preprocessing, Stage
from danet.geometry.pyramid import stack
from danet.kernels import reference
from danet.models.room_inputs import INPUTS, prepare, thin
from danet.nn.daconv import DAConv
from danet.nn.graph import Graph
from danet.nn.iam import IAM
from danet.nn.layers import Encoder
from danet.nn.segmenter import Segmenter

SMALL = {"stem": Stage(width=16, depth=1), "stages": (Stage(width=24, depth=1),) * 2}
PREPROCESSING = Preprocessing(spacings=(0.04, 0.1, 0.3))


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def sample(seed, count):
    rng = np.random.default_rng(seed)
    points = rng.random((count, 3), np.float32)
    colors = rng.integers(256, size=(count, 3), dtype=np.uint8)
    return prepare(thin(points, colors, PREPROCESSING)[0], PREPROCESSING)


def logits(network, samples):
    inputs = torch.from_numpy(np.concatenate([each.inputs for each in samples]))
    return network(inputs, Graph(stack([each.pyramid for each in samples]), torch.device("cpu")))


def test_efficient_daconv_equals_the_naive_form():
    layer = DAConv(5, 7, basis=4, use_density=True)
    features, edges = torch.randn(20, 5), torch.randn(6, 48)
    neighbours = torch.randint(20, (8, 6), dtype=torch.int32)
    naive = torch.empty(8, 6, 7)
    for i, k in np.ndindex(8, 6):
        w = reference.edge_weights(edges[:, [6 * i + k]], layer.weigh_first, layer.weigh_second)
        matrix = (layer.kernel * w).sum(dim=1)  # C_in × C_out, for this one neighbour
        naive[i, k] = features[neighbours[i, k]] @ matrix
    torch.testing.assert_close(layer(features, neighbours, edges), naive.amax(dim=1))


@pytest.mark.parametrize("gain", [1, 8])
def test_iam_equals_a_loop_by_loop_version(gain):
    iam, grouped, sizes = IAM(8, reduction=2, gain=gain), torch.randn(7, 4, 8), (3, 4)
    result, attention = iam(grouped, sizes)
    for number, members in enumerate([range(3), range(3, 7)]):
        for i in members:
            a_group = iam.group(iam.shared(sum(grouped[i, k] for k in range(4)) / 4))
            torch.testing.assert_close(attention.group[i], a_group)
            for k in range(4):
                a_local = iam.local(iam.shared(sum(grouped[n, k] for n in members) / len(members)))
                torch.testing.assert_close(attention.local[number, k], a_local)
                expected = grouped[i, k] + gain * grouped[i, k] * a_group * a_local
                torch.testing.assert_close(result[i, k], expected)


def test_held_gates_are_each_channels_mean():
    iam, grouped = IAM(8, reduction=2), torch.randn(7, 4, 8)
    free, (result, held) = iam(grouped, (7,))[1], iam(grouped, (7,), hold=True)
    gain = 1 + free.group.mean(dim=0) * free.local[0].mean(dim=0)
    torch.testing.assert_close(result, grouped * gain)
    torch.testing.assert_close(held.group, free.group.mean(dim=0).expand(7, 8))


@pytest.mark.parametrize("bypass", [True, False])
def test_without_a_bypass_all_that_goes_down_passes_iam(bypass):
    encoder = Encoder(16, Stage(width=24, depth=0), Architecture(bypass=bypass)).eval()
    encoder.iam.register_forward_hook(lambda _, given, gave: (0 * gave[0], gave[1]))
    one = sample(0, 300)
    graph = Graph(one.pyramid, torch.device("cpu"))
    first, second = (encoder(torch.randn(len(one.inputs), 16), graph, 1, None) for _ in range(2))
    assert torch.equal(first, second) != bypass


def test_a_samples_result_does_not_depend_on_its_batch():
    network = Segmenter(INPUTS, 5, Architecture(**SMALL)).eval()
    samples = [sample(0, 700), sample(1, 3), sample(2, 200)]
    alone = torch.cat([logits(network, [each]) for each in samples])
    torch.testing.assert_close(logits(network, samples), alone, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("settings", [{}, {"bypass": False, "expansion": 2, "pool_basis": 2}])
def test_the_whole_network_equals_its_plain_pytorch_form(monkeypatch, settings):
    network = Segmenter(INPUTS, 5, Architecture(**SMALL, **settings))
    samples = [sample(0, 500), sample(1, 90)]

    def outcome():
        scores = logits(network, samples)
        return scores, torch.autograd.grad(scores.square().mean(), list(network.parameters()))

    fused = outcome()
    monkeypatch.setattr("danet.kernels.cpu", reference)
    torch.testing.assert_close(fused, outcome(), rtol=1e-2, atol=1e-4)
    assert all(gradient.any() for gradient in fused[1])


@pytest.mark.parametrize("use_density", [True, False])
def test_density_matters_only_when_switched_on(use_density):
    network = Segmenter(INPUTS, 5, Architecture(**SMALL, use_density=use_density)).eval()
    one = sample(0, 300)
    before = logits(network, [one])
    for level in one.pyramid.levels:
        level.density[:] += 1
    assert torch.equal(before, logits(network, [one])) != use_density


def test_iam_and_r_are_switches():
    def gates(**settings):
        network = Segmenter(INPUTS, 5, Architecture(**SMALL, **settings))
        return [m.shared[0].out_features for m in network.modules() if isinstance(m, IAM)]

    assert (gates(reduction=2), gates(reduction=4), gates(use_iam=False)) == ([4, 6], [2, 3], [])
