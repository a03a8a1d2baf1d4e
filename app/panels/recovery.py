"""Says which unsaved corrections have come back, and offers those that could not by themselves."""

from ..services.studio import Studio
from ..widgets.banner import Banner


class RecoveryBanner(Banner):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._editor = studio.editor
        studio.editor.recovery_changed.connect(self._refresh)

    def _refresh(self) -> None:
        editor, sentences = self._editor, []
        if editor.recovered is not None:
            sentences.append(f"Unsaved {_changes(editor.recovered)} have been recovered.")
        if editor.offered:
            sentences.append(
                f"Unsaved {_changes(len(editor.offered_change().points))} are left from a crash. "
                "They were made apart from the corrections shown here."
            )
            remedies = ("Add Them", editor.add_offered), ("Discard Them", editor.discard_offered)
            self.tell(" ".join(sentences), "warning", *remedies)
        elif sentences:
            self.tell(f"{sentences[0]} Save the workspace to keep them.", "warning")
        else:
            self.hide()


def _changes(points: int) -> str:
    if not points:
        return "changes of classes"
    return f"corrections of {points:,} point{'s' * (points > 1)}"
