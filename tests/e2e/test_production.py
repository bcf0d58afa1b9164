"""What a production site does every night, each beside the fault that looks like it."""

from __future__ import annotations

import itertools

from harness import CANCELLED, FAILED, HOUR, NODE_FAIL, START, TIMEOUT, stamp, tres
from production import (
    BASIC,
    CONF,
    END,
    FULL,
    GATHER,
    LOGGED,
    NO_REPORT,
    PLAIN,
    RESIZING,
    UNLOGGED,
    Production,
    ProductionTest,
    View,
    lose_node,
    names,
    production,
    task,
    usage,
    views,
)

PROLOG = CONF + "Prolog=/etc/slurm/prolog\nPrologFlags=Contain\n"
UNREPORTED = {"reported": 0, "state": CANCELLED, "exit_code": NO_REPORT}
KILLED = {"state": CANCELLED, "exit_code": 9}
DATABASE = views(columns=[""])


def unsampled(joules: int) -> dict[str, object]:
    """A step that ended before its first sample."""
    return {"reported": 0, "user_usec": 40_000, "consumed_energy": joules}


class LateStart(ProductionTest):
    def after_prolog(self, prolog_s: int, script_s: int, **batch: object) -> Production:
        site = production(PROLOG)
        site.warm_up(["a1"])
        job = site.job(100, ["a1"], end=START + prolog_s + script_s)
        job.step("extern", **usage([{3: 300 * script_s}])).step("batch", **batch)
        site.move("a1", "Launching batch job 100", START + prolog_s)
        return site

    def mpirun(self, name: str, after_s: int, seconds: int, **step: object) -> Production:
        site, nodes = production(), names(3, "mpi")
        site.warm_up(nodes)
        job = site.job(100, nodes, end=START + after_s + seconds).step("batch")
        job.step(0, nodes[1:], step_name=name, **step)
        for node in nodes[1:]:
            site.move(node, "StepId=100.0", START + after_s)
        return site

    def test_a_short_script_after_a_prolog_is_healthy(self) -> None:
        for prolog_s in (45, 70, 290):
            with self.subTest(prolog_s):
                self.expect(self.after_prolog(prolog_s, 3, **unsampled(900)))

    def test_the_log_excuses_a_prolog_of_any_length(self) -> None:
        self.expect(self.after_prolog(900, 3, **unsampled(900)), among=LOGGED)

    def test_without_logs_a_very_long_prolog_is_no_error(self) -> None:
        self.expect_no_error(self.after_prolog(400, 3, **unsampled(900)), among=UNLOGGED)

    def test_a_long_script_after_a_prolog_must_have_memory(self) -> None:
        site = self.after_prolog(70, 900, rss=0)
        self.expect(site, "100.batch error zero_rss / gatherer_fault a1")

    def test_a_short_mpirun_late_in_its_job_is_healthy(self) -> None:
        for name in ("orted", "prted", "hydra_pmi_proxy", "hydra_bstrap_proxy"):
            with self.subTest(name):
                self.expect(self.mpirun(name, 2 * HOUR, 5, **unsampled(3000)))

    def test_a_listing_may_cut_or_lack_the_name_of_mpirun(self) -> None:
        with self.subTest("cut, as by sacct's default width"):
            site = self.mpirun("hydra_pmi+", 2 * HOUR, 5, **unsampled(3000))
            self.expect(site, among=views([PLAIN]))
        with self.subTest("not listed"):
            site = self.mpirun("orted", 2 * HOUR, 5, **unsampled(3000))
            self.expect_no_error(site, among=views([PLAIN.replace("JobName,", "")]))

    def test_the_watts_of_mpirun_are_those_of_its_real_run(self) -> None:
        self.expect(self.mpirun("prted", 5 * HOUR, 100, **usage([task(100)] * 2)))
        site = self.mpirun("prted", 5 * HOUR, 900, **usage([task(900, watts=1)] * 2))
        self.expect(site, "100.0 * low_energy / energy_sensor*")

    def test_a_long_mpirun_must_have_memory(self) -> None:
        site = self.mpirun("orted", HOUR, 900, **usage([task(900, rss=0)] * 2))
        self.expect(site, "100.0 error zero_rss / gatherer_fault*")

    def test_late_launches_do_not_pass_for_another_zone(self) -> None:
        for delay in (900, HOUR, 2 * HOUR):
            site, nodes = production(), names(2)
            for number in range(6):
                start = START + number * 3 * HOUR
                job = site.job(100 + number, nodes, start=start, end=start + delay + 300)
                job.step("batch").step(0, nodes[1:], step_name="orted", **usage([task(300)]))
                site.move(nodes[1], f"StepId={job.id}.0", start + delay)
            job = site.job(200, nodes, start=START + 20 * HOUR).step("batch")
            lose_node(job, [task(600)] * 2, 1)
            with self.subTest(delay):
                self.expect(site, "200.0 error * / stepd_died cn0002", among=LOGGED)


