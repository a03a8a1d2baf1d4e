"""Chairs and stools."""

from collections.abc import Callable

import numpy as np

from danet.simulator import materials
from danet.simulator.catalog import Model, load_shape
from danet.simulator.placing import centres
from danet.simulator.scene import CHAIR, Pen, Spot
from danet.simulator.shapes import CUSHION, CYLINDER, ROUNDED
from danet.simulator.style import Style, draw_model

ChairDesign = Callable[[Pen], None]


def design_chair(
    style: Style, swivel: float, cover: materials.Material | None = None
) -> ChairDesign:
    """One model of chair, to be drawn many times. `swivel` is the chance of an office chair."""
    dice = style.dice
    on_castors = dice.chance(swivel)
    covers = [materials.black, materials.fabric, materials.fabric]
    cover = cover or dice.pick(covers if on_castors else [*covers, materials.laminate])(dice)
    role, chance = ("swivel chair", 0.15) if on_castors else ("chair", 0.55)
    if model := style.model(role, chance, (0.6, 1.3)):
        finish = style.veneer() if style.home and not on_castors else cover
        return _model_design(style, model, finish if dice.chance(0.6) else None)
    if not on_castors and dice.chance(0.65 if style.home else 0.08):
        return _design_dining_chair(style)
    if not on_castors and dice.chance(0.3):
        return _design_shell_chair(style)
    frame = (
        materials.black(dice) if on_castors else dice.pick((materials.metal, materials.wood))(dice)
    )
    width, depth, seat = dice(0.42, 0.56), dice(0.42, 0.52), dice(0.43, 0.53)
    padding = dice(0.06, 0.12) if on_castors else dice(0.03, 0.09)
    back = (dice(0, 0.18), dice(0.42, 0.72) if on_castors else dice(0.34, 0.52))
    lean, leg, arms = dice(4, 17), dice(0.025, 0.045), dice.chance(0.8 if on_castors else 0.35)
    wrap, back_width = dice(0, 25), width * dice(0.82, 1.02)

    def draw(pen: Pen) -> None:
        pen = pen.new_object(CHAIR)
        pen.draw(width, depth, (seat - padding, seat), cover, CUSHION)
        rest = pen.at(y=-depth / 2, z=seat, lean=lean)
        for side in (-1, 1):
            wing = rest.at(turn=side * wrap / 2)
            wing.draw((-side * 0.08, side * back_width / 2), 0.7 * padding, back, cover, CUSHION)
            rest.at(side * (0.02 if on_castors else 0.45 * back_width)).draw(
                leg, leg, (-0.05, 0.25), frame
            )
            if arms:
                arm = pen.at(side * (width / 2 + 0.03), z=seat)
                arm.draw(0.07, (-0.45 * depth, 0.25 * depth), (0.17, 0.22), frame, CUSHION)
                arm.draw(0.03, 0.06, (-0.06, 0.18), frame)
        if on_castors:
            pen.draw(0.07, 0.07, (0.08, seat - padding), frame, CYLINDER)
            pen.draw(0.2, 0.25, (seat - padding - 0.07, seat - padding), frame)
            for turn in np.arange(5) * 72 + dice(0, 72):
                pen.at(turn=turn).draw((0, 0.32), 0.055, (0.04, 0.11), frame)
        else:
            draw_legs(Spot(pen, width, depth, seat - padding), leg, frame)
        if dice.chance(0.06):
            rest.draw(
                width + 0.06,
                0.16,
                (dice(-0.2, 0.2), back[1] + 0.03),
                materials.fabric(dice),
                CUSHION,
            )

    return draw


def _model_design(style: Style, model: Model, finish: materials.Material | None) -> ChairDesign:
    if finish is None and load_shape(model).colors is None:
        finish = style.veneer()  # or each chair of a set would get its own
    return lambda pen: draw_model(style, model, Spot(pen.new_object(CHAIR), *model.size), finish)


