"""The real projects of the seeded benchmark: where each comes from, and how its tests are run.

Tests are left out only where they are slow or random, need a server or the network, or fail before
any fault is seeded.
"""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from seeded.registries import call, from_debian, from_maven, from_pypi, maven_jars

CONSOLE = "org.junit.platform:junit-platform-console-standalone:1.12.2"
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx256m"]


@dataclass
class Project:
    language: str
    fetch: Callable[[str, Path], None]
    package: str
    run: list[str]  # the arguments of `faultline run`
    without: list[str] = field(default_factory=list)  # patterns of files to remove
    cmake: dict[str, str] = field(default_factory=dict)
    jars: list[str] = field(default_factory=list)
    module: str = "."

    def obtain(self, folder: Path) -> None:
        download = folder.with_name(folder.name + ".download")
        shutil.rmtree(download, ignore_errors=True)
        self.fetch(self.package, download)
        root = download / self.module
        for path in sorted({path for glob in self.without for path in root.glob(glob)}, reverse=True):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        if self.cmake:
            options = "".join(f'set({name} {value} CACHE STRING "")\n' for name, value in self.cmake.items())
            (root / "CMakeLists.txt").write_text(options + (root / "CMakeLists.txt").read_text())
        if self.language == "java":
            maven_jars([CONSOLE, *self.jars], root / "lib")
            for part, output in (("main", "classes"), ("test", "test-classes")):
                sources = sorted(root.glob(f"src/{part}/java/**/*.java"))
                call(
                    *JAVAC, "-d", f"target/{output}", *(path.relative_to(root) for path in sources), cwd=root
                )
            if (root / "src/test/resources").exists():
                shutil.copytree(root / "src/test/resources", root / "target/test-classes", dirs_exist_ok=True)
            (root / "target/stamp").touch()
        shutil.move(root, folder)
        shutil.rmtree(download, ignore_errors=True)


JAVAC = ["javac", *(f"-J{flag}" for flag in QUICK_JVM), "-g", "-nowarn", "-proc:none", "-encoding", "UTF-8"]
JAVAC += ["-cp", "target/classes:lib/*"]


def java_run(left_out: list[str]) -> list[str]:
    """Maven's start would be most of each run, so javac and JUnit's console launcher stand in for it."""
    javac = " ".join(f"'{word}'" for word in JAVAC)
    build = f"find src/main -name '*.java' -newer target/stamp | xargs -r {javac} -d target/classes"
    path = "target/classes:target/test-classes:src/main/java:src/main/resources:lib/*"
    command = ["java", *QUICK_JVM, "-Dfile.encoding=UTF-8", "-cp", path]
    command += ["org.junit.platform.console.ConsoleLauncher", "execute", "--details=none"]
    command += ["--scan-classpath=target/test-classes"]
    command += [f"--exclude-methodname={pattern}" for pattern in left_out]
    return ["--build", f"{build} && touch target/stamp", "--", *command]


def java(fetch: Callable[[str, Path], None], package: str, jars: list[str], without: list[str],
         module: str = ".") -> Project:  # fmt: skip
    run = java_run([".*#test(Random|Baidu|OverflowClone).*"])
    return Project("java", fetch, package, run, [f"src/test/**/{name}" for name in without], {}, jars, module)


PYTEST = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-p", "no:cacheprovider", "-o", "pythonpath=. src"]


def python(requirement: str, *arguments: str) -> Project:
    return Project("python", from_pypi, requirement, ["--", *PYTEST, *arguments])


def c(package: str, *run: str, **cmake: str) -> Project:
    return Project("c", from_debian, package, list(run), cmake=cmake)


WHOLE = "--split=none"  # The ranker must also learn from suites of a few large tests.


LANG3 = "org.apache.commons:commons-lang3:3.9"
IO = "commons-io:commons-io:2.16.1"
H2 = "com.h2database:h2:1.4.200"
MOCKITO = [
    "org.mockito:mockito-core:4.11.0",
    "net.bytebuddy:byte-buddy:1.12.19",
    "org.objenesis:objenesis:3.3",
]
ASSERTJ = "org.assertj:assertj-core:3.11.1"

PROJECTS = {
    "cjson": c("cjson", WHOLE, ENABLE_CJSON_UTILS="ON", ENABLE_CUSTOM_COMPILER_FLAGS="OFF"),
    "jansson": c("jansson", JANSSON_BUILD_DOCS="OFF", JANSSON_EXAMPLES="OFF"),
    "jsonc": c("json-c", BUILD_STATIC_LIBS="OFF", DISABLE_WERROR="ON"),
    "libcbor": c(
        "libcbor", WHOLE, WITH_TESTS="ON", WITH_EXAMPLES="OFF", SANITIZE="OFF", BUILD_SHARED_LIBS="ON"
    ),
    "uriparser": c("uriparser", URIPARSER_BUILD_DOCS="OFF", URIPARSER_BUILD_TOOLS="OFF"),
    "toolz": python("toolz==1.0.0", "toolz"),
    "sqlparse": python("sqlparse==0.5.3", "tests", "--ignore=tests/test_cli.py"),
    "click": python("click==8.1.7", "tests", "--ignore=tests/test_imports.py"),
    "schema": python("schema==0.7.7"),
    "tabulate": python("tabulate==0.9.0", "test", "--ignore=test/test_cli.py"),
    "cachetools": python("cachetools==5.5.0", "tests"),
    "cli": java(from_maven, "commons-cli:commons-cli:1.9.0", [IO, *MOCKITO], []),
    "csv": java(
        from_maven,
        "org.apache.commons:commons-csv:1.8",
        [IO, LANG3, H2, *MOCKITO],
        ["*Benchmark*", "Performance*"],
    ),
    "text": java(
        from_maven, "org.apache.commons:commons-text:1.1", [LANG3], ["ExtendedMessageFormatTest.java"]
    ),
    "diffutils": java(from_debian, "java-diff-utils", [ASSERTJ], [], "java-diff-utils"),
    "jsoup": java(
        from_debian,
        "jsoup",
        ["com.google.code.findbugs:jsr305:3.0.2", "com.google.code.gson:gson:2.9.1"],
        [
            "*IT.java",
            "*Connect*",
            "Session*",
            "TestServer.java",
            "servlets",
            "FormElementTest.java",
            "PositionTest.java",
            "Benchmark.java",
            "Fuzz*",
            "BuildEntities.java",
        ],
    ),
}