class EndedInProlog(ProductionTest):
    def ended(self, seconds: int, state: int, line: str) -> Production:
        site = production(PROLOG)
        site.warm_up(["a1", "a2"])
        job = site.job(100, ["a1", "a2"], end=START + seconds, state=state)
        job.step("extern", silent=job.nodes, **UNREPORTED)
        job.step("batch", silent=job.nodes, **UNREPORTED)
        if line:
            site.drop("a1", "Launching batch job 100")
            site.log("a1", START + seconds, line)
        return site

    def test_cancelled(self) -> None:
        lines = ("Job 100 already killed", "JobId=100 SLUID=sEKNKTV3WPV500 already killed")
        for seconds, line in zip((23, 280), lines):
            with self.subTest(seconds):
                self.expect(self.ended(seconds, CANCELLED, f"{line}, do not launch batch job"))

    def test_failed(self) -> None:
        for state in (CANCELLED, FAILED):
            site = self.ended(90, state, "error: [job 100] prolog failed status=1:0")
            with self.subTest(state):
                self.expect(site, among=LOGGED)
                self.expect_no_error(site, among=UNLOGGED)

    def test_cancelled_in_a_prolog_that_hangs(self) -> None:
        site = self.ended(1200, CANCELLED, "Job 100 already killed, do not launch batch job")
        self.expect(site, among=LOGGED)
        self.expect_no_error(site, among=UNLOGGED)

    def test_a_script_that_was_launched_has_lost_its_usage(self) -> None:
        site = production(PROLOG)
        site.warm_up(["a1"])
        job = site.job(100, ["a1"], end=START + 200, state=CANCELLED)
        job.step("batch", silent=["a1"], **UNREPORTED)
        self.expect(site, "100.batch error * / stepd_died a1", among=LOGGED)

    def test_a_script_that_started_a_step_was_past_its_prolog(self) -> None:
        site = production(PROLOG)
        site.warm_up(["a1"])
        job = site.job(100, ["a1"], end=START + 280, state=CANCELLED)
        job.step("batch", silent=["a1"], **UNREPORTED)
        job.step(0, start=START + 5, silent=["a1"], **UNREPORTED)
        self.expect(site, "100.batch *", "100.0 *")


