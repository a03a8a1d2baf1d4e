"""SuperSplat's compressed PLY, as the columns of an ordinary Gaussian splat."""

import numpy as np

from danet.errors import DanetError
from danet.io.columns import AXES, SPLAT_COLOR, SPLAT_GAIN, Columns

PACKED = "packed_position"
_CHUNK = 256  # splats that share one set of ranges


def unpack_splats(splats: Columns, chunks: Columns, harmonics: Columns) -> Columns:
    count = len(splats[PACKED])
    needed = [f"packed_{name}" for name in ("rotation", "scale", "color")]
    if len(chunks.get("min_x", ())) * _CHUNK < count or not splats.keys() >= set(needed):
        raise DanetError("its compressed splats lack some of their parts")
    chunk = np.arange(count) // _CHUNK

    def within(name: str, share: np.ndarray) -> np.ndarray:
        low, high = chunks[f"min_{name}"][chunk], chunks[f"max_{name}"][chunk]
        return low + share * (high - low)

    places, sizes = (_shares(splats[name], (11, 10, 11)) for name in (PACKED, "packed_scale"))
    *color, alpha = _shares(splats["packed_color"], (8, 8, 8, 8))
    if "min_r" in chunks:  # since its second version
        color = list(map(within, "rgb", color))
    alpha = alpha.clip(1e-4, 1 - 1e-4)
    columns = dict(zip(AXES, map(within, AXES, places), strict=True))
    columns |= {name: (c - 0.5) / SPLAT_GAIN for name, c in zip(SPLAT_COLOR, color, strict=True)}
    columns |= {k: (v.astype(np.float32) + 0.5) / 32 - 4 for k, v in harmonics.items()}
    columns["opacity"] = np.log(alpha / (1 - alpha))
    columns |= {f"scale_{i}": within(f"scale_{AXES[i]}", size) for i, size in enumerate(sizes)}
    return columns | _rotation(splats["packed_rotation"])


def _shares(packed: np.ndarray, widths: tuple[int, ...]) -> list[np.ndarray]:
    """Groups of bits, the highest first, each from 0 to 1."""
    packed = packed.astype(np.uint32)
    return [
        (packed >> sum(widths[i + 1 :]) & 2**bits - 1).astype(np.float32) / (2**bits - 1)
        for i, bits in enumerate(widths)
    ]


def _rotation(packed: np.ndarray) -> Columns:
    """Two bits say which term of the quaternion is the largest, and thirty hold the others."""
    small = (np.stack(_shares(packed, (10, 10, 10)), axis=1) - 0.5) * np.float32(2**0.5)
    largest = np.arange(4) == (packed.astype(np.uint32) >> 30)[:, None]
    terms = np.empty(largest.shape, np.float32)
    terms[largest] = np.sqrt((1 - np.square(small).sum(axis=1)).clip(0))
    terms[~largest] = small.ravel()
    return {f"rot_{i}": term for i, term in enumerate(terms.T)}
