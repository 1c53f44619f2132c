"""Times a waiting sweep from the exit of a stand-in for the desktop app."""

import os
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import harness


@dataclass(frozen=True)
class Gap:
    first_run_gone: float
    last_run_gone: float
    share_of_a_core: float
    """While it waited."""


def processor_seconds(pid: int) -> float:
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((task / "schedstat").read_text().split()[0]) for task in tasks) / 1e9


def measure(program: list[str], home: Path, is_cold: bool, wait: float = 1) -> Gap:
    """Puts the runs back afterwards."""
    environment = harness.environment(home)
    stand_in = shutil.copy("/bin/sleep", home / "claude-desktop")
    command = [*program, "sweep", "--yes", "--wait", "forever"]
    with (
        subprocess.Popen([stand_in, "600"], env=environment) as app,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as sweep,
    ):
        assert sweep.stdout is not None
        try:
            if "Waiting" not in (said := sweep.stdout.readline()):
                raise RuntimeError(said)
            time.sleep(0.5)
            before = processor_seconds(sweep.pid)
            time.sleep(wait)
            share = (processor_seconds(sweep.pid) - before) / wait
            os.sync()
            if is_cold:
                harness.forget_cache(home)
        finally:
            quit_at = time.perf_counter()
            app.kill()
        gone = [time.perf_counter() for line in sweep.stdout if line.startswith("deleted ")]
    harness.output([*program, "restore", "--last", "--no-keep"], home)
    return Gap(gone[0] - quit_at, gone[-1] - quit_at, share)
