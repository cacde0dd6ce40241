#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Runs a static AArch64 program under qemu-user, and writes what ran as unformatted ETMv4 trace.

usage: emulate.py TRACE PROGRAM [ARGUMENT]...

It lets a test have the trace of a compiled program without booting the board. The program must
have one thread, take no signal and be linked at a fixed address below 4 GiB.
"""

import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

TAKEN, NOT_TAKEN, SYSTEM_CALL, TRACE_ON = b"\xf7", b"\xf6", b"\x06\x05", b"\x04"
SYNC_AND_INFO = bytes(11) + b"\x80\x01\x00"
PT_LOAD = 1


def address(value: int, header: int = 0x9a) -> bytes:
    return bytes([header, value >> 2 & 127, value >> 9 & 127, value >> 16 & 255, value >> 24])


def start_at(value: int) -> bytes:
    return TRACE_ON + address(value, 0x82) + b"\x30"


def instruction_at(elf: bytes, place: int) -> int:
    table, = struct.unpack_from("<Q", elf, 32)
    size, count = struct.unpack_from("<HH", elf, 54)
    for header in range(table, table + size * count, size):
        kind, _, offset, start, _, length = struct.unpack_from("<IIQQQQ", elf, header)
        if kind == PT_LOAD and start <= place < start + length:
            return int(struct.unpack_from("<I", elf, offset + place - start)[0])
    sys.exit(f"{place:#x} is not in the program")


def packets(word: int, place: int, following: int) -> bytes:
    is_jump, is_barrier = word & 0x7c000000 == 0x14000000, word & 0xfffff0ff == 0xd50330df
    is_conditional = word & 0xff000000 == 0x54000000 or word & 0x7c000000 == 0x34000000
    if is_jump or is_barrier:
        return TAKEN
    if is_conditional:
        return NOT_TAKEN if following == place + 4 else TAKEN
    if word & 0xfe000000 == 0xd6000000:
        return TAKEN + address(following)
    if word & 0xffe0001f == 0xd4000001:
        return SYSTEM_CALL + address(place + 4) + start_at(following)
    return b""


def main() -> None:
    with tempfile.NamedTemporaryFile() as log:
        # QEMU 8.1 renamed the variable.
        subprocess.run(["qemu-aarch64", "-cpu", "cortex-a57", "-d", "exec,nochain", "-D", log.name,
                        *sys.argv[2:]], check=True,
                       env=os.environ | {"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1"})
        places = [int(line.split(b"/")[1], 16) for line in log if line.startswith(b"Trace")]
    elf = Path(sys.argv[2]).read_bytes()
    words = {place: instruction_at(elf, place) for place in set(places)}
    steps = (packets(words[at], at, to) for at, to in zip(places, places[1:]))
    Path(sys.argv[1]).write_bytes(SYNC_AND_INFO + start_at(places[0]) + b"".join(steps) +
                                  SYSTEM_CALL + address(places[-1] + 4))


if __name__ == "__main__":
    main()
