"""Times the program beside the Python original, ccusage and a plain read, and prints tables.

python3 benches/run.py [reading] [commands] [sweeping] [records] [huge]
"""

import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import harness
from generate import Folder, Writer
from harness import Result, measure

REPEATS = 5
SMALL = 1_000
SWEEP = ["sweep", "--yes"]


@contextmanager
def generated(folder: Folder) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as home:
        Writer(Path(home), folder).write()
        yield Path(home)


def median(results: list[Result]) -> Result:
    return Result(statistics.median(r.seconds for r in results), max(r.megabytes for r in results))


def repeated(command: list[str], home: Path) -> Result:
    return median([measure(command, home) for _ in range(REPEATS + 1)][1:])


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|" + "---|" * len(headings))


def shown(result: Result) -> str:
    return f"{result.seconds:.3f} s, {result.megabytes:.0f} MB"


def beside(ours: Result, theirs: Result) -> str:
    return f"{theirs.seconds:.2f} s ({theirs.seconds / ours.seconds:.1f}x)"


def reading(program: list[str]) -> None:
    table("Folder", "Command", "routine-sweeper", "Original", "ccusage", "Plain read")
    plain_read = ["/usr/bin/find", ".claude", "-name", "*.jsonl", "-exec", "/bin/cat", "{}", "+"]
    for name, folder in [
        ("20 runs", Folder(runs=20)),
        ("1,000 runs", Folder(runs=1000)),
        ("618 runs, 1,400 ordinary", Folder(runs=618, ordinary=1400)),
        ("50 runs, 1,400 ordinary", Folder(runs=50, ordinary=1400)),
    ]:
        with generated(folder) as home:
            ccusage, read = repeated(harness.ccusage(), home), repeated(plain_read, home)
            for arguments in (["scan", "--json"], ["status"]):
                ours = repeated(program + arguments, home)
                original = repeated(harness.original() + arguments, home)
                peers = beside(ours, original), beside(ours, ccusage), f"{read.seconds:.2f} s"
                row(name, f"`{' '.join(arguments)}`", shown(ours), *peers)


def every_command(program: list[str], folder: Folder) -> dict[str, Result]:
    """Each round sweeps and restores one folder. Only the last can delete it for good."""
    results: dict[str, list[Result]] = {}
    with generated(folder) as home:
        some_id = min((home / ".claude/projects").glob("*/*.jsonl")).stem
        one_round = [
            "scan",
            "scan --json",
            "status",
            "explain ID",
            "retention",
            "schedule install --with launchd",
            "sweep",
            "sweep --yes",
            "trash",
            "restore --last",
        ]
        for command in [*one_round * 3, "sweep --yes", "trash --empty --yes"]:
            (home / ".claude/routine-sweeper/restored.json").unlink(missing_ok=True)
            arguments = command.replace("ID", some_id).split()
            results.setdefault(command, []).append(measure(program + arguments, home))
    return {command: median(each) for command, each in results.items()}


def commands(program: list[str]) -> None:
    table("Command", "100 runs", "1,000", "10,000", "100,000", "Last step")
    sizes = [every_command(program, Folder(runs=10**power, size=SMALL)) for power in (2, 3, 4, 5)]
    for command in sizes[0]:
        growth = sizes[-1][command].seconds / sizes[-2][command].seconds
        row(f"`{command}`", *(shown(size[command]) for size in sizes), f"{growth:.1f}x")


def sweeping(program: list[str]) -> None:
    table("Runs, each with a registry entry", "`sweep --yes`", "With `--undo-days 0`", "Original")
    for runs in (2_000, 10_000):

        def sweep(command: list[str], repeats: int, runs: int = runs) -> Result:
            results = []
            for _ in range(repeats):
                with generated(Folder(runs=runs, size=SMALL, registry=True)) as home:
                    results.append(measure(command, home))
            return median(results)

        ours, for_good = sweep(program + SWEEP, 3), sweep([*program, *SWEEP, "--undo-days", "0"], 3)
        # The original's time is quadratic: 10,000 runs would take many minutes.
        original = beside(ours, sweep(harness.original() + SWEEP, 1)) if runs == 2_000 else "-"
        row(f"{runs:,}", shown(ours), shown(for_good), original)


def records(program: list[str]) -> None:
    table("Command", "10,000 runs with records")
    results = every_command(program, Folder(runs=10_000, size=SMALL, records=True))
    for command in ("scan", "status", "sweep --yes", "restore --last"):
        row(f"`{command}`", shown(results[command]))


def huge(program: list[str]) -> None:
    table("One transcript", "`scan`")
    with generated(Folder(runs=1, size=5_000_000_000, output_size=1_500_000)) as home:
        row("5 GB, in lines of 3 MB", shown(repeated([*program, "scan"], home)))
    with generated(Folder(runs=1, size=100_000_000, output_size=150_000_000)) as home:
        row("With a line of 300 MB", shown(repeated([*program, "scan"], home)))


def main() -> None:
    known: list[Callable[[list[str]], None]] = [reading, commands, sweeping, records, huge]
    chosen = [it for it in known if it.__name__ in sys.argv[1:] or len(sys.argv) == 1]
    if len(chosen) < len(sys.argv) - 1:
        sys.exit(__doc__)
    if shutil.disk_usage(tempfile.gettempdir()).free < 6e9:
        sys.exit("The benchmark needs 6 GB in the temporary folder.")
    program = harness.build()
    for benchmark in chosen:
        benchmark(program)


if __name__ == "__main__":
    main()
