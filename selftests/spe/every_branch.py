#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Runs an arm64 program under qemu-user, and writes a perf.data in which SPE sampled its every
branch. PYTHONPATH must have selftests/cli/code.
"""
import argparse
import os
import struct
import sys

import branch_stacks
import samples
import synthesise

TID, USER = 100, 0x80


def records(run: branch_stacks.Run, with_previous: bool) -> bytes:
    packets, previous = [], 0
    for place, following in zip(run.places, run.places[1:]):
        taken = run.is_taken(place, following)
        if place in run.code and branch_stacks.JUMPS.match(run.code[place][1]):
            packets += [synthesise.address(0, place, USER), b"\x4a\x01",
                        synthesise.address(1, following, USER),
                        synthesise.address(4, previous, USER) if with_previous else b"",
                        struct.pack("<BHB", 0x52,
                                    synthesise.RETIRED | (0 if taken else synthesise.NOT_TAKEN), 1)]
        previous = following if taken else previous
    return b"".join(packets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--previous", action="store_true", help="with the last branch's target")
    parser.add_argument("--filters", type=int, nargs=3, default=[0, 0, 0],
                        help="event_filter, min_latency and inv_event_filter, to claim only")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    run = branch_stacks.Run("aarch64", args.command)
    recording = synthesise.Recording(argparse.Namespace(
        seed=1, functions=1, scope="thread", cpus=1, version=1, midr=[0]))
    recording.filters = args.filters
    recording.describe()
    mapping = run.mapping(os.path.abspath(args.command[0]))
    recording.put(branch_stacks.RECORD_MMAP2, struct.pack("<II", TID, TID) + mapping[16:], TID,
                  misc=samples.MISC_USER)
    ring = recording.rings[0]
    ring.data += records(run, args.previous)
    recording.stop(ring, 0)
    recording.drain(ring)
    sys.stdout.buffer.writelines(recording.as_file())


if __name__ == "__main__":
    main()
