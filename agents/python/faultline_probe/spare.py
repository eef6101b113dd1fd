"""A sleeping copy of the test process, made before the first test, in which failures are run again.

It is as untouched by other tests as a new process would be, and spares the start-up and the collection.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from .stream import Stream, record
from .warm import can_fork


class Spare:
    def __init__(self, orders: int, done: int, stream: Stream) -> None:
        self._orders, self._done, self._stream = orders, done, stream

    @staticmethod
    def fork(stream: Stream, rerun: Callable[[list[int]], None]) -> Spare | None:
        """Returns None where a copy would not be sound."""
        if not can_fork():
            return None
        orders_in, orders_out = os.pipe()
        done_in, done_out = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                # Forked twice, so that a test that waits for its children does not find this one.
                if os.fork() == 0:
                    os.close(orders_out)
                    _serve(orders_in, stream, rerun)
                    os.write(done_out, b"\n")
            finally:
                os._exit(0)
        with suppress(ChildProcessError):  # The project may ignore SIGCHLD.
            os.waitpid(child, 0)
        os.close(orders_in)
        os.close(done_out)
        return Spare(orders_out, done_in, stream)

    def finish(self, failed: list[int]) -> None:
        """Has the tests with these indexes run again, and waits for that."""
        try:
            with open(self._orders, "w") as orders:
                print(*failed, file=orders)
            with open(self._done, "rb", buffering=0) as done:
                if failed:
                    done.read(1)
        except OSError:
            pass  # A test closed the pipes. The failures are then rerun in a new process.


def _serve(orders: int, stream: Stream, rerun: Callable[[list[int]], None]) -> None:
    with open(orders) as file:
        failed = [int(word) for word in file.readline().split()]
    if failed:
        stream.is_helper = False
        stream.write(record("process", os.getpid()))
        rerun(failed)
