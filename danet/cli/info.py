"""`danet info`: what a scan holds."""

import json
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

from danet.analysis.metrics import count_codes
from danet.cli import options
from danet.cli.terminal import progress_bar, say
from danet.data.scan import Scan
from danet.io import read_scan


def info(
    path: Annotated[Path, Argument(metavar="SCAN", help="A scan, or the folder of a room.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    class_list: options.ClassListOption = None,
    label_field: options.LabelFieldOption = None,
) -> None:
    """Show a scan's points, bounds, colour, true labels and other fields."""
    with progress_bar(path.name) as progress:
        facts = _facts(read_scan(path, progress, class_list=class_list, label_field=label_field))
    say(json.dumps(facts, indent=2) if as_json else _as_text(facts))


def _facts(scan: Scan) -> dict[str, Any]:
    labels = None
    if scan.labels is not None:
        counts = count_codes(scan.labels, (len(scan.classes),))
        labels = {name: int(n) for name, n in zip(scan.classes.names, counts, strict=True) if n}
    return {
        "name": scan.name,
        "points": len(scan),
        "faces": 0 if scan.faces is None else len(scan.faces),
        "bounds": scan.bounds.tolist(),
        "has_color": scan.colors is not None,
        "labels": labels,
        "fields": list(scan.fields),
        "crs": scan.crs or None,
        "notes": list(scan.notes),
    }


def _as_text(facts: dict[str, Any]) -> str:
    def number(value: float) -> str:
        return np.format_float_positional(value, precision=6, trim="-")

    spans = zip("xyz", *facts["bounds"], strict=True)
    labels = ", ".join(f"{name} {count:,}" for name, count in (facts["labels"] or {}).items())
    rows = [
        ("Points", f"{facts['points']:,}"),
        ("Triangles", facts["faces"] and f"{facts['faces']:,}"),
        *((axis, f"{number(low)} to {number(high)}") for axis, low, high in spans),
        ("Colour", "yes" if facts["has_color"] else "no"),
        ("True labels", labels or "none"),
        ("Fields", ", ".join(facts["fields"])),
        ("System", facts["crs"] and facts["crs"].split(",")[0].split("[")[-1].strip('"')),
        *(("Note", note) for note in facts["notes"]),
    ]
    return "\n".join([facts["name"], *(f"  {name:<12} {text}" for name, text in rows if text)])
