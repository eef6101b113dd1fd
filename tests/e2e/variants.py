"""Asks a project's runner for variants, through try_variants.c."""

import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

from runs import VERDICTS


def try_variants(faultline, *variants, command=(), **options):
    """For each variant: its `error` or None, the `verdicts` by test, and what each test `observed`."""
    done = subprocess.run(
        [Path(faultline.program).with_name("try_variants"), *command],
        input=json.dumps(variants),
        cwd=faultline.folder,
        capture_output=True,
        text=True,
        check=False,
        **options,
    )
    assert done.returncode == 0, done.stderr
    results = [SimpleNamespace(**json.loads(line)) for line in done.stdout.splitlines()]
    for result in results:
        result.verdicts = {name: VERDICTS[number] for name, number in result.verdicts.items()}
    return results


def edited(faultline, path, old, new):
    """The `files` of a variant in which one text stands for another."""
    text = (faultline.folder / path).read_text()
    assert old in text
    return {path: text.replace(old, new)}
