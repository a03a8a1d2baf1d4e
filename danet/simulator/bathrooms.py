"""Baths, showers, toilets and washbasins."""

from danet.simulator import materials
from danet.simulator.cloth import draw_folds
from danet.simulator.clutter import strew
from danet.simulator.hangings import draw_mirror
from danet.simulator.materials import Material
from danet.simulator.placing import centres, spaced
from danet.simulator.room import Room
from danet.simulator.scene import (
    BATHTUB,
    CABINET,
    CURTAIN,
    DOOR,
    FLOOR,
    LAMP,
    SINK,
    TOILET,
    WALL,
    Pen,
    Spot,
)
from danet.simulator.shapes import BASINS, BOWLS, BUCKET, CYLINDER, DISC, PIPE, ROD, ROUNDED
from danet.simulator.sinks import draw_sink_unit, draw_tap
from danet.simulator.storage import draw_cabinet
from danet.simulator.style import Style, as_object, draw_model


def add_bath(room: Room, china: Material) -> bool:
    dice, style = room.dice, room.style
    size = (dice(1.5, 1.85), dice(0.7, 0.85), dice(0.38, 0.6))
    if not (spot := room.by_wall(*size, narrowest=1.25, gap=0, snug=1)):
        return False
    pen, width, depth, height = tub = as_object(spot, BATHTUB)
    if model := style.model("bath", 0.2):
        draw_model(style, model, tub._replace(height=min(model.size[2], 0.75)), china)
    else:
        pen.draw(width, depth, (0.06, height), china, dice.pick(BASINS[1:]))
        apron = china if dice.chance(0.75) else materials.tiles(dice)
        for side in (-1, 1):
            pen.at(y=side * depth / 2).draw(width, 0, (0, height), apron)
            pen.at(side * width / 2).draw(0, depth, (0, height), apron)
        draw_tap(dice, pen.at(0.04 - width / 2, z=height, turn=-90), 0.12)
    strew(style, Spot(spot.pen.at(y=0.05 - depth / 2, z=height), width, 0.09, 0.25), 3, "ornament")
    _enclose(room, spot, dice.weighted({"curtain": 55, "glass": 15, "open": 30}))
    return True


def add_shower(room: Room, china: Material) -> None:
    dice = room.dice
    model = room.style.model("shower", 0.12)
    size = model.size if model else (dice(0.8, 1.3), dice(0.75, 0.95), dice(0.04, 0.15))
    if not (spot := room.by_wall(*size, gap=0, snug=1)):
        return
    if model:
        draw_model(room.style, model, spot)
        return
    spot.pen.labelled(FLOOR).draw(spot.width, spot.depth, (0, spot.height), china)
    _enclose(room, spot, dice.pick(("curtain", "glass")))


def _enclose(room: Room, tray: Spot, screen: str) -> None:
    """Tiles and a shower head on the wall, and a curtain or glass before them."""
    dice = room.dice
    pen, width, depth, rim = tray
    top = min(dice(1.85, 2.1), room.height - 0.05)
    back = Spot(pen.at(y=0.02 - depth / 2, z=rim), width, 0.04, top - rim)
    if room.is_free(back, loose=True) and dice.chance(0.75):
        back.pen.labelled(WALL).draw(width, (-0.02, -0.01), (0, back.height), materials.tiles(dice))
    room.fill(tray._replace(height=top))
    head = pen.at(dice.sign() * (width / 2 - 0.3), 0.05 - depth / 2, 1)
    if model := room.style.model("shower head", 0.4):
        draw_model(room.style, model, Spot(head.at(y=0.1), 0.22, 0.3, top - 1))
    else:
        head.draw(0.03, 0.03, (0, top - 1), chrome := materials.steel(dice), ROD)
        head.at(y=0.12, z=top - 1).draw(0.13, 0.2, 0.04, chrome, CYLINDER)
    front, end = pen.at(y=depth / 2), dice.sign() * width / 2
    if screen == "curtain":
        front.at(z=top).draw(width, 0.03, 0.03, materials.steel(dice), PIPE)
        cloth = materials.white(dice) if dice.chance(0.35) else materials.textile(dice, 0.55)
        drawn = dice.pick((1, dice(0.2, 0.5), dice(0.4, 0.9)))
        across, up = (end, end * (1 - 2 * drawn)), (dice(0.08, 0.3), top)
        draw_folds(
            dice, front.at(y=0.04).new_object(CURTAIN), across, up, cloth, 0.14 - 0.08 * drawn
        )
    elif screen == "glass":
        door, frame = front.at(y=-0.03).new_object(DOOR), materials.steel(dice)
        other = -end * dice.pick((0, 1, 1))
        door.draw((end, other), 0, (rim, top), materials.glass(dice))
        for x in (end, other, 0):
            door.at(0.98 * x).draw(0.03, 0.03, (rim, top), frame)
        for z in (rim, top):
            door.at(z=z).draw((end, other), 0.04, 0.04, frame)


def add_toilet(room: Room, china: Material) -> None:
    depth = room.dice(0.6, 0.75)
    spot = room.by_wall(0.66, depth, 0.8, front=0.35, snug=0.6)
    if spot := spot or room.by_wall(0.5, depth, 0.8, loose=True):
        _draw_toilet(room.style, spot.pen, depth, china)


