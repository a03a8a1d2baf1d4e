"""Stairs from one storey to the next, and the hole that they rise through."""

import math
from dataclasses import replace
from itertools import pairwise

import shapely

from danet.simulator import materials
from danet.simulator.materials import Material
from danet.simulator.room import Room
from danet.simulator.scene import STAIRS, WALL, Pen, Spot

_PASSAGE = 1.05  # metres left free beside the stairs, and at their ends


def add_stairwell(halls: list[Room]) -> None:
    """Flights along the west wall of like rooms above each other: straight, or turning back."""
    dice, style = halls[0].dice, halls[0].style
    west, south, east, north = halls[0].outline.bounds
    width, going = dice(0.8, 1), dice(0.23, 0.28)
    turning = east - west > 2 * width + _PASSAGE
    treads = dice.pick((materials.wood(dice), materials.fabric(dice), style.floor))._replace(
        lumps=0.003
    )
    risers = dice.pick((treads, materials.white(dice), None))
    rail = dice.pick((materials.wood(dice), materials.white(dice), materials.metal(dice)))
    for lower, upper in pairwise(halls):
        climb = upper.base - lower.base
        steps = 2 * round(climb / 0.37)
        rise = climb / steps
        if turning:
            across, run = 2 * width, (steps // 2 - 1) * going
            length, start = run + width, north - run - width
        else:
            going = min(going, (north - south - 2 * _PASSAGE) / (steps - 1))
            across, length, start = width, (steps - 1) * going, south + _PASSAGE
        pen = lower.pen.at(west + width / 2, start).new_object(STAIRS)
        build = (width, going, rise, treads, risers, rail)
        if turning:
            _draw_flight(pen, steps // 2, *build)
            landing = pen.at(width / 2, run + width / 2, climb / 2)
            landing.draw(across, width, (-0.16, 0), treads)
            back = pen.at(width, run, climb / 2, turn=180)
            _draw_flight(back, steps // 2, *build)
            _draw_railing(back.at(-width / 2, z=rise), run, climb / 2 - rise, rail)
        else:
            _draw_flight(pen, steps, *build)
            if lower is halls[0] and risers and dice.chance(0.5):  # a cupboard under the stairs
                for step in range(1, steps - 1):
                    panel = pen.at(width / 2 - 0.02, step * going).labelled(WALL)
                    panel.draw(0.03, (0, going), (0, step * rise), lower.style.wall)

        well = shapely.box(west, start, west + across, start + length)
        lower.ceiling -= well
        upper.stairwell = well
        middle = (west + across / 2, start + length / 2)
        for room in (lower, upper):
            room.fill(Spot(room.pen.at(*middle), across, length, room.height))
            room.keep_clear(Spot(room.pen.at(*middle), across, length + 1.8, 2))
        slab = lower.pen.at(*middle).labelled(WALL)
        for side in (-0.5, 0.5):
            slab.at(side * across).draw(0, length, (lower.height, climb), lower.style.wall)
            slab.at(y=side * length).draw(across, 0, (lower.height, climb), lower.style.wall)
        halfway = pen.at(width / 2, length - width / 2) if turning else pen.at(y=length / 2)
        lower.lookouts.append(halfway.at(z=climb / 2 + 1.5).position)
        guard = replace(pen, scene=upper.pen.scene)
        _draw_railing(guard.at(across - width / 2), length, 0, rail)
        if upper is halls[-1]:
            _draw_railing(guard.at(width / 2, turn=90), width, 0, rail)


def _draw_flight(
    pen: Pen,
    steps: int,
    width: float,
    going: float,
    rise: float,
    treads: Material,
    risers: Material | None,
    rail: Material,
) -> None:
    """Climbing along y. The last step is the floor that it arrives at."""
    for step in range(1, steps + 1):
        edge = pen.at(y=(step - 1) * going, z=step * rise)
        if step < steps:
            edge.draw(width, (-0.025, going), (-0.04, 0), treads)
        if risers:
            edge.draw(width, (0, 0.02), (-rise, -0.01), risers)
    run, climb = (steps - 1) * going, (steps - 1) * rise
    slope = pen.at(lean=math.degrees(math.atan2(rise, going)))
    for x in (0.02 - width / 2, width / 2 - 0.02):
        slope.at(x).draw(0.04, (0.1, math.hypot(run, climb)), (-0.08, 0.16), risers or rail)
    if risers:
        slope.draw(width, (0.1, math.hypot(run, climb)), (-0.08, -0.04), risers)
    _draw_railing(pen.at(width / 2, z=rise), run, climb, rail)


def _draw_railing(pen: Pen, run: float, climb: float, finish: Material) -> None:
    """Along y."""
    count = max(1, round(run / 0.13))
    for index in range(count + 1):
        post = 0.07 if index in (0, count) else 0.028
        pen.at(y=run * index / count, z=climb * index / count).draw(post, post, (0, 0.9), finish)
    handrail = pen.at(z=0.9, lean=math.degrees(math.atan2(climb, run)))
    handrail.draw(0.06, (0, math.hypot(run, climb)), 0.05, finish)
