"""A depth camera turning on a tripod, whose sweeps become a textured mesh, as in S3DIS."""

import numpy as np

from danet.simulator import viewpoints
from danet.simulator.kernels import local_mean
from danet.simulator.rays import dot
from danet.simulator.sampling import Hits, Sight, over_surfaces
from danet.simulator.scene import TABLE
from danet.simulator.survey import Capture, Survey


def mesh(survey: Survey) -> Capture:
    """Even, nearly complete, and cut out along the walls."""
    dice, places = survey.dice, []
    for room in survey.rooms:
        count = dice.whole(1, 2) + int(room.outline.area / dice(5, 10) + room.outline.length / 20)
        inside = viewpoints.stations(room, dice, min(max(count, 2), 12), (dice(1.1, 1.55), 1.7))
        places.append(np.vstack([inside, viewpoints.doorway_stations(room, 1.5)]))
    sight = Sight(dice(5, 7) + max(0, survey.rooms[0].height - 4), -dice(0.88, 1), 1)
    density = survey.density * (1.45 if survey.area < 250 else 1)
    capture = reconstruct(
        survey, places, sight, density, dice(0.03, 0.05), dice(0.6, 1.6), dice(0.12, 0.36)
    )
    return survey.warp(capture, dice(0.002, 0.012))


def reconstruct(
    survey: Survey,
    places: list[np.ndarray],
    sight: Sight,
    density: float,
    cell: float,
    rough: float,
    erosion: float,
) -> Capture:
    """Points on a mesh of the resolution `cell`: rounded, lumpy, without thin parts.

    `places` has those from which each room is seen.
    """
    dice, surfaces = survey.dice, survey.surfaces
    found = [
        over_surfaces(
            surfaces, survey.tracer, dice, stops, sight, density * (surfaces.rooms == index)
        )
        for index, stops in enumerate(places)
    ]
    hits = Hits(*map(np.concatenate, zip(*found, strict=True)))
    hits = hits.only(survey.returned(hits))
    colors = survey.photograph(hits)
    lumps = survey.material("lumps", hits.faces) * np.float32(rough)
    # Furniture comes out worse than the building does, and a little swollen.
    lumps += np.float32(0.003 * rough) * (surfaces.labels[hits.faces] > TABLE)
    bumps = survey.noise(hits.points, 0.07) + survey.noise(hits.points, 0.2) + 0.35
    points = hits.points + hits.normals * (lumps * bumps)[:, None]
    mean, support = local_mean(points, np.hstack([points, colors]), cell)
    # In these units a flat surface has a support of 0.5 to 1, and a thin part less.
    support = support / (density * cell**2)
    whole = support > erosion * (1 + 0.6 * bumps)
    # Moving points along the surface too would gather them in clumps.
    pull = mean[:, :3] - points
    inward = np.float32(dice(0.5, 0.8)) * dot(pull, hits.normals)[:, None] * hits.normals
    points += 0.2 * pull + inward
    colors += np.float32(dice(0.2, 0.8)) * (mean[:, 3:] - colors)
    return survey.capture(points, colors, hits.faces).only(whole)
