"""Checks that ccusage adds up to the same tokens and cost after a sweep, given the export.

python3 benches/usage.py
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import harness
from generate import Folder, compact

Line = dict[str, Any]
ID = "0000000{}-0000-4000-8000-000000000000"
FIELDS = ["inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens", "totalCost"]


def totals(home: Path, folders: list[str]) -> list[float]:
    variables = {"CLAUDE_CONFIG_DIR": ",".join(str(home / name) for name in folders)}
    answer = subprocess.check_output(harness.ccusage(), env=harness.environment(home) | variables)
    return [round(json.loads(answer)["totals"][field], 6) for field in FIELDS]


def check(name: str, program: list[str], home: Path, flags: str = "--include-engaged") -> None:
    before = totals(home, [".claude"])
    everything = f"--keep 0 --live-window-minutes 0 --include-unlinked {flags}"
    for step in (f"sweep --yes {everything}", "trash --empty --yes"):
        harness.output(program + step.split(), home)
        harness.output([*program, "stats", "--export-usage", "usage"], home)
        if (after := totals(home, [".claude", "usage"])) != before:
            sys.exit(f"{name}: {before} before, {after} after {step}")
    left = totals(home, [".claude"])
    print(f"{name}: {shown(before)} before and with the export, {shown(left)} without it.")


def shown(figures: list[float]) -> str:
    return f"{sum(figures[:-1]):,} tokens and ${figures[-1]:.2f}"


def answer(message: str, request: str = "", **usage: Any) -> Line:
    """Of a model that has a higher price for long answers, unless it runs in fast mode."""
    model = "claude-opus-4-6" if "speed" in usage else "claude-sonnet-4-5"
    usage = {"input_tokens": 100, "output_tokens": 10} | usage
    fields = {"id": message, "model": model, "content": "Done.", "usage": usage}
    return {"type": "assistant", "requestId": request or message, "message": fields}


def write_odd_runs(home: Path) -> None:
    def write(name: str, *lines: Line, day: int = 1) -> None:
        path = home / f".claude/projects/odd/{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        common = {"sessionId": name.split("/")[0], "timestamp": f"2026-01-0{day}T00:00:00.000Z"}
        path.write_text("".join(compact(common | line) + "\n" for line in lines))

    def kickoff(uuid: str) -> Line:
        text = '<scheduled-task name="odd" file="SKILL.md">Go.</scheduled-task>'
        return {"type": "user", "uuid": uuid, "message": {"content": text}}

    advisor: Line = {"type": "advisor_message", "model": "claude-opus-4-5"}
    advisor |= {"input_tokens": 90_000, "output_tokens": 4000}
    aside = {"isSidechain": True}
    long = [answer(f"long{n}", cache_read_input_tokens=150_000) for n in range(40)]
    huge = [answer(f"huge{n}", cache_read_input_tokens=450_000) for n in range(3)]
    write(ID.format(1), kickoff("a"), *long, *huge, answer("fast", speed="fast"))
    write(ID.format(2), kickoff("b"), answer("advised", iterations=[advisor]))
    write(ID.format(3), kickoff("c"), answer("asked"))
    replay = [answer("asked", "again") | aside, answer("aside") | aside]
    write(ID.format(3) + "/subagents/agent-aside_question-1", *replay)
    write("agent-loose", answer("loose") | aside | {"sessionId": ID.format(3)})
    write(ID.format(4), kickoff("d"), answer("shared"))
    write(ID.format(5), kickoff("d"), answer("shared"), answer("added"), day=2)


def main() -> None:
    program = harness.build()
    with harness.generated(Folder(runs=0)) as home:
        shutil.copytree(harness.ROOT / "fixtures/recorded/projects", home / ".claude/projects")
        check("Recorded transcripts", program, home)
    with harness.generated(Folder(runs=50, ordinary=5, subagents=True)) as home:
        check("Generated runs", program, home)
    for name, kept in [("Long runs, advisors, side questions", ""), ("A parent, its fork kept", 5)]:
        with harness.generated(Folder(runs=0)) as home:
            write_odd_runs(home)
            check(name, program, home, f"--whitelist {ID.format(kept)}" if kept else "")


if __name__ == "__main__":
    main()
