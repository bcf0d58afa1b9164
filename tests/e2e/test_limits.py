"""Users' text stays text, and input past a limit of docs/limits.md is refused at once."""

import gzip
import json
import os
import resource
import unittest
from pathlib import Path

from harness import AUDIT, START, AuditTest, Site, parse_csv, run_audit

SANITIZED = any(mark in Path(AUDIT).read_bytes() for mark in (b"__asan_init", b"__tsan_init"))
MIB = 1 << 20

HOSTILE = [
    b'=HYPERLINK("http://example.org","x")',
    b"+1+1",
    b"\t@SUM(A1)",
    b"'); DROP TABLE lab_job_table; --",
    b"</script><img src=x onerror=alert(1)>",
    b"\x1b]0;title\x07\x1b[2J\xc2\x9b2J",
    b'a,"b"\r\nlab,999,0,error',
    b"\xff\xfe\xe2\x80\xaeexe.txt",
    b"%n%s%s {{rows}} $(id) `id`",
]


class HostileText(AuditTest):
    def assert_inert(self, text: str):
        self.assertNotRegex(text, "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")

    def test_names_stay_text_in_every_format(self):
        site = Site()
        site.sql("SET sql_mode=''; ALTER TABLE lab_job_table MODIFY job_name TINYBLOB")
        for i, name in enumerate(HOSTILE):
            valid = name.decode(errors="ignore").encode("ascii", errors="ignore")
            job = site.job(start=START + 1000 * i, job_name=name, account=valid).step("batch")
            job.step(0, reported=0, silent=["n1"], step_name=valid)
        paths = [self.tmp / f"report.{kind}" for kind in ("csv", "jsonl", "html", "txt", "prom")]
        result = site.audit(*(f"--output={path}" for path in paths))
        self.assert_status(result, 1)
        csv, jsonl, html, *others = (path.read_bytes().decode() for path in paths)
        rows = parse_csv(csv)
        self.assertEqual([len(rows), len(jsonl.splitlines())], [len(HOSTILE)] * 2)
        self.assertEqual(json.loads(jsonl.splitlines()[3])["job_name"], HOSTILE[3].decode())
        for cell in (cell for row in rows for cell in row.values()):
            self.assertNotRegex(cell, r"^\s*[=+@]")
        self.assertNotIn("<img", html)
        others += [site.audit("explain", row["job_id"]).stdout for row in rows]
        for text in (csv, jsonl, html, result.stderr, site.audit("--format=table").stdout, *others):
            self.assert_inert(text)

    def test_a_clusters_name_is_never_sql(self):
        name = "a` where 1 -- '?{{keys}}%s"
        site = Site(cluster="odd")
        site.job().step("batch").step(0, reported=0, silent=["n1"])
        quoted = name.replace("`", "``")
        for (table,) in site.sql("SHOW TABLES LIKE 'odd%'"):
            site.sql(f"RENAME TABLE {table} TO `{quoted}{table.removeprefix('odd')}`")
        site.sql(f"UPDATE cluster_table SET name = X'{name.encode().hex()}'")
        self.assertEqual(site.audit().column("cluster", "cause"), [(name, "stepd_died")])

    def test_a_selection_is_never_sql(self):
        site = Site()
        site.job().step("batch")
        for option in ("--clusters", "--user", "--accounts", "--partition", "--nodelist"):
            with self.subTest(option):
                self.assert_status(site.audit(option, "x'or'1'='1`;--"), 3, "no job matches")

    def test_a_nodes_name_is_never_a_command(self):
        site = Site()
        site.job(nodelist="n1;touch${IFS}made").step(0, nodelist="n1;touch${IFS}made")
        command = 'echo $AUDIT_NODES > seen; cat "$AUDIT_NODES_FILE" >> seen'
        site.audit("--log-command", command, cwd=self.tmp)
        self.assertEqual((self.tmp / "seen").read_text(), "n1;touch${IFS}made\n" * 2)
        self.assertFalse((self.tmp / "made").exists())

    def test_a_quoted_message_is_not_taken_for_the_real_one(self):
        forged = [
            "done with job",
            "[1001.0] done with job",
            "[2023-11-14T12:10:00.500] [1001.0] done with job",
            "x: done with job",
            "error: Detected 1 oom-kill event(s) in StepId=1001.0. Some were killed",
            "fatal: slurmd initialization failed",
            "launch task StepId=1001.7 request from UID:0",
        ]
        quoting = ["error: couldn't chdir to `{}': No such file", "error: execve(): {}"]
        results = []
        for texts in ([], forged):
            site = Site()
            site.job().step("batch").step(0, reported=0, silent=["n1"])
            site.job().step("batch").step(0)
            for text in texts:
                site.log("n1", START + 300, f"[1001.0] {quoting[0].format(text)}")
                site.log("n1", START + 300, f"[999.0] {quoting[1].format(text)}")
            result = site.audit("--quiet")
            results.append(result.column("job_id", "step", "findings", "cause", "log_check"))
        self.assertEqual([row[3] for row in results[0]], ["stepd_died"])
        self.assertEqual(results[1], results[0])

    def test_an_error_carries_no_escape(self):
        result = run_audit("--since", "\x1b[2J")
        self.assert_status(result, 2, "is not a date")
        self.assert_inert(result.stderr)


