#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""usage: window.py [--anywhere] LOG_DUMP RANGES [PROBED_ADDRESS...]

Checks that each trace ID's decoded instructions are the last that the model logged, and prints how
many of them there are, and how many came before. A probed instruction never runs in its own place,
so it is left out on one side, and the slot that the kernel steps it in on the other. With
--anywhere, they are one unbroken stretch of the log, which may go on after them.
"""

import sys
from array import array
from collections import defaultdict

INSTRUCTION = 4
# Linux puts the slots in the last page of the address space, which has 52 bits on a CPU with LPA2.
SLOTS = {(1 << bits) - offset for bits in (48, 52) for offset in range(1, 4097)}

Streams = dict[str, list[int]]


def read(path: str) -> Streams:
    streams: Streams = defaultdict(list)
    with open(path, encoding="ascii") as lines:
        for line in lines:
            trace_id, start, end = line.split()[:3]
            streams[trace_id] += range(int(start, 16), int(end, 16), INSTRUCTION)
    return streams


def locate(window: list[int], ran: list[int], anywhere: bool) -> int:
    """How many instructions came before the window, or -1 if it is not there."""
    if anywhere:
        part, whole = array("Q", window), array("Q", ran)
        return whole.tobytes().rfind(part.tobytes()) // whole.itemsize
    start = max(len(ran) - len(window), 0)
    return start if ran[start:] == window else -1


def main() -> None:
    anywhere = sys.argv[1] == "--anywhere"
    log, ranges, *probes = sys.argv[1 + anywhere:]
    logged, decoded = read(log), read(ranges)
    probed = {int(address, 16) for address in probes}
    matched = earlier = 0
    for trace_id in sorted(logged.keys() | decoded.keys()):
        ran = [address for address in logged[trace_id] if not (probed and address in SLOTS)]
        window = [address for address in decoded[trace_id] if address not in probed]
        start = locate(window, ran, anywhere)
        if start < 0:
            sys.exit(f"trace ID {trace_id}: its {len(window)} instructions are not the log's")
        matched += len(window)
        earlier += start
    print(matched, earlier)


if __name__ == "__main__":
    main()
