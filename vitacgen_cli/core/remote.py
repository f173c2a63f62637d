"""Work done in other processes: a generator that runs ahead, and a parallel map."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

from vitacgen_cli.core.errors import RunError
from vitacgen_cli.core.processes import SPAWN, become_worker, start_worker

Start = Callable[[], Generator[Any, Any, None]]
Job = TypeVar("Job")
Result = TypeVar("Result")

_DEAD_WORKER = "A worker process died. The usual cause is too little memory."
_JOBS_AHEAD = 3  # for each worker: enough to hide a slow job or a slow disk


class Remote:
    """The first `receive` needs no `send`. Each later one answers the `send` before it."""

    def __init__(self, start: Start) -> None:
        self._pipe, theirs = SPAWN.Pipe()
        self.process = SPAWN.Process(target=_serve, args=(theirs,), daemon=True)
        start_worker(self.process)
        theirs.close()
        self.send(start)  # not as an argument, which would import NumPy before `become_worker`

    def send(self, message: Any = None) -> None:
        try:
            self._pipe.send(message)
        except ConnectionError:
            raise RunError(_DEAD_WORKER) from None

    def receive(self) -> Any:
        try:
            reply = self._pipe.recv()
        except (EOFError, OSError):  # a message that is cut off gives a plain OSError
            raise RunError(_DEAD_WORKER) from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        self.process.kill()
        self.process.join()


def _serve(pipe: Connection) -> None:
    become_worker()
    try:
        generator = pipe.recv()()
        pipe.send(next(generator))
        while True:
            pipe.send(generator.send(pipe.recv()))
    except Exception as error:
        with suppress(OSError):  # the parent has gone
            pipe.send(error)


def in_parallel(
    work: Callable[[Job], Result], jobs: Sequence[Job], workers: int
) -> Generator[Result, None, None]:
    """Yield the results in the order of the jobs, running only a few ahead of the reader."""
    # ProcessPoolExecutor hangs when a worker dies while it sends. Here each has its own pipe.
    idle: SimpleQueue[Remote] = SimpleQueue()

    def run(job: Job) -> Result:
        remote = idle.get()
        try:
            remote.send(job)
            return remote.receive()
        finally:
            idle.put(remote)

    with ExitStack() as stack:
        threads = ThreadPoolExecutor(workers)
        stack.callback(threads.shutdown, cancel_futures=True)
        start = partial(_answer, work)
        for remote in [stack.enter_context(closing(Remote(start))) for _ in jobs[:workers]]:
            remote.receive()
            idle.put(remote)
        ahead = workers * _JOBS_AHEAD
        running = deque(threads.submit(run, job) for job in jobs[:ahead])
        for job in jobs[ahead:]:
            yield running.popleft().result()
            running.append(threads.submit(run, job))
        while running:
            yield running.popleft().result()


def _answer(work: Callable[[Job], Result]) -> Generator[Result | None, Job, None]:
    job = yield None
    while True:
        job = yield work(job)
