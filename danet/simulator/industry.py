"""What workshops, shops, halls and building sites hold."""

from danet.simulator import materials
from danet.simulator.clutter import draw_thing, strew
from danet.simulator.hangings import draw_hangers
from danet.simulator.placing import spaced
from danet.simulator.room import Room
from danet.simulator.scene import BOOKCASE, CABINET, Spot
from danet.simulator.seating import draw_legs
from danet.simulator.shapes import BOX, CUSHION, CYLINDER, DISC, PIPE, ROUNDED
from danet.simulator.storage import draw_bay, draw_cabinet
from danet.simulator.style import as_object, draw_model
from danet.simulator.tables import draw_table


def _anywhere(room: Room, width: float, depth: float, height: float, free: float) -> Spot | None:
    """In the open with the chance `free`, or else at a wall."""
    spot = room.in_the_open(width, depth, height, margin=0.5) if room.dice.chance(free) else None
    return spot or room.by_wall(width, depth, height, front=0.6)


def add_bench(room: Room) -> None:
    """A workbench with tools on it and stores beneath."""
    dice, style = room.dice, room.style
    if not (spot := _anywhere(room, dice(1.2, 3), dice(0.6, 1), dice(0.8, 0.98), 0.35)):
        return
    pen, width, depth, height = spot
    draw_table(style, spot, dice.pick((materials.wood, materials.laminate, materials.steel))(dice))
    strew(style, Spot(pen.at(z=height), width, depth, 0.6), 1.3, "tool")
    for x in spaced(width - 0.2, 0.55):
        if dice.chance(0.5):
            draw_thing(dice, Spot(pen.at(x), 0.45, 0.7 * depth, dice(0.2, 0.6)))
    if dice.chance(0.3):
        _draw_machine(
            room, Spot(pen.at(dice.around(0.3 * width), z=height), 0.45, 0.4, dice(0.3, 0.8))
        )


def add_machine(room: Room) -> None:
    dice = room.dice
    if spot := _anywhere(room, dice(0.6, 2.2), dice(0.55, 1.1), dice(1, 2), 0.45):
        _draw_machine(room, spot)


def _draw_machine(room: Room, spot: Spot) -> None:
    """A base with housings, drums and wheels on it, as on a lathe or a drill."""
    dice = room.dice
    pen, width, depth, height = spot
    coat, bed = (
        dice.pick((materials.vivid, materials.metal, materials.grey))(dice),
        dice(0.35, 0.65) * height,
    )
    pen.draw(
        width * dice(0.5, 1), depth * dice(0.6, 1), (0, bed), coat, dice.pick((BOX, BOX, ROUNDED))
    )
    pen.draw(width, depth, (0.88 * bed, bed), materials.steel(dice))
    for _ in dice.times(3, 8):
        across, deep, bottom = (
            dice(0.15, 0.6) * width,
            dice(0.2, 0.8) * depth,
            dice.pick((bed, dice(bed, 0.8 * height))),
        )
        part = pen.at(dice(-0.5, 0.5) * (width - across), dice(-0.5, 0.3) * (depth - deep))
        finish = coat if dice.chance(0.6) else materials.metal(dice)
        part.draw(
            across,
            deep,
            (bottom, dice(bottom + 0.05, height)),
            finish,
            dice.pick((BOX, CUSHION, CYLINDER, PIPE, DISC)),
        )
        part.draw(0.07, 0.07, (bed, bottom), finish)


