"""Worker processes: one thread each, and none outlives its parent."""

import multiprocessing
import os
import signal
import threading
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess

from vitacgen_cli.core.interrupts import uninterrupted

SPAWN = multiprocessing.get_context("spawn")  # a fork would inherit torch's and Bullet's state


def simulating_cores() -> int:
    """While a network trains, half of the cores simulate and the others learn."""
    return max(1, core_count() // 2)


def core_count() -> int:
    """The cores that this process may use, which under a scheduler is not all of the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def use_one_thread() -> None:
    """Call this before NumPy, OpenCV or torch is imported."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[name] = "1"


def start_worker(process: BaseProcess) -> None:
    """Start it deaf to Ctrl-C, which would print a traceback from the middle of its imports."""
    with uninterrupted():
        resource_tracker.ensure_running()  # starting that would unblock the signal
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def become_worker() -> None:
    """Call this first in a new process."""
    use_one_thread()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
