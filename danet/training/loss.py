"""What training minimises."""

import torch
from torch import Tensor

from danet.data.classes import UNLABELLED

_SMOOTHING = 0.05
_RARITY = 0.5  # a point weighs its class's share of the batch to minus this power
_NEVER = -60.0  # the logarithm of no chance; that of zero would slow the CPU's exponential
_OFFSET_WEIGHT = 0.5
_NEAR = 0.3  # metres: an error counts against the offset's length plus this


def segmentation_loss(
    logits: Tensor, labels: Tensor, sets: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Smoothed cross-entropy plus one minus the soft mIoU, and the accuracy.

    Both terms favour small classes, which are otherwise learned last. Unlabelled points are
    left out. With `sets`, a `LabelSets.table`, a label's classes are judged together, so that
    nothing is taught about which of them it is.
    """
    # Classes first: a softmax along the short axis is several times slower.
    log_chances = logits.T.contiguous().float().log_softmax(dim=0)
    known = (labels != UNLABELLED).float()
    count, labels = known.sum().clamp(min=1), labels.clamp(min=0)
    if sets is None:
        sets = 2 * torch.eye(len(log_chances), dtype=torch.uint8, device=logits.device)
    right, labels = (sets > 0)[:, labels], sets.argmax(dim=0)[labels]
    log_hits = torch.where(right, log_chances, _NEVER).logsumexp(dim=0)
    log_chances = torch.where(right, log_hits, log_chances)
    nothing = log_chances.new_zeros(len(log_chances))
    truth = nothing.index_add(0, labels, known)

    weights = (truth / count + 0.01).pow(-_RARITY)[labels] * known
    entropies = -((1 - _SMOOTHING) * log_hits + _SMOOTHING * log_chances.mean(dim=0))
    entropy = entropies @ weights / (weights.sum() + 1e-6)

    overlap = nothing.index_add(0, labels, log_hits.exp() * known)
    union = truth + torch.where(right, 0, log_chances.exp()) @ known
    presence = (truth / 200).clamp(max=1)  # a sliver at a crop's edge says little
    soft_miou = (overlap / (union + 1e-6)) @ presence / (presence.sum() + 1e-6)
    with torch.no_grad():
        accuracy = (log_hits >= log_chances.amax(dim=0)).float() @ known / count
    return entropy + 1 - soft_miou, accuracy


def offset_loss(offsets: Tensor, true_offsets: Tensor) -> Tensor:
    """The mean error of the ways to objects' centres. Points of no object have NaN."""
    known, true_offsets = true_offsets[:, 0].isfinite(), true_offsets.nan_to_num()
    errors = (offsets - true_offsets).abs().sum(dim=1) / (true_offsets.norm(dim=1) + _NEAR)
    return _OFFSET_WEIGHT * (errors * known).sum() / known.sum().clamp(min=200)