class Energy(ProductionTest):
    def busy(self, nodes: list[str], watts: int) -> Production:
        site = production()
        for number, (hour, node) in enumerate(itertools.product((0, 1, 8), nodes), 1):
            site.job(number, [node], start=START + hour * HOUR).step("batch", energy=600 * watts)
        return site

    def test_an_idle_allocation_is_healthy(self) -> None:
        for width, busy, idle in ((1, 700, 90), (16, 700, 90), (2, 3000, 220), (3, 14, 6)):
            site = self.busy(names(width), busy)
            job = site.job(100, names(width), start=START + 3 * HOUR)
            job.step(0, **usage([task(600, busy=0.001, watts=idle)] * width))
            with self.subTest(width=width, idle=idle):
                self.expect(site)

    def test_less_than_rest_is_a_broken_sensor(self) -> None:
        for watts in (1, 20):
            site = self.busy(["a1"], 700)
            site.job(100, ["a1"], start=START + 3 * HOUR).step("batch", energy=600 * watts)
            with self.subTest(watts):
                self.expect(site, "100.batch * low_energy / energy_sensor a1")

    def test_a_sensor_that_was_out_spoils_a_step_of_any_width(self) -> None:
        for width, rank, name in ((2, 0, "solver"), (24, 17, "solver"), (4, 2, "hydra_pmi_proxy")):
            nodes = names(width)
            site = self.busy(nodes, 700)
            for number, hour in ((100, 2), (102, 4)):
                site.job(number, [nodes[rank]], start=START + hour * HOUR).step("batch", energy=0)
            tasks = [task(600, watts=700 * (place != rank)) for place in range(width)]
            job = site.job(101, nodes, start=START + 3 * HOUR)
            job.step(0, start=job.start + 5 * (name == "solver"), step_name=name, **usage(tasks))
            blamed = f"/ energy_sensor {nodes[rank]}"
            zero, low = f"error zero_energy {blamed}", f"* low_energy {blamed}"
            with self.subTest(name, width=width):
                self.expect(site, f"100.batch {zero}", f"101.0 {low}", f"102.batch {zero}")

    def test_a_sensor_that_read_too_much_does_not_make_an_idle_step_low(self) -> None:
        site = self.busy(names(2), 700)
        site.job(100, ["cn0001"], start=START + 2 * HOUR).step("batch", energy=1 << 40)
        job = site.job(101, names(2), start=START + 5 * HOUR)
        job.step(0, start=job.start + 5, **usage([task(595, busy=0.001, watts=170)] * 2))
        self.expect(site, "100.batch error impossible_value / energy_sensor cn0001")

    def metered_by_gpu(self, *watts: int) -> Production:
        """A job for each of the watts, with a GPU step; then jobs that no meter sees."""
        site = production(GATHER + "AcctGatherEnergyType=acct_gather_energy/gpu\n")
        site.track_gpus(1003, 1001, 1002)
        gpu = {"tres_alloc": tres({1: 1, 4: 1, 1003: 1})}
        for number, drawn in enumerate(watts):
            job = site.job(100 + number, ["g1"], start=START + number * HOUR, **gpu)
            job.step("extern", energy=0, **gpu).step("batch", energy=0, **gpu)
            used = usage([task(590, watts=drawn, more={1001: 1 << 30, 1002: 80})])
            job.step(0, start=job.start + 10, submit_line="srun train", **gpu, **used)
        site.job(200, ["g1"], start=START + 10 * HOUR, **gpu).step("batch", energy=0, **gpu)
        job = site.job(201, ["g1"], start=START + 11 * HOUR).step("batch", energy=0)
        job.step(0, start=job.start + 10, energy=0, submit_line="srun tar")
        return site

    def test_the_gpu_plugin_meters_only_a_steps_own_gpus(self) -> None:
        self.expect(self.metered_by_gpu(1500, 1400, 1600, 18), among=views(["", FULL, PLAIN]))

    def test_a_step_with_its_own_gpus_must_have_energy(self) -> None:
        site = self.metered_by_gpu(1500, 0, 1600)
        self.expect(site, "101.0 error zero_energy / energy_sensor g1")

    def test_a_job_without_gpus_does_not_show_the_gpu_plugin(self) -> None:
        site = production()
        job = site.job(100, ["a1"]).step("batch", energy=0)
        job.step(0, start=START + 10, end=START + 200)
        site.job(101, ["a1"], start=END).step("batch", energy=0)
        zero = "* zero_energy / energy_sensor a1"
        self.expect(site, f"100.batch {zero}", f"101.batch {zero}")


class EarlyRanks(ProductionTest):
    PLACES = ((2, 1), (4, 0), (11, 10), (40, 7))

    def early(self, width: int, rank: int, job_goes_on: int = 0, after_s: int = 20) -> Production:
        site, nodes = production(), names(width)
        site.warm_up(nodes[:1])
        tasks = [{3: 300 * after_s} if place == rank else task(HOUR) for place in range(width)]
        job = site.job(100, nodes, end=END + job_goes_on).step("batch")
        job.step(0, end=END, **usage(tasks))
        site.move(nodes[rank], "[100.0] done", START + after_s)
        return site

    def test_with_whole_logs(self) -> None:
        for width, rank in self.PLACES:
            with self.subTest(width):
                site = self.early(width, rank)
                self.expect(site, among=LOGGED)
                self.expect_no_error(site, among=UNLOGGED)

    def test_another_node_is_terse_or_has_a_gap(self) -> None:
        for (width, rank), lost in itertools.product(self.PLACES[1:], ("", "[100.0] done")):
            site = self.early(width, rank)
            site.drop("cn0003", lost)
            with self.subTest(width=width, lost=lost or "every line"):
                self.expect(site, among=LOGGED)

    def test_an_end_that_is_an_hour_early_is_not_a_change_of_clocks(self) -> None:
        site = self.early(4, 1, after_s=2)
        site.drop("cn0003", "")
        self.expect(site, among=LOGGED)

    def test_a_step_that_closed_while_its_job_went_on_had_every_report(self) -> None:
        site = self.early(4, 2, job_goes_on=600)
        with self.subTest("no logs"):
            self.expect(site, among=UNLOGGED)
        site.drop("cn0003", "")
        with self.subTest("the early node is terse"):
            self.expect(site, among=LOGGED)

    def test_a_lost_line_is_no_proof_against_cpu_time_or_energy(self) -> None:
        uneven = {
            "memory": lambda place: task(HOUR, rss=(place + 1) << 28),
            "memory and CPU": lambda place: task(HOUR, rss=(place + 1) << 28, busy=1 / (place + 1)),
        }
        for (width, rank), (what, make) in itertools.product(self.PLACES, uneven.items()):
            site, nodes = production(), names(width)
            site.warm_up(nodes)
            tasks = [make(place) for place in range(width)]
            site.job(100, nodes, end=END).step("batch").step(0, **usage(tasks))
            site.drop(nodes[rank], "[100.0] done")
            with self.subTest(width=width, uneven=what):
                self.expect(site, among=LOGGED)
                self.expect_no_error(site, among=views([PLAIN]))

    def test_an_early_rank_does_not_excuse_a_lost_node(self) -> None:
        for late in (0, 70):
            site, nodes = production(), names(6)
            site.warm_up(nodes)
            lose_node(site.job(100, nodes, end=END), [{3: 600}, *[task(HOUR)] * 5], 4, late)
            site.move(nodes[0], "[100.0] done", START + 2)
            with self.subTest(late):
                self.expect(site, "100.0 * / stepd_died cn0005", among=LOGGED)


