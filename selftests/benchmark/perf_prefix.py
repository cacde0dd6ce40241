# SPDX-License-Identifier: MIT
"""Makes perf stop early. It has no option for that, but decodes only what AUX records announce."""

import shutil
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

DATA_SECTION = struct.Struct("<40xQQ")
RECORD_HEADER = struct.Struct("<I2xH")
U64 = struct.Struct("<Q")
PERF_RECORD_AUX = 11
PERF_RECORD_AUXTRACE = 71
FRAME_SIZE = 16


def read(file: BinaryIO, offset: int, layout: struct.Struct) -> tuple[int, ...]:
    file.seek(offset)
    return layout.unpack(file.read(layout.size))


def aux_size_offsets(file: BinaryIO) -> Iterator[int]:
    offset, length = read(file, 0, DATA_SECTION)
    end = offset + length
    while offset < end:
        kind, size = read(file, offset, RECORD_HEADER)
        body = offset + RECORD_HEADER.size
        if kind == PERF_RECORD_AUX:
            yield body + U64.size
        elif kind == PERF_RECORD_AUXTRACE:
            size += read(file, body, U64)[0]
        offset += size


def write_prefix(source: Path, copy: Path, size: int) -> None:
    """Copies a perf.data file, with only its first `size` bytes of trace announced."""
    shutil.copyfile(source, copy)
    with copy.open("r+b") as file:
        for offset in aux_size_offsets(file):
            kept = min(read(file, offset, U64)[0], size - size % FRAME_SIZE)
            size -= kept
            file.seek(offset)
            file.write(U64.pack(kept))
