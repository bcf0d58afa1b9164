"""Audits of what real Slurm daemons recorded, held against each fixture's expect.csv."""

from __future__ import annotations

from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from harness import AuditTest, Result, fixture, parse_csv

Row = dict[str, str]


def name_of(step: Row) -> str:
    return f"{step['job']}.{step['step']} ({step['why']})"


class Capture:
    """The checks for every fixture; a subclass names one, and which of its logs to read."""

    name: str
    logs = ("logs",)

    @classmethod
    def setUpClass(cls) -> None:
        cls.site = fixture(cls.name)
        cls.expected = parse_csv((cls.site.folder / "expect.csv").read_text())
        cls.result = cls.audit()

    @classmethod
    def audit(cls, *args: str) -> Result:
        logs = [f"--logs={cls.site.folder / path}" for path in cls.logs]
        return cls.site.audit(*args, *logs, logs=False)

    def matching(self, row: Row) -> list[Row]:
        """A row without a step speaks for its job; a requeued job's runs differ by start time."""
        steps = [step for step in self.expected if step["job"] == row["job_id"]]
        if not row["step"]:
            return [step for step in steps if step["expect"] != "quiet"]
        steps = [step for step in steps if step["step"] == row["step"]]
        if len(steps) > 1 and row["step_start"] and all(step["step_start"] for step in steps):
            start = datetime.fromisoformat(row["step_start"]).replace(tzinfo=ZoneInfo(self.site.tz))
            return [min(steps, key=lambda step: abs(int(step["step_start"]) - start.timestamp()))]
        return steps

    def paired(self, result: Result, steps: list[Row]) -> list[tuple[Row, Row | None]]:
        """Each of the steps with the row that reports it."""
        rows = {id(step): row for row in result.rows if row["step"] for step in self.matching(row)}
        return [(step, rows.get(id(step))) for step in steps]

    def is_false_alarm(self, row: Row) -> bool:
        return all(step["expect"] == "quiet" for step in self.matching(row))

    def false_alarms(self, result: Result) -> list[str]:
        return [
            f"{row['job_id']}.{row['step']} {row['findings']}"
            for row in result.rows
            if self.is_false_alarm(row)
        ]

    def test_no_healthy_step_is_reported(self) -> None:
        self.assert_status(self.result, 1 if self.result.rows else 0)
        self.assertEqual(self.false_alarms(self.result), [])


class WithLiteralList(Capture):
    def test_all_lists_every_step_with_a_zero_or_a_late_end(self) -> None:
        literal = self.paired(self.audit("--all"), [s for s in self.expected if s["literal"]])
        self.assertTrue(literal)
        self.assertEqual([name_of(step) for step, row in literal if not row], [])


class WithFaults(Capture):
    @cached_property
    def faults(self) -> list[tuple[Row, Row | None]]:
        return self.paired(self.result, [s for s in self.expected if s["expect"] == "fault"])

    def assert_named(self, key: str, column: str, fits=str.__eq__) -> None:
        judged = [(step, row[column]) for step, row in self.faults if row and step[key]]
        self.assertTrue(judged)
        wrong = [
            f"{name_of(step)} has '{cell}', not {step[key]}"
            for step, cell in judged
            if not fits(cell, step[key])
        ]
        self.assertEqual(wrong, [])

    def test_every_fault_is_reported(self) -> None:
        self.assert_status(self.result, 1)
        self.assertEqual([name_of(step) for step, row in self.faults if not row], [])

    def test_faults_carry_their_finding(self) -> None:
        self.assert_named("finding", "findings", lambda cell, finding: finding in cell.split())


class WithCauses(WithFaults, WithLiteralList):
    def test_faults_name_their_cause(self) -> None:
        self.assert_named("cause", "cause")

    def test_faults_blame_the_node_that_failed(self) -> None:
        self.assert_named("node", "suspect_nodes")


class Slurm0206(WithCauses, AuditTest):
    name = "2.6"


class Slurm1711(WithCauses, AuditTest):
    name = "17.11"


class Slurm2205(WithCauses, AuditTest):
    name = "22.05"


class Slurm2605(WithCauses, AuditTest):
    name = "26.05"


class MpiSite(WithCauses, AuditTest):
    name = "25.11-mpi"


class MpiSiteFromSyslog(MpiSite):
    logs = ("syslog/rfc3339.log.gz",)


class StepmgrSite(WithCauses, AuditTest):
    name = "25.11-stepmgr"


class StepmgrSiteFromSyslog(StepmgrSite):
    logs = ("syslog/traditional.log.gz",)


class StepmgrSiteWithEveryLog(WithFaults, AuditTest):
    name = "25.11-stepmgr"
    logs = ("logs", "logs-ctl", "job-output")

    def is_false_alarm(self, row: Row) -> bool:
        """A job's output says `Killed` alike for a user's kill -9 and for the kernel's."""
        scenarios = {step["why"].partition("+")[0] for step in self.matching(row)}
        tolerated = (
            scenarios <= {"user_kill9", "user_kill9_in_batch"} and row["severity"] == "warning"
        )
        return super().is_false_alarm(row) and not tolerated


class DamagedLogs(WithFaults, AuditTest):
    name = "22.05-damaged-logs"


class HealthySite(WithLiteralList, AuditTest):
    name = "22.05-plain"

    def test_central_syslog_raises_no_alarm(self) -> None:
        for name in ("traditional.log", "rfc3339.log"):
            with self.subTest(name):
                result = self.site.audit("--logs", self.site.folder / "syslog" / name, logs=False)
                self.assert_status(result, 0)
                self.assertEqual(result.rows, [])
