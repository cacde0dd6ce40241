# SPDX-License-Identifier: MIT
"""Runs whole processes, for their output, their time or their memory."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

Command = Sequence[str | Path]
KIB = 1024


class Failure(Exception):
    """A figure cannot be had. The others still can."""


@contextmanager
def started(command: Command, stdout: int,
            stdin: IO[str] | None = None) -> Iterator["subprocess.Popen[str]"]:
    """Waits for the process afterwards. Its warnings are shown only if it fails."""
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        with subprocess.Popen(command, stdin=stdin or subprocess.DEVNULL, stdout=stdout,
                              stderr=errors, text=True, errors="replace") as process:
            yield process
        if process.returncode:
            errors.seek(0)
            raise Failure(f"status {process.returncode} from {shlex.join(map(str, command))}: "
                          + " ".join(errors.read().splitlines()[-1:]))


def lines(command: Command) -> Iterator[str]:
    with started(command, subprocess.PIPE) as process:
        assert process.stdout
        yield from process.stdout


def output(command: Command) -> str:
    return "".join(lines(command))


def numbers(command: Command) -> list[int]:
    return [int(word) for word in output(command).split()]


def seconds(command: Command) -> float:
    with started(command, subprocess.DEVNULL) as process:
        start = time.perf_counter()
        process.wait()
        return time.perf_counter() - start


def best_seconds(commands: Sequence[Command], rounds: int) -> list[float]:
    """They take turns, so that a busy spell on the machine does not fall on one alone."""
    times = [[seconds(command) for command in commands] for _ in range(rounds)]
    return [min(column) for column in zip(*times)]


def peak_bytes(command: Command, stdin: IO[str] | None = None) -> int:
    """The largest resident set. Linux starts a child's figure at this script's own."""
    with started(command, subprocess.DEVNULL, stdin) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    return int(usage.ru_maxrss) * KIB


def piped_peak_bytes(command: Command, file: Path) -> int:
    with subprocess.Popen(["cat", file], stdout=subprocess.PIPE, text=True) as cat:
        return peak_bytes(command, cat.stdout)
