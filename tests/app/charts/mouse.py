"""Mouse and keyboard as a user has them, aimed by what the chart's own labels say."""

import numpy as np
from matplotlib.text import Text
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


def drawn(view):
    view.finished_chart()
    assert view.canvas.isVisible(), view.message.text()
    while view.canvas.axes is None:
        QTest.qWait(1)
    QApplication.processEvents()
    QApplication.processEvents()
    return view.canvas


def texts(view):
    return [text for text in drawn(view).figure.findobj(Text) if text.get_visible()]


def anchor(view, wanted, turned=False):
    """The widget's pixel at which that label is anchored."""
    [label] = (
        t for t in texts(view) if t.get_text() == wanted and bool(t.get_rotation()) == turned
    )
    return pixel(view, label.get_transform().transform(label.get_position()))


def pixel(view, display):
    x, y = np.divide(display, view.canvas.device_pixel_ratio)
    return QPoint(round(x), round(view.canvas.height() - y))


def in_plot(view, x, y):
    """The pixel at shares of the plot's width and height."""
    return pixel(view, drawn(view).axes.transAxes.transform((x, y)))


def value_at(view, point, axis="x", log=False):
    """The value that a reader of the tick labels takes that pixel for."""
    axes = drawn(view).axes
    ticks = (axes.xaxis if axis == "x" else axes.yaxis).get_ticklabels()
    places = [pixel(view, tick.get_transform().transform(tick.get_position())) for tick in ticks]
    values = [float(tick.get_text().replace("k", "e3").replace("−", "-")) for tick in ticks]
    along = QPoint.x if axis == "x" else QPoint.y
    line = np.polyfit(list(map(along, places)), np.log(values) if log else values, 1)
    value = np.polyval(line, along(point))
    return np.exp(value) if log else value


def click(widget, point, keys=PLAIN):
    QTest.mouseClick(widget, LEFT, keys, point)


def drag(widget, start, end):
    QTest.mousePress(widget, LEFT, PLAIN, start)
    QTest.mouseMove(widget, (start + end) / 2)
    QTest.mouseMove(widget, end)
    QTest.mouseRelease(widget, LEFT, PLAIN, end)


def choose(combo, title):
    """Step to an entry with the arrow keys."""
    steps = combo.findText(title) - combo.currentIndex()
    for _ in range(abs(steps)):
        QTest.keyClick(combo, Qt.Key.Key_Down if steps > 0 else Qt.Key.Key_Up)
    assert combo.currentText() == title


def cells(table):
    """What a table shows, by the first cell of each row."""
    model = table.model()
    rows = [
        [model.index(row, column).data() for column in range(model.columnCount())]
        for row in range(model.rowCount())
    ]
    return {title: others for title, *others in rows}


def click_cell(table, title, column=0):
    index = table.model().index(list(cells(table)).index(title), column)
    table.scrollTo(index)
    click(table.viewport(), table.visualRect(index).center())


def pixels_in(image, color):
    """How many of the image's pixels have that colour."""
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return int((np.frombuffer(image.constBits(), np.uint32) & 0xFFFFFF == int(color[1:], 16)).sum())
