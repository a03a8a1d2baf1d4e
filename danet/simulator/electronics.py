"""Screens and the lamps that stand on floors and furniture."""

from danet.simulator import materials
from danet.simulator.dice import Dice
from danet.simulator.scene import LAMP, SCREEN, Pen, Spot
from danet.simulator.shapes import BALL, BOWLS, BOX, CUSHION, CYLINDER, ROD, SHADES, VASE
from danet.simulator.style import Style, draw_model


def draw_screen(style: Style, pen: Pen, width: float) -> None:
    """A monitor or a television on its foot."""
    dice, pen = style.dice, pen.new_object(SCREEN)
    if model := style.model("screen", 0.1):
        scale = width / model.size[0]
        draw_model(
            style, model, Spot(pen, width, min(model.size[1], 0.3), min(scale * model.size[2], 0.8))
        )
        return
    raised = dice(0.06, 0.2) if width < 0.7 else dice(0.04, 0.1)
    if style.home and width < 0.9 and dice.chance(0.12):  # with a picture tube
        case = dice.pick((materials.black, materials.grey))(dice)
        pen.draw(0.7 * width, (-0.22, 0.1), (0, 0.62 * width), case, CUSHION)
        draw_panel(dice, Spot(pen.at(y=0.12), width, 0.18, 0.8 * width), case)
        return
    case = materials.black(dice) if dice.chance(0.8) else materials.metal(dice)
    pen.draw(max(0.24, 0.4 * width), 0.18, (0, 0.02), case, CYLINDER)
    pen.draw(0.07, (-0.07, -0.02), (0, raised + 0.15), case)
    face = pen.at(z=raised, lean=dice(0, 10) * (width < 0.7))
    tall = width * (dice(0.55, 0.75) if width < 0.7 else 0.6)
    draw_panel(dice, Spot(face, width, dice(0.03, 0.08), tall), case)


def draw_panel(dice: Dice, spot: Spot, case: materials.Material) -> None:
    """The display in its bezel."""
    pen, width, depth, height = spot
    bezel, face = dice(0.01, 0.04), materials.display(dice)
    pen.draw(width, depth, (0, height), case._replace(loss=face.loss, lumps=face.lumps))
    pen.draw(width - 2 * bezel, (0, depth / 2 + 0.003), (bezel, height - bezel), face)


def draw_lamp(style: Style, pen: Pen, height: float) -> None:
    """A table lamp or, above a metre, a floor lamp."""
    dice, pen = style.dice, pen.new_object(LAMP)
    if model := style.model("lamp", 0.25, (0.7 * height, 1.3 * height)):
        draw_model(style, model, Spot(pen, *model.size[:2], height))
        return
    stand = dice.pick((materials.metal, materials.home_finish))(dice)
    across = dice(0.2, 0.36) + 0.09 * height
    tall = min(dice(0.55, 0.85) * across, 0.5 * height)
    pen.draw(0.55 * across, 0.55 * across, (0, 0.03), stand, CYLINDER)
    pen.draw(0.035, 0.035, (0, height - tall / 2), stand, ROD)
    form = dice.weighted({"shade": 7, "bowl": 3 * (height > 1.2), "arm": 1 if style.home else 6})
    if form == "bowl":
        pen.draw(0.32, 0.32, (height - 0.14, height), materials.shade(dice), BOWLS[0])
    elif form == "arm":
        arm = pen.at(z=height - tall / 2, turn=dice.around(90), lean=dice(5, 30))
        arm.draw(0.03, (0, 0.25), 0.03, stand)
        arm.at(y=0.25).draw(0.16, 0.18, (-0.1, 0.04), stand, SHADES[0])
    else:
        if height < 1:
            belly = dice(0.25, 0.55) * across
            pen.draw(belly, belly, (0, height - tall), stand, dice.pick((VASE, VASE, BALL, BOX)))
        pen.draw(across, across, (height - tall, height), materials.shade(dice), dice.pick(SHADES))
