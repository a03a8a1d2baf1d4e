"""How offices, schools, workshops and other public rooms are furnished."""

from functools import partial

import numpy as np

from danet.simulator import materials
from danet.simulator.appliances import add_washers
from danet.simulator.beds import add_bed
from danet.simulator.clutter import add_floor_lamp, add_plant
from danet.simulator.fixtures import add_board
from danet.simulator.hangings import add_mirror, add_wall_screen
from danet.simulator.household import add_stairs
from danet.simulator.industry import (
    add_aisles,
    add_bench,
    add_clothes_rail,
    add_copier,
    add_machine,
    add_sales_counter,
    add_stack,
)
from danet.simulator.kitchens import add_counter
from danet.simulator.placing import repeat
from danet.simulator.room import Room
from danet.simulator.scene import Spot
from danet.simulator.seating import ChairDesign, design_chair, design_easy_chair, design_stool
from danet.simulator.sofas import add_sofas
from danet.simulator.storage import add_bookcases, add_cabinet
from danet.simulator.tables import (
    add_desks,
    add_spare_chairs,
    add_table,
    draw_desk,
    draw_seated_table,
    draw_table,
    seat,
)


def office(room: Room) -> None:
    dice, chair = room.dice, design_chair(room.style, 0.9)
    visitor = design_chair(room.style, 0.35)
    repeat(room, add_board, 0.6, 1.3)
    add_desks(room, chair, 1)
    if dice.chance(0.42):
        add_sofas(room, dice.pick((1, 1, 2)))
    repeat(room, add_bookcases, 0.4, 1)
    add_desks(room, chair, dice.whole(0, 2))
    if dice.chance(0.4):
        add_table(room, visitor, across := dice(0.75, 1.15), across)
    repeat(room, add_bookcases, 0, 1.6)
    repeat(room, add_cabinet, 0, 1.3)
    add_spare_chairs(room, visitor, 2)
    repeat(room, add_plant, 0, 0.4)
    repeat(room, add_floor_lamp, 0, 0.2)


def open_office(room: Room) -> None:
    dice, chair, finish = room.dice, design_chair(room.style, 0.95), room.style.veneer()
    repeat(room, add_board, 0.5, 2)
    screen, screen_top = materials.fabric(dice), dice.pick((0, dice(1.05, 1.6)))
    cubicles = screen_top and dice.chance(0.45)
    for _ in dice.times(1, 4):
        if island := room.in_the_open(dice(1.4, 3.6), 1.5, 0.74, margin=0.6):
            for turn in (0, 180):
                desk = Spot(island.pen.at(turn=turn).at(y=0.385), island.width, 0.73, 0.74)
                draw_desk(room, desk, finish, chair)
            if screen_top:
                island.pen.draw(island.width, 0.04, (0.3, screen_top), screen)
            for side in (-1, 1) if cubicles else ():
                island.pen.at(side * (island.width / 2 + 0.03)).draw(
                    0.05, 1.9, (0, screen_top), screen
                )
    add_desks(room, chair, dice.whole(1, 3))
    repeat(room, add_bookcases, 1, 3)
    repeat(room, add_cabinet, 0, 3)
    add_sofas(room, dice.whole(0, 1))
    repeat(room, add_copier, 0, 0.9)
    repeat(room, add_plant, 0, 2)


def meeting(room: Room) -> None:
    dice, chair, middle = room.dice, design_chair(room.style, 0.6), room.middle()
    repeat(room, add_board, 1, 2.5)
    repeat(room, add_wall_screen, 0, 1)
    width, depth = max(1.2, middle.width - dice(2, 3.2)), min(dice(1, 1.7), middle.depth - 1.7)
    if room.take(table := Spot(middle.pen, width, depth, dice(0.72, 0.77)), loose=True):
        room.keep_clear(Spot(middle.pen, width + 1.2, depth + 1.2, 1))
        draw_seated_table(room, table, chair)
    else:
        add_table(room, chair, dice(1.4, 2.4), 1)
        add_table(room, chair, 1.1, 0.9)
    repeat(room, add_cabinet, 0, 1)
    repeat(room, add_bookcases, 0, 1)
    add_spare_chairs(room, chair, 6)
    if dice.chance(0.2):
        add_sofas(room, 1)


def _add_rows(room: Room, chair: ChairDesign, *, tables: bool) -> None:
    """Pairs of chairs that face one end of the room. A hall is not filled to the back."""
    dice, middle, finish = room.dice, room.middle(), room.style.veneer()
    pitch, beside = (dice(1.4, 1.8), 1.45) if tables else (dice(0.95, 1.2), 1.2)
    for x in np.arange(1 - middle.width / 2, middle.width / 2 - 2, pitch)[:6]:
        for y in np.arange(1.3 - middle.depth / 2, middle.depth / 2 - 1, beside)[:5]:
            pair = middle.pen.at(x, y, turn=-90)
            if tables and room.take(table := Spot(pair.at(y=0.45), 1.35, 0.55, 0.74)):
                draw_table(room.style, table, finish)
            for side in (-0.3, 0.3):
                seat(room, pair.at(side), chair, 0.2 if tables else 0)


