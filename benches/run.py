"""Times the program beside the Python original, ccusage and a plain read, and prints tables.

python3 benches/run.py [reading] [archive] [memory] [commands] [moving] [gaps] [cowork] [huge]

With no section named, it runs them all. SWEEPER names a binary to time instead of a new build.
"""

import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import gap
import harness
import heavy
from generate import Folder
from harness import Result, generated, measure

REPEATS = 5
SMALL = 1_000
SWEEP = ["sweep", "--yes"]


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


def cold(command: list[str], home: Path) -> Result:
    results = []
    for _ in range(3):
        harness.forget_cache(home)
        results.append(measure(command, home))
    return median(results)


def reading(program: list[str]) -> None:
    table("Folder", "`scan --json`", "Original", "`stats`", "ccusage")
    for name, folder, timed in [
        ("20 runs", Folder(runs=20), repeated),
        ("1,000 runs", Folder(runs=1000), repeated),
        ("1,000 runs, cold cache", Folder(runs=1000), cold),
        ("1,000 with subagents and records", Folder(1000, records=True, subagents=True), repeated),
        ("618 runs, 1,400 ordinary", Folder(runs=618, ordinary=1400), repeated),
        ("50 runs, 1,400 ordinary", Folder(runs=50, ordinary=1400), repeated),
    ]:
        with generated(folder) as home:
            scan, stats = (
                timed([*program, "scan", "--json"], home),
                timed([*program, "stats"], home),
            )
            original = timed([*harness.original(), "scan", "--json"], home)
            ccusage = timed(harness.ccusage(), home)
            row(name, shown(scan), beside(scan, original), shown(stats), beside(stats, ccusage))


def archive(program: list[str]) -> None:
    """`scan` and ccusage read the runs in place, and the others hard links to them in the archive.

    The commands take turns, so that a busy moment of the machine slows them all alike.
    """
    table(
        "3,000 runs", "`stats`", "ccusage", "`runs --grep`", "`scan`", "`--grep`/`scan`", "`runs`"
    )
    with generated(Folder(runs=3000)) as home, tempfile.TemporaryDirectory() as other:
        swept = Path(shutil.copytree(home, Path(other, "home"), copy_function=os.link))
        flags = "--keep 0 --include-engaged --undo-days 1y"
        harness.output(program + SWEEP + flags.split(), swept)
        each = [
            ([*program, "stats"], swept),
            (harness.ccusage(), home),
            ([*program, "runs", "--grep", "zebra"], swept),
            ([*program, "scan"], home),
            ([*program, "runs"], swept),
        ]

        def timed(command: list[str], where: Path, is_cold: bool) -> Result:
            if is_cold:
                harness.forget_cache(where)
            return measure(command, where)

        for cache, repeats in [("Warm", REPEATS), ("Cold", 3)]:
            turns = [[timed(*one, cache == "Cold") for one in each] for _ in range(repeats)]
            stats, ccusage, grep, scan, runs = (
                median(list(one)) for one in zip(*turns, strict=True)
            )
            ratio = f"{grep.seconds / scan.seconds:.2f}"
            cells = shown(stats), beside(stats, ccusage), shown(grep), shown(scan), ratio
            row(cache, *cells, shown(runs))


def memory(program: list[str]) -> None:
    each = ["scan --json", "runs --json", "runs --grep zebra", "stats", "show heavy"]
    table("One transcript of 1 GB", *(f"`{command}`" for command in each))
    for name, lines in heavy.SHAPES.items():
        with generated(Folder(runs=0)) as home:
            heavy.write(home, lines())
            row(name, *(shown(measure(program + command.split(), home)) for command in each))


READING = ["scan --json", "status", "runs", "runs --json", "show ID", "stats"]
IN_PLACE = [*READING, "scan", "explain ID", "policy", "retention", "sweep"]


def every_command(program: list[str], folder: Folder) -> dict[str, Result]:
    """Times each command with the runs in place, then in the trash, then in the history."""
    results = {}
    with generated(folder) as home:
        oldest = min((home / ".claude/projects").glob("*/*.jsonl"), key=lambda p: p.stat().st_mtime)

        def timed(command: str, where: str = "", repeats: int = 3) -> None:
            arguments = program + command.replace("ID", oldest.stem[:8]).split()
            result = median([measure(arguments, home) for _ in range(repeats)])
            results[f"`{command}`{where}"] = result

        for command in [*IN_PLACE, "runs --grep zebra", "policy set --keep 5"]:
            timed(command)
        timed("sweep --yes", repeats=1)
        for command in ["trash", *READING]:
            timed(command, ", swept")
        timed("restore --last --no-keep", repeats=1)
        measure(program + SWEEP, home)
        timed("trash --empty --yes", repeats=1)
        for command in [*READING, "stats --export-usage usage", "sweep --yes --notify"]:
            timed(command, ", purged")
    return results


