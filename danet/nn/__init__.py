"""DAConv and IAM as layers for any network, and our networks."""

from danet.nn.point_layers import IAM, DAConv

__all__ = ["IAM", "DAConv"]
