"""Binary rows whose lists vary in length. Each says where the next starts, so this is a loop."""

import numpy as np

from danet.errors import DanetError
from danet.io.ply_header import Element
from danet.runtime.compiled import kernel


def uneven_bounds(element: Element, data: np.ndarray) -> np.ndarray:
    """Where in the bytes `data` each row starts, and the last ends."""
    plan = [
        (
            p.length.itemsize if p.length else 0,
            bool(p.length and p.length.str[0] == ">"),
            p.dtype.itemsize,
        )
        for p in element.properties
    ]
    bounds = np.zeros(element.count + 1, np.int64)
    if not _walk(np.ascontiguousarray(data), np.array(plan, np.int64), bounds):
        raise DanetError(f"it is cut off in its {element.rows}")
    return bounds


@kernel
def _walk(data: np.ndarray, plan: np.ndarray, bounds: np.ndarray) -> bool:
    at = 0
    for row in range(1, len(bounds)):
        for i in range(len(plan)):
            counter, big_endian, size = plan[i, 0], plan[i, 1], plan[i, 2]
            if at + counter > len(data):
                return False
            values = 0 if counter else 1
            for byte in range(counter):
                values = values * 256 + data[at + (byte if big_endian else counter - 1 - byte)]
                if values > len(data):
                    return False
            at += counter + values * size
        bounds[row] = at
    return at <= len(data)
