"""Running a command, or some of a test program's tests, against a deadline."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Step:
    """How one command went."""

    name: str
    seconds: float = 0
    problem: str | None = None
    passed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    fail_alone: list[str] = field(default_factory=list)
    """Of the failures that were tried again alone, those that failed again."""
    output: str = ""


def execute(name: str, command: Command, deadline: float) -> Step:
    """Run `command`, and end it and its children at the deadline."""
    step, start = Step(name), time.monotonic()
    if start >= deadline:
        step.problem = "no time was left for it"
        return step
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        try:
            child = subprocess.Popen(command, stdout=out, stderr=errors, process_group=0)
        except OSError as error:
            step.problem = f"it cannot start: {error}"
            return step
        try:
            if status := child.wait(deadline - start):
                step.problem = f"it ended with status {status}"
        except subprocess.TimeoutExpired:
            step.problem = "it ran out of time"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        for file in (out, errors):
            file.seek(0)
            step.output += file.read().decode(errors="replace")
    step.seconds = round(time.monotonic() - start, 1)
    return step


def list_tests(program: Path, *options: str) -> list[str]:
    """Name the tests of a Rust test program."""
    listing = subprocess.check_output([program, "--list", "--format=terse", *options], text=True)
    return re.findall(r"^(\S+): test$", listing, re.MULTILINE)


def run_tests(name: str, command: Command, tests: list[str], deadline: float) -> Step:
    """Run `tests` by `command`, which ends with a test program. Each must be seen to pass."""
    step = execute(name, [*command, "--include-ignored", "--exact", *tests], deadline)
    found = re.findall(r"^test (\S+).* \.\.\. (ok|FAILED)$", step.output, re.MULTILINE)
    # A failure's report may quote the verdict of a child process, so the first one counts.
    verdicts = dict(reversed(found))
    lists = {"ok": step.passed, "FAILED": step.failed, None: step.unfinished}
    for test in tests:
        lists[verdicts.get(test)].append(test)
    if step.passed != tests and step.problem is None:
        step.problem = "not every test was run"
    return step
