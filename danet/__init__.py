"""DANet for scanned rooms. Names load on first use, so `import danet` is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from danet.data.scan import Scan as Scan
    from danet.errors import DanetError as DanetError
    from danet.geometry.density import density as density
    from danet.inference import segment as segment
    from danet.io import read_scan as read_scan
    from danet.models.checkpoint import Checkpoint as Checkpoint
    from danet.models.checkpoint import load_checkpoint as load_checkpoint
    from danet.models.segmentation import Segmentation as Segmentation
    from danet.models.shapes import classify as classify
    from danet.models.shapes import segment_parts as segment_parts
    from danet.training.train import train as train

_HOMES = {
    "Checkpoint": "danet.models.checkpoint",
    "DanetError": "danet.errors",
    "Scan": "danet.data.scan",
    "Segmentation": "danet.models.segmentation",
    "classify": "danet.models.shapes",
    "density": "danet.geometry.density",
    "load_checkpoint": "danet.models.checkpoint",
    "read_scan": "danet.io",
    "segment": "danet.inference",
    "segment_parts": "danet.models.shapes",
    "train": "danet.training.train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'danet' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
