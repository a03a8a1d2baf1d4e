"""Boards to write on, ceiling lamps and services."""

import shapely

from danet.simulator import materials, pipes
from danet.simulator.choices import Kind
from danet.simulator.hangings import draw_framed
from danet.simulator.materials import Material, Pattern
from danet.simulator.placing import repeat, spaced
from danet.simulator.room import Room
from danet.simulator.scene import BOARD, LAMP, Spot
from danet.simulator.shapes import BALL, BOWLS, BOX, CONE, CYLINDER, PIPE, SHADES
from danet.simulator.style import Style, as_object, draw_model


def add_board(room: Room) -> None:
    dice = room.dice
    width = dice.pick((dice(0.9, 1.9), dice(1.7, 2.5), dice(1.2, 4)))
    height, depth = dice(0.85, 1.35), dice(0.01, 0.035)
    spot = room.by_wall(
        width + 0.2, depth, height, bottom=dice(0.8, 1.05), narrowest=1.1, gap=0, snug=0.15
    )
    if spot is None:
        return
    room.keep_clear(Spot(spot.pen.at(y=0.25, z=0.2), spot.width - 0.2, 0.5, height - 0.2))
    draw_board(room.style, spot._replace(width=spot.width - 0.2))


def draw_board(style: Style, spot: Spot) -> None:
    dice = style.dice
    pen, width, depth, height = as_object(spot, BOARD)
    # In a photograph a whiteboard is hardly brighter than a white wall, only less yellow.
    brightness = max(0.78, *style.wall.color) * dice(0.86, 1.12)
    color = materials.hsv(dice.pick((60, 120, 200, 230)), dice(0, 0.07), brightness)
    ink = materials.hsv(dice.pick((0, 140, 220, 220)), dice(0, 0.35), dice(0.55, 0.95) * brightness)
    if dice.chance(0.25 if width > 2.8 else 0.04):
        color, ink = materials.hsv(150, dice(0, 0.5), dice(0.15, 0.35)), (0.6, 0.6, 0.6)
    face = Material(color, ink, Pattern.WRITING, dice(0.02, 0.05))
    frame = dice.pick((materials.grey(dice), materials.metal(dice), materials.wood(dice)))
    draw_framed(Spot(pen, width, depth, height), face, frame, dice(0.012, 0.045))
    if dice.chance(0.55):
        pen.draw(width * dice.pick((1, dice(0.3, 1))), (0, dice(0.03, 0.08)), (0, 0.025), frame)


def add_lamps(room: Room) -> None:
    """A grid of like lamps: recessed, on the ceiling or hanging."""
    dice, middle, light = room.dice, room.middle(), materials.lamp(room.dice)
    flush = dice(0.01, 0.1)
    # Length, width, height, the gap above (negative where recessed) and shape.
    troffer = (dice.pick((0.6, 0.6, 1.2)), 0.6, 0.0, -dice(0.03, 0.15), BOX)
    panel = (dice.pick((0.6, 1.2)), dice.pick((0.15, 0.3, 0.6)), flush, 0.0, BOX)
    strip = (dice(1.2, 3), dice(0.1, 0.35), dice(0.05, 0.12), dice(0.15, 0.6), BOX)
    disc = (across := dice(0.15, 0.45), across, flush, 0.0, CYLINDER)
    pendant = (
        across + 0.1,
        across + 0.1,
        dice(0.15, 0.3),
        dice(0.1, 0.5),
        dice.pick((CONE, BALL, *SHADES)),
    )
    dome = (across + 0.08, across + 0.08, dice(0.08, 0.16), 0.0, BOWLS[0])
    weights = (0.3, 1, 0, 6, 8, 6) if room.style.home else (42, 20, 26, 7, 4, 1)
    if room.kind in (Kind.WORKSHOP, Kind.HALL, Kind.UNFINISHED):
        weights = (5, 25, 45, 2, 23, 0)
    types = dict(zip((troffer, panel, strip, disc, pendant, dome), weights, strict=True))
    length, width, height, gap, shape = dice.weighted(types)
    gap = min(gap, max(0, room.height - height - 2.15))
    if gap > 0 and room.height > 3.8:
        gap *= 3 * (room.height - 2.7) / room.height + 1
    pitch = dice(3, 5) if room.style.home else length + dice(0.6, 1.8) + 0.1 * middle.width
    model = room.style.model("hanging lamp", 0.25 * room.style.home, (0, 1))
    if model and model.size[0] < middle.depth / 2:
        length, width, height, gap = *model.size[:2], min(model.size[2], room.height - 1.85), 0
    else:
        model = None
    for x in spaced(middle.width - 0.8, pitch):
        for y in spaced(middle.depth, dice(2.6, 2.9)):
            pen = middle.pen.at(x, y, room.height - max(gap, 0) - height)
            if not room.take(Spot(pen.at(z=-0.02), length, width, height + 0.02), loose=True):
                continue
            room.lamps.append(pen.at(z=-0.15).position)
            if gap < 0:
                draw_recessed_lamp(room, Spot(pen, length, width, -gap), light)
                continue
            pen = pen.new_object(LAMP)
            if model:
                draw_model(room.style, model, Spot(pen, length, width, height))
                continue
            pen.draw(length, width, (0, height), light, shape)
            for side in (-0.35, 0.35) if length > 1 else (0,):
                pen.at(side * length).draw(0.012, 0.012, (height, height + gap), room.style.trim)


