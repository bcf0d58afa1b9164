"""For tests that start daemons and change mounts: they may do so only under tests/isolate."""

import os
import re
import subprocess

from harness import ROOT


def require_isolation() -> None:
    if not os.environ.get("AUDIT_TESTS_ISOLATED"):
        raise RuntimeError("this suite must run under tests/isolate; use its make target")


def run(*command: object, **options: object) -> str:
    """Returns the command's output, and fails with its errors."""
    arguments = list(map(str, command))
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=180, **options)
    if done.returncode:
        raise RuntimeError(f"{' '.join(arguments)}: {done.stderr}")
    return done.stdout


def add_host(address: str, name: str) -> None:
    with open("/etc/hosts", "a") as hosts:
        hosts.write(f"{address} {name}\n")


def documented_command(program: str) -> str:
    """The manual's --log-command for this fan-out."""
    manual = (ROOT / "docs/logs.md").read_text()
    return re.search(rf"--log-command '({program} [^']*)'", manual).group(1)
