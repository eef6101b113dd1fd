"""Java projects: the fixed release is Debian's source package, and the older ones are Maven Central's
sources.

Maven's start would be most of each run, so javac and JUnit's console launcher stand in for it. The options
are `artifact`, the GROUP:ARTIFACT on Maven Central; `jars`, what it depends on; `module`, its folder; and
`templates`, a folder of more sources.
"""

import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Optional

from seeded.projects import CONSOLE, JAVAC, QUICK_JVM, java_run
from seeded.registries import call, from_debian, maven_jars

from real_bugs.project import Function, Project, Trial

MOST_TEST_CLASSES = 4


def compile_part(root: Path, part: str, output: str) -> None:
    """Leaves out the tests that need libraries which we do not have."""
    while True:
        sources = [str(path.relative_to(root)) for path in root.glob(f"src/{part}/java/**/*.java")]
        command = [*JAVAC, "-Xmaxerrs", "9999", "-d", f"target/{output}", *sources]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
        faulty = set(re.findall(r"^(src/test/\S+\.java):\d+: error", done.stderr, re.M))
        if not faulty:
            done.check_returncode()
            break
        for path in faulty:
            (root / path).unlink()
    if (root / "src" / part / "resources").exists():
        shutil.copytree(root / "src" / part / "resources", root / "target" / output, dirs_exist_ok=True)


class JavaProject(Project):
    language = "java"
    suffixes = (".java",)

    def fetch_fixed(self, folder: Path) -> None:
        whole = folder.with_name("whole")
        shutil.rmtree(whole, ignore_errors=True)
        from_debian(f"{self.package}={self.version}", whole, self.work / "apt")
        (whole / self.options.get("module", "")).rename(folder)
        self.without = [*self.without, "**/module-info.java"]
        self.remove_unwanted(folder)
        if "templates" in self.options:
            shutil.copytree(folder / self.options["templates"], folder / "src/main/java", dirs_exist_ok=True)
        (folder / "lib").mkdir(exist_ok=True)
        for jar in maven_jars([CONSOLE, *self.options.get("jars", "").split()], self.work / "jars"):
            (folder / "lib" / jar.name).hardlink_to(jar)
        compile_part(folder, "main", "classes")
        compile_part(folder, "test", "test-classes")
        (folder / "target/stamp").touch()

    def fetch_older(self, version: str, folder: Path) -> None:
        wanted = [f"{self.options['artifact']}:{older}:sources" for older in self.older]
        with zipfile.ZipFile(maven_jars(wanted, self.work / "jars")[self.older.index(version)]) as jar:
            jar.extractall(folder / "src/main/java")

    def run_arguments(self) -> list[str]:
        return java_run([re.escape(name) for name in self.broken])

    def test_classes(self) -> dict[str, str]:
        """The text of each, by its name."""
        top = self.fixed() / "src/test/java"
        files = sorted(file for file in top.rglob("*.java") if re.match(r"Test.*|.*Tests?$", file.stem))
        names = [".".join(file.relative_to(top).with_suffix("").parts) for file in files]
        return {name: file.read_text("latin-1") for name, file in zip(names, files)}

    @contextmanager
    def trials(self) -> Iterator[Trial]:
        root, classes = self.fixed(), self.test_classes()
        call(*JAVAC, "-d", self.work / "trials", Path(__file__).with_name("Trials.java"), cwd=root)
        command = ["java", *QUICK_JVM, "-Dfile.encoding=UTF-8", "-cp", f"{self.work}/trials:lib/*", "Trials"]
        server: Optional[subprocess.Popen[str]] = None

        def ask(source: object, folder: str, names: list[str]) -> tuple[dict[str, str], int]:
            nonlocal server
            if not server or server.poll() is not None:
                pipe = subprocess.PIPE
                server = subprocess.Popen(command, cwd=root, stdin=pipe, stdout=pipe, text=True)
            assert server.stdin and server.stdout
            print(source, folder, *names, file=server.stdin, flush=True)
            failures: dict[str, str] = {}
            for line in server.stdout:
                name, _, message = line.partition(" ")
                if not message:
                    return failures, int(name)
                if name not in self.broken:
                    failures[name] = message
            server.wait()
            return {}, 0

        def trial(path: str, function: Function, text: str) -> dict[str, str]:
            """Runs only the classes that are likeliest to test the function."""
            stem = Path(path).stem
            fits = {
                name: 20 * (stem in name) + min(code.count(stem), 5) + 2 * min(code.count(function.name), 5)
                for name, code in classes.items()
            }
            chosen = sorted(filter(fits.__getitem__, fits), key=fits.__getitem__, reverse=True)
            with tempfile.TemporaryDirectory() as folder:
                source = Path(folder, Path(path).name)
                source.write_text(text, "latin-1")
                return ask(source, folder, chosen[:MOST_TEST_CLASSES])[0] if chosen else {}

        self.broken = []
        broken, self.test_count = ask("-", "target/classes", list(classes))
        self.broken = list(broken)
        yield trial
        if server:
            server.communicate()
