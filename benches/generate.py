"""Writes a seeded home folder: transcripts, side files, registry, app records and Cowork runs.

The mix of lines follows a recorded run of 70 tool calls: about 350 lines to the megabyte.

python3 benches/generate.py HOME --runs 618 --ordinary 1400 --records
"""

import argparse
import json
import os
import random
import time
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

ROUTINES = ["hourly-check"] * 6 + ["inbox-triage"] * 2 + ["nightly-report", "weekly-deps"]
WORDS = (
    "the build test report file error value check result branch commit request return import "
    "function module config server client update passed failed because should when with from"
).split()
# Above every system's largest pid, so that these registry entries are stale.
DEAD_PID = 5_000_000

USAGE = {
    "input_tokens": 120,
    "cache_creation_input_tokens": 300,
    "cache_read_input_tokens": 4000,
    "output_tokens": 42,
    "output_tokens_details": {"thinking_tokens": 0},
    "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
    "service_tier": "standard",
    "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": 0},
    "inference_geo": "",
    "iterations": [],
    "speed": "standard",
    "fallback_credit": None,
}


@dataclass(frozen=True)
class Folder:
    runs: int
    ordinary: int = 0
    size: int = 1_000_000
    """The mean size of a transcript. Under 20 kB, a session is one prompt and one answer."""
    output_size: int = 3_400
    """The mean size of a tool's output. A line holds it twice."""
    records: bool = False
    registry: bool = False
    subagents: bool = False
    """Whether each run has a subagent, whose transcript is a fifth of its size."""
    cowork: int = 0
    cowork_record_size: int = 7_000
    seed: int = 1


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@cache
def bookkeeping(count: int) -> dict[str, str]:
    """A line has many small fields, which cost a parser more than its long strings."""
    return {f"someField{index}": WORDS[index % len(WORDS)] * 2 for index in range(count)}


