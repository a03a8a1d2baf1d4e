"""A child's first weights: its parent's, and a start for the classes that are new."""

import numpy as np
import torch

from danet.card import Card
from danet.checkpoint import Checkpoint, Network


def inherit(network: Network, card: Card, parent: Checkpoint) -> None:
    """Take the parent's weights. Its scores go to the classes of the same name."""
    weights = parent.network.state_dict()
    rows = torch.tensor(card.classes.translate(np.arange(len(card.classes)), parent.classes)).long()
    for name, fresh in network.scores.state_dict().items():
        fresh[rows >= 0] = weights[f"scores.{name}"][rows[rows >= 0]]
        weights[f"scores.{name}"] = fresh
    network.load_state_dict(weights)
