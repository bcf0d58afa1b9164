"""Series of runs with --state and --ignore, and the shipped cron line and service."""

import os
import re
import signal
import subprocess
import time
from collections import Counter

from harness import (
    HOUR,
    ROOT,
    START,
    AuditTest,
    Site,
    environment,
    finish_audit,
    parse_csv,
    start_audit,
)

DAY = 24 * HOUR
EXAMPLES = ROOT / "docs/examples"


def job_ids(rows):
    return [int(row["job_id"]) for row in rows]


class NightlyTest(AuditTest):
    def setUp(self):
        self.site = Site()
        self.site.until = START + 12 * DAY
        self.state = self.tmp / "state.json"

    def work(self, start, nodes=("n1", "n2"), **values):
        for node in nodes:
            for hour in range(4):
                self.site.job(nodes=[node], start=start + hour * HOUR).step(0, **values)

    def fault(self, start, node="n1", **job):
        """A step whose slurmstepd died; returns the job's id."""
        return self.site.job(nodes=[node], start=start, **job).step(0, end=0, silent=[node]).id

    def options(self, night):
        until = START + night * DAY + 18 * HOUR
        return ["--state", self.state, "--until", f"@{until}", *self.site.options(window=False)]

    def night(self, night, *args):
        return finish_audit(start_audit(*self.options(night), *args))


class Series(NightlyTest):
    def start_stalled(self, night, report):
        """A run that has printed its rows, and waits in mid-write for a FIFO's reader."""
        os.mkfifo(fifo := self.tmp / f"fifo{night}")
        process = start_audit(*self.options(night), "-o", report, "-o", "-", "-o", fifo)
        self.addCleanup(process.kill)
        printed = os.read(process.stdout.fileno(), 1 << 16).decode()
        return process, fifo, job_ids(parse_csv(printed))

    def test_ten_nights_report_each_finding_and_only_the_killed_run_repeats(self):
        planted, reported, by_killed_run = [], Counter(), []
        report = self.tmp / "report.csv"
        for night in range(10):
            day = START + night * DAY
            self.work(day)
            planted.append(self.fault(day + 5 * HOUR))
            if night == 4:  # records of the day before, which slurmdbd got late
                planted += [self.fault(day - 20 * HOUR), self.fault(day - 7 * HOUR, "n2")]
            if night == 2:
                continue
            if night == 5:
                before = report.read_bytes(), self.state.read_bytes()
                process, _, by_killed_run = self.start_stalled(night, report)
                process.kill()
                self.assertEqual(finish_audit(process).status, -signal.SIGKILL)
                self.assertEqual((report.read_bytes(), self.state.read_bytes()), before)
                reported.update(by_killed_run)
                continue
            if night == 8:
                process, fifo, _ = self.start_stalled(night, report)
                self.assert_status(self.night(night, "-o", report), 2, "locked")
                fifo.read_text()
                self.assert_status(finish_audit(process), 1)
            else:
                self.assert_status(self.night(night, "-o", report), 1)
            reported.update(job_ids(parse_csv(report.read_text())))
        self.assertEqual(len(by_killed_run), 1)
        self.assertEqual(reported, Counter(planted + by_killed_run))
        again = self.night(9, "--quiet")
        self.assertEqual((again.status, again.rows, again.stderr), (0, [], ""))

    def test_a_terminated_run_leaves_no_file_behind(self):
        self.work(START)
        (folder := self.tmp / "reports").mkdir()
        process, _, _ = self.start_stalled(0, folder / "report.csv")
        self.assertEqual(len(list(folder.iterdir())), 1)
        process.terminate()
        self.assert_status(finish_audit(process), 2, "stopped by a signal")
        self.assertEqual(list(folder.iterdir()), [])

    def test_a_report_that_is_not_written_is_not_remembered(self):
        self.work(START)
        fault = self.fault(START + 5 * HOUR)
        self.assert_status(self.night(0, "-o", "/dev/full"), 2, "No space left")
        self.assertEqual(job_ids(self.night(0).rows), [fault])

    def test_records_of_a_long_outage_are_missed_aloud_and_caught_up(self):
        self.work(START)
        runs = [self.night(night, "--quiet") for night in (0, 1, 2, 3, 3)]
        self.assertEqual([run.status for run in runs], [0, 3, 3, 3, 3])
        self.assertIn("no later record", runs[-1].stderr)
        fault = self.fault(START + 20 * HOUR)
        self.work(START + 4 * DAY)
        self.assertEqual(job_ids(self.night(4).rows), [fault])

    def test_a_deferred_job_comes_next_time(self):
        now = int(time.time())
        self.site.since, self.site.until = now - DAY, now
        self.work(now - 10 * HOUR)
        fault = self.fault(now - 1800)
        first = self.site.audit("--state", self.state, "--settle", "1h", window=False)
        self.assert_status(first, 0)
        second = self.site.audit("--state", self.state, window=False)
        self.assertEqual(job_ids(second.rows), [fault])

    def test_a_selection_does_not_move_the_series_and_resumes_its_own(self):
        faults = []
        for night in range(5):
            self.work(START + night * DAY)
            faults += [self.fault(START + night * DAY + 5 * HOUR, node) for node in ("n1", "n2")]
        self.assertEqual(job_ids(self.night(0, "-N", "n1").rows), faults[:1])
        self.assertEqual(job_ids(self.night(0).rows), faults[1:2])
        self.assertEqual(job_ids(self.night(4, "-N", "n1").rows), faults[2::2])
        self.assertEqual(job_ids(self.night(4).rows), faults[3::2])

    def test_a_damaged_state_stops_the_run_and_is_left_alone(self):
        self.work(START)
        self.assert_status(self.night(0), 0)
        self.state.write_bytes(cut := self.state.read_bytes()[:-9])
        self.assert_status(self.night(1, "-o", self.tmp / "r.csv"), 2, "damaged")
        self.assertEqual(self.state.read_bytes(), cut)
        self.assertFalse((self.tmp / "r.csv").exists())

    def test_a_log_that_vanishes_is_an_incident_once(self):
        for night in range(3):
            self.work(START + night * DAY)
        self.assertEqual(self.night(0, "--quiet").stderr, "")
        self.site.log_file("n2").unlink()
        self.assert_status(self.night(1, "--quiet"), 0, "n2: the slurmd log has vanished")
        self.assertEqual(self.night(2, "--quiet").stderr, "")

    def test_a_metric_that_vanishes_from_the_cluster_is_said_aloud(self):
        self.work(START)
        self.assertEqual(self.night(0, "--quiet").stderr, "")
        self.work(START + DAY, energy=None)
        self.work(START + 2 * DAY, energy=None)
        said = self.night(1, "--quiet").stderr + self.night(2, "--quiet").stderr
        self.assertRegex(said, r"no energy|energy is no longer measured")


