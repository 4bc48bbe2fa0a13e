"""A fit of many blocks gives the same bits however it is run, and leaves the process as it found it."""

import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

from glmlite import glm
from glmlite.blocks import threads
from tests.models.samples import rows

d = rows(150_000)


def numbers(_=None):
    fit = glm("y ~ x + z + g", d)
    return np.r_[fit.coef, fit.se, fit.deviance]


@pytest.fixture
def with_threads(monkeypatch):
    def use(count):
        monkeypatch.setenv("GLMLITE_THREADS", str(count))
        monkeypatch.setattr(threads, "_process", threads._Process())

    return use


@pytest.mark.parametrize("count", [1, 3, 8])
def test_any_number_of_threads(with_threads, count):
    expected = numbers()
    with_threads(count)
    assert_array_equal(numbers(), expected)


def test_several_of_the_users_threads_at_once():
    before = threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(numbers, range(4))), [numbers()] * 4)
    assert threadpool_info() == before


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process(with_threads):
    with_threads(2)
    expected, context = numbers(), multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(numbers()), daemon=True)
    child.start()
    assert ours.poll(60)
    assert_array_equal(ours.recv(), expected)
    child.join()


def test_where_no_thread_can_start(with_threads, monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    expected = numbers()
    with_threads(2)
    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert_array_equal(numbers(), expected)


def test_ctrl_c_stops_the_pass_and_restores_blas(with_threads):
    with_threads(2)
    blocks, visited = glm("y ~ x", rows(600_000)).rows.blocks, []

    def interrupt(a, b):
        signal.raise_signal(signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores the signal
    with threadpool_limits(2):
        before = threadpool_info(), np.geterr()
        with pytest.raises(KeyboardInterrupt):
            blocks.total(visited.append, interrupt)
        assert (threadpool_info(), np.geterr()) == before
    signal.signal(signal.SIGINT, handler)
    assert len(visited) < len(blocks.sources) / 2
    assert np.isfinite(numbers()).all()
