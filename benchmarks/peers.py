"""Our library beside its peers, on one scan: python -m benchmarks.peers SCAN [--brief]

--brief leaves out DAConv and training, which do not depend on the scan's size.
"""

import contextlib
import io
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np
import torch

import danet
from benchmarks.timing import duration, print_header, print_row, run_process, warm_seconds
from danet.data.scan import Scan
from danet.geometry.neighbours import nearest
from danet.geometry.orientation import find_orientation
from danet.geometry.tree import build_tree
from danet.io import write_scan
from danet.kernels import backend, reference
from danet.models.card import Card
from danet.models.networks import build_network
from danet.runtime.devices import mixed_precision
from danet.runtime.process import keep_freed_memory
from danet.training.crops import Crops, RoomBatches
from danet.training.loop import Trainer
from danet.training.recipe import Schedule
from danet.training.rooms import rooms_of

Row = tuple[str, str, float, float, int]  # the work, the peer, its seconds, ours, the target ratio


def segmenting(scan: Scan, folder: Path) -> Iterator[Row]:
    import open3d.ml
    import open3d.ml.torch as ml

    checkpoint = danet.load_checkpoint()
    ours = warm_seconds(lambda: danet.segment(scan, checkpoint, device="cpu"), 9)
    recipe = next(Path(open3d.__file__).parent.rglob("randlanet_s3dis.yml"))
    config = open3d.ml.utils.Config.load_from_file(str(recipe))
    room = {"point": scan.positions.copy(), "feat": scan.colors.astype(np.float32)}
    room["label"] = np.zeros(len(scan), np.int32)
    with contextlib.chdir(folder), contextlib.redirect_stderr(io.StringIO()):
        model = ml.models.RandLANet(**config.model)
        pipeline = ml.pipelines.SemanticSegmentation(model, device="cpu", **config.pipeline)
        theirs = warm_seconds(lambda: pipeline.run_inference(room), 3)
    yield "Segment a loaded room", "Open3D-ML RandLA-Net", theirs, ours, 30


def estimating_density(scan: Scan, folder: Path) -> Iterator[Row]:
    write_scan(Scan.from_points(scan.positions), path := folder / "bare.ply")
    command = "CloudCompare", "-SILENT", "-AUTO_SAVE", "OFF", "-O", path
    opening = run_process(*command, QT_QPA_PLATFORM="offscreen")[0]
    whole = run_process(*command, "-DENSITY", 0.15, QT_QPA_PLATFORM="offscreen")[0]
    ours = warm_seconds(lambda: danet.density(scan.positions, 0.05))
    yield "Density at 5 cm", "CloudCompare `-DENSITY 0.15`", whole - opening, ours, 10


def reading(scan: Scan, folder: Path) -> Iterator[Row]:
    import open3d

    write_scan(Scan.from_points(scan.positions, scan.colors), binary := folder / "room.ply")
    text = folder / "room.txt"
    np.savetxt(text, np.hstack([scan.xyz, scan.colors]), "%.3f %.3f %.3f %d %d %d")
    for work, path, kind in (("Read binary PLY", binary, "ply"), ("Read text", text, "xyzrgb")):
        theirs = warm_seconds(lambda: open3d.io.read_point_cloud(str(path), kind))  # noqa: B023
        yield work, "Open3D", theirs, warm_seconds(lambda: danet.read_scan(path)), 2  # noqa: B023


def convolution(scan: Scan) -> tuple[torch.Tensor, ...]:
    """F, T, w and the neighbours of a DAConv of the paper's sizes."""
    centres, count, basis, width = 15_000, 30, 16, 64
    points = scan.positions[:: len(scan) // centres][:centres]
    neighbours = torch.from_numpy(nearest(points[build_tree(points).order], count)[0])
    shapes = (centres, width), (width, basis, width), (basis, centres * count)
    return *map(torch.randn, shapes), neighbours


@torch.inference_mode()
def convolving(scan: Scan) -> Iterator[Row]:
    features, kernel, weights, neighbours = convolution(scan)

    def literal() -> None:
        projected = (features[neighbours] @ kernel.flatten(1)).unflatten(2, kernel.shape[1:])
        (weights.T.reshape(*neighbours.shape, 1, -1) @ projected).amax(dim=1)

    def fused() -> None:
        with mixed_precision(features.device):
            backend(features).convolve(features, kernel, weights, neighbours)

    yield "DAConv forward", "literal PyTorch", warm_seconds(literal, 3), warm_seconds(fused, 9), 25


def seconds_a_step(scan: Scan, device: torch.device, loaders: int = 0, steps: int = 7) -> float:
    card, schedule = Card(classes=scan.classes), Schedule(steps=steps, loaders=loaders)
    rooms = rooms_of(scan, find_orientation(scan), card.preprocessing)
    batches = RoomBatches([(Crops(rooms, scan.classes.names, card.preprocessing), 1)], schedule)
    moments: list[float] = []
    trainer = Trainer(build_network(card), batches, schedule, device)
    trainer.run(None, "", lambda done, step: moments.append(time.perf_counter()))
    return float(np.median(np.diff(moments)))


def training(scan: Scan) -> Iterator[Row]:
    ours = seconds_a_step(scan, torch.device("cpu"))
    with mock.patch("danet.kernels.cpu", reference):
        theirs = seconds_a_step(scan, torch.device("cpu"))
    yield "Training step", "our network on the PyTorch reference", theirs, ours, 5


def print_rows(*groups: Iterator[Row]) -> None:
    print_header(("Work", "Peer", "Peer's time", "Ours", "Faster by", "Target"))
    for group in groups:
        for work, peer, theirs, ours, target in group:
            print_row(
                work, peer, duration(theirs), duration(ours), f"{theirs / ours:.1f}×", f"{target}×"
            )


def main(source: str, *flags: str) -> None:
    keep_freed_memory()  # as our programs do; the peers in this process gain from it too
    scan = danet.read_scan(source)
    with tempfile.TemporaryDirectory() as name:
        rows = [work(scan, Path(name)) for work in (segmenting, estimating_density, reading)]
        if "--brief" not in flags:
            rows += convolving(scan), training(scan)
        print(f"\n{scan.name}, {len(scan):,} points")
        print_rows(*rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
