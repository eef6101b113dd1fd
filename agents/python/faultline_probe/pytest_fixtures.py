"""A fixture wider than a function is set up once, but its lines count for each test that uses it.

Its teardown counts for none, unless it fails.
"""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from .session import Session


class SharedFixtures:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.stream = session.stream
        self.ids: dict[Any, list[int]] = {}
        self.being_set_up: list[list[int]] = []
        self.teardown_ids: list[int] = []

    def flush(self) -> None:
        """Gives the lines so far to the test, and to the fixtures that are being set up."""
        ids = self.stream.drain()
        for collected in self.being_set_up:
            collected += ids
        self.session.add_hits(ids)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function":
            yield
            return
        self.flush()
        self.being_set_up.append([])
        yield
        self.flush()
        if ids := self.being_set_up.pop():
            self.ids[fixturedef] = ids
        # Finalizers run last in, first out: this one marks the start of the fixture's teardown.
        fixturedef.addfinalizer(self.flush)

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        if fixturedef.scope != "function" and fixturedef.cached_result is not None:
            self.ids.pop(fixturedef, None)
            self.teardown_ids += self.stream.drain()

    def credit(self, item: Any, report: Any) -> None:
        """Adds to a test, after each of its phases, the lines of the fixtures that it has used."""
        if report.when == "teardown":
            self.session.add_hits(self.teardown_ids if report.failed else [])
            self.teardown_ids = []
        elif self.ids:
            declared = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
            used = {overrides[-1] for overrides in declared.values() if overrides}
            used.update(getattr(getattr(item, "_request", None), "_fixture_defs", {}).values())
            for fixture in used.intersection(self.ids):
                self.session.add_hits(self.ids[fixture])
