"""Rugs, fireplaces, television corners, and stairs that stand in a room."""

import math

from danet.simulator import materials
from danet.simulator.clutter import strew, strew_top
from danet.simulator.electronics import draw_screen
from danet.simulator.hangings import draw_mirror, draw_wall_screen
from danet.simulator.placing import add_model, spaced
from danet.simulator.room import Room
from danet.simulator.scene import BOOKCASE, CABINET, FLOOR, STAIRS, TABLE, WALL, Pen, Spot
from danet.simulator.shapes import BOX, CYLINDER
from danet.simulator.storage import draw_bay, draw_cupboard
from danet.simulator.style import as_object, draw_model
from danet.simulator.tables import draw_table


def add_rug(room: Room) -> None:
    """Too thin to be told from the floor, so it is floor."""
    dice, middle = room.dice, room.middle()
    width, depth = min(dice(0.3, 0.7) * middle.width, 3.5), min(dice(0.3, 0.65) * middle.depth, 2.6)
    pen = middle.pen.at(dice.around(0.2 * middle.width), dice.around(0.15 * middle.depth))
    rug = Spot(pen.labelled(FLOOR), width, depth, dice(0.006, 0.02))
    if room.holds(rug):
        weave = materials.textile(dice, 0.65)._replace(lumps=0.003)
        shape = CYLINDER if dice.chance(0.1) else BOX
        if dice.chance(0.4):
            rug.pen.draw(width, depth, (0, rug.height - 0.002), materials.textile(dice), shape)
            width, depth = 0.85 * width, depth - 0.15 * min(width, depth)
        rug.pen.draw(width, depth, (0, rug.height), weave, shape)


def add_television(room: Room) -> None:
    """On a sideboard, a low table or open shelves, or on the wall above them."""
    dice, style = room.dice, room.style
    width, height = dice(0.7, 1.45), dice(0.35, 0.85)
    size = (width + dice(-0.05, 0.8), dice(0.36, 0.52), height + 0.6 * width + 0.2)
    if not (spot := room.by_wall(*size, front=0.6, snug=0.2)):
        return
    stand, form = spot._replace(height=height), dice.weighted({CABINET: 6, TABLE: 2, BOOKCASE: 2})
    if form == CABINET:
        draw_cupboard(style, stand)
    elif form == TABLE:
        draw_table(style, stand, style.veneer())
    else:
        draw_bay(style, as_object(stand, BOOKCASE), "case", style.veneer(), 0.25, 0.6)
    if dice.chance(0.25):
        draw_wall_screen(
            dice, spot.pen.at(y=-spot.depth / 2, z=height + dice(0.2, 0.5)), width, 0.08
        )
    else:
        draw_screen(style, spot.pen.at(z=height, turn=dice.around(15)), width)
    strew(style, Spot(spot.pen.at(y=0.08, z=height), spot.width, 0.25, 0.2))


def add_fireplace(room: Room) -> None:
    """A chimney breast, which is wall, with a hearth and a mantel."""
    dice, style = room.dice, room.style
    if add_model(room, "fireplace", WALL, 0.25, finish=materials.masonry(dice), front=0.6):
        return
    spot = room.by_wall(dice(1.2, 1.8), dice(0.2, 0.45), room.height, gap=0, front=0.7, snug=0)
    if spot is None:
        return
    pen, width, depth, height = spot._replace(pen=spot.pen.labelled(WALL))
    mouth, lintel, mantel = dice(0.55, 0.9), dice(0.6, 0.85), dice(1.05, 1.35)
    face = dice.pick((materials.masonry(dice), materials.stone(dice), style.trim))
    for side in (-1, 1):
        pen.draw((side * mouth / 2, side * width / 2), depth, (0, mantel), face)
    pen.draw(mouth, depth, (lintel, mantel), face)
    pen.draw(mouth, (-depth / 2, 0.03 - depth / 2), (0, lintel), materials.black(dice))
    pen.draw(width, depth, (mantel, height), dice.pick((face, style.wall, style.wall)))
    pen.labelled(FLOOR).draw(
        width, (-depth / 2, depth / 2 + 0.35), (0, dice(0.01, 0.06)), materials.stone(dice)
    )
    shelf = Spot(spot.pen.at(y=depth / 2 + 0.08, z=mantel), width + 0.1, 0.16, 0.35)
    shelf.pen.draw(shelf.width, shelf.depth, (-0.07, 0), style.veneer())
    strew(style, shelf, 4)
    above = pen.at(y=depth / 2, z=mantel + 0.2)
    if dice.chance(0.3):
        draw_wall_screen(dice, above, 0.7 * width, 0.08)
    elif dice.chance(0.4):
        draw_mirror(style, Spot(above.at(y=0.015), 0.65 * width, 0.03, 0.7))


