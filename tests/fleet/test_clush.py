"""Logs fetched from ten hosts with real clush over ssh, against the same logs read as files."""

import gzip
import shutil

from fleet import Fleet
from harness import AuditTest, Fixture, Result, verdicts
from isolated import documented_command, run

CLUSH = documented_command("clush")
LOST = "node05"
HANGING = CLUSH.replace("audit", f"""'[ "$(uname -n)" != {LOST} ] || sleep 600;' audit""")


def steps_off(node: str, result: Result) -> list[tuple[str, ...]]:
    """The verdicts on the steps that did not run on this node."""
    lists = {row["nodes"] for row in result.rows}
    with_node = {nodes for nodes in lists if node in run("nodeset", "-e", nodes).split()}
    return [row for row in verdicts(result) if row[-1] not in with_node]


def steps_of(result: Result) -> set[tuple[str, str]]:
    return set(result.column("job_id", "step"))


class Clush(AuditTest):
    @classmethod
    def setUpClass(cls) -> None:
        cls.site = Fixture("22.05")
        for packed in cls.site.logs.glob("*/slurmd.log.gz"):
            packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
            packed.unlink()
        cls.fleet = Fleet(cls.site.logs, cls.site.tz)
        cls.local = cls.site.audit()

    def fetch(self, command: str, *args: str) -> Result:
        env = self.fleet.variables()
        return self.site.audit("--log-command", command, *args, logs=False, env=env)

    def assert_only_the_lost_node_is_unknown(self, result: Result) -> None:
        shutil.copytree(self.site.logs, self.tmp / "logs", ignore=lambda *_: [LOST])
        without_it = self.site.audit("--logs", self.tmp / "logs", logs=False)
        self.assertEqual(verdicts(result), verdicts(without_it))
        self.assertEqual(steps_off(LOST, result), steps_off(LOST, self.local))
        self.assertLessEqual(steps_of(result), steps_of(self.local))
        self.assertIn("incomplete", result.column("log_check"))

    def test_a_whole_fleet_gives_the_verdicts_of_local_files(self) -> None:
        result = self.fetch(CLUSH)
        self.assert_status(result, 1)
        self.assertEqual(verdicts(result), verdicts(self.local))

    def test_a_small_part_of_the_logs_is_moved(self) -> None:
        log_bytes = sum(path.stat().st_size for path in self.site.logs.glob("*/*"))
        before = self.fleet.bytes_received()
        self.assert_status(self.fetch(CLUSH), 1)
        moved = self.fleet.bytes_received() - before
        print(f"{moved} bytes crossed the network for {log_bytes} bytes of log")
        self.assertLess(moved, log_bytes / 4)

    def test_a_host_that_is_cut_off_changes_only_its_own_steps(self) -> None:
        with self.fleet.cut_off(LOST):
            result = self.fetch(CLUSH)
        self.assert_status(result, 1, LOST)
        self.assert_only_the_lost_node_is_unknown(result)

    def test_a_fan_out_that_admits_its_failure_gives_status_3(self) -> None:
        with self.fleet.cut_off(LOST):
            result = self.fetch(CLUSH.replace("clush", "clush --maxrc"))
        self.assert_status(result, 3)
        self.assert_only_the_lost_node_is_unknown(result)

    def test_a_host_that_hangs_is_given_up_by_clush(self) -> None:
        result = self.fetch(HANGING.replace("-u 120", "-u 15"))
        self.assert_status(result, 1, LOST)
        self.assert_only_the_lost_node_is_unknown(result)

    def test_a_fan_out_that_hangs_is_stopped_and_its_output_used(self) -> None:
        # What clush has not flushed by then is lost, which would leave other nodes incomplete too.
        result = self.fetch(f"PYTHONUNBUFFERED=1 {HANGING}", "--log-timeout", "15s")
        self.assert_status(result, 3)
        self.assert_only_the_lost_node_is_unknown(result)
