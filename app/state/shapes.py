"""What the window says of a shape that has been classified as a whole."""

from danet.analysis.matching import merge_classes
from danet.analysis.tables import CHANGE, Cell, Change, Percent, Table

from .checkpoints import checkpoint_title, for_shapes, titles
from .snapshot import State


def verdict(state: State, checkpoint: str) -> str:
    """Such as "chair, 98% (modelnet10)", or nothing without a classification."""
    if checkpoint not in state.results or not for_shapes(checkpoint):
        return ""
    ((name, chance),) = state.results[checkpoint].top(1)
    return f"{name}, {chance:.0%} ({checkpoint_title(checkpoint)})"


def probability_table(state: State) -> tuple[Table, list[str]]:
    """The panes' classifications, likeliest first and matched by name, and each row's colour."""
    names = titles([name for name in state.compared if name in state.results])
    results = [state.results[name] for name in names]
    classes = merge_classes(result.classes for result in results)
    chances = [
        {name.casefold(): chance for name, chance in result.top(len(result.classes))}
        for result in results
    ]
    entries = sorted(
        zip(classes.names, classes.colors, strict=True),
        key=lambda entry: -max(each.get(entry[0].casefold(), 0) for each in chances),
    )
    rows = []
    for name, _ in entries:
        first, *others = (each.get(name.casefold(), float("nan")) for each in chances)
        cells: list[Cell] = [name, Percent(first)]
        for other in others:
            cells += [Percent(other), Change(other - first)]
        rows.append(cells)
    baseline, *rest = names.values()
    header = ["Probability %", baseline, *(cell for title in rest for cell in (title, CHANGE))]
    return Table(header, rows), [color for _, color in entries]
