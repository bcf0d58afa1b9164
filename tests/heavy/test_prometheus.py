"""The textfile as Prometheus's own checker sees it."""

import subprocess

from harness import AuditTest, Site, fixture, run_audit


class Prometheus(AuditTest):
    def check(self, result, status):
        self.assert_status(result, status)
        self.assertIn(f"\nslurm_audit_complete {int(status != 3)}\n", result.stdout)
        done = subprocess.run(
            ["promtool", "check", "metrics"], input=result.stdout, capture_output=True, text=True
        )
        self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))

    def test_faults(self):
        self.check(fixture("22.05").audit("--format", "prom"), 1)

    def test_a_healthy_night(self):
        self.check(fixture("22.05-plain").audit("--format", "prom"), 0)

    def test_an_empty_window(self):
        self.check(Site().audit("--format", "prom", logs=False), 3)

    def test_a_cluster_with_an_odd_name(self):
        ran = 'a"\\\u00e9|COMPLETED|2023-11-14T12:00:00|2023-11-14T12:10:00'
        listing = f"JobID|Cluster|State|Start|End\n1|{ran}\n1.0|{ran}\n"
        self.check(run_audit("--sacct", "-", "--format", "prom", feed=listing), 0)
