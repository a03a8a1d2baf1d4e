import pytest
import torch

from danet.models import device_choice
from danet.runtime import devices


def listed(viewer):
    viewer.window.menus.devices.aboutToShow.emit()
    return {action.text(): action.toolTip() for action in viewer.window.menus.devices.actions()}


def test_the_menu_holds_the_cpu_even_if_the_network_fails_to_load(viewer, settle, monkeypatch):
    monkeypatch.setattr("danet.inference.warm_up", lambda: 1 / 0)
    viewer.window.load_libraries()
    settle()
    assert list(listed(viewer)) == ["Automatic", "CPU"]


@pytest.mark.skipif(devices.available_devices() != ["cpu"], reason="the GPU works")
def test_a_gpu_that_fails_is_explained_and_segment_uses_the_cpu(viewer, settle, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(device_choice, "_faults", {}, raising=False)
    remarks = []
    viewer.studio.noticed.connect(remarks.append)
    viewer.window.load_libraries()
    settle()
    assert list(listed(viewer)) == ["Automatic", "MPS (cannot be used)", "CPU"]
    assert remarks == [listed(viewer)["MPS (cannot be used)"] + " Using the CPU instead."]
    viewer.choose("Thorough")
    viewer.choose("Segment")
    assert remarks[-1].endswith("on cpu")
