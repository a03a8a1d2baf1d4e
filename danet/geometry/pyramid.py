"""Everything geometric that the network needs, built the same way for training and inference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from danet.data.architecture import Preprocessing
from danet.geometry.backend import ON_CPU, Geometry
from danet.geometry.sampling import farthest_points
from danet.geometry.tree import Tree, build_tree
from danet.runtime.compiled import meanwhile

_PARENTS = 3
_MANY_POINTS = 5000
_VOXEL_BANDWIDTH = 0.7  # voxels: K of them hold the whole kernel, even where they lie two deep


@dataclass(frozen=True, eq=False)
class Level:
    """The points of one scale, for one sample or for several in a row."""

    spacing: float
    sizes: tuple[int, ...]  # points in each sample
    positions: np.ndarray  # (n, 3)
    neighbours: np.ndarray  # (n, K) into this level, nearest first
    density: np.ndarray  # (n,) a logarithm, near 0 on a well-scanned surface


@dataclass(frozen=True, eq=False)
class Link:
    """How a level and the next coarser one reach each other."""

    centres: np.ndarray  # (coarse,) into the fine level
    parents: np.ndarray  # (fine, 3) into the coarse level, nearest first
    weights: np.ndarray  # (fine, 3) inverse-square interpolation weights that sum to 1


@dataclass(frozen=True, eq=False)
class Pyramid:
    levels: tuple[Level, ...]
    links: tuple[Link, ...]  # links[s] joins levels[s] and levels[s + 1]


def build_pyramid(
    positions: np.ndarray, counts: np.ndarray, settings: Preprocessing, geometry: Geometry = ON_CPU
) -> tuple[Pyramid, np.ndarray]:
    """The pyramid over voxel centroids, and the order in which its level 0 lists them."""
    tree = build_tree(positions)
    order = tree.order
    positions, counts = positions.take(order, axis=0), counts[order]
    scales = tree, positions, settings
    coarser = meanwhile(_sample_levels, *scales, worth_a_thread=len(positions) > _MANY_POINTS)

    def level(tree: Tree, positions: np.ndarray, counts: np.ndarray, spacing: float) -> Level:
        neighbours, distances = geometry.search(tree, positions, settings.neighbours)
        density = network_density(neighbours, distances, counts, spacing, settings)
        return Level(spacing, (len(positions),), positions, neighbours, density)

    levels, links = [level(tree, positions, counts, settings.spacings[0])], []
    for tree, positions, centres, spacing in coarser():
        parents, distances = geometry.search(tree, levels[-1].positions, _PARENTS)
        weights = 1 / (distances + (0.25 * spacing) ** 2)
        links.append(Link(centres, parents, weights / np.einsum("ij->i", weights)[:, None]))
        counts = np.bincount(parents[:, 0], counts, len(centres))
        levels.append(level(tree, positions, counts, spacing))
    return Pyramid(tuple(levels), tuple(links)), order


def network_density(
    neighbours: np.ndarray,
    distances: np.ndarray,
    counts: np.ndarray,
    spacing: float,
    settings: Preprocessing,
) -> np.ndarray:
    """The logarithm of the network density, from squared distances and the scan points behind."""
    voxel, of_scan = settings.spacings[0], settings.density == "scan"
    bandwidth = _VOXEL_BANDWIDTH * voxel if of_scan and spacing == voxel else spacing
    kernels = np.exp(distances * np.float32(-0.5 / bandwidth**2))
    kernels[:, len(counts) :] = 0  # ranks that a tiny level fills with repeats
    if of_scan:
        sums = np.einsum("ij,ij->i", kernels, counts.astype(np.float32).take(neighbours))
        on_a_voxel = sums * np.float32(voxel**2 / (2 * np.pi * bandwidth**2))
        # Past a few points a voxel the network sees no more, and should not tell scanners apart.
        return np.log(-np.expm1(-on_a_voxel))
    if settings.weigh_by_count:
        kernels *= (counts / np.median(counts)).astype(np.float32)[neighbours]
    return np.log(np.einsum("ij->i", kernels) / 4)


def _sample_levels(
    tree: Tree, positions: np.ndarray, settings: Preprocessing
) -> list[tuple[Tree, np.ndarray, np.ndarray, float]]:
    """Each coarser level's tree, its positions, their rows in the level before, and its spacing."""
    sampled = []
    for spacing in settings.spacings[1:]:
        if settings.centres:
            count = math.ceil(settings.centres * len(positions))
            centres = farthest_points(tree, settings.spacings[0] / 2)[:count]
        else:
            centres = farthest_points(tree, spacing)
        tree = build_tree(positions.take(centres, axis=0))
        centres = centres[tree.order]
        positions = positions.take(centres, axis=0)
        sampled.append((tree, positions, centres, spacing))
    return sampled


def stack(pyramids: Sequence[Pyramid]) -> Pyramid:
    """A batch: the samples in a row, with no padding and no edge between two of them."""
    by_level = list(zip(*(pyramid.levels for pyramid in pyramids), strict=True))
    sizes = [tuple(len(level.positions) for level in levels) for levels in by_level]

    def renumbered(indices: list[np.ndarray], level: int) -> np.ndarray:
        starts = np.cumsum((0, *sizes[level][:-1]), dtype=np.int32)
        return np.concatenate([own + start for own, start in zip(indices, starts, strict=True)])

    return Pyramid(
        tuple(
            Level(
                levels[0].spacing,
                sizes[number],
                np.concatenate([level.positions for level in levels]),
                renumbered([level.neighbours for level in levels], number),
                np.concatenate([level.density for level in levels]),
            )
            for number, levels in enumerate(by_level)
        ),
        tuple(
            Link(
                renumbered([link.centres for link in links], number),
                renumbered([link.parents for link in links], number + 1),
                np.concatenate([link.weights for link in links]),
            )
            for number, links in enumerate(zip(*(each.links for each in pyramids), strict=True))
        ),
    )
