#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Measures the decoder's speed beside libopencsd and perf, and its memory.

Recordings
  They are of Debian's programs on seeded input that never repeats, made on the virtual board
  on first use and kept in its cache. All but the last come from Linux's drivers and perf.

  xz, sqlite3, python3  one thread, ETMv4 in formatter frames. The guest has no .pyc files, so
                        most of python3's trace is of compiling the modules that it imports
  options               sqlite3 with timestamps, cycle counts (threshold 256) and the return stack
  switches              a pipeline of four processes on two CPUs, ETE, with timestamps
  capture               that pipeline through tracetool's module, two CPUs sharing an ETR

  A recording is not timed unless it has no serious loss, and the profile, the report and
  libopencsd all count exactly the same number of instructions in the whole of it.

Measurements
  profile   export --format blocks, against libopencsd counting instructions (opencsd_count.c)
  report    report, against perf report --itrace=i1i
  branches  decode --format branches, against perf script --itrace=b (sqlite3 and options);
            these recordings have no target for it
  threads   the profile on two threads, against one; the outputs must be the same
  memory    the peak resident set, less the images, of report and of decode --format ranges
            with the default threads. The inputs are "capture" with its trace records
            repeated to 100 MB and to 1 GB, written to $TMPDIR

Method
  A time is the best wall time of a whole process, with its output discarded. tracetool decodes
  the whole recording, on one thread unless stated, in turn with its peer. The peers are too slow
  for that, so each decodes a short and a long prefix, and the line through those two times is
  extended to the recording's number of instructions. A peer's start-up thus counts only once.
  MB is 1,000,000 bytes of trace as the sink wrote it.