class SlowToDie(ProductionTest):
    def late(self, name: int | str, late_s: int, conf: str = CONF, width: int = 1) -> Production:
        site = production(conf)
        site.job(100, names(width), end=END, state=TIMEOUT).step(name, end=END + late_s, **KILLED)
        return site

    def test_the_last_second_is_expected_and_the_next_is_not(self) -> None:
        stated = CONF + "KillWait=120\nUnkillableStepTimeout=180\n"
        limits = ((CONF, 90, views()), (stated, 300, views(conf=[True])))
        for name, (conf, limit, among) in itertools.product((0, "batch", "interactive"), limits):
            with self.subTest(name=name, limit=limit):
                self.expect(self.late(name, limit, conf), among=among)
                site = self.late(name, limit + 1, conf)
                self.expect(site, f"100.{name} * ends_after_job / *", among=among)

    def test_a_fault_in_the_log_ends_the_excuse(self) -> None:
        for name, banner in ((0, "STEP 100.0"), ("interactive", "INTERACTIVE STEP FOR 100")):
            site = self.late(name, 88)
            why = f"STEPD TERMINATED ON cn0001 AT {stamp(END + 87)[:-4]} DUE TO JOB NOT ENDING"
            site.log("cn0001", END + 87, f"[100.{name}] error: *** {banner} {why} WITH SIGNALS ***")
            with self.subTest(name):
                self.expect(site, f"100.{name} * / unkillable_step cn0001", among=LOGGED)

    def test_a_step_of_two_nodes_has_no_such_excuse(self) -> None:
        self.expect(self.late(0, 88, width=2), "100.0 * ends_after_job / *")


class KilledInOutput(ProductionTest):
    TASK = "srun: error: a1: task 0: Killed\n"

    def with_output(self, text: str, **job: object) -> Production:
        site = production()
        site.job(100, ["a1"], **job).step("batch", **job).step(0, start=START + 5, **KILLED)
        (site.logs / "slurm-100.out").write_text(text)
        return site

    def test_a_job_that_succeeded_was_not_out_of_memory(self) -> None:
        for text in (self.TASK, "Killed\n", "job.sh: line 9: 4242 Killed      ./monitor\n"):
            with self.subTest(text):
                self.expect(self.with_output(text), among=LOGGED)

    def test_srun_sent_the_signal(self) -> None:
        for text in (
            "srun: First task exited 30s ago\nsrun: Terminating StepId=100.0\n",
            "srun: forcing job termination\n",
            "slurmstepd: error: *** STEP 100.0 ON a1 CANCELLED AT 2023-11-14T12:10:00 ***\n",
            "[2023-11-14T12:10:00.001] error: *** STEP 100.0 ON a1 CANCELLED AT "
            "2023-11-14T12:10:00 DUE TO TASK FAILURE ***\n",
        ):
            site = self.with_output(text + self.TASK, state=FAILED, exit_code=137 << 8)
            with self.subTest(text):
                self.expect(site, among=LOGGED)

    def test_an_unexplained_kill_in_a_failed_job_is_a_warning(self) -> None:
        site = self.with_output(self.TASK, state=FAILED, exit_code=137 << 8)
        self.expect(site, "100.0 warning unrecorded_oom / oom_kill a1", among=LOGGED)


