"""A made-up site with uneven tasks and GPUs, audited in each way that an administrator might."""

from __future__ import annotations

import fnmatch
import itertools
import time
from dataclasses import dataclass
from functools import cache

from harness import HOUR, START, STEP_IDS, AuditTest, Job, Result, Site, run_audit, tres

END = START + HOUR
NO_REPORT = -2  # the exit code of a step that slurmctld closed by itself
RESIZING = 1 << 13
GATHER = "JobAcctGatherType=jobacct_gather/cgroup\nJobAcctGatherFrequency=task=30,energy=30\n"
CONF = GATHER + "AcctGatherEnergyType=acct_gather_energy/ipmi\n"
STATES = ["PENDING", "RUNNING", "SUSPENDED", "COMPLETED", "CANCELLED", "FAILED", "TIMEOUT"]
STATES = {**dict(enumerate([*STATES, "NODE_FAIL"])), RESIZING: "RESIZING"}
FIXED_TRES = {1: "cpu", 2: "mem", 3: "energy", 4: "node", 6: "fs/disk"}
BASIC = "JobID,JobName,State,ExitCode,Start,End,NodeList,NNodes,NTasks,AllocCPUS,TotalCPU"
PLAIN = f"{BASIC},MaxRSS,AveRSS,AveCPU,MaxDiskRead,ConsumedEnergyRaw"
FULL = f"{PLAIN},SubmitLine,AllocTRES,TRESUsageInMax,TRESUsageInAve,TRESUsageInMin,TRESUsageInTot"


def names(count: int, prefix: str = "cn") -> list[str]:
    return [f"{prefix}{number:04d}" for number in range(1, count + 1)]


def task(seconds: int, rss=500_000_000, busy=0.9, watts=300, more=None) -> dict[int, int]:
    """What one task used, by the id of the TRES."""
    used = {1: int(seconds * busy * 1000), 2: rss, 3: int(seconds * watts), 6: 80_000_000}
    return {**used, **(more or {})}