def commands(program: list[str]) -> None:
    table("Command", "100 runs", "10,000", "100,000", "Last step")
    sizes = [every_command(program, Folder(runs, size=SMALL)) for runs in (100, 10_000, 100_000)]
    for command in sizes[0]:
        growth = sizes[-1][command].seconds / sizes[-2][command].seconds
        row(command, *(shown(size[command]) for size in sizes), f"{growth:.1f}x")


def moving(program: list[str]) -> None:
    """`mv` and `rm -r` get the same files, and neither stage, check nor sync."""
    table("10,000 runs with records", "routine-sweeper", "Beside it")
    with generated(Folder(runs=10_000, size=SMALL, records=True)) as home:
        trash, flat, copy = home / ".claude/routine-sweeper/trash", home / "flat", home / "copy"
        row("`sweep --yes`", shown(measure(program + SWEEP, home)), "")
        shutil.copytree(trash, copy)
        flat.mkdir()
        move = "PATH=/usr/bin:/bin; find copy -path '*/run-*/*' -prune -exec mv -t flat {} +"
        move += " && rm -r copy"
        by_mv = measure(["/bin/sh", "-c", move], home)
        restore = measure([*program, "restore", "--last", "--no-keep"], home)
        row("`restore --last`", shown(restore), f"`mv`, `rm -r`: {by_mv.seconds:.2f} s")
        measure(program + SWEEP, home)
        shutil.copytree(trash, copy)
        by_rm = measure(["/bin/rm", "-r", "copy"], home)
        purge = measure([*program, "trash", "--empty", "--yes"], home)
        row("`trash --empty --yes`", shown(purge), f"`rm -r`: {by_rm.seconds:.2f} s")


def gaps(program: list[str]) -> None:
    table("Runs with records", "Warm: first, last", "Cold: first, last", "Waiting")
    for name, folder in [
        ("100 of 1 MB", Folder(runs=100, records=True)),
        ("1,000 of 1 MB", Folder(runs=1000, records=True)),
        ("10,000 of 130 kB", Folder(runs=10_000, size=20_000, records=True)),
    ]:
        with generated(folder) as home:
            cells = []
            for is_cold in (False, True):
                each = [gap.measure(program, home, is_cold) for _ in range(3)]
                first = statistics.median(one.first_run_gone for one in each)
                last = statistics.median(one.last_run_gone for one in each)
                cells.append(f"{first:.2f} s, {last:.2f} s")
            share = gap.measure(program, home, is_cold=False, wait=20).share_of_a_core
            row(name, *cells, f"{share:.3%} of a core")


def cowork(program: list[str]) -> None:
    table("Cowork runs", "`scan`", "`scan --include-cowork`", "`sweep --yes --include-cowork`")
    for name, runs, record_size in [
        ("2,000", 2_000, 7_000),
        ("20,000", 20_000, 7_000),
        ("1,000 with records of 7 MB", 1_000, 7_000_000),
    ]:
        with generated(Folder(0, size=SMALL, cowork=runs, cowork_record_size=record_size)) as home:
            each = [["scan"], ["scan", "--include-cowork"], [*SWEEP, "--include-cowork"]]
            measure([*program, "scan"], home)
            row(name, *(shown(measure(program + arguments, home)) for arguments in each))


def huge(program: list[str]) -> None:
    table("One transcript", "`scan`")
    with generated(Folder(runs=1, size=5_000_000_000, output_size=1_500_000)) as home:
        row("5 GB, in lines of 3 MB", shown(repeated([*program, "scan"], home)))
    with generated(Folder(runs=1, size=100_000_000, output_size=150_000_000)) as home:
        row("With a line of 300 MB", shown(repeated([*program, "scan"], home)))


def main() -> None:
    known = [reading, archive, memory, commands, moving, gaps, cowork, huge]
    chosen = [one for one in known if one.__name__ in sys.argv[1:] or len(sys.argv) == 1]
    if len(chosen) < len(sys.argv) - 1:
        sys.exit(__doc__)
    if shutil.disk_usage(tempfile.gettempdir()).free < 8e9:
        sys.exit("The benchmark needs 8 GB in the temporary folder.")
    program = harness.build()
    for benchmark in chosen:
        benchmark(program)


if __name__ == "__main__":
    main()
