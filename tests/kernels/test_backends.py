from functools import partial
from importlib import import_module
from unittest import mock

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from danet.kernels import backend, cpu, reference
from danet.kernels.spare_rows import with_spare_rows
from danet.nn.linear import Linear
from danet.runtime.devices import available_devices


@pytest.fixture(params=["numba", "chunked", "triton"])
def fused(request, monkeypatch):
    """A fused backend's functions by name, taking and giving CPU tensors.

    With no GPU, Triton's interpreter runs them.
    """
    if request.param == "numba":
        return lambda name: getattr(cpu, name)
    if request.param == "chunked":
        monkeypatch.setattr("danet.kernels.chunked.CHUNK", 5000)
        form, device = import_module("danet.kernels.chunked"), available_devices()[0]
    else:
        form = pytest.importorskip("danet.kernels.cuda")
        device = "cuda" if torch.cuda.is_available() else "cpu"
    return lambda name: lambda *tensors: getattr(form, name)(*(t.to(device) for t in tensors)).cpu()


def run(step, tensors, *constants):
    """The step's value, then the gradient of each of `tensors`."""
    leaves = [tensor.clone().requires_grad_() for tensor in tensors]
    value = step(*leaves, *constants).float()
    direction = torch.randn(value.shape, generator=torch.Generator().manual_seed(1))
    return [value, *torch.autograd.grad((value * direction).sum(), leaves)]


def convolution(centres, count, inputs, basis, outputs):
    torch.manual_seed(0)
    edges = centres * count
    tensors = [
        torch.randn(90, inputs),
        torch.randn(inputs, basis, outputs),
        torch.randn(basis, edges + -edges % 16),
    ]
    return tensors, torch.randint(90, (centres, count), dtype=torch.int32)


@pytest.mark.parametrize(
    "sizes", [(600, 16, 32, 4, 64), (33, 30, 7, 8, 21), (1, 1, 1, 4, 1), (50, 5, 6, 3, 48)]
)
def test_convolve_equals_the_reference_in_values_and_gradients(fused, sizes):
    tensors, neighbours = convolution(*sizes)
    expected = run(reference.convolve, tensors, neighbours)
    ours = run(fused("convolve"), tensors, neighbours)
    torch.testing.assert_close(ours, expected, rtol=1e-4, atol=1e-3)


def test_without_triton_neither_pass_makes_a_tensor_much_larger_than_the_features():
    sizes = []

    class Measuring(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
            result = function(*arguments, **(keywords or {}))
            sizes.append(result.numel() if isinstance(result, torch.Tensor) else 0)
            return result

    points, count, basis, width = 250_000, 16, 8, 32
    shapes = (points, 6), (6, basis, width), (16, 7), (basis, 17)
    features, kernel, *matrices = (torch.empty(s, device="meta").requires_grad_() for s in shapes)
    edges = torch.empty(6, points * count, device="meta")
    neighbours = torch.empty(points, count, dtype=torch.int32, device="meta")
    form = backend(features)
    with (
        mock.patch("torch.autocast"),
        mock.patch("torch.is_autocast_enabled", return_value=False),
        Measuring(),
    ):
        weights = form.edge_weights(edges, *matrices)
        form.convolve(features, kernel, weights, neighbours).sum().backward()
    assert max(sizes) == points * basis * width


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_threads_share_the_backward_pass_among_points_in_spatial_order(monkeypatch, threads):
    monkeypatch.setattr("danet.runtime.compiled.THREADS", threads)
    (_, *tensors), offsets = convolution(2000, 16, 8, 4, 16)
    neighbours = (torch.arange(2000)[:, None] + offsets - 45).clamp(0, 1999).int()
    tensors = [torch.randn(2000, 8), *tensors]
    ours, expected = (run(each.convolve, tensors, neighbours) for each in (cpu, reference))
    torch.testing.assert_close(ours, expected, rtol=1e-4, atol=1e-3)


def test_spare_rows_make_sizes_recur_and_change_no_result():
    layer, features = Linear(8, 5), torch.randn(700, 8)
    with torch.autocast("cpu", torch.bfloat16):
        sizes = {len(with_spare_rows(torch.ones(rows, 1))) for rows in range(20_000, 40_000, 99)}
        ours = run(layer, [features])
        expected = run(partial(torch.nn.Linear.forward, layer), [features])
    assert len(sizes) == 3
    torch.testing.assert_close(ours, expected, rtol=0.01, atol=0.01)


@pytest.mark.parametrize("form", ["cpu", "chunked"])
def test_convolve_in_bfloat16_stays_close(form):
    tensors, neighbours = convolution(300, 16, 32, 4, 32)
    with torch.autocast("cpu", torch.bfloat16):
        value, *gradients = run(
            import_module(f"danet.kernels.{form}").convolve, tensors, neighbours
        )
    exact, *exact_gradients = run(reference.convolve, tensors, neighbours)
    assert (value - exact).norm() < 0.01 * exact.norm()
    for ours, theirs in zip(gradients, exact_gradients, strict=True):
        assert (ours - theirs).norm() < 0.15 * theirs.norm()  # a near tie may pick another winner


@pytest.mark.parametrize(("rows", "basis", "count"), [(6, 4, 16_000), (4, 8, 16)])
def test_edge_weights_equal_the_reference_in_values_and_gradients(fused, rows, basis, count):
    torch.manual_seed(0)
    edges, matrices = torch.randn(rows, count), [torch.randn(16, rows + 1), torch.randn(basis, 17)]
    ours, theirs = (
        run(lambda *both, weigh=weigh: weigh(edges, *both), matrices)
        for weigh in (fused("edge_weights"), reference.edge_weights)
    )
    torch.testing.assert_close(ours, theirs, rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize("channels", [5, 32])
def test_blend_equals_the_reference_in_values_and_gradients(channels):
    torch.manual_seed(0)
    features = [torch.randn(40, channels)]
    constants = torch.randint(40, (9000, 3), dtype=torch.int32), torch.rand(9000, 3)
    expected = run(reference.blend, features, *constants)
    torch.testing.assert_close(run(cpu.blend, features, *constants), expected, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("form", [cpu, reference])
def test_edges_hold_offset_length_and_both_densities(form):
    torch.manual_seed(0)
    positions, density = torch.randn(40, 3), torch.randn(40)
    neighbours = torch.randint(40, (7, 5), dtype=torch.int32)
    edges = form.edges(positions, density, neighbours, 0.3)[:, :35].view(6, 7, 5)
    for row, (i, *others) in enumerate(neighbours.tolist()):
        for rank, j in enumerate([i, *others]):
            offset = (positions[j] - positions[i]) / 0.3
            offset /= (1 + offset @ offset / 25).sqrt()
            expected = [*offset, offset.norm() - 1.5, density[i], density[j] - density[i]]
            torch.testing.assert_close(edges[:, row, rank], torch.stack(expected))
