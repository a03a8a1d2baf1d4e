"""The empty window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel

from danet.runtime.resources import SAMPLE_ROOM

from ..services.preferences import recent_paths
from ..widgets.parts import boxed, button, column, plain_tip, row, text_label
from ..widgets.style import program_icon

_RECENT_SHOWN = 5
_WIDTH = 560


class Welcome(QFrame):
    def __init__(
        self,
        ask_for_scan: Callable[[], None],
        ask_for_folder: Callable[[], None],
        open_path: Callable[[Path], None],
    ) -> None:
        super().__init__()
        self.setObjectName("welcome")
        logo = QLabel(pixmap=program_icon().pixmap(64, 64))
        texts = (
            text_label("Drop a scanned room here", "display"),
            text_label(
                "PLY, LAS, LAZ, E57, PCD, text, an S3DIS room, or a folder of them", "muted"
            ),
        )
        for label in (logo, *texts):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.open_button = button("Open a Scan…", ask_for_scan, "primary")
        self.folder_button = button("Open a Folder…", ask_for_folder, "large")
        self.sample_button = button("Try a Simulated Room", lambda: open_path(SAMPLE_ROOM), "large")
        inside = column(logo, *texts, spacing=10, margins=(24, 44))
        inside.addSpacing(14)
        buttons = (self.open_button, self.folder_button, self.sample_button)
        inside.addLayout(row(None, *buttons, None, spacing=10))
        zone = boxed(inside, "dropZone")
        zone.setFixedWidth(_WIDTH)

        recent = column(spacing=4)
        if paths := recent_paths()[:_RECENT_SHOWN]:
            recent.addLayout(row(None, text_label("Recent", "heading"), None))
        for path in paths:
            title = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, _WIDTH)
            link = button(title, partial(open_path, path), "link")
            link.setToolTip(plain_tip(str(path)))
            recent.addLayout(row(None, link, None))
        self.setLayout(column(None, row(None, zone, None), recent, None, spacing=22))
