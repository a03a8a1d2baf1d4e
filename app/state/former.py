"""A scan's points as 0.1.0 read them, which is what its workspaces and drafts refer to.

Readers have since come to leave out withheld points, to choose other origins, and to sample a
mesh's faces in another order.
"""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from danet.data.scan import Scan
from danet.editing.corrections import Corrections
from danet.editing.stored import StoredCorrections
from danet.io import first_reading, read_scan
from danet.io.mesh import with_surface


def digest_of(origin: np.ndarray, positions: np.ndarray) -> str:
    """Of points in their order, which is what corrections belong to."""
    digest = hashlib.sha256(np.ascontiguousarray(origin).data)
    digest.update(np.ascontiguousarray(positions).data)
    return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class FormerPoints:
    digest: str
    count: int
    sources: np.ndarray  # for each of today's points, the index of the former one in its place

    @classmethod
    def of(cls, scan: Scan) -> "FormerPoints":
        """Reads the scan's file again; call it from a worker."""
        assert scan.path
        origin, positions, kept = first_reading(scan.path)
        sources = np.flatnonzero(kept)
        if len(scan) > len(sources):  # the rest are samples on a mesh's faces
            from scipy.spatial import KDTree

            mesh = replace(read_scan(scan.path), origin=origin, positions=positions)
            positions = with_surface(mesh, in_file_order=True).positions
            samples = scan.positions[len(sources) :] + (scan.origin - origin)
            sources = np.append(sources, KDTree(positions).query(samples)[1])
        return cls(digest_of(origin, positions), len(positions), sources)

    def corrections(self, stored: StoredCorrections) -> Corrections:
        """Those of the former points, on today's. Raises a ValueError if they are damaged."""
        former = stored.unpacked(self.count)
        return Corrections(former.labels[self.sources], former.vocabulary)
