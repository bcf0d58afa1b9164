"""seed.py FOLDER: cuts the fixtures into small inputs. Each fuzzer keeps those that suit it."""

import gzip
import hashlib
import re
import sys
from pathlib import Path

from harness import FIXTURES

LINES_IN_A_RUN = 12


def pieces(path: Path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    lines = data.splitlines(keepends=True)
    yield b"".join(lines[:LINES_IN_A_RUN])
    if path.name == "acct.sql.gz":
        yield from re.findall(rb"'([^'\n]{1,200})'", data)  # hostlists and TRES strings
    elif path.name == "sacct.psv":
        yield from (lines[0] + line for line in lines)
        yield from re.split(rb"[|\n]", data)  # times, spans and sizes
    else:
        yield from lines


def shape(piece: bytes) -> str:
    """The same for pieces that differ only in their numbers."""
    return hashlib.sha256(re.sub(rb"[0-9a-f]*\d[0-9a-f]*", b"0", piece)).hexdigest()[:16]


folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
files = (path for path in sorted(FIXTURES.glob("*/**/*")) if path.is_file())
for name, piece in {shape(piece): piece for path in files for piece in pieces(path)}.items():
    (folder / name).write_bytes(piece)
