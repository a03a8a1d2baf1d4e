"""The ways in which other people's scans differ from clean ones, for the stress test."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from danet.analysis.thinning import Thinning, keep_share, thinning_keys
from danet.data.scan import Scan
from danet.geometry.orientation import Axis

FULL_DENSITY_RANGE = 1.0
SURVEY_ORIGIN = (512_345.0, 5_432_109.0, 321.0)


def _everything(scan: Scan) -> np.ndarray:
    return np.arange(len(scan))


def _unchanged(scan: Scan) -> Scan:
    return scan


@dataclass(frozen=True)
class Alteration:
    """Of an upright, labelled scan, `keep` picks the points and `change` then alters them."""

    description: str
    keep: Callable[[Scan], np.ndarray] = _everything
    change: Callable[[Scan], Scan] = _unchanged


def _mapped(scan: Scan, matrix: np.ndarray) -> Scan:
    return replace(scan, positions=scan.positions @ matrix.T.astype(np.float32))


def _in_millimetres_with_y_up(scan: Scan) -> Scan:
    return _mapped(scan, 1000 * Axis.Y.rotation.T)


def _surveyed(scan: Scan) -> Scan:
    turned = _mapped(scan, Rotation.from_euler("z", 37, degrees=True).as_matrix())
    return replace(turned, origin=np.array(SURVEY_ORIGIN))


def _tilted(scan: Scan) -> Scan:
    return _mapped(
        scan, Rotation.from_rotvec(3 * np.array([0.8, 0.6, 0]), degrees=True).as_matrix()
    )


def _without_colour(scan: Scan) -> Scan:
    return replace(scan, colors=None)


def _all_but_ceiling(scan: Scan) -> np.ndarray:
    assert scan.labels is not None
    ceiling = [i for i, name in enumerate(scan.classes.names) if name.casefold() == "ceiling"]
    return np.flatnonzero(~np.isin(scan.labels, ceiling))


def _an_eighth(scan: Scan) -> np.ndarray:
    return keep_share(thinning_keys(scan.positions, Thinning.UNIFORM), 1 / 8)


def _seen_from_a_corner(scan: Scan) -> np.ndarray:
    return np.flatnonzero(thinning_keys(scan.positions, Thinning.RANGE) < FULL_DENSITY_RANGE**2)


ALTERATIONS = {
    "millimetres_y_up": Alteration("Millimetres, Y up", change=_in_millimetres_with_y_up),
    "surveyed": Alteration("Turned, in survey coordinates", change=_surveyed),
    "tilted": Alteration("Tilted 3°", change=_tilted),
    "no_ceiling": Alteration("No ceiling", keep=_all_but_ceiling),
    "one_eighth": Alteration("1/8 of the points", keep=_an_eighth),
    "range_falloff": Alteration("1/range² from a corner", keep=_seen_from_a_corner),
    "no_colour": Alteration("No colour", change=_without_colour),
}