def _design_dining_chair(style: Style) -> ChairDesign:
    """Of wood, with a back of slats, rungs or padding."""
    dice, frame = style.dice, style.veneer()
    cover = dice.pick((frame, style.upholstery()))
    width, seat, back, leg = dice(0.4, 0.5), dice(0.43, 0.49), dice(0.38, 0.62), dice(0.03, 0.05)
    form, count, lean = dice.pick(("slats", "rungs", "padded")), dice.whole(1, 5), dice(3, 12)

    def draw(pen: Pen) -> None:
        pen = pen.new_object(CHAIR)
        draw_legs(Spot(pen, width, width, seat - 0.03), leg, frame)
        pen.draw(width, width, (seat - 0.08, seat - 0.02), frame)
        pen.draw(width, width, (seat - 0.04, seat + 0.02), cover, CUSHION)
        rest = pen.at(y=(leg - width) / 2, z=seat - 0.03, lean=lean)
        for side in (-1, 1):
            rest.at(side * (width - leg) / 2).draw(leg, leg, (0, back), frame)
        rest.draw(width, 0.03, (back - 0.08, back), frame)
        if form == "padded":
            rest.draw(width, 0.08, (0.1 * (count - 1) / 2, back + 0.02), cover, CUSHION)
        for share in centres(1, count) if form != "padded" else ():
            if form == "slats":
                rest.at(0.8 * share * width).draw(0.17 / count, 0.02, (0, back), frame)
            else:
                rest.at(z=(0.5 + 0.8 * share) * back).draw(width, 0.02, 0.045, frame)

    return draw


def _design_shell_chair(style: Style) -> ChairDesign:
    """Of thin plastic or plywood, on splayed legs or a sled."""
    dice, frame = style.dice, materials.metal(style.dice)
    shell = dice.pick((materials.vivid, materials.black, materials.laminate))(dice)
    width, seat, back = dice(0.4, 0.5), dice(0.41, 0.47), (dice.pick((0, 0.17)), dice(0.33, 0.45))
    sled, lean, bend = dice.chance(0.35), dice(6, 16), dice(10, 35)

    def draw(pen: Pen) -> None:
        pen = pen.new_object(CHAIR)
        pen.draw(width, 0.43, (seat - 0.025, seat), shell, ROUNDED)
        rest = pen.at(y=-0.21, z=seat - 0.02, lean=lean)
        rest.draw(0.5 * width, 0.02, back, shell)
        for side in (-1, 1):
            rest.at(side * width / 4, turn=side * bend).draw(
                (0, side * width / 4), 0.02, back, shell
            )
            rest.at(side * width / 4).draw(0.025, 0.025, (0, 0.2), frame)
            leg = pen.at(side * (width / 2 - 0.02))
            if sled:
                leg.draw(0.025, 0.5, (0, 0.025), frame)
            for end in (1,) if sled else (-1, 1):
                leg.at(y=0.25 * end, lean=10 * end).draw(0.025, 0.025, (0, seat), frame)

    return draw


def design_easy_chair(style: Style) -> ChairDesign:
    """Low and padded, in an open frame with arms."""
    dice, cover = style.dice, style.upholstery()
    frame = dice.pick((style.veneer(), materials.metal(dice)))
    width, depth, seat, back = dice(0.55, 0.7), dice(0.55, 0.7), dice(0.38, 0.46), dice(0.38, 0.65)
    padding, lean, bar = dice(0.08, 0.16), dice(8, 24), dice(0.035, 0.07)

    def draw(pen: Pen) -> None:
        pen = pen.new_object(CHAIR)
        draw_legs(Spot(pen, width + 2 * bar, depth, seat + 0.17), bar, frame)
        pen.draw(width, depth, (seat - padding, seat), cover, CUSHION)
        pen.at(y=0.06 - depth / 2, z=seat - 0.05, lean=lean).draw(
            width, padding, (0, back), cover, CUSHION
        )
        for side in (-1, 1):
            pen.at(side * (width + bar) / 2).draw(
                bar + 0.01, depth, (seat + 0.16, seat + 0.2), frame
            )

    return draw


def design_stool(style: Style) -> ChairDesign:
    dice, finish = style.dice, style.veneer()
    if model := style.model("stool", 0.6, (0.4, 1.2)):
        return _model_design(style, model, None)
    across, height, shape = dice(0.3, 0.4), dice(0.55, 0.78), dice.pick((CYLINDER, CUSHION))

    def draw(pen: Pen) -> None:
        pen = pen.new_object(CHAIR)
        draw_legs(Spot(pen, 0.8 * across, 0.8 * across, height), 0.035, finish)
        pen.draw(across, across, (height - 0.05, height + 0.01), finish, shape)

    return draw


def draw_legs(spot: Spot, thickness: float, material: materials.Material) -> None:
    """One in each corner."""
    for x in (-1, 1):
        for y in (-1, 1):
            corner = spot.pen.at(x * (spot.width - thickness) / 2, y * (spot.depth - thickness) / 2)
            corner.draw(thickness, thickness, (0, spot.height), material)
