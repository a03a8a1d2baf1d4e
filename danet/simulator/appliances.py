"""Fridges, cookers, hoods, microwaves and washers."""

from danet.simulator import materials
from danet.simulator.clutter import strew, strew_top
from danet.simulator.dice import Dice
from danet.simulator.materials import Material
from danet.simulator.placing import centres
from danet.simulator.room import Room
from danet.simulator.scene import APPLIANCE, Pen, Spot
from danet.simulator.shapes import CYLINDER, DISC, HOOD
from danet.simulator.style import Style, as_object, draw_model


def pick_enamel(dice: Dice) -> Material:
    return dice.weighted({materials.white: 48, materials.steel: 38, materials.black: 14})(dice)


def _drew_model(style: Style, role: str, spot: Spot, enamel: Material) -> bool:
    model = style.model(role, 0.3, (0.7 * spot.height, 1.4 * spot.height))
    if model:
        draw_model(style, model, spot, enamel if style.dice.chance(0.5) else None)
    return model is not None


def add_fridge(room: Room, enamel: Material) -> None:
    dice = room.dice
    width = dice.pick((dice(0.55, 0.62), dice(0.65, 0.92)))
    size = (
        width,
        dice(0.6, 0.68) + 0.4 * (width - 0.55),
        dice(1.45, 1.95) if dice.chance(0.9) else 0.85,
    )
    if not (spot := room.by_wall(*size, front=0.5, snug=1)):
        return
    pen, width, depth, height = spot = as_object(spot, APPLIANCE)
    strew_top(room, spot)
    if _drew_model(room.style, "fridge", spot, enamel):
        return
    pen.draw(
        width - 0.01,
        (-depth / 2, depth / 2 - 0.06),
        (0, height),
        dice.pick((enamel, enamel, materials.black(dice))),
    )
    front, split = pen.at(y=depth / 2 - 0.03), height * dice.pick((0.35, 0.68))
    doors = [((-width / 2, width / 2), up) for up in ((0.06, split), (split + 0.015, height))]
    if width > 0.8:
        doors = [(across, (0.06, height)) for across in ((-width / 2, 0.03), (0.045, width / 2))]
    grip = dice.pick((enamel, materials.steel(dice)))
    for across, up in doors:
        front.draw(across, 0.055, up, enamel)
        front.at(across[0] + 0.05, 0.05, sum(up) / 2).draw(0.03, 0.04, 0.5 * (up[1] - up[0]), grip)
    for _ in dice.times(0, 14 * room.style.mess * dice.chance(0.5)):
        note = front.at(dice(-0.35, 0.35) * width, 0.03, dice(0.5, 0.9) * height)
        note.draw(dice(0.06, 0.2), 0.004, dice(0.08, 0.25), materials.picture(dice))


def draw_hob(dice: Dice, top: Pen, width: float, enamel: Material) -> None:
    iron = materials.black(dice)
    top.draw(width - 0.02, 0.52, (0, 0.012), dice.pick((enamel, iron)))
    raised = dice.pick((0.015, 0.04))
    for x in (-0.25, 0.25):
        for y in (-0.125, 0.125):
            top.at(x * width, y).draw(0.2, 0.2, (0, raised), iron, CYLINDER)


def draw_oven(dice: Dice, front: Pen, width: float, height: float, enamel: Material) -> None:
    """A door with a dark pane and a bar, under a row of knobs."""
    front.draw(width - 0.01, 0.03, (0, height), enamel)
    front.draw(0.75 * width, 0.04, (0.2 * height, 0.66 * height), materials.black(dice))
    front.at(y=0.045, z=0.76 * height).draw(0.85 * width, 0.03, 0.025, materials.steel(dice))
    front.at(z=0.92 * height).draw(0.7 * width, 0.05, 0.04, materials.metal(dice))


def draw_cooker(style: Style, spot: Spot, enamel: Material) -> None:
    dice = style.dice
    pen, width, depth, height = spot = as_object(spot, APPLIANCE)
    if _drew_model(style, "cooker", spot, enamel):
        return
    pen.draw(width - 0.01, depth, (0, height), enamel)
    draw_oven(dice, pen.at(y=depth / 2, z=0.18), width, height - 0.18, enamel)
    draw_hob(dice, pen.at(z=height), width, enamel)
    if dice.chance(0.6):
        pen.at(y=0.04 - depth / 2).draw(width, 0.08, (height, height + dice(0.1, 0.26)), enamel)
    strew(style, Spot(pen.at(z=height + 0.03), width, 0.5, 0.25), 0.8, "kitchen thing")


def draw_hood(style: Style, spot: Spot, enamel: Material) -> None:
    """A chimney hood."""
    pen, width, depth, height = spot = as_object(spot, APPLIANCE)
    if model := style.model("hood", 0.35, (0.3, 2)):
        draw_model(style, model, spot, enamel)
        return
    pen.draw(width, depth, (0, style.dice(0.08, 0.3)), enamel, HOOD)
    pen.draw(0.26, (-depth / 2, 0.26 - depth / 2), (0.02, height), enamel)


def draw_microwave(style: Style, spot: Spot, enamel: Material) -> None:
    pen, width, depth, height = spot = as_object(spot, APPLIANCE)
    if not _drew_model(style, "microwave", spot, enamel):
        pen.draw(width, depth, (0.01, height), enamel)
        pane = pen.at(0.1 * width, depth / 2, height / 2)
        pane.draw(0.62 * width, 0.01, 0.65 * height, materials.black(style.dice))


def draw_washer(style: Style, spot: Spot, enamel: Material, *, porthole: bool) -> None:
    """For clothes, with a porthole, or for dishes."""
    dice = style.dice
    pen, width, depth, height = spot = as_object(spot, APPLIANCE)
    if porthole and _drew_model(style, "washer", spot, enamel):
        return
    pen.draw(width - 0.01, depth, (0.02, height), enamel)
    front = pen.at(y=depth / 2)
    front.draw(
        width - 0.02,
        0.03,
        (height - 0.13, height - 0.01),
        dice.pick((enamel, materials.metal(dice))),
    )
    if porthole:
        front.at(z=0.5 * height).draw(0.46, 0.06, 0.46, materials.metal(dice), DISC)
        front.at(z=0.5 * height).draw(0.32, 0.08, 0.32, materials.black(dice), DISC)


def add_washers(room: Room) -> None:
    """A washing machine, at times with a dryer beside it."""
    dice, count = room.dice, room.dice.pick((1, 1, 2))
    each, enamel = dice(0.6, 0.69), materials.white(dice)
    if spot := room.by_wall(count * each, each, dice(0.84, 0.98), front=0.4, snug=0.9):
        for x in centres(spot.width, count):
            draw_washer(
                room.style, Spot(spot.pen.at(x), each, each, spot.height), enamel, porthole=True
            )
        strew_top(room, spot)
