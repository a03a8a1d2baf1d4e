"""Fitted kitchens. A run with its worktop is one cabinet, as is a row of wall cupboards."""

from typing import NamedTuple

from danet.simulator import appliances, materials
from danet.simulator.clutter import strew
from danet.simulator.materials import Material
from danet.simulator.placing import spaced
from danet.simulator.room import Room
from danet.simulator.scene import APPLIANCE, CABINET, WALL, Pen, Spot
from danet.simulator.seating import design_stool
from danet.simulator.sinks import draw_sink_unit
from danet.simulator.storage import draw_cabinet
from danet.simulator.style import Style, as_object

_DEPTH = 0.62
_WIDTHS = {"sink": (0.65, 1), "cooker": (0.6, 0.8), "dishwasher": (0.6, 0.6), "tall": (0.6, 0.7)}


class Design(NamedTuple):
    finish: Material
    worktop: Material
    enamel: Material
    splashback: Material | None
    height: float
    above: tuple[float, float] | None  # the bottom and top of the wall cupboards


def _pick_design(style: Style) -> Design:
    dice = style.dice
    finish = materials.white(dice) if dice.chance(0.25) else style.veneer()
    worktop = dice.weighted({materials.stone: 6, materials.laminate: 3, materials.white: 1})(dice)
    bottom = dice(1.32, 1.52)
    top = min(dice.pick((bottom + dice(0.6, 0.95), 2.45)), style.height - 0.01)
    return Design(
        finish,
        worktop,
        appliances.pick_enamel(dice),
        dice.pick((materials.tiles(dice), worktop, None, None)),
        dice(0.87, 0.94),
        (bottom, top) if dice.chance(0.9 if style.home else 0.7) else None,
    )


def add_kitchen(room: Room) -> None:
    """Runs along one to three walls, which meet as an L or a U, a fridge and perhaps an island."""
    dice, design = room.dice, _pick_design(room.style)
    wanted = ["sink", *(["cooker"] * dice.chance(0.97 if room.style.home else 0.3))]
    wanted += [unit for unit, chance in (("dishwasher", 0.5), ("tall", 0.3)) if dice.chance(chance)]
    if dice.chance(0.5):
        wanted[:2] = wanted[1::-1]
    walls = sorted(room.walls, key=lambda wall: -wall.length * dice(0.6, 1))
    runs, fridge = dice.weighted({1: 2, 2: 5, 3: 3}), dice.chance(0.92)
    for wall in walls:
        size = (dice(2, 5.5), _DEPTH, design.height - 0.02)
        if runs and (
            run := room.by_wall(*size, narrowest=0.9, gap=0, front=0.55, snug=1, walls=[wall])
        ):
            _draw_run(room, run, design, wanted)
            runs -= 1
            if fridge:
                appliances.add_fridge(room, design.enamel)
                fridge = False
    if dice.chance(0.5):
        _add_island(room, design)


def add_counter(room: Room) -> None:
    """A lone run, as in a pantry, a classroom or a copy room."""
    dice, design = room.dice, _pick_design(room.style)
    size = (dice(1.5, 4), _DEPTH, design.height - 0.02)
    if run := room.by_wall(*size, narrowest=1, gap=0, front=0.6, snug=0.9):
        _draw_run(room, run, design, ["sink"] * dice.chance(0.55))


def _divide(room: Room, length: float, wanted: list[str]) -> list[tuple[str, float]]:
    """Units and their widths. Those that fit are struck off `wanted`."""
    dice, spare = room.dice, length
    units: list[tuple[str, float]] = []
    for unit in list(wanted):
        width = dice(*_WIDTHS[unit])
        if spare - width > 0.25 + 0.25 * len(units) * dice(0.5, 2):
            units.append((unit, width))
            wanted.remove(unit)
            spare -= width
    # Plain cupboards fill the gaps, and most of all the ends, which a second run may hide.
    shares = [dice(0.6, 1.5), *(dice(0, 1) for _ in units[1:]), dice(0.6, 1.5)][: len(units) + 1]
    gaps = [("plain", spare * share / sum(shares)) for share in shares]
    return [
        gaps[0],
        *(unit for pair in zip(dice.shuffled(units), gaps[1:], strict=True) for unit in pair),
    ]


