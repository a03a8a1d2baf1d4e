"""`danet train`: make a checkpoint from labelled scans."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from danet.cli import options
from danet.cli.checks import check_free
from danet.cli.terminal import main_process_bar, say
from danet.errors import DanetError, FileError
from danet.io.formats import format_of
from danet.models.card import SUFFIX
from danet.runtime.process_group import join_process_group

_SHOWN = {
    "miou": "mIoU",
    "overall_accuracy": "overall accuracy",
    "instance_miou": "instance mIoU",
    "class_miou": "class mIoU",
}


def train(
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The new checkpoint.")],
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="PATH", help="Labelled scans, folders of them, or a data set."),
    ] = None,
    parent: Annotated[
        str | None, Option("--from", metavar="NAME|FILE", help="Start from this checkpoint.")
    ] = None,
    minutes: Annotated[
        float | None,
        Option(help="Take this long in all, instead of training for the recipe's steps."),
    ] = None,
    recipe: Annotated[
        str | None, Option(metavar="NAME|FILE", help="A shipped recipe or a TOML file.")
    ] = None,
    validate: Annotated[
        list[str] | None,
        Option(metavar="SET=PATH", help="Held-out scans to score for the card. May be repeated."),
    ] = None,
    validate_every: Annotated[
        int | None, Option(min=1, metavar="STEPS", help="Score those sets as it goes, too.")
    ] = None,
    snapshot_every: Annotated[
        int | None, Option(min=1, metavar="STEPS", help="Keep checkpoints along the way.")
    ] = None,
    calibrate: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Held-out scans to calibrate confidence on. May be repeated."),
    ] = None,
    tensorboard: Annotated[
        Path | None, Option(metavar="FOLDER", help="Log each step there, for TensorBoard.")
    ] = None,
    class_list: options.ClassListOption = None,
    label_field: options.LabelFieldOption = None,
    units: options.UnitsOption = None,
    up: options.UpOption = None,
    tilt: options.TiltOption = None,
    floor: options.FloorOption = None,
    device: options.DeviceOption = "auto",
    force: options.ForceOption = False,
) -> None:
    """Train or fine-tune a checkpoint. A run that was stopped goes on when given again."""
    started = time.monotonic()
    if format_of(output):  # such as a scan to train on, which --force would replace
        raise FileError(output, f"that is a scan's name; end the checkpoint's in {SUFFIX}")
    check_free(output, force)
    sets: dict[str, list[Path]] = {}
    for entry in validate or ():
        name, _, path = entry.partition("=")
        if not name or not path:
            raise DanetError(f"--validate takes SET=PATH, such as 'upstairs=rooms', not {entry!r}.")
        sets.setdefault(name, []).append(Path(path))

    from danet.runtime.process import keep_freed_memory
    from danet.training.train import train as run_training

    keep_freed_memory()
    with main_process_bar() as progress:
        card = run_training(
            paths or (),
            output,
            recipe=recipe,
            parent=parent,
            minutes=minutes,
            started=started,
            tensorboard=tensorboard,
            calibrate=calibrate or (),
            validate=sets,
            validate_every=validate_every,
            on_validation=lambda step, scores: _say_scores(scores, f"Step {step:,}, "),
            snapshot_every=snapshot_every,
            units=units,
            up=up,
            tilt=tilt,
            floor=floor,
            class_list=class_list,
            label_field=label_field,
            device=device,
            progress=progress,
        ).card
    if not join_process_group().is_main:
        return
    last = card.curve[-1]
    say(f"{output}: {last.step:,} steps, {last.accuracy:.1%} right on the last training batches")
    if card.chosen_step:
        say(f"Kept the weights of step {card.chosen_step:,}, the best on the held-out shapes")
    _say_scores(card.scores)
    if card.terms:
        say(f"Terms: {card.terms}")


def _say_scores(sets: dict[str, dict[str, float]], opening: str = "") -> None:
    for name, scores in sets.items():
        shown = (
            f"{100 * value:.1f} {_SHOWN[key]}" for key, value in scores.items() if key in _SHOWN
        )
        say(f"{opening}{name}: {', '.join(shown)}")
