"""What users write speaks only of their own job, and never passes for a daemon's log."""

import os

from harness import FAILED, HOUR, START, AuditTest, Site, stamp
from test_clusters import work

KILLED = {"state": FAILED, "exit_code": 9}
OOM = "slurmstepd: error: Detected 1 oom-kill event(s) in StepId={}.batch\n"


class UserFiles(AuditTest):
    def setUp(self):
        self.site = work(Site())
        self.site.job(2000, state=FAILED).step("batch", **KILLED)
        self.site.save()

    def accused(self, name: str, text: str, written: int = START + 600, column: str = "job_id"):
        path = self.site.logs / name
        path.write_text(text)
        os.utime(path, (written, written))
        self.result = self.site.audit()
        path.unlink()
        return self.result.column(column)

    def test_output_accuses_only_its_own_job(self):
        self.assertEqual(self.accused("slurm-2000.out", OOM.format(2000)), ["2000"])
        for name in "slurm-1001.out", "slurm-2000_1.out", f"slurm-{2**32 + 2000}.out":
            self.assertEqual(self.accused(name, OOM.format(2000) + "Killed\n" * ("_" in name)), [])
        self.assertEqual(self.accused("slurm-2000.out", OOM.format(1001)), [])

    def test_an_array_task_names_itself_by_its_own_id(self):
        for job, task in (3001, 1), (3002, 2):
            self.site.job(job, id_array_job=3000, id_array_task=task).step("batch")
        self.assertEqual(self.accused("slurm-3000_1.out", OOM.format(3001)), ["3001"])
        self.assertEqual(self.accused("slurm-3000_1.out", OOM.format(3002)), [])

    def test_a_banner_names_no_node(self):
        text = "==> n2 <==\nx\n" + OOM.format(2000)
        self.assertEqual(self.accused("slurm-2000.out", text, column="suspect_nodes"), ["n1"])

    def test_output_belongs_to_the_run_that_wrote_it(self):
        self.assertEqual(self.accused("slurm-2000.out", "Killed\n", START - HOUR // 2), [])
        self.site.job(2000, ["n2"], START + 5 * HOUR, state=FAILED).step("batch", **KILLED)
        for written, node in (START + 600, "n1"), (START + 5 * HOUR + 600, "n2"):
            self.assertEqual(self.accused("slurm-2000.out", "Killed\n", written, "nodes"), [node])

    def test_a_users_log_is_no_daemons(self):
        at = stamp(START + 599)
        text = (
            f"[{at}] fatal: not a git repository\n"
            f"[{at}] [2000.batch] error: Detected 1 oom-kill event(s) in StepId=2000.batch\n"
            f"{at}+00:00 n1 kernel: Out of memory: Killed process 42 (solver)\n"
        )
        for name in "train-1001.log", "slurm-1001.log", "n1/train.log", "slurmd-test.out", "n1.err":
            with self.subTest(name):
                self.assertEqual(self.accused(name, text), [])
                self.assertNotIn("slurmd_fatal", self.result.stderr)
                self.assertIn(name, self.result.stderr)
        self.assertEqual(self.accused("slurmd-n7.log", text), ["2000"])
        self.assertIn("slurmd_fatal", self.result.stderr)
