"""The slow imports, as jobs to run behind the open window."""

from danet.progress import Progress

LOADING_VIEWS = "load views"  # the job's key


def views(progress: Progress) -> None:
    import vtkmodules.vtkViewsContext2D  # noqa: F401  # which pyvista would import for the first pane

    from ..charts import canvas, catalogue  # noqa: F401
    from ..views import grid  # noqa: F401


def network(progress: Progress) -> dict[str, str | None]:
    """Returns each GPU, with the reason if `auto` passed it over."""
    from danet.inference import warm_up
    from danet.models.device_choice import automatic_device
    from danet.runtime.devices import available_devices

    progress(0, "Compiling")
    warm_up()
    faults = automatic_device()[1]
    return {name: faults.get(name) for name in available_devices() if name != "cpu"}
