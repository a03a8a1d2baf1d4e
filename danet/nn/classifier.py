"""The classification network."""

import torch
from torch import Tensor, nn

from danet.data.architecture import Architecture
from danet.nn.graph import Graph
from danet.nn.layers import StageTrace, activate, linear
from danet.nn.segmenter import Backbone

_DROPOUT = 0.4


class Classifier(nn.Module):
    """Encoders, pooling over each shape, and FC: (n, inputs) on level 0 -> (shapes, classes)."""

    def __init__(self, inputs: int, classes: int, settings: Architecture) -> None:
        super().__init__()
        width = settings.stages[-1].width
        self.backbone = Backbone(inputs, settings)
        self.widen = linear(width + inputs, 2 * width)
        self.hidden = linear(4 * width, width)
        self.scores = nn.Linear(width, classes)

    def forward(
        self, inputs: Tensor, graph: Graph, traces: list[StageTrace] | None = None
    ) -> Tensor:
        features = self.backbone(inputs, graph, traces)[-1]
        for step in graph.steps:
            inputs = inputs[step.centres]
        features = activate(self.widen(torch.cat([features, inputs], dim=1))).float()
        sizes = torch.tensor(graph.levels[-1].sizes, device=features.device)
        rows = torch.repeat_interleave(sizes, output_size=len(features))[:, None]
        empty = features.new_zeros(len(sizes), features.shape[1])
        pooled = [
            empty.scatter_reduce(0, rows.expand_as(features), features, how, include_self=False)
            for how in ("amax", "mean")
        ]
        hidden = activate(self.hidden(torch.cat(pooled, dim=1)))
        return self.scores(nn.functional.dropout(hidden, _DROPOUT, self.training))
