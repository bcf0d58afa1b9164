"""The cost of one run of a command."""

import os
import subprocess
import sys
import time

from harness import environment

DAY = 86400


def measure(command: list) -> tuple[float, float]:
    """Seconds and peak MiB of one run."""
    env, began = environment(), time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=env
    )
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{command[0]} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024
