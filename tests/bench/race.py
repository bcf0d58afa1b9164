"""Times audit beside peer-sql on a site from make_site.py, for its last night and for all of it.

The two commands alternate; figures are medians of wall time with warm caches. Exits 0 only if
both reports are right, and both ratios and the memory limit are met.
"""

import argparse
import sys
from pathlib import Path
from statistics import median

from harness import AUDIT, parse_csv, read_meta, run_audit
from measure import DAY, measure
from server import Server
from wide import survey

PEER = Path(__file__).with_name("peer-sql")
GOAL = 0.5
MEMORY_LIMIT_MIB = 256


def mistakes(options: list[str], site: Path, since: int) -> int:
    """Planted faults missed, plus steps reported that were not planted."""
    reported = set(run_audit(*options).column("job_id", "step"))
    rows = [r for r in parse_csv((site / "expect.csv").read_text()) if int(r["job_end"]) >= since]
    allowed = {(row["job"], row["step"]) for row in rows}
    faults = {(row["job"], row["step"]) for row in rows if row["expect"] == "fault"}
    return len(reported - allowed) + len(faults - reported)


def race(name: str, server: Server, site: Path, since: int, until: int, runs: int) -> bool:
    logs = site / "logs"
    peer = [PEER, server.socket, "acct", logs, str(since), str(until)]
    window = ["--since", f"@{since}", "--until", f"@{until}"]
    options = [*server.options("acct"), *window, "--logs", logs]
    wrong = mistakes(options, site, since)
    command = [AUDIT, *options]
    _warm_up, *pairs = [(*measure(command), measure(peer)[0]) for _ in range(runs + 1)]
    seconds, memory, peer_seconds = zip(*pairs)
    ratio = median(ours / theirs for ours, theirs in zip(seconds, peer_seconds))
    print(
        f"{name}: {median(seconds):.2f} s, {ratio:.2f} of the peer's {median(peer_seconds):.2f} s;"
        f" {max(memory):.0f} MiB; {wrong} mistakes"
    )
    return not wrong and ratio <= GOAL and max(memory) <= MEMORY_LIMIT_MIB


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--wide", action="store_true", help="also time the other interfaces")
    args = parser.parse_args()
    meta = read_meta(args.site)
    start, end = int(meta["started_at"]), int(meta["captured_at"])

    with Server("--innodb-buffer-pool-size=4G") as server:
        print(f"Loading {args.site} into {server.folder}", flush=True)
        server.load("acct", (args.site / "load.sql").read_bytes(), args.site)
        windows = {"last night": end - DAY, f"{(end - start) // DAY} days": start}
        met = [race(name, server, args.site, at, end, args.runs) for name, at in windows.items()]
        if args.wide:
            survey(server, args.site, end)
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
