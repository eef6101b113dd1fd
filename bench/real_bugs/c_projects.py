"""C and C++ projects: each release is the source package of one release of Debian.

The options: `makefile` builds the tests, after the shell script `prepare` has run once. `each` is a
pattern of files, and `test` the command that checks one of them, `{}`. With `records`, a test must print
what it prints in the fixed release. `examples` names files in CommonMark's notation, whose examples become
the files cases/*.md.
"""

import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seeded.registries import call, from_debian
from seeded.subject import HAZARD

from real_bugs.project import Function, Project, Trial

CPU_SECONDS = 3
BUILD = "make -s -f bugs.mk"
EXAMPLE = re.compile(r"^`{32} example\n(.*?)^\.\n", re.M | re.S)


class CProject(Project):
    language = "c"
    suffixes = (".c", ".cpp")

    def fetch_fixed(self, folder: Path) -> None:
        self.fetch_older(self.version, folder)
        self.remove_unwanted(folder)
        call("sh", "-ec", self.options.get("prepare", ":"), cwd=folder)
        (folder / "bugs.mk").write_text(self.options["makefile"])
        texts = [(folder / name).read_text() for name in self.options.get("examples", "").split()]
        for number, example in enumerate(EXAMPLE.findall("".join(texts))):
            (folder / "cases").mkdir(exist_ok=True)
            (folder / f"cases/{number}.md").write_text(example.replace("\u2192", "\t"))
        if "records" in self.options:
            built = shutil.copytree(folder, folder.with_name("built"), symlinks=True)
            call("sh", "-ec", BUILD, cwd=built)
            for case in self.cases(folder):
                call("sh", "-c", f"{self.command(case)} > ../{folder.name}/{case}.out", cwd=built)
            shutil.rmtree(built)

    def cases(self, folder: Path) -> list[str]:
        return sorted(str(path.relative_to(folder)) for path in folder.glob(self.options["each"]))

    def command(self, case: str) -> str:
        return self.options["test"].replace("{}", case).replace("{base}", case.rpartition(".")[0])

    def fetch_older(self, version: str, folder: Path) -> None:
        from_debian(f"{self.package}={version}", folder, self.work / "apt")

    def run_arguments(self) -> list[str]:
        expect = ["--expect={}.out"] if "records" in self.options else []
        return [
            "--build",
            BUILD,
            "--each",
            self.options["each"],
            *expect,
            "--",
            *self.options["test"].split(),
        ]

    @contextmanager
    def trials(self) -> Iterator[Trial]:
        copy = self.work / "trying"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.fixed(), copy, symlinks=True)
        judge = "| cmp -s - {0}.out" if "records" in self.options else ">&2"
        checks = [f"{self.command(case)} {judge.format(case)} || echo {case}" for case in self.cases(copy)]
        self.test_count = len(checks)

        def shell(script: str) -> "subprocess.CompletedProcess[str]":
            command = ["prlimit", f"--cpu={CPU_SECONDS}", "timeout", "300", "sh", "/dev/stdin"]
            whole = f"{{\n{script}\n}} </dev/null 2>/dev/null"
            return subprocess.run(command, input=whole, cwd=copy, capture_output=True, text=True, check=False)

        def failures() -> dict[str, str]:
            built = shell(f"{BUILD} >&2").returncode == 0
            return dict.fromkeys(shell("\n".join(checks)).stdout.split() if built else [], "")

        def trial(path: str, function: Function, text: str) -> dict[str, str]:
            if HAZARD.search("\n".join(text.split("\n")[function.head : function.last])):
                return {}
            (copy / path).write_text(text, "latin-1")
            found = failures()
            shutil.copyfile(self.fixed() / path, copy / path)
            return found

        shell(f"{BUILD} >&2").check_returncode()
        self.broken = list(failures())
        if self.broken:
            raise RuntimeError(f"{self.name}: these fail in the fixed release: {self.broken}")
        yield trial
