import threading

import pytest

from danet.errors import DanetError


def until_cancelled(progress):
    while not threading.Event().wait(0.001):
        progress(0.5, "Working")


def test_work_runs_elsewhere_and_its_result_arrives_on_the_main_thread(studio, settle):
    seen = []
    here = threading.current_thread
    studio.jobs.start("job", lambda _: here(), lambda worker: seen.extend((worker, here())))
    settle()
    assert seen[0] is not seen[1] is threading.main_thread()


def test_a_job_borrows_the_main_thread_and_can_be_stopped_while_it_waits_for_it(studio, settle):
    jobs, seen = studio.jobs, []
    jobs.start("job", lambda _: jobs.on_main(threading.current_thread), seen.append)
    jobs.start("bad", lambda _: jobs.on_main(lambda: 1 / 0), title="Drawing")
    settle()
    assert seen == [threading.main_thread()]
    assert "Drawing failed: ZeroDivisionError" in studio.messages[0]

    begun = threading.Event()
    jobs.start("job", lambda _: (begun.set(), jobs.on_main(lambda: seen.append("tidied"))))
    begun.wait()
    assert jobs.stop(patience=10)
    settle()
    assert seen[1:] == ["tidied"]


def test_a_newer_request_supersedes_only_its_own_kind(studio, settle):
    results = []
    studio.jobs.start("a", until_cancelled, results.append)
    studio.jobs.start("a", lambda _: "stale", results.append)
    studio.jobs.start("b", lambda _: "other", results.append)
    studio.jobs.start("a", lambda _: "fresh", results.append)
    settle()
    assert sorted(results) == ["fresh", "other"]


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (DanetError("Plain words."), "Plain words."),
        (MemoryError(), "Counting failed: out of memory"),
        (RuntimeError("MPS backend out of memory (9 GB)"), "Counting failed: out of memory"),
        (KeyError("x"), "Counting failed: KeyError('x')"),
    ],
)
def test_every_error_reaches_the_user(studio, settle, error, message):
    def fail(progress):
        raise error

    studio.jobs.start("job", fail, title="Counting")
    settle()
    assert studio.messages == [message]
