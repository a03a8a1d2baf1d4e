"""`danet simulate`: labelled rooms to train on."""

import json
from pathlib import Path
from typing import Annotated

from typer import Option

from danet.cli import options
from danet.cli.checks import check_free
from danet.cli.terminal import progress_bar, say, warn
from danet.runtime.atomic import make_folder, replacing
from danet.simulator import check_installed
from danet.simulator.choices import MAX_POINTS, Kind, Scanner


def simulate(
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="Where the PLY files go.")
    ],
    count: Annotated[int, Option(min=1, max=1_000_000, help="How many scans.")] = 1,
    seed: Annotated[int, Option(min=0, help="The first scan's seed; the rest count on.")] = 0,
    kind: Annotated[
        Kind | None, Option(case_sensitive=False, help="By default a mix, half of it homes.")
    ] = None,
    scanner: Annotated[
        Scanner | None, Option(case_sensitive=False, help="By default a mix that suits the kind.")
    ] = None,
    points: Annotated[
        int | None, Option(min=1, max=MAX_POINTS, help="Exactly this many points a scan.")
    ] = None,
    meshes: Annotated[bool, Option(help="Use Sweet Home 3D's furniture models.")] = True,
    plan: Annotated[
        bool, Option("--plan", help="Write the true plan beside each scan, as JSON.")
    ] = False,
    force: options.ForceOption = False,
) -> None:
    """Make labelled scans of simulated rooms. The same seed gives the same room."""
    check_installed()
    from danet.io import write_scan
    from danet.simulator import simulate_room, true_plan
    from danet.simulator.catalog import library_folder, read_catalog

    paths = {each: output / f"simulated_{each:06}.ply" for each in range(seed, seed + count)}
    for path in paths.values():
        check_free(path, force)
        if plan:
            check_free(path.with_suffix(".json"), force)
    make_folder(output)
    if meshes and not read_catalog(library_folder()):
        warn(f"No furniture models in {library_folder()}: all furniture will be procedural.")
    with progress_bar("Simulating") as progress:
        for each, path in paths.items():
            progress((each - seed) / count, path.name)
            scan = simulate_room(each, kind, scanner=scanner, points=points, meshes=meshes)
            write_scan(scan, path)
            if plan:
                with replacing(path.with_suffix(".json")) as draft:
                    draft.write_text(json.dumps(true_plan(each, kind, meshes=meshes), indent=1))
            say(f"{path}: {scan.name}, {len(scan):,} points")
