"""With no GPU at hand, these stand one in. tests/kernels/test_gpu.py tries a real one."""

import subprocess
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
import torch

import danet
from danet.models import device_choice
from danet.progress import Cancelled
from danet.runtime import devices

CPU, CUDA = torch.device("cpu"), torch.device("cuda")
SCORES = np.random.default_rng(0).normal(size=(50, 13))


@pytest.fixture
def gpu(monkeypatch):
    """Call it with what the trial does on a made-up CUDA card. Returns the list of its trials."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)

    def install(scores, triton=False):
        trials = []

        def trial_scores(device):
            if device == CPU:
                return SCORES
            trials.append(device)
            return scores()

        monkeypatch.setattr("danet.models.device_choice.trial_scores", trial_scores)
        monkeypatch.setattr(devices, "_suits_triton", lambda device: triton and device != CPU)
        monkeypatch.setattr(device_choice, "_faults", {})
        monkeypatch.setattr(devices, "_triton_failed", set())
        device_choice._warn_once.cache_clear()
        return trials

    return install


def failing(error):
    def fail():
        raise error

    return fail


def test_a_gpu_that_agrees_is_taken_and_tried_once(gpu, caplog):
    trials = gpu(lambda: SCORES * 1.01)
    chosen = [str(device_choice.choose_device(name)) for name in ("auto", "auto", "CUDA", "cuda:0")]
    assert (chosen, trials, caplog.messages) == (["cuda"] * 3 + ["cuda:0"], [CUDA], [])


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        (failing(RuntimeError("CUDA error: no kernel image\nCompile with")), "no kernel image."),
        (failing(NotImplementedError()), "NotImplementedError"),
        (lambda: SCORES[::-1], "differ from the CPU's"),
        (lambda: SCORES * np.nan, "differ from the CPU's"),
        (failing(torch.OutOfMemoryError()), "too little free memory"),
    ],
)
def test_auto_passes_over_a_gpu_that_fails_and_says_why_once(gpu, caplog, scores, cause):
    gpu(scores, triton=True)
    assert device_choice.choose_device() == device_choice.choose_device() == CPU
    assert [cause in message for message in caplog.messages] == [True]
    with pytest.raises(danet.DanetError, match=f"cuda cannot be used.*{cause}"):
        device_choice.choose_device("cuda")


def test_a_gpu_that_torch_lists_but_cannot_run_on_leaves_the_cpu(monkeypatch, caplog):
    if torch.cuda.is_available() or torch.backends.mps.is_available():
        pytest.skip("the GPU works")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(device_choice, "_faults", {}, raising=False)
    points = np.random.default_rng(0).random((500, 3))
    assert danet.classify(danet.Scan.from_points(points)).probabilities.sum() == pytest.approx(1)
    assert "mps cannot be used" in caplog.text


def test_a_gpu_that_was_full_is_tried_again(gpu):
    gpu(failing(torch.OutOfMemoryError()))
    assert device_choice.choose_device() == CPU
    faults = dict(device_choice._faults)
    gpu(lambda: SCORES)
    device_choice._faults.update(faults)
    assert device_choice.choose_device() == CUDA


def test_a_gpu_goes_on_without_a_triton_that_cannot_compile(gpu, caplog):
    def scores():
        if devices.runs_triton(CUDA):
            raise subprocess.CalledProcessError(1, "gcc")
        return SCORES

    gpu(scores, triton=True)
    assert device_choice.choose_device() == CUDA
    assert not devices.runs_triton(torch.device("cuda:0"))
    assert "python3-dev" in caplog.text


def test_the_trial_passes_rounding_and_catches_a_wrong_kernel(monkeypatch):
    from danet.kernels import chunked
    from danet.models.device_choice import _TOLERANCE, trial_scores

    def deviation():
        scores = trial_scores(CPU)
        return np.linalg.norm(scores - exact) / np.linalg.norm(exact)

    with monkeypatch.context() as patch:
        patch.setattr(torch.cpu, "get_capabilities", dict)
        exact = trial_scores(CPU)
    monkeypatch.setattr("danet.kernels.cpu", chunked)
    assert deviation() < _TOLERANCE / 3
    convolve = chunked.convolve
    monkeypatch.setattr(chunked, "convolve", lambda *given: convolve(*given[:3], given[3] // 2))
    assert deviation() > 2 * _TOLERANCE


def test_without_a_gpu_nothing_is_tried(monkeypatch):
    monkeypatch.setattr(device_choice, "available_devices", lambda: ["cpu"])
    monkeypatch.delattr(device_choice, "trial_scores")
    assert (device_choice.choose_device(), device_choice.fault_of(CPU)) == (CPU, None)


def test_a_gpu_has_one_user_at_a_time_and_the_wait_can_be_cancelled():
    def cancel(done, step):
        raise Cancelled(step)

    def enter(device):
        with devices.using(torch.device(device), cancel):
            return device

    with ThreadPoolExecutor(1) as other:
        with devices.using(CUDA), devices.using(CUDA), devices.using(CPU):
            assert list(other.map(enter, ["cpu", "cuda:1"])) == ["cpu", "cuda:1"]
            assert str(other.submit(enter, "cuda:0").exception()) == "Waiting for cuda:0"
        assert other.submit(enter, "cuda").result() == "cuda"


@pytest.mark.parametrize(
    ("device", "work", "subject"),
    [
        ("cpu", lambda: torch.empty(1 << 60, dtype=torch.uint8), "This computer"),
        ("cuda", lambda: torch.empty(1 << 60, dtype=torch.uint8), "This computer"),
        ("cuda", lambda: np.empty(1 << 60, np.uint8), "This computer"),
        ("cpu", failing(RuntimeError("DefaultCPUAllocator: not enough memory")), "This computer"),
        ("cuda", failing(torch.OutOfMemoryError()), "cuda"),
        ("cuda", failing(RuntimeError("CUDA error: out of memory")), "cuda"),
        ("cuda", failing(RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED")), "cuda"),
        ("mps", failing(RuntimeError("MPS backend out of memory (MPS allocated: 9 GB)")), "mps"),
        ("mps", failing(RuntimeError("Invalid buffer size: 11.2 GB")), "mps"),
    ],
)
def test_every_way_to_run_out_of_memory_is_one_error(device, work, subject):
    message = f"^{subject} has too little free memory"
    with pytest.raises(danet.DanetError, match=message) as raised:  # noqa: SIM117
        with devices.using(torch.device(device)):
            work()
    assert isinstance(raised.value, MemoryError)


def test_a_failed_attempt_lets_go_of_its_tensors_before_the_next():
    held = []

    def attempt():
        held.append(weakref.ref(tensor := torch.ones(3)))
        return tensor.new_empty(1 << 58)

    with suppress(MemoryError), devices.using(CPU):
        attempt()
    assert held[0]() is None


def test_other_errors_pass_unchanged():
    with pytest.raises(RuntimeError, match="size of tensor"), devices.using(CUDA):
        torch.ones(2) + torch.ones(3)


def test_classifying_without_memory_says_so(monkeypatch):
    monkeypatch.setattr("danet.models.networks.upload", lambda *_: torch.empty(1 << 58))
    with pytest.raises(danet.DanetError, match="too little free memory"):
        danet.classify(danet.Scan.from_points(np.eye(3)), device="cpu")
