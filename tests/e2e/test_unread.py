"""Input that was not read is never passed over in silence, and harmless input raises no alarm."""

import shutil
import socket

from harness import HOUR, START, AuditTest, Site, run_audit, stamp, unprivileged

STRANGE = "a format that audit does not know\n"
STALE = f"[{stamp(START - 100 * HOUR)}] slurmd version 22.05.8 started\n"
CONTROLLER = f"[{stamp(START)}] sched: Allocate JobId=1001\n"


class QuietTest(AuditTest):
    def check(self, audit, words: list[str], *args, **run) -> None:
        """Without words, it must be complete and silent."""
        result = audit("--quiet", "-o", self.tmp / "audit.prom", *args, **run)
        self.assert_status(result, 3 if words else 0, *words)
        self.assertIn(f"_complete {int(not words)}\n", (self.tmp / "audit.prom").read_text())
        self.assertEqual(result.stderr.count("NOT READ") > 0, bool(words))
        self.assertEqual(bool(result.stderr), bool(words))


class Logs(QuietTest):
    def setUp(self) -> None:
        self.site = site = Site()
        site.slurm_conf.write_text(f"SlurmdLogFile={site.logs}/%n/slurmd.log\n")
        site.job(nodes=["n1", "n2"]).step("batch").step(0)
        site.save()
        self.files = [site.log_file("n1"), site.log_file("n2")]

    def expect(self, words: list[str], *args, **run) -> None:
        self.check(self.site.audit, words, *args, logs=False, **run)

    def put(self, name: str, text: str):
        path = self.site.logs / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return path

    def test_default_logs_that_may_not_be_read(self) -> None:
        for path in (self.files[1], self.files[1].parent, self.site.logs):
            with self.subTest(path=path):
                path.chmod(0)
                self.expect(["Permission denied; run audit as"], preexec_fn=unprivileged)
                self.expect([], "--logs", "/dev/null", preexec_fn=unprivileged)
                path.chmod(0o700)

    def test_logs_that_give_nothing(self) -> None:
        self.put("slurmctld.log", CONTROLLER)
        foreign = "Nov 14 12:00:00 n1 sshd[7]: Accepted publickey\n"
        kinds = {"": "holds no line", STRANGE: "recognised", STALE: "before the window"}
        for text, word in {**kinds, foreign: "holds no line"}.items():
            for path in self.files:
                path.write_text(text)
            with self.subTest(text=text):
                self.expect([word, "SlurmdLogFile"])
                self.expect([word, "--logs"], "--logs", self.site.logs)
                self.expect([word, "--logs -"], "--logs", "-", feed=text)

    def test_one_source_of_several_gives_nothing(self) -> None:
        sources = ["--logs", self.files[0], "--logs", self.tmp / "mount"]
        (self.tmp / "mount").mkdir()
        self.expect(["mount holds no line"], *sources)
        self.expect([], *sources, "--logs", self.files[1])

    def test_one_nodes_log_is_not_recognised(self) -> None:
        self.files[1].write_text(STRANGE)
        self.expect([f"recognised in {self.files[1]}"], "--logs", self.site.logs)
        result = run_audit("extract", "--logs", self.files[1])
        self.assert_status(result, 3, "no log line was recognised")

    def test_a_command_that_prints_no_log(self) -> None:
        complaint = "n1: audit: command not found"
        for command in (f"echo {complaint}", f"echo {complaint} >&2"):
            self.expect(["printed no log line"], "--log-command", command, "--logs", self.site.logs)
        self.expect(["printed no log line"], "--log-command", "true")
        self.expect(["printed no log line"], "--log-command", "true", "--logs", self.files[0])
        self.expect([], "--log-command", "true", "--logs", self.site.logs)
        self.expect([complaint], "--log-command", f"echo {complaint} >&2")

    def test_a_command_that_reaches_some_nodes(self) -> None:
        command = f"audit extract --node n1 --logs {self.files[0]} -S $AUDIT_SINCE -E $AUDIT_UNTIL"
        self.expect([], "--log-command", f"{command}; echo n2: ssh: No route to host >&2")
        self.files[1].chmod(0)
        both = f"{command}; audit extract --logs {self.files[1]}; true"
        self.expect(["Permission denied"], "--log-command", both, preexec_fn=unprivileged)

    def test_extract_names_a_rotated_copy_that_it_may_not_read(self) -> None:
        self.put("n1/slurmd.log.1", STALE).chmod(0)
        options = ["--node", "n1", "--slurm-conf", self.site.slurm_conf, *self.site.window()]
        result = run_audit("extract", *options, preexec_fn=unprivileged)
        self.assert_status(result, 3, "slurmd.log.1: Permission denied")

    def test_strays_idle_nodes_and_a_node_without_a_log_are_harmless(self) -> None:
        self.files[1].unlink()
        self.put("n2/README", STRANGE)
        self.put("lost+found/file", "").parent.chmod(0)
        idle = [self.put("n8/slurmd.log", ""), self.put("n9/slurmd.log", STALE)]
        self.expect([], preexec_fn=unprivileged)
        self.expect([], "--logs", self.site.logs, preexec_fn=unprivileged)
        self.expect([], *(f"--logs={path}" for path in [self.files[0], self.files[0], *idle]))
        self.expect([], "--logs", self.put("slurmctld.log", CONTROLLER))

    def test_this_host_needs_a_log_only_if_it_ran_steps(self) -> None:
        shutil.rmtree(self.site.logs)
        self.expect([])
        self.site.logs.mkdir()
        self.site.slurm_conf.write_text(f"SlurmdLogFile={self.put('slurmd.log', '')}\n")
        self.expect([])
        self.site.job(nodes=[socket.gethostname().partition(".")[0]]).step("batch")
        self.expect(["holds no line"])

    def test_a_node_inside_one_long_step_has_nothing_to_log(self) -> None:
        self.site.job(nodes=["n3"], start=START - 20 * HOUR, end=0).step("batch")
        self.site.save()
        launch = self.site.log_file("n3").read_text().splitlines(keepends=True)[0]
        self.expect([], "--logs", self.put("n3/slurmd.log", launch), "--logs", self.files[0])


