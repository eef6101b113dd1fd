"""What `make install` lays out."""

import gzip
import subprocess
from pathlib import Path

import pytest
from conftest import Faultline
from spectra import import_java


def test_the_installed_program_has_its_models_manual_and_completions(faultline, tmp_path_factory):
    build = Path(faultline.program).parent
    if not (build / "cmake_install.cmake").exists():
        pytest.skip("the program is not in its build folder")
    prefix = tmp_path_factory.mktemp("a prefix")
    subprocess.run(["cmake", "--install", build, "--prefix", prefix], check=True, capture_output=True)
    installed = Faultline(faultline.folder)
    installed.program = prefix / "bin/faultline"
    import_java(installed)
    assert installed.json("locate")["bugs"][0]["suspects"][0]["element"].startswith("src/main/java/net/")
    assert installed.csv("testability")[0]["class"] == "net.Link"

    share = prefix / "share"
    assert (
        gzip.decompress((share / "man/man1/faultline.1.gz").read_bytes()).decode()
        == installed("manual").stdout
    )
    assert (share / "bash-completion/completions/faultline").read_text() == installed(
        "completion", "bash"
    ).stdout
    assert (share / "zsh/site-functions/_faultline").read_text() == installed("completion", "zsh").stdout
    assert (share / "doc/faultline/docs/install.md").exists()
