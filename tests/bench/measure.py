"""The cost of one run of a command."""

import subprocess
import sys
import time

from harness import environment, scratch

DAY = 86400


def measure(command: list) -> tuple[float, float]:
    """Seconds and peak MiB of one run. A child of Python would inherit Python's own peak."""
    env, peak = environment(), scratch() / "peak"
    timed = ["time", "--quiet", "--format=%M", f"--output={peak}", *command]
    began = time.perf_counter()
    done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=env)
    seconds = time.perf_counter() - began
    if done.returncode not in (0, 1):
        sys.exit(f"{command[0]} failed")
    return seconds, int(peak.read_text()) / 1024
