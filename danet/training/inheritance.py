"""A child's first weights: its parent's, and a start for the classes that are new."""

import numpy as np
import torch
from torch import Tensor, nn

from danet.data.classes import UNLABELLED
from danet.models.card import Card
from danet.models.checkpoint import Checkpoint
from danet.models.networks import Network
from danet.nn.graph import Graph
from danet.training.loop import Batches

_LOOKS = 3  # batches
_RIDGE = 0.02


def inherit(network: Network, card: Card, parent: Checkpoint) -> None:
    """Take the parent's weights. Its scores go to the classes of the same name."""
    weights = parent.network.state_dict()
    rows = torch.tensor(card.classes.translate(np.arange(len(card.classes)), parent.classes)).long()
    for name, fresh in network.scores.state_dict().items():
        fresh[rows >= 0] = weights[f"scores.{name}"][rows[rows >= 0]]
        weights[f"scores.{name}"] = fresh
    network.load_state_dict(weights)


@torch.no_grad()
def start_new_classes(network: Network, known: int, batches: Batches) -> None:
    """Split each class after the `known` ones off the class that its points are taken for.

    Fitting its scores to the last features does at once what would take hundreds of steps.
    """
    weight, bias = network.scores.weight, network.scores.bias
    if len(bias) == known:
        return
    seen: list[Tensor] = []
    rng, labelled = np.random.default_rng(0), []
    with network.scores.register_forward_pre_hook(lambda _, given: seen.append(given[0])):
        for _ in range(_LOOKS):
            batch = batches(rng)
            network.eval()(torch.from_numpy(batch.inputs), Graph(batch.pyramid, bias.device))
            labelled.append(torch.from_numpy(batch.labels))
    features, labels = torch.cat(seen), torch.cat(labelled)
    logits = network.scores(features)[:, :known]
    taken_for, rivals = logits.argmax(dim=1), logits.logsumexp(dim=1)
    features = nn.functional.pad(features, (0, 1), value=1)
    for new in range(known, len(bias)):
        if (own := labels == new).any():
            old = taken_for[own].mode().values
            used = (labels > UNLABELLED) | (taken_for != old)  # the rest may well be of the class
            start = torch.cat([weight[old], bias[old, None]])
            row = _logistic_fit(features[used], rivals[used], own[used].float(), start)
            weight[new], bias[new] = row[:-1], row[-1]


@torch.enable_grad()
def _logistic_fit(features: Tensor, rivals: Tensor, truth: Tensor, start: Tensor) -> Tensor:
    """The row near `start` whose scores beat the `rivals` where `truth` is 1."""
    row = start.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([row], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        misfit = nn.functional.binary_cross_entropy_with_logits(features @ row - rivals, truth)
        total = misfit / truth.mean() + _RIDGE * (row - start).square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return row.detach()
