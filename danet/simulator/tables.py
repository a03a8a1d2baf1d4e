"""Desks and tables, with the chairs at them and the things on them."""

import numpy as np

from danet.simulator import materials
from danet.simulator.cloth import draw_drape
from danet.simulator.clutter import draw_thing, strew
from danet.simulator.electronics import draw_lamp, draw_screen
from danet.simulator.materials import Material
from danet.simulator.placing import centres
from danet.simulator.plants import draw_plant
from danet.simulator.room import Room
from danet.simulator.scene import CABINET, CLUTTER, TABLE, Pen, Spot
from danet.simulator.seating import ChairDesign, draw_legs
from danet.simulator.shapes import BOX, CYLINDER, ROUNDED, Shape
from danet.simulator.storage import add_shelves_above, draw_cabinet, draw_cupboard
from danet.simulator.style import Style, as_object, draw_model


def draw_table(style: Style, spot: Spot, finish: Material, shape: Shape = BOX) -> Pen:
    """Returns the pen of the new table."""
    dice = style.dice
    pen, width, depth, height = spot = as_object(spot, TABLE)
    under = height - dice(0.025, 0.05)
    glazed = style.home and dice.chance(0.06)
    pen.draw(width, depth, (under, height), materials.glass(dice) if glazed else finish, shape)
    frame = finish if dice.chance(0.8 if style.home else 0.5) else materials.metal(dice)
    support = dice.weighted(
        {"legs": 16 if style.home else 4, "panels": 4, "trestles": 2}
        if shape is BOX
        else {"legs": 1, "posts": 2}
    )
    ends = np.linspace(0.03 - width / 2, width / 2 - 0.03, 2 + int(width / 2.4))
    if support == "legs":
        inset = 0.94 if shape is BOX else 0.68
        draw_legs(Spot(pen, inset * width, inset * depth, under), dice(0.035, 0.07), frame)
        if dice.chance(0.5):
            pen.draw(inset * width, inset * depth, (under - 0.07, under), frame)
        if style.home and (height < 0.65 or depth < 0.5) and dice.chance(0.4):
            pen.at(z=0.3 * height).draw(inset * width, inset * depth, 0.02, finish)
    elif support == "posts":
        for x in (0,) if width < 1.5 else (-0.28 * width, 0.28 * width):
            pen.at(x).draw(across := dice(0.07, 0.2), across, (0, under), frame, CYLINDER)
            for turn in (45, 135):
                pen.at(x, turn=turn).draw(0.7 * depth, 0.07, (0, 0.06), frame)
    elif support == "trestles":
        for x in 0.9 * ends:
            pen.at(x).draw(0.06, 0.09, (0, under), frame)
            pen.at(x).draw(0.07, 0.9 * depth, (0, 0.04), frame)
    else:
        for x in ends:
            pen.at(x).draw(0.03, depth * dice.pick((0.95, 0.95, 0.5)), (0, under), finish)
        if dice.chance(0.55):
            pen.at(y=0.04 - depth / 2).draw(width, 0.02, (dice(0, 0.55) * height, under), finish)
    return pen


def seat(room: Room, pen: Pen, chair: ChairDesign, disorder: float = 1) -> None:
    """A chair near the pen, if there is space. It may be pushed partly under a table."""
    dice = room.dice
    for _ in range(3):
        x, y = dice.around(0.3 * disorder), dice(-0.35 * disorder, 0.12)
        here = pen.at(x, y, turn=dice.around(8 + 90 * disorder))
        core = Spot(here.at(z=0.8), 0.42, 0.42, 0.2)
        if (
            room.holds(Spot(here, 0.56, 0.6, 1))
            and room.is_free(Spot(here, 0.1, 0.1, 0.5), loose=True)
            and room.take(core, loose=True)
        ):
            room.fill(Spot(here, 0.42, 0.42, 0.8))
            chair(here)
            if model := room.style.model("seated person", 0.012, (1.2, 1.5)):
                draw_model(room.style, model, Spot(here.at(y=0.2).labelled(CLUTTER), *model.size))
            return


def draw_desk(room: Room, spot: Spot, finish: Material, chair: ChairDesign) -> None:
    """A desk with a workplace every so often."""
    style, dice = room.style, room.dice
    pen, width, depth, height = spot
    if width < 1.9 and (model := style.model("desk", 0.3 if style.home else 0.08, (0.7, 0.8))):
        draw_model(style, model, spot := as_object(spot, TABLE), finish)
        pen = spot.pen
    else:
        pen = draw_table(style, spot, finish)
    top = pen.at(z=height)
    places = max(1, round(width / dice(1.3, 2.2)))
    for x in centres(width, places):
        if dice.chance(0.85):
            seat(room, pen.at(x, depth / 2 + 0.18, turn=180), chair)
        screens = dice.weighted({0: 35, 1: 48, 2: 17})
        for offset in centres(0.55 * screens, screens):
            stand = top.at(
                x + offset, dice(0.15, 0.3) - depth / 2, turn=60 * offset + dice.around(20)
            )
            draw_screen(style, stand, dice(0.42, 0.62))
        if screens:
            top.at(x, depth / 2 - 0.17).labelled(CLUTTER).draw(
                0.44, 0.15, (0, 0.025), materials.metal(dice)
            )
        side = dice.sign() * (width / places / 2 - 0.26)
        if width > 1.1 and dice.chance(0.45):
            drawers = Spot(pen.at(x + side, 0.02), 0.42, depth - 0.1, height - dice(0.04, 0.14))
            if dice.chance(0.2 if style.home else 0.6):
                draw_cabinet(
                    style, as_object(drawers, CABINET), dice.pick((finish, materials.metal(dice)))
                )
            else:
                draw_cabinet(style, drawers, finish)
        if dice.chance(0.2 + 0.5 * style.mess):
            below = pen.at(x - side, dice(-0.1, 0.2)).labelled(CLUTTER)
            draw_thing(dice, Spot(below, dice(0.2, 0.4), dice(0.3, 0.45), dice(0.25, 0.5)))
    strew(style, Spot(top, width, depth, 0.6))


