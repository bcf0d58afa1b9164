"""Audits of a running Slurm, found through nothing but its own configuration files."""

import os
import signal
import time

import cluster
from cluster import NODES, TASK, submit
from harness import AuditTest, Result, run_audit, scratch, verdicts, wait_for
from isolated import documented_command

SRUN = documented_command("srun")


def audit(*args: object) -> Result:
    unset = {"SLURM_CONF": None}
    return run_audit("--settle", "0", *args, env=unset)


def run_healthy_jobs() -> None:
    submit(f"srun {TASK} 10; srun {TASK} 1; srun true", NODES)
    submit(f"{TASK} 10", NODES[:1])
    submit(f"srun {TASK} 8", NODES[1:2], "--array=1-3")
    submit(f"srun {TASK} 8; exit 3", NODES[2:])
    submit(f"srun {TASK} 600 & sleep 12", NODES[:2])
    submit(f"srun {TASK} 600 & sleep 10; scancel $SLURM_JOB_ID; wait", NODES[1:])


def run_job_that_loses_a_stepd(node: str) -> str:
    # srun would wait for the dead slurmstepd until the time limit, so the script does not.
    job = submit(f"srun {TASK} 20 & sleep 30", NODES[:3])
    stepd = wait_for(lambda: cluster.stepd_of(job, "0", node), "the step to start")
    time.sleep(10)
    os.kill(stepd, signal.SIGKILL)
    return job


class LiveSlurm(AuditTest):
    @classmethod
    def setUpClass(cls) -> None:
        server = cluster.start()
        cls.addClassCleanup(server.stop)
        run_healthy_jobs()
        cluster.drain(server)
        cls.healthy = audit()

        cls.job = run_job_that_loses_a_stepd("n2")
        cluster.drain(server)
        run_healthy_jobs()
        cluster.drain(server)
        cls.faulty = audit()

    def test_healthy_jobs_raise_no_alarm(self) -> None:
        self.assertEqual(self.healthy.rows, [])
        self.assert_status(self.healthy, 0)

    def test_only_the_killed_step_is_reported_with_its_node(self) -> None:
        self.assert_status(self.faulty, 1)
        self.assertEqual(
            self.faulty.column("job_id", "step", "cause", "log_check", "suspect_nodes"),
            [(self.job, "0", "stepd_died", "confirmed", "n2")],
        )

    def test_the_storage_password_stays_secret(self) -> None:
        self.assertNotIn(cluster.PASSWORD, self.faulty.stdout + self.faulty.stderr)

    def test_logs_fetched_by_srun_give_the_same_verdicts(self) -> None:
        # The auditor is told of no log file, so all that it knows came through srun.
        conf = scratch() / "slurm.conf"
        conf.write_text(cluster.SLURM_CONF.replace("/var/log/slurm/slurmd", "/var/log/absent"))
        dbd = "/etc/slurm/slurmdbd.conf"
        result = audit("--slurm-conf", conf, "--slurmdbd-conf", dbd, "--log-command", SRUN)
        self.assert_status(result, 1)
        self.assertEqual(verdicts(result), verdicts(self.faulty))
