"""Pairs of releases of real projects. The differences within a pair are the changes that hide a bug."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from seeded.registries import call, from_debian, from_maven, from_pypi

DEBIAN_RELEASES = ("bookworm", "trixie")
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


def from_debian_release(package: str, folder: Path) -> None:
    """Takes PACKAGE/RELEASE. A Debian release keeps one upstream version of a package for its whole life."""
    apt = folder.parent.resolve() / "apt"
    if not (apt / "ready").exists():
        (apt / "lists/partial").mkdir(parents=True, exist_ok=True)
        query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
        archive = subprocess.run(query, check=True, capture_output=True, text=True).stdout.split()[0]
        (apt / "sources.list").write_text("".join(f"deb-src {archive} {r} main\n" for r in DEBIAN_RELEASES))
        options = [f"-oDir::Etc::SourceList={apt}/sources.list", "-oDir::Etc::SourceParts=-", "-qq"]
        call(
            "apt-get",
            *options,
            f"-oDir::State::Lists={apt}/lists",
            f"-oDir::Cache={apt}/cache",
            "update",
            cwd=apt,
        )
        (apt / "ready").touch()
    from_debian(package, folder)


def python(name: str, old: str, new: str, *arguments: str) -> Pair:
    return Pair("python", from_pypi, f"{name}=={old}", f"{name}=={new}", ["--", *PYTEST, *arguments], 14)


def c(name: str, old: str, new: str, **cmake: str) -> Pair:
    return Pair("c", from_debian_release, f"{name}/{old}", f"{name}/{new}", [], 8, cmake)


def java(name: str, old: str, new: str) -> Pair:
    return Pair("java", from_maven, f"{name}:{old}", f"{name}:{new}", [], 6)


PAIRS = {
    "toolz": python("toolz", "0.11.2", "1.0.0", "toolz"),
    "cachetools": python("cachetools", "5.2.0", "5.5.0", "tests"),
    "sqlparse": python("sqlparse", "0.4.4", "0.5.3", "tests", "--ignore=tests/test_cli.py"),
    "tabulate": python("tabulate", "0.8.9", "0.8.10", "test", "--ignore=test/test_cli.py"),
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
    "hyperframe": python("hyperframe", "6.0.1", "6.1.0"),
    "titlecase": python("titlecase", "2.3", "2.4.1", "titlecase/tests.py"),
    "cjson": c("cjson", "bookworm", "trixie", ENABLE_CJSON_UTILS="ON", ENABLE_CUSTOM_COMPILER_FLAGS="OFF"),
    "jsonc": c("json-c", "bookworm", "trixie", BUILD_STATIC_LIBS="OFF", DISABLE_WERROR="ON"),
    "cli": java("commons-cli:commons-cli", "1.6.0", "1.7.0"),
}
