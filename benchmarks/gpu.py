"""The GPU's parity tests, then its timings: python -m benchmarks.gpu [SCAN...]"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import torch

import danet
from benchmarks.floors import scan_file
from benchmarks.peers import Row, convolution, print_rows, seconds_a_step
from benchmarks.timing import ROOT, duration, print_header, print_row, warm_seconds
from danet.data.scan import Scan
from danet.kernels import backend, reference
from danet.models.device_choice import choose_device
from danet.runtime.devices import mixed_precision
from danet.runtime.process import keep_freed_memory

_LAUNCHES = 20  # in a row, since one is over sooner than a wait for the GPU


def segmenting(scan: Scan) -> None:
    checkpoint = danet.load_checkpoint()
    on_gpu, on_cpu = (danet.segment(scan, checkpoint, device=name) for name in ("auto", "cpu"))
    seconds = (
        warm_seconds(lambda: danet.segment(scan, checkpoint), 15),
        warm_seconds(lambda: danet.segment(scan, checkpoint, orientation=on_gpu.orientation), 15),
        warm_seconds(lambda: danet.segment(scan, checkpoint, device="cpu"), 3),
    )
    equal = (on_gpu.prediction == on_cpu.prediction).mean()
    print_row(scan.name, f"{len(scan):,}", *map(duration, seconds), f"{equal:.3%}")


def convolving(scan: Scan, device: torch.device) -> Iterator[Row]:
    *learned, neighbours = (tensor.to(device) for tensor in convolution(scan))

    def seconds(form: ModuleType, backward: bool) -> float:
        leaves = [tensor.detach().requires_grad_(backward) for tensor in learned]

        def work() -> None:
            for _ in range(_LAUNCHES):
                with mixed_precision(device):
                    pooled = form.convolve(*leaves, neighbours)
                if backward:
                    torch.autograd.grad(pooled, leaves, pooled)
            torch.accelerator.synchronize()

        return warm_seconds(work) / _LAUNCHES

    for work, backward in ("DAConv forward", False), ("DAConv forward and backward", True):
        theirs, ours = (seconds(form, backward) for form in (reference, backend(neighbours)))
        yield work, "our PyTorch form", theirs, ours, 5


def main(sources: list[str]) -> int:
    device = choose_device()
    if device.type == "cpu":
        sys.exit("There is no GPU here.")
    tests = subprocess.run([sys.executable, "-m", "pytest", "-q", ROOT / "tests" / "kernels"])
    keep_freed_memory()
    scans = [danet.read_scan(path) for path in [scan_file(1_000_000), *map(Path, sources)]]
    print_header(("Scan", "Points", "Segment", "Already upright", "On the CPU", "Equal labels"))
    for scan in scans:
        segmenting(scan)
    print_rows(convolving(scans[0], device))
    print(f"\nA training step: {duration(seconds_a_step(scans[0], device, loaders=4, steps=60))}")
    return tests.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
