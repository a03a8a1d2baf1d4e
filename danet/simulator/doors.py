"""Doors: frames, leaves at any angle, glass side panels, and plain openings."""

from typing import NamedTuple

from danet.simulator import materials
from danet.simulator.choices import Kind
from danet.simulator.hangings import draw_clothes
from danet.simulator.placing import centres
from danet.simulator.plans import WALL_THICKNESS
from danet.simulator.room import Hole, Room, Wall
from danet.simulator.scene import DOOR, WALL, Pen, Spot
from danet.simulator.style import Style


class Door(NamedTuple):
    leaf: float  # width
    height: float
    panel: float  # width of the glass or second leaf beside it
    casing: float  # width of the frame; none makes a plain opening
    angle: float | None  # degrees into the room; None where the leaf is out of sight
    recess: float

    @property
    def width(self) -> float:
        return self.leaf + self.panel + 2 * self.casing


def pick_door(style: Style, kind: Kind) -> Door:
    dice = style.dice
    panel = 0.0
    if dice.chance(0.42):
        panel = dice.pick((dice(0.3, 0.55), dice(0.3, 0.55), dice(0.3, 0.9)))
    angles = {dice(78, 100): 60, dice(20, 170): 12, 0.0: 26, None: 10}
    if kind == Kind.CORRIDOR:
        angles = {dice(80, 100): 6, 0.0: 50, None: 44}
    elif style.home:
        angles = {dice(78, 100): 32, dice(15, 175): 20, 0.0: 38, None: 12}
    return Door(
        leaf=dice(0.68, 0.9) if style.home else dice(0.82, 1),
        height=min(
            dice(1.96 if style.home else 2, 2.18) if dice.chance(0.9) else 2.45, style.height - 0.2
        ),
        panel=0 if style.home else panel,
        casing=dice(0.04, 0.11 if style.home else 0.09),
        angle=dice.weighted(angles),
        recess=dice.pick((dice(0, 0.03), dice(0.02, 0.14))),
    )


def add_doors(room: Room) -> Wall | None:
    """Returns the wall of the first door."""
    dice, first = room.dice, None
    corridor = room.kind in (Kind.CORRIDOR, Kind.HALLWAY)
    area_a_door = 30 if room.style.home and room.kind != Kind.BATHROOM else 90
    count = room.outline.length / dice(3, 8) if corridor else 1 + room.outline.area / area_a_door
    count = max(count, 1)
    short_walls = sorted(room.walls, key=lambda wall: wall.length)[:-2]
    for _ in dice.times(count, count):
        door = pick_door(room.style, room.kind)
        if first and dice.chance(0.3 if room.style.home else 0.15):
            door = door._replace(leaf=dice(0.9, 1.6), panel=0, casing=0, angle=None)
        preferred = [] if corridor or dice.chance(0.35) else dice.shuffled(short_walls)
        inset = dice(0.03, 0.5)
        for wall in preferred + dice.shuffled(room.walls * 2):
            size = (door.width + 2 * inset, 0.01, door.height)
            if spot := room.by_wall(
                *size, gap=0, snug=0.2 if corridor else 0.8, walls=[wall], reserve=False
            ):
                add_door(room, wall, wall.along(spot.pen.position), door)
                first = first or wall
                break
    return first


def add_door(room: Room, wall: Wall, x: float, door: Door) -> None:
    """Cut a door into the wall, with its middle `x` metres along."""
    style, dice = room.style, room.dice
    pen, half, top = wall.pen.at(x), door.width / 2, door.height + door.casing
    frame = pen.new_object(DOOR) if door.casing else pen.labelled(WALL)
    wall.holes.append(Hole(x - half, x + half, 0, top, frame.label, frame.owner, door.casing))
    room.fill(Spot(pen.at(y=0.05), door.width, 0.1, top))
    room.keep_clear(Spot(pen.at(y=0.45), door.width, 0.9, top))
    if door.angle is None or door.angle > 60:
        room.doorways.append(pen)

    finish = style.trim if door.casing else style.wall
    through = (-max(WALL_THICKNESS / 2, door.recess), dice(0.005, 0.025) * bool(door.casing))
    for side in (-1, 1):
        frame.draw((side * half, side * (half - door.casing)), through, (0, top), finish)
    frame.draw(door.width, through, (door.height, top), finish)

    hinge = -1 if x < wall.length / 2 else 1  # towards the nearer corner
    if door.panel:
        latch, end = hinge * (half - door.casing - door.leaf), -hinge * (half - door.casing)
        infill = style.door if door.panel > 0.6 else materials.glass(dice)
        frame.draw((latch, end), (-0.035, -0.03), (0, door.height), infill)
        frame.draw((latch, latch - hinge * 0.05), through, (0, door.height), finish)
    if door.angle is not None:
        inset = 0.02 if door.angle else -door.recess - 0.02
        turn = 180 - door.angle if hinge > 0 else door.angle
        leaf = frame.at(hinge * (half - door.casing), inset, turn=turn).at(door.leaf / 2)
        spot = Spot(leaf, door.leaf, 0.045, door.height)
        if door.angle > 90 and not room.holds(spot._replace(width=0.9 * door.leaf)):
            leaf = frame.at(hinge * (half - door.casing), inset, turn=90).at(door.leaf / 2)
        room.fill(Spot(leaf, door.leaf, 0.045, door.height))
        _draw_leaf(style, leaf, door)


