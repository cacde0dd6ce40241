#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Measures the decoder's speed beside libopencsd and perf, and its memory.

Recordings
  Each is over 100 MB of trace, of Debian's programs on seeded input that never repeats. They are
  made on the virtual board on first use, and kept in its cache. All but "capture" come from
  Linux's drivers and perf. NAME-timed is NAME with timestamps.

  xz, sqlite3, python3  one thread, ETMv4 in formatter frames. The guest has no .pyc files, so
                        much of python3's trace is of compiling the modules that it imports
  options               sqlite3 with timestamps, cycle counts (threshold 256) and the return stack
  switches              a pipeline of four processes on two CPUs, ETE, with timestamps
  capture               that pipeline through tracetool's module, two CPUs sharing an ETR

  A recording is not timed unless it has no serious loss, and the profile, the report and
  libopencsd all count exactly the same number of instructions in the whole of it.

Measurements
  stacks    each view that needs call stacks: its time against that of report --flat, and its
            speed on two threads against one. Both must give the same output
  parts     report of a part of "capture-timed" against the whole report, and diff of it with
            itself against two reports
  profile   export --format blocks, against libopencsd counting instructions (opencsd_count.c)
  report    report, against perf report --itrace=i1i
  branches  decode --format branches, against perf script --itrace=b (sqlite3 and options);
            these recordings have no target for it
  threads   the profile on two threads, against one
  compress  "capture" as capture --compress would store it: its size, and the time of report
  memory    the peak resident set, less the images, of report, the HTML page and decode --format
            ranges, with the default threads. The input is "capture", and then that with its
            trace records repeated to 1 GB, written to $TMPDIR

Method
  A time is the best processor time of a whole process, with its output discarded, on one
  thread. Two threads are compared with one by wall time. Commands that are compared take turns.
  The peers are this machine's perf and libopencsd and Debian's newest, and the faster one counts.
  They are too slow to decode a whole recording, so each decodes a short and a long prefix, and
  the line through those two times is extended to the recording's number of instructions. A
  peer's start-up thus counts only once. MB is 1,000,000 bytes of trace as the sink wrote it.