def add_copier(room: Room) -> None:
    dice = room.dice
    if not (
        spot := room.by_wall(dice(0.6, 1.2), dice(0.6, 0.75), dice(1, 1.25), gap=0.08, front=0.5)
    ):
        return
    pen, width, depth, height = spot
    case, body = (
        dice.pick((materials.white, materials.white, materials.metal))(dice),
        min(width, 0.68),
    )
    draw_cabinet(room.style, Spot(pen.at(z=0.05), body, depth, 0.62 * height), case, drawers=1)
    pen.draw(0.8 * body, (-depth / 2, 0.1), (0.6 * height, 0.85 * height), materials.black(dice))
    pen.draw(body, depth - 0.06, (0.8 * height, 0.92 * height), case)
    pen.at(y=-0.05).draw(
        0.9 * body, 0.7 * depth, (0.9 * height, height), materials.metal(dice), CUSHION
    )
    pen.at(y=depth / 2, z=0.84 * height, lean=-20).draw(
        0.6 * body, 0.16, 0.04, materials.metal(dice)
    )
    pen.draw(width, 0.6 * depth, (dice(0.1, 0.6) * height, 0.64 * height), case)


def add_stack(room: Room) -> None:
    """Boards, sacks or crates, piled on a pallet."""
    dice = room.dice
    if not (spot := _anywhere(room, dice(0.8, 2.4), dice(0.5, 1.2), dice(0.25, 1.4), 0.5)):
        return
    pen, width, depth, height = spot
    pen.draw(width, depth, (0, 0.13), materials.wood(dice))
    finish = dice.pick((materials.cardboard, materials.wood, materials.anything))(dice)
    shape, places = dice.pick((BOX, BOX, CUSHION, CYLINDER)), spaced(width, dice(0.4, 2))
    layers = dice.whole(1, 4)
    for x in places:
        for layer in range(dice.whole(1, layers)):
            load = pen.at(
                x + dice.around(0.04),
                z=0.13 + layer * (height - 0.13) / layers,
                turn=dice.around(5),
            )
            load.draw(
                0.95 * width / len(places),
                0.95 * depth,
                (0, (height - 0.14) / layers),
                finish,
                shape,
            )


def add_aisles(room: Room, *, racks: bool) -> None:
    """Free-standing shelves, back to back."""
    dice, style = room.dice, room.style
    depth = dice(0.45, 0.7) if racks else dice(0.28, 0.45)
    height = min(dice(1.8, 4) if racks else dice(1.1, 2.1), room.height - 0.5)
    finish, pitch = (
        materials.metal(dice) if racks else style.veneer(),
        dice(0.3, 0.45) + 0.15 * height * racks,
    )
    for _ in dice.times(1, 3):
        spot = room.in_the_open(dice(1.2, 3.6), 2 * depth, height, margin=0.6)
        if spot is None:
            continue
        for turn in (0, 180):
            side = spot.pen.at(turn=turn).at(y=depth / 2).new_object(BOOKCASE)
            for x in (bays := spaced(spot.width, 1.2)):
                bay = Spot(side.at(x), spot.width / len(bays), depth, height)
                draw_bay(style, bay, "rack" if racks else "case", finish, pitch, 0.8)


def add_sales_counter(room: Room) -> None:
    dice, style = room.dice, room.style
    if spot := room.in_the_open(dice(1.2, 3), dice(0.55, 0.8), dice(0.9, 1.12), margin=0.5):
        pen, width, depth, height = spot = as_object(spot, CABINET)
        draw_cabinet(style, spot._replace(height=height - 0.04), style.veneer())
        pen.draw(width + 0.06, depth + 0.08, (height - 0.04, height), materials.stone(dice))
        strew(style, Spot(pen.at(z=height), width, depth, 0.5))


def add_clothes_rail(room: Room) -> None:
    dice = room.dice
    if not (
        spot := _anywhere(room, dice(0.7, 1.6), 0.5, dice(1.35, 1.7), 0 if room.style.home else 0.7)
    ):
        return
    pen, width, depth, height = spot
    draw_legs(Spot(pen, width, 0.03, height), 0.03, rail := materials.metal(dice))
    pen.at(z=height).draw(width, 0.03, 0.03, rail)
    if model := room.style.model("clothes", 0.3, (1, 2)):
        draw_model(
            room.style,
            model,
            Spot(pen.at(z=0.3), width - 0.1, depth, height - 0.3),
            materials.textile(dice, 0.8),
        )
        return
    draw_hangers(dice, pen.at(z=height), width - 0.15)
