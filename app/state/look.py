"""Which points a pane shows, and in what colours. The same for the screen, picking and export."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from danet.analysis.metrics import count_codes
from danet.data.fields import Field

from .camera import Box
from .cutaway import in_the_way
from .fields import labels_key
from .scale import NO_VALUE, Scale, look_up, rgba, scale_of
from .snapshot import Pane, Selection, State
from .theme import Theme
from .upright import UprightScan

Points = np.ndarray | slice
EVERY = slice(None)
_LIGHTNESS = np.array([0.3, 0.59, 0.11], np.float32)
_ALIKE = 50  # of 255


@dataclass(frozen=True)
class Hiding:
    """Points whose class in any of `fields` has one of `names` are left out of panes and charts."""

    names: frozenset[str] = frozenset()
    fields: tuple[Field, ...] = ()  # the legend's comes first

    def shown(self, points: Points = EVERY) -> np.ndarray | None:
        """A mask of the others among `points`, or None if no class is hidden."""
        tables = {f: [not is_hidden(n, self.names) for n in class_names(f)] for f in self.fields}
        masks = [np.take(table, f.values[points]) for f, table in tables.items() if not all(table)]
        return reduce(np.logical_and, masks) if masks else None


NOTHING_HIDDEN = Hiding()


@dataclass(frozen=True)
class Look:
    """Equal looks draw equal points. Its methods cost time only for the points asked about."""

    room: UprightScan
    field: Field
    scale: Scale | None  # for a field of numbers
    hiding: Hiding
    clip_box: Box | None
    cut: int  # the parts of the room's shell to leave out
    selection: Selection | None
    theme: Theme
    underlay: bool = False

    def mostly_cuts(self, points: np.ndarray) -> bool:
        """Who selects or isolates the ceiling wants to see it, so then the cutaway gives way."""
        return int(np.count_nonzero(self.room.shell[points] & self.cut)) > 0.8 * len(points)

    def visible(self, points: Points = EVERY) -> np.ndarray:
        """The indices of those of `points` that are neither hidden, cut away nor clipped."""
        shown = self.room.shell[points] & self.cut == 0
        if self.selection and self.mostly_cuts(self.selection.sample):
            shown |= self.selection.mask[points]
        if (unhidden := self.hiding.shown(points)) is not None:
            shown &= unhidden
        if self.clip_box:
            shown &= self.clip_box.holds(self.room.positions[points])
        return np.flatnonzero(shown) if isinstance(points, slice) else points[shown]

    def colors(self, points: np.ndarray) -> np.ndarray:
        """(len(points), 4) RGBA bytes. Beside a selection, the other points fade."""
        values = self.field.values
        # `take` is the quicker, but would first copy all of an array that is a column of another.
        values = values.take(points, axis=0) if values.flags.c_contiguous else values[points]
        if self.scale:
            colors = self.scale.color_of(values)
        elif self.field.classes:
            colors = look_up(rgba(*self.field.classes.colors, NO_VALUE), values)
            if self.underlay and self.room.scan.colors is not None:
                under = self.room.scan.colors.take(points, axis=0)
                colors[:, :3] = colors[:, :3] // 3 + under - under // 3
        else:
            colors = np.full((len(values), 4), 255, np.uint8)
            for channel in range(3):
                colors[:, channel] = values[:, channel]
        if self.selection:
            # An eighth of each channel on top of a constant, for all four bytes at once.
            words, base = colors.view(np.uint32), rgba(self.theme.faded).clip(0, 224)
            faded = ((words >> 3) & 0x1F1F1F1F) + base.view(np.uint32)
            chosen = np.flatnonzero(self.selection.mask.take(points))
            faded[chosen] = _standing_out(colors[chosen], self.theme).view(np.uint32)
            colors = faded
        return colors.view(np.uint8)


def _standing_out(colors: np.ndarray, theme: Theme) -> np.ndarray:
    """Those that are about as light as faded points go darker or lighter, in the same hue."""
    lightness = np.vstack([rgba(theme.faded), colors])[:, :3] @ _LIGHTNESS
    alike = np.flatnonzero(abs(lightness[1:] - lightness[0]) < _ALIKE)
    factor = np.float32(0.66 if lightness[0] > 128 else 1.7)
    colors[alike, :3] = (colors[alike, :3] * factor).clip(0, 255)
    return colors


def look_of(state: State, pane: Pane, find: Callable[[str, str], Field | None]) -> Look:
    """While the pane's field is missing or being computed, the scan's own colours stand in."""
    keys = (pane.field, "rgb", "height")
    key, field = next((k, f) for k in keys if (f := find(k, pane.checkpoint)))
    scale = None
    if field.classes is None and field.values.ndim == 1:
        # Panes that show one kind of field share a range, or their colours could not be compared.
        alike = (find(key, other.checkpoint) for other in state.panes if other.field == key)
        scale = scale_of(state, key, *dict.fromkeys(filter(None, (*alike, field))))
    labels = find(labels_key(state, key, pane.checkpoint), pane.checkpoint)
    class_fields = (field if field.classes else None, labels)
    look = Look(
        room=state.opened,
        field=field,
        scale=scale,
        hiding=Hiding(state.hidden_classes, tuple(dict.fromkeys(filter(None, class_fields)))),
        clip_box=state.clip_box,
        cut=in_the_way(state.camera) if state.cutaway else 0,
        selection=state.selection,
        theme=state.theme,
        underlay=state.underlay and field.classes is not None,
    )
    sample = look.room.sample(5000)
    if (shown := look.hiding.shown(sample)) is not None and look.mostly_cuts(sample[shown]):
        return replace(look, cut=0)
    return look


def is_hidden(name: str, hidden: Collection[str]) -> bool:
    """As everywhere, classes of two lists are the same if their names are, in any letter case."""
    return name.casefold() in map(str.casefold, hidden)


def class_names(field: Field) -> tuple[str, ...]:
    """With a last entry for UNLABELLED, which as an index lands there."""
    assert field.classes
    return (*field.classes.names, "unlabelled")


def class_entries(field: Field) -> list[tuple[str, str, int]]:
    """The name, colour and count of each class that has points."""
    assert field.classes
    names, colors = class_names(field), (*field.classes.colors, NO_VALUE)
    labelled = count_codes(field.values, (len(field.classes),)).tolist()
    counts = [*labelled, len(field.values) - sum(labelled)]
    return [entry for entry in zip(names, colors, counts, strict=True) if entry[2]]
