"""Spells a test's parameter values without running any of the user's code, such as a __repr__."""

from __future__ import annotations

from enum import Enum
from itertools import islice
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

LENGTH_LIMIT = 1000
ITEM_LIMIT = 20
BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", dict: "{}"}
VALUE_MODULES = ("datetime", "decimal", "fractions", "pathlib", "pathlib._local", "uuid", "ipaddress")


def spell(value: Any, depth: int = 0) -> str:
    kind = type(value)
    if kind is str:
        return repr(value[:LENGTH_LIMIT])
    if kind is int and value.bit_length() > LENGTH_LIMIT:
        return hex(value)[:LENGTH_LIMIT]
    if kind in (int, float, bool, complex, bytes, range, type(None)):
        return repr(value)[:LENGTH_LIMIT]
    if kind in BRACKETS:
        return BRACKETS[kind][0] + _spell_items(value, depth + 1)[:LENGTH_LIMIT] + BRACKETS[kind][1]
    if issubclass(kind, Enum):
        return str(value._name_)
    if issubclass(kind, (type, FunctionType, BuiltinFunctionType, ModuleType)):
        return str(value.__name__)
    if kind.__module__ in VALUE_MODULES or (kind.__module__ == "numpy" and kind.__name__ != "ndarray"):
        return str(value)
    return f"<{kind.__name__}>"


def _spell_items(container: Any, depth: int) -> str:
    if depth > 3:
        return "..."
    if isinstance(container, dict):
        items = [
            f"{spell(key, depth)}: {spell(container[key], depth)}" for key in islice(container, ITEM_LIMIT)
        ]
    elif isinstance(container, (set, frozenset)):
        items = sorted(spell(item, depth) for item in container)[:ITEM_LIMIT]
    else:
        items = [spell(item, depth) for item in container[:ITEM_LIMIT]]
    return ", ".join(items + ["..."] * (len(container) > ITEM_LIMIT))
