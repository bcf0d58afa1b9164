"""seed.py FOLDER: cuts the fixtures into small inputs. Each fuzzer keeps those that suit it."""

import gzip
import hashlib
import re
import sys
from pathlib import Path

from harness import FIXTURES

LINES_IN_A_RUN = 12

# Kinds of input that no fixture has.
WRITTEN = [
    b'{"slurm_audit_state":1,"series":{"":[1700000000,1,2,3]},"incidents":{},"nodes":{},'
    b'"steps":{"a/1.0":[1700000000,2,1,0],"a/2.0":[1600000000,2,1,0],"a/3.0":[9,2,1,0]}}',
    b'{"slurm_audit_state":2,"series":{"all":{"seen":9,"began":1,"reached":9}},"clusters":{"a all":'
    b'{"reached":9,"held":5,"open_jobs":[[1,2]],"unlogged":{"n1":5}}},"untold":{"a":{"node":"n1"}},'
    b'"steps":{"a 1.0":{"runs":[{"severity":"error","findings":["zero_rss"]}]}}}',
    b"node=n[01-04] finding=zero_energy until=2030-03-01 # why\nuser=a,b cause=stepd_died\n",
    b"[client]\nuser = a\npassword='b#\\n'\n!include input\n!includedir .\n[audit]\nssl_ca=c\n",
    b'ClusterName=input\nInclude %c\nKillWait = "3" \\\n OverTimeLimit=UNLIMITED\n',
    b'{"__REALTIME_TIMESTAMP":"1700000000000000","_HOSTNAME":"n1","_PID":"7",'
    b'"SYSLOG_IDENTIFIER":"slurmstepd","MESSAGE":"[12.0] done with job"}',
    *b"now-2hours|3 days ago|uts1700000000|yesterday noon|03/05/24-2:30 PM|030524".split(b"|"),
    *b"2024-03-05T14:07:09.5+01:00|rack[0-3]_blade[08-10,15]-ib,login".split(b"|"),
]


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
seeds = [*(piece for path in files for piece in pieces(path)), *WRITTEN]
for name, piece in {shape(piece): piece for piece in seeds}.items():
    (folder / name).write_bytes(piece)
