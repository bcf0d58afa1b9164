"""Hosts in network namespaces, on one bridge. Each runs sshd and sees only its own slurmd log."""

from __future__ import annotations

import json
import shlex
import subprocess
from contextlib import contextmanager
from pathlib import Path

from harness import environment, scratch, wait_for
from isolated import add_host, require_isolation, run
from server import find_program

NETWORK = "192.0.2"  # reserved for examples, and here only inside the namespaces


class Fleet:
    def __init__(self, logs: Path, tz: str) -> None:
        """One host for each folder in `logs`. Their daemons end with the namespace."""
        require_isolation()
        self.folder = scratch()
        self.nodes = sorted(path.name for path in logs.iterdir())
        self.write_configuration(tz)
        for folder in ("/run/sshd", "/var/log/slurm"):
            Path(folder).mkdir()
        run("ip", "link", "add", "fleet", "up", "type", "bridge")
        run("ip", "address", "add", f"{NETWORK}.1/24", "dev", "fleet")
        for number, node in enumerate(self.nodes, 11):
            self.connect(node, f"{NETWORK}.{number}")
            self.boot(node, logs / node)

    def write_configuration(self, tz: str) -> None:
        key = self.folder / "key"
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        remote = environment(tz)
        Path(remote["SLURM_CONF"]).write_text("SlurmdLogFile=/var/log/slurm/slurmd.log\n")
        variables = " ".join(f'"{name}={value}"' for name, value in remote.items())
        files = {
            "known_hosts": f"* {key.with_suffix('.pub').read_text()}",
            "ssh_config": f"IdentityFile {key}\nUserKnownHostsFile {self.folder}/known_hosts\n",
            "sshd_config": (
                f"HostKey {key}\nAuthorizedKeysFile {key}.pub\nStrictModes no\nSetEnv {variables}\n"
            ),
            "clush.conf": f"[Main]\nconnect_timeout=5\nssh_options=-F {self.folder}/ssh_config\n",
        }
        for name, text in files.items():
            (self.folder / name).write_text(text)

    def connect(self, node: str, address: str) -> None:
        add_host(address, node)
        run("ip", "netns", "add", node)
        run("ip", "link", "add", node, "type", "veth", "peer", "name", "eth0", "netns", node)
        run("ip", "link", "set", node, "master", "fleet", "up")
        run("ip", "-n", node, "address", "add", f"{address}/24", "dev", "eth0")
        run("ip", "-n", node, "link", "set", "eth0", "up")

    def boot(self, node: str, logs: Path) -> None:
        pid_file = self.folder / f"{node}.pid"
        sshd = [find_program("sshd"), "-f", f"{self.folder}/sshd_config", f"-oPidFile={pid_file}"]
        script = (
            f"echo {node} >/proc/sys/kernel/hostname"
            f" && mount --bind {shlex.quote(str(logs))} /var/log/slurm && {shlex.join(sshd)}"
        )
        enter = ["nsenter", f"--net=/run/netns/{node}", "unshare", "--mount", "--uts"]
        subprocess.run([*enter, "sh", "-c", script], check=True)
        wait_for(pid_file.exists, f"sshd on {node}")

    def variables(self) -> dict[str, str]:
        """What clush needs in its environment to reach these hosts."""
        return {"CLUSTERSHELL_CFGDIR": str(self.folder)}

    @contextmanager
    def cut_off(self, node: str):
        run("ip", "link", "set", node, "nomaster")
        try:
            yield
        finally:
            run("ip", "link", "set", node, "master", "fleet")
            run("ip", "neighbour", "flush", "dev", "fleet")

    def bytes_received(self) -> int:
        """From all hosts so far, with the overhead of ssh and TCP."""
        (bridge,) = json.loads(run("ip", "-json", "-statistics", "link", "show", "fleet"))
        return bridge["stats64"]["rx"]["bytes"]
