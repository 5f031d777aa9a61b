"""What `monitor` costs."""

import subprocess
import sys
from pathlib import Path

from measuring import RUNNER, outcome, run, table

TARGET = """
import sys, threading
for _ in range(int(sys.argv[1]) - 1):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
print(flush=True)
sys.stdin.read()
"""


def row(threads: int, seconds: int) -> list[str]:
    with subprocess.Popen([sys.executable, "-c", TARGET, str(threads)], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as target:
        assert target.stdout
        target.stdout.readline()
        done = run(RUNNER, "monitor", "-p", target.pid, "--duration", seconds, "--json")
    share = done.cpu_seconds / done.seconds
    return [f"{threads:,}", f"{share:.2%}", f"under 0.5%: {outcome(share < 0.005)}"]


def measure(_scratch: Path, full: bool) -> str:
    seconds = 15 if full else 1
    rows = [row(threads, seconds) for threads in (1, 100, 1000)]
    return f"""
# The cost of monitor

A reading a second for {seconds} s, as JSON, with start-up included.

{table(["Threads in the target", "Share of a core", "Target"], rows)}
"""
