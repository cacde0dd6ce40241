#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""usage: perf_to_snapshot.py PERF_DATA CPU SYMFS DIRECTORY

Turn a recording of one process on one CPU into a snapshot for trc_pkt_lister. perf's own decoding
is not exact: when libopencsd pauses in a buffer's last frame, perf drops the rest of that frame.
"""

import mmap
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PERF_HEADER_DATA = 40
PERF_RECORD_MMAP2 = 10
PERF_RECORD_AUXTRACE_INFO = 70
PERF_RECORD_AUXTRACE = 71
MMAP2_NAME = 64
ETE_MAGIC = 0x5050505050505050
CS_ETM_HEADER_WORDS = 4
REGISTERS = "CONFIGR TRACEIDR IDR0 IDR1 IDR2 IDR8 AUTHSTATUS DEVARCH".split()
ELF_PHOFF, ELF_PHNUM, ELF_PHENTSIZE = 32, 56, 56


class Region(NamedTuple):
    file: Path
    address: int
    length: int
    offset: int


def records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each record's type and body; an AUXTRACE record's is its AUX offset, then its trace."""
    at, size = struct.unpack_from("<2Q", data, PERF_HEADER_DATA)
    end = at + size
    while at < end:
        kind, _, size = struct.unpack_from("<IHH", data, at)
        body = data[at + 8:at + size]
        at += size
        if kind == PERF_RECORD_AUXTRACE:
            size, = struct.unpack_from("<Q", body)
            body = body[8:16] + data[at:at + size]
            at += size
        yield kind, body


def join_trace(pieces: list[bytes]) -> bytes:
    """perf pads each piece with zeros, which the next piece's offset cuts off again."""
    trace = bytearray()
    for piece in pieces:
        trace[struct.unpack_from("<Q", piece)[0]:] = piece[8:]
    return bytes(trace)


def registers(info: bytes, cpu: int) -> dict[str, int]:
    words = struct.unpack(f"<{len(info) // 8}Q", info)[CS_ETM_HEADER_WORDS:]
    while True:
        magic, number, count, *rest = words
        if number == cpu:
            # Where an ETE has DEVARCH, a later perf gives an ETM the source of its timestamps.
            return dict(zip(REGISTERS if magic == ETE_MAGIC else REGISTERS[:-1], rest[:count]))
        words = tuple(rest[count:])


def user_regions(mappings: list[bytes], symfs: Path) -> Iterator[Region]:
    for body in mappings:
        address, length, offset = struct.unpack_from("<8x3Q", body)
        file = symfs / body[MMAP2_NAME:].split(b"\0")[0].decode().lstrip("/")
        if file.is_file() and struct.unpack_from("<I", body, MMAP2_NAME - 8)[0] & mmap.PROT_EXEC:
            yield Region(file, address, min(length, file.stat().st_size - offset), offset)


def kernel_regions(kcore: Path) -> Iterator[Region]:
    data = kcore.read_bytes()
    first, = struct.unpack_from("<Q", data, ELF_PHOFF)
    for i in range(struct.unpack_from("<H", data, ELF_PHNUM)[0]):
        offset, address, length = struct.unpack_from("<8x2Q8xQ", data, first + i * ELF_PHENTSIZE)
        yield Region(kcore, address, length, offset)


def write_snapshot(out: Path, trace: bytes, regs: dict[str, int], regions: list[Region]) -> None:
    ete = "DEVARCH" in regs
    core = "[device]\nname=core\nclass=core\ntype=ARM-AA64\n"
    out.mkdir()
    for i, region in enumerate(regions):
        with region.file.open("rb") as file:
            file.seek(region.offset)
            (out / f"{i}.bin").write_bytes(file.read(region.length))
        core += f"[dump{i}]\nfile={i}.bin\naddress={region.address:#x}\n"
    (out / "core.ini").write_text(core)
    (out / "trace.bin").write_bytes(trace)
    (out / "source.ini").write_text(
        f"[device]\nname=source\nclass=trace_source\ntype={'ETE' if ete else 'ETM4'}\n[regs]\n"
        + "".join(f"TRC{name}={value:#x}\n" for name, value in regs.items()))
    (out / "trace.ini").write_text(
        "[trace_buffers]\nbuffers=buffer\n[buffer]\nname=sink\nfile=trace.bin\n"
        f"format={'source_data' if ete else 'coresight'}\n"
        "[source_buffers]\nsource=sink\n[core_trace_sources]\ncore=source\n")
    (out / "snapshot.ini").write_text(
        "[snapshot]\nversion=1.0\n[device_list]\ncore=core.ini\nsource=source.ini\n"
        "[trace]\nmetadata=trace.ini\n")


def main(recording: Path, cpu: int, symfs: Path, out: Path) -> None:
    bodies: dict[int, list[bytes]] = {}
    regions: list[Region] = []
    if recording.is_dir():
        regions += kernel_regions(recording / "kcore_dir/kcore")
        recording /= "data"
    for kind, body in records(recording.read_bytes()):
        bodies.setdefault(kind, []).append(body)
    regions += user_regions(bodies[PERF_RECORD_MMAP2], symfs)
    write_snapshot(out, join_trace(bodies[PERF_RECORD_AUXTRACE]),
                   registers(bodies[PERF_RECORD_AUXTRACE_INFO][0], cpu), regions)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]), Path(sys.argv[4]))
