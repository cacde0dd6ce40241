# SPDX-License-Identifier: MIT
"""Runs whole processes, for their output, their time or their memory."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from resource import struct_rusage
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


def lines(command: Command, stdin: IO[str] | None = None) -> Iterator[str]:
    with started(command, subprocess.PIPE, stdin) as process:
        assert process.stdout
        yield from process.stdout


def output(command: Command, stdin: IO[str] | None = None) -> str:
    return "".join(lines(command, stdin))


def digest(command: Command) -> str:
    """Stands for an output that may be too long to keep."""
    with started(command, subprocess.PIPE) as process:
        assert process.stdout
        return output(["cksum"], process.stdout)


def numbers(command: Command) -> list[int]:
    return [int(word) for word in output(command).split()]


@dataclass
class Times:
    processor: float
    wall: float


def usage_of(command: Command, stdin: IO[str] | None = None) -> tuple[struct_rusage, float]:
    """Returns what it used, and its wall time."""
    with started(command, subprocess.DEVNULL, stdin) as process:
        start = time.perf_counter()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
    return usage, wall


def best_times(commands: Sequence[Command], rounds: int) -> list[Times]:
    """They take turns, so that a busy spell on the machine does not fall on one alone."""
    runs = [[usage_of(command) for command in commands] for _ in range(rounds)]
    return [Times(min(usage.ru_utime + usage.ru_stime for usage, _ in column),
                  min(wall for _, wall in column)) for column in zip(*runs)]


def peak_bytes(command: Command, stdin: IO[str] | None = None) -> int:
    """The largest resident set. Linux starts a child's figure at this script's own."""
    return usage_of(command, stdin)[0].ru_maxrss * KIB


def piped_peak_bytes(command: Command, file: Path) -> int:
    with subprocess.Popen(["cat", file], stdout=subprocess.PIPE, text=True) as cat:
        return peak_bytes(command, cat.stdout)
