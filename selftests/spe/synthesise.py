#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes DIRECTORY/perf.data with seeded SPE records, and the programs that they sample.

Two processes run /app, and one of them maps /plugin over it half way. DIRECTORY/truth gets the
thread and the address of each whole record, unless there is a --size.
"""
import argparse
import random
import struct
import subprocess
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

MMAP, COMM, FORK, AUX, SWITCH, SWITCH_CPU_WIDE = 1, 3, 7, 11, 14, 15
ATTR, FINISHED_ROUND, AUXTRACE_INFO, AUXTRACE, TIME_CONV, FEATURE = 64, 68, 70, 71, 79, 80
FEATURE_ARCH, FEATURE_NRCPUS, FEATURE_CPUID = 6, 7, 9
AUX_PARTIAL = 4
MISC_USER, MISC_SWITCH_OUT = 2, 1 << 13
PMU_TYPE, PERIOD, EVENT_ID = 8, 4096, 7
CLOCK_SHIFT, CLOCK_MULT, CLOCK_ZERO = 21, 83886081, 5_000_000_000
KERNEL = 0xffff800080010000
BASES = {100: 0xaaaa00000000, 200: 0xbbbb00000000}
THREADS = {100: 100, 101: 100, 200: 200}
TEXT, FUNCTION_LENGTH = 0x10000, 32
CODE = {"load": "ldr x0, [x1]", "store": "str x0, [x1]", "other": "add x0, x0, 1",
        "branch": "b.ne . + 8"}
# An access and a miss for each of L1, the TLB, the last level and L2.
LEVELS = ((1 << 2, 1 << 3), (1 << 4, 1 << 5), (1 << 8, 1 << 9), (1 << 19, 1 << 20))
RETIRED, NOT_TAKEN, MISPREDICTED, REMOTE, RECENTLY_FETCHED = (1 << n for n in (1, 6, 7, 10, 22))


def build(path: Path, kinds: list[str]) -> None:
    lines = []
    for start in range(0, len(kinds), FUNCTION_LENGTH):
        name = f"{path.name}_{start // FUNCTION_LENGTH}"
        lines += [f".type {name}, %function", f"{name}:",
                  *(CODE[kind] for kind in kinds[start:start + FUNCTION_LENGTH]),
                  f".size {name}, . - {name}"]
    subprocess.run(["aarch64-linux-gnu-as", "-o", f"{path}.o"], input="\n".join(lines) + "\n",
                   text=True, check=True)
    subprocess.run(["aarch64-linux-gnu-ld", "-shared", f"-Ttext={TEXT:#x}", "-o", path,
                    f"{path}.o"], check=True)


def record(kind: int, body: bytes, misc: int = 0) -> bytes:
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def address(index: int, value: int, top: int) -> bytes:
    return struct.pack("<BQ", 0xb0 + index, value & (1 << 56) - 1 | top << 56)


class Operations:
    """Makes the packets of records, up to their context and end."""

    def __init__(self, dice: random.Random, functions: int) -> None:
        self.dice = dice
        self.kinds = dice.choices(list(CODE), (3, 1, 4, 2), k=functions * FUNCTION_LENGTH)
        self.weights = list(accumulate(1 / (1 + i // FUNCTION_LENGTH)
                                       for i in range(len(self.kinds))))

    def choose(self, count: int) -> list[int]:
        return self.dice.choices(range(len(self.kinds)), cum_weights=self.weights, k=count)

    def memory(self, store: bool, kernel: bool) -> tuple[int, bytes]:
        dice = self.dice
        events = dice.choice((0, 0, 0, 0, 0, 0, REMOTE, RECENTLY_FETCHED))
        for access, miss in LEVELS:
            events |= dice.choice((0, access, access, access | miss))
        place = (KERNEL if kernel else 0xffff00000000) + 8 * dice.getrandbits(dice.randrange(3, 26))
        packets = bytes((0x49, dice.choice((0, 4, 0x16, 0x28)) | store))
        packets += address(2, place, dice.getrandbits(8))
        packets += struct.pack("<BH", 0x9a, dice.getrandbits(4))
        if dice.getrandbits(1):
            packets += address(3, place & 0xffffffff, 0x80)
        if not store:
            packets += dice.choice((b"\x43%c", b"\x53%c\0")) % dice.randrange(20)
        return events, packets

    def rarity(self) -> bytes:
        """Padding, an extended header, or a counter that has no meaning here."""
        return self.dice.choice((b"\0\0\0", b"\x9e\x01\x02", b"\x21\x99\x03\x04"))

    def packets(self, index: int, pc: int) -> bytes:
        dice, kind, kernel = self.dice, self.kinds[index], pc >= KERNEL
        top = 0xc0 if kernel else 0x80
        events, packets = 0, b"\x48\0"
        if kind == "branch":
            events = dice.choice((0, NOT_TAKEN)) | dice.choice((0, 0, 0, MISPREDICTED))
            packets = b"\x4a\x01" + address(1, pc + (4 if events & NOT_TAKEN else 8), top)
        elif kind != "other":
            events, packets = self.memory(kind == "store", kernel)
        if dice.getrandbits(4):
            events |= RETIRED
        if not dice.getrandbits(2):
            packets += address(4, pc - 4 * (index % FUNCTION_LENGTH), top)
        if not dice.getrandbits(5):
            packets += self.rarity()
        packets += (struct.pack("<BI", 0x62, events) if events >> 16 else
                    struct.pack("<BH", 0x52, events))
        return address(0, pc, top) + packets + struct.pack(
            "<BHBH", 0x99, dice.getrandbits(4), 0x98, 16 + dice.getrandbits(dice.randrange(1, 11)))


@dataclass
class Ring:
    cpu: int
    tid: int
    data: bytearray = field(default_factory=bytearray)  # not yet in the file
    written: int = 0
    announced: int = 0


class Recording:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.filters = [0, 0, 0]
        self.dice = random.Random(args.seed)
        self.operations = Operations(self.dice, args.functions)
        self.per_thread = args.scope == "thread"
        self.rings = ([Ring(-1, tid) for tid in THREADS] if self.per_thread else
                      [Ring(cpu, 0) for cpu in range(args.cpus)])
        self.ticks = 1 << 40
        self.records: list[bytes] = []
        self.size = 0
        self.truth: list[str] = []

    def put(self, kind: int, body: bytes, tid: int, cpu: int = 0, misc: int = 0) -> None:
        self.ticks += 2
        body += bytes(-len(body) % 8) + struct.pack("<II", THREADS.get(tid, 0), tid)
        if not self.per_thread:
            body += struct.pack("<QQ", CLOCK_ZERO + (self.ticks * CLOCK_MULT >> CLOCK_SHIFT), cpu)
        self.records.append(record(kind, body + struct.pack("<Q", EVENT_ID), misc))
        self.ticks += 2

    def map(self, pid: int, path: bytes) -> None:
        place = struct.pack("<II3Q", pid, pid, BASES[pid], 1 << 24, 0)
        self.put(MMAP, place + path + b"\0", pid, misc=MISC_USER)

    def describe(self) -> None:
        words = [PMU_TYPE, not self.per_thread]
        if self.args.version > 1:
            words = [self.args.version, 4, PMU_TYPE, self.args.cpus]
            for cpu in range(self.args.cpus):
                parameters = [self.args.midr[cpu % len(self.args.midr)], PMU_TYPE, 1024]
                parameters += [0] * self.args.event_filter
                words += [0x1010101010101010, cpu, len(parameters), *parameters]
        clock = struct.pack("<5Q2B", CLOCK_SHIFT, CLOCK_MULT, CLOCK_ZERO, 0, (1 << 64) - 1, 1, 0)
        self.records += [record(TIME_CONV, clock),
                         record(AUXTRACE_INFO, struct.pack(f"<{len(words) + 1}Q", 4, *words))]
        for pid in BASES:
            self.put(COMM, struct.pack("<II", pid, pid) + b"app\0", pid)
            self.map(pid, b"/app")
        self.put(FORK, struct.pack("<4IQ", 100, 100, 101, 100, 0), 100)

    def switch_in(self, ring: Ring) -> None:
        before, ring.tid = ring.tid, self.dice.choice(list(THREADS))
        if self.args.scope == "system":
            self.put(SWITCH_CPU_WIDE, struct.pack("<II", THREADS[ring.tid], ring.tid), before,
                     ring.cpu, MISC_SWITCH_OUT)
        else:
            self.put(SWITCH, b"", ring.tid, ring.cpu)

    def sample(self, ring: Ring, index: int) -> bytes:
        kernel = self.args.scope == "system" and not self.dice.getrandbits(4)
        pc = (KERNEL if kernel else BASES[THREADS[ring.tid]] + TEXT) + 4 * index
        packets = self.operations.packets(index, pc)
        if not self.args.size:
            self.truth.append(f"{ring.tid} {pc:#x}\n")
        if self.args.context:
            packets += struct.pack("<BI", 0x65, ring.tid)
        self.ticks += 1 + self.dice.getrandbits(6)
        if self.per_thread or self.args.untimed:
            return packets + b"\x01"
        return packets + struct.pack("<BQ", 0x71, self.ticks)

    def stop(self, ring: Ring, flags: int) -> None:
        if flags & AUX_PARTIAL:
            ring.data += self.sample(ring, 0)[:self.dice.randrange(1, 16)]
            self.truth.pop()
        if self.args.scope == "task":
            self.put(SWITCH, b"", ring.tid, ring.cpu, MISC_SWITCH_OUT)
        end = ring.written + len(ring.data)
        self.put(AUX, struct.pack("<3Q", ring.announced, end - ring.announced, flags), ring.tid,
                 ring.cpu)
        ring.announced = end

    def drain(self, ring: Ring) -> None:
        data = bytes(ring.data) + bytes(-len(ring.data) % 8)
        tid = {"thread": ring.tid, "task": 100, "system": -1}[self.args.scope]
        self.records.append(record(AUXTRACE, struct.pack(
            "<3Q4i", len(data), ring.written, 0, self.rings.index(ring), tid, ring.cpu, 0)) + data)
        ring.written += len(ring.data)
        self.size += len(ring.data)
        ring.data.clear()

    def run_round(self, flags: int, replaces: bool) -> None:
        """Each ring gets a time slice, and the samples of all of them interleave."""
        for ring in [] if self.per_thread else self.rings:
            self.switch_in(ring)
        for number, index in enumerate(self.operations.choose(self.args.slice)):
            if replaces and number == self.args.slice // 2:
                self.map(200, b"/plugin")
            ring = self.dice.choice(self.rings)
            ring.data += self.sample(ring, index)
        for ring in self.rings:
            self.stop(ring, flags)
        for ring in self.rings:
            self.drain(ring)
        self.records.append(record(FINISHED_ROUND, b""))

    def run(self) -> None:
        self.describe()
        timed = not self.per_thread and not self.args.untimed
        rounds = 0
        while self.size < self.args.size if self.args.size else rounds < self.args.rounds:
            self.run_round(self.args.flags if rounds == 1 else 0,
                           timed and rounds == self.args.rounds // 2)
            rounds += 1

    def attr(self) -> bytes:
        sample_type = 0x10003 | (0 if self.per_thread else 0x84) | 1 << 15 | 1 << 19
        flags = 1 << 18 | (0 if self.args.scope == "system" else 1 << 5)
        events, latency, inverted = self.filters
        return struct.pack("<II5Q8x2Q56xQ", PMU_TYPE, 136, 3, PERIOD, sample_type, 0, flags,
                           events, latency, inverted)

    def features(self) -> dict[int, bytes]:
        return {FEATURE_ARCH: struct.pack("<I64s", 64, b"aarch64"),
                FEATURE_NRCPUS: struct.pack("<II", self.args.cpus, self.args.cpus),
                FEATURE_CPUID: struct.pack("<I64s", 64, b"%#018x" % self.args.midr[0])}

    def as_pipe(self) -> list[bytes]:
        return [b"PERFILE2" + struct.pack("<Q", 16),
                record(ATTR, self.attr() + struct.pack("<Q", EVENT_ID)),
                *(record(FEATURE, struct.pack("<Q", number) + feature)
                  for number, feature in self.features().items()), *self.records]

    def as_file(self) -> list[bytes]:
        features, attr = self.features(), self.attr() + struct.pack("<2Q", 104, 8)
        start, size = 112 + len(attr), sum(map(len, self.records))
        header = b"PERFILE2" + struct.pack("<8Q", 104, len(attr), 112, len(attr), start, size, 0, 0)
        header += sum(1 << number for number in features).to_bytes(32, "little")
        places = accumulate(map(len, features.values()), initial=start + size + 16 * len(features))
        return [header, struct.pack("<Q", EVENT_ID), attr, *self.records,
                *(struct.pack("<2Q", place, len(feature))
                  for place, feature in zip(places, features.values())), *features.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scope", choices=("task", "system", "thread"), default="task",
                        help="as by perf record, with -a, or with --per-thread")
    parser.add_argument("--version", type=int, default=2, help="of the metadata")
    parser.add_argument("--event-filter", action="store_true", help="the newest CPU parameter")
    parser.add_argument("--midr", type=lambda text: int(text, 0), nargs="+", default=[0x410fd4f0])
    parser.add_argument("--context", action="store_true", help="records have the thread's ID")
    parser.add_argument("--untimed", action="store_true", help="records have no timestamps")
    parser.add_argument("--flags", type=int, default=0, help="of the second round's AUX records")
    parser.add_argument("--pipe", action="store_true")
    parser.add_argument("--cpus", type=int, default=4)
    parser.add_argument("--functions", type=int, default=12)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--slice", type=int, default=400, help="the records in a round")
    parser.add_argument("--size", type=int, help="run until there are this many bytes of records")
    parser.add_argument("directory", type=Path)
    args = parser.parse_args()
    recording = Recording(args)
    recording.run()
    args.directory.mkdir(exist_ok=True)
    for name in ("app", "plugin"):
        build(args.directory / name, recording.operations.kinds)
    with open(args.directory / "perf.data", "wb") as file:
        file.writelines(recording.as_pipe() if args.pipe else recording.as_file())
    (args.directory / "truth").write_text("".join(recording.truth))


if __name__ == "__main__":
    main()
