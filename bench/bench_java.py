"""`faultline run` beside plain `mvn test` and GZoltar, on real projects with bugs seeded.

It also checks that the outcomes are Surefire's, and that each test's lines contain JaCoCo's.
"""

import shutil
import sqlite3
import statistics
import subprocess
import sys
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

from harness import FAULTLINE, ROOT, Command, Comparison, Timing, scratch, time_once
from seeded.projects import PROJECTS, Project
from seeded.registries import call, maven_jars, maven_xml

RUNS = 3
PLAIN = ["mvn", "--batch-mode", "--offline", "test", "-Dmaven.test.failure.ignore=true"]
OURS: Command = [FAULTLINE, "run", "--", "mvn", "--offline", "test"]

# By project: its name, its test framework, and bugs as (file, right, wrong).
SUBJECTS = {
    "cli": ("Commons CLI", "org.junit.jupiter:junit-jupiter:5.11.4", [
        ("Util.java", "return str.substring(1, length - 1)", "return str.substring(1, length)"),
        ("Options.java", "clean = Util.stripLeadingHyphens(opt)", "clean = opt"),
    ]),
    "text": ("Commons Text", "junit:junit:4.13.2", [
        ("HammingDistance.java", "i < left.length()", "i <= left.length()"),
        ("LevenshteinDistance.java", "? 0 : 1", "? 0 : 2"),
    ]),
}  # fmt: skip

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.release>8</maven.compiler.release>
  <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties>
<dependencies>{dependencies}</dependencies>
<build><plugins>
  <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
  <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.2</version></plugin>
