"""The fields of a saved result."""

from dataclasses import replace

from danet.data.fields import Field
from danet.data.scan import Scan
from danet.models.result import Result
from danet.progress import Progress, silent


def result_fields(scan: Scan, result: Result, progress: Progress = silent) -> list[Field]:
    """`result.fields()`, with the density of `scan`, which has the result's points."""
    return replace(result, scan=scan).fields(progress=progress)
