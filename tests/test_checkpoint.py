import pickle
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file, save_file

import danet
from benchmarks.accuracy import SETS, validation_scans
from danet.data.classes import INDOOR_CLASSES
from danet.errors import CheckpointError
from danet.models.card import checkpoint_path, read_card, read_metadata, shipped_checkpoints
from danet.training.assessment import scored

DEFAULT = checkpoint_path("s3dis")


def test_a_saved_checkpoint_comes_back_whole(tmp_path):
    original = danet.load_checkpoint("s3dis")
    original.save(tmp_path / "copy.safetensors")
    copy = danet.load_checkpoint(tmp_path / "copy.safetensors")
    assert (copy.name, copy.card) == ("copy", original.card)
    torch.testing.assert_close(copy.network.state_dict(), original.network.state_dict())


@pytest.mark.parametrize("name", shipped_checkpoints())
def test_shipped_checkpoints_are_small_and_describe_themselves(name):
    card = read_card(name)
    assert checkpoint_path(name).stat().st_size < 25_000_000
    assert all([card.summary, card.training_data, card.known_failures, card.scores, card.curve])
    assert ("non-commercial research" in card.terms.lower()) == (name != "simulated")


@pytest.mark.parametrize("scans", SETS)
@pytest.mark.parametrize("name", shipped_checkpoints())
def test_a_shipped_checkpoint_scores_what_its_card_says(data, name, scans):
    checkpoint = danet.load_checkpoint(name)
    if scans not in checkpoint.card.scores:
        pytest.skip(f"{name} has no score on these")
    miou = scored(checkpoint, validation_scans(data, scans)).scores.miou
    assert miou == pytest.approx(checkpoint.card.scores[scans]["miou"], abs=0.02)


def test_the_default_and_the_free_checkpoint_know_the_indoor_classes():
    assert shipped_checkpoints()[0] == "indoor"
    assert danet.load_checkpoint().classes == read_card("simulated").classes == INDOOR_CLASSES


def with_metadata(path, change):
    save_file(
        load_file(DEFAULT), path, {k: change(k, v) for k, v in read_metadata(DEFAULT).items()}
    )


def flip_a_weight(path):
    content = bytearray(DEFAULT.read_bytes())
    content[-1000] ^= 1
    path.write_bytes(content)


def retype_a_weight(path):
    path.write_bytes(DEFAULT.read_bytes().replace(b'"F32"', b'"I32"', 1))


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(DEFAULT.read_bytes()[:-10]), "damaged"),
        (flip_a_weight, "weights are damaged"),
        (retype_a_weight, "weights are damaged"),
        (lambda p: with_metadata(p, lambda k, v: v.replace("0.56]", "1e30]")), "card is damaged"),
        (lambda path: save_file({"w": torch.ones(2)}, path), "not those of a DANet"),
        (lambda p: with_metadata(p, lambda k, v: "3" if k == "danet_format" else v), "newer"),
        (lambda p: with_metadata(p, lambda k, v: v[:-5] if k == "card" else v), "card is damaged"),
        (
            lambda p: with_metadata(p, lambda k, v: v.replace('"use_iam":true', '"use_iam":false')),
            "another architecture",
        ),
        (
            lambda p: with_metadata(p, lambda k, v: v.replace('"width":64', '"width":2048')),
            "another architecture",
        ),
    ],
)
def test_a_bad_checkpoint_gets_a_plain_message(tmp_path, write, cause):
    write(tmp_path / "bad.safetensors")
    with pytest.raises(CheckpointError, match=f"bad.safetensors: .*{cause}"):
        danet.load_checkpoint(tmp_path / "bad.safetensors")


def test_a_pickle_is_never_run(tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "model.pth").write_bytes(pickle.dumps(Marker()))
    with pytest.raises(CheckpointError, match="pickled"):
        danet.load_checkpoint(tmp_path / "model.pth")
    assert not (tmp_path / "ran").exists()


def test_the_library_loads_no_qt_or_vtk():
    program = (
        "import sys, danet; [getattr(danet, name) for name in danet.__all__];"
        "print(*{name.partition('.')[0] for name in sys.modules})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "torch" in loaded
    assert not {"PySide6", "vtk", "vtkmodules", "pyvista"} & set(loaded)
