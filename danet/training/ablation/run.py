"""Training and scoring a study's variants."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import danet
from danet.analysis.alterations import ALTERATIONS
from danet.analysis.scorecard import pool, score
from danet.analysis.shape_scores import score_shapes, scores_by_count
from danet.data.scan import Scan
from danet.datasets.shapes import read_shapes
from danet.errors import DanetError
from danet.geometry.orientation import find_orientation
from danet.models.card import SUFFIX
from danet.models.checkpoint import Checkpoint, load_checkpoint
from danet.progress import Progress, part, silent, titled
from danet.runtime.atomic import make_folder
from danet.runtime.process_group import join_process_group
from danet.training.ablation.studies import VARIANTS, Findings, Study
from danet.training.data import resolved, scans_of
from danet.training.folds import split_areas
from danet.training.preparation import labelled
from danet.training.recipe import Recipe
from danet.training.train import check_scans

Scorer = Callable[[Checkpoint], dict[str, float]]

_MEASURES = {"rooms": "mIoU", "shapes": "accuracy", "parts": "instance mIoU"}


def ablate(
    study: Study,
    paths: Sequence[Path],
    test: Sequence[Path],
    recipe: Recipe,
    folder: Path,
    *,
    seeds: int = 3,
    device: str = "auto",
    progress: Progress = silent,
) -> Findings:
    """Train each variant with each seed. Checkpoints stay in `folder`, and none is made twice."""
    processes = join_process_group()
    device = processes.device(device)
    if recipe.task == "rooms" and study is Study.POINTS:
        raise DanetError("The study of points is for shapes: name a recipe such as modelnet10.")
    with processes.in_turns():
        scorer = _scorer(study, paths, test, recipe, device)
    make_folder(folder)

    runs = list(product(range(seeds), VARIANTS[study]))
    scores: dict[str, dict[str, list[float]]] = {variant: {} for variant in VARIANTS[study]}
    for number, (seed, variant) in enumerate(runs):
        share = part(progress, number / len(runs), (number + 1) / len(runs))
        share = titled(share, f"{variant}, run {seed + 1} of {seeds}")
        architecture = recipe.architecture.model_copy(update=VARIANTS[study][variant])
        own = recipe.model_copy(update={"architecture": architecture})
        own = own.with_schedule(seed=recipe.schedule.seed + seed)
        path = folder / _file_name(own, paths)
        if processes.gather(path.exists())[0]:
            checkpoint = load_checkpoint(path) if processes.is_main else None
        else:
            checkpoint = danet.train(paths, path, recipe=own, device=device, progress=share)
        if checkpoint and processes.is_main:
            for condition, value in scorer(checkpoint).items():
                scores[variant].setdefault(condition, []).append(value)
    return Findings(study, _MEASURES[recipe.task], processes.gather(scores)[0])


def _file_name(recipe: Recipe, paths: Sequence[Path]) -> str:
    """A run with other settings, or on other or changed files, has another name."""
    found = (file for path in paths for file in (path, *sorted(path.rglob("*"))))
    files = [
        (file.resolve(), file.stat().st_mtime_ns)
        for file in found
        if file.is_file() and SUFFIX not in file.name and not file.stem.startswith("ablation-")
    ]
    checksum = zlib.crc32(ascii((recipe.model_dump_json(), files)).encode())
    network = recipe.architecture
    modules = ["density"] * network.use_density + [f"iam{network.reduction}"] * network.use_iam
    return f"{'-'.join(modules) or 'plain'}-seed{recipe.schedule.seed}-{checksum:08x}{SUFFIX}"


def _scorer(
    study: Study, paths: Sequence[Path], test: Sequence[Path], recipe: Recipe, device: str
) -> Scorer:
    """Whatever is wrong with the test set is found here, before the first run."""
    check_scans(paths, test, recipe)
    if recipe.task != "rooms":
        shapes = read_shapes(paths, recipe.task, "test", recipe.shapes.points, recipe.shapes.up)
        if not shapes.shapes:
            raise DanetError("There is no test shape to score.")
        if study is Study.POINTS:
            return lambda checkpoint: {
                f"{count:,} points": value
                for count, value in scores_by_count(shapes, checkpoint, device).items()
            }
        return lambda checkpoint: {"All points": score_shapes(shapes, checkpoint, device).overall}
    if len(recipe.test_areas) > 1:
        raise DanetError("Ablate on one fold, as with the recipe s3dis-area5.")
    rooms = resolved(
        test or (split_areas(paths, *recipe.test_areas)[1] if recipe.test_areas else ())
    )
    if not rooms:
        raise DanetError("Name the labelled scans to test on, with --test.")
    read = partial(scans_of, rooms, recipe.labelling, silent)
    for scan in read():
        labelled(scan)
    return lambda checkpoint: _score_rooms(read(), device, checkpoint)


def _score_rooms(scans: Iterable[Scan], device: str, checkpoint: Checkpoint) -> dict[str, float]:
    """On the rooms as they are, and on sparse copies, where density input should tell."""
    sparse = ALTERATIONS["one_eighth"]
    whole, thinned = [], []
    for scan in scans:
        segment = partial(
            danet.segment,
            checkpoint=checkpoint,
            device=device,
            orientation=find_orientation(scan),
            even_if_no_room=True,
        )
        copy = scan.subset(sparse.keep(scan))
        whole.append(score(scan, segment(scan)))
        thinned.append(score(copy, segment(copy)))
    return {"All points": pool(whole).scores.miou, sparse.description: pool(thinned).scores.miou}