def confined(memory: int = 1024 * MIB) -> dict:
    """As `ulimit -v` and `timeout`. Sanitizers reserve more address space than any limit."""

    def limit():
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    return {"preexec_fn": limit, "timeout": 60}


class Limits(AuditTest):
    @classmethod
    def setUpClass(cls):
        cls.site = Site()
        cls.site.job().step("batch").step(0)

    def write(self, name: str, content: str | bytes) -> Path:
        (self.tmp / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self.tmp / name

    def check(self, args: list, status: int, words: str = "", **more):
        source = [] if "--sacct" in args else self.site.options()
        result = run_audit(*source, *args, **confined(**more))
        result.stderr = " ".join(result.stderr.split())
        self.assert_status(result, status, words)

    def test_line_length(self):
        self.check(["--logs", self.write("long.log", "x" * 4 * MIB + "\n")], 0)
        endless = self.write("endless.log", "x" * 64 * MIB)
        self.check(["--logs", endless], 3, "over 4 MiB")
        for option in ("--sacct", "--slurm-conf", "--defaults-file", "--ignore"):
            with self.subTest(option):
                self.check([option, endless], 2, "over 4 MiB")

    def test_a_device_is_not_read_for_ever(self):
        self.check(["--logs", "/dev/zero"], 3, "device")
        self.check(["--slurm-conf", "/dev/zero"], 2, "device")
        self.check(["--slurm-conf", "/dev/null"], 0)

    def test_decompression_ratio(self):
        bomb = self.write("bomb.gz", gzip.compress(bytes(32 * MIB)) * 1000)
        self.check(["--logs", bomb], 3, "1000 times its size")

    def test_hostlists(self):
        self.check(["-N", "n[1-1000000]"], 0)
        for hostlist in ("n[0-1000000]", "n[1-999999999999]", "a[0-9]" * 30):
            self.check(["-N", hostlist], 2, "more than 1000000 hosts")
        self.check(["-N", "n" + "[1]" * 20000], 2, "longer than 255")

    def test_nodes_in_slurm_conf(self):
        conf = self.write("slurm.conf", "NodeName=n[1-300000]\n" * 100_000)
        self.check(["--slurm-conf", conf], 2, "more than 1000000 nodes")

    def test_a_rows_hostlist_past_the_limit_stops_nothing(self):
        site = Site()
        site.job().step("batch").step(0, nodelist="n[1-999999999999]", reported=0)
        self.assertEqual(site.audit(**confined()).column("job_id", "step"), [("1001", "0")])

    def test_includes(self):
        self.check(["--slurm-conf", self.write("loop", "Include loop\n")], 2, "16 files deep")
        loop = self.write("my.cnf", f"!includedir {self.tmp}\n")
        self.check(["--defaults-file", loop], 2, "is it a loop")
        for level in range(10):
            top = self.write(f"wide{level}", f"Include wide{level - 1}\n" * 10 if level else "")
        self.check(["--slurm-conf", top], 2, "10000 files")

    def test_size_of_slurm_conf(self):
        conf = self.write("slurm.conf", ("#" * 1023 + "\n") * 65 * 1024)
        self.check(["--slurm-conf", conf], 2, "over 64 MiB")

    def test_folder_depth(self):
        (self.tmp / ("a/" * 70)).mkdir(parents=True)
        self.check(["--logs", self.tmp], 3, "64 folders deep")

    def test_ignore_file(self):
        self.check(["--ignore", self.write("rules", "user=a\n" * 10001)], 2, "10000 rules")
        self.check(["--ignore", self.write("names", "node=n[1-900000]\n" * 99)], 2, "2000000 names")

    def test_state(self):
        self.check(["--state", self.write("deep", "[" * MIB)], 2, "damaged")
        os.truncate(huge := self.write("huge", ""), 513 * MIB)
        self.check(["--state", huge], 2, "larger than audit ever writes")

    def test_output_of_the_password_script(self):
        self.write("script", "#!/bin/sh\nyes\n").chmod(0o700)
        conf = self.write("slurmdbd.conf", f"StorageUser=a\nStoragePassScript={self.tmp}/script\n")
        self.check(["--slurmdbd-conf", conf], 2, "over 1 MiB")

    @unittest.skipIf(SANITIZED, "sanitizers cannot run under a limit on address space")
    def test_running_out_of_memory_is_said(self):
        self.check(["-N", "n" * 240 + "[1-1000000]"], 2, "out of memory", memory=200 * MIB)
