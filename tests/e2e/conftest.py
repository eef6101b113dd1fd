"""Fixtures of the end-to-end tests, which call the built program as a user would."""

import csv
import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]


class Faultline:
    def __init__(self, folder):
        self.program = os.environ.get("FAULTLINE", str(ROOT / "build/faultline"))
        self.folder = folder

    def __call__(self, *arguments, status=0, **options):
        options = {"cwd": self.folder, "timeout": 300, "errors": "replace", **options}
        done = subprocess.run([self.program, *map(str, arguments)], capture_output=True, text=True, **options)
        assert done.returncode == status, done.stderr
        return done

    def csv(self, command, *arguments, **options):
        return list(csv.DictReader(io.StringIO(self(command, "--format=csv", *arguments, **options).stdout)))

    def json(self, command, *arguments, **options):
        return json.loads(self(command, "--format=json", *arguments, **options).stdout)

    def error(self, *arguments, **options):
        return self(*arguments, status=2, **options).stderr


@pytest.fixture
def faultline(tmp_path):
    """Runs the program in tmp_path and checks its exit status."""
    return Faultline(tmp_path)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """The reference data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the reference data is absent")
    return folder


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
