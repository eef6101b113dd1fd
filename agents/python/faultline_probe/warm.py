"""Serves the calls of experiments from processes that have already done the slow part of starting.

The early server stops before it has loaded any of the project, and forks for each call. Its child loads the
tests, stays as a late server, and forks again to run them. A later call goes to a late server if that holds
its tests and can swap in what has changed (swapping.py). The early server talks to late ones as the runner
talks to it (src/runners/probe_server.h), except that a late one may reply that it cannot serve.
"""

from __future__ import annotations

import gc
import importlib
import os
import signal
import stat
import sys
from contextlib import suppress
from time import monotonic

from . import first_environment
from .compiled import keep_compiled_code
from .orders import Orders
from .stream import Stream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .swapping import Swapper

REFUSAL = "no"
LATE_SERVERS = 3  # One that serves well is not lost to a call or two that it cannot serve.
FIRST_LOAD_SECONDS = 60.0

modules_to_load: set[str] = set()  # Beyond those of this call, so that a late server can serve more.
_caller: Channel | None = None  # In a process that may become a late server.
_swapper: Swapper | None = None
_is_disposable = False


class Channel:
    def __init__(self, descriptor: int, process: int = 0) -> None:
        self.descriptor = descriptor
        self.process = process  # That may reply through it.

    def send(self, line: str) -> None:
        with suppress(OSError):
            os.write(self.descriptor, os.fsencode(line + "\n"))

    def receive(self) -> str:
        """Returns "" once the other side has gone."""
        with suppress(OSError):
            return os.fsdecode(os.read(self.descriptor, 1 << 16)).removesuffix("\n")
        return ""

    def close(self) -> None:
        with suppress(OSError):
            os.close(self.descriptor)


def _can_fork(own_socket: int) -> bool:
    """A copy would lack other threads, and would share connections and databases with the original."""
    try:
        if len(os.listdir("/proc/self/task")) > 1:
            return False
        descriptors = {*map(int, os.listdir("/proc/self/fd"))} - {0, 1, 2, own_socket}
    except OSError:
        return False
    for descriptor in descriptors:
        with suppress(OSError):
            file = os.fstat(descriptor)
            # The link's own mode tells how the file was opened.
            is_updated = stat.S_IMODE(os.lstat(f"/proc/self/fd/{descriptor}").st_mode) == stat.S_IRWXU
            if stat.S_ISSOCK(file.st_mode) or (stat.S_ISREG(file.st_mode) and file.st_nlink and is_updated):
                return False
    return True


def _flush() -> None:
    for output in (sys.stdout, sys.stderr):
        with suppress(Exception):
            output.flush()


def _status_of(process: int) -> str:
    try:
        return str(os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]))
    except ChildProcessError:
        return "0"  # The project ignores SIGCHLD.


def _begin_call(stream: Stream, spool: str) -> None:
    os.environ["FAULTLINE_SPOOL"] = spool
    stream.start_file(spool)
    importlib.invalidate_caches()


def _ask(servers: list[Channel], spool: str) -> str:
    """Returns the reply of the first late server to take the call, which then comes first; or ""."""
    for server in servers:
        server.send(spool)
        reply = server.receive()
        if reply not in ("", REFUSAL):
            servers.sort(key=lambda other: other is not server)
            return reply
    return ""


def serve_early(stream: Stream) -> None:
    """Returns in each process that is to go on and load the tests."""
    global _caller, _swapper
    if "FAULTLINE_SERVER" not in os.environ:
        return
    caller = Channel(int(os.environ.pop("FAULTLINE_SERVER")))
    first = Orders(stream.spool)
    if not _can_fork(caller.descriptor):
        if first.lists_tests and not first.names:
            os._exit(0)  # It was started ahead of any call, and other tests may still be running.
        caller.close()
        return

    import socket

    from .swapping import Sources, Swapper

    if copy := first_environment.get("FAULTLINE_COPY"):
        keep_compiled_code(copy)
    sources = Sources(first)
    servers: list[Channel] = []
    longest = 0.0
    gc.freeze()  # A collection in a child would copy every page.
    _flush()
    while spool := caller.receive():
        orders = Orders(spool)
        if sources.has_outdated_start(orders):
            break
        reply = _ask(servers, spool)
        if not reply:
            if copy and not orders.is_ordered:
                modules_to_load.update(orders.modules())
            while len(servers) >= LATE_SERVERS:
                servers.pop().close()
            ours, theirs = (end.detach() for end in socket.socketpair())
            started = monotonic()
            if (child := os.fork()) == 0:
                for channel in (caller, Channel(ours), *servers):
                    channel.close()
                _begin_call(stream, spool)
                _caller, _swapper = Channel(theirs, os.getpid()), Swapper(orders)
                if orders.timeout:  # A changed module may loop as it is imported, outside any test.
                    signal.setitimer(signal.ITIMER_PROF, orders.timeout + (4 * longest or FIRST_LOAD_SECONDS))
                return
            os.close(theirs)
            servers.append(Channel(ours))
            if not (reply := servers[-1].receive()):
                servers.pop().close()
                reply = _status_of(child)
            longest = max(longest, monotonic() - started)
        caller.send(reply)
    for server in servers:
        server.close()
    with suppress(ChildProcessError):
        while True:
            os.wait()
    os._exit(0)


def serve_late(stream: Stream, orders: Orders, names: set[str]) -> bool:
    """Returns True in each process that is to run tests, and in the end False, for the server to clean up."""
    global _caller, _is_disposable
    caller, swapper, _caller = _caller, _swapper, None
    if not caller or not swapper or caller.process != os.getpid():
        return True
    signal.setitimer(signal.ITIMER_PROF, 0)
    swapper.stop_watching()
    # pytest has loaded only some modules, and what one does at import may be what an order is meant to show.
    modules = orders.modules() if any("::" in name for name in names) else None

    def holds(asked: Orders) -> bool:
        if not asked.lists_tests:
            return not orders.lists_tests
        found = {case for name in names.intersection(asked.cases) for case in asked.cases[name]}
        return not asked.names.keys() - names - found and (
            not asked.is_ordered or modules in (None, asked.modules())
        )

    if not holds(orders) or not _can_fork(caller.descriptor):
        caller.close()
        return True
    gc.freeze()
    _flush()
    spool = stream.spool
    while spool:
        asked = Orders(spool)
        swaps = swapper.plan(asked) if holds(asked) else None
        if swaps is None:
            caller.send(REFUSAL)
        elif (child := os.fork()) == 0:
            caller.close()
            _begin_call(stream, spool)
            for function, code in swaps:
                function.__code__ = code
            _is_disposable = True
            return True
        else:
            caller.send(_status_of(child))
        spool = caller.receive()
    stream.stem = ""
    return False


def end_call() -> None:
    """Ends the child of a late server. What was set up before the tests is the server's to clean up."""
    if _is_disposable:
        _flush()
        os._exit(0)
