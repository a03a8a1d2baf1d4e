"""Seams and mouldings, which make a wall look like a row of doors and are still wall."""

from danet.simulator import materials
from danet.simulator.placing import spaced
from danet.simulator.room import Room
from danet.simulator.scene import Spot


def add_panelling(room: Room) -> None:
    """Comes last, so as not to cross what hangs on the walls."""
    dice = room.dice
    pitch, top = dice(0.5, 1.3), dice.pick((room.height, room.height, dice(0.9, 2.2)))
    battens = dice.chance(0.4)
    width, proud = (dice(0.04, 0.1), 0.018) if battens else (dice(0.01, 0.03), 0.002)
    shadow = dice(0.85, 1) if battens else dice(0.3, 0.8)
    finish = materials.plain(materials.darkened(room.style.wall.color, shadow))
    for wall in room.walls:
        for x in spaced(wall.length, pitch) if dice.chance(0.7) else ():
            x += wall.length / 2
            pen = wall.pen.at(x)
            bare = room.is_free(Spot(pen.at(y=0.01, z=1.2), width, 0.02, 0.7), loose=True)
            if bare and not any(hole.left - width < x < hole.right + width for hole in wall.holes):
                pen.draw(width, (0, proud), (0, top), finish)
