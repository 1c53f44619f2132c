"""Builds the program, installs its peers, and runs any of them in a scratch home."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from generate import Folder, Writer

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "target/peers"
ORIGINAL = "routine-sweeper==0.1.0"
CCUSAGE = "ccusage@20.0.24"


@dataclass(frozen=True)
class Result:
    seconds: float
    megabytes: float


def build() -> list[str]:
    if "SWEEPER" in os.environ:
        return [str(Path(os.environ["SWEEPER"]).resolve())]
    subprocess.run(["cargo", "build", "--release", "--locked", "--quiet"], cwd=ROOT, check=True)
    return [str(ROOT / "target/release/routine-sweeper")]


def original() -> list[str]:
    venv = PEERS / "original"
    if not (venv / "bin/routine-sweeper").exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "--quiet", ORIGINAL], check=True)
    return [str(venv / "bin/routine-sweeper")]


def ccusage() -> list[str]:
    program, node = PEERS / "node_modules/.bin/ccusage", shutil.which("node")
    if node is None:
        sys.exit("ccusage needs Node.js")
    if not program.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", PEERS, CCUSAGE], check=True)
    return [node, str(program), "claude", "session", "--offline", "--json"]


def environment(home: Path) -> dict[str, str]:
    """Nothing of the real one, so that no program can find the real Claude folder or scheduler."""
    return {"HOME": str(home), "PATH": str(home / "bin")}


def output(command: list[str], home: Path) -> bytes:
    return subprocess.check_output(command, env=environment(home), cwd=home)


def measure(command: list[str], home: Path) -> Result:
    """GNU time gives the peak memory. A child of this process would inherit its peak."""
    report = home / "peak"
    timed = [shutil.which("gtime") or "/usr/bin/time", "-f", "%M", "-o", str(report), *command]
    os.sync()
    started = time.perf_counter()
    subprocess.run(timed, env=environment(home), cwd=home, stdout=subprocess.DEVNULL, check=True)
    return Result(time.perf_counter() - started, int(report.read_text()) * 1024 / 1e6)


def forget_cache(home: Path) -> None:
    """Root can have Linux forget folders too; anyone else only the files' contents."""
    os.sync()
    try:
        Path("/proc/sys/vm/drop_caches").write_text("3")
    except OSError:
        for path in filter(Path.is_file, home.rglob("*")):
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def generated(folder: Folder) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as home:
        Writer(Path(home), folder).write()
        yield Path(home)
