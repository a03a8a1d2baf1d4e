"""What hangs on walls: pictures, mirrors, screens, shelves, clothes and fittings."""

from danet.simulator import materials
from danet.simulator.cloth import draw_folds
from danet.simulator.clutter import strew
from danet.simulator.dice import Dice
from danet.simulator.electronics import draw_panel
from danet.simulator.materials import Material
from danet.simulator.placing import add_model, spaced
from danet.simulator.room import Room
from danet.simulator.scene import BOOKCASE, CLUTTER, LAMP, PICTURE, SCREEN, Pen, Spot
from danet.simulator.shapes import BALL, BOWLS, DISC, HEAPS, SHADES
from danet.simulator.style import Style, as_object


def draw_framed(spot: Spot, face: Material, frame: Material, bar: float) -> None:
    pen, width, depth, height = spot
    pen.draw(width - 2 * bar, depth, (bar, height - bar), face)
    for side in (-1, 1):
        pen.at(side * (width - bar) / 2).draw(bar, depth + 0.008, (0, height), frame)
        pen.at(z=(height + side * (height - bar)) / 2).draw(width, depth + 0.008, bar, frame)


def _hang(room: Room, width: float, depth: float, height: float, middle: float = 0) -> Spot | None:
    middle = middle or room.dice(1.3, 1.8)
    return room.by_wall(width, depth, height, bottom=middle - height / 2, gap=0, snug=0)


def _draw_picture(dice: Dice, spot: Spot, frame: Material | None) -> None:
    pen, width, depth, height = spot = as_object(spot, PICTURE)
    art = materials.artwork(dice)
    if frame is None:
        pen.draw(width, depth, (0, height), art)
        return
    bar = min(dice(0.012, 0.07), 0.15 * min(width, height))
    mount = dice(0.12, 0.25) * min(width, height) * dice.chance(0.4)
    draw_framed(spot, materials.white(dice) if mount else art, frame, bar)
    if mount:
        pen.draw(width - 2 * mount, depth + 0.004, (mount, height - mount), art)


def add_pictures(room: Room) -> None:
    """One picture, a row of like ones or a cluster of small ones."""
    dice = room.dice
    frame = dice.pick((materials.home_finish(dice), materials.black(dice), None))
    width = dice.pick((dice(0.3, 0.7), dice(0.4, 1.3)))
    height, columns, rows = min(width * dice(0.6, 1.45), 1.2), 1, 1
    if dice.chance(0.3):
        width, height = dice(0.25, 0.55), dice(0.28, 0.55)
        columns, rows = dice.whole(2, 4), dice.whole(1, 2)
    depth, loose = dice(0.012, 0.045), dice.pick((0, 0.3))
    if not (spot := _hang(room, columns * width, depth, rows * height)):
        return
    for x in spaced(spot.width, width):
        for row in range(rows):
            scale = 1 if columns == 1 else dice(0.85 - loose, 0.85)
            pen = spot.pen.at(x, z=(row + dice(0, loose / 2)) * height)
            _draw_picture(dice, Spot(pen, scale * width, depth, scale * height), frame)


def _add_poster(room: Room) -> None:
    dice = room.dice
    width = dice.pick((dice(0.2, 0.45), dice(0.2, 0.45), dice(0.45, 0.95)))
    if spot := _hang(room, width, 0.006, width * dice(0.7, 1.45)):
        spot.pen.new_object(PICTURE).draw(width, 0.006, (0, spot.height), materials.picture(dice))


def _add_pinboard(room: Room) -> None:
    dice = room.dice
    if spot := _hang(room, dice(0.6, 1.5), 0.025, dice(0.6, 1)):
        draw_framed(spot, materials.cardboard(dice), materials.laminate(dice), 0.025)
        for _ in dice.times(0, 9):
            note = spot.pen.at(
                dice(-0.5, 0.5) * (spot.width - 0.25), z=dice(0.17, spot.height - 0.17)
            )
            note.draw(0.2, 0.03, 0.28, materials.picture(dice))


def add_wall_screen(room: Room) -> None:
    dice = room.dice
    width = dice(0.8, 1.6)
    if spot := _hang(room, width, gap := dice(0.06, 0.16), 0.58 * width, dice(1.25, 1.7)):
        draw_wall_screen(dice, spot.pen.at(y=-gap / 2), width, gap)


def draw_wall_screen(dice: Dice, wall: Pen, width: float, reach: float) -> None:
    pen = wall.at(y=reach - 0.025).new_object(SCREEN)
    draw_panel(dice, Spot(pen, width, 0.05, 0.58 * width), materials.black(dice))


