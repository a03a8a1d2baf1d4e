"""Time `read_scan` on one scan saved in each format: python benchmarks/read.py SCAN"""

import sys
import timeit
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from danet.data.scan import Scan
from danet.io import read_scan, write_scan


def main(source: str) -> None:
    scan = read_scan(source)
    single = Scan.from_points(scan.positions, scan.colors)
    double = Scan.from_points(scan.xyz, scan.colors)
    copies = {"float.ply": single, "double.ply": double}
    copies |= {f"scan.{suffix}": double for suffix in ("csv", "npy", "las", "laz")}
    print(f"{len(scan):,} points; the median of 9 reads")
    with TemporaryDirectory() as folder:
        for name, copy in copies.items():
            write_scan(copy, Path(folder, name))
        for path in (Path(source), *(Path(folder, name) for name in copies)):
            seconds = median(timeit.repeat(partial(read_scan, path), number=1, repeat=9))
            print(f"{path.name:<12} {seconds * 1000:7.0f} ms")


if __name__ == "__main__":
    main(sys.argv[1])
