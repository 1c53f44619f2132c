"""Checks that ccusage adds up to the same after a sweep, given the export, as it did before.

python3 benches/usage.py
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import harness
from generate import Folder

FIELDS = ["inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens"]


def totals(home: Path, folders: list[str]) -> list[int]:
    variables = {"CLAUDE_CONFIG_DIR": ",".join(str(home / name) for name in folders)}
    answer = subprocess.check_output(harness.ccusage(), env=harness.environment(home) | variables)
    return [json.loads(answer)["totals"][field] for field in FIELDS]


def check(name: str, program: list[str], home: Path) -> None:
    before = totals(home, [".claude"])
    everything = "--keep 0 --live-window-minutes 0 --include-engaged --include-unlinked"
    for step in (f"sweep --yes {everything}", "trash --empty --yes"):
        harness.output(program + step.split(), home)
        harness.output([*program, "stats", "--export-usage", "usage"], home)
        if (after := totals(home, [".claude", "usage"])) != before:
            sys.exit(f"{name}: {before} before, {after} after {step}")
    left = sum(totals(home, [".claude"]))
    print(f"{name}: {sum(before):,} tokens before and with the export, {left:,} without it.")


def main() -> None:
    program = harness.build()
    with harness.generated(Folder(runs=0)) as home:
        shutil.copytree(harness.ROOT / "fixtures/recorded/projects", home / ".claude/projects")
        check("Recorded transcripts", program, home)
    with harness.generated(Folder(runs=50, ordinary=5, subagents=True)) as home:
        check("Generated runs", program, home)


if __name__ == "__main__":
    main()
