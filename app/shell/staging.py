"""Sets a Studio up as a script asks, for a picture or for the window."""

from dataclasses import replace
from pathlib import Path

from danet.data.scan import Scan
from danet.errors import DanetError
from danet.io import Labelling, read_class_list
from danet.progress import Progress

from ..services.studio import Studio
from ..state.checkpoints import check_usable, imported_key
from ..state.fields import field_keys, kind_of
from ..state.snapshot import MAX_PANES, Pane
from ..state.upright import Overrides, UprightScan
from .figure_options import FigureOptions


def overrides_of(options: FigureOptions) -> Overrides:
    return Overrides(options.units, options.up, options.tilt, options.floor)


def labelling_of(options: FigureOptions) -> Labelling:
    return Labelling(
        read_class_list(options.class_list) if options.class_list else None, options.label_field
    )


def stand_upright(source: Scan | Path, options: FigureOptions, progress: Progress) -> UprightScan:
    if isinstance(source, Scan):
        return UprightScan.prepare(source, overrides_of(options))
    return UprightScan.read(source, overrides_of(options), progress, labelling_of(options))


def needs_model(field: str) -> bool:
    return "checkpoint" in kind_of(field).uses


def arrange(studio: Studio, options: FigureOptions) -> None:
    """One pane for each field and model; a field that needs no model gets only one."""
    studio.update(**options.settings())
    state = studio.state
    if options.orthographic is not None:
        studio.update(camera=replace(state.camera, orthographic=options.orthographic))
    known = {key.removeprefix("file:").casefold(): key for key in reversed(field_keys(state))}
    known |= {key.casefold(): key for key in field_keys(state)}
    for name in options.field:
        if name.casefold() not in known:
            raise DanetError(
                f"There is no field {name!r}. Choose from {', '.join(field_keys(state))}."
            )
    for checkpoint in options.checkpoint:
        check_usable(checkpoint)
    models = [*map(str, options.checkpoint), *map(imported_key, options.predictions)]
    if options.predictions_class_list:
        numbering = read_class_list(options.predictions_class_list)
        own = dict.fromkeys(map(imported_key, options.predictions), numbering)
        studio.update(class_lists={**state.class_lists, **own})
    if not options.field and not models:
        return
    fields = [known[name.casefold()] for name in options.field] or [state.pane.field]
    models = models or [state.pane.checkpoint]
    panes = tuple(
        Pane(key, model) for key in fields for model in (models if needs_model(key) else models[:1])
    )
    if len(panes) > MAX_PANES:
        raise DanetError(f"That makes {len(panes)} panes, and a picture holds {MAX_PANES}.")
    listed = tuple(dict.fromkeys((*state.checkpoints, *models)))
    studio.update(checkpoints=listed, panes=panes, active_pane=0)
    if options.field:
        studio.update(chart_field=fields[0])
