"""Windows and glazed doors: recesses, frames, panes and the radiators under them."""

import numpy as np

from danet.simulator import materials
from danet.simulator.choices import Kind
from danet.simulator.clutter import strew
from danet.simulator.dressings import design_blind, design_curtains
from danet.simulator.materials import Material
from danet.simulator.placing import spaced
from danet.simulator.room import Hole, Room, Wall
from danet.simulator.scene import CLUTTER, DOOR, WALL, WINDOW, Pen, Spot
from danet.simulator.style import Style, as_object, draw_model

_CURTAIN_CHANCE = {Kind.KITCHEN: 0.25, Kind.BATHROOM: 0.2, Kind.UNFINISHED: 0, Kind.WORKSHOP: 0}


def _pick_opening(room: Room) -> tuple[float, float, float]:
    """The sill, height and width of a window."""
    dice = room.dice
    if not room.style.home:
        sill = (
            dice(0.05, 0.5) if dice.chance(0.14) else dice.pick((dice(0.75, 0.95), dice(0.7, 1.25)))
        )
        height = dice(1.1, 2.4) + max(0, 0.8 - sill)
        if room.height > 4 and dice.chance(0.7):
            sill, height = dice.pick(
                ((sill, dice(2, room.height)), (room.height - 2, dice(0.8, 1.8)))
            )
        elif room.kind == Kind.SHOP:
            sill, height = dice(0.1, 0.6), 3
        return sill, height, dice.pick((dice(0.7, 1.5), dice(1.4, 2.6), dice(1.6, 3.5)))
    top = dice(1.95, 2.35) + dice(0, 0.7) * max(0, room.height - 2.5)
    sill = dice.weighted({dice(0.55, 1.05): 80, dice(0.03, 0.45): 13, dice(1.2, 1.6): 7})
    width = dice.pick((dice(0.6, 1.1), dice(0.8, 1.6), dice(1.3, 2.6)))
    if room.kind == Kind.KITCHEN:
        sill, width = dice(0.98, 1.2), dice(0.6, 1.6)
    elif room.kind == Kind.BATHROOM:
        sill, width = dice(1, 1.55), dice(0.45, 1)
    return sill, top - sill, width


def add_windows(room: Room, wall: Wall) -> None:
    """A row of like windows in one wall, with their blinds and curtains."""
    dice, style = room.dice, room.style
    sill, height, width = _pick_opening(room)
    glazed_door = style.home and room.kind in (Kind.LIVING, Kind.DINING) and dice.chance(0.12)
    if glazed_door:
        sill, height, width = 0, dice(2, 2.15), dice(1.4, 2.4)
    height = min(height, room.height - sill - dice(0.12 if style.home else 0.03, 0.35))
    recess = dice.pick((dice(0.06, 0.13), dice(0.06, 0.17), dice(0.1, 0.35)))
    frame = dice.pick(
        (style.trim, materials.white(dice), materials.metal(dice), materials.grey(dice))
    )
    if style.home and dice.chance(0.75):
        frame = dice.pick((style.trim, materials.white(dice)))
    casing = dice(0.05, 0.11) * dice.chance(0.55 if style.home else 0.08)
    view, pier = materials.outdoors(dice), casing + dice(0.05, 0.35)
    blinds = room.kind != Kind.UNFINISHED and dice.chance(0.48 if style.home else 0.55)
    blind = design_blind(style) if blinds else None
    hung = _CURTAIN_CHANCE.get(room.kind, 0.52) if style.home else 0.06
    curtains = design_curtains(room, wall) if dice.chance(hung) else None
    count = max(1, int(wall.length / (width + dice(0.3, 2.5 if style.home else 1.5))))
    for _ in range(1 if glazed_door else count):
        size = (width + 2 * pier, 0.02, height)
        narrowest = min(size[0], max(1.3, 0.6 + 2 * pier))
        spot = room.by_wall(*size, bottom=sill, narrowest=narrowest, gap=0, snug=0.2, walls=[wall])
        if spot is None or height < 0.3:
            return
        x, fitted = wall.along(spot.pen.position), spot.width - 2 * pier
        opening = Spot(wall.pen.at(x, z=sill), fitted, recess, height)
        opening = add_window(room, wall, opening, frame, view, casing)
        if blind and not glazed_door:
            blind(opening)
        if curtains:
            curtains(x, fitted, sill, sill + height)
        if recess > 0.1 and sill > 0.5 and dice.chance(0.5 if style.home else 0.12):
            strew(
                style, Spot(opening.pen.at(y=0.03 - recess / 2), fitted, recess, 0.4), 3, "ornament"
            )
        if sill > 0.6 and room.kind != Kind.KITCHEN and dice.chance(0.28):
            _draw_radiator(
                style, wall.pen.at(x).labelled(CLUTTER), dice(0.5, 1) * fitted, min(sill, 1)
            )


