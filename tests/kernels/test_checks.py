import pytest
import torch

from danet.errors import DanetError
from danet.kernels import cpu, reference
from danet.nn.daconv import DAConv


@pytest.fixture
def given():
    torch.manual_seed(0)
    neighbours = torch.randint(20, (8, 6), dtype=torch.int32)
    return {"features": torch.randn(20, 5), "neighbours": neighbours, "edges": torch.randn(6, 48)}


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("edges", lambda edges: edges[:, :16], "have 48 edges, not 16"),
        ("edges", lambda edges: edges.repeat(1, 2), "have 48 edges, not 96"),
        ("edges", lambda edges: edges.T, "edges"),
        ("edges", lambda edges: edges[:4], "must have 6 rows, not 4"),
        ("edges", lambda edges: edges.repeat(2, 1), "must have 6 rows, not 12"),
        ("edges", lambda edges: edges.view(6, 8, 6), "edges must have the shape"),
        ("edges", lambda edges: edges.bfloat16(), "edges must be torch.float32"),
        ("edges", lambda edges: edges.double(), "edges must be torch.float32"),
        ("neighbours", lambda rows: rows.clamp(min=20), "from 0 to 19, not 20 to 20"),
        ("neighbours", lambda rows: rows.clamp(max=-1), "from 0 to 19, not -1 to -1"),
        ("neighbours", lambda rows: rows.long() + (1 << 32), "from 0 to 19"),
        ("neighbours", lambda rows: rows.float(), "neighbours must be torch.int32"),
        ("neighbours", lambda rows: rows.flatten(), "neighbours must have the shape"),
        ("neighbours", lambda rows: rows[:, :0], "neighbours must have the shape"),
        ("neighbours", lambda rows: rows.repeat(1, 50), "up to 256 neighbours"),
        ("neighbours", lambda rows: rows.to("meta"), "must be on cpu"),
        ("features", lambda features: features[None], "features must have the shape"),
        ("features", lambda features: features[:, :4], "features must have the shape"),
        ("features", lambda features: features[:3], "from 0 to 2"),
    ],
)
def test_daconv_refuses_what_does_not_fit(given, name, spoil, cause):
    given[name] = spoil(given[name])
    with pytest.raises(DanetError, match=cause):
        DAConv(5, 7, basis=4, use_density=True)(**given)


@pytest.mark.parametrize("weights", [torch.ones(3, 48), torch.ones(4, 48).bfloat16()])
def test_daconv_refuses_other_weights(given, weights):
    with pytest.raises(DanetError, match="weights must"):
        DAConv(5, 7, 4, True).convolve(given["features"], given["neighbours"], weights)


def test_spare_rows_are_no_neighbours(given):
    given["neighbours"][0, 0] = 20
    with torch.autocast("cpu", torch.bfloat16), pytest.raises(DanetError, match="from 0 to 19"):
        DAConv(5, 7, 4, True)(**given)


def test_any_count_of_edges_and_any_memory_layout_are_right():
    torch.manual_seed(0)
    layer, features, edges = DAConv(5, 7, 4, True), torch.randn(20, 5), torch.randn(21, 6).T
    neighbours = torch.randint(20, (3, 7)).T
    results = []
    for form in (cpu, reference):
        weights = form.edge_weights(edges, layer.weigh_first, layer.weigh_second)
        pooled = form.convolve(features, layer.kernel, weights.T.contiguous().T, neighbours)
        results.append([pooled, *torch.autograd.grad(pooled.sum(), list(layer.parameters()))])
    torch.testing.assert_close(*results, rtol=1e-4, atol=1e-4)


ROWS = torch.zeros(4, 2, dtype=torch.int32)


@pytest.mark.parametrize(
    "call",
    [
        lambda: cpu.edges(torch.ones(5, 2), torch.ones(5), ROWS, 0.1),
        lambda: cpu.edges(torch.ones(5, 3), torch.ones(4), ROWS, 0.1),
        lambda: cpu.edges(torch.ones(5, 3), torch.ones(5), ROWS + 5, 0.1),
        lambda: cpu.edges(torch.ones(5, 3), torch.ones(5), ROWS, float("nan")),
        lambda: cpu.edge_weights(torch.ones(6, 16), torch.ones(16, 7), torch.ones(4, 16)),
        lambda: cpu.gather(torch.ones(5, 16), ROWS + 5),
        lambda: cpu.blend(torch.ones(5, 16), ROWS, torch.ones(4, 1)),
        lambda: cpu.blend(torch.ones(5, 16).int(), ROWS, torch.ones(4, 2)),
    ],
)
def test_the_other_steps_refuse_too(call):
    with pytest.raises(DanetError):
        call()
