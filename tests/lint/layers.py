"""layers.py FOLDER: checks which folders include which, and that no includes form a circle."""

import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)
# Each may include those before it. Any other folder is a stage, which includes only these.
SHARED = ["util", "slurm", "model"]
JOINING = ["engine", "cli"]


def allowed(layer: str, included: str) -> bool:
    if layer in SHARED:
        return included in SHARED[: SHARED.index(layer) + 1]
    if layer in JOINING:
        return included not in JOINING[JOINING.index(layer) + 1 :]
    return included in [layer, *SHARED]


def circles(includes: list[tuple[Path, Path]], unit):
    graph = TopologicalSorter()
    for source, header in includes:
        if unit(source) != unit(header):
            graph.add(unit(source), unit(header))
    try:
        graph.prepare()
    except CycleError as error:
        yield "a circle of includes: " + ", ".join(map(str, error.args[1]))


def violations(root: Path):
    includes = [
        (path.relative_to(root), Path(name))
        for path in sorted(root.glob("*/**/*.[ch]"))
        for name in INCLUDE.findall(path.read_text())
    ]
    for source, header in includes:
        if not (root / header).is_file() or ".." in header.parts:
            yield f"{root / source}: name {header} from {root}/"
        elif not allowed(source.parts[0], header.parts[0]):
            yield f"{root / source}: {source.parts[0]}/ may not include {header.parts[0]}/"
    yield from circles(includes, lambda path: path.parent)
    yield from circles(includes, lambda path: path.with_suffix(""))


sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
