"""Listings whose times `sacct -T` cut to a window, and whole ones that resemble them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product

from harness import HOUR, START, AuditTest, Result, Site, run_audit

DAY = 24 * HOUR
FROM, TO = START, START + DAY
NOTICE = "cut to a window"
ALL = (
    "JobID,State,ExitCode,Start,End,ElapsedRaw,TimelimitRaw,NodeList,AllocCPUS,"
    "MaxRSS,TotalCPU,ConsumedEnergyRaw"
)
RELEASES = ("16.05", "18.08", "22.05")
TIME_COLUMNS = ("Start,End,ElapsedRaw", "Start,End", "Start,ElapsedRaw", "End,ElapsedRaw")


@dataclass
class Row:
    """A job or step that keeps 8 CPUs busy at 300 W. An end of 0 is still to come."""

    id: str
    start: int
    end: int
    state: str = "COMPLETED"
    worked: int | None = None  # the seconds that its usage is worth, unless its own
    nodes: str = "n1"
    limit_minutes: int = 30 * 24 * 60

    def __post_init__(self) -> None:
        if self.worked is None:
            self.worked = self.end and self.end - self.start

    @property
    def is_step(self) -> bool:
        return "." in self.id

    def cells(self) -> dict[str, object]:
        worked = self.worked if self.is_step else 0
        cpu = 8 * worked
        return {
            "JobID": self.id,
            "State": self.state,
            "ExitCode": "" if self.state == "CANCELLED" else "0:0",
            "Start": self.start or "Unknown",
            "End": self.end or "Unknown",
            "ElapsedRaw": self.start and max(self.end - self.start, 0),
            "TimelimitRaw": "" if self.is_step else self.limit_minutes,
            "NodeList": self.nodes,
            "AllocCPUS": 8,
            "MaxRSS": "900M" if worked else "",
            "TotalCPU": f"{cpu // DAY}-{cpu // HOUR % 24:02}:{cpu // 60 % 60:02}:{cpu % 60:02}",
            "ConsumedEnergyRaw": 300 * worked or "",
        }


def job(id: int | str, start: int, end: int, *steps: tuple, **values) -> list[Row]:
    """A job, its batch step, and a numbered step for each tuple of Row's fields from start on."""
    rows = [Row(f"{id}{suffix}", start, end, **values) for suffix in ("", ".batch")]
    return rows + [Row(f"{id}.{number}", *step) for number, step in enumerate(steps)]


def cut(rows: list[Row], to: int = TO, release: str = "22.05") -> list[Row]:
    """As -T lists them. The RELEASES differ in how they show a step outside the window."""
    listed, job_end = [], 0
    for row in rows:
        start, end = max(row.start or to, FROM), min(row.end or to, to)
        if not row.is_step:
            job_end = end
        elif start > end and release == "22.05":
            continue
        elif start > end and release == "18.08":
            start, end = 0, job_end
        listed.append(replace(row, start=start, end=end))
    return listed


def audit(rows: list[Row], columns: str = ALL, *options: object) -> Result:
    names = columns.split(",")
    lines = [names, *([row.cells()[name] for name in names] for row in rows)]
    text = "".join("|".join(map(str, line)) + "\n" for line in lines)
    return run_audit("--sacct", "-", *options, feed=text)


def lost(start: int, end: int) -> tuple:
    return (start, end, "CANCELLED", 0)


EARLY = FROM - 3 * DAY
INSIDE = job(20, FROM + 1000, FROM + 5000)
RUNNING = job(30, TO - 5000, 0, state="RUNNING")
ACROSS_START = job(10, EARLY, FROM + 400, (EARLY, EARLY + HOUR), (EARLY + HOUR, FROM + 400))
ACROSS_END = job(31, TO - 400, TO + 3 * DAY, (TO - 400, TO + DAY), (TO + DAY, TO + 3 * DAY))
AFTER = job(32, TO + HOUR, TO + 2 * HOUR)
SCRIPTS_ACROSS_START = job(11, EARLY, FROM + 400) + job(12, EARLY + 77, FROM + 700)
SCRIPTS_ACROSS_END = job(33, TO - 400, TO + 3 * DAY) + job(34, TO - 700, TO + 4 * DAY)
HEALTHY = ACROSS_START + SCRIPTS_ACROSS_START + INSIDE + RUNNING + ACROSS_END + AFTER