class Ignore(NightlyTest):
    def test_the_examples_rules_are_valid_and_a_rule_hides_only_its_own(self):
        self.work(START)
        _, other = self.fault(START + 5 * HOUR), self.fault(START + 5 * HOUR, "n2")
        examples = re.findall(r"^# (\w+=.*\n)", (EXAMPLES / "ignore").read_text(), re.MULTILINE)
        self.assertTrue(examples)
        (ignore := self.tmp / "ignore").write_text("".join(examples) + "node=n1 # known\n")
        result = self.site.audit("--ignore", ignore)
        self.assert_status(result, 1, "1 ignored")
        self.assertEqual(job_ids(result.rows), [other])

    def test_a_bad_or_missing_file_stops_the_run(self):
        ignore = self.tmp / "ignore"
        self.assert_status(self.site.audit("--ignore", ignore), 2, "No such file")
        ignore.write_text("# first\nfinding=zero_enrgy\n")
        self.assert_status(self.site.audit("--ignore", ignore), 2, "ignore:2", "zero_enrgy")


class Examples(NightlyTest):
    def play(self, command):
        """Runs it on a healthy night, a faulty one and the next; returns what each would mail."""
        (self.tmp / "ignore").touch()
        script = "\n".join(
            [
                'audit() { command audit "$@" $SITE; }',
                'mail() { echo "Subject: $2"; cat; }',
                command.replace("/var/lib/slurm-audit", str(self.tmp)),
            ]
        )
        said = []
        for night in range(3):
            self.work(START + night * DAY)
            if night == 1:
                self.fault(START + DAY + 5 * HOUR)
            env = environment(SITE=" ".join(self.options(night)[2:]), MAILTO="root")
            done = subprocess.run(
                ["sh", "-c", script], env=env, cwd=self.tmp, capture_output=True, text=True
            )
            self.assertEqual(done.returncode, night == 1, done.stderr)
            said.append(done.stdout + done.stderr)
        self.assertEqual((said[0], said[2]), ("", ""))
        self.assertTrue(list(self.tmp.glob("*.html")))
        return said[1]

    def test_the_cron_line_speaks_only_of_news(self):
        line = re.search(r"\* root (cd .*)", (EXAMPLES / "slurm-audit.cron").read_text())[1]
        self.assertIn("stepd_died", self.play(line.replace("\\%", "%")))

    def test_the_service_mails_only_news_under_a_subject(self):
        unit = (EXAMPLES / "slurm-audit.service").read_text().replace("\\\n", " ")
        script = re.search(r"ExecStart=/bin/sh -c '(.*)'", unit)[1]
        mail = self.play(script.replace("$$", "$").replace("%%", "%"))
        self.assertRegex(mail, r"^Subject: Slurm audit of lab: 1 error.*\n(.*\n)*.*stepd_died")
