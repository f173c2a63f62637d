"""Keeps Ctrl-C and SIGTERM out of code that they would leave in a bad state."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STOPS = (signal.SIGINT, signal.SIGTERM)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Act on Ctrl-C and SIGTERM only when the block ends."""
    if threading.current_thread() is not threading.main_thread():  # which alone runs handlers
        yield
        return
    caught: list[int] = []
    handlers = {stop: signal.signal(stop, lambda got, _: caught.append(got)) for stop in STOPS}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        if caught:
            signal.raise_signal(caught[0])