def add_console(room: Room) -> None:
    """A narrow table against a wall."""
    dice = room.dice
    if spot := room.by_wall(dice(0.6, 1.4), dice(0.28, 0.45), dice(0.7, 0.88), front=0.5, snug=0.2):
        draw_table(room.style, spot, room.style.veneer())
        strew_top(room, spot, 2)


def add_stairs(room: Room) -> None:
    """A flight along a wall, up to the ceiling or to a landing, or a winding one."""
    dice, style = room.dice, room.style
    if any(solid.label == STAIRS for solids in room.pen.scene.values() for solid in solids):
        return
    if model := style.model("stairs", 0.15, (0, 4)):
        if spot := room.by_wall(*model.size[:2], min(room.height, 3.6), snug=1):
            draw_model(style, model, as_object(spot, STAIRS))
        return
    going, rise, depth = dice(0.23, 0.3), dice(0.16, 0.2), dice(0.8, 1.2)
    steps = int(room.height / rise) if dice.chance(0.6) else dice.whole(3, 9)
    spot = room.by_wall(
        going * steps, depth, room.height, narrowest=1.5, gap=0, front=0.6, snug=0.9
    )
    if spot is None:
        return
    steps, way = int(spot.width / going + 0.01), dice.sign()
    pen = spot.pen.at(-way * spot.width / 2, turn=-90 * way).new_object(STAIRS)
    tread = dice.pick((style.veneer(), style.floor, materials.stone(dice)))
    riser = dice.pick((tread, style.trim))
    form = dice.weighted({"boxed in": 5, "closed": 3, "open": 2})
    for step in range(steps):
        here, top = pen.at(y=going * step), rise * (step + 1)
        underside = max(0, top - 2 * rise)
        here.draw(depth, (-0.025, going), (top - 0.04, top), tread)
        if form != "open":
            here.draw(depth - 0.02, (0, going), (underside, top - 0.04), riser)
        if form == "boxed in":
            here.labelled(WALL).draw(depth - 0.02, (0, going), (0, underside), style.wall)
    _draw_banister(room, pen.at(-way * (depth / 2 - 0.03)), going, rise, steps)


def _draw_banister(room: Room, foot: Pen, going: float, rise: float, steps: int) -> None:
    dice = room.dice
    finish, run = dice.pick((room.style.trim, materials.metal(dice))), going * steps
    slope = foot.at(lean=math.degrees(math.atan2(rise, going)))
    slope.draw(0.05, (0.2, math.hypot(going, rise) * steps), (-0.12, 0.12), finish)
    # The rail ends where it meets the ceiling.
    run = min(run, (room.height - 1.05) * going / rise)
    rail = foot.at(z=1, lean=math.degrees(math.atan2(rise, going)))
    rail.draw(0.06, (0, run * math.hypot(1, rise / going)), 0.06, room.style.veneer())
    foot.draw(0.09, 0.09, (0, 1.1), finish)
    for y in spaced(run, dice.pick((0.12, 0.14, 0.8))):
        level = (y + run / 2) * rise / going
        foot.at(y=y + run / 2).draw(0.03, 0.03, (level, level + 1), finish)
