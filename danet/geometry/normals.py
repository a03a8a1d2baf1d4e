"""How the surface around each point lies."""

import numpy as np

from danet.runtime.compiled import kernel, spread

NORMAL_COLUMNS = 6


def normal_products(positions: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """I − 2C / trace C, for the covariance C of each point's neighbours: xx, yy, zz, xy, xz, yz.

    On a plane that is n nᵀ. Unlike n it has no sign to choose, and also tells edges from rods.
    """
    products = np.empty((len(neighbours), NORMAL_COLUMNS), np.float32)
    spread(_products, len(neighbours), positions, neighbours, products, grain=4096)
    return products


@kernel
def _products(
    start: int, stop: int, positions: np.ndarray, neighbours: np.ndarray, products: np.ndarray
) -> None:
    share = np.float32(1 / neighbours.shape[1])
    for i in range(start, stop):
        x0, y0, z0 = positions[i, 0], positions[i, 1], positions[i, 2]
        sx = sy = sz = xx = yy = zz = xy = xz = yz = np.float32(0)
        for rank in range(neighbours.shape[1]):
            j = np.uint32(neighbours[i, rank])
            x, y, z = positions[j, 0] - x0, positions[j, 1] - y0, positions[j, 2] - z0
            sx, sy, sz = sx + x, sy + y, sz + z
            xx, yy, zz = xx + x * x, yy + y * y, zz + z * z
            xy, xz, yz = xy + x * y, xz + x * z, yz + y * z
        xx, yy, zz = xx - share * sx * sx, yy - share * sy * sy, zz - share * sz * sz
        scale = -2 / (xx + yy + zz + 1e-12)
        products[i, 0] = 1 + scale * xx
        products[i, 1] = 1 + scale * yy
        products[i, 2] = 1 + scale * zz
        products[i, 3] = scale * (xy - share * sx * sy)
        products[i, 4] = scale * (xz - share * sx * sz)
        products[i, 5] = scale * (yz - share * sy * sz)