class Width(ProductionTest):
    def test_a_lost_node_is_named(self) -> None:
        for width, rank, late in ((2, 0, 70), (10, 9, 0), (11, 0, 0), (11, 5, 70), (150, 99, 0)):
            site, nodes = production(), names(width, "r2-c")
            lose_node(site.job(100, nodes, end=END), [task(HOUR)] * width, rank, late)
            with self.subTest(width=width, rank=rank):
                named = f"100.0 error *partial_usage / stepd_died {nodes[rank]}"
                self.expect(site, named, among=views(["", FULL, PLAIN], logs=[True]))
                self.expect(site, "100.0 warning *partial_usage / unknown", among=UNLOGGED)

    def test_without_logs_one_node_of_a_thousand_still_shows(self) -> None:
        site = production()
        lose_node(site.job(100, names(1200), end=END), [task(HOUR)] * 1200, 7, late=0)
        site.changed_logs.clear()
        self.expect(site, "100.0 warning partial_usage / unknown", among=UNLOGGED)


class NewSpellings(ProductionTest):
    def to_syslog(self, site: Production, tail: int) -> None:
        """slurmstepd's tag is its process title, less the first `tail` characters."""
        lines = []
        for node, logged in site.lines.items():
            for when, text in logged:
                title = f"slurmstepd: {text.partition(']')[0]}]"
                tag = title[tail:] if text.startswith("[") else "slurmd"
                text = text.replace("done with job", "done with step")
                lines.append((when, f"{stamp(when)}+00:00 {node} {tag}[554]: {text}\n"))
        site.changed_logs.clear()
        (site.logs / "messages").write_text("".join(line for _, line in sorted(lines)))

    def test_every_tail_of_a_garbled_tag(self) -> None:
        for tail in range(len("slurmstepd: [4100.batch]") + 1):
            site, nodes = production(), names(3)
            site.job(4100, nodes).step("extern").step("batch").step(0, rss=0)
            lose_node(site.job(4101, nodes, start=END).step("batch"), [task(600)] * 3, tail % 3)
            self.to_syslog(site, tail)
            with self.subTest(tail):
                self.assertEqual(
                    site.look(View()).column("job_id", "cause", "log_check", "suspect_nodes"),
                    [
                        ("4100", "gatherer_fault", "clean", ""),
                        ("4101", "stepd_died", "confirmed", nodes[tail % 3]),
                    ],
                )

    def kernel_kill(self, site: Production, key: int, step: str) -> None:
        digits = ("0123456789ABCDEFGHJKMNPQRSTVWXYZ"[key >> bit & 31] for bit in range(60, -1, -5))
        job = f"/system.slice/slurmstepd.scope/s{''.join(digits)}"
        said = (
            f"oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),oom_memcg={job},"
            f"task_memcg={job}/step_{step}/user/task_0,task=solver,pid=77,uid=21001",
            "Memory cgroup out of memory: Killed process 77 (solver) anon-rss:4000000kB",
        )
        lines = (f"{stamp(START + 599)}+00:00 a1 kernel: {text}\n" for text in said)
        (site.logs / "kern.log").write_text("".join(lines))

    def keyed(self, site: Production, number: int, key: int, **columns: object):
        job = site.job(number, ["a1"], job_db_inx=key, **{"sluid": key, **columns})
        job.index = key
        return job

    def test_a_cgroup_that_is_named_for_the_sluid(self) -> None:
        for key, step in ((0x0123456789ABCC00, 0), (0xFEDCBA9876543000, "batch")):
            site = production()
            self.keyed(site, 100, key, state=FAILED).step(step, **KILLED)
            self.keyed(site, 101, key + 1).step(step)
            self.kernel_kill(site, key, str(step))
            with self.subTest(step):
                self.expect(site, f"100.{step} warning unrecorded_oom / oom_kill a1", among=LOGGED)

    def test_a_neighbour_that_its_user_killed_is_not_out_of_memory(self) -> None:
        site, key = production(), 0x0123456789ABCC00
        self.keyed(site, 100, key, state=FAILED).step(0, **KILLED)
        self.keyed(site, 101, key + 1, state=FAILED).step(0, **KILLED)
        self.kernel_kill(site, key, "0")
        self.expect(site, "100.0 warning unrecorded_oom / oom_kill a1", among=[View()])


