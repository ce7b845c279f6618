"""Times a new Python process."""

import os
import subprocess
import sys
import tempfile
import time

WHICHONE = ["-m", "whichone"]

# A child's peak memory starts from its parent's, so a small process in between starts the real one.
_LAUNCHER = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[2:]).returncode
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_maxrss, file=open(sys.argv[1], "w"))
sys.exit(status)
"""


def measure(what: str, *arguments: object, typed: str = "", quiet: bool = False) -> float:
    """Run Python with these arguments, print what that took, and return the seconds."""
    with tempfile.NamedTemporaryFile("r") as report:
        command = [sys.executable, "-S", "-c", _LAUNCHER, report.name, sys.executable]
        start = time.perf_counter()
        done = subprocess.run(
            [*command, *map(str, arguments)], input=typed, text=True, capture_output=quiet
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{what} failed{os.linesep}{done.stderr or ''}")
        peak = int(report.read()) * (1 if sys.platform == "darwin" else 1024)
    print(f"{what}: {seconds:.2f} s, peak {peak / 1e6:,.0f} MB", flush=True)
    return seconds
