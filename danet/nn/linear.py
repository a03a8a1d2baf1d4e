"""The linear layer for features that have a row for each point."""

from torch import Tensor, nn

from danet.kernels.spare_rows import with_spare_rows


class Linear(nn.Linear):
    def forward(self, features: Tensor) -> Tensor:
        padded = with_spare_rows(features)
        product = super().forward(padded)
        return product if padded is features else product[: len(features)]