def usage(tasks: list[dict | None]) -> dict[str, object]:
    """The columns of a step with one task a node. None is a task whose report never came."""
    came = [one for one in tasks if one is not None]
    figures = {key: [one[key] for one in came if key in one] for one in came for key in one}
    ways = {"min": min, "max": max, "tot": sum, "ave": lambda values: sum(values) // len(tasks)}
    columns = {
        f"tres_usage_in_{way}": tres({key: fold(values) for key, values in figures.items()})
        for way, fold in ways.items()
    }
    seconds, millis = divmod(sum(figures.get(1, [])), 1000)
    columns["tres_usage_out_max"] = ""
    joules = sum(figures.get(3, []))
    return {**columns, "user_sec": seconds, "user_usec": millis * 1000, "consumed_energy": joules}


def clock(millis: int, exact: bool = True) -> str:
    minutes, rest = divmod(millis, 60_000)
    if exact and 0 < millis < HOUR * 1000:
        return f"{minutes:02d}:{rest / 1000:06.3f}"
    days, minutes = divmod(minutes, 24 * 60)
    return f"{f'{days}-' if days else ''}{minutes // 60:02d}:{minutes % 60:02d}:{rest // 1000:02d}"


def parse_tres(text: str) -> dict[int, int]:
    return dict(map(int, pair.split("=")) for pair in text.split(",") if pair)


@dataclass(frozen=True)
class View:
    """One way to audit. `columns` are those of a listing; without them, the database is read."""

    columns: str = ""
    logs: bool = True
    conf: bool = True

    def __str__(self) -> str:
        source = {"": "database", FULL: "full listing", PLAIN: "plain listing"}
        extras = ["logs"] * self.logs + ["slurm.conf"] * self.conf
        return ", ".join([source.get(self.columns, self.columns), *extras])


def views(columns=("", FULL), logs=(True, False), conf=(True, False)) -> list[View]:
    return [View(*way) for way in itertools.product(columns, logs, conf)]


LOGGED, UNLOGGED = views(logs=[True]), views(logs=[False])


class Production(Site):
    """It has the columns of Slurm 26.05 that matter here, and can list itself as sacct does."""

    def __init__(self) -> None:
        super().__init__()
        self.sql("ALTER TABLE lab_job_table ADD failed_node TINYTEXT, ADD sluid BIGINT UNSIGNED")

    def reset(self, conf: str = CONF) -> Production:
        self.clear()
        self.slurm_conf.write_text(conf)
        self.tres_names = dict(FIXED_TRES)
        self.inserts.append("DELETE FROM tres_table;")
        return self

    def insert(self, table: str, **columns: object) -> None:
        """From 21.08 only mpirun's steps lack a command line."""
        if columns.get("step_name") == "solver":
            columns.setdefault("submit_line", "srun solver")
        super().insert(table, **columns)

    def warm_up(self, nodes: list[str], watts: int = 300) -> None:
        """One healthy job on each node, before all others."""
        for number, node in enumerate(nodes, 1):
            job = self.job(number, [node], start=START - 1800)
            job.step("extern", energy=600 * watts).step("batch", energy=600 * watts)

    def track_gpus(self, *ids: int) -> None:
        for number, name in zip(ids, ("gpu", "gpumem", "gpuutil")):
            self.insert("tres_table", id=number, type="gres", name=name)
            self.tres_names[number] = f"gres/{name}"

    def drop(self, node: str, text: str) -> None:
        """Loses the node's log lines that hold the text."""
        self.lines[node] = [line for line in self.lines[node] if text not in line[1]]

    def move(self, node: str, text: str, when: float) -> None:
        self.lines[node] = [(when if text in said else at, said) for at, said in self.lines[node]]

    def tres_text(self, stored: str, is_usage: bool = True) -> str:
        def show(name: str, value: int) -> str:
            if name == "cpu" and is_usage:
                return clock(value, exact=False)
            if name.endswith("mem") and value:
                return f"{value // 1024}K" if is_usage else f"{value}M"
            return str(value)

        pairs = sorted((self.tres_names[key], value) for key, value in parse_tres(stored).items())
        return ",".join(f"{name}={show(name, value)}" for name, value in pairs)

    def cells(self, job: dict, step: dict | None) -> dict[str, object]:
        row = step or job
        # sacct gives an open step its job's end and state.
        end, state = (row["time_end"], row["state"])
        if not end:
            end, state = job["time_end"], job["state"]
        code = row.get("exit_code", 0)
        cells = {
            "JobID": job["id_job"],
            "JobName": job["job_name"],
            "Account": job["account"],
            "Partition": row.get("partition", ""),
            "State": STATES[state],
            "ExitCode": "" if code == NO_REPORT else f"{code >> 8}:{code & 127}",
            "Start": time.strftime("%FT%T", time.gmtime(row["time_start"])),
            "End": time.strftime("%FT%T", time.gmtime(end)) if end else "Unknown",
            "Elapsed": time.strftime("%T", time.gmtime(end - row["time_start"])),
            "NodeList": row["nodelist"],
            "NNodes": row["nodes_alloc"],
            "AllocCPUS": parse_tres(row["tres_alloc"])[1],
            "AllocTRES": self.tres_text(row["tres_alloc"], is_usage=False),
            "SubmitLine": row.get("submit_line") or "",
            "FailedNode": row.get("failed_node") or "",
            "TotalCPU": clock(row.get("user_sec", 0) * 1000 + row.get("user_usec", 0) // 1000),
        }
        return {**cells, **self.step_cells(job, step)} if step else cells

    def step_cells(self, job: dict, step: dict) -> dict[str, object]:
        name = {number: name for name, number in STEP_IDS.items()}.get(step["id_step"])
        cells = {
            "JobID": f"{job['id_job']}.{name or step['id_step']}",
            "JobName": step["step_name"],
            "NTasks": step["task_cnt"],
            "ConsumedEnergyRaw": step["consumed_energy"],
        }
        for way in ("Max", "Ave", "Min", "Tot"):
            text = self.tres_text(step[f"tres_usage_in_{way.lower()}"])
            shown = dict(pair.split("=") for pair in text.split(",") if pair)
            cells[f"TRESUsageIn{way}"] = text
            for column, key in {"RSS": "mem", "CPU": "cpu", "DiskRead": "fs/disk"}.items():
                cells[way + column] = shown.get(key, "")
        return cells

    def listing(self, columns: str = FULL) -> list[str]:
        """The lines of `sacct -P -o COLUMNS`."""
        steps: dict[int, list[dict]] = {}
        for step in self.tables.get("lab_step_table", []):
            steps.setdefault(step["job_db_inx"], []).append(step)
        lines = [columns.replace(",", "|")]
        for job in self.tables["lab_job_table"]:
            for step in [None, *steps.get(job["job_db_inx"], [])]:
                cells = self.cells(job, step)
                lines.append("|".join(str(cells.get(name, "")) for name in columns.split(",")))
        return [f"{line}\n" for line in lines]

    def look(self, view: View, *args: object, feed: str | bytes = "") -> Result:
        """`feed` takes the place of the site's own listing."""
        self.save()
        source = ["--sacct", "-"] if view.columns else self.server.options(self.database)
        return run_audit(
            *args,
            *source,
            *self.window(),
            *["--slurm-conf", self.slurm_conf if view.conf else "/dev/null"],
            *(["--logs", self.logs] if view.logs else []),
            feed=feed or ("".join(self.listing(view.columns)) if view.columns else ""),
        )


@cache
def _the_site() -> Production:
    return Production()


def production(conf: str = CONF) -> Production:
    """The one site of this test run, emptied."""
    return _the_site().reset(conf)


def lose_node(job: Job, tasks: list[dict], rank: int, late: int = 70) -> None:
    """Adds step 0, of which one node neither reports nor logs its end."""
    came = [None if place == rank else one for place, one in enumerate(tasks)]
    job.step(0, end=job.end + late, silent=[job.nodes[rank]], **usage(came))


def reports(result: Result) -> list[str]:
    line = "{job_id}.{step} {severity} {findings} / {cause} {suspect_nodes}"
    return [line.format(**row).strip() for row in result.rows]


class ProductionTest(AuditTest):
    def expect(self, site: Production, *patterns: str, among=None, status=None) -> None:
        """In each view, the reports match `job.step severity findings / cause nodes` in order."""
        wrong = []
        for view in among or views():
            result = site.look(view)
            found = reports(result)
            fits = len(found) == len(patterns) and all(map(fnmatch.fnmatchcase, found, patterns))
            if not fits or result.status != (status or bool(patterns)):
                wrong.append(f"{view}: status {result.status}, {found}")
        if wrong:
            self.fail("\n".join([f"wanted {list(patterns)}", *wrong]))

    def expect_no_error(self, site: Production, among=None) -> None:
        for view in among or views():
            result = site.look(view)
            self.assertIn(result.status, (0, 1), result.stderr)
            self.assertEqual([row for row in reports(result) if " error " in row], [], str(view))
