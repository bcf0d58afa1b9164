"""However a log is packed or ordered, its lines are read, or it is named as not read."""

from __future__ import annotations

import gzip
import io
import lzma
import os
import random
import subprocess
import tarfile
import zipfile
from functools import partial
from itertools import permutations
from pathlib import Path

from harness import HOUR, START, AuditTest, Result, Site, run_audit, stamp, start_audit

DAY = 24 * HOUR


def through(*command: str):
    return lambda data: subprocess.run(command, input=data, capture_output=True, check=True).stdout


def zipped(data: bytes, method: int) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w", method) as archive:
        archive.writestr("slurmd.log", data)
    return out.getvalue()


def tarred(data: bytes) -> bytes:
    entry = tarfile.TarInfo("slurmd.log")
    entry.size = len(data)
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()


READ = {
    "pzstd": through("pzstd", "-c"),
    "lz4": through("lz4", "-c"),
    "lzma": partial(lzma.compress, format=lzma.FORMAT_ALONE),
}
REFUSED = {
    "legacy lz4": through("lz4", "-l", "-c"),
    "zip": partial(zipped, method=zipfile.ZIP_DEFLATED),
    "stored zip": partial(zipped, method=zipfile.ZIP_STORED),
    "tar": tarred,
    "gzip twice": lambda data: gzip.compress(gzip.compress(data)),
    "gzip after plain text": lambda data: data + gzip.compress(data),
    "UTF-16 without a mark": lambda data: data.decode().encode("utf-16-le"),
    "noise": lambda _: random.Random(1).randbytes(200_000),
    "zeros": lambda data: bytes(len(data)),
}


def routine(start: int, count: int, every: int = 30) -> bytes:
    text = "task/affinity: lllp_distribution: auto binding"
    return "".join(f"[{stamp(start + every * n)}] {text}\n" for n in range(count)).encode()


class MissingStep(AuditTest):
    """Only the log shows that step 5000.0 ran."""

    def setUp(self) -> None:
        self.site = Site()
        self.site.job(start=START).step("batch").step(0)
        self.site.job(5000, start=START + 6 * HOUR).step("batch").step(0, row=False)
        self.site.save()
        self.log = self.site.log_file("n1")
        self.text = self.log.read_bytes()

    def audit(self, data: bytes, *args: str) -> Result:
        self.log.write_bytes(data)
        return self.site.audit(*args)

    def assert_found(self, data: bytes) -> None:
        result = self.audit(data)
        self.assert_status(result, 1)
        self.assertEqual(result.column("job_id", "findings"), [("5000", "missing_step")])


class Packings(MissingStep):
    def test_these_are_read_and_a_cut_is_noticed(self) -> None:
        for name, pack in READ.items():
            with self.subTest(name):
                packed = pack(self.text)
                self.assert_found(packed)
                self.assert_status(self.audit(packed[:-9], "--quiet"), 3, "NOT READ")

    def test_the_rest_are_refused(self) -> None:
        for name, pack in REFUSED.items():
            with self.subTest(name):
                result = self.audit(pack(self.text), "--quiet")
                self.assert_status(result, 3, f"cannot read {self.log}", "unpack it first")

    def test_no_program_is_needed(self) -> None:
        self.log.write_bytes(READ["lz4"](self.text))
        self.assert_status(self.site.audit(env={"PATH": str(self.tmp)}), 1)

    def test_stray_bytes_among_the_lines_are_no_failure(self) -> None:
        self.assert_found(self.text.replace(b"\n", b"\n\1\2\377\n", 1))


class Order(MissingStep):
    def test_pieces_joined_in_any_order_plain_or_packed(self) -> None:
        pieces = {
            "old": routine(START - 9 * DAY, 4000),
            "own": self.text,
            "new": routine(START + 3 * DAY, 4000),
            "newest": routine(START + 9 * DAY, 4000),
        }
        for order in permutations(pieces):
            joined = b"".join(pieces[name] for name in order)
            with self.subTest(order, packed=True):
                self.assert_found(gzip.compress(joined, 1))
            with self.subTest(order, packed=False):
                self.assert_found(joined)

    def test_a_clock_that_ran_ahead_for_a_while(self) -> None:
        first, rest = self.text.split(b"\n", 1)
        ahead = routine(START + 9 * DAY, 50)
        around = routine(START - 9 * DAY, 4000), routine(START + 10 * DAY, 4000)
        self.assert_found(around[0] + first + b"\n" + ahead + rest + around[1])

    def test_each_line_of_the_period_is_read_once(self) -> None:
        def day(number: int) -> str:
            times = range(START + number * DAY, START + (number + 1) * DAY, 240)
            return "".join(f"[{stamp(at)}] [{at}.0] done with job\n" for at in times)

        window = ["--since", f"@{START + 20 * DAY + 12 * HOUR}", "--until", f"@{START + 22 * DAY}"]
        days, outputs = [day(number) for number in range(40)], set()
        for place in range(0, 40, 3):
            moved = days[:20] + days[21:]
            moved.insert(place, days[20])
            self.log.write_text("".join(moved))
            printed = run_audit("extract", "--node", "n1", "--logs", self.log, *window).stdout
            outputs.add(tuple(sorted(line for line in printed.split("\n") if "done" in line)))
        self.assertEqual([len(lines) for lines in outputs], [36 * HOUR // 240 + 1])

    def test_little_of_a_long_ordered_log_is_read(self) -> None:
        self.log.write_bytes(routine(START - 40 * DAY, 200_000))
        window = ["--since", f"@{START}", "--until", f"@{START + HOUR}"]
        with start_audit("extract", "--node", "n1", "--logs", self.log, *window) as process:
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
            read = int(Path(f"/proc/{process.pid}/io").read_text().split()[1])
        self.assertEqual(process.returncode, 0)
        self.assertLess(read, self.log.stat().st_size / 8)
