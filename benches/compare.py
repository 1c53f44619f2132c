"""Checks that the plan equals the Python original's, on seeded random folders and policies.

The folders avoid what the original gets wrong (see docs/reference/installation.md).

python3 benches/compare.py [ROUNDS]
"""

import json
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import harness
from generate import DEAD_PID

ROUTINES = ["hourly", "Hourly", "café", "日報", "a{b,c}", "x[1]y", "a/b", "back\\slash"]
PATTERN_PIECES = [*"*?[]!^-{},\\/", "**", "[a-h]", "[!a]", "ourly", "caf", "報", "a", "b", "d1"]
FIELDS = ["routine", "project", "age", "size", "human_replies", "path", "bucket"]


def write_folder(claude: Path, rng: random.Random) -> None:
    (claude / "sessions").mkdir(parents=True)
    # Half a minute off every boundary, so that both programs see the same ages.
    minutes = rng.sample([*range(40), *range(60, 30_000, 97)], 40)
    for index, age in enumerate(minutes):
        kickoff = f'<scheduled-task name="{rng.choice(ROUTINES)}" file="f">\nGo.\n</scheduled-task>'
        prompts = [kickoff if rng.random() < 0.9 else "hello"] + ["why?"] * rng.choice([0, 0, 0, 2])
        path = claude / f"projects/p{rng.randrange(3)}/d{index}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = (
            json.dumps({"type": "user", "message": {"content": text}}) + "\n" for text in prompts
        )
        path.write_text("".join(lines))
        os.utime(path, (time.time() - age * 60 - 30,) * 2)
        if rng.random() < 0.2:
            entry = {"pid": rng.choice([os.getpid(), None, DEAD_PID]), "sessionId": f"d{index}"}
            (claude / f"sessions/{index}.json").write_text(json.dumps(entry))


def policy(claude: Path, rng: random.Random) -> list[str]:
    """Puts each setting in the config, in the flags or nowhere."""
    patterns = ["".join(rng.choices(PATTERN_PIECES, k=rng.randint(1, 4))) for _ in range(3)]
    settings: list[tuple[str, str, Any]] = [
        ("keep", "--keep", rng.randrange(5)),
        ("older_than_days", "--older-than", rng.choice([0, 0.5, 3, 7])),
        ("live_window_minutes", "--live-window-minutes", rng.randrange(40)),
    ]
    config: dict[str, Any] = {}
    flags = []
    for key, flag, value in settings:
        if rng.random() < 0.5:
            config[key] = value
        if rng.random() < 0.5:
            flags += [flag, str(value + 1)]
    if rng.random() < 0.5:
        config |= {"whitelist": patterns, "include_engaged": rng.random() < 0.5}
    else:
        flags += [f"--whitelist={one}" for one in patterns] + ["--include-engaged"] * rng.randrange(
            2
        )
    if rng.random() < 0.2:
        flags += ["--routine", rng.choice(ROUTINES)]
    (claude / "routine-sweeper.json").write_text(json.dumps(config))
    return flags


def plan(command: list[str], home: Path) -> dict[str, list[Any]]:
    document = json.loads(harness.output(command, home))
    rows = document["sweep"] + document["protected"]
    return {row["session_id"]: [row.get(field) for field in FIELDS] for row in rows}


def is_held_for_a_slip(ours: list[Any] | None, theirs: list[Any] | None) -> bool:
    """A random pattern can look like a misspelt name, which here holds back what would be swept."""
    return theirs is not None and theirs[-1] is None and ours == [*theirs[:-1], "keep-unverified"]


def main() -> None:
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 300
    programs = harness.build(), harness.original()
    with_a_slip = set()
    for seed in range(rounds):
        with tempfile.TemporaryDirectory() as folder:
            home, rng = Path(folder), random.Random(seed)
            write_folder(home / ".claude", rng)
            arguments = ["scan", "--json", *policy(home / ".claude", rng)]
            ours, theirs = (plan(program + arguments, home) for program in programs)
            for session in ours.keys() | theirs.keys():
                if is_held_for_a_slip(ours.get(session), theirs.get(session)):
                    with_a_slip.add(seed)
                elif ours.get(session) != theirs.get(session):
                    sys.exit(f"seed {seed}, {arguments}: {ours.get(session)} {theirs.get(session)}")
    print(f"{rounds - len(with_a_slip)} plans equal the original's.")
    print(f"{len(with_a_slip)} differ only in holding runs back for a slip in the whitelist.")


if __name__ == "__main__":
    main()