HEADER = "JobID|JobName|State|Elapsed|MaxRSS\n"
ROWS = "7|a|COMPLETED|00:10:00|\n7.batch|batch|COMPLETED|00:10:00|5000K\n"
ERROR = "sacct: error: slurmdbd: Getting response to message type: DBD_GET_JOBS_COND\n"


class Listings(QuietTest):
    def expect(self, words: list[str], text: str, *args) -> None:
        with self.subTest(text=text):
            self.check(run_audit, words, "--sacct", "-", *args, feed=text)

    def test_an_error_among_the_rows(self) -> None:
        for text in (HEADER + ROWS + ERROR, ERROR + HEADER + ROWS, HEADER + ERROR + ROWS):
            self.expect(["run sacct again", ERROR], text)

    def test_an_error_in_place_of_every_row(self) -> None:
        for text in (ERROR, HEADER + ERROR):
            self.assert_status(run_audit("--sacct", "-", feed=text), 2, ERROR)

    def test_rows_that_were_passed_over(self) -> None:
        self.expect(["2 rows passed over", "line 4"], HEADER + ROWS + ROWS.replace("|", ","))
        self.expect(["1 row passed over"], HEADER + ROWS + "7.ext")
        damaged = "6.0|a|COMPLETED|#N/A|0\n"
        self.expect(["1 row passed over", "line 1"], damaged + HEADER + ROWS)
        self.expect(["line 1"], damaged + ROWS, "--sacct-fields", HEADER.strip().replace("|", ","))

    def test_columns_that_rule_out_most_checks(self) -> None:
        self.expect(["most checks", "Elapsed"], "JobID|State|MaxRSS\n7|FAILED|\n7.0|FAILED|0\n")
        self.expect(["most checks", "MaxRSS"], "JobID|Elapsed\n7|00:10:00\n7.0|00:10:00\n")
        self.expect([], f"JobID|Start|ElapsedRaw\n7|{START}|600\n7.0|{START}|600\n")

    def test_what_surrounds_a_listing_is_harmless(self) -> None:
        self.expect([], f"2024 jobs\n\n$ sacct -P\n{HEADER}\n{ROWS}\n2 rows\n[me@login ~]$ \n")
