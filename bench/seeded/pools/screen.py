"""Tells cheaply which inputs a mutant fails, so that `faultline run` is spent only on the cases.

Most mutants fail no input or far too many. tcc, which compiles in milliseconds, and a sample sort those out.
The rest are built by the real compiler and run on every input that reaches their line.
"""

import random
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from seeded import mutations
from seeded.mutations import Mutant
from seeded.pools.programs import DRIVERS
from seeded.registries import call

COMPILERS = ["tcc", "cc"]
FEWEST_FAILING, MOST_FAILING = 0.003, 0.2
MOST_HANGS = 2
SAMPLE = 300


@dataclass
class Damage:
    failing: int = 0
    hangs: int = 0


class Screen:
    """Builds of the program in `folder`, which are kept beside it. Its sources must be without bugs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.builds = folder.with_name(folder.name + ".screen")
        self.builds.mkdir(exist_ok=True)
        self.library = self.builds / "screen.so"
        if not self.library.exists():
            call(
                "cc",
                "-shared",
                "-fPIC",
                "-D_GNU_SOURCE",
                "-o",
                self.library,
                DRIVERS / "screen.c",
                cwd=folder,
            )
            for compiler in COMPILERS:
                call("make", f"CC={compiler}", f"OUT={self.builds / compiler}", cwd=folder)
        rules = (folder / "Makefile").read_text().splitlines()
        # What a variable holds before it is set differs from one build to the next.
        self.flags = ["-Werror=uninitialized", *(flag for flag in rules[1].split()[2:] if flag != "-w")]
        self.linked = [*map(str, folder.glob("*.table.o")), *rules[3].split()[4:]]

    def results(self, program: Path, inputs: list[Path]) -> Iterator[tuple[Path, int, bytes]]:
        """Yields each input with the wait status and output of `program`."""
        pipe = subprocess.PIPE
        with subprocess.Popen([program], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=self.builds,
                              env={"LD_PRELOAD": str(self.library)}) as server:  # fmt: skip
            assert server.stdin and server.stdout
            for path in inputs:
                server.stdin.write(bytes(path) + b"\n")
                server.stdin.flush()
                status, size = map(int, server.stdout.readline().split())
                yield path, status, server.stdout.read(size)

    def expected_outputs(self, inputs: list[Path]) -> dict[Path, bytes]:
        """Leaves out the inputs on which the program crashes, or its two builds disagree."""
        quick, real = (list(self.results(self.builds / name / "program", inputs)) for name in COMPILERS)
        return {one[0]: one[2] for one, other in zip(real, quick) if one == other and one[1] == 0}

    def build(self, mutant: Mutant, compiler: str) -> Optional[Path]:
        source, program = self.builds / "mutant.c", self.builds / "mutant"
        text = (self.folder / mutant.path).read_bytes().decode("latin-1")
        source.write_bytes(mutations.apply(text, [mutant]).encode("latin-1"))
        replaced = (self.builds / compiler / mutant.path).with_suffix(".o")
        objects = [str(path) for path in sorted((self.builds / compiler).rglob("*.o")) if path != replaced]
        command = [compiler, *self.flags, f"-I{Path(mutant.path).parent}", "-o", str(program), str(source)]
        done = subprocess.run([*command, *objects, *self.linked], cwd=self.folder, capture_output=True)
        return None if done.returncode else program

    def damage(self, program: Path, inputs: list[Path], expected: dict[Path, bytes], most: float) -> Damage:
        """Stops early once more than `most` inputs have failed, or too many have hung."""
        damage = Damage()
        for path, status, output in self.results(program, inputs):
            damage.failing += status != 0 or output != expected[path]
            damage.hangs += status == signal.SIGPROF
            if damage.failing > most or damage.hangs > MOST_HANGS:
                break
        return damage

    def examine(self, mutant: Mutant, reaching: list[Path], expected: dict[Path, bytes]) -> Optional[Damage]:
        """Returns what the mutant does alone, or None if it makes no good bug."""
        most = MOST_FAILING * len(expected)
        sample = random.Random(mutant.line).sample(reaching, min(SAMPLE, len(reaching)))
        trials = [(sample, 1, 1.2 * most * len(sample) / len(reaching))]
        trials += [(reaching, int(FEWEST_FAILING * len(expected) + 0.5), most)]
        for compiler, (inputs, low, high) in zip(COMPILERS, trials):
            if not (program := self.build(mutant, compiler)):
                return None
            damage = self.damage(program, inputs, expected, high)
            if not low <= damage.failing <= high or damage.hangs > MOST_HANGS:
                return None
        return damage
