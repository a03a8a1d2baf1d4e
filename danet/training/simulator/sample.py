"""The sample room: an office arranged to show most classes, and never trained on.

`python -m danet.training.simulator.sample` writes it to the resources.
"""

import shapely

from danet.data.scan import Scan
from danet.io import write_scan
from danet.runtime.resources import SAMPLE_ROOM
from danet.simulator import fixtures
from danet.simulator.choices import Kind
from danet.simulator.dice import Dice
from danet.simulator.doors import Door, add_door
from danet.simulator.electronics import draw_lamp
from danet.simulator.hangings import draw_framed
from danet.simulator.materials import Material, Pattern, hsv, plain
from danet.simulator.plants import draw_plant
from danet.simulator.room import Room, Wall
from danet.simulator.scene import BEAM, BOOKCASE, CABINET, COLUMN, PICTURE, SOFA, Spot
from danet.simulator.seating import design_chair
from danet.simulator.shapes import BUCKET
from danet.simulator.shell import close_shell
from danet.simulator.simulation import clean_scan
from danet.simulator.sofas import draw_sofa
from danet.simulator.storage import draw_bay, draw_cabinet
from danet.simulator.style import Style, as_object
from danet.simulator.tables import draw_desk, draw_low_table, draw_seated_table
from danet.simulator.windows import add_window

_ROOM_SEED = 1_000_051
_SCAN_SEED = 1_000_003
_OAK = plain(hsv(33, 0.48, 0.86), 0.1, 0.1)
_WHITE = plain(hsv(50, 0.03, 0.95))
_SLATE = plain(hsv(215, 0.15, 0.36))


def sample_room() -> Scan:
    style = Style(
        dice=Dice(_ROOM_SEED, "sample"),
        catalog={},
        home=False,
        height=2.8,
        wall=plain(hsv(45, 0.09, 0.92), 0.02, 0.6),
        floor=plain(hsv(210, 0.16, 0.6), 0.1, 0.03),
        ceiling=_WHITE,
        trim=_SLATE,
        door=plain(hsv(26, 0.58, 0.68), 0.12, 0.1),
        furniture=_OAK,
        mess=0.5,
    )
    room = Room(Kind.OFFICE, shapely.box(0, 0, 6.8, 4.6), style)
    # Everything tall stands at the two walls that the window's first view faces.
    north, west = (
        max(room.walls, key=lambda w: w.pen.pose[:2, 1] @ way) for way in ((0, -1), (1, 0))
    )
    _build(room, north, west)
    _furnish(room, north, west)
    close_shell(room)

    return clean_scan(room, Dice(_SCAN_SEED, "sample scan"), "simulated office")


def _stand(
    room: Room, wall: Wall, x: float, size: tuple[float, float, float], z: float = 0
) -> Spot:
    spot = Spot(wall.pen.at(x, size[1] / 2, z).labelled(room.pen.label), *size)
    room.fill(spot)
    return spot


def _build(room: Room, north: Wall, west: Wall) -> None:
    view = Material(hsv(205, 0.25, 1), hsv(200, 0.4, 0.72), scale=0.5, glow=0.9)
    for x in (1.15, 3.75):
        add_window(room, north, Spot(north.pen.at(x, z=0.92), 1.7, 0.13, 1.5), _WHITE, view)
    add_door(room, west, 3.85, Door(0.92, 2.08, panel=0, casing=0.07, angle=0, recess=0.04))
    for wall, x, size, z, label in (
        (north, 2.45, (0.5, 0.3, 2.8), 0, COLUMN),
        (west, 2.3, (4.6, 0.4, 0.45), 2.35, BEAM),
    ):
        pen, width, depth, height = _stand(room, wall, x, size, z)
        pen.labelled(label).draw(width, depth, (0, height), room.style.wall)
    fixtures.draw_board(room.style, _stand(room, west, 2.05, (1.9, 0.03, 1.1), 1.05))
    glow = plain((1.1, 1.1, 1.05))._replace(glow=1)
    for x in (1.8, 3.5, 5.2):
        fixtures.draw_recessed_lamp(room, Spot(room.pen.at(x, 2.2, 2.8), 0.6, 0.6, 0.08), glow)
        room.lamps.append(room.pen.at(x, 2.2, 2.6).position)


def _furnish(room: Room, north: Wall, west: Wall) -> None:
    style = room.style
    swivel = design_chair(style, 1, _SLATE)
    for x in (1.15, 3.75):
        draw_desk(room, _stand(room, north, x, (1.9, 0.78, 0.74)), _OAK, swivel)
    for x in (5.35, 6.25):
        bay = _stand(room, north, x, (0.9, 0.34, 2))
        draw_bay(style, as_object(bay, BOOKCASE), "case", _OAK, 0.37, 0.9)
    room.fill(table := Spot(room.pen.at(4.7, 1.45), 1.1, 1.1, 0.74))
    draw_seated_table(room, table, design_chair(style, 0, plain(hsv(42, 0.72, 0.88))), 1)
    draw_sofa(
        style,
        as_object(_stand(room, west, 2.05, (2, 0.88, 0.82)), SOFA),
        plain(hsv(12, 0.62, 0.74), 0.08),
    )
    room.fill(low := Spot(room.pen.at(1.6, 2.55, turn=90), 1, 0.55, 0.42))
    draw_low_table(style, low)
    cabinet = _stand(room, west, 0.75, (0.45, 0.42, 0.6))
    draw_cabinet(style, as_object(cabinet, CABINET), _WHITE)
    draw_lamp(style, cabinet.pen.at(z=0.6), 0.5)
    art = Material(hsv(40, 0.15, 0.95), hsv(190, 0.7, 0.6), Pattern.PICTURE, 0.2)
    draw_framed(
        as_object(_stand(room, west, 0.72, (0.45, 0.03, 0.6), 1.4), PICTURE), art, _SLATE, 0.03
    )
    draw_plant(style, Spot(room.pen.at(4.35, 3.95), 0.55, 0.55, 1.3))
    room.pen.at(6.5, 3.5).draw(0.3, 0.3, (0, 0.38), _SLATE, BUCKET)


if __name__ == "__main__":
    write_scan(sample_room(), SAMPLE_ROOM)
