"""Makes an experiment import the project from the copy that holds its changes.

To run in the copy is not enough: PYTHONPATH and editable installs name the user's own folder, and an ordinary
install has its own copy of each module.
"""

from __future__ import annotations

import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from typing import Any

from .installed import Installed, is_installed


class Redirection:
    def __init__(self, root: str, copy: str) -> None:
        self.root, self.copy = os.path.join(root, ""), os.path.join(copy, "")
        self.installed = Installed()

    def in_copy(self, path: str) -> str:
        """Returns `path` itself unless it is the project's. Virtual environments are not in the copy."""
        if (
            not os.path.isabs(path)
            or (path + "/").startswith(self.copy)
            or is_installed(path + "/", self.root)
        ):
            return path
        real = path if path.startswith(self.root) else os.path.realpath(path)
        if not (real + "/").startswith(self.root):
            return path
        rest = real[len(self.root) :]
        return os.path.normpath(self.copy + rest) if os.path.exists(self.copy + rest.split("/")[0]) else path

    def redirect(self, spec: ModuleSpec | None) -> ModuleSpec | None:
        if not spec or not spec.has_location or not spec.origin or not spec.origin.endswith(".py"):
            return spec
        source, is_equal = spec.origin, False
        if is_installed(spec.origin, self.root):
            found, is_equal = self.installed.source_of(spec.origin)
            source = found if found and is_equal else source
        moved = self.in_copy(source)
        if moved == source:
            return spec
        if not os.path.exists(moved):
            return None
        spec.origin, spec.cached = moved, None
        if hasattr(spec.loader, "path"):
            vars(spec.loader)["path"] = moved
        if spec.submodule_search_locations:
            # Only the installed package has its extension modules and generated files.
            kept = list(spec.submodule_search_locations) if is_equal else []
            spec.submodule_search_locations = [*kept, os.path.dirname(moved)]
        return spec


def redirect_imports(root: str, copy: str) -> None:
    redirection = Redirection(root, copy)
    sys.path[:] = map(redirection.in_copy, sys.path)
    # This function asks every finder, in whatever order others arrange them.
    bootstrap = sys.modules["_frozen_importlib"]
    find = bootstrap._find_spec

    def find_in_copy(*arguments: Any) -> ModuleSpec | None:
        return redirection.redirect(find(*arguments))

    vars(bootstrap)["_find_spec"] = vars(importlib.util)["_find_spec"] = find_in_copy
