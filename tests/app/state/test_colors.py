from itertools import combinations

import pytest
from colorspacious import cspace_convert, deltaE

from app.state.scale import rgba
from app.state.theme import THEMES
from danet.data.classes import INDOOR_CLASSES, S3DIS_CLASSES

DEFICIENCIES = [None, "protanomaly", "deuteranomaly", "tritanomaly"]
# Besides wall, floor and clutter, which touch everything.
TOUCHING = {
    "cabinet": "ceiling door window table chair bookcase bed appliance sink toilet bathtub screen "
    "lamp plant picture curtain",
    "bed": "table chair curtain lamp picture sofa window",
    "curtain": "window ceiling sofa bathtub plant table outside",
    "picture": "board door window bookcase screen lamp sofa",
    "screen": "table board bookcase chair lamp",
    "lamp": "ceiling table beam pipe sofa",
    "appliance": "table sink ceiling",
    "toilet": "sink bathtub door",
    "sink": "bathtub table pipe",
    "bathtub": "window",
    "plant": "table window bookcase sofa outside",
    "stairs": "ceiling door column beam",
    "pipe": "ceiling beam column",
    "outside": "window door ceiling",
}
CANVASES = [theme.canvas for theme in THEMES.values()]


def seen_with(deficiency, colors):
    rgb = rgba(*colors)[:, :3] / 255
    if deficiency is None:
        return rgb
    eyes = {"name": "sRGB1+CVD", "cvd_type": deficiency, "severity": 100}
    return cspace_convert(rgb, eyes, "sRGB1").clip(0, 1)


def least_difference(pairs, deficiency):
    first, second = zip(*pairs, strict=True)
    return deltaE(seen_with(deficiency, first), seen_with(deficiency, second)).min()


@pytest.mark.parametrize("deficiency", DEFICIENCIES)
def test_class_colours_stay_apart_from_each_other_and_from_both_backgrounds(deficiency):
    pairs = combinations((*S3DIS_CLASSES.colors, *CANVASES), 2)
    assert least_difference(pairs, deficiency) > (11 if deficiency else 16)


@pytest.mark.parametrize("deficiency", DEFICIENCIES)
def test_indoor_colours_stay_apart_and_most_of_all_where_classes_touch(deficiency):
    color = dict(zip(INDOOR_CLASSES.names, INDOOR_CLASSES.colors, strict=True))
    assert least_difference(combinations(color.values(), 2), deficiency) > (6 if deficiency else 12)
    touching = [
        (color[name], other)
        for name, others in TOUCHING.items()
        for other in (*map(color.get, f"wall floor clutter {others}".split()), *CANVASES)
    ]
    assert least_difference(touching, deficiency) > (10 if deficiency else 16)


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_text_has_the_contrast_that_wcag_asks_for(theme):
    def contrast(*colors):
        light = cspace_convert(seen_with(None, colors), "sRGB1", "XYZ1")[:, 1] + 0.05
        return light.max() / light.min()

    for ink in (theme.text, theme.muted, theme.accent, theme.good, theme.warning, theme.bad):
        assert min(contrast(ink, theme.panel), contrast(ink, theme.window)) >= 4.5, ink
    assert contrast(theme.on_accent, theme.accent) >= 4.5