def _draw_toilet(style: Style, pen: Pen, depth: float, china: Material) -> None:
    dice, pen = style.dice, pen.new_object(TOILET)
    width, seat, back = dice(0.36, 0.42), dice(0.38, 0.45), -depth / 2
    if model := style.model("toilet", 0.45):
        draw_model(
            style, model, Spot(pen, width + 0.02, depth, model.size[2] * dice(0.95, 1.08)), china
        )
        return
    bowl, tank = (back + 0.18, depth / 2), dice.chance(0.8 if style.home else 0.35)
    pen.draw(0.24, (back + 0.05, depth / 2 - 0.14), (0 if tank else 0.15, 0.25), china, ROUNDED)
    pen.draw(width, bowl, (0.16, seat), china, BOWLS[0])
    pen.draw(0.3, (back, back + 0.25), (0.22, seat), china)
    lid = china if dice.chance(0.85) else materials.textile(dice)
    if dice.chance(0.55):
        pen.draw(width, bowl, (seat, seat + 0.035), lid, CYLINDER)
    else:
        pen.at(y=back + 0.22, z=seat, lean=6).draw(width, 0.03, (0, 0.44), lid, DISC)
    if tank:
        wide, top = dice(0.38, 0.52), dice(0.7, 0.84)
        pen.draw(wide, (back, back + 0.19), (seat - 0.03, top), china, ROUNDED)
        pen.draw(wide + 0.03, (back, back + 0.21), (top - 0.03, top + 0.01), china, ROUNDED)
        strew(style, Spot(pen.at(y=back + 0.1, z=top + 0.01), wide, 0.16, 0.2), 1.5, "ornament")


def add_washbasins(room: Room, china: Material) -> None:
    """In a vanity, on pedestals or hung on the wall, under a mirror."""
    dice, style = room.dice, room.style
    vanity, height = dice.chance(0.62), dice(0.78, 0.9)
    count = dice.weighted({1: 9, 2: 1} if style.home else {1: 1, 2: 2, 3: 1})
    width = count * (dice(0.6, 1.35 if count == 1 else 0.9) if vanity else dice(0.55, 0.75))
    depth = dice(0.45, 0.58) if vanity else dice(0.4, 0.5)
    spot = room.by_wall(width, depth, height, narrowest=0.5, gap=0, front=0.4, snug=0.6)
    if not (spot := spot or room.by_wall(0.48, 0.4, height, gap=0, loose=True)):
        return
    places = centres(spot.width, max(1, min(count, int(spot.width / 0.55))))
    each, finish, whole = spot.width / len(places), style.veneer(), spot.pen.new_object(CABINET)
    top = dice.pick((china, materials.stone(dice)))
    for x in places:
        if vanity:
            draw_sink_unit(
                style, Spot(whole.at(x), each, spot.depth, height), finish, top, kitchen=False
            )
        else:
            _draw_basin(style, Spot(spot.pen.at(x), min(each, 0.62), spot.depth, height), china)
    for side in (-1, 1) if vanity and each > 0.7 else ():
        corner = Spot(spot.pen.at(side * (spot.width / 2 - 0.1), z=height), 0.18, spot.depth, 0.28)
        strew(style, corner, 4, "ornament")
    _hang_over_basin(room, spot)


def _draw_basin(style: Style, spot: Spot, china: Material) -> None:
    dice = style.dice
    pen, width, depth, height = spot = as_object(spot, SINK)
    if model := style.model("washbasin", 0.45):
        tall = model.size[2] if model.elevation else height + 0.08
        draw_model(style, model, Spot(pen.at(z=height + 0.08 - tall), width, depth, tall), china)
        return
    pen.draw(
        width,
        (0.05 - depth / 2, depth / 2),
        (height - dice(0.15, 0.22), height),
        china,
        dice.pick(BOWLS),
    )
    pen.draw(0.92 * width, (-depth / 2, 0.12 - depth / 2), (height - 0.1, height + 0.005), china)
    draw_tap(dice, pen.at(y=0.06 - depth / 2, z=height), dice(0.1, 0.18))
    stem, bottom = (dice(0.15, 0.22), 0) if dice.chance(0.55) else (0.06, 0.45)
    pen.at(y=-0.05).draw(stem, stem, (bottom, height - 0.15), china, CYLINDER)


def _hang_over_basin(room: Room, basin: Spot) -> None:
    dice = room.dice
    width, depth = max(0.4, basin.width * dice(0.6, 1)), dice.pick((0.02, 0.02, 0.13))
    wall = basin.pen.at(y=-basin.depth / 2, z=basin.height + dice(0.12, 0.4))
    spot = Spot(wall.at(y=depth / 2), width, depth, dice(0.55, 0.95))
    if not room.take(spot, loose=True):
        return
    if depth > 0.1:
        draw_cabinet(room.style, as_object(spot, CABINET), room.style.veneer(), drawers=0)
    if depth < 0.1 or dice.chance(0.6):
        draw_mirror(room.style, Spot(wall.at(y=depth + 0.02), width, 0.02, spot.height))
    if dice.chance(0.45):
        light, glow = wall.at(y=0.08, z=spot.height + 0.1).new_object(LAMP), materials.shade(dice)
        for x in spaced(0.7 * width, 0.18):
            light.at(x).draw(0.15, 0.14, 0.12, glow, BUCKET)


def add_stalls(room: Room, china: Material) -> None:
    """The cubicles of a public washroom."""
    dice = room.dice
    if spot := room.by_wall(dice(1, 3), 1.3, 1.95, narrowest=0.9, gap=0, front=0.5, snug=1):
        pen, width, depth, height = spot
        finish, count = materials.laminate(dice), max(1, round(width / 0.95))
        for index in range(count + 1):
            x = width * (index / count - 0.5)
            pen.labelled(WALL).at(x).draw(0.03, depth, (0.25, height), finish)
            if index < count:
                leaf = pen.at(x, depth / 2, turn=-dice.pick((0, dice(0, 85), 85))).new_object(DOOR)
                leaf.draw((0, width / count), 0.03, (0.25, height), finish)
                _draw_toilet(room.style, pen.at(x + width / count / 2, -0.32), 0.65, china)
