"""What audit asks of the server: short, indexed statements, and a survey that misses nothing."""

from __future__ import annotations

from harness import HOUR, START, AuditTest, Server, Site, fixture, verdicts


class Queries(AuditTest):
    def test_the_narrow_survey_drops_nothing_that_a_full_reading_reports(self) -> None:
        """--jobs fetches every column of every job from the start."""
        for name in ("2.6", "17.11", "22.05", "26.05"):
            with self.subTest(name):
                site = fixture(name)
                jobs = site.sql(f"SELECT id_job FROM `{site.cluster}_job_table`")
                ids = ",".join({row[0] for row in jobs} | set(site.audit().column("job_id")))
                self.assertEqual(verdicts(site.audit()), verdicts(site.audit("--jobs", ids)))

    def test_the_count_of_connections_changes_nothing(self) -> None:
        site = fixture("22.05")
        reports = {site.audit("--all", "--db-connections", n).stdout for n in (1, 2, 7)}
        self.assertEqual(len(reports), 1)

    def test_a_lone_suspect_keeps_its_last_step(self) -> None:
        """For one job the server sorts the steps anew, and may return them in another order."""
        site = Site()
        site.job().step("batch")
        site.job().step("batch").step("extern").step(0).step(1, end=0)
        self.assertEqual(site.audit().column("step", "findings"), [("1", "never_ended")])

    def test_a_night_reads_rows_in_proportion_to_the_night(self) -> None:
        with Server() as server:
            site = Site(server=server)
            for index in range(40):
                site.job(100_000 + index, start=START + index).step("batch").step(0)
            site.job(100_100).step("batch").step(0, end=0)
            site.sql(
                "SET sql_mode='';"
                "INSERT INTO lab_job_table (job_db_inx, id_job, time_submit, time_start, time_end)"
                f" SELECT seq + 1000, seq, seq, seq, {START - 2 * HOUR} - seq FROM seq_1_to_50000;"
                "INSERT INTO lab_step_table (job_db_inx, id_step, time_end)"
                " SELECT seq + 1000, 0, seq FROM seq_1_to_50000;"
                "ANALYZE TABLE lab_job_table, lab_step_table"
            )

            def rows_read() -> int:
                counters = site.sql("SHOW GLOBAL STATUS LIKE 'Handler_read%'")
                return sum(int(count) for _, count in counters)

            before = rows_read()
            self.assertEqual(site.audit().column("job_id"), ["100100"])
            self.assertLess(rows_read() - before, 2000)

            statements = site.audit("--print-sql").stdout.split(";\n\n")[:-1]
            self.assertGreater(len(statements), 4)
            for statement in statements:
                plan = site.sql(f"SET @first_key=1, @last_key=40; EXPLAIN {statement}")
                self.assertFalse({step[3] for step in plan} & {"ALL", "index"}, statement)
