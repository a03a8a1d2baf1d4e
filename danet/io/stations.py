"""What files of a laser scanner's stations share: misses, and colour that only some points have."""

import numpy as np

from danet.io.columns import RGB, Columns

HAS_COLOR = "has_color"
MISSES = "at the scanner's own place, which are beams that hit nothing"


def fill_colors(columns: Columns, colored: np.ndarray, real: np.ndarray) -> list[str]:
    """Give the `real` points that are not `colored` the others' median, and return a note.

    Black would look like data, to the eye and to the network.
    """
    known, unknown = colored & real, ~colored & real
    if not known.any():
        for name in RGB:
            columns.pop(name, None)
    if not known.any() or not unknown.any():
        return []
    for name in RGB:
        columns[name][unknown] = np.median(columns[name][known])
    columns[HAS_COLOR] = colored
    count = np.count_nonzero(unknown)
    return [
        f"{count:,} points have no colour and get the others' median; “{HAS_COLOR}” is 0 there."
    ]