class Stepmgr(ProductionTest):
    def open_step(self, conf: str = CONF, silent=(), dead_stepmgr=False, **job) -> Production:
        site, nodes = production(conf), names(4)
        site.warm_up(nodes)
        job = site.job(100, nodes, end=END, **job).step("batch")
        metered = [None if dead_stepmgr else {3: 300 * HOUR}, *[{3: 300 * HOUR}] * 3]
        job.step("extern", silent=nodes[:dead_stepmgr], **usage(metered))
        job.step(0, end=0, silent=silent)
        for node in set(nodes) - set(silent):
            site.log(node, END, "[100.0] done with step")
        return site

    def test_an_open_step_is_blamed_on_the_silent_node(self) -> None:
        for node in ("cn0001", "cn0004"):
            site = self.open_step(CONF + "SlurmctldParameters=enable_stepmgr\n", [node])
            with self.subTest(node):
                self.expect(site, f"100.0 error *never_ended* / stepd_died {node}", among=LOGGED)
                self.expect(site, "100.0 error *never_ended* / unknown", among=UNLOGGED)

    def test_slurmdbd_is_to_blame_only_without_a_stepmgr(self) -> None:
        blamed = "100.0 error *never_ended* / slow_completion cn0001"
        self.expect(self.open_step(), "100.0 error *never_ended* / record_lost", among=LOGGED)
        site = self.open_step(CONF + "SlurmctldParameters=idle_on_node_suspend,enable_stepmgr\n")
        self.expect(site, blamed, among=views(logs=[True], conf=[True]))
        self.expect(self.open_step(submit_line="sbatch --stepmgr job.sh"), blamed, among=LOGGED)
        site = self.open_step()
        site.drop("cn0001", "[100.extern]")
        site.log("cn0001", END + 1, "[100.extern stepmgr] done with step")
        self.expect(site, blamed, among=LOGGED)

    def test_a_dead_stepmgr_is_named(self) -> None:
        site = self.open_step(dead_stepmgr=True, submit_line="sbatch --stepmgr job.sh")
        blamed = "/ stepd_died cn0001"
        self.expect(site, f"100.extern * {blamed}", f"100.0 error * {blamed}", among=LOGGED)

    def test_a_cold_start_is_seen_though_the_stepmgr_closes_its_step(self) -> None:
        wiped = {"reported": 0, "state": CANCELLED}
        site = production()
        site.warm_up(["a1"])
        job = site.job(100, ["a1"], end=END, state=CANCELLED)
        job.step("batch", **wiped).step("extern", **wiped).step(0, end=END + 5, **KILLED)
        self.expect(site, *["100.* error *bad_times* / *"] * 3, among=DATABASE)
        site = production()
        job = site.job(100, ["a1"], end=END, state=CANCELLED)
        job.step("batch", **KILLED).step("extern").step(0, end=END + 5, **KILLED)
        self.expect(site)


class LostReports(ProductionTest):
    def test_a_killed_extern_step_takes_the_jobs_energy(self) -> None:
        for (width, rank), was_lost in itertools.product(((2, 0), (12, 11)), (False, True)):
            site, nodes = production(), names(width)
            site.warm_up(nodes)
            metered = [
                None if was_lost and place == rank else {3: 300 * HOUR} for place in range(width)
            ]
            job = site.job(100, nodes, end=END).step("batch").step(0, start=START + 1)
            job.step("extern", silent=[nodes[rank]], **usage(metered))
            wanted = [f"100.extern error partial_usage / stepd_died {nodes[rank]}"] * was_lost
            with self.subTest(width=width, was_lost=was_lost):
                self.expect(site, *wanted, among=LOGGED)

    def test_done_with_does_not_prove_that_the_report_arrived(self) -> None:
        for rank in (0, 3):
            site, nodes = production(), names(5)
            lose_node(site.job(100, nodes, end=END), [task(HOUR)] * 5, rank, late=0)
            site.log(nodes[rank], END + 400, "[100.0] done with step")
            with self.subTest(rank):
                wanted = f"100.0 error partial_usage / slow_completion {nodes[rank]}"
                self.expect(site, wanted, among=LOGGED)

    def thread_failure(self, *lines: str) -> Production:
        site, nodes = production(), names(3)
        lose_node(site.job(100, nodes, end=END), [task(HOUR)] * 3, 1)
        for line in lines:
            site.log(nodes[1], END - 1, line)
        return site

    def assert_slurm_is_advised(self, site: Production) -> None:
        self.expect(site, "100.0 error * / thread_limit cn0002", among=LOGGED)
        self.assertNotIn("OMP_NUM_THREADS", site.look(View()).stdout)

    def test_slurmstepd_could_make_no_thread(self) -> None:
        for line in (
            "fatal: _msg_socket_accept: pthread_create error Resource temporarily unavailable",
            "fatal: acct_gather_profile_startpoll: threadpool_create() failed: No more processes",
            "error: pthread_create: Resource temporarily unavailable",
        ):
            with self.subTest(line):
                self.assert_slurm_is_advised(self.thread_failure(f"[100.0] {line}"))

    def refuse_fork(self, site: Production, node: str, leaf: str) -> None:
        path = f"/system.slice/slurmstepd.scope/job_100/step_0/{leaf}"
        line = f"{node} kernel: cgroup: fork rejected by pids controller in {path}"
        (site.logs / "kern.log").write_text(f"{stamp(END - 1)}+00:00 {line}\n")

    def test_the_kernel_also_logs_the_refusal_to_slurmstepd(self) -> None:
        site = self.thread_failure("[100.0] fatal: _run: pthread_create error Try again")
        self.refuse_fork(site, "cn0002", "slurm")
        self.assert_slurm_is_advised(site)

    def test_the_user_is_advised_when_the_program_could_make_none(self) -> None:
        site = production()
        site.job(100, ["a1"], end=END, state=FAILED).step(0, state=FAILED, exit_code=1 << 8)
        self.refuse_fork(site, "a1", "user/task_0")
        self.expect(site, "100.0 warning * / thread_limit a1", among=LOGGED)
        self.assertIn("OMP_NUM_THREADS", site.look(View()).stdout)


