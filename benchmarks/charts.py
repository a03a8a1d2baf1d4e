"""Time the charts on a labelled scan: python benchmarks/charts.py SCAN

Each figure runs from a change of state to the painted chart, without any 3D pane.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

sys.path.insert(0, str(Path(__file__).parents[1]))

from app.charts.chart import PointChart
from app.panels.charts import ChartPanel
from app.services.studio import Studio

CHARTS = ("shares", "histogram", "density-attention", "density-accuracy", "iou", "confusion")
REPEATS = 9


def settle(studio: Studio) -> None:
    QTest.qWait(20)
    while not studio.jobs.idle:
        QApplication.processEvents()
        time.sleep(0.01)


def milliseconds(panel: ChartPanel, change: Callable[[int], None]) -> float:
    times = []
    for repeat in range(REPEATS):
        started = time.perf_counter()
        change(repeat)
        panel.view.finished_chart()
        while panel.view.canvas and panel.view.canvas.axes is None:
            QApplication.processEvents()
        QApplication.processEvents()  # paints it
        times.append(time.perf_counter() - started)
    return 1000 * median(times)


def time_chart(panel: ChartPanel, key: str) -> None:
    studio = panel.studio
    studio.update(chart=key, selection=None)
    settle(studio)

    def redraw(repeat: int) -> None:
        panel.view.forget()
        panel.refresh()

    def brush(repeat: int) -> None:
        chart = panel.view.chart
        assert isinstance(chart, PointChart)
        rows, columns = chart.shape
        studio.select(chart.points_in((range(rows - repeat % 2), range(columns))))

    brushed = milliseconds(panel, brush)
    print(f"{key:<18} {milliseconds(panel, redraw):9.0f} {brushed:9.0f}")


def main(source: str) -> None:
    application = QApplication([])
    studio = Studio(["s3dis"])
    studio.failed.connect(sys.exit)
    studio.open(Path(source))
    settle(studio)
    studio.compare(["s3dis"])
    panel = ChartPanel(studio)
    panel.resize(380, 560)
    panel.show()
    settle(studio)
    print(f"{len(studio.state.opened):,} points; the median of {REPEATS}, in milliseconds")
    print(f"{'':<18} new field     brush")
    for key in CHARTS:
        time_chart(panel, key)
    application.quit()


if __name__ == "__main__":
    main(sys.argv[1])