def draw_mirror(style: Style, spot: Spot) -> None:
    dice = style.dice
    pen, width, depth, height = spot = spot._replace(pen=spot.pen.labelled(CLUTTER))
    silver = materials.mirror(dice)
    if dice.chance(0.15):
        pen.draw(width, depth, (0, height), style.veneer(), DISC)
        pen.draw(width - 0.06, depth + 0.006, (0.03, height - 0.03), silver, DISC)
    else:
        draw_framed(spot, silver, style.veneer(), dice.pick((0.005, dice(0.02, 0.08))))


def add_mirror(room: Room) -> None:
    dice = room.dice
    tall = dice.chance(0.4)
    size = (
        (dice(0.35, 0.7), 0.03, dice(1.2, 1.7)) if tall else (dice(0.45, 1.2), 0.03, dice(0.5, 1))
    )
    if spot := _hang(room, *size, 1.1 if tall else 1.55):
        draw_mirror(room.style, spot)


def _add_ledge(room: Room) -> None:
    dice = room.dice
    if spot := _hang(room, dice(0.5, 1.4), dice(0.14, 0.28), 0.35, dice(1.4, 1.95)):
        pen = spot.pen.new_object(BOOKCASE)
        pen.draw(spot.width, spot.depth, (0, 0.03), room.style.veneer())
        strew(room.style, spot._replace(pen=pen.at(z=0.03), height=0.3), 3.5)


def draw_clothes(dice: Dice, pen: Pen, width: float) -> None:
    """Coats and bags that hang down from the pen."""
    for x in spaced(width, 0.26):
        length = dice(0.5, 1.15)
        hook = pen.labelled(CLUTTER).at(x, z=-length / 2, lean=-90)
        hook.draw(
            dice(0.3, 0.5),
            length,
            (0, dice(0.1, 0.25)),
            materials.textile(dice, 0.15),
            dice.pick(HEAPS),
        )


def draw_hangers(dice: Dice, rail: Pen, width: float) -> None:
    """Clothes that hang across a rail."""
    for x in spaced(width, 0.11):
        draw_clothes(dice, rail.at(x + 0.06, turn=90), 0.3)


def add_coats(room: Room) -> None:
    if spot := _hang(room, room.dice(0.3, 1.2), 0.22, 1.1, 1.25):
        draw_clothes(room.dice, spot.pen.at(y=-0.11, z=1.1), spot.width)


def add_towels(room: Room) -> None:
    dice = room.dice
    if spot := _hang(room, dice(0.35, 0.8), 0.1, dice(0.4, 0.8), dice(0.85, 1.3)):
        spot.pen.at(z=spot.height).draw(spot.width, 0.025, 0.025, materials.steel(dice))
        for x in (places := spaced(spot.width, 0.4)):
            half, towel = 0.42 * spot.width / len(places), materials.textile(dice, 0.15)
            draw_folds(
                dice,
                spot.pen.at(x, 0.02),
                (-half, half),
                (dice(0, 0.15), spot.height + 0.02),
                towel,
                0.03,
            )


def _add_wall_lamp(room: Room) -> None:
    dice = room.dice
    if add_model(room, "wall lamp", LAMP, 0.3):
        return
    if spot := _hang(room, across := dice(0.14, 0.3), 0.18, dice(0.12, 0.25), dice(1.65, 2)):
        shape = dice.pick((*SHADES, BOWLS[0], BALL))
        spot.pen.new_object(LAMP).draw(across, 0.18, (0, spot.height), materials.shade(dice), shape)


def _add_fitting(room: Room) -> None:
    """A clock, a switch box or the like."""
    dice = room.dice
    if add_model(room, "wall fitting", chance=0.15):
        return
    if dice.chance(0.15):
        if spot := _hang(room, across := dice(0.22, 0.45), 0.05, across, 1.95):
            spot.pen.draw(across, 0.05, (0, across), materials.anything(dice), DISC)
    elif spot := _hang(room, dice(0.1, 0.45), dice(0.04, 0.16), dice(0.1, 0.5)):
        spot.pen.draw(spot.width, spot.depth, (0, spot.height), materials.anything(dice))


# How often each is found in a home, and at work.
_HANGINGS = {
    add_pictures: (70, 33),
    _add_poster: (7, 26),
    _add_pinboard: (1.5, 8),
    add_wall_screen: (1, 5),
    add_mirror: (6, 0.5),
    _add_ledge: (7, 1),
    add_coats: (4, 2.5),
    _add_wall_lamp: (5, 1),
    _add_fitting: (12, 23),
}


def add_wall_hanging(room: Room) -> None:
    shares = {add: share[not room.style.home] for add, share in _HANGINGS.items()}
    room.dice.weighted(shares)(room)
