"""What the rooms of one building have in common."""

from dataclasses import dataclass, replace

import numpy as np

from danet.simulator import materials
from danet.simulator.catalog import Catalog, Model, load_shape
from danet.simulator.dice import Dice
from danet.simulator.materials import Material, Pattern
from danet.simulator.scene import APPLIANCE, BED, LAMP, PLANT, SCREEN, SOFA, Spot
from danet.simulator.shapes import Shape

_NATURAL = {
    APPLIANCE: materials.white,
    BED: materials.textile,
    LAMP: materials.shade,
    PLANT: materials.foliage,
    SCREEN: materials.black,
    SOFA: materials.textile,
}


@dataclass(frozen=True)
class Style:
    dice: Dice
    catalog: Catalog
    home: bool
    height: float
    wall: Material
    floor: Material
    ceiling: Material
    trim: Material
    door: Material
    furniture: Material
    mess: float  # from bare (0) to crammed (1 or more)

    def veneer(self) -> Material:
        """The material of one piece of furniture: mostly the building's own."""
        if self.dice.chance(0.4 if self.home else 0.7):
            return self.furniture
        return (materials.home_finish if self.home else materials.laminate)(self.dice)

    def upholstery(self) -> Material:
        return materials.textile(self.dice, 0.2) if self.home else materials.fabric(self.dice)

    def model(
        self, role: str, chance: float, heights: tuple[float, float] = (0, 2.3)
    ) -> Model | None:
        """With that chance, a mesh for the role, if the catalog has one."""
        low, high = heights
        models = [model for model in self.catalog.get(role, ()) if low <= model.size[2] <= high]
        return self.dice.pick(models) if models and self.dice.chance(chance) else None


def as_object(spot: Spot, label: int) -> Spot:
    """The spot, with a pen for one new object."""
    return spot._replace(pen=spot.pen.new_object(label))


def draw_model(style: Style, model: Model, spot: Spot, material: Material | None = None) -> None:
    """Stretch a mesh over a spot, in its own colours unless given a material or it has none."""
    shape = load_shape(model)
    if material is None and shape.colors is not None:
        # A slight dye, so that no model is known by its exact colour.
        dye = materials.hsv(style.dice(0, 360), style.dice(0, 0.2), style.dice(0.7, 1))
        shape = Shape(shape.triangles, shape.colors * np.array(dye, np.float32))
        material = materials.plain(dye)._replace(lumps=0.008)
    else:
        shape = Shape(shape.triangles)
        material = material or _NATURAL.get(spot.pen.label, materials.home_finish)(style.dice)
    spot.pen.draw(spot.width, spot.depth, (0, spot.height), material, shape)


def pick_style(dice: Dice, catalog: Catalog, home: bool) -> Style:
    wall = materials.paint(dice, 0.06)
    ceiling = wall if dice.chance(0.3) else materials.white(dice)
    if home:
        wall = _home_wall(dice)
    if not home and dice.chance(0.6):
        tiles = materials.plain(ceiling.color, dice(0.03, 0.2), 0.6)
        ceiling = tiles._replace(pattern=Pattern.TILES)
    if not home and dice.chance(0.06):
        ceiling = materials.masonry(dice)
    furniture = (materials.home_finish if home else materials.laminate)(dice)
    door = dice.weighted({materials.wood: 60, materials.laminate: 32, materials.metal: 8})(dice)
    trim = dice.pick((door, materials.white(dice), materials.grey(dice), materials.metal(dice)))
    if home:
        door = dice.weighted({materials.white: 55, materials.timber: 25, materials.laminate: 20})(
            dice
        )
        trim = door if dice.chance(0.7) else materials.white(dice)
    height = (
        dice(2.35, 2.9) if home else dice.pick((dice(2.5, 2.9), dice(2.6, 3.2), dice(2.5, 3.7)))
    )
    return Style(
        dice=dice,
        catalog=catalog,
        home=home,
        height=height,
        wall=materials.masonry(dice) if dice.chance(0.04) else wall,
        floor=materials.flooring(dice, home),
        ceiling=ceiling,
        trim=trim,
        door=door,
        furniture=furniture,
        mess=dice(0.15, 1.25),
    )


def _home_wall(dice: Dice) -> Material:
    if dice.chance(0.06):  # wallpaper
        paper = materials.paint(dice, 0.4).color
        return materials.plain(paper, dice(0.15, 0.4), dice(0.03, 0.12))
    if dice.chance(0.3):  # cream to tan
        return materials.plain(
            materials.hsv(dice(25, 52), dice(0.12, 0.42), dice(0.6, 0.9)), 0.04, 0.6
        )
    return materials.paint(dice, 0.3)


def stripped(style: Style) -> Style:
    """The style with the screed, raw plaster and bare masonry of a building site."""
    dice = style.dice

    def raw() -> Material:
        color = materials.hsv(dice(25, 60), dice(0, 0.2), dice(0.42, 0.85))
        return materials.plain(color, dice(0.08, 0.35), dice(0.15, 0.9))

    wall = dice.pick((raw(), raw(), materials.masonry(dice), style.wall))
    return replace(style, wall=wall, floor=raw(), ceiling=raw(), trim=wall)
