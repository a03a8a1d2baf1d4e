from functools import partial

import pytest
import torch
from torch.testing import assert_close

from danet.errors import DanetError
from danet.kernels import chunked, reference
from danet.nn import IAM, DAConv, daconv, point_layers

LAYERS = [partial(DAConv, 5, 7, 8), partial(IAM, 5, 8)]


@pytest.fixture
def cloud():
    torch.manual_seed(0)
    return torch.rand(3, 70, 3), torch.randn(3, 70, 5)


def test_daconv_is_its_equation_with_neighbours_and_density_found_by_brute_force(cloud):
    (xyz, *_), (features, *_) = cloud
    layer = DAConv(5, 7, 8, spacing=0.2)
    distances, neighbours = torch.cdist(xyz.double(), xyz.double()).topk(8, largest=False)
    density = ((distances / 0.2).square().mul(-0.5).exp().sum(dim=1) / 4).log().float()
    edges, own = reference.edges(xyz, density, neighbours, 0.2), layer.layer
    weights = reference.edge_weights(edges, own.weigh_first, own.weigh_second)
    expected = reference.convolve(features, own.kernel, weights, neighbours)
    assert_close(layer(xyz, features), expected, rtol=1e-4, atol=1e-4)
    assert_close(layer(xyz, features[neighbours]), expected, rtol=1e-4, atol=1e-4)
    attention = IAM(5, 8, pool=False)
    assert_close(attention(xyz, features), attention.layer(features[neighbours], (70,))[0])


@pytest.mark.parametrize("make", LAYERS)
def test_clouds_in_a_batch_do_not_meet(cloud, make):
    layer, (xyz, features) = make(), cloud
    assert_close(layer(xyz, features), torch.stack(list(map(layer, xyz, features))))
    sizes, xyz, features = [1, 5, 204], xyz.flatten(0, 1), features.flatten(0, 1)
    alone = torch.cat(list(map(layer, xyz.split(sizes), features.split(sizes))))
    assert_close(layer(xyz, features, torch.repeat_interleave(torch.tensor(sizes))), alone)


@pytest.mark.parametrize("make", LAYERS)
def test_place_scale_and_order_do_not_matter(cloud, make):
    layer, (xyz, features), order = make(), cloud, torch.randperm(70)
    moved = layer(xyz.double()[:, order] * 30 + 5e6, features[:, order])
    assert_close(moved, layer(xyz, features)[:, order], rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("autocast", [False, True])
@pytest.mark.parametrize("as_on_a_gpu", [False, True])
def test_they_learn_inside_another_network(cloud, monkeypatch, autocast, as_on_a_gpu):
    for module in (daconv, point_layers) * as_on_a_gpu:
        monkeypatch.setattr(module, "backend", lambda tensor: chunked)
    xyz, features = cloud
    lift, attend, convolve = layers = torch.nn.Linear(5, 6), IAM(6, pool=False), DAConv(6, 1)
    parameters = [each for layer in layers for each in layer.parameters()]
    optimizer, losses = torch.optim.Adam(parameters, 0.03), []
    for _ in range(15):
        with torch.autocast("cpu", enabled=autocast):
            guess = convolve(xyz, attend(xyz, lift(features)))
        losses.append((guess.float() - xyz[..., 2:]).square().mean())
        optimizer.zero_grad()
        losses[-1].backward()
        optimizer.step()
    assert guess.dtype == (torch.bfloat16 if autocast else torch.float32)
    assert all(each.grad.any() for each in parameters)
    assert losses[-1] < losses[0] / 2


@pytest.mark.parametrize("make", LAYERS)
def test_wrong_input_is_named(cloud, make):
    layer, (xyz, features) = make(), cloud
    for arguments, cause in [
        ((xyz.mT, features), r"positions must have the shape"),
        ((xyz[:, :0], features[:, :0]), r"positions must have the shape"),
        ((xyz, features.mT), r"shape \(3, 70, 5\), not \(3, 5, 70\)"),
        ((xyz[0], features[0], -torch.arange(70)), "rising order"),
        ((xyz * torch.nan, features), "finite"),
    ]:
        with pytest.raises(DanetError, match=cause):
            layer(*arguments)
