#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""usage: spe.py TRACETOOL

Measures report on 100 MB of generated SPE records, beside perf report, and its memory on those and
on a fifth of them. A time is the best processor time of a whole process. By default perf makes a
profile for each kind of miss, as report does; with --itrace=i1i it only counts the samples.

The status is 1 if a target is missed.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from peers import perf_peers
from process import Command, best_times, output, peak_bytes

MB = 1_000_000
SIZES = (20 * MB, 100 * MB)
ROUNDS = 3
TIMES_LEAST = 10
MEMORY_LIMIT = 250 * MB
GENERATE = Path(__file__).resolve().parents[1] / "spe/synthesise.py"


def generate(directory: Path, size: int) -> Command:
    """Returns report's arguments. The samples fall on 128,000 instructions."""
    output([GENERATE, "--context", "--event-filter", "--cpus", "16", "--functions", "2000",
            "--slice", "20000", "--size", str(size), directory])
    return ["report", "--symfs", directory, directory / "perf.data"]


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def main() -> int:
    perf = perf_peers()[-1]
    with tempfile.TemporaryDirectory() as scratch:
        small, large = ([sys.argv[1], *generate(Path(scratch, str(size)), size)] for size in SIZES)
        theirs = perf.command("report", "--stdio", *large[2:4], "-i", large[4])
        peaks = [peak_bytes(command) for command in (small, large, theirs)]
        ours, full, counts = (times.processor for times in
                              best_times([large, theirs, [*theirs, "--itrace=i1i"]], ROUNDS))
        samples = json.loads(output([*large, "--json"]))["samples"]
    fast, bounded = full / ours >= TIMES_LEAST, max(peaks[:2]) < MEMORY_LIMIT
    print(f"\nSPE, {SIZES[1] // MB} MB of {samples} records, load {os.getloadavg()[0]:.1f}\n"
          f"  report: {ours:.2f} s\n"
          f"  {perf.name} report: {full:.2f} s, {full / ours:.1f} times as long "
          f"(>= {TIMES_LEAST}) {verdict(fast)}\n"
          f"  the same with --itrace=i1i: {counts:.2f} s, {counts / ours:.1f} times as long\n"
          f"  peak MB: {peaks[1] // MB}, and {peaks[0] // MB} on {SIZES[0] // MB} MB "
          f"(< {MEMORY_LIMIT // MB}) {verdict(bounded)}; {perf.name} has {peaks[2] // MB}")
    return 0 if fast and bounded else 1


if __name__ == "__main__":
    sys.exit(main())
