"""The segmentation network."""

from itertools import pairwise

from torch import Tensor, nn

from danet.data.architecture import Architecture
from danet.kernels.reference import SLOPE
from danet.nn.daconv import DAConv
from danet.nn.graph import Graph
from danet.nn.layers import Decoder, Encoder, Residual, StageTrace, activate, linear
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

    def forward(
        self, inputs: Tensor, graph: Graph, traces: list[StageTrace] | None
    ) -> list[Tensor]:
        level = graph.levels[0]
        pooled = self.stem(inputs, level.neighbours, level.edges)
        features = [activate(self.norm(pooled + self.own(inputs)))]
        for block in self.blocks:
            features[0] = block(features[0], level)
        for stage, encoder in enumerate(self.encoders, 1):
            features.append(encoder(features[-1], graph, stage, traces))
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
        head, width = settings.head or finest.width, settings.stages[0].width
        self.hidden = linear(finest.width, head)
        self.scores = Linear(head, classes)
        self.to_centre = None
        if settings.offsets:
            layers = linear(width, width), nn.LeakyReLU(SLOPE, True), Linear(width, 3)
            self.to_centre = nn.Sequential(*layers)

    def forward(
        self,
        inputs: Tensor,
        graph: Graph,
        traces: list[StageTrace] | None = None,
        offsets: list[Tensor] | None = None,
    ) -> Tensor:
        """Each encoder layer adds its `StageTrace` to `traces`, if given.

        A network that has them adds to `offsets` the way from each point of level 1 to its
        object's centre, in metres.
        """
        *skipped, features = self.backbone(inputs, graph, traces)
        for s in reversed(range(len(skipped))):
            if s == 0 and offsets is not None and self.to_centre is not None:
                offsets.append(self.to_centre(features).float())
            features = self.decoders[s](features, skipped[s], graph.steps[s], graph.levels[s])
        return self.scores(activate(self.hidden(features)))
