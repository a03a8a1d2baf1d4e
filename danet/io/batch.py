"""Where each of many scans' results goes."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from danet.data.names import unique_names
from danet.errors import FileError
from danet.io import check_writable
from danet.io.folders import find_scans, place_of, scan_name
from danet.io.formats import format_of


def plan_outputs(paths: Sequence[Path], output: Path, suffix: str | None) -> dict[Path, Path]:
    """Each scan among `paths`, and its result's path.

    `output` is the result itself if it is named like a file. Otherwise it is a folder in which
    results, ending in `suffix`, lie as the scans do in theirs. No result may land on an input.
    """
    scans = find_scans(paths)
    if _names_a_file(output):
        if len(scans) > 1:
            raise FileError(output, f"{len(scans)} scans need a folder for their results")
        if suffix not in (None, output.suffix.lower()):
            raise FileError(output, "its suffix is not that of the format asked for")
        plan = {scans[0]: output}
    else:
        if output.exists() and not output.is_dir():
            raise FileError(output, "this is a file, not a folder for results")
        # Earlier results, inside a folder that is searched, are not scans to work on.
        results = output.resolve()
        if not any(path.resolve().is_relative_to(results) for path in paths):
            scans = [scan for scan in scans if results not in scan.resolve().parents]
        if not scans:
            raise FileError(paths[0], "this folder holds no scans but the results")
        names = _relative_names(paths, scans)
        if suffix == "":  # a dot would make a room's folder look like a file
            names = [name.replace(".", "_") for name in names]
        suffix = ".ply" if suffix is None else suffix
        plan = {s: output / (n + suffix) for s, n in zip(scans, unique_names(names), strict=True)}
    check_writable(*plan.values(), inputs=plan, predicted=True, new_folders=True)
    return plan


def _names_a_file(output: Path) -> bool:
    """A folder may have a dot in its name too, as `run-0.5` has."""
    return bool(format_of(output)) or (output.suffix[1:].isalpha() and not output.is_dir())


def _relative_names(paths: Sequence[Path], scans: Sequence[Path]) -> list[str]:
    """Each scan's name below the folder that was searched, with more of its path if two clash."""
    places = [place_of(scan).parent / scan_name(scan) for scan in scans]
    searched = [place_of(path) for path in paths if path.is_dir() and path not in scans]
    names = [
        place.relative_to(next((f for f in searched if f in place.parents), place.parent))
        for place in places
    ]
    if len(set(names)) < len(set(places)) and len({place.anchor for place in places}) == 1:
        root = os.path.commonpath([place.parent for place in places])
        names = [place.relative_to(root) for place in places]
    uses = Counter(names)
    return [
        str(name) + scan.suffix.replace(".", "_") * (uses[name] > 1)
        for name, scan in zip(names, scans, strict=True)
    ]
