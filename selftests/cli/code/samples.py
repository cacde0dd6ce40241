#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes a perf.data with the given samples of a program."""
import argparse
import struct
import subprocess
import sys

RECORD_MMAP, RECORD_COMM, RECORD_SAMPLE = 1, 3, 9
SAMPLE_IP, SAMPLE_TID, SAMPLE_PERIOD = 1, 2, 256
TYPE_SOFTWARE = 1
MISC_USER = 2
FEATURE_BUILD_ID, FEATURE_ARCH = 2, 6
PAGE_SIZE = 4096
HEADER_SIZE, ATTR_SIZE = 104, 128
TASK = struct.pack("<II", 7, 7)


def record(kind: int, body: bytes, misc: int = MISC_USER) -> bytes:
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def mapping(program: str, path: str, base: int) -> bytes:
    headers = subprocess.check_output(["readelf", "-lW", program], text=True)
    code = next(line for line in headers.splitlines() if "LOAD" in line and "E 0x" in line)
    fields = code.split()
    offset, address, size = (int(fields[i], 16) for i in (1, 2, 4))
    before = offset % PAGE_SIZE
    place = struct.pack("<3Q", base + address - before, size + before, offset - before)
    return record(RECORD_MMAP, TASK + place + path.encode() + b"\0")


def sample(address: int, period: int, misc: int = MISC_USER, more_fields: bytes = b"") -> bytes:
    body = struct.pack("<Q", address) + TASK + struct.pack("<Q", period) + more_fields
    return record(RECORD_SAMPLE, body, misc)


def build_id_feature(build_id: str, path: str) -> dict[int, bytes]:
    entry = struct.pack("<i24s", -1, bytes.fromhex(build_id)) + path.encode() + b"\0"
    return {FEATURE_BUILD_ID: record(0, entry)}


def write(machine: str, records: bytes, features: dict[int, bytes], more_fields: int = 0,
          branch_type: int = 0) -> None:
    features = {**features, FEATURE_ARCH: struct.pack("<I64s", 64, machine.encode())}
    data = record(RECORD_COMM, TASK + b"sampled\0") + records
    attr = struct.pack("<II3Q40xQ", TYPE_SOFTWARE, ATTR_SIZE, 0, 1,
                       SAMPLE_IP | SAMPLE_TID | SAMPLE_PERIOD | more_fields,
                       branch_type).ljust(ATTR_SIZE + 16, b"\0")
    header = b"PERFILE2" + struct.pack("<6Q", HEADER_SIZE, len(attr), HEADER_SIZE, len(attr),
                                       HEADER_SIZE + len(attr), len(data))
    header += bytes(16) + sum(1 << number for number in features).to_bytes(32, "little")
    start = len(header + attr + data) + 16 * len(features)
    table = contents = b""
    for _, feature in sorted(features.items()):
        table += struct.pack("<2Q", start + len(contents), len(feature))
        contents += feature
    sys.stdout.buffer.write(header + attr + data + table + contents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--path", help="where the program was, if not where it is")
    parser.add_argument("--base", type=int, default=0, help="what loading added to its addresses")
    parser.add_argument("--build-id")
    parser.add_argument("machine", help="as uname has it")
    parser.add_argument("program")
    parser.add_argument("samples", nargs="*", metavar="LINK_ADDRESS:PERIOD")
    args = parser.parse_args()
    path = args.path or args.program
    records = mapping(args.program, path, args.base)
    for text in args.samples:
        address, period = (int(part, 0) for part in text.split(":"))
        records += sample(args.base + address, period)
    write(args.machine, records, build_id_feature(args.build_id, path) if args.build_id else {})


if __name__ == "__main__":
    main()
