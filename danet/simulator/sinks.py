"""Sinks, sunk into the tops of kitchen units and vanities."""

from danet.simulator import materials
from danet.simulator.dice import Dice
from danet.simulator.materials import Material
from danet.simulator.placing import centres
from danet.simulator.scene import SINK, Pen, Spot
from danet.simulator.shapes import BASINS, ROD
from danet.simulator.storage import draw_fronts
from danet.simulator.style import Style


def draw_tap(dice: Dice, pen: Pen, height: float) -> None:
    chrome = materials.steel(dice)
    pen.draw(0.04, 0.04, (0, height), chrome, ROD)
    pen.draw(0.03, (0, 0.08 + 0.4 * height), (height - 0.03, height), chrome)
    pen.draw(0.2, 0.05, (0, 0.05), chrome)


def draw_sink_unit(
    style: Style, unit: Spot, finish: Material, top: Material, *, kitchen: bool
) -> None:
    """A cupboard in the pen's class, whose top is open for one or two bowls."""
    dice = style.dice
    pen, width, depth, height = unit
    across = min(dice(0.5, 0.85) if kitchen else dice(0.4, 0.62), width - 0.06)
    deep, sunk = min(dice(0.38, 0.48), depth - 0.08), dice(0.13, 0.22)
    pen.draw(width, (-depth / 2, depth / 2 - 0.04), (0, height - sunk - 0.02), finish)
    draw_fronts(style, Spot(pen.at(y=-0.02, z=0.1), width, depth, height - 0.14), finish, drawers=0)
    slab = (height - 0.04, height)
    for side in (-1, 1):
        pen.at(side * (width / 2 - 0.01)).draw(0.02, depth - 0.04, (0.1, slab[0]), finish)
        pen.draw((side * across / 2, side * width / 2), depth, slab, top)
        pen.draw(across, (side * deep / 2, side * depth / 2), slab, top)
    sink = pen.at(z=height).new_object(SINK)
    metal = kitchen and dice.chance(0.72)
    bowl = (materials.steel if metal else materials.china)(dice)
    if not kitchen and dice.chance(0.12):
        sink = sink.at(z=0.12)  # it stands on the top
        sink.draw(across, deep, (-0.125, -0.12), bowl)
        for side in (-1, 1):
            sink.at(side * across / 2).draw(0, deep, (-0.12, 0), bowl)
            sink.at(y=side * deep / 2).draw(across, 0, (-0.12, 0), bowl)
        sunk = 0.11
    count, shape = (
        1 + (across > 0.68 and dice.chance(0.7)),
        dice.pick(BASINS[1:] if kitchen else BASINS),
    )
    for x in centres(across, count):
        sink.at(x).draw(across / count, deep, (-sunk, 0.006), bowl, shape)
    draw_tap(dice, sink.at(y=-deep / 2), dice(0.15, 0.4) if kitchen else dice(0.1, 0.2))
