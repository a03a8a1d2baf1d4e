"""Open shelves, which are bookcases with their books, and closed cabinets."""

import numpy as np

from danet.simulator import materials
from danet.simulator.clutter import draw_thing, strew_top
from danet.simulator.electronics import draw_screen
from danet.simulator.hangings import draw_hangers, draw_mirror
from danet.simulator.materials import Material, Pattern
from danet.simulator.placing import add_model, centres, spaced
from danet.simulator.room import Room
from danet.simulator.scene import BOOKCASE, CABINET, CLUTTER, Spot
from danet.simulator.seating import draw_legs
from danet.simulator.style import Style, as_object, draw_model


def add_bookcases(room: Room, *, racks: bool = False) -> None:
    """One bookcase, or a row of like ones."""
    dice, style = room.dice, room.style
    if not racks and add_model(room, "bookcase", BOOKCASE, 0.1, finish=style.veneer(), front=0.4):
        return
    unit, depth = dice(0.7, 1.1), dice(0.4, 0.6) if racks else dice(0.27, 0.42)
    height = dice.pick((dice(1.7, 2.25), dice(1.8, 2.25), dice(0.75, 1.8)))
    form = "rack" if racks else dice.weighted({"case": 74, "rack": 8, "brackets": 18})
    bottom = dice(0.9, 1.4) if form == "brackets" else 0
    height = min(dice(0.5, 1.3) if bottom else height, room.height - bottom - 0.1)
    width = unit * dice.pick((0.7, 1, 1, 1, 2, 3) if style.home else (1, 1, 1, 2, 2, 3, 4))
    spot = room.by_wall(
        width, depth, height, bottom=bottom, narrowest=min(width, 0.65), front=0.3, snug=0.75
    )
    if spot is None:
        return
    finish = materials.metal(dice) if form == "rack" else style.veneer()
    count, pitch = max(1, round(spot.width / unit)), dice(0.4, 0.55) if racks else dice(0.29, 0.42)
    fullness = dice.pick((dice(0, 0.5), dice(0.4, 1), dice(0.7, 1)))
    spot = as_object(spot, BOOKCASE)
    for x in centres(spot.width, count):
        bay = Spot(spot.pen.at(x), spot.width / count, depth, height)
        draw_bay(style, bay, form, finish, pitch, fullness)
    if dice.chance(0.65):
        strew_top(room, spot)


def draw_bay(
    style: Style, bay: Spot, form: str, finish: Material, pitch: float, fullness: float
) -> None:
    """Shelves `pitch` apart, in a "case", in a "rack" or on "brackets"."""
    pen, width, depth, height = bay
    dice = style.dice
    if form == "rack":
        draw_legs(bay, 0.04, finish)
    elif form == "case":
        for side in (-1, 1):
            pen.at(side * (width / 2 - 0.012)).draw(0.024, depth, (0, height), finish)
        pen.at(y=0.01 - depth / 2).draw(width, 0.01, (0, height), finish)
    levels = np.linspace(0.07, height, 1 + max(1, round(height / pitch)))
    for z in levels:
        pen.draw(width - 0.01, depth, (z - 0.028, z), finish)
    closed = 2 if form == "case" and len(levels) > 4 and dice.chance(0.18) else 0
    if closed:
        pen.at(y=depth / 2).draw(width, 0.02, (0.03, levels[closed]), finish)
    for z in levels[closed:-1]:
        shelf = Spot(pen.at(z=z), width - 0.06, depth, levels[1] - levels[0] - 0.04)
        _fill_shelf(style, shelf, fullness, 0.25 if form == "rack" else 0.75)


