"""Loose things on desks, shelves and floors."""

from danet.simulator import materials
from danet.simulator.choices import Kind
from danet.simulator.dice import Dice
from danet.simulator.electronics import draw_lamp
from danet.simulator.placing import headroom
from danet.simulator.plants import draw_plant
from danet.simulator.room import Room
from danet.simulator.scene import CLUTTER, Pen, Spot
from danet.simulator.shapes import (
    BALL,
    BIN,
    BOTTLE,
    BOWLS,
    BOX,
    BUCKET,
    CRATE,
    CUSHION,
    CYLINDER,
    HEAPS,
    VASE,
)
from danet.simulator.style import Style, draw_model

_SOLIDS = (BOX, BOX, BOX, BOX, CUSHION, CYLINDER, BUCKET, BALL, BIN, CRATE)


def draw_thing(dice: Dice, spot: Spot) -> None:
    """A box, a bag, a bin or a heap."""
    pen, width, depth, height = spot
    form = dice.weighted({"solid": 5, "stack": 3, "heap": 2.5})
    if form == "solid":
        pen.draw(width, depth, (0, height), materials.anything(dice), dice.pick(_SOLIDS))
    elif form == "heap":
        draw_heap(dice, spot)
    else:
        layers = dice.whole(2, 4)
        for layer in range(layers):
            up = (height * layer / layers, height * (layer + 1) / layers)
            moved = pen.at(
                dice.around(0.15 * width), dice.around(0.15 * depth), turn=dice.around(25)
            )
            moved.draw(width * dice(0.7, 1), depth * dice(0.7, 1), up, materials.anything(dice))


def draw_heap(dice: Dice, spot: Spot) -> None:
    """Clothes, bags or soft toys."""
    pen, width, depth, height = spot
    for _ in dice.times(1, 3):
        moved = pen.at(dice.around(0.3 * width), dice.around(0.3 * depth), turn=dice.around(40))
        cloth = dice.pick((materials.textile, materials.anything))(dice)._replace(lumps=0.02)
        size = (width * dice(0.7, 1), depth * dice(0.7, 1), (0, height * dice(0.6, 1)))
        moved.draw(*size, cloth, dice.pick(HEAPS))


def _draw_vessels(dice: Dice, pen: Pen, tallest: float) -> None:
    for _ in dice.times(1, 3):
        shape = dice.pick((BOTTLE, BOTTLE, VASE, BIN, BOWLS[0], BOX))
        across, tall = dice(0.05, 0.13), dice(0.08, 0.3)
        if shape is BOWLS[0]:
            across, tall = dice(0.14, 0.28), dice(0.05, 0.12)
        here = pen.at(dice.around(0.1), dice.around(0.05))
        here.draw(across, across, (0, min(tall, tallest)), materials.anything(dice), shape)


def strew(style: Style, top: Spot, amount: float = 1, role: str | None = None) -> None:
    """Cover a level surface with things no taller than the spot, some of them models of `role`."""
    dice = style.dice
    pen, width, depth, height = top
    small = style.home or role is not None
    role = role or dice.pick(
        ("ornament" if style.home else "office thing", "office thing", "ornament")
    )
    expected = 9 * amount * style.mess * width * depth
    for _ in dice.times(0.3 * expected, 1.3 * expected):
        across, deep = min(dice(0.08, 0.42), width), min(dice(0.08, 0.34), depth)
        x, y = dice(-0.5, 0.5) * (width - across), dice(-0.5, 0.3) * (depth - deep)
        here = pen.at(x, y, turn=dice.around(40))
        if dice.chance(0.12 if small else 0.3):
            # Paper is too thin to be told from what it lies on.
            here.draw(
                min(0.21, width), min(0.29, depth), (0, dice(0.003, 0.008)), materials.white(dice)
            )
            continue
        here = here.labelled(CLUTTER)
        model = style.model(role, 0.3 if small else 0.14, (0.04, height))
        if model and max(model.size[:2]) < min(width, depth) + 0.05:
            draw_model(style, model, Spot(here, *model.size))
        elif dice.chance(0.5 if small else 0.1):
            _draw_vessels(dice, here, height)
        elif height > 0.5 and dice.chance(0.05):
            draw_lamp(style, here, dice(0.35, 0.55))
        elif height > 0.28 and dice.chance(0.07 if style.home else 0.015):
            draw_plant(style, Spot(here, crown := dice(0.2, 0.42), crown, dice(0.25, height)))
        else:
            tall = min(height, dice.pick((dice(0.03, 0.12), dice(0.08, 0.3 if small else 0.42))))
            draw_thing(dice, Spot(here, across, deep, tall))


