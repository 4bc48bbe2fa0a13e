"""Run a function over blocks on all cores, with BLAS held to one thread so that no result depends on their number."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import islice

import numpy as np
from threadpoolctl import ThreadpoolController


class _Process:
    """What the threads of one process share."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.blas_limit = ExitStack()
        self.pool = ThreadPoolExecutor(max(thread_count() - 1, 1), "glmlite", initializer=_enlist)


class _Thread(threading.local):
    computing = False
    in_pool = False


def thread_count() -> int:
    """`GLMLITE_THREADS` if it is set, else the cores that this process may use."""
    if sys.platform in ("emscripten", "wasi"):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(int(os.environ.get("GLMLITE_THREADS", cores)), 1)


def _enlist() -> None:
    _thread.computing = _thread.in_pool = True
    np.seterr(all="ignore")


def _start_afresh() -> None:
    """A forked child has none of its parent's threads."""
    global _process
    if not _thread.computing:
        _process.blas_limit.close()
    _process = _Process()
    _process.holders = int(_thread.computing)


_thread = _Thread()
_process = _Process()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def blas_is_avx2() -> bool:
    """Whether OpenBLAS runs its kernels for x86 processors without AVX-512."""
    return any(library.get("architecture") in ("Haswell", "Zen") for library in _blas().info())


def _disown_blas() -> None:
    """threadpoolctl obeys only the thread that set a limit, until that leaves a `with`; any thread may lift ours."""
    with _blas().select(user_api=[]).limit():  # a selection of no library is the quickest way through one
        pass


@contextmanager
def computing() -> Iterator[None]:
    """Hold BLAS to one thread and silence NumPy: our code looks for non-finite results itself. Also a decorator."""
    if _thread.computing:
        yield
        return
    try:
        with _process.lock:
            _thread.computing = True
            _process.holders += 1
            if _process.holders == 1:
                _process.blas_limit.callback(_disown_blas)
                _process.blas_limit.callback(_blas().limit(limits=1).restore_original_limits)
                _disown_blas()
        with np.errstate(all="ignore"):
            yield
    finally:
        with _process.lock:
            _process.holders -= _thread.computing
            _thread.computing = False
            if not _process.holders:
                _process.blas_limit.close()


class _Task[R]:
    """A job that is offered to the pool, and that the caller may take back."""

    def __init__(self, job: Callable[[], R]) -> None:
        self.job = job
        try:
            self.future = _process.pool.submit(job)
        except RuntimeError:  # no thread can start here, or the interpreter is closing
            self.future = Future()

    def run_unless_started(self) -> None:
        if self.future.cancel():
            self.future = Future()
            self.future.set_result(self.job())


def in_order[T, R](function: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """`map`, shared with the pool. Only a few results wait at a time, which bounds memory and lets Ctrl-C through."""
    if len(items) < 2 or _thread.in_pool or (threads := thread_count()) == 1:
        yield from map(function, items)
        return
    tasks = (_Task(partial(function, item)) for item in items)
    waiting = deque(islice(tasks, 3 * threads))
    while waiting:
        # The caller works rather than waits: a thread that sleeps and wakes for each result slows the others.
        for task in waiting:
            if waiting[0].future.done():
                break
            task.run_unless_started()
        yield waiting.popleft().future.result()
        waiting.extend(islice(tasks, 1))
