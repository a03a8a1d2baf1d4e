"""Floor, ceiling and walls."""

from danet.simulator import materials
from danet.simulator.choices import Kind
from danet.simulator.materials import Material
from danet.simulator.plans import WALL_THICKNESS
from danet.simulator.room import Hole, Room, Wall
from danet.simulator.scene import CEILING, FLOOR
from danet.simulator.shapes import sheet

_SHY = 0.002


def close_shell(room: Room) -> None:
    """Comes last, when the openings and the recessed lamps are known."""
    style, dice = room.style, room.dice
    under_walls = max(
        (wall.thickness for wall in room.walls if not wall.outer), default=WALL_THICKNESS
    )
    ground = room.outline.buffer(under_walls / 2, join_style="mitre") - room.stairwell
    room.pen.labelled(FLOOR).place(sheet(ground, facing_up=True), style.floor)
    ceiling = sheet(room.ceiling, facing_up=False)
    room.pen.at(z=room.height).labelled(CEILING).place(ceiling, style.ceiling)

    # Skirting boards, and sometimes panelling or a cable duct, are part of the wall.
    bands = [((0.0, dice(0.06, 0.15)), 0.012, style.trim)] if dice.chance(0.8) else []
    if dice.chance(0.65 if room.kind == Kind.BATHROOM else 0.06):
        tiled = room.kind == Kind.BATHROOM and dice.chance(0.5)
        bands = [
            (
                (0.0, dice(1.9, room.height) if tiled else dice(0.8, 1.5)),
                0.006,
                materials.masonry(dice),
            )
        ]
    if style.home and dice.chance(0.2):  # a cornice
        bands.append(
            ((room.height - dice(0.05, 0.14), room.height), dice(0.02, 0.08), style.ceiling)
        )
    if dice.chance(0.12):
        level = dice.pick((dice(0.2, 1), dice(0.8, 1), room.height - 0.1))
        bands.append(((level, level + dice(0.05, 0.1)), dice(0.015, 0.05), materials.white(dice)))
    for wall in room.walls:
        accent = dice.pick((materials.paint(dice, 1), materials.masonry(dice)))
        finish = accent if dice.chance(0.1 if style.home else 0.05) else style.wall
        for across, up in around_holes(wall, 0, room.height):
            wall.pen.draw(across, 0, up, finish)
        for (bottom, top), depth, material in bands:
            for across, up in around_holes(wall, bottom, top):
                wall.pen.draw(across, (0, depth), up, material)


def around_holes(
    wall: Wall, bottom: float, top: float
) -> list[tuple[tuple[float, float], tuple[float, float]]]:
    pieces, reached = [], 0.0
    for left, right, sill, lintel, *_ in sorted(wall.holes, key=lambda hole: hole[0]):
        pieces.append(((reached, left), (bottom, top)))
        pieces.append(((left, right), (bottom, min(sill, top))))
        pieces.append(((left, right), (max(lintel, bottom), top)))
        reached = right
    pieces.append(((reached, wall.length), (bottom, top)))
    return [(across, up) for across, up in pieces if across[0] < across[1] and up[0] < up[1]]


def line_hole(wall: Wall, hole: Hole, depth: float, finish: Material) -> None:
    """The sides of a hole, `depth` into the wall. They lie just behind those of any frame."""
    across, up = (hole.left - _SHY, hole.right + _SHY), (hole.sill - _SHY, hole.lintel + _SHY)
    for x in across:
        wall.pen.at(x).draw(0, (-depth, 0), up, finish)
    for z in up if hole.sill else up[1:]:
        wall.pen.at(z=z).draw(across, (-depth, 0), 0, finish)