def _fill_shelf(style: Style, shelf: Spot, fullness: float, share_of_books: float) -> None:
    pen, width, depth, height = shelf
    dice, x = style.dice, -width / 2
    while x < width / 2 - 0.08:
        run = min(dice(0.1, 0.4), width / 2 - x)
        here, x = pen.at(x + run / 2), x + run
        if not dice.chance(fullness):
            continue
        if dice.chance(share_of_books):
            reach = (0.03 - depth / 2, depth / 2 - dice(0.01, 0.12))
            here.draw(run, reach, (0, min(height, dice(0.17, 0.32))), materials.books(dice))
        else:
            here = here if share_of_books > 0.5 else here.labelled(CLUTTER)
            draw_thing(dice, Spot(here, 0.9 * run, 0.75 * depth, height * dice(0.25, 0.9)))


def add_cabinet(room: Room) -> None:
    """A filing cabinet, chest, sideboard or cupboard."""
    dice = room.dice
    height = dice.pick((dice(0.6, 1), dice(0.7, 1.5), dice(1.3, 2.1)))
    width = dice.pick((dice(0.4, 0.7) if room.style.home else 0.42, dice(0.7, 1), dice(0.8, 1.8)))
    _add_cupboard(room, width, dice(0.35, 0.55) if room.style.home else dice(0.4, 0.62), height)


def add_wardrobe(room: Room) -> None:
    dice = room.dice
    height = min(dice(1.8, 2.4), room.height - 0.02)
    size = (dice(0.8, 2.4), dice(0.52, 0.65), height)
    if dice.chance(0.15):
        if spot := room.by_wall(*size, narrowest=0.7, front=0.4, snug=0.8):
            _draw_open_wardrobe(room.style, as_object(spot, CABINET))
        return
    spot = _add_cupboard(room, *size)
    if spot and dice.chance(0.18):
        door = spot.pen.at(dice.pick((-0.25, 0, 0.25)) * spot.width, spot.depth / 2 + 0.01, 0.2)
        door.draw(0.4 * spot.width, 0.01, (0, height - 0.35), materials.mirror(dice))


def _draw_open_wardrobe(style: Style, spot: Spot) -> None:
    pen, width, depth, height = spot
    finish, rail = style.veneer(), height - 0.35
    draw_bay(style, spot._replace(height=rail), "case", finish, rail, 0)
    draw_bay(style, Spot(pen.at(z=rail), width, depth, 0.35), "case", finish, 0.35, 0.8)
    draw_hangers(style.dice, pen.at(z=rail - 0.08), width * style.dice(0.5, 0.9))
    if style.dice.chance(0.6):
        shut = (0, style.dice.sign() * width / 2)
        pen.at(y=depth / 2).draw(shut, 0.02, (0.03, height), finish)


def add_shelves_above(room: Room, desk: Spot) -> None:
    """Shelves or cupboards over the back of a desk."""
    dice, style = room.dice, room.style
    depth, bottom = dice(0.25, 0.38), desk.height + dice(0.48, 0.75)
    pen = desk.pen.at(y=(depth - desk.depth) / 2, z=bottom)
    spot = Spot(pen, min(desk.width, 2.4), depth, dice(0.35, 0.8))
    if room.holds(spot._replace(pen=pen.at(y=-0.15))) or not room.take(spot):
        return  # there is no wall behind, or no space
    if dice.chance(0.4):
        draw_cabinet(style, as_object(spot, CABINET), style.veneer(), drawers=0)
    else:
        form = dice.pick(("case", "brackets"))
        draw_bay(style, as_object(spot, BOOKCASE), form, style.veneer(), 0.35, dice(0.3, 1))


def add_dresser(room: Room) -> None:
    """A chest of drawers, often under a mirror or a television."""
    dice = room.dice
    spot = _add_cupboard(room, dice(0.75, 1.7), dice(0.42, 0.55), dice(0.72, 1.25), drawers=0.95)
    if spot is None:
        return
    above = Spot(
        spot.pen.at(y=0.02 - spot.depth / 2, z=spot.height + 0.03),
        0.7 * spot.width,
        0.04,
        dice(0.6, 0.95),
    )
    if dice.chance(0.55) and room.take(above, loose=True):
        if dice.chance(0.6):
            draw_mirror(room.style, above)
        else:
            draw_screen(room.style, spot.pen.at(z=spot.height), min(above.width, dice(0.55, 1)))


