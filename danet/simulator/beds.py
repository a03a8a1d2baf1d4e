"""Beds with their bedding, and the night stands beside them."""

from danet.simulator import materials
from danet.simulator.cloth import draw_drape
from danet.simulator.clutter import draw_heap
from danet.simulator.materials import Material
from danet.simulator.placing import centres, spaced
from danet.simulator.room import Room
from danet.simulator.scene import BED, CABINET, CLUTTER, TABLE, Pen, Spot
from danet.simulator.seating import draw_legs
from danet.simulator.shapes import CUSHION, DISC, HEAPS, PILLOW
from danet.simulator.style import Style, as_object, draw_model
from danet.simulator.tables import add_end_table


def add_bed(room: Room) -> None:
    """With its head to a wall or, if it is narrow, often its side."""
    dice, style = room.dice, room.style
    model = style.model("bed", 0.25)
    double = dice.chance(0.72 if room.outline.area > 9 else 0.35)
    width, length = dice(1.35, 2) if double else dice(0.85, 1.15), dice(1.95, 2.2)
    if model:
        width, length = model.size[:2]
    tall = max(0.55, model.size[2] - 0.6) if model else 0.55
    spot = None
    if width > 1.25 or dice.chance(0.4):
        roomy = room.by_wall(width + 1, length, tall, snug=0.2, reserve=False)
        spot = (
            roomy._replace(width=width)
            if roomy
            else room.by_wall(width, length, tall, reserve=False)
        )
    if spot is None:
        if not model and not room.by_wall(length, width, tall, reserve=False, loose=True):
            width = dice(0.85, 1.1)
        if not (
            lengthways := room.by_wall(length, width, tall, snug=0.95, reserve=False, loose=True)
        ):
            return
        spot = Spot(lengthways.pen.at(turn=90 * dice.sign()), width, length, tall)
    room.fill(spot._replace(height=tall + 0.3))
    room.fill(Spot(spot.pen.at(y=0.05 - length / 2), width, 0.1, 1.2))
    spot = as_object(spot, BED)
    if model:
        cover = materials.textile(dice) if dice.chance(0.5) else None
        draw_model(style, model, spot._replace(height=model.size[2]), cover)
    else:
        _draw_bed(style, spot._replace(height=dice(0.42, 0.72)))
    size, label = (
        (dice(0.36, 0.55), dice(0.34, 0.46), dice(0.45, 0.72)),
        dice.pick((CABINET,) * 4 + (TABLE,)),
    )
    for side in (-1, 1):
        beside = spot.pen.at(side * (width + size[0] + 0.14) / 2, (size[1] - length) / 2)
        if dice.chance(0.8):
            add_end_table(room, Spot(beside, *size), label)


def _draw_bed(style: Style, spot: Spot) -> None:
    dice = style.dice
    pen, width, length, top = spot
    frame = style.veneer() if dice.chance(0.75) else style.upholstery()
    sheet = materials.white(dice) if dice.chance(0.45) else materials.textile(dice, 0.25)
    duvet, base = materials.textile(dice, 0.55), top - dice(0.16, 0.28)
    clearance = dice.pick((0, dice(0.3, 0.7) * base))
    draw_legs(spot._replace(height=base), 0.06, frame)
    pen.draw(width - 0.02, length, (clearance, base), dice.pick((frame, frame, sheet)))
    pen.draw(width - 0.04, length - 0.08, (base - 0.03, top), sheet, CUSHION)
    form = dice.weighted({"panel": 5, "arch": 1.5, "bars": 2.5, "none": 2})
    if form != "none":
        _draw_end(style, pen.at(y=0.03 - length / 2), width, top + dice(0.3, 0.8), form, frame)
        if dice.chance(0.35):
            _draw_end(style, pen.at(y=length / 2 + 0.09), width, top + dice(0, 0.3), form, frame)

    made = dice.chance(0.6)
    bare = dice.pick((0.1, dice(0.35, 0.6))) if made else dice(0.4, 1)
    cover = pen.at(dice.around(0.03), bare / 2 - 0.02, turn=dice.around(2 if made else 7))
    rumple = dice(0.008, 0.04) if made else dice(0.05, 0.15)
    draw_drape(
        dice,
        Spot(cover, width, length - bare, top + 0.02),
        dice(0.1, top - 0.1),
        duvet,
        rumple,
        dice(0.05, 0.11),
    )
    if not made:
        lump = pen.at(dice.around(0.2 * width), dice(-0.1, 0.5), top, dice.around(40))
        lump.draw(0.75 * width, dice(0.5, 1), (0, dice(0.15, 0.32)), duvet, dice.pick(HEAPS))
    elif dice.chance(0.3):
        throw = Spot(pen.at(y=length / 2 - 0.45), width + 0.06, dice(0.4, 0.6), top + 0.05 + rumple)
        draw_drape(dice, throw, 0.2, materials.textile(dice), 0.02)
    for row in range(dice.weighted({1: 5, 2: 4, 3: 1})):
        case, lean = (
            dice.pick((sheet, duvet, materials.textile(dice))),
            dice.pick((dice(0, 20), dice(30, 70))),
        )
        for x in centres(width * (0.95 - 0.17 * row), 1 + (width > 1.25)):
            pillow = pen.at(
                x,
                0.3 + 0.17 * row - length / 2,
                top + 0.08 + lean / 500,
                dice.around(10 if made else 35),
                -lean,
            )
            pillow.draw(
                dice(0.6, 0.75) - 0.1 * row, dice(0.42, 0.52), dice(0.15, 0.24), case, PILLOW
            )
    for _ in dice.times(0, 1.6 * style.mess):
        here = pen.at(dice.around(0.3 * width), dice(-0.2, 0.7), top + rumple).labelled(CLUTTER)
        draw_heap(dice, Spot(here, dice(0.25, 0.55), dice(0.25, 0.45), dice(0.1, 0.25)))


def _draw_end(
    style: Style, pen: Pen, width: float, height: float, form: str, finish: Material
) -> None:
    """A headboard or a footboard."""
    dice = style.dice
    if form == "bars":
        for x in spaced(width, dice(0.1, 0.2)):
            pen.at(x).draw(0.035, 0.025, (0.3, height), finish)
        pen.draw(width, 0.04, (height - 0.06, height), finish)
    else:
        shoulder = height - 0.2 * (form == "arch")
        pen.draw(width + 0.04, thick := dice(0.04, 0.1), (0.15, shoulder), finish)
        pen.draw(width, thick - 0.01, (2 * shoulder - height, height), finish, DISC)
    if form == "bars" or dice.chance(0.4):
        for side in (-1, 1):
            pen.at(side * width / 2).draw(0.07, 0.07, (0, height + 0.04), finish)
