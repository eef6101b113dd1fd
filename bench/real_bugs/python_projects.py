"""Python projects from PyPI: the fixed release is a source archive with tests, and the older ones are
installed without their dependencies.
"""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seeded.registries import call

from real_bugs.project import Function, Project, Trial

HERE = Path(__file__).resolve().parent

# In place of the project's own settings, which often ask for coverage, linters or doctests.
SETTINGS = "[pytest]\npythonpath = . src\npython_files = test*.py *_test.py *_tests.py\ntestpaths = {}\n"
SETTINGS += "addopts = -q -p no:cacheprovider --tb=short\n"


class PythonProject(Project):
    language = "python"
    suffixes = (".py",)

    def tool(self, name: str) -> Path:
        venv = self.work / "venv"
        if not (venv / "ready").exists():
            call(sys.executable, "-m", "venv", venv, cwd=self.work)
            call(venv / "bin/pip", "install", "-q", "uv", cwd=self.work)
            install = ["pip", "install", "-q", "--compile-bytecode", "-p", venv]
            call(venv / "bin/uv", *install, "-r", HERE / "requirements.txt", cwd=self.work)
            (venv / "ready").touch()
        return venv / "bin" / name

    def versions(self) -> list[str]:
        command = [str(self.tool("pip")), "index", "versions", self.package]
        listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return listing.split("Available versions: ")[1].splitlines()[0].split(", ")

    def fetch_fixed(self, folder: Path) -> None:
        scratch = folder.with_name("archive")
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        options = ["-q", "--no-deps", "--no-build-isolation", f"--no-binary={self.package}"]
        call(self.tool("pip"), "download", *options, f"{self.package}=={self.version}", cwd=scratch)
        shutil.unpack_archive(next(scratch.iterdir()), scratch / "unpacked")
        shutil.move(next((scratch / "unpacked").iterdir()), folder)
        shutil.rmtree(scratch)
        tests = [name for name in ("tests", "test", "testing", "tests.py") if (folder / name).exists()]
        (folder / "pytest.ini").write_text(SETTINGS.format(" ".join(tests) or "."))
        self.remove_unwanted(folder)

    def fetch_older(self, version: str, folder: Path) -> None:
        options = ["-q", "--no-deps", "--no-build-isolation", "-p", self.tool("python"), "--target", folder]
        call(self.tool("uv"), "pip", "install", *options, f"{self.package}=={version}", cwd=self.work)

    def older_file(self, folder: Path, path: str) -> Path:
        return folder / re.sub(r"^(src|lib)/", "", path)

    def run_arguments(self) -> list[str]:
        left_out = [f"--deselect={name}" if "::" in name else f"--ignore={name}" for name in self.broken]
        return ["--", str(self.tool("python")), "-m", "pytest", *left_out]

    def functions(self, path: str) -> list[Function]:
        tree = ast.parse((self.fixed() / path).read_bytes())
        scopes = [node for node in ast.walk(tree) if isinstance(node, (ast.Module, ast.ClassDef))]
        found = []
        for node in (node for scope in scopes for node in scope.body if isinstance(node, ast.FunctionDef)):
            body = node.body[ast.get_docstring(node) is not None :]
            if body and node.end_lineno:
                head = min([node.lineno, *(part.lineno for part in node.decorator_list)])
                found.append(Function(node.name, body[0].lineno, node.end_lineno, head))
        return found

    @contextmanager
    def trials(self) -> Iterator[Trial]:
        (their_input, requests), (answers, their_output) = os.pipe(), os.pipe()
        environment = {**os.environ, "TRIALS": f"{their_input} {their_output}", "PYTHONPATH": str(HERE)}
        command = ["prlimit", "--cpu=25", str(self.tool("python")), "-m", "pytest", "-p", "trial_pytest"]
        with subprocess.Popen(
            [*command, "--tb=line", "--continue-on-collection-errors"],
            cwd=self.fixed(),
            env=environment,
            pass_fds=(their_input, their_output),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            os.close(their_input)
            os.close(their_output)
            with open(requests, "w") as ask, open(answers) as hear:
                survey = json.loads(hear.readline())
                self.test_count = survey["tests"]

                def trial(path: str, function: Function, text: str) -> dict[str, str]:
                    print(json.dumps([str(self.fixed() / path), function.head, text]), file=ask, flush=True)
                    return dict(json.loads(hear.readline()))

                yield trial
            unloadable = re.findall(r"^ERROR (\S+\.py)\b(?!::)", server.communicate()[0], re.M)
            self.broken = unloadable + survey["broken"]
