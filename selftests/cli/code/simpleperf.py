#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""usage: simpleperf.py 128|132 [damaged|copies]

Writes a perf.data with simpleperf's symbols in that section, and a sample in each function.
"""
import struct
import sys

from samples import TASK, record, sample, write

RECORD_MMAP2 = 10
MISC_KERNEL, MISC_USER = 1, 2
KERNEL, MODULE, ELF, DEX = range(4)
PROT_READ, PROT_CODE, PROT_JIT = 1, 5, 0x4000
TEXT, MODULES = 0xffffff8008000000, 0xffffff8001000000


def fixed(path: bytes, kind: int, base: int, offset: int, address: int, name: bytes) -> bytes:
    body = path + b"\0" + struct.pack("<IQIQI", kind, base, 1, address, 16) + name + b"\0"
    if kind == DEX:
        return body + struct.pack("<IQ", 1, 44)
    return body if kind == KERNEL else body + struct.pack("<Q", offset)


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, bytes):
        return varint(number << 3 | 2) + varint(len(value)) + value
    return varint(number << 3) + varint(value) if value else b""


def message(path: bytes, kind: int, base: int, offset: int, address: int, name: bytes) -> bytes:
    own = {KERNEL: b"", MODULE: field(7, field(1, offset)), ELF: field(6, field(1, offset)),
           DEX: field(5, field(1, b"\x2c"))}
    return (field(1, path) + field(2, kind) + field(3, base) + field(99, b"a later field")
            + field(4, field(1, address) + field(2, 16) + field(3, name)) + own[kind])


def mapping(path: bytes, start: int, size: int, offset: int, prot: int, misc: int,
            inode: int = 0) -> bytes:
    body = struct.pack("<3Q8xQ8xII", start, size, offset, inode, prot, 0)
    return record(RECORD_MMAP2, TASK + body + path + b"\0", misc)


def main() -> None:
    feature, variant = int(sys.argv[1]), sys.argv[2:]
    encode = fixed if feature == 128 else message
    library, dex, jit = b"/data/base.apk!/lib/x.so", b"/system/a.jar", b"jit_app_cache:0-99"
    kernel, module = b"[kernel.kallsyms]", b"/vendor/m.ko"
    native = b"n" * 500000 if variant == ["copies"] else b"_Z6nativev"
    files = [encode(library, ELF, 0x5000, 0x4000, 0x5100, native),
             encode(dex, DEX, 0, 0, 0x2100, b"A.interpreted"),
             encode(jit, ELF, 0, 0, 0x30000, b"A.compiled"),
             encode(kernel, KERNEL, 0, 0, TEXT + 0x100, b"in_kernel"),
             encode(module, MODULE, 0x20, 0x120, 0x40, b"in_module")]
    if variant == ["damaged"]:
        files[1] = files[1][:-20]
    records = (mapping(kernel, 0, 2**64 - 1, 0, 0, MISC_KERNEL) if feature == 128 else
               mapping(kernel, TEXT, 0x1000, 0, 0, MISC_KERNEL))
    records += (mapping(library, 0x10000, 0x1000, 0x4000, PROT_CODE, MISC_USER)
                + mapping(dex, 0x20000, 0x1000, 0x2000, PROT_READ, MISC_USER)
                + mapping(jit, 0x30000, 16, 77, PROT_JIT, MISC_USER)
                + mapping(module, MODULES, 0x1000, 0, 0, MISC_KERNEL))
    for inode in range(1, 20 if variant == ["copies"] else 0):
        records += mapping(library, inode << 20, 0x1000, 0x4000, PROT_CODE, MISC_USER, inode)
    records += (sample(0x10104, 5) + sample(0x20104, 4) + sample(0x30004, 3)
                + sample(TEXT + 0x104, 2, MISC_KERNEL) + sample(MODULES + 0x144, 1, MISC_KERNEL))
    write("aarch64", records, {feature: b"".join(struct.pack("<I", len(f)) + f for f in files)})


main()