</plugins></build>
<profiles><profile><id>gzoltar</id><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>
  <configuration>
    <argLine>-javaagent:gzoltaragent.jar=destfile=gzoltar.ser,buildlocation=target/classes</argLine>
    <properties><property>
      <name>listener</name><value>com.gzoltar.internal.core.listeners.JUnitListener</value>
    </property></properties>
  </configuration></plugin></plugins></build></profile></profiles></project>"""


def prepare(name: str) -> Path:
    folder = scratch("java") / name
    _, framework, bugs = SUBJECTS[name]
    if not (folder / "ready").exists():
        shutil.rmtree(folder, ignore_errors=True)
        PROJECTS[name].obtain(folder)
        for file, right, wrong in bugs:
            path = next(folder.glob(f"src/main/**/{file}"))
            assert right in path.read_text(), file
            path.write_text(path.read_text().replace(right, wrong, 1))
        libraries = [
            f"<dependency>{maven_xml(jar)}</dependency>" for jar in [framework, *PROJECTS[name].jars]
        ]
        (folder / "pom.xml").write_text(POM.format(dependencies="".join(libraries)))
        call(*(word for word in PLAIN if word != "--offline"), cwd=folder)
        (folder / "ready").touch()
    return folder


def interleave(commands: list[Command], folder: Path) -> list[Timing]:
    rounds = [[time_once(command, cwd=folder) for command in commands] for _ in range(RUNS)]
    return [
        Timing(
            statistics.median(one.seconds for one in each), statistics.median(one.cpu_seconds for one in each)
        )
        for each in zip(*rounds)
    ]


def stored_verdicts(folder: Path) -> dict[str, int]:
    with closing(sqlite3.connect(folder / ".faultline/last/run.sqlite")) as database:
        return dict(database.execute("SELECT name, verdict FROM tests ORDER BY id"))


def check_outcomes(folder: Path) -> None:
    shutil.rmtree(folder / "target/surefire-reports")
    call(*PLAIN, cwd=folder)
    theirs: Counter[tuple[str, int]] = Counter()
    for report in folder.glob("target/surefire-reports/TEST-*.xml"):
        for case in ElementTree.parse(report).iter("testcase"):
            tags = {child.tag for child in case}
            verdict = 4 if "skipped" in tags else int(bool(tags & {"failure", "error"}))
            theirs[f"{case.get('classname')}#{case.get('name')}", verdict] += 1
    ours = Counter(stored_verdicts(folder).items())
    assert ours == theirs, (ours - theirs, theirs - ours)
    failing = sum(verdict == 1 for _, verdict in ours)
    print(f"{folder.name}: {len(ours)} outcomes equal Surefire's; {failing} are failures", file=sys.stderr)


def jacoco_lines(project: Project, folder: Path) -> dict[str, set[str]]:
    names = ["org.jacoco:org.jacoco.agent:0.8.13:runtime", "org.jacoco:org.jacoco.core:0.8.13"]
    names += [f"org.ow2.asm:{part}:9.8" for part in ("asm", "asm-commons", "asm-tree")]
    agent, *_ = maven_jars(names, folder / "lib")
    services = folder / "oracle/META-INF/services"
    services.mkdir(parents=True, exist_ok=True)
    (services / "org.junit.platform.launcher.TestExecutionListener").write_text("PerTestJacoco\n")
    source = ROOT / "bench/jacoco/PerTestJacoco.java"
    call("javac", "-Xlint:all,-path,-classfile", "-cp", "lib/*", "-d", "oracle", source, cwd=folder)
    command = project.run[project.run.index("--") + 1 :]
    command[command.index("-cp") + 1] += ":oracle"
    command.insert(1, f"-javaagent:{agent}=output=none,includes=org.apache.*")
    (folder / "jacoco.tsv").unlink(missing_ok=True)
    subprocess.run(command, cwd=folder, capture_output=True, check=False)
    rows = [row.split("\t") for row in (folder / "jacoco.tsv").read_text().splitlines()]
    return {name: set(lines.split()) for name, lines in rows}


def check_lines(project: Project, folder: Path) -> None:
    shutil.rmtree(folder / "export", ignore_errors=True)
    call(FAULTLINE, "export", "--format=gzoltar", "-o", "export", cwd=folder)
    elements = (folder / "export/spectra.csv").read_text().splitlines()[1:]
    names = sorted(name for name, verdict in stored_verdicts(folder).items() if verdict < 4)
    rows = (folder / "export/matrix.txt").read_text().splitlines()
    ours = {
        name: {line for line, hit in zip(elements, row.split()) if hit == "1"}
        for name, row in zip(names, rows)
    }
    theirs = jacoco_lines(project, folder)
    lacking = {name: theirs[name] - lines for name, lines in ours.items() if theirs[name] - lines}
    assert not lacking, lacking
    extra = sum(len(lines - theirs[name]) for name, lines in ours.items())
    total = sum(map(len, ours.values()))
    print(
        f"{folder.name}: {len(ours)} tests hold JaCoCo's {total - extra} lines, and {extra} more",
        file=sys.stderr,
    )


def gzoltar(folder: Path) -> Command:
    """Its agent and listener under Surefire, as its Maven plug-in sets them up, and then its ranking."""
    names = ["com.gzoltar:com.gzoltar.agent:1.7.3", "com.gzoltar:com.gzoltar.cli:1.7.3:jar-with-dependencies"]
    agent, tool = maven_jars(names, scratch("java"))
    with zipfile.ZipFile(agent) as archive:
        archive.extract("gzoltaragent.jar", folder)
    rank = "faultLocalizationReport --buildLocation target/classes --dataFile gzoltar.ser"
    rank += " --outputDirectory gzoltar"
    return ["sh", "-c", f'rm -f gzoltar.ser && {" ".join(PLAIN)} -Pgzoltar && java -jar "$0" {rank}', tool]


def run() -> Iterator[Comparison]:
    for name, (title, framework, _) in SUBJECTS.items():
        folder = prepare(name)
        peers = [gzoltar(folder)] if framework.startswith("junit:") else []  # it has no JUnit 5
        others = [time_once(peer, cwd=folder) for peer in peers]
        plain, ours = interleave([PLAIN, OURS], folder)
        print(
            f"{name}: CPU seconds: {[round(one.cpu_seconds, 2) for one in (plain, ours, *others)]}",
            file=sys.stderr,
        )
        check_outcomes(folder)
        check_lines(PROJECTS[name], folder)
        job = f"`run`, {title}, {len(stored_verdicts(folder))} tests"
        yield Comparison(job, ours, "plain `mvn test`", plain)
        for theirs in others:
            yield Comparison(job, ours, "GZoltar 1.7.3", theirs)
