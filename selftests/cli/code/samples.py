#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""usage: samples.py MACHINE PROGRAM ADDRESS:PERIOD...

Writes a perf.data with those samples of a program that is linked at a fixed address.
MACHINE is as uname has it.
"""
import struct
import subprocess
import sys

RECORD_MMAP, RECORD_COMM, RECORD_SAMPLE = 1, 3, 9
SAMPLE_IP, SAMPLE_TID, SAMPLE_PERIOD = 1, 2, 256
TYPE_SOFTWARE = 1
MISC_USER = 2
FEATURE_ARCH = 6
HEADER_SIZE, ATTR_SIZE = 104, 128
TASK = struct.pack("<II", 7, 7)


def record(kind: int, body: bytes) -> bytes:
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, MISC_USER, 8 + len(body)) + body


def mapping(program: str) -> bytes:
    headers = subprocess.check_output(["readelf", "-lW", program], text=True)
    code = next(line for line in headers.splitlines() if "LOAD" in line and "E 0x" in line)
    fields = code.split()
    offset, address, size = (int(fields[i], 16) for i in (1, 2, 4))
    return record(RECORD_MMAP, TASK + struct.pack("<3Q", address, size, offset)
                  + program.encode() + b"\0")


def sample(text: str) -> bytes:
    address, period = (int(part, 0) for part in text.split(":"))
    return record(RECORD_SAMPLE, struct.pack("<Q", address) + TASK + struct.pack("<Q", period))


def main() -> None:
    data = record(RECORD_COMM, TASK + b"sampled\0") + mapping(sys.argv[2])
    data += b"".join(map(sample, sys.argv[3:]))
    attr = struct.pack("<II3Q", TYPE_SOFTWARE, ATTR_SIZE, 0, 1,
                       SAMPLE_IP | SAMPLE_TID | SAMPLE_PERIOD).ljust(ATTR_SIZE + 16, b"\0")
    header = b"PERFILE2" + struct.pack("<6Q", HEADER_SIZE, len(attr), HEADER_SIZE, len(attr),
                                       HEADER_SIZE + len(attr), len(data))
    header += bytes(16) + (1 << FEATURE_ARCH).to_bytes(32, "little")
    machine = struct.pack("<I64s", 64, sys.argv[1].encode())
    features = struct.pack("<2Q", len(header + attr + data) + 16, len(machine))
    sys.stdout.buffer.write(header + attr + data + features + machine)


main()
