"""NumPy arrays: one row a point, and Pointcept's folders of them."""

from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from danet.data.scan import Scan, check_count
from danet.errors import DanetError
from danet.io.columns import AXES, NORMAL, RGB, Columns, Export, spans, to_scan
from danet.io.guess import name_columns
from danet.io.records import bytes_left, pack, read_records
from danet.progress import Progress, part

_REMEDY = "save it as a structured array, whose columns have names"
_MAX_COLUMNS = 1000


def read(path: Path, progress: Progress) -> Scan:
    array = _load(path, progress)
    if array.dtype.names and array.ndim == 1:
        columns = {name: array[name] for name in array.dtype.names}
        return to_scan({name: values for name, values in columns.items() if _are_numbers(values)})
    if array.ndim != 2 or not 3 <= array.shape[1] <= _MAX_COLUMNS or not _are_numbers(array[0]):
        raise DanetError(f"it holds {array.shape} of {array.dtype}, not a row of numbers a point")
    return to_scan(name_columns(list(array.T), _REMEDY))


def read_folder(folder: Path, progress: Progress) -> Scan:
    """`coord.npy`, and beside it any other array with one value or three a point."""
    known = {"coord": AXES, "color": RGB, "normal": NORMAL, "segment": ("label",)}
    paths = sorted(folder.glob("[!.]*.npy"), key=lambda path: (path.stem != "coord", path))
    columns: Columns = {}
    for i, path in enumerate(paths):
        try:
            array = _load(path, part(progress, i / len(paths), (i + 1) / len(paths)))
        except DanetError as error:
            raise DanetError(f"{path.name}: {error}") from error
        names = known.get(path.stem, (path.stem,))
        array = array.reshape(len(array), -1)
        if path.stem.startswith(("segment", "instance")):
            array = array[:, :1]  # ScanNet++ has up to three, the main one first
        if array.shape == (len(columns.get("x", array)), len(names)) and _are_numbers(array[0]):
            columns.update(zip(names, array.T, strict=True))
        elif path.stem in known:
            raise DanetError(f"{path.name} does not have {len(names)} numbers for every point")
    return to_scan(columns)


def _are_numbers(values: np.ndarray) -> bool:
    return values.ndim == 1 and values.dtype.kind in "biuf"


def _load(path: Path, progress: Progress) -> np.ndarray:
    """As `np.load`, but with progress, and with the header checked before anything is allocated."""
    with path.open("rb") as file:
        if file.read(6) != npy.MAGIC_PREFIX or bytes_left(file) < 4:
            raise DanetError("it is not a NumPy .npy file")
        major = file.read(2)[0]
        read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
        shape, fortran_order, dtype = read_header(file)
        if dtype.hasobject:
            raise DanetError("it holds pickled Python objects, which are never loaded")
        check_count(shape[0] if shape and all(shape) else 0)
        layout = np.dtype([("row", dtype, shape[1:])])
        array = read_records(file, layout, shape[0], progress)["row"]
    return array.reshape(shape[::-1]).T if fortran_order else array


def write(export: Export, path: Path, progress: Progress) -> None:
    """A structured array, so that every column keeps its name and type."""
    layout = np.dtype([(name, values.dtype) for name, values in export.rows(slice(0)).items()])
    # NumPy's own header writer takes only Latin-1 names; escaped, any name reads back.
    header = ascii({"descr": layout.descr, "fortran_order": False, "shape": (len(export.scan),)})
    header += " " * (-(len(header) + 11) % 64) + "\n"
    with path.open("wb") as file:
        file.write(npy.magic(1, 0) + len(header).to_bytes(2, "little") + header.encode())
        for span in spans(len(export.scan), progress, "Writing"):
            file.write(pack(export.rows(span), layout).data)