class CutListings(AuditTest):
    def assert_cut_and_silent(self, result: Result) -> None:
        self.assertEqual(result.column("job_id", "step", "findings"), [])
        self.assert_status(result, 0, NOTICE)

    def test_healthy_jobs_raise_no_alarm_in_any_set_of_columns(self) -> None:
        others = (
            "State,MaxRSS,AllocCPUS,TotalCPU",
            "State,NodeList,TotalCPU",
            "AllocCPUS,TotalCPU",
        )
        for release, times, usage in product(RELEASES[1:], TIME_COLUMNS, others):
            with self.subTest(release=release, times=times, usage=usage):
                rows = cut(HEALTHY, release=release)
                self.assert_cut_and_silent(audit(rows, f"JobID,{times},{usage}"))

    def test_each_sign_is_enough_by_itself(self) -> None:
        signs = {
            "a job that starts after its end": AFTER + job(33, TO - 400, TO + DAY),
            "a running job with an end": RUNNING,
            "a pending job with an end": [Row("35", 0, 0, "PENDING"), *job(11, EARLY, FROM + 400)],
            "too much usage at the first start": SCRIPTS_ACROSS_START,
            "too much usage at the last end": SCRIPTS_ACROSS_END,
        }
        for name, rows in signs.items():
            with self.subTest(name):
                self.assert_cut_and_silent(audit(cut(rows + INSIDE)))

    def test_step_without_a_start_is_enough_by_itself(self) -> None:
        for name, rows in {"before": ACROSS_START, "after": ACROSS_END}.items():
            with self.subTest(name):
                self.assert_cut_and_silent(audit(cut(rows + INSIDE, release="18.08")))

    def test_energy_shows_the_cut_without_cpu_time(self) -> None:
        columns = "JobID,Start,End,NodeList,ConsumedEnergyRaw"
        self.assert_cut_and_silent(audit(cut(SCRIPTS_ACROSS_START + INSIDE), columns))

    def test_steps_of_no_length_show_the_cut_without_a_start(self) -> None:
        rows = [
            row for id in (1, 2) for row in job(id, EARLY, FROM + DAY // 2 + id, (EARLY, FROM - 9))
        ]
        for times in ("End,ElapsedRaw", "ElapsedRaw"):
            with self.subTest(times):
                listed = cut(rows, release="18.08")
                self.assert_cut_and_silent(audit(listed, f"JobID,{times},NodeList,TotalCPU"))

    def test_window_may_end_a_second_before_the_hour(self) -> None:
        self.assert_cut_and_silent(audit(cut(INSIDE + SCRIPTS_ACROSS_END, to=TO - 1)))

    def test_running_jobs_are_not_taken_for_lost_without_their_state(self) -> None:
        rows = SCRIPTS_ACROSS_START + INSIDE + RUNNING + job(36, TO - 900, 0, state="RUNNING")
        self.assert_cut_and_silent(audit(cut(rows, to=TO + 17), "JobID,Start,End,MaxRSS"))

    def test_steps_outside_the_window_that_keep_a_time_are_not_bad_times(self) -> None:
        self.assert_cut_and_silent(audit(cut(HEALTHY, release="16.05")))

    def test_order_and_missing_job_lines_do_not_matter(self) -> None:
        for release in RELEASES:
            rows = cut(HEALTHY, release=release)
            forms = {"reversed": rows[::-1], "steps only": [row for row in rows if row.is_step]}
            for name, form in forms.items():
                with self.subTest(name, release=release):
                    self.assert_cut_and_silent(audit(form))

    def test_listing_with_no_step_in_its_window_says_so(self) -> None:
        self.assert_status(audit(cut(AFTER, release="18.08")), 3, "1 step outside it not judged")

    def test_job_that_ended_after_the_window_is_no_runaway(self) -> None:
        rows = job(37, FROM + 100, TO + HOUR, limit_minutes=60) + RUNNING
        self.assert_cut_and_silent(audit(cut(rows)))

    def test_notice_names_what_was_ruled_out(self) -> None:
        self.assert_status(
            audit(cut(HEALTHY, release="18.08")),
            0,
            "3 steps outside it not judged",
            "steps that end at 2023-11-15 12:00:00 not judged",
            "CPU time and energy of steps that start at 2023-11-14 12:00:00 not checked",
        )


class FaultsInCutListings(AuditTest):
    def assert_reported(self, rows: list[Row], step: str, finding: str) -> None:
        result = audit(cut(rows))
        self.assert_status(result, 1, NOTICE)
        self.assertEqual([".".join(ids) for ids in result.column("job_id", "step")], [step])
        self.assertIn(finding, result.rows[0]["findings"].split())

    def test_whole_step_is_reported_wherever_its_job_lies(self) -> None:
        spans = {
            "inside": (FROM + 50, TO - 50),
            "across the start": (EARLY, TO - 50),
            "across the end": (FROM + 50, TO + DAY),
            "across both": (EARLY, TO + DAY),
        }
        faults = {
            "zero_rss": lost(FROM + 100, FROM + 900),
            "impossible_value": (FROM + 100, FROM + 900, "COMPLETED", 9 * DAY),
        }
        for where, span in spans.items():
            for finding, step in faults.items():
                with self.subTest(where=where, finding=finding):
                    self.assert_reported(HEALTHY + job(40, *span, step), "40.0", finding)

    def test_step_with_a_cut_start_can_still_be_empty(self) -> None:
        rows = job(40, EARLY, FROM + HOUR, lost(EARLY, FROM + HOUR))
        self.assert_reported(HEALTHY + rows, "40.0", "zero_rss")

    def test_step_with_a_cut_start_can_still_end_late(self) -> None:
        rows = job(40, EARLY, FROM + HOUR, (EARLY, FROM + 2 * HOUR))
        self.assert_reported(HEALTHY + rows, "40.0", "ends_after_job")

    def test_last_step_is_whole_where_no_job_crossed_the_end(self) -> None:
        rows = job(40, FROM + 100, FROM + 7000, (FROM + 100, FROM + 7777))
        self.assert_reported(SCRIPTS_ACROSS_START + INSIDE + rows, "40.0", "ends_after_job")

    def test_runaway_is_reported_though_it_is_given_an_end(self) -> None:
        rows = job(40, FROM + 100, 0, state="RUNNING", limit_minutes=60)
        self.assert_reported(HEALTHY + rows, "40.batch", "runaway_job")

    def test_log_is_not_shifted_to_fit_a_cut_start(self) -> None:
        site = Site()
        span = (FROM - 5 * HOUR, FROM + HOUR)
        site.since = span[0]
        site.job(10, ["n1", "n2", "n3"], *span).step("batch").step(0, silent=["n3"])
        site.save()
        rows = job(10, *span, (*lost(*span), "n[1-3]")) + INSIDE + AFTER
        result = audit(cut(rows), ALL, "--logs", site.logs)
        self.assertEqual(result.column("job_id", "step", "suspect_nodes"), [("10", "0", "n3")])
        self.assertNotIn("2023-11-14 12:00:00", result.stdout)


class WholeListings(AuditTest):
    def assert_whole(self, rows: list[Row], faulty: list[str], columns: str = ALL) -> None:
        result = audit(rows, columns)
        self.assertNotIn(NOTICE, result.stderr)
        self.assertEqual(sorted(result.column("job_ref")), faulty)

    def test_the_same_jobs_without_the_cut(self) -> None:
        for times in (*TIME_COLUMNS, "ElapsedRaw"):
            with self.subTest(times):
                self.assert_whole(HEALTHY, [], f"JobID,State,{times},NodeList,MaxRSS,TotalCPU")

    def test_jobs_that_fill_a_reservation_with_one_wrong_figure(self) -> None:
        rows = job(1, FROM, TO) + job(2, FROM, TO) + job(3, FROM, TO, worked=900 * DAY)
        self.assert_whole(rows, ["3"])

    def test_array_with_wrong_figures_that_starts_on_the_hour(self) -> None:
        tasks = ["1_1", "1_2"]
        rows = [row for task in tasks for row in job(task, FROM, FROM + 400, worked=9 * DAY)]
        self.assert_whole(rows + INSIDE, tasks)

    def test_jobs_with_wrong_figures_that_start_together_at_an_odd_time(self) -> None:
        rows = [row for id in (1, 2) for row in job(id, FROM + 7, FROM + 400, worked=9 * DAY)]
        self.assert_whole(rows + INSIDE, ["1", "2"])

    def test_jobs_that_are_lost_together_at_the_last_moment(self) -> None:
        rows = INSIDE + job(1, FROM + 2000, TO, lost(FROM + 2000, TO))
        rows += job(2, FROM + 3000, TO, lost(FROM + 3000, TO))
        for columns in (ALL, "JobID,ExitCode,Start,End,MaxRSS"):
            with self.subTest(columns):
                self.assert_whole(rows, ["1", "2"], columns)

    def test_pending_job_without_times(self) -> None:
        self.assert_whole([*INSIDE, Row("35", 0, 0, "PENDING")], [])

    def test_listing_without_any_time(self) -> None:
        self.assert_whole(HEALTHY, [], "JobID,State,AllocCPUS,TotalCPU")
