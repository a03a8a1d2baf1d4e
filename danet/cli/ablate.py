"""`danet ablate`: the paper's ablations, each as a table and a plot."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from danet.cli import options
from danet.cli.terminal import main_process_bar, say
from danet.runtime.process_group import join_process_group
from danet.training.ablation.studies import Study


def ablate(
    paths: Annotated[
        list[Path], Argument(metavar="PATH", help="Labelled scans to train on, or a data set.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="For tables, plots and checkpoints.")
    ],
    test: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Labelled scans to score, unless the data set has its own."),
    ] = None,
    studies: Annotated[
        list[Study] | None,
        Option("--study", help="Unless given: modules and reduction, or for shapes points."),
    ] = None,
    recipe: Annotated[
        str, Option(metavar="NAME|FILE", help="What every variant starts from.")
    ] = "ablation",
    seeds: Annotated[int, Option(min=1, help="Runs of each variant.")] = 3,
    steps: Annotated[
        int | None, Option(min=1, help="Of each run, instead of the recipe's.")
    ] = None,
    class_list: options.ClassListOption = None,
    label_field: options.LabelFieldOption = None,
    device: options.DeviceOption = "auto",
) -> None:
    """Train variants of a network at an equal budget, and compare them. Finished runs are kept."""
    from danet.runtime.process import keep_freed_memory
    from danet.training.ablation import plot, run
    from danet.training.recipe import read_recipe

    base = read_recipe(recipe).with_labelling(class_list, label_field)
    base = base.with_schedule(steps=steps or base.schedule.steps)
    usual = [Study.MODULES, Study.REDUCTION] if base.task == "rooms" else [Study.POINTS]
    keep_freed_memory()
    for study in studies or usual:
        with main_process_bar(study.capitalize()) as progress:
            findings = run.ablate(
                study,
                paths,
                test or (),
                base,
                output,
                seeds=seeds,
                device=device,
                progress=progress,
            )
        if join_process_group().is_main:
            stem = output / f"ablation-{study}"
            findings.table().write_csv(stem.with_suffix(".csv"))
            plot.save_plot(findings, stem.with_suffix(".png"))
            say(f"{findings.table().as_text()}\nSaved as {stem}.csv and .png\n")
