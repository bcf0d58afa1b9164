"""`audit explain`: the story of one job."""

from __future__ import annotations

import re

from harness import START, AuditTest, Site, fixture, run_audit


class Explain(AuditTest):
    @classmethod
    def setUpClass(cls) -> None:
        cls.site = site = Site()
        site.job(1, nodes=["n1", "n2", "n3"], start=START - 900, job_name="wind").step(
            "batch"
        ).step(0)
        job = site.job(2, nodes=["n1", "n2", "n3"], job_name="wind")
        job.step("batch").step(
            0, end=job.end + 70, silent=["n3"], reported=2, step_name="secretive"
        )
        job.step(1, start=START, end=START + 3, rss=None, disk_read=None)
        for second in range(40):
            site.log("n1", START + 10 + second, "[2.0] debug:  Handling REQUEST_STATE")
        site.log(
            "n3", START + 60, "[2.0] error: couldn't chdir to `/home/user01/my wind': No such file"
        )
        site.log(
            "n3", START + 61, "[2.0] error: secretive of user01 lost 198.51.100.7 and 2001:db8::7:1"
        )
        site.log("n3", START + 62, "[2.0] error: \033[2Jcleared")

    def explain(self, *args: str):
        return self.site.audit("explain", *args, window=False)

    def test_a_fault_is_shown_beside_a_sibling_with_its_timeline_and_verdict(self) -> None:
        result = self.explain("2.0")
        self.assert_status(result, 1)
        story = [
            r"Job 2, name wind, user user01",
            r"2\.0 +COMPLETED +11 min +70 s",
            r"A healthy job for comparison: 1, name wind",
            r"n\[1-3\] +launch task StepId=2\.0",
            r"\(40 routine lines\)",
            r"the job ends",
            r"n\[1-2\] +\[0\] done with job",
            r"2\.0: error",
            r"\(stepd_died\)",
            r"Look at: n3",
        ]
        self.assertRegex(result.stdout, "(?s)" + ".*".join(story))
        self.assertNotIn("2.batch", result.stdout)
        self.assertNotIn("\033", result.stdout)

    def test_a_healthy_step_is_told_why(self) -> None:
        for step, reason in (("2.batch", "plausible value"), ("2.1", "(short_step)")):
            result = self.explain(step)
            self.assert_status(result, 0)
            text = " ".join(result.stdout.split())
            self.assertIn(f"{step}: healthy", text)
            self.assertIn(reason, text)
            self.assertIn("Every node logged its end", text)

    def test_anonymize_leaves_nothing_private_and_is_consistent(self) -> None:
        private = ["user01", "physics", "wind", "secretive", "/home", "192.0.2.10", "198.51.100.7"]
        private += ["2001:db8", "21001", str(self.site.logs)]
        plain, hidden = self.explain("2").stdout, self.explain("2", "--anonymize").stdout
        for word in private:
            self.assertIn(word, plain)
            self.assertNotIn(word, hidden)
        self.assertEqual(set(re.findall(r"<user\d+>", hidden)), {"<user1>"})
        self.assertEqual(hidden.count("name <name1>"), 2)
        self.assertIn("Look at: n3", hidden)
        self.assertIn("2023-11-14 12:10:00", hidden)

    def test_an_unknown_job_is_not_called_healthy(self) -> None:
        result = self.explain("77")
        self.assertEqual(result.status, 3)
        self.assertIn("no job matches -j 77", result.stdout)

    def test_each_reported_step_of_a_capture_gets_the_same_verdict(self) -> None:
        site = fixture("22.05")
        rows = {row["cause"] + row["findings"]: row for row in site.audit().rows if row["step"]}
        self.assertGreater(len(rows), 10)
        for row in rows.values():
            step = f"{row['job_id']}.{row['step']}"
            with self.subTest(step):
                text = " ".join(site.audit("explain", step).stdout.split())
                self.assertIn(f"{step}: {row['severity']}", text)
                self.assertIn(f"({row['cause']})", text)

    def test_a_listing_is_explained_too(self) -> None:
        site = fixture("22.05")
        row = next(row for row in site.audit().rows if row["cause"] == "slow_completion")
        source = ["--sacct", site.folder / "sacct.psv", "--logs", site.logs]
        result = run_audit("explain", f"{row['job_id']}.{row['step']}", *source, tz=site.tz)
        self.assertIn("(slow_completion)", result.stdout)
        self.assertIn("A healthy job for comparison", result.stdout)
