#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""usage: window.py LOG_DUMP RANGES [PROBED_ADDRESS...]

Checks that each trace ID's decoded instructions are the last that the model logged, and prints how
many of them there are, and how many came before. A probed instruction never runs in its own place,
so it is left out on one side, and the slot that the kernel steps it in on the other.
"""

import sys
from collections import defaultdict

INSTRUCTION = 4
# Linux puts the slots in the last page of the address space.
SLOTS = (1 << 48) - 4096

Streams = dict[str, list[int]]


def read(path: str) -> Streams:
    streams: Streams = defaultdict(list)
    with open(path, encoding="ascii") as lines:
        for line in lines:
            trace_id, start, end = line.split()[:3]
            streams[trace_id] += range(int(start, 16), int(end, 16), INSTRUCTION)
    return streams


def main() -> None:
    logged, decoded = read(sys.argv[1]), read(sys.argv[2])
    probed = {int(address, 16) for address in sys.argv[3:]}
    slots = SLOTS if probed else 1 << 64
    matched = earlier = 0
    for trace_id in sorted(logged.keys() | decoded.keys()):
        ran = [address for address in logged[trace_id] if address < slots]
        window = [address for address in decoded[trace_id] if address not in probed]
        if ran[max(len(ran) - len(window), 0):] != window:
            sys.exit(f"trace ID {trace_id}: its {len(window)} instructions do not end the log")
        matched += len(window)
        earlier += len(ran) - len(window)
    print(matched, earlier)


if __name__ == "__main__":
    main()
