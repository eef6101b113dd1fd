"""The pytest plug-in: adjusts pytest's options, and adds the hooks that follow the suite and each test.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import gc
import os
import sys
from types import CodeType
from typing import Any

import pytest
from _pytest.assertion import rewrite

import faultline_probe

from . import first_environment, warm
from .launches import report_launch
from .orders import Orders
from .pytest_suite import SuiteHooks
from .pytest_tests import TestHooks, Wrapper
from .session import Session
from .start_up import report_failed_start
from .stream import Stream

IS_VARIANT = "FAULTLINE_VARIANT" in first_environment


def _stream() -> Stream | None:
    stream = faultline_probe.stream
    return stream if stream and not stream.is_helper else None


def _exec_probed(code: CodeType, names: dict[str, Any]) -> None:
    __tracebackhide__ = True
    exec(faultline_probe.stream.probed(code) if faultline_probe.stream else code, names)


if sys.version_info < (3, 12):
    # pytest loads the modules whose assertions it rewrites by itself, the project's plug-ins among them.
    vars(rewrite)["exec"] = _exec_probed


def _collect_while_useful(iterations: int = 5) -> None:
    """pytest ends with several collections of garbage. After one that finds none, the rest find none."""
    for _ in range(iterations):
        if not gc.collect():
            return


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any) -> Wrapper:
    if stream := _stream():
        gc.freeze()  # pytest's own objects last to the end, so no collection need look at them.
        warm.serve_early(stream)
        options = early_config.known_args_namespace
        options.confcutdir = options.confcutdir or first_environment.get("FAULTLINE_COPY")
        if IS_VARIANT and "FAULTLINE_AS_IS" not in first_environment:
            options.cov_source = []  # Keep pytest-cov's report of the recorded run.
        elif not Orders(stream.spool).is_whole:
            options.cov_fail_under = 0  # A part of the suite cannot reach the threshold of the whole.
    outcome = yield
    if stream and outcome.excinfo:
        error = outcome.excinfo[1]
        report_failed_start(stream, error.__cause__ or error)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    stream = _stream()
    if not stream:
        return
    # A ranking needs every test. Nobody reads the long tracebacks, which are slow to make.
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    if getattr(config.option, "tbstyle", None) == "auto":
        config.option.tbstyle = "native"
    if unraisable := sys.modules.get("_pytest.unraisableexception"):
        vars(unraisable)["gc_collect_harder"] = _collect_while_useful
    if IS_VARIANT:
        config.option.xmlpath = None  # Keep the report of the recorded run.
        if Orders(stream.spool).lists_tests:
            config.option.dist, config.option.tx = "no", []
        if "FAULTLINE_SERVER" in first_environment:
            # Warm processes end without removing their temporary folders.
            config.option.basetemp = (
                config.option.basetemp or first_environment["FAULTLINE_VARIANT"] + "/pytest"
            )


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: Any) -> None:
    stream, config = _stream(), session.config
    if not stream:
        return
    if not hasattr(config, "workerinput"):
        report_launch()
    for name in ("lfplugin", "nfplugin", "stepwiseplugin") if IS_VARIANT else ():
        if config.pluginmanager.has_plugin(name):  # Keep the recorded run's list of failures.
            config.pluginmanager.unregister(name=name)
    if config.pluginmanager.has_plugin("dsession"):
        return  # Under xdist the workers record.
    # A pytest that a test starts is part of that test.
    plugins = os.environ.pop("PYTEST_PLUGINS", "")
    if others := [name for name in plugins.split(",") if name and name != __name__]:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    config.add_cleanup(lambda: os.environ.update(PYTEST_PLUGINS=plugins))
    stream.is_in_suite = True
    hooks = TestHooks(Session(stream), config)
    config.pluginmanager.register(hooks, "faultline")
    config.pluginmanager.register(SuiteHooks(hooks), "faultline-suite")
