"""The whole diagnosis of a real bug, with its experiments, beside the plain tests and a run without them."""

import shutil
from collections.abc import Iterator

from harness import FAULTLINE, Comparison, measure, scratch
from real_bugs import manifest


def run() -> Iterator[Comparison]:
    work = scratch("values")
    for name in ("schedule", "mistletoe"):
        project = manifest.projects(work)[name]
        folder = work / "timed"
        shutil.rmtree(folder, ignore_errors=True)
        manifest.lay_out(project, manifest.bugs_of(project)[1], folder)
        arguments = project.run_arguments()
        plain = measure(arguments[1:], runs=3, statuses=(1,), cwd=folder)
        whole = measure([FAULTLINE, "run", *arguments], runs=3, cwd=folder)
        brief = measure([FAULTLINE, "run", "--budget=0", *arguments], runs=3, cwd=folder)
        yield Comparison(f"Diagnose a real bug of {name}, with values", whole, "pytest alone", plain)
        yield Comparison(f"The same for {name}, with --budget=0", brief, "pytest alone", plain)