def draw_seated_table(room: Room, spot: Spot, chair: ChairDesign, taken: float = 0.85) -> None:
    """A table with chairs at the share `taken` of its places."""
    style, dice = room.style, room.dice
    pen, width, depth, height = spot
    if model := style.model("table", 0.4 if style.home else 0.12, (0.68, 0.82)):
        pen = pen.new_object(TABLE)
        draw_model(style, model, spot._replace(pen=pen), style.veneer())
    else:
        shapes = (CYLINDER, CYLINDER, BOX) if width < 1.2 * depth else (BOX, BOX, ROUNDED, CYLINDER)
        pen = draw_table(style, spot, style.veneer(), shape := dice.pick(shapes))
        if shape is BOX and dice.chance(0.25 if style.home else 0.02):
            draw_drape(
                dice,
                Spot(pen, width + 0.03, depth + 0.03, height),
                dice(0.1, 0.35),
                materials.textile(dice),
                0.002,
                0.015,
            )
    count, disorder = max(1, int(width / dice(0.62, 0.85))), dice(0.05, 0.5)
    places = [pen.at(side * (width / 2 + 0.17), turn=90 * side) for side in (-1, 1)]
    for x in centres(width, count):
        places += [pen.at(x, side * (depth / 2 + 0.17), turn=90 + 90 * side) for side in (-1, 1)]
    for place in places:
        if dice.chance(taken):
            seat(room, place, chair, disorder)
    strew(style, Spot(pen.at(z=height), 0.7 * width, 0.7 * depth, 0.4), 0.9 if style.home else 0.45)


def draw_low_table(style: Style, spot: Spot) -> None:
    if model := style.model("table", 0.35, (0.25, 0.6)):
        pen = spot.pen.new_object(TABLE)
        draw_model(style, model, spot._replace(pen=pen), style.veneer())
    else:
        pen = draw_table(
            style, spot, style.veneer(), style.dice.pick((BOX, BOX, ROUNDED, CYLINDER))
        )
    strew(style, Spot(pen.at(z=spot.height), 0.7 * spot.width, 0.7 * spot.depth, 0.3))


def add_end_table(room: Room, spot: Spot, label: int = TABLE) -> None:
    """If the spot is free, a small table or night stand, mostly with a lamp."""
    style, dice = room.style, room.dice
    if not room.take(spot):
        return
    if label == TABLE:
        draw_table(style, spot, style.veneer(), dice.pick((BOX, BOX, CYLINDER)))
    else:
        draw_cupboard(style, spot, drawers=0.85)
    top = spot.pen.at(z=spot.height).labelled(CLUTTER)
    if dice.chance(0.65):
        draw_lamp(style, top.at(dice.around(0.08), -0.04), tall := dice(0.35, 0.8))
        room.fill(Spot(top, 0.3, spot.depth, tall))
    elif dice.chance(0.3):
        draw_plant(style, Spot(top, 0.45, 0.45, dice(0.3, 0.7)))
    strew(style, Spot(top, spot.width, spot.depth, 0.25), 1.5)


def add_desks(room: Room, chair: ChairDesign, count: int) -> None:
    """Desks along the walls, where neighbours join into an L or a U, or facing the room."""
    dice, finish = room.dice, room.style.veneer()
    depth, height, fitted = (
        dice(0.6, 0.82),
        dice(0.71, 0.77),
        dice.chance(0.1 if room.style.home else 0.6),
    )
    spots = []
    for _ in range(count):
        width = dice(2, 5.5) if fitted else dice(0.95, 1.8) if room.style.home else dice(1.2, 2.1)
        if not fitted and dice.chance(0.25):
            spot = room.in_the_open(width, depth, height, margin=0.25)
        else:
            spot = room.by_wall(width, depth, height, narrowest=min(width, 1), front=0.6, snug=0.85)
        if spot is None:
            continue
        spots.append(spot)
        if dice.chance(0.15 if room.style.home else 0.4):
            side, reach = dice.sign(), dice(0.8, 1.6)
            pen = spot.pen.at(side * (spot.width - depth) / 2, (depth + reach) / 2, turn=90 * side)
            if room.take(wing := Spot(pen, reach, depth, height), loose=dice.chance(0.3)):
                spots.append(wing)
    for spot in spots:
        draw_desk(room, spot, finish, chair)
        if dice.chance(0.25 if room.style.home else 0.1):
            add_shelves_above(room, spot)


def add_table(room: Room, chair: ChairDesign, width: float, depth: float) -> None:
    """With chairs: in the open, or in a small home against a wall."""
    size = (width, depth, room.dice(0.71, 0.77))
    spot = room.in_the_open(*size, margin=0.4)
    if spot is None and room.style.home:
        spot = room.in_the_open(*size, margin=0.15) or room.by_wall(*size, narrowest=0.7, front=0.6)
    if spot:
        draw_seated_table(room, spot, chair, 0.85 if room.style.home else 0.7)


def add_spare_chairs(room: Room, chair: ChairDesign, most: float) -> None:
    for _ in room.dice.times(0, most):
        if spot := room.by_wall(0.65, 0.65, 0.9, gap=0.08):
            chair(spot.pen.at(turn=room.dice.around(25)))
