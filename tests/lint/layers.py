"""layers.py FOLDER: checks that stages meet only in cli/, and share only model/ and util/."""

import re
import sys
from pathlib import Path

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def allowed(layer: str, included: str) -> bool:
    shared = {"util"} if layer == "util" else {"model", "util"}
    return layer == "cli" or included in {layer, *shared}


def violations(root: Path):
    for path in sorted(root.glob("*/**/*.[ch]")):
        layer = path.relative_to(root).parts[0]
        for number, line in enumerate(path.read_text().splitlines(), 1):
            names = INCLUDE.findall(line)
            headers = [folder / name for name in names for folder in (path.parent, root)]
            for header in filter(Path.is_file, headers):
                included = header.resolve().relative_to(root.resolve()).parts[0]
                if not allowed(layer, included):
                    yield f"{path}:{number}: {layer}/ may not include {included}/"


sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