def _add_cupboard(
    room: Room, width: float, depth: float, height: float, drawers: float = 0.6
) -> Spot | None:
    spot = room.by_wall(width, depth, height, narrowest=0.7 * width, front=0.4, snug=0.75)
    if spot:
        draw_cupboard(room.style, spot, drawers)
        if room.dice.chance(0.65 if height > 1.5 else 0.85):
            strew_top(room, spot, 1.6 if room.style.home else 1.3)
    return spot


def draw_cupboard(style: Style, spot: Spot, drawers: float = 0.6) -> None:
    """A free-standing cabinet, on a plinth or on legs."""
    dice = style.dice
    pen, width, depth, height = spot = as_object(spot, CABINET)
    finish = style.veneer() if style.home or dice.chance(0.55) else materials.metal(dice)
    role = "night stand" if max(width, height) < 0.73 else "cupboard"
    if model := style.model(role, 0.25 if style.home else 0.05, (0.7 * height, 1.4 * height)):
        draw_model(style, model, spot, finish if dice.chance(0.7) else None)
        return
    feet = dice(0.06, 0.22) * (style.home and height < 1.5 and dice.chance(0.4))
    if feet:
        draw_legs(Spot(pen, width - 0.03, depth - 0.03, feet), 0.05, finish)
    draw_cabinet(style, Spot(pen.at(z=feet), width, depth, height - feet), finish, drawers)
    if style.home and dice.chance(0.6):
        pen.draw(
            width + 0.04, (-depth / 2, depth / 2 + 0.025), (height - 0.03, height + 0.002), finish
        )
    if style.home and height > 1.5 and depth < 0.5 and dice.chance(0.4):
        display = Material(
            finish.second,
            materials.grey(dice).color,
            Pattern.PICTURE,
            0.08,
            lumps=0.02,
            loss=dice(0, 0.4),
        )
        for x in (panes := spaced(width, 0.5)):
            pen.at(x, depth / 2).draw(
                width / len(panes) - 0.12, 0.02, (0.9, height - 0.12), display
            )


def draw_cabinet(style: Style, spot: Spot, finish: Material, drawers: float = 0.6) -> None:
    """A closed box in the pen's class. If it is low, it has drawers with the chance `drawers`."""
    pen, width, depth, height = spot
    pen.draw(
        width, (-depth / 2, depth / 2 - 0.02), (0, height), materials.plain(finish.second, 0.2)
    )
    draw_fronts(style, spot, finish, drawers)


def draw_fronts(style: Style, spot: Spot, finish: Material, drawers: float) -> None:
    """The doors or drawers of a cabinet, with their handles."""
    pen, width, depth, height = spot
    dice = style.dice
    pulled = height < 1.5 and dice.chance(drawers)
    columns = max(
        1, round(width / (dice(0.45, 0.9) if pulled or not style.home else dice(0.35, 0.6)))
    )
    rows = max(1, round(height / (0.22 if style.home else 0.32))) if pulled else 1
    across, tall, handle = width / columns - 0.012, height / rows - 0.012, materials.metal(dice)
    # One finish is always panelled, or never, so that the units of a kitchen match.
    panelled = style.home and not pulled and across > 0.2 and int(1000 * finish.color[0]) % 3
    for column, x in enumerate(centres(width, columns)):
        for z in centres(height, rows):
            front = pen.at(x, depth / 2 - 0.01, height / 2 + z)
            front.draw(across, 0.02, tall, finish)
            if panelled:
                front.draw(across - 0.12, 0.026, tall - 0.12, materials.plain(finish.second, 0.15))
            if pulled:
                front.at(z=0.15 * tall).draw(0.12, (0, 0.035), 0.02, handle)
            else:
                front.at((-1) ** column * 0.4 * across).draw(0.02, (0, 0.035), 0.12, handle)