def _draw_run(room: Room, run: Spot, design: Design, wanted: list[str]) -> None:
    style, dice = room.style, room.dice
    base, row = run.pen.new_object(CABINET), run.pen.new_object(CABINET)
    x = -run.width / 2
    for unit, width in _divide(room, run.width, wanted):
        middle, x = x + width / 2, x + width
        spot = Spot(base.at(middle), width, _DEPTH, design.height)
        if unit == "tall" and _add_tall_unit(room, spot, design):
            continue
        if unit == "sink":
            draw_sink_unit(style, spot, design.finish, design.worktop, kitchen=True)
        elif unit == "cooker" and dice.chance(0.65):
            appliances.draw_cooker(style, spot, design.enamel)
        else:
            _draw_base_unit(style, spot, design, unit)
        splash = Spot(
            spot.pen.at(y=0.02 - _DEPTH / 2, z=design.height).labelled(WALL), width, 0.03, 0.36
        )
        if room.take(splash, loose=True) and design.splashback:
            splash.pen.draw(width, (-0.02, -0.012), (0, 0.55), design.splashback)
        for offset in (places := spaced(width, 0.7)):
            _add_wall_unit(
                room, row.at(middle + offset, -_DEPTH / 2), width / len(places), design, unit
            )


def _draw_base_unit(style: Style, spot: Spot, design: Design, unit: str) -> None:
    dice = style.dice
    pen, width, depth, height = spot
    pen.draw(
        width, (-depth / 2, depth / 2 - 0.09), (0, 0.1), materials.plain(design.finish.second, 0.4)
    )
    pen.draw(width, depth, (height - 0.04, height), design.worktop)
    body = Spot(pen.at(y=-0.015, z=0.1), width, depth - 0.03, height - 0.14)
    if unit == "dishwasher":
        appliances.draw_washer(style, body, design.enamel, porthole=dice.chance(0.2))
    else:
        draw_cabinet(style, body, design.finish)
    top = pen.at(z=height)
    if unit == "cooker":
        appliances.draw_hob(dice, top.new_object(APPLIANCE), width, design.enamel)
        if dice.chance(0.7):
            oven = pen.at(y=depth / 2 - 0.01, z=0.24).new_object(APPLIANCE)
            appliances.draw_oven(dice, oven, width, 0.6, design.enamel)
    elif width > 0.55 and dice.chance(0.22):
        microwave = Spot(top.at(y=-0.08), dice(0.44, 0.55), dice(0.32, 0.4), dice(0.26, 0.33))
        appliances.draw_microwave(style, microwave, appliances.pick_enamel(dice))
    else:
        strew(style, Spot(top.at(y=-0.05), width, depth - 0.14, 0.42), 2, "kitchen thing")


def _add_tall_unit(room: Room, base: Spot, design: Design) -> bool:
    """A larder, or a housing for an oven."""
    pen, width, depth, height = base
    top = design.above[1] if design.above else 2.1
    if not room.take(Spot(pen.at(z=height), width, depth, top - height)):
        return False
    draw_cabinet(room.style, base._replace(height=top), design.finish)
    if room.dice.chance(0.5):
        oven = pen.at(y=depth / 2 + 0.02, z=0.8).new_object(APPLIANCE)
        appliances.draw_oven(room.dice, oven, width, room.dice(0.6, 0.9), design.enamel)
    return True


def _add_wall_unit(room: Room, wall: Pen, width: float, design: Design, below: str) -> None:
    style, dice = room.style, room.dice
    bottom, top = design.above or (1.5, 2.2)
    space = Spot(wall.at(y=0.17, z=bottom), width, 0.34, top - bottom)
    if not (design.above or below == "cooker") or not room.take(space, loose=True):
        return
    raised = dice(0.1, 0.3) * (below == "sink" and dice.chance(0.5))
    if below == "cooker":
        hood = Spot(wall.at(y=0.24, z=bottom + 0.15), width, 0.48, top - bottom - 0.15)
        if not design.above or dice.chance(0.3):
            appliances.draw_hood(style, hood, design.enamel)
            return
        if dice.chance(0.4):
            raised = 0.4
            appliances.draw_microwave(style, space._replace(depth=0.44, height=0.4), design.enamel)
        else:
            raised = 0.28
            hood.pen.new_object(APPLIANCE).draw(width, hood.depth, (0, 0.13), design.enamel)
    cupboard = Spot(space.pen.at(z=raised), width, 0.34, space.height - raised)
    draw_cabinet(style, cupboard, design.finish, drawers=0)
    if room.height - top > 0.3:
        strew(style, Spot(wall.at(y=0.17, z=top), width, 0.3, 0.28), 0.7, "kitchen thing")


def _add_island(room: Room, design: Design) -> None:
    dice = room.dice
    island = room.in_the_open(dice(1.1, 2.2), dice(0.65, 1), design.height, margin=0.55)
    if island is None:
        return
    _draw_base_unit(room.style, as_object(island, CABINET), design, "plain")
    stool = design_stool(room.style)
    for x in spaced(island.width, 0.6) if dice.chance(0.6) else ():
        stool(island.pen.at(x, -island.depth / 2 - dice(0.2, 0.3), turn=dice.around(30)))
