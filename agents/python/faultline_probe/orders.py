"""What one call asks of the probe: the files `selection` and `variant` of a spool (src/runners/probe.h)."""

from __future__ import annotations

import re
import zlib

from .system import read_file

UNESCAPED = {"t": "\t", "n": "\n", "r": "\r"}


def _unescape(field: str) -> str:
    return (
        re.sub(r"\\(.)", lambda match: UNESCAPED.get(match[1], match[1]), field) if "\\" in field else field
    )


def _lines(path: str) -> list[str]:
    return (read_file(path) or b"").decode("utf-8", "surrogateescape").split("\n")[:-1]


def case_name(test: str, label: str) -> str:
    return f"{test} ({label})"


class Orders:
    def __init__(self, spool: str) -> None:
        self.spool = spool
        head, *lines = _lines(spool + "/selection")
        mode, shard, shards = head.split()
        self._shard, self._shards = int(shard), int(shards)
        self.lists_tests = mode == "only"  # Otherwise `names` are the tests to leave out.
        self.names = {_unescape(line): index for index, line in enumerate(lines)}
        self.is_whole = not self.lists_tests and not self.names and self._shards == 1

        # A case is run by running its test. A name does not tell where its label starts, so try each place.
        self.cases: dict[str, list[str]] = {}
        for name in self.names if self.lists_tests else ():
            for match in re.finditer(r" \(", name):
                self.cases.setdefault(name[: match.start()], []).append(name)

        records = [line.partition("\t")[::2] for line in _lines(spool + "/variant")]
        self.changed = [_unescape(value) for kind, value in records if kind == "changed"]
        settings = dict(records)
        self.is_ordered = "ordered" in settings
        self.may_load_all = "loaded" in settings
        self.stops_at_failure = "stop" in settings
        self.needs_only_verdicts = "verdicts" in settings
        self.timeout = float(settings.get("timeout", 0))
        self.watches = spool + "/watches" if read_file(spool + "/watches") else None

    def wants(self, name: str) -> bool:
        if self.lists_tests:
            return name in self.names or name in self.cases
        return name not in self.names and zlib.crc32(name.encode()) % self._shards == self._shard

    def position(self, name: str) -> int:
        """Returns where a wanted test stands in the list."""
        return self.names[name if name in self.names else self.cases[name][0]]

    def modules(self) -> set[str]:
        """Returns the files to load, where tests have pytest's names. An empty set stands for all."""
        is_part = self.lists_tests and not self.may_load_all
        return {name.partition("::")[0] for name in self.names} if is_part else set()
