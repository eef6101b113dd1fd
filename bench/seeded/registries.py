"""Gets the sources of released packages through each registry's own client."""

import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Optional
from xml.sax.saxutils import escape

RELEASES = ["bullseye", "bookworm", "trixie", "sid"]


def call(*command: object, cwd: Path) -> None:
    subprocess.run([str(word) for word in command], cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def maven_xml(coordinate: str) -> str:
    tags = ("groupId", "artifactId", "version", "classifier")
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in zip(tags, coordinate.split(":")))


def maven_jars(coordinates: list[str], folder: Path) -> list[Path]:
    """Copies each GROUP:ARTIFACT:VERSION[:CLASSIFIER] into `folder`, without its dependencies."""
    parts = [coordinate.split(":") for coordinate in coordinates]
    jars = [folder / ("-".join(part[1:]) + ".jar") for part in parts]
    if all(jar.exists() for jar in jars):
        return jars
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId>"
            "<version>1</version><build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId>"
            f"<configuration><outputDirectory>{escape(str(folder.resolve()))}</outputDirectory><artifactItems>"
            + "".join(f"<artifactItem>{maven_xml(item)}</artifactItem>" for item in coordinates)
            + "</artifactItems></configuration></plugin></plugins></build></project>"
        )
        call("mvn", "--quiet", "--batch-mode", "dependency:copy", cwd=Path(scratch))
    return jars


def from_maven(coordinate: str, folder: Path) -> None:
    """Lays out a release that was published with its tests' sources, as Apache Commons does, for Maven."""
    with tempfile.TemporaryDirectory() as scratch:
        jars = maven_jars([f"{coordinate}:sources", f"{coordinate}:test-sources"], Path(scratch))
        for jar, part in zip(jars, ("main", "test")):
            with zipfile.ZipFile(jar) as archive:
                for name in archive.namelist():
                    if not name.startswith("META-INF/") and not name.endswith("/"):
                        archive.extract(
                            name, folder / "src" / part / ("java" if ".java" in name else "resources")
                        )
                    elif name.endswith("/pom.xml"):
                        folder.mkdir(parents=True, exist_ok=True)
                        (folder / "pom.xml").write_bytes(archive.read(name))


def from_pypi(requirement: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        only_source = f"--no-binary={requirement.split('==')[0]}"
        call(
            sys.executable, "-m", "pip", "download", "-q", "--no-deps", only_source, requirement, cwd=scratch
        )
        shutil.unpack_archive(next(scratch.iterdir()), scratch / "unpacked")
        shutil.move(next((scratch / "unpacked").iterdir()), folder)


def from_debian(package: str, folder: Path, apt: Optional[Path] = None) -> None:
    """`package` may end in =VERSION or /RELEASE. The source list is our own, in `apt`, not the system's."""
    apt = (apt or folder.parent / "apt").resolve()
    options = [f"-oDir::Etc::SourceList={apt}/sources.list", "-oDir::Etc::SourceParts=-", "-qq"]
    options += [f"-oDir::State::Lists={apt}/lists", f"-oDir::Cache={apt}/cache"]
    if not (apt / "ready").exists():
        (apt / "lists/partial").mkdir(parents=True, exist_ok=True)
        query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
        mirror = subprocess.run(query, check=True, capture_output=True, text=True).stdout.split()[0]
        (apt / "sources.list").write_text("".join(f"deb-src {mirror} {name} main\n" for name in RELEASES))
        call("apt-get", *options, "update", cwd=apt)
        (apt / "ready").touch()
    with tempfile.TemporaryDirectory() as name:
        call(
            "apt-get",
            *options,
            "source",
            package if "=" in package or "/" in package else f"{package}/bookworm",
            cwd=Path(name),
        )
        shutil.move(next(path for path in Path(name).iterdir() if path.is_dir()), folder)
    for packaging in ("debian", ".pc"):
        shutil.rmtree(folder / packaging, ignore_errors=True)
