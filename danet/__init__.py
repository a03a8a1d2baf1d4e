"""DANet for scanned rooms. Names load on first use, so `import danet` is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from danet.analysis.comparison import Comparison as Comparison
    from danet.analysis.comparison import compare as compare
    from danet.analysis.density_test import density_test as density_test
    from danet.analysis.evaluation import Evaluation as Evaluation
    from danet.analysis.evaluation import evaluate as evaluate
    from danet.analysis.folder_comparison import compare_folder as compare_folder
    from danet.data.classes import ClassList as ClassList
    from danet.data.fields import Field as Field
    from danet.data.scan import Scan as Scan
    from danet.errors import DanetError as DanetError
    from danet.errors import OutOfMemoryError as OutOfMemoryError
    from danet.geometry.density import density as density
    from danet.geometry.orientation import Orientation as Orientation
    from danet.geometry.orientation import find_orientation as find_orientation
    from danet.inference import classify as classify
    from danet.inference import segment as segment
    from danet.inference import segment_parts as segment_parts
    from danet.inference import warm_up as warm_up
    from danet.io import read_class_list as read_class_list
    from danet.io import read_scan as read_scan
    from danet.io import write_scan as write_scan
    from danet.models.checkpoint import Checkpoint as Checkpoint
    from danet.models.checkpoint import load_checkpoint as load_checkpoint
    from danet.models.model import Model as Model
    from danet.models.options import Options as Options
    from danet.models.predictions import load_predictions as load_predictions
    from danet.models.result import Result as Result
    from danet.progress import Cancelled as Cancelled
    from danet.simulator import simulate_room as simulate_room
    from danet.simulator import true_plan as true_plan
    from danet.training.train import train as train
    from danet.training.watch import Watch as Watch

_NAMES = {
    "danet.analysis.comparison": ["Comparison", "compare"],
    "danet.analysis.density_test": ["density_test"],
    "danet.analysis.evaluation": ["Evaluation", "evaluate"],
    "danet.analysis.folder_comparison": ["compare_folder"],
    "danet.data.classes": ["ClassList"],
    "danet.data.fields": ["Field"],
    "danet.data.scan": ["Scan"],
    "danet.errors": ["DanetError", "OutOfMemoryError"],
    "danet.geometry.density": ["density"],
    "danet.geometry.orientation": ["Orientation", "find_orientation"],
    "danet.inference": ["classify", "segment", "segment_parts", "warm_up"],
    "danet.io": ["read_class_list", "read_scan", "write_scan"],
    "danet.models.checkpoint": ["Checkpoint", "load_checkpoint"],
    "danet.models.model": ["Model"],
    "danet.models.options": ["Options"],
    "danet.models.predictions": ["load_predictions"],
    "danet.models.result": ["Result"],
    "danet.progress": ["Cancelled"],
    "danet.simulator": ["simulate_room", "true_plan"],
    "danet.training.train": ["train"],
    "danet.training.watch": ["Watch"],
    "danet_studio.scripting": ["render", "show"],  # `app`, as it is installed
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("danet-studio")
    name = "Result" if name == "Segmentation" else name  # as the first manual called it
    if name not in _HOMES:
        raise AttributeError(f"module 'danet' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