The status is 1 if a target is missed or a figure cannot be had.
"""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from process import Command, Failure, best_seconds, numbers, output, peak_bytes, piped_peak_bytes
from recording import Prefix, Recording

MB = 1_000_000
RECORDINGS = ["xz", "sqlite3", "python3", "options", "switches", "capture"]
OPENCSD_PREFIXES = (1 << 18, 4 << 20)
PERF_PREFIXES = (1 << 16, 1 << 18)
MEMORY_SIZES = (100 * MB, 1000 * MB)
MEMORY_LIMIT = 200 * MB
MEMORY_COMMANDS = {"report": ["report"], "ranges": ["decode", "--format", "ranges"]}


@dataclass
class Row:
    what: str
    figures: list[str]
    target: str
    met: bool


@dataclass
class Measurement:
    title: str
    columns: list[str]
    recordings: list[str]
    rows: Callable[[Recording, int], Iterator[Row]]


def speed_row(recording: Recording, ours: float, theirs: float, least: float) -> Row:
    rates = [f"{recording.size / MB / time:.2f}" for time in (ours, theirs)]
    return Row(recording.name, [f"{ours:.3f}", *rates, f"{theirs / ours:.2f}"],
               f">= {least}" if least else "", theirs / ours >= least)


def race(recording: Recording, command: Command, prefixes: list[Prefix], rounds: int,
         least: float) -> Row:
    short, long = prefixes
    ours, first, second = best_seconds([command, short.command, long.command], rounds)
    if second <= first or long.instructions <= short.instructions:
        raise Failure("the peer did no more work on the longer prefix")
    each = (second - first) / (long.instructions - short.instructions)
    theirs = second + each * (recording.instructions - long.instructions)
    return speed_row(recording, ours, theirs, least)


def profile_rows(recording: Recording, rounds: int) -> Iterator[Row]:
    prefixes = [recording.opencsd_prefix(size) for size in OPENCSD_PREFIXES]
    yield race(recording, recording.profile(), prefixes, rounds,
               30 if recording.name == "options" else 60)


def report_rows(recording: Recording, rounds: int) -> Iterator[Row]:
    peer = ["report", "--stdio", "--itrace=i1i"]
    prefixes = [recording.perf_prefix(peer, size) for size in PERF_PREFIXES]
    yield race(recording, recording.ours("report"), prefixes, rounds, 40)


def branches_rows(recording: Recording, rounds: int) -> Iterator[Row]:
    prefixes = [recording.perf_prefix(["script", "--itrace=b"], size) for size in PERF_PREFIXES]
    yield race(recording, recording.ours("decode", "--format", "branches"), prefixes, rounds, 0)


def threads_rows(recording: Recording, rounds: int) -> Iterator[Row]:
    commands = [recording.profile(threads=2), recording.profile(threads=1)]
    if output(commands[0]) != output(commands[1]):
        raise Failure("two threads give another profile than one")
    two, one = best_seconds(commands, rounds)
    yield speed_row(recording, two, one, 1.5)


def memory_rows(recording: Recording, _rounds: int) -> Iterator[Row]:
    file = recording.scratch / "long.ttr"
    for least in MEMORY_SIZES:
        size, images = numbers([recording.helpers / "lengthen", recording.trace, file, str(least)])
        for name, arguments in MEMORY_COMMANDS.items():
            command: Command = [recording.tool, *arguments]
            with ThreadPoolExecutor() as pool:
                runs = [pool.submit(peak_bytes, [*command, file]),
                        pool.submit(piped_peak_bytes, [*command, "-"], file)]
            peaks = [run.result() - images for run in runs]
            yield Row(name, [f"{figure / MB:.0f}" for figure in (size, images, *peaks)],
                      f"< {MEMORY_LIMIT // MB}", max(peaks) < MEMORY_LIMIT)


def speed_columns(peer: str) -> list[str]:
    return ["seconds", "MB/s", f"{peer} MB/s", "times"]


FROM_PERF = [name for name in RECORDINGS if name != "capture"]
MEASUREMENTS = {
    "profile": Measurement("Exact profile, against libopencsd (scaled from a prefix)",
                           speed_columns("peer"), RECORDINGS, profile_rows),
    "report": Measurement("report, against perf report --itrace=i1i (scaled from a prefix)",
                          speed_columns("peer"), FROM_PERF, report_rows),
    "branches": Measurement("Branches as text, against perf script (scaled from a prefix)",
                            speed_columns("peer"), ["sqlite3", "options"], branches_rows),
    "threads": Measurement("Exact profile on two threads, against one",
                           speed_columns("one's"), RECORDINGS, threads_rows),
    "memory": Measurement("Peak MB beside the images (capture, with its trace records repeated)",
                          ["trace", "images", "from a file", "from a pipe"], ["capture"],
                          memory_rows),
}


def show(what: str, cells: list[str], remark: str = "") -> None:
    print(f"  {what:<10}{''.join(f'{cell:>13}' for cell in cells)}  {remark}".rstrip(), flush=True)


def show_machine(rounds: int) -> None:
    model = re.search(r"Model name:\s*(.*)", output(["env", "LC_ALL=C", "lscpu"]))
    print(f"{model[1] if model else os.uname().machine}, {len(os.sched_getaffinity(0))} CPUs, "
          f"load {os.getloadavg()[0]:.1f}, best of {rounds}")
    print(", ".join(output(["dpkg-query", "--show", "--showformat", "${Package} ${Version}\n",
                            "libopencsd1", "linux-perf"]).splitlines()))


def prepare(names: list[str], open_recording: Callable[[str], Recording]) -> list[Recording]:
    """Returns those that are fit to be timed."""
    print("\nRecordings, whose instruction totals equal libopencsd's")
    show("", ["MB", "instructions"], "gaps")
    fit = []
    for name in names:
        try:
            recording = open_recording(name)
            gaps = recording.check()
            show(name, [f"{recording.size / MB:.1f}", str(recording.instructions)], gaps)
            fit.append(recording)
        except Failure as failure:
            show(name, [], f"FAILED: {failure}")
    show("in all", [f"{sum(recording.size for recording in fit) / MB:.1f}"])
    return fit


def measure(measurement: Measurement, recordings: list[Recording], rounds: int) -> int:
    """Returns the number of rows that fall short."""
    short = 0
    chosen = [recording for recording in recordings if recording.name in measurement.recordings]
    if chosen:
        print(f"\n{measurement.title}")
        show("", [*measurement.columns, "target"])
    for recording in chosen:
        try:
            for row in measurement.rows(recording, rounds):
                verdict = "met" if row.met else "MISSED"
                show(row.what, [*row.figures, row.target], verdict if row.target else "")
                short += not row.met
        except Failure as failure:
            show(recording.name, [], f"FAILED: {failure}")
            short += 1
    return short


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=MEASUREMENTS, default=list(MEASUREMENTS),
                        metavar="MEASUREMENT", help="take only these measurements")
    parser.add_argument("--on", nargs="+", choices=RECORDINGS, default=RECORDINGS,
                        metavar="RECORDING", help="use only these recordings")
    parser.add_argument("--rounds", type=int, default=3, metavar="N",
                        help="how often each process is timed (default 3)")
    parser.add_argument("--build", type=Path, default=Path("build"), metavar="DIR",
                        help="make's output directory (default build)")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    arguments.on = [name for name in arguments.on
                    if any(name in MEASUREMENTS[only].recordings for only in arguments.only)]
    if not arguments.on:
        parser.error("those measurements use none of those recordings")
    if not (arguments.build / "selftests/benchmark/opencsd_count").exists():
        parser.error(f"{arguments.build} lacks the peer: run make benchmark BENCHMARK='OPTIONS'")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    show_machine(arguments.rounds)
    with tempfile.TemporaryDirectory() as scratch:
        fit = prepare(arguments.on,
                      partial(Recording, build=arguments.build.resolve(), scratch=Path(scratch)))
        short = len(arguments.on) - len(fit)
        for name in arguments.only:
            short += measure(MEASUREMENTS[name], fit, arguments.rounds)
    print(f"\nMissed or failed: {short}" if short else "\nEvery target was met.")
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
