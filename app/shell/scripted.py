"""The process that `danet.show` and `danet.render` start. Its request comes on standard input."""

import pickle
import sys
from pathlib import Path

from danet.data.scan import Scan
from danet.errors import DanetError
from danet.progress import silent

from ..services.studio import Studio
from ..state.theme import DARK
from ..state.upright import UprightScan
from .figure_options import FigureOptions
from .staging import arrange, labelling_of, needs_model, stand_upright


def stage(studio: Studio, scan: Scan, options: FigureOptions) -> None:
    """Open `scan` in a job, in the panes that `options` ask for."""

    def show(room: UprightScan) -> None:
        studio.show_room(room, labelling=labelling_of(options))
        if options.checkpoint or options.predictions:
            studio.set_pane(field="prediction")
        try:
            arrange(studio, options)
        except DanetError as error:
            studio.failed.emit(str(error))
        studio.update(hidden_classes=frozenset(options.hide))
        studio.look_from(options.view or "home")
        if any(needs_model(pane.field) for pane in studio.state.panes):
            studio.segment()

    if options.dark:
        studio.update(theme=DARK)
    title = f"Opening {scan.name}"
    studio.jobs.start(
        "open", lambda progress: stand_upright(scan, options, progress), show, title=title
    )


def main() -> int:
    scan, options, output, report = pickle.load(sys.stdin.buffer)  # from our parent, never a file
    if output is None:
        from .application import open_window, run_until_closed

        window = open_window()
        stage(window.studio, scan, options)
        return run_until_closed(window)
    from .figure import save_figure

    try:
        save_figure(scan, output, options, silent)
    except DanetError as error:
        Path(report).write_text(str(error), "utf-8", "replace")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