The status is 1 if a target is missed or a figure cannot be had.
"""

import argparse
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from peers import Peer, opencsd_peers, perf_peers
from process import (Command, Failure, best_times, digest, numbers, output, peak_bytes,
                     piped_peak_bytes)
from recording import Prefix, Recording

MB = 1_000_000
FROM_PERF = ["xz", "xz-timed", "sqlite3", "sqlite3-timed", "python3", "python3-timed", "options",
             "switches"]
RECORDINGS = [*FROM_PERF, "capture", "capture-timed"]
OPENCSD_PREFIXES = (1 << 17, 2 << 20)
PERF_PREFIXES = (1 << 16, 1 << 18)
MEMORY_SIZES = (1, 1000 * MB)
MEMORY_LIMIT = 250 * MB


def export(name: str) -> list[str]:
    return ["export", "--format", name, "-o", "-"]


# Each has the most that its time may be, in times that of report --flat.
STACK_VIEWS = {"report": (["report"], 2.5), "durations": (["report", "--durations"], 4),
               **{name: (export(name), 4) for name in ("folded", "callgrind", "html")}}
STACK_SPEED_UP = 1.6
MEMORY_COMMANDS = {"report": ["report"], "html": export("html"),
                   "ranges": ["decode", "--format", "ranges"]}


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


def rate(recording: Recording, seconds: float) -> str:
    return f"{recording.size / MB / seconds:.2f}"


def whole_time(recording: Recording, short: Prefix, long: Prefix, rounds: int) -> float:
    first, second = (times.processor
                     for times in best_times([short.command, long.command], rounds))
    if second <= first or long.instructions <= short.instructions:
        raise Failure("it did no more work on the longer prefix")
    each = (second - first) / (long.instructions - short.instructions)
    return second + each * (recording.instructions - long.instructions)


def race(recording: Recording, command: Command, peers: list[Peer],
         prefix: Callable[[Peer, int], Prefix], sizes: tuple[int, int], rounds: int,
         least: float) -> Row:
    times = {}
    for peer in peers:
        try:
            short, long = (prefix(peer, size) for size in sizes)
            times[peer.name] = whole_time(recording, short, long, rounds)
        except Failure as failure:
            show(recording.name, [], f"leaving out {peer.name}: {failure}")
    if not times:
        raise Failure("no peer can decode it")
    fastest = min(times, key=times.__getitem__)
    ours = best_times([command], rounds)[0].processor
    return Row(recording.name, [rate(recording, ours), fastest, rate(recording, times[fastest]),
                                f"{times[fastest] / ours:.1f}"],
               f">= {least}" if least else "", times[fastest] / ours >= least)


def check_threads_agree(one: Command, two: Command) -> None:
    if digest(one) != digest(two):
        raise Failure("two threads give another result than one")


def stacks_rows(recording: Recording, rounds: int) -> Iterator[Row]:
    commands = [recording.ours(*arguments, threads=threads)
                for arguments, _ in STACK_VIEWS.values() for threads in (1, 2)]
    for pair in zip(commands[::2], commands[1::2]):
        check_threads_agree(*pair)
    flat, *times = best_times([recording.ours("report", "--flat"), *commands], rounds)
    yield Row(recording.name, ["--flat", rate(recording, flat.processor), "", ""], "", True)
    for (name, (_, most)), one, two in zip(STACK_VIEWS.items(), times[::2], times[1::2]):
        ratio, speed_up = one.processor / flat.processor, one.wall / two.wall
        yield Row("", [name, rate(recording, one.processor), f"{ratio:.2f}", f"{speed_up:.2f}"],
                  f"<= {most}, >= {STACK_SPEED_UP}", ratio <= most and speed_up >= STACK_SPEED_UP)


def parts_rows(recording: Recording, rounds: int) -> Iterator[Row]:
    whole = json.loads(output(recording.ours("report", "--json", "--by", "thread")))
    function = max((each for each in whole["functions"] if 100 <= each["calls"] <= 100_000),
                   key=lambda each: int(each["total_instructions"]))
    name, moment = function["name"], function["duration"]["slowest"]["start"]
    parts = {"--tid": ["--tid", str(whole["groups"][0]["tid"])], "--time": ["--time", f",{moment}"],
             "--within F": ["--within", name],
             "--within F#N": ["--within", f"{name}#{function['calls'] // 2}"],
             "--within F#slowest": ["--within", f"{name}#slowest"]}
    commands = {what: recording.ours("report", *options) for what, options in parts.items()}
    commands["diff"] = [*recording.ours("diff"), recording.trace]
    report, *times = best_times([recording.ours("report"), *commands.values()], rounds)
    for what, time in zip(commands, times):
        most, ratio = 2 if what == "diff" else 1, time.processor / report.processor
        yield Row(what, [f"{time.processor:.2f}", f"{ratio:.2f}"], f"<= {most}", ratio <= most)


def profile_rows(recording: Recording, rounds: int) -> Iterator[Row]:
    yield race(recording, recording.profile(), opencsd_peers(recording.counter),
               recording.opencsd_prefix, OPENCSD_PREFIXES, rounds,
               45 if recording.name == "options" else 60)


def report_rows(recording: Recording, rounds: int) -> Iterator[Row]:
    yield race(recording, recording.ours("report"), perf_peers(),
               partial(recording.perf_prefix, ["report", "--stdio", "--itrace=i1i"]),
               PERF_PREFIXES, rounds, 40)


def branches_rows(recording: Recording, rounds: int) -> Iterator[Row]:
    yield race(recording, recording.ours("decode", "--format", "branches"), perf_peers(),
               partial(recording.perf_prefix, ["script", "--itrace=b"]), PERF_PREFIXES, rounds, 0)


def threads_rows(recording: Recording, rounds: int) -> Iterator[Row]:
    commands = [recording.profile(threads=1), recording.profile(threads=2)]
    check_threads_agree(*commands)
    one, two = (times.wall for times in best_times(commands, rounds))
    yield Row(recording.name, [rate(recording, one), rate(recording, two), f"{one / two:.2f}"],
              ">= 1.5", one / two >= 1.5)


def compress_rows(recording: Recording, rounds: int) -> Iterator[Row]:
    files = {"plain": recording.trace, "compressed": recording.scratch / "compressed.ttr"}
    output([recording.helpers / "lengthen", recording.trace, files["compressed"], "1", "compress"])
    if len({digest([recording.tool, "report", file]) for file in files.values()}) != 1:
        raise Failure("the compressed file gives another report")
    for name, file in files.items():
        one, two = best_times([[recording.tool, "report", "--threads", threads, file]
                               for threads in "12"], rounds)
        yield Row(name, [f"{file.stat().st_size / MB:.1f}", f"{one.wall:.3f}", f"{two.wall:.3f}"],
                  "", True)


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


RACE_COLUMNS = ["MB/s", "faster peer", "its MB/s", "times"]
MEASUREMENTS = {
    "stacks": Measurement("Views with call stacks", ["view", "MB/s", "times --flat", "two threads"],
                          RECORDINGS, stacks_rows),
    "parts": Measurement("Parts and diff", ["seconds", "times report"], ["capture-timed"],
                         parts_rows),
    "profile": Measurement("Exact profile, against libopencsd (scaled from a prefix)",
                           RACE_COLUMNS, RECORDINGS, profile_rows),
    "report": Measurement("report, against perf report --itrace=i1i (scaled from a prefix)",
                          RACE_COLUMNS, FROM_PERF, report_rows),
    "branches": Measurement("Branches as text, against perf script (scaled from a prefix)",
                            RACE_COLUMNS, ["sqlite3", "options"], branches_rows),
    "threads": Measurement("Exact profile on two threads, against one",
                           ["one, MB/s", "two, MB/s", "times"], RECORDINGS, threads_rows),
    "compress": Measurement("A compressed capture, and the seconds that report takes on it",
                            ["file, MB", "one thread", "two threads"], ["capture"], compress_rows),
    "memory": Measurement("Peak MB beside the images", ["trace", "images", "from a file",
                                                        "from a pipe"], ["capture"], memory_rows),
}


def show(what: str, cells: list[str], remark: str = "") -> None:
    print(f"  {what:<14}{''.join(f'{cell:>15}' for cell in cells)}  {remark}".rstrip(), flush=True)


def show_machine(rounds: int, counter: Path) -> None:
    model = re.search(r"Model name:\s*(.*)", output(["env", "LC_ALL=C", "lscpu"]))
    print(f"{model[1] if model else os.uname().machine}, {len(os.sched_getaffinity(0))} CPUs, "
          f"load {os.getloadavg()[0]:.1f}, best of {rounds}")
    print("Peers:", ", ".join(peer.name for peer in opencsd_peers(counter) + perf_peers()))


def prepare(names: list[str], open_recording: Callable[[str], Recording]) -> list[Recording]:
    """Returns those that are fit to be timed."""
    print("\nRecordings, whose instruction totals equal libopencsd's")
    show("", ["MB", "instructions"], "gaps")
    fit = []

    def check(name: str) -> tuple[Recording, str]:
        recording = open_recording(name)
        return recording, recording.check()

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for name, result in [(name, pool.submit(check, name)) for name in names]:
            try:
                recording, gaps = result.result()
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
    show_machine(arguments.rounds,
                 arguments.build.resolve() / "selftests/benchmark/opencsd_count")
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
