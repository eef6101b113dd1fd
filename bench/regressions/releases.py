"""Pairs of releases of real projects. The differences within a pair are the changes that hide a bug."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from census.maven import from_source_release
from seeded.registries import from_debian, from_maven, from_pypi

PYTEST = [
    sys.executable,
    "-m",
    "pytest",
    "-q",
    "--tb=short",
    "-p",
    "no:cacheprovider",
    "-o",
    "pythonpath=. src",
]


@dataclass
class Pair:
    language: str
    fetch: Callable[[str, Path], None]
    old: str
    new: str
    run: list[str]  # the arguments of `faultline run`
    cases: int
    cmake: dict[str, str] = field(default_factory=dict)

    def obtain(self, folder: Path) -> None:
        """Unpacks the releases into `folder`/old and `folder`/new."""
        for name, package in (("old", self.old), ("new", self.new)):
            if (folder / name).exists():
                continue
            draft = folder.with_name(f"{folder.name}.download")
            shutil.rmtree(draft, ignore_errors=True)
            folder.mkdir(parents=True, exist_ok=True)
            self.fetch(package, draft)
            if self.cmake:
                options = "".join(
                    f'set({key} {value} CACHE STRING "")\n' for key, value in self.cmake.items()
                )
                (draft / "CMakeLists.txt").write_text(options + (draft / "CMakeLists.txt").read_text())
            draft.rename(folder / name)


def python(name: str, old: str, new: str, *arguments: str) -> Pair:
    return Pair("python", from_pypi, f"{name}=={old}", f"{name}=={new}", ["--", *PYTEST, *arguments], 10)


def c(name: str, old: str, new: str, **cmake: str) -> Pair:
    """Takes two releases of Debian, each of which keeps one upstream version for its whole life."""
    return Pair("c", from_debian, f"{name}/{old}", f"{name}/{new}", [], 8, cmake)


def java(name: str, old: str, new: str, fetch: Callable[[str, Path], None] = from_maven) -> Pair:
    return Pair("java", fetch, f"{name}:{old}", f"{name}:{new}", [], 6)


PAIRS = {
    "toolz": python("toolz", "0.11.2", "1.0.0", "toolz"),
    "cachetools": python("cachetools", "5.2.0", "5.5.0", "tests"),
    "sqlparse": python("sqlparse", "0.4.4", "0.5.3", "tests", "--ignore=tests/test_cli.py"),
    "pathspec": python("pathspec", "0.11.0", "0.11.2", "tests"),
    "itsdangerous": python(
        "itsdangerous",
        "2.1.2",
        "2.2.0",
        "tests/test_itsdangerous/test_signer.py",
        "tests/test_itsdangerous/test_serializer.py",
        "tests/test_itsdangerous/test_encoding.py",
    ),
    "xmltodict": python("xmltodict", "0.13.0", "0.14.2", "tests"),
    "unidiff": python("unidiff", "0.7.0", "0.7.5", "tests"),
    "voluptuous": python("voluptuous", "0.14.2", "0.15.2", "voluptuous/tests/tests.py"),
    "schema": python("schema", "0.7.6", "0.7.7"),
    "cssselect": python("cssselect", "1.2.0", "1.3.0", "tests"),
    "mistune": python("mistune", "3.0.2", "3.1.0", "tests"),
    "pyjwt": python("pyjwt", "2.8.0", "2.10.1", "tests"),
    "cjson": c("cjson", "bookworm", "trixie", ENABLE_CJSON_UTILS="ON", ENABLE_CUSTOM_COMPILER_FLAGS="OFF"),
    "jsonc": c("json-c", "bookworm", "trixie", BUILD_STATIC_LIBS="OFF", DISABLE_WERROR="ON"),
    "libcbor": c("libcbor", "bookworm", "trixie", WITH_TESTS="ON", WITH_EXAMPLES="OFF", SANITIZE="OFF"),
    "cli": java("commons-cli:commons-cli", "1.6.0", "1.7.0"),
    "interpolation": java("org.codehaus.plexus:plexus-interpolation", "1.27", "1.28", from_source_release),
    "classworlds": java("org.codehaus.plexus:plexus-classworlds", "2.7.0", "2.8.0", from_source_release),
    "csv": java("org.apache.commons:commons-csv", "1.7", "1.8"),
}
