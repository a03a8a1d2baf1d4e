"""How the rooms of a home are furnished."""

from danet.simulator import appliances, bathrooms, hangings, household, materials
from danet.simulator.beds import add_bed
from danet.simulator.clutter import add_floor_lamp, add_plant
from danet.simulator.doors import add_closet
from danet.simulator.industry import add_clothes_rail
from danet.simulator.kitchens import add_kitchen
from danet.simulator.placing import add_model, repeat
from danet.simulator.room import Room
from danet.simulator.scene import CABINET
from danet.simulator.seating import design_chair, design_easy_chair
from danet.simulator.sofas import add_sofas
from danet.simulator.storage import add_bookcases, add_cabinet, add_dresser, add_wardrobe
from danet.simulator.tables import add_desks, add_spare_chairs, add_table


def _add_dining_table(room: Room, longest: float) -> None:
    dice = room.dice
    width = dice(0.8, longest)
    add_table(room, design_chair(room.style, 0), width, min(width, dice(0.75, 1.1)))


def _add_desk(room: Room) -> None:
    add_desks(room, design_chair(room.style, 0.55), 1)


def kitchen(room: Room) -> None:
    add_kitchen(room)
    if room.dice.chance(0.65):
        _add_dining_table(room, 1.5)
    repeat(room, add_cabinet, 0, 0.8)
    repeat(room, add_bookcases, 0, 0.4)
    repeat(room, appliances.add_washers, 0, 0.2)
    repeat(room, household.add_rug, 0, 0.4)


def bathroom(room: Room) -> None:
    dice, china = room.dice, materials.china(room.dice)
    if not room.style.home:
        bathrooms.add_stalls(room, china)
    elif not (dice.chance(0.72) and bathrooms.add_bath(room, china)) and room.outline.area > 2.8:
        bathrooms.add_shower(room, china)
    if room.style.home or room.outline.area < 6:
        bathrooms.add_toilet(room, china)
    bathrooms.add_washbasins(room, china)
    add_model(room, "wall cupboard", CABINET, 0.15, finish=room.style.veneer())
    add_model(room, "radiator", chance=0.2, finish=china)
    repeat(room, hangings.add_towels, 0.5 * room.style.home, 2.5 * room.style.home)
    repeat(room, lambda room: add_model(room, "bathroom fitting"), 0.5, 2)
    if room.outline.area > 5 and room.style.home:
        repeat(room, appliances.add_washers, 0, 0.5)
        repeat(room, add_cabinet, 0, 0.8)
    repeat(room, household.add_rug, 0, 1.2 * room.style.home)


def living_room(room: Room) -> None:
    dice = room.dice
    repeat(room, household.add_rug, 0.6, 0.6)
    repeat(room, household.add_fireplace, 0.2, 0.2)
    if room.outline.area > 20:
        repeat(room, household.add_stairs, 0.16, 0.16)
    add_sofas(room, 1)
    repeat(room, household.add_television, 0.8, 0.8)
    add_sofas(room, dice.pick((0, 0, 1, 1, 2)))
    add_spare_chairs(room, design_easy_chair(room.style), 1.2)
    if dice.chance(0.35):
        _add_dining_table(room, 1.8)
    repeat(room, add_bookcases, 0, 1.8)
    repeat(room, add_cabinet, 0, 1.8)
    repeat(room, _add_desk, 0.25, 0.25)
    repeat(room, household.add_console, 0, 0.7)
    repeat(room, add_floor_lamp, 0, 1.4)
    repeat(room, add_plant, 0, 1.8)
    repeat(room, add_closet, 0.1, 0.1)
    add_spare_chairs(room, design_chair(room.style, 0.1), 1.5)


def dining_room(room: Room) -> None:
    repeat(room, household.add_rug, 0.4, 0.4)
    _add_dining_table(room, 2.6)
    repeat(room, household.add_fireplace, 0.08, 0.08)
    repeat(room, add_cabinet, 0.6, 2.2)
    repeat(room, add_dresser, 0, 0.6)
    repeat(room, household.add_console, 0, 0.8)
    repeat(room, add_bookcases, 0, 0.8)
    repeat(room, add_plant, 0, 1.5)
    repeat(room, add_floor_lamp, 0, 0.6)
    add_spare_chairs(room, design_chair(room.style, 0), 1.5)


def bedroom(room: Room) -> None:
    dice = room.dice
    repeat(room, add_bed, 1, 1.25)
    repeat(room, household.add_rug, 0.35, 0.35)
    repeat(room, add_closet, 0.4, 0.4)
    repeat(room, add_wardrobe, 0.5, 0.5)
    repeat(room, add_dresser, 0.3, 1.5)
    repeat(room, _add_desk, 0.45, 0.45)
    repeat(room, add_bookcases, 0, 1)
    repeat(room, add_cabinet, 0, 0.7)
    repeat(room, add_clothes_rail, 0.08, 0.08)
    add_sofas(room, int(dice.chance(0.18)))
    repeat(room, add_floor_lamp, 0, 0.5)
    repeat(room, add_plant, 0, 0.4)
    add_spare_chairs(
        room, dice.pick((design_chair(room.style, 0.1), design_easy_chair(room.style))), 0.8
    )


def study(room: Room) -> None:
    add_desks(room, design_chair(room.style, 0.75), room.dice.whole(1, 2))
    repeat(room, household.add_rug, 0.35, 0.35)
    repeat(room, add_bookcases, 0.7, 2.5)
    repeat(room, add_cabinet, 0, 2)
    add_sofas(room, int(room.dice.chance(0.35)))
    repeat(room, add_closet, 0.25, 0.25)
    repeat(room, add_floor_lamp, 0, 0.8)
    repeat(room, add_plant, 0, 1)


def hallway(room: Room) -> None:
    repeat(room, household.add_rug, 0.45, 0.45)
    if room.middle().depth > 1.8:
        repeat(room, household.add_stairs, 0.7, 0.7)
    repeat(room, add_closet, 0, 1)
    repeat(room, hangings.add_coats, 0, 1.4)
    repeat(room, hangings.add_mirror, 0, 0.7)
    if room.middle().depth > 1.3:
        repeat(room, household.add_console, 0, 0.9)
        repeat(room, add_cabinet, 0, 1)
        repeat(room, add_bookcases, 0, 0.5)
        repeat(room, add_plant, 0, 0.5)