class FailedNode(ProductionTest):
    DOWN, DRAINED, NOT_RESPONDING = 1, 514, 2049

    def lost(self, rank: int, state: int = NODE_FAIL, **job: object) -> Production:
        site, nodes = production(), names(5)
        site.warm_up(nodes)
        job = site.job(100, nodes, end=END, state=state, **job)
        job.step(0, silent=[nodes[rank]], **(UNREPORTED if state == NODE_FAIL else {"end": 0}))
        return site

    def event(self, site: Production, node: str, when: int, state: int) -> None:
        site.insert("lab_event_table", node_name=node, time_start=when, state=state)

    def test_the_row_or_the_event_table_names_it(self) -> None:
        for (rank, node), state in itertools.product(
            ((0, "cn0001"), (3, "cn0004")), (NODE_FAIL, RESIZING)
        ):
            wanted = f"100.0 error * / node_failure {node}"
            with self.subTest(node=node, state=state):
                self.expect(self.lost(rank, state, failed_node=node), wanted, among=DATABASE)
                site = self.lost(rank, state)
                self.event(site, node, END - 1, self.NOT_RESPONDING)
                self.event(site, "cn0002", END, self.DRAINED)
                self.event(site, "cn0003", END + HOUR, self.DOWN)
                self.event(site, "cn0099", END, self.DOWN)
                self.expect(site, wanted, among=DATABASE)

    def test_a_listing_names_it(self) -> None:
        among = views([f"{PLAIN},FailedNode"], logs=[False])
        site = self.lost(3, failed_node="cn0004")
        self.expect(site, "100.0 error * / node_failure cn0004", among=among)

    def test_slurmctld_names_the_node_lost_under_no_kill(self) -> None:
        for line in (
            "error: Removing failed node cn0004 from JobId=100",
            "error: Nodes cn0004 not responding, setting DOWN",
        ):
            site = self.lost(3, RESIZING, submit_line="sbatch --no-kill job.sh")
            (site.logs / "slurmctld.log").write_text(f"[{stamp(END)}] {line}\n")
            with self.subTest(line):
                self.expect(site, "100.0 error * / node_failure cn0004", among=LOGGED)

    def test_a_resize_at_will_is_harmless(self) -> None:
        site = self.lost(3, RESIZING)
        self.event(site, "cn0099", END, self.DOWN)
        self.expect(site)