def add_window(
    room: Room, wall: Wall, opening: Spot, frame: Material, view: Material, casing: float = 0
) -> Spot:
    """The opening stands on the wall's face, as deep as the recess. On the floor it is a door.

    Returns it with the window's pen.
    """
    x, sill = wall.along(opening.pen.position), float(opening.pen.position[2])
    pen, width, recess, height = opening = as_object(opening, WINDOW if sill else DOOR)
    wall.holes.append(Hole(x - width / 2, x + width / 2, sill, sill + height, pen.label, pen.owner))
    room.keep_clear(
        Spot(wall.pen.at(x, 0.25, max(sill, 0.95) if sill else 0), width, 0.5, height / 2)
    )
    room.windows.append(pen.at(y=0.2, z=height / 2).position)
    dice, home = room.dice, room.style.home
    reveal = pen.labelled(WALL) if recess > 0.17 else pen
    lining = frame if casing else room.style.wall
    for side in (-1, 1):
        reveal.at(side * width / 2).draw(0, (-recess, 0), (0, height), lining)
        if casing:
            pen.at(side * (width + casing) / 2).draw(casing, (0, 0.02), (0, height), frame)
    for z in (0, height):
        reveal.at(z=z).draw(width, (-recess, 0), 0, lining)
    for up in ((height, height + casing), (-min(casing, sill), 0)) if casing else ():
        pen.draw(width + 2 * casing, (0, 0.02), up, frame)
    if sill and dice.chance(0.7 if home else 0.35):
        reveal.draw(width + 0.06 + 2 * casing, (-recess, dice(0.02, 0.08)), (-0.03, 0.005), frame)
    pen.at(y=-recess).draw(width, 0, (0, height), view)
    _draw_bars(room.style, opening, frame)
    return opening


def _draw_bars(style: Style, opening: Spot, frame: Material) -> None:
    pen, width, recess, height = opening
    dice, door = style.dice, pen.label == DOOR
    bar = dice(0.07, 0.13) if door else dice(0.035, 0.08)
    proud = (-recess, dice(0.01, 0.05 if style.home else 0.03) - recess)
    lights = 1 + int(width / (dice(0.6, 1.2) if style.home else dice(0.7, 2)))
    for x in np.linspace(bar - width, width - bar, 1 + lights) / 2:
        pen.at(x).draw(bar, proud, (0, height), frame)
    transoms = (
        [dice.pick((0.5, dice(0.25, 0.75))) * height] if dice.chance(0.55) and not door else []
    )
    for z in (bar / 2, *transoms, height - bar / 2):
        pen.at(z=z).draw(width, proud, bar, frame)
    if dice.chance(0.22 if style.home or height > 2.4 else 0.04):
        thin, pitch = (-recess, 0.015 - recess), dice(0.25, 0.5)
        for x in spaced(width, pitch):
            pen.at(x).draw(0.022, thin, (0, height), frame)
        for z in spaced(height, 1.2 * pitch):
            pen.at(z=height / 2 + z).draw(width, thin, 0.022, frame)


def _draw_radiator(style: Style, wall: Pen, width: float, sill: float) -> None:
    dice = style.dice
    depth, top, finish = dice(0.07, 0.18), sill - dice(0.08, 0.2), materials.white(dice)
    spot = Spot(wall.at(y=0.03 + depth / 2, z=0.12), width, depth, top - 0.12)
    if model := style.model("radiator", 0.3, (0.4, 0.9)):
        draw_model(style, model, spot, finish)
    else:
        spot.pen.draw(width, depth, (0, spot.height), finish._replace(lumps=0.006))