def _draw_leaf(style: Style, pen: Pen, door: Door) -> None:
    dice = style.dice
    pen.at(door.leaf / 2 - 0.12, z=dice(0.9, 1.05)).draw(0.13, 0.15, 0.04, materials.grey(dice))
    if dice.chance(0.1 if style.home else 0.15):
        width, bottom = dice(0.15, door.leaf - 0.2), dice(0.25, 1.3)
        pane = materials.outdoors(dice)._replace(glow=0.2, lumps=0.005, clear=dice.pick((0, 1)))
        pen.draw(width, 0, (bottom, door.height - 0.2), pane)
        for side in (-1, 1):
            pen.draw(
                (side * width / 2, side * door.leaf / 2), 0.045, (0.01, door.height), style.door
            )
        for up in ((0.01, bottom), (door.height - 0.2, door.height)):
            pen.draw(width, 0.045, up, style.door)
        return
    _draw_slab(style, Spot(pen, door.leaf, 0.045, door.height), _pick_panels(style))
    if dice.chance(0.06 if style.home else 0.2):
        pen.at(z=dice(1.3, 1.6)).draw(dice(0.2, 0.4), 0.055, 0.3, materials.picture(dice))
    elif style.home and dice.chance(0.12):
        draw_clothes(dice, pen.at(z=1.85, turn=dice.pick((0, 180)) if door.angle else 0), 0.45)


def _pick_panels(style: Style) -> tuple[float, ...]:
    """The shares of a leaf's height at which rails cross it. A flush leaf has none."""
    if not style.dice.chance(0.6 if style.home else 0.06):
        return ()
    return style.dice.pick(((0.42,), (0.42,), (0.42, 0.82), (0.25, 0.5, 0.75)))


def _draw_slab(style: Style, leaf: Spot, rails: tuple[float, ...]) -> None:
    pen, width, depth, height = leaf
    if not rails:
        pen.draw(width, depth, (0.01, height), style.door)
        return
    sunk = materials.darkened(style.door.color, 0.9)
    pen.draw(width - 0.02, depth - 0.022, (0.01, height), style.door._replace(color=sunk))
    stile = min(0.11, 0.2 * width)
    for x in (stile - width, width - stile, *((0,) if width > 0.6 and len(rails) < 3 else ())):
        pen.at(x / 2).draw(stile, depth, (0.01, height), style.door)
    for z in (0.08, *(share * height for share in rails), height - 0.07):
        pen.at(z=z).draw(width, depth - 0.002, 0.14, style.door)


def add_closet(room: Room) -> None:
    """The closed doors of a built-in closet: hinged, folding or sliding, and some mirrored."""
    style, dice = room.style, room.dice
    count, sliding = dice.pick((1, 2, 2, 4)), dice.chance(0.4)
    width = {1: dice(0.6, 0.8), 2: dice(1.1, 1.9), 4: dice(1.3, 2.2)}[count]
    casing, height = dice(0.04, 0.09), min(dice(1.98, 2.1), room.height - 0.15)
    spot = room.by_wall(width + 2 * casing, 0.05, height + casing, gap=0, front=0.5, snug=0.5)
    if spot is None:
        return
    room.keep_clear(Spot(spot.pen.at(y=0.25), width, 0.5, height))
    pen, rails = spot.pen.at(y=-0.025).new_object(DOOR), _pick_panels(style)
    for side in (-1, 1):
        pen.at(side * (width + casing) / 2).draw(casing, (0, 0.035), (0, height), style.trim)
    pen.draw(spot.width, (0, 0.035), (height, height + casing), style.trim)
    pen.draw(width, (0, 0.002), (0, height), materials.black(dice))
    silver = materials.mirror(dice) if count == 2 and dice.chance(0.18) else None
    for index, x in enumerate(centres(width, count)):
        leaf = pen.at(x, 0.008 + 0.03 * (sliding and index % 2))
        _draw_slab(style, Spot(leaf, width / count - 0.012, 0.035, height), rails)
        if silver:
            leaf.draw(width / count - 0.07, (0, 0.02), (0.06, height - 0.05), silver)
        elif not sliding or count == 1:
            knob = leaf.at((-1) ** index * (width / count / 2 - 0.07), z=0.95)
            knob.draw(0.04, (0, 0.06), 0.04, materials.metal(dice))