def classroom(room: Room) -> None:
    """Rows of chairs, with tables or without, or tables for groups."""
    dice, chair = room.dice, design_chair(room.style, 0.15)
    repeat(room, add_board, 1.5, 3)
    if dice.chance(0.35):
        width, depth = dice(1.1, 1.8), dice(0.7, 1.2)
        for _ in dice.times(3, 6):
            add_table(room, chair, width, depth)
    else:
        _add_rows(room, chair, tables=dice.chance(0.6))
    add_desks(room, chair, 1)
    repeat(room, add_counter, 0, 0.7)
    repeat(room, add_bookcases, 0, 3)
    repeat(room, add_cabinet, 0, 2.5)
    repeat(room, add_wall_screen, 0, 0.5)


def corridor(room: Room) -> None:
    repeat(room, add_board, 0, 0.7)
    if room.middle().depth > 2:
        repeat(room, add_stairs, 0, 0.8)
        repeat(room, add_cabinet, 0, 1)
        repeat(room, add_bookcases, 0, 0.6)
        repeat(room, add_copier, 0, 0.5)
        add_spare_chairs(room, design_chair(room.style, 0.1), 1.5)
        if room.dice.chance(0.25):
            add_sofas(room, 1)


def storage(room: Room) -> None:
    racks = room.dice.chance(0.55)
    for _ in room.dice.times(1.5, 5):
        add_bookcases(room, racks=racks)
    repeat(room, add_cabinet, 0, 3)
    repeat(room, add_counter, 0, 0.6)
    repeat(room, add_washers if room.style.home else add_copier, 0, 1.4)
    add_spare_chairs(room, design_chair(room.style, 0.4), 1.5)


def lounge(room: Room) -> None:
    dice, chair = room.dice, design_chair(room.style, 0.1)
    repeat(room, add_board, 0, 1.4)
    repeat(room, add_stairs, 0, 0.25)
    add_sofas(room, dice.whole(2, 4))
    add_spare_chairs(room, design_easy_chair(room.style), 3)
    for _ in dice.times(0, 3):
        add_table(room, chair, dice(0.8, 1.6), dice(0.75, 1))
    repeat(room, add_bookcases, 0, 2)
    repeat(room, add_counter, 0, 0.7)
    repeat(room, add_plant, 0, 2)
    repeat(room, add_floor_lamp, 0, 1)
    repeat(room, add_wall_screen, 0, 0.6)


def workshop(room: Room) -> None:
    dice, scale = room.dice, min(1 + room.outline.area / 40, 3)
    repeat(room, add_bench, 1, 2 * scale)
    repeat(room, add_machine, 0, 2 * scale)
    repeat(room, partial(add_bookcases, racks=True), 0.5, 1.5 * scale)
    repeat(room, add_cabinet, 0.5, 2.5)
    repeat(room, add_counter, 0, 0.7)
    repeat(room, add_stack, 0, scale)
    repeat(room, add_board, 0, 0.6)
    add_desks(room, design_chair(room.style, 0.6), dice.whole(0, 1))
    add_spare_chairs(room, design_stool(room.style), 3)


def hall(room: Room) -> None:
    """A warehouse, a factory, an assembly hall, a canteen or a lobby."""
    dice = room.dice
    use = dice.weighted(
        {"warehouse": 2, "factory": 2, "assembly": 2, "canteen": 2, "lobby": 2, "empty": 1}
    )
    repeat(room, add_stairs, 0.35, 0.35)
    if use == "warehouse":
        add_aisles(room, racks=True)
        repeat(room, add_stack, 2, 9)
    elif use == "factory":
        workshop(room)
    elif use == "assembly":
        _add_rows(room, design_chair(room.style, 0), tables=False)
        repeat(room, add_board, 0, 1)
    elif use == "canteen":
        chair, width = design_chair(room.style, 0), dice(0.9, 2.4)
        for _ in dice.times(3, 8):
            add_table(room, chair, width, 0.85)
        repeat(room, add_sales_counter, 0, 1.5)
    elif use == "lobby":
        lounge(room)
        add_sales_counter(room)
        repeat(room, add_plant, 1, 4)


def shop(room: Room) -> None:
    dice = room.dice
    add_sales_counter(room)
    trade = dice.weighted({"goods": 5, "clothes": 2, "cafe": 2, "furniture": 1.5})
    repeat(room, add_bookcases, *((2, 5) if trade == "goods" else (0, 2)))
    if trade == "goods":
        add_aisles(room, racks=False)
    elif trade == "clothes":
        repeat(room, add_clothes_rail, 3, 7)
        repeat(room, add_mirror, 0, 2)
    elif trade == "cafe":
        add_counter(room)
        chair = design_chair(room.style, 0)
        for _ in dice.times(2, 7):
            add_table(room, chair, dice(0.7, 1.2), 0.7)
    else:
        repeat(room, add_bed, 0, 2)
        repeat(room, partial(add_sofas, count=2), 1, 2)
        repeat(room, add_cabinet, 1, 3)
        repeat(room, add_floor_lamp, 0, 3)
    repeat(room, add_plant, 0, 1.5)


def building_site(room: Room) -> None:
    """Often quite empty."""
    if room.dice.chance(0.6):
        repeat(room, add_stack, 0, 2.5)
        repeat(room, add_bench, 0, 0.6)
    if room.middle().depth > 2.5:
        repeat(room, add_stairs, 0.35, 0.35)
