#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Measures how time and memory grow with ten times the threads, mappings and functions.

Shapes
  Each is a made-up run (crowd.c), written as a capture and as a perf.data, at a usual size and at
  ten times that. Its trace grows in proportion, so the job is ten times as large.

  threads    1,000 threads of one process, each of which calls 100 functions
  processes  1,000 processes, each of which makes an exec at addresses of its own and does the same
  mappings   2,000 libraries, each mapped in turn and called 10 times
  functions  50,000 functions of one program, with source lines, each called once

  A run is not timed unless report counts exactly its instructions, with no gap.

Method
  A time is the least processor time of a whole process, on one thread, with its output discarded
  or written to $TMPDIR. Memory is the peak resident set, which Linux starts at this script's own.
  Sorting and the processor's caches make a job ten times as large cost somewhat more than ten
  times as much, and work that grows with the square costs a hundred times.

The status is 1 if a target is missed or a figure cannot be had.
"""

import argparse
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from process import KIB, Command, Failure, lines, numbers, output, started

MB = 1_000_000
SCALE = 10
TIME_GROWTH_MAX = 20
MEMORY_GROWTH_MAX = 12
INPUTS = ["capture.ttr", "perf.data"]
EXPORTS = ["blocks", "html", "timeline", "folded", "callgrind", "lcov", "perf", "snapshot"]
FEEDBACK = ["autofdo", "llvm-profgen", "bolt"]
COMMANDS = {
    "report": ["report"],
    "json": ["report", "--json"],
    "annotate": ["annotate"],
    "branches": ["decode", "--format", "branches"],
    "instructions": ["decode", "--format", "instructions"],
    **{name: ["export", "--format", name, "-o", "out"] for name in EXPORTS},
    **{name: ["export", "--format", name, "-o", "out", "--binary", "program"] for name in FEEDBACK},
}
# crowd.c traces this code, in which everything is 16 bytes long.
LOOP = ".globl main; .type main, %function; main: blr x1; b main; nop; nop; .size main, 16\n"
FUNCTION = ".type f{0}, %function; f{0}: cbz x0, .+12; nop; nop; ret; .size f{0}, 16\n"


@dataclass
class Shape:
    count: int
    calls: int
    shares_functions: bool = True


SHAPES = {
    "threads": Shape(1000, 100),
    "processes": Shape(1000, 100),
    "mappings": Shape(2000, 10),
    "functions": Shape(50, 1000, shares_functions=False),
}


@dataclass
class Cost:
    seconds: float
    bytes: int


def build_program(functions: int) -> None:
    with open("program.s", "w") as source:
        source.write(LOOP)
        source.writelines(FUNCTION.format(number) for number in range(functions))
    output(["aarch64-linux-gnu-as", "-g", "-o", "program.o", "program.s"])
    output(["aarch64-linux-gnu-ld", "-pie", "-e", "main", "--build-id", "-z", "max-page-size=16",
            "-z", "norelro", "-o", "program", "program.o"])


def prepare(build: Path, name: str, scale: int) -> None:
    """Writes the inputs to the current directory."""
    shape = SHAPES[name]
    count = shape.count * scale
    build_program(shape.calls * (1 if shape.shares_functions else count))
    ran, = numbers([build / "selftests/benchmark/crowd", name, str(count), str(shape.calls)])
    for path in INPUTS:
        # Line by line, to keep this script small.
        report = lines([build / "tracetool", "report", "--json", "--strict", path])
        counts = (re.search(r'"instructions": *(\d+)', line) for line in report)
        counted = max((int(count[1]) for count in counts if count), default=0)
        if counted != ran:
            raise Failure(f"{path} has {ran} instructions, and report counts {counted}")


def run_once(command: Command) -> Cost:
    with started(command, subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if os.path.isdir("out"):
        shutil.rmtree("out")
    Path("out").unlink(missing_ok=True)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * KIB)


def cost(command: Command, directory: Path, rounds: int) -> Cost:
    with contextlib.chdir(directory):
        return min((run_once(command) for _ in range(rounds)), key=lambda run: run.seconds)


def show(what: str, cells: list[str], remark: str = "") -> None:
    print(f"  {what:<26}{''.join(f'{cell:>9}' for cell in cells)}  {remark}".rstrip(), flush=True)


def compare(what: str, command: Command, directories: list[Path], rounds: int) -> bool:
    try:
        usual, large = (cost(command, directory, rounds) for directory in directories)
    except Failure as failure:
        show(what, [], f"FAILED: {failure}")
        return False
    time, memory = large.seconds / usual.seconds, large.bytes / usual.bytes
    met = time <= TIME_GROWTH_MAX and memory <= MEMORY_GROWTH_MAX
    show(what, [f"{usual.seconds:.3f}", f"{large.seconds:.3f}", f"{time:.1f}",
                f"{usual.bytes / MB:.0f}", f"{large.bytes / MB:.0f}", f"{memory:.1f}"],
         "met" if met else "MISSED")
    return met


def measure(name: str, arguments: argparse.Namespace, scratch: Path) -> int:
    """Returns the number of rows that fall short."""
    print(f"\n{SCALE} times the {name}: time may grow {TIME_GROWTH_MAX} times, and memory "
          f"{MEMORY_GROWTH_MAX}")
    directories = {scale: scratch / f"{name}-{scale}" for scale in (1, SCALE)}
    try:
        for scale, directory in directories.items():
            if not (directory / INPUTS[-1]).exists():
                directory.mkdir(parents=True, exist_ok=True)
                with contextlib.chdir(directory):
                    prepare(arguments.build, name, scale)
    except Failure as failure:
        show(name, [], f"FAILED: {failure}")
        return 1
    show("", ["seconds", "at 10x", "growth", "MB", "at 10x", "growth"])
    return sum(not compare(f"{command} {path}",
                           [arguments.build / "tracetool", *COMMANDS[command], "--threads", "1",
                            path], list(directories.values()), arguments.rounds)
               for command in arguments.only for path in arguments.inputs)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS),
                        metavar="COMMAND", help=f"run only these of: {', '.join(COMMANDS)}")
    parser.add_argument("--on", nargs="+", choices=SHAPES, default=list(SHAPES), metavar="SHAPE",
                        help="use only these shapes")
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=INPUTS,
                        help="read only this form")
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=1, metavar="N",
                        help="how often each process is timed (default 1)")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="keep the inputs there, and use those that it has")
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default="build",
                        metavar="DIR", help="make's output directory (default build)")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        short = sum(measure(name, arguments, Path(arguments.keep or scratch).resolve())
                    for name in arguments.on)
    print(f"\nMissed or failed: {short}" if short else "\nEvery target was met.")
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
