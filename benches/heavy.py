"""Transcripts of 1 GB, in lines of at most 4 MB, each of a shape that could fill the memory."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from generate import compact

SIZE = 1_000_000_000
LONG = "All **fine** here. " * 210_000
NOTIFICATION = "<task-notification>x</task-notification>"


def answer(number: int, content: Any, stop: str = "end_turn", model: str = "m") -> str:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"m{number}", "model": model, "content": content, "stop_reason": stop}
    return compact({"type": "assistant", "message": message | {"usage": usage}})


def prompt(text: str) -> str:
    return compact({"type": "user", "message": {"content": text}})


def queued(text: str) -> str:
    return compact({"type": "queue-operation", "operation": "enqueue", "content": text})


def endless(lines: Callable[[int], str]) -> Callable[[], Iterator[str]]:
    return lambda: map(lines, itertools.count())


SHAPES = {
    "Closing answers of 4 MB": endless(lambda n: f"{answer(n, LONG)}\n{prompt(NOTIFICATION)}"),
    "One answer without end": endless(lambda n: answer(n, LONG, "max_tokens")),
    "Replies of 4 MB": endless(lambda n: f"{queued(f'{n}{LONG}')}\n{prompt(f'{n}{LONG}')}"),
    "Short answers": endless(lambda n: answer(n, "ok", model=f"m{n % 1000}")),
    "Lines of tiny blocks": endless(lambda n: answer(n, [{"type": "text", "text": "x"}] * 140_000)),
}


def write(home: Path, lines: Iterator[str]) -> None:
    path = home / ".claude/projects/heavy/00000000-0000-4000-8000-000000000000.jsonl"
    path.parent.mkdir(parents=True)
    with path.open("wb") as file:
        kickoff = prompt('<scheduled-task name="heavy" file="SKILL.md">Go.</scheduled-task>')
        for line in itertools.chain([kickoff], lines):
            if file.tell() >= SIZE:
                break
            file.write(line.encode() + b"\n")
