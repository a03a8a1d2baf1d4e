"""The segmentation network."""

from itertools import pairwise

from torch import Tensor, nn

from danet.architecture import Architecture
from danet.nn.daconv import DAConv
from danet.nn.graph import Graph
from danet.nn.layers import Decoder, Encoder, Residual, Trace, activate, linear
from danet.nn.linear import Linear


class Backbone(nn.Module):
    """A stem DAConv on level 0, then the encoder layers. Returns every level's features."""

    def __init__(self, inputs: int, settings: Architecture) -> None:
        super().__init__()
        stem = settings.stem
        self.stem = DAConv(inputs, stem.width, stem.basis, settings.use_density)
        self.norm = nn.BatchNorm1d(stem.width)
        self.own = Linear(inputs, stem.width, bias=False)
        self.blocks = nn.ModuleList(Residual(stem, settings) for _ in range(stem.depth))
        self.encoders = nn.ModuleList(
            Encoder(fine.width, coarse, settings)
            for fine, coarse in pairwise((stem, *settings.stages))
        )

    def forward(self, inputs: Tensor, graph: Graph, traces: list[Trace] | None) -> list[Tensor]:
        level = graph.levels[0]
        pooled = self.stem(inputs, level.neighbours, level.edges)
        features = [activate(self.norm(pooled + self.own(inputs)))]
        for block in self.blocks:
            features[0] = block(features[0], level)
        for encoder, step, level in zip(self.encoders, graph.steps, graph.levels[1:], strict=True):
            features.append(encoder(features[-1], step, level, traces))
        return features


class Segmenter(nn.Module):
    """Encoders, decoders and FC: (n, inputs) on level 0 -> (n, classes) logits."""

    def __init__(self, inputs: int, classes: int, settings: Architecture) -> None:
        super().__init__()
        self.backbone = Backbone(inputs, settings)
        # The stem needs its many kernels to read bare geometry; its decoder does not.
        finest = settings.stem.model_copy(update={"basis": settings.stages[0].basis})
        self.decoders = nn.ModuleList(
            Decoder(coarse.width, fine, settings)
            for fine, coarse in pairwise((finest, *settings.stages))
        )
        self.hidden = linear(finest.width, finest.width)
        self.scores = Linear(finest.width, classes)

    def forward(self, inputs: Tensor, graph: Graph, traces: list[Trace] | None = None) -> Tensor:
        """Each encoder layer adds its `Trace` to `traces`, if given."""
        *skipped, features = self.backbone(inputs, graph, traces)
        for s in reversed(range(len(skipped))):
            features = self.decoders[s](features, skipped[s], graph.steps[s], graph.levels[s])
        return self.scores(activate(self.hidden(features)))