class Figures(ProductionTest):
    def test_milliseconds_of_cpu_for_hours_of_work(self) -> None:
        among = views(["", FULL, PLAIN])
        for busy, wanted in ((0.9, ["100.batch * zero_cpu / gatherer_fault a1"]), (0, [])):
            site = production()
            used = {**usage([task(5 * HOUR, busy=busy)]), "user_sec": 0, "user_usec": 12_000}
            site.job(100, ["a1"], end=START + 5 * HOUR).step("batch", **used)
            with self.subTest(busy):
                self.expect(site, *wanted, among=among)

    def test_dozens_of_times_the_cpu_time_of_the_allocation(self) -> None:
        for cpus, times in itertools.product((1, 16), (4, 24, 60)):
            site, share = production(), {"tres_alloc": tres({1: cpus, 4: 1})}
            used = usage([task(HOUR, busy=cpus * times)])
            site.job(100, ["a1"], end=END, **share).step("batch", **share, **used)
            wanted = ["100.batch * impossible_value / gatherer_fault a1"] * (times > 4)
            with self.subTest(cpus=cpus, times=times):
                self.expect(site, *wanted, among=views(["", PLAIN], logs=[False]))

    def test_a_few_joules_for_hundreds_of_nodes(self) -> None:
        columns = ("", PLAIN, "JobID,Elapsed,NNodes,ConsumedEnergyRaw")
        for joules in (7, 400, 400 * 150 * HOUR):
            site = production()
            site.job(100, names(400), end=END).step(0, energy=None, consumed_energy=joules)
            site.changed_logs.clear()
            wanted = ["100.0 warning low_energy / energy_sensor"] * (joules <= 400)
            with self.subTest(joules):
                self.expect(site, *wanted, among=views(columns, logs=[False]))

    def test_node_fail_with_a_blank_exit_code_needs_no_usage_column(self) -> None:
        among = views(["JobID,State,ExitCode,Elapsed"], logs=[False])
        for step, wanted in ((UNREPORTED, ["100.batch error * / node_failure*"]), (KILLED, [])):
            site = production()
            site.job(100, ["a1"], end=END, state=NODE_FAIL).step("batch", **step)
            with self.subTest(step):
                self.expect(site, *wanted, among=views([BASIC], logs=[False]))
                self.expect(site, *wanted, among=among, status=3)

    def test_nor_does_it_need_a_time(self) -> None:
        site = production()
        site.job(100, ["a1"], end=END, state=NODE_FAIL).step("batch", **UNREPORTED)
        among = views(["JobID,JobName,AllocCPUS,State,ExitCode"], logs=[False])
        self.expect(site, "100.batch * / node_failure*", among=among, status=3)


class Gpus(ProductionTest):
    IDS = ((1001, 1002, 1003), (1017, 1009, 1004))
    LISTED = ("", FULL, *(f"{PLAIN},AllocTRES,TRESUsageIn{way}" for way in ("Max", "Ave", "Tot")))
    BUSY, IDLE = (30 << 30, 95), (0, 0)

    def on_gpus(self, *readings: tuple[int, int], ids=IDS[0], gpus: int = 1) -> Production:
        """A step with a task for each reading of GPU memory and load."""
        site, nodes = production(), names(len(readings), "gpu")
        site.track_gpus(*ids)
        share = {"tres_alloc": tres({1: len(nodes), 4: len(nodes), ids[0]: gpus * len(nodes)})}
        job = site.job(100, nodes, end=END, **share)
        job.step("batch", **usage([task(HOUR, more=dict.fromkeys(ids[1:], 0))]))
        tasks = [task(HOUR, more=dict(zip(ids[1:], reading))) for reading in readings]
        job.step(0, start=START + 5, **share, **usage(tasks))
        return site

    def test_a_gpu_that_was_busy_or_never_used_is_healthy(self) -> None:
        for readings, gpus in (
            ([self.IDLE], 1),
            ([self.BUSY, self.IDLE], 1),
            ([(30 << 30, 0)], 1),
            ([(8 * 180 << 30, 800)], 8),
            ([self.BUSY] * 30, 1),
        ):
            with self.subTest(readings[:2]):
                self.expect(self.on_gpus(*readings, gpus=gpus), among=views(self.LISTED, [False]))

    def test_load_without_memory(self) -> None:
        for ids in self.IDS:
            wanted = "100.0 * zero_gpu / gatherer_fault gpu0001"
            with self.subTest(ids):
                self.expect(self.on_gpus((0, 90), ids=ids), wanted, among=views(self.LISTED))

    def test_a_gpu_that_could_not_be_read(self) -> None:
        for readings in ([self.IDLE], [self.IDLE, self.BUSY], [self.BUSY, self.BUSY, self.IDLE]):
            site = self.on_gpus(*readings, ids=self.IDS[1])
            node = names(3, "gpu")[readings.index(self.IDLE)]
            for step in ("batch", 0)[node != "gpu0001" :]:
                failure = "NVML: Failed to get Compute running procs(15): GPU is lost"
                site.log(node, START + 30, f"[100.{step}] error: {failure}")
            with self.subTest(readings):
                self.expect(site, f"100.0 error zero_gpu / gatherer_fault {node}", among=LOGGED)
                self.expect(site, among=UNLOGGED)

    def test_more_than_its_gpus_could_give(self) -> None:
        for ids, reading in itertools.product(self.IDS, ((1 << 62, 90), (1 << 30, 2**32 - 5))):
            wanted = "100.0 error impossible_value / gatherer_fault gpu0001"
            with self.subTest(ids=ids, reading=reading):
                site = self.on_gpus(reading, ids=ids)
                self.expect(site, wanted, among=views(self.LISTED, [False]))
