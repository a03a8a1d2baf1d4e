"""Sofas with their cushions. Upholstered armchairs count as sofas."""

from danet.simulator import materials
from danet.simulator.cloth import draw_drape
from danet.simulator.clutter import draw_heap
from danet.simulator.materials import Material
from danet.simulator.placing import add_model, centres
from danet.simulator.room import Room
from danet.simulator.scene import CHAIR, CLUTTER, SOFA, Spot
from danet.simulator.seating import draw_legs
from danet.simulator.shapes import BOX, CUSHION, PILLOW, PIPE
from danet.simulator.style import Style, as_object, draw_model
from danet.simulator.tables import add_end_table, draw_low_table


def add_sofas(room: Room, count: int) -> None:
    """Matching sofas and armchairs, some with a chaise longue, a low table or end tables."""
    dice, style = room.dice, room.style
    cover = style.upholstery()
    for index in range(count):
        if (
            not index
            and style.home
            and add_model(room, "corner sofa", SOFA, 0.1, finish=cover, front=0.3)
        ):
            continue
        seats = dice.pick(
            (1, 1, 2, 3) if index else (2, 3, 3, 3) if style.home else (1, 1, 2, 2, 3, 3)
        )
        size = (0.25 + seats * dice(0.53, 0.68), dice(0.75, 1.02), dice(0.68, 0.95))
        # Its back may rise above a window's sill.
        low = (*size[:2], 0.55)
        spot = (
            None
            if dice.chance(0.4 if index else 0.1)
            else room.by_wall(*low, gap=0.1, snug=0.4, front=0.4)
        )
        if not (spot := spot or room.in_the_open(*low, margin=0.2)):
            continue
        room.fill(spot := spot._replace(height=size[2]))
        _add_group(room, spot, cover if dice.chance(0.75) else style.upholstery(), first=not index)


def _add_group(room: Room, spot: Spot, cover: Material, *, first: bool) -> None:
    dice, style = room.dice, room.style
    # S3DIS calls an armchair a sofa, and those who label homes call it a chair.
    label = CHAIR if style.home and spot.width < 1.15 else SOFA
    pen, width, depth, height = spot = as_object(spot, label)
    side, reach = dice.sign(), dice(0.6, 1.5)
    wing = Spot(
        pen.at(side * (width - depth) / 2, (depth + reach) / 2, turn=90 * side),
        reach,
        depth,
        height,
    )
    if width > 1.8 and dice.chance(0.25) and room.take(wing, loose=True):
        _draw_upholstered(style, spot, cover)
        if reach < 0.9:
            wing.pen.draw(reach + 0.2, depth, (0.05, 0.45), cover, CUSHION)
        else:
            _draw_upholstered(style, wing, cover)
    else:
        draw_sofa(style, spot, cover)
    table = Spot(
        pen.at(y=depth / 2 + dice(0.6, 0.85)), dice(0.5, 1.3), dice(0.45, 0.7), dice(0.36, 0.52)
    )
    if dice.chance(0.8 if first and style.home else 0.45) and room.take(table, loose=style.home):
        if dice.chance(0.1):
            table.pen.new_object(SOFA).draw(table.width, table.depth, (0.04, 0.44), cover, CUSHION)
        else:
            draw_low_table(style, table)
    for side in (-1, 1):
        if dice.chance(0.35 if style.home else 0.08):
            across = dice(0.4, 0.6)
            add_end_table(
                room,
                Spot(
                    pen.at(side * (width + across + 0.08) / 2, -0.12),
                    across,
                    across,
                    dice(0.48, 0.66),
                ),
            )


def draw_sofa(style: Style, spot: Spot, cover: Material) -> None:
    """In the pen's class."""
    if model := style.model("armchair" if spot.width < 1.15 else "sofa", 0.42, (0.55, 1.15)):
        draw_model(style, model, spot, cover if style.dice.chance(0.75) else None)
        _scatter(style, spot, cover)
    else:
        _draw_upholstered(style, spot, cover)


def _draw_upholstered(style: Style, spot: Spot, cover: Material) -> None:
    dice = style.dice
    pen, width, depth, height = spot
    shape, feet, seat = dice.pick((BOX, CUSHION, CUSHION)), dice(0.01, 0.16), dice(0.4, 0.48)
    plump = dice.chance(0.5 if style.home else 0.1)
    arm, back = (
        (dice(0.18, 0.28) if plump else dice(0.08, 0.22) * dice.chance(0.85)),
        dice(0.12, 0.22),
    )
    draw_legs(Spot(pen, width - 0.08, depth - 0.08, feet), 0.05, materials.metal(dice))
    pen.draw(width - 0.02, depth - 0.04, (feet, seat - 0.12), cover)
    pen.draw(width, (-depth / 2, back - depth / 2), (feet, height - dice(0, 0.12)), cover, shape)
    arm_top = dice.pick((dice(0.54, 0.66), dice(0.55, 0.68 if plump else height)))
    for side in (-1, 1) if arm else ():
        here = pen.at(side * (width - arm) / 2)
        here.draw(arm * (1 - 0.2 * plump), depth, (feet, arm_top - 0.08 * plump), cover, shape)
        if plump:
            here.at(z=arm_top - 0.1, turn=90).draw(depth, 1.1 * arm, 0.22, cover, PIPE)
    count, lean = max(1, round((width - 2 * arm) / dice(0.55, 1))), dice(5, 20)
    each = (width - 2 * arm) / count
    for x in centres(width - 2 * arm, count):
        pen.at(x).draw(
            each + 0.03, (back - depth / 2, depth / 2), (seat - 0.17, seat), cover, CUSHION
        )
        rest = pen.at(
            x, back + 0.06 - depth / 2, (seat + height) / 2, lean=lean + dice.around(8 * plump) - 90
        )
        rest.draw(
            each + 0.04,
            height - seat + 0.05,
            0.17 + 0.14 * plump,
            cover,
            PILLOW if plump else CUSHION,
        )
    _scatter(style, spot, cover)


def _scatter(style: Style, sofa: Spot, cover: Material) -> None:
    """Cushions, a throw and what was left lying."""
    dice = style.dice
    pen, width, depth, height = sofa
    case = dice.pick((cover, materials.textile(dice, 0.5), materials.textile(dice, 0.5)))
    for _ in dice.times(0, width * (2 if style.home else 0.4)):
        x, side = (
            dice.pick((-1, 1, dice(-1, 1))) * max(0, width / 2 - dice(0.35, 0.5)),
            dice(0.36, 0.52),
        )
        cushion = pen.at(
            x, dice(-0.05, 0.08), 0.62, 40 * x / width + dice.around(25), dice(-75, -45)
        )
        cushion.draw(side, side, dice(0.13, 0.2), case, PILLOW)
    if style.home and dice.chance(0.2):
        over = Spot(
            pen.at(dice.around(0.3 * width), 0.17 - depth / 2),
            min(dice(0.5, 1), 0.6 * width),
            0.36,
            height,
        )
        draw_drape(dice, over, 0.3, materials.textile(dice), 0.02)
    if dice.chance(0.3 * style.mess):
        lying = pen.at(dice.around(0.3 * width), 0.12, 0.44).labelled(CLUTTER)
        draw_heap(dice, Spot(lying, dice(0.3, 0.6), 0.4, dice(0.1, 0.28)))
