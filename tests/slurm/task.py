"""task.py SECONDS: stands in for a user's program by using some memory, disk and CPU."""

import sys
import tempfile
import time

memory = b"x" * 20_000_000
with tempfile.TemporaryFile(buffering=0) as file:
    for _ in range(int(sys.argv[1])):
        file.write(memory[:100_000])
        file.seek(0)
        file.read()
        sum(range(1_000_000))
        time.sleep(1)