def strew_top(room: Room, furniture: Spot, amount: float = 1.3) -> None:
    top = furniture._replace(pen=furniture.pen.at(z=furniture.height), height=0.6)
    if (free := headroom(room, top)) > 0.15:
        strew(room.style, top._replace(height=free), amount)


def add_plant(room: Room) -> None:
    dice = room.dice
    height = dice.pick((dice(0.5, 1.1), dice(0.9, 2)))
    crown = dice(0.35, 0.6) + 0.22 * height
    if spot := room.by_wall(0.7 * crown, 0.7 * crown, height, gap=0.08, snug=0.7):
        draw_plant(room.style, Spot(spot.pen, crown, crown, height))


def add_floor_lamp(room: Room) -> None:
    if spot := room.by_wall(0.4, 0.4, room.dice(1.3, 1.85), gap=0.05, snug=0.9):
        draw_lamp(room.style, spot.pen, spot.height)


def add_bin(room: Room) -> None:
    dice = room.dice
    height = dice.pick((dice(0.25, 0.42), dice(0.3, 0.8)))
    if spot := room.by_wall(across := 0.14 + 0.4 * height, across * dice(0.7, 1), height, snug=0.8):
        finish = dice.pick((materials.metal, materials.black, materials.steel, materials.vivid))(
            dice
        )
        spot.pen.draw(
            spot.width, spot.depth, (0, height), finish, dice.pick((BIN, BIN, BUCKET, CYLINDER))
        )


def add_person(room: Room) -> None:
    model = room.style.model("person", 1)
    if model and (spot := room.in_the_open(*model.size, loose=True)):
        draw_model(room.style, model, spot)


def litter_floor(room: Room, amount: float = 1) -> None:
    """Bins, boxes, bags, clothes and belongings, mostly along the walls."""
    dice, style = room.dice, room.style
    role = "belonging" if style.home and room.kind not in (Kind.BATHROOM, Kind.KITCHEN) else "bin"
    if room.kind in (Kind.WORKSHOP, Kind.UNFINISHED, Kind.HALL):
        role = "equipment"
    expected = amount * (0.15 + style.mess) * room.outline.length / 3
    for _ in dice.times(0.4 * expected, 1.4 * expected):
        model = style.model(
            dice.pick((role, role, "bin")), 0.25, (0, 1 if room.outline.area < 8 else 2.3)
        )
        tall = dice.pick((dice(0.15, 0.5), dice(0.25, 0.6), dice(0.3, 0.7 if style.home else 1.2)))
        form = dice.weighted({"thing": 86, "clothes": 35 * style.home, "leaning": 5})
        size = {
            "thing": (dice(0.25, 0.65), dice(0.2, 0.5), tall),
            "clothes": (dice(0.3, 0.8), dice(0.25, 0.55), dice(0.08, 0.4)),
            "leaning": (dice(0.4, 1), 0.25, tall + 0.3),
        }[form]
        size = model.size if model else size
        if dice.chance(0.82):
            spot = room.by_wall(*size, gap=dice(0.02, 0.12), loose=size[2] < 0.6)
        else:
            spot = room.in_the_open(*size, loose=True)
        if spot is None:
            continue
        if model:
            draw_model(style, model, spot)
        elif form == "leaning":
            spot.pen.at(y=0.1, lean=10).draw(
                spot.width, 0.04, (0, spot.height), materials.anything(dice)
            )
        else:
            (draw_heap if form == "clothes" else draw_thing)(dice, spot)
