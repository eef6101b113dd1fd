"""Checks that a folder of src/ includes only itself and folders on lower floors."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FLOORS = [
    ["base"],
    ["source", "table", "git"],
    ["spectrum", "learn", "metrics", "mutate"],
    ["formats"],
    ["store"],
    ["rules", "runners"],
    ["collect", "rank", "testability"],
    ["experiment"],
    ["workflow"],
    ["report"],
    ["cli"],
]
FLOOR_OF = {folder: floor for floor, folders in enumerate(FLOORS) for folder in folders}


def violations(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[ch]")):
        own = path.relative_to(source).parts[0]
        for number, line in enumerate(path.read_text().splitlines(), 1):
            included = re.match(r'#include "(\w+)/', line)
            if included and included[1] != own and FLOOR_OF.get(included[1], 0) >= FLOOR_OF[own]:
                yield f"{path}:{number}: {own} may not include {included[1]}"
            if line.startswith("#include <tree_sitter") and own != "source":
                yield f"{path}:{number}: only src/source may use tree-sitter"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(__file__).parent.parent / "src")) or 0)