def draw_recessed_lamp(room: Room, well: Spot, light: Material) -> None:
    pen, length, width, depth = as_object(well, LAMP)
    corners = [pen.at(side * length / 2, side * width / 2).position[:2] for side in (-1, 1)]
    room.ceiling -= shapely.box(*corners[0], *corners[1])
    pen.at(z=depth).draw(length, width, 0, light)
    pen.draw(length, 0.16, (0, depth), light, PIPE)
    for side in (-1, 1):
        pen.at(side * length / 2).draw(0, width, (0, depth), light)
        pen.at(y=side * width / 2).draw(length, 0, (0, depth), light)


def add_services(room: Room) -> None:
    """Light troughs, pipes, ducts and vents, some of which look like beams."""
    dice, middle = room.dice, room.middle()
    if room.height > 2.6 and dice.chance(0.33):
        depth, height = dice(0.1, 0.25), dice(0.1, 0.25)
        bottom = min(dice(2.15, 2.4), room.height - height - 0.15)
        finish = dice.pick((room.style.wall, materials.white(dice)))
        if spot := room.by_wall(9, depth, height, bottom=bottom, narrowest=2.5, gap=0):
            spot.pen.new_object(LAMP).draw(
                spot.width, depth, (0, height), finish._replace(lumps=0.008)
            )
    exposed = {
        Kind.WORKSHOP: 0.9,
        Kind.HALL: 0.6,
        Kind.UNFINISHED: 0.6,
        Kind.STORAGE: 0.35,
        Kind.SHOP: 0.35,
    }
    if room.kind in exposed and dice.chance(exposed[room.kind]):
        repeat(room, pipes.add_ceiling_pipes, 1, 2 + room.outline.area / 20)
        repeat(room, pipes.add_wall_pipes, 0, 3)
        repeat(room, pipes.add_risers, 0, 3)
    elif room.height > 2.7 and dice.chance(0.16):
        repeat(room, pipes.add_ceiling_pipes, 1, 2.5)
    repeat(room, pipes.add_risers, 0, 0.2)
    for _ in dice.times(0, 2):
        x, y = dice(-0.4, 0.4) * middle.width, dice(-0.4, 0.4) * middle.depth
        across, drop = dice(0.1, 0.45), dice.pick((0.02, 0.05, dice(0.05, 0.3)))
        spot = Spot(middle.pen.at(x, y, room.height - drop), across, across, drop)
        if room.take(spot):
            spot.pen.draw(across, across, (0, drop), materials.white(dice))
