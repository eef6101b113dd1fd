"""A warm green `run` on packages of the census, beside their own test commands."""

from collections.abc import Iterator

from census.__main__ import CACHE
from census.projects import read_manifest
from census.trial import Trial
from harness import FAULTLINE, Command, Comparison, time_once

ROUNDS = 3
FRAMEWORKS = {
    "sprintf-js": "Mocha",
    "ts-dedent": "Jest",
    "fastify-merge-json-schemas": "node:test",
    "zod": "Vitest",
    "xmlparser": "Cargo",
}


def run() -> Iterator[Comparison]:
    for entry in read_manifest():
        if entry.name not in FRAMEWORKS:
            continue
        folder = Trial(FAULTLINE, entry, CACHE / entry.ecosystem / entry.name).root
        tool = "npm" if entry.ecosystem == "npm" else "cargo"
        commands: list[Command] = [[FAULTLINE, "run", "--check"], [tool, "test"]]
        # The two take turns, after a round that fills every cache.
        rounds = [[time_once(command, cwd=folder) for command in commands] for _ in range(ROUNDS + 1)][1:]
        ours, plain = (sorted(times, key=lambda each: each.seconds)[ROUNDS // 2] for times in zip(*rounds))
        yield Comparison(f"`run`, {entry.package}, {FRAMEWORKS[entry.name]}", ours, f"{tool} test", plain)
