"""Blinds and shutters, which are part of their window, and curtains."""

from collections.abc import Callable

from danet.simulator import materials
from danet.simulator.cloth import draw_folds
from danet.simulator.materials import Pattern
from danet.simulator.placing import spaced
from danet.simulator.room import Room, Wall
from danet.simulator.scene import CURTAIN, Spot
from danet.simulator.shapes import PIPE
from danet.simulator.style import Style


def design_blind(style: Style) -> Callable[[Spot], None]:
    """One model of blind, to be drawn in the recesses of many windows."""
    dice = style.dice
    weights = (26, 42, 12, 12, 8) if style.home else (56, 36, 8, 0, 0)
    form = dice.weighted(
        dict(zip(("roller", "slats", "vanes", "roman", "shutters"), weights, strict=True))
    )
    base = dice.pick((style.wall, style.wall, materials.white(dice), materials.grey(dice)))
    if style.home:
        base = dice.weighted({materials.white: 7, materials.timber: 1, materials.textile: 2})(dice)
    slatted = form in ("slats", "shutters")
    blind = materials.plain(base.color, dice(0.03, 0.4 if slatted else 0.15), dice(0.04, 0.12))
    blind = blind._replace(glow=dice(0, 0.7 if style.home else 0.3))
    if slatted:
        loss = dice.pick((0, 0, dice(0, 0.35)))
        blind = blind._replace(pattern=Pattern.SLATS, lumps=dice(0.004, 0.012), loss=loss)
    forward, tilt = dice.chance(0.5 if style.home else 0.1), dice(10, 60)

    def draw(opening: Spot) -> None:
        pen, width, recess, height = opening
        pen = pen.at(y=dice(-0.03, 0.04) if forward else 0.035 - recess)
        bottom = height * (1 - dice.pick((1, 1 if style.home else dice(0.6, 0.9), dice(0.1, 0.9))))
        if form == "vanes":
            for x in spaced(width, 0.095)[
                : max(2, int(dice.pick((1, dice(0.2, 1))) * width / 0.095))
            ]:
                pen.at(x, 0.03, turn=tilt).draw(0.1, 0, (0, height), blind)
        elif form == "shutters":
            top = height * dice.pick((1, 1, 0.5))
            pen.draw(width, 0.02, (0, top), blind)
            for x in spaced(width + 0.4, 0.42):
                pen.at(x).draw(
                    0.08, 0.04, (0, top), blind._replace(pattern=Pattern.MOTTLED, glow=0)
                )
        else:
            pen.draw(width, 0.01, (bottom, height), blind)
            if form == "roman":
                pen.draw(width, 0.07, (bottom, bottom + 0.14), blind, PIPE)
        if style.home:
            pen.draw(width, 0.06, (height - 0.06, height), blind._replace(glow=0))

    return draw


def design_curtains(room: Room, wall: Wall) -> Callable[[float, float, float, float], None]:
    """Like curtains for the windows of a wall, given each one's middle, width, sill and top."""
    dice = room.dice
    cloth = materials.textile(dice, 0.3)._replace(glow=dice.pick((0, dice(0, 0.5))), lumps=0.005)
    sheer = materials.white(dice)._replace(glow=dice(0.2, 0.9), lumps=0.012, loss=dice(0, 0.2))
    long, layers = (
        dice.chance(0.7),
        dice.weighted({"drapes": 62, "sheer": 14, "both": 16, "none": 8}),
    )
    valance, tied = layers == "none" or dice.chance(0.15), dice(0.4, 0.7) * dice.chance(0.2)
    above, beside, out, deep = (
        dice(0.05, 0.35),
        dice(0.08, 0.35),
        dice(0.08, 0.16),
        dice(0.05, 0.14),
    )

    if long and dice.chance(0.1):  # from wall to wall
        above, beside = 1, dice(0.5, 1.3)

    def draw(x: float, width: float, sill: float, top: float) -> None:
        left, right = (
            max(x - width / 2 - beside, 0.03),
            min(x + width / 2 + beside, wall.length - 0.03),
        )
        bottom = dice(0.02, 0.12) if long and sill < 1.05 else max(0.03, sill - dice(0, 0.25))
        up = (bottom, min(top + above, room.height - 0.03))
        pen, span = wall.pen.at(y=out), right - left
        # Low furniture may stand before curtains, but nothing may hang behind them.
        room.fill(Spot(pen.at((left + right) / 2, z=1.15), span, 0.1, max(0.1, up[1] - 1.15)))
        whole = pen.new_object(CURTAIN)
        whole.at(z=up[1]).draw((left, right), 0.03, 0.03, materials.metal(dice), PIPE)
        if layers in ("sheer", "both"):
            draw_folds(dice, whole.at(y=-0.045), (left, right), up, sheer, 0.045)
        if valance:
            draw_folds(
                dice, whole.at(y=0.06), (left, right), (up[1] - dice(0.2, 0.45), up[1]), cloth, 0.05
            )
        if layers in ("drapes", "both"):
            drawn = dice.pick((0.5, dice(0.13, 0.28), dice(0.18, 0.45)))
            for start, way in ((left, 1), (right, -1)):
                share = 0.5 if tied else min(0.52, drawn * dice(0.85, 1.2))
                draw_folds(
                    dice,
                    whole,
                    (start, start + way * share * span),
                    up,
                    cloth,
                    deep * (1.35 - share),
                    tied,
                )

    return draw
