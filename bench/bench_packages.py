"""A warm green `run` on packages of the census, beside their own test commands."""

from collections.abc import Iterator

from census.projects import ecosystem_of, read_manifest
from harness import FAULTLINE, Command, Comparison, scratch, time_once

ROUNDS = 5
FRAMEWORKS = {
    "sprintf-js": "Mocha",
    "ts-dedent": "Jest",
    "fastify-merge-json-schemas": "node:test",
    "zod": "Vitest",
    "heck": "Cargo",
    "xmlparser": "Cargo",
}


def run() -> Iterator[Comparison]:
    for entry in read_manifest():
        if entry.name not in FRAMEWORKS:
            continue
        folder = scratch("packages") / entry.name
        if not folder.exists():
            ecosystem_of(entry).prepare(entry, folder)
        tool = "npm" if entry.ecosystem == "npm" else "cargo"
        commands: list[Command] = [[FAULTLINE, "run", "--check"], [tool, "test"]]
        # The two take turns, after a round that fills every cache.
        rounds = [[time_once(command, cwd=folder) for command in commands] for _ in range(ROUNDS + 1)][1:]
        ours, plain = (sorted(times, key=lambda each: each.seconds)[ROUNDS // 2] for times in zip(*rounds))
        yield Comparison(f"`run`, {entry.package}, {FRAMEWORKS[entry.name]}", ours, f"{tool} test", plain)