class Writer:
    def __init__(self, home: Path, folder: Folder) -> None:
        self.claude = home / ".claude"
        self.org = home / ".config/Claude/claude-code-sessions/account/org"
        self.folder = folder
        self.random = random.Random(folder.seed)
        # Recorded prose has an escape about every 120 bytes; code and logs have one a line.
        self.prose = self.corpus(words_a_line=20)
        self.code = self.corpus(words_a_line=9)

    def corpus(self, words_a_line: int) -> str:
        lines = []
        for _ in range(4000):
            words = self.random.choices(WORDS, k=self.random.randint(1, 2 * words_a_line))
            extra = self.random.choices(["", ' "quoted"', " → café"], weights=[90, 8, 2])[0]
            lines.append(" ".join(words) + extra)
        return "\n".join(lines)

    def text(self, corpus: str, length: int) -> str:
        start = self.random.randrange(len(corpus))
        if start + length <= len(corpus):
            return corpus[start : start + length]
        return (corpus * (length // len(corpus) + 2))[start : start + length]

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def session(self, routine: str | None, when: float) -> str:
        session = self.new_id()
        project = self.claude / f"projects/-home-dev-{routine or self.random.choice(WORDS)}"
        self.transcript(project / f"{session}.jsonl", session, routine, when)
        if routine and self.folder.subagents:
            path = project / session / "subagents/agent-a1.jsonl"
            self.transcript(path, session, None, when, is_subagent=True)
        if self.random.random() < 0.2:
            (project / session / "tool-results").mkdir(parents=True)
            (project / session / "tool-results/a.txt").write_text(self.text(self.code, 2000))
            (self.claude / "session-env" / session).mkdir(parents=True)
        return session

    def transcript(
        self, path: Path, session: str, routine: str | None, when: float, is_subagent: bool = False
    ) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        is_full = self.folder.size >= 20_000
        size = self.folder.size / 5 if is_subagent else self.folder.size
        common = {
            "isSidechain": is_subagent,
            "timestamp": datetime.fromtimestamp(int(when), UTC).strftime("%FT%T.000Z"),
            "userType": "external",
            "entrypoint": "claude-desktop" if routine else "cli",
            "cwd": "/home/dev/shop",
            "sessionId": session,
            "version": "2.1.358",
            "gitBranch": "main",
        }
        with path.open("wb") as file:

            def line(kind: str, **fields: Any) -> None:
                ids = {"parentUuid": self.new_id(), "uuid": self.new_id()}
                file.write(compact({**ids, **fields, "type": kind, **common}).encode() + b"\n")

            def prompt(text: str) -> None:
                line("queue-operation", operation="enqueue", content=text)
                line("user", message={"role": "user", "content": text}, promptSource="sdk")

            def answer(block: dict[str, Any], stop: str) -> None:
                message = {
                    "id": f"msg_{self.new_id()}",
                    "role": "assistant",
                    "model": "claude-opus-4-1",
                    "content": [block],
                    "stop_reason": stop,
                    "usage": USAGE,
                    "stop_details": None,
                }
                more = bookkeeping(7) if is_full else {}
                line("assistant", message=message, requestId=f"req_{self.new_id()}", **more)

            words = self.text(self.prose, 200)
            tag = f'<scheduled-task name="{routine}" file="SKILL.md">\n{words}\n</scheduled-task>'
            prompt(tag if routine else words)
            if is_full:
                for length in (14_000, 63_000, 42_000, 11_000):
                    snapshot = {"type": "prompt_snapshot", "text": self.text(self.prose, length)}
                    line("attachment", attachment=snapshot)
                spread = self.random.uniform(0.5, 1.5) if self.folder.runs > 1 else 1
                while file.tell() < size * spread:
                    line("api-request", params=bookkeeping(36))
                    answer({"type": "text", "text": self.text(self.prose, 80)}, "tool_use")
                    command = {"command": self.text(self.code, 120)}
                    answer({"type": "tool_use", "name": "Bash", "input": command}, "tool_use")
                    length = int(self.folder.output_size * self.random.uniform(0.9, 1.1))
                    output = self.text(self.code, length)
                    result = [{"type": "tool_result", "content": output}]
                    line(
                        "user",
                        message={"role": "user", "content": result},
                        toolUseResult={"stdout": output, "stderr": "", "interrupted": False},
                        **bookkeeping(6),
                    )
            if self.random.random() < 0.02:
                prompt("Also check staging.")
            answer({"type": "text", "text": self.text(self.prose, 300)}, "end_turn")
            line("cost-state", totalCostUSD=0.42)
        os.utime(path, (when, when))

    def cowork_run(self, routine: str, when: float) -> None:
        record, session = f"local_{self.new_id()}", self.new_id()
        org = self.org.parents[2] / "local-agent-mode-sessions/account/org"
        transcript = org / record / f".claude/projects/-sessions/{session}.jsonl"
        self.transcript(transcript, session, routine, when)
        (org / record / "outputs").mkdir()
        (org / record / "audit.jsonl").write_text("{}")
        tool = {
            "name": "search",
            "description": self.text(self.prose, 600),
            "input": bookkeeping(8),
        }
        fields = {
            "sessionId": record,
            "cliSessionId": session,
            "lastActivityAt": int(when * 1000),
            "remoteMcpServersConfig": "TOOLS",
            "sessionType": "scheduled",
            "scheduledTaskId": routine,
        }
        one_tool = json.dumps(tool, indent=2)
        tools = ",\n".join([one_tool] * (self.folder.cowork_record_size // len(one_tool)))
        text = json.dumps(fields, indent=2).replace('"TOOLS"', f"[{tools}]")
        (org / f"{record}.json").write_text(text)

    def record(self, session: str, routine: str, when: float) -> None:
        record = f"local_{self.new_id()}"
        servers = 4_000_000 if self.random.random() < 0.002 else 7_000
        fields = {
            "sessionId": record,
            "cliSessionId": session,
            "lastActivityAt": int(when * 1000),
            "remoteMcpServersConfig": [{"description": self.text(self.prose, servers)}],
            "scheduledTaskId": routine,
            "completedTurns": 1,
        }
        (self.org / f"{record}.json").write_text(compact(fields))

    def write(self) -> None:
        (self.claude / "sessions").mkdir(parents=True)
        self.org.mkdir(parents=True)
        tasks = [{"id": name, "cronExpression": "0 * * * *"} for name in sorted(set(ROUTINES))]
        (self.org / "scheduled-tasks.json").write_text(compact({"scheduledTasks": tasks}))
        now = time.time()
        for index in range(self.folder.cowork):
            self.cowork_run(self.random.choice(ROUTINES), now - 3600 * (index + 1))
        for index in range(self.folder.runs):
            routine, when = self.random.choice(ROUTINES), now - 3600 * (index + 1)
            session = self.session(routine, when)
            if self.folder.records:
                self.record(session, routine, when)
            if self.folder.registry:
                entry = compact({"pid": DEAD_PID + index, "sessionId": session})
                (self.claude / f"sessions/{DEAD_PID + index}.json").write_text(entry)
        for _ in range(self.folder.ordinary):
            self.session(None, now - self.random.uniform(0, 30 * 86_400))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a folder with no .claude in it yet")
    for name in ("runs", "ordinary", "size", "output-size", "cowork", "seed"):
        parser.add_argument(f"--{name}", type=int, required=name == "runs")
    for name in ("records", "registry", "subagents"):
        parser.add_argument(f"--{name}", action="store_true")
    options = {key: value for key, value in vars(parser.parse_args()).items() if value is not None}
    home = options.pop("home")
    if (home / ".claude").exists():
        parser.error(f"{home / '.claude'} exists already")
    Writer(home, Folder(**options)).write()


if __name__ == "__main__":
    main()
