#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Runs a program under qemu-user, and writes a perf.data with the branch stacks of that run.

The branches are those that the program took, one instruction at a time. The rest is made up: a
branch is mispredicted if it last went elsewhere, and each instruction takes one cycle. Libraries
are left unmapped, and only the branches to and from them are recorded.
"""
import argparse
import collections
import json
import os
import re
import struct
import subprocess
import tempfile
from typing import Iterator, NamedTuple

import samples

RECORD_MMAP2 = 10
SAMPLE_CALLCHAIN, SAMPLE_BRANCH_STACK = 1 << 5, 1 << 11
BRANCH_USER, BRANCH_ANY, BRANCH_CALL_STACK = 1, 1 << 3, 1 << 11
BRANCH_HW_INDEX, BRANCH_COUNTERS = 1 << 17, 1 << 19
CONTEXT_USER = 2**64 - 512
DEPTH, PERIOD = 16, 23
OBJDUMP = {"aarch64": "aarch64-linux-gnu-objdump", "x86_64": "x86_64-linux-gnu-objdump"}
JUMPS = re.compile(r"(j|call|ret|notrack|b$|b\.|bl$|blr|br$|[ct]bn?z)")


class Branch(NamedTuple):
    source: int
    target: int
    mispredicted: bool
    ran: list[int]  # since the branch before, up to this one

    def entry(self) -> bytes:
        flags = (1 if self.mispredicted else 2) | min(len(self.ran), 0xffff) << 4
        return struct.pack("<3Q", self.source, self.target, flags)


class Run:
    def __init__(self, machine: str, command: list[str]) -> None:
        with tempfile.NamedTemporaryFile("r") as log:
            # QEMU 8.1 renamed the variable.
            subprocess.run([f"qemu-{machine}", "-L", f"/usr/{machine}-linux-gnu", "-D", log.name,
                            "-d", "exec,nochain,page", *command],
                           check=True, stdout=subprocess.DEVNULL,
                           env=os.environ | {"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1"})
            text = log.read()
        self.places = [int(pc, 16) for pc in re.findall(r"\[\w+/(\w+)/", text)]
        headers = subprocess.check_output(["readelf", "-lW", command[0]], text=True)
        self.offset, address, self.size = (int(field, 16) for field in re.findall(
            r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", headers)[0])
        self.start = int(re.findall(r"start_code +(\w+)", text)[0], 16)
        self.base = self.start - address
        listing = subprocess.check_output([OBJDUMP[machine], "-dw", command[0]], text=True)
        self.code = {
            self.base + int(place, 16): (len(code.replace(" ", "")) // 2, name)
            for place, code, name in re.findall(r"^ +(\w+):\t([\w ]+)\t(\S+)", listing, re.M)}

    def is_taken(self, place: int, following: int) -> bool:
        if place not in self.code:
            return following in self.code
        size, name = self.code[place]
        return name in ("b", "jmp") or following != place + size and bool(JUMPS.match(name))

    def branches(self) -> Iterator[Branch]:
        last: dict[int, int] = {}
        ran: list[int] = []
        for place, following in zip(self.places, self.places[1:]):
            # An x86 string instruction is logged for each repeat.
            ran += [place] if ran[-1:] != [place] else []
            if self.is_taken(place, following):
                yield Branch(place, following, last.get(place) != following, ran)
                ran = []
            last[place] = following

    def stacks(self) -> Iterator[list[Branch]]:
        taken = list(self.branches())
        for end in range(DEPTH, len(taken), PERIOD):
            yield taken[end - DEPTH:end][::-1]

    def call_stacks(self) -> Iterator[tuple[int, list[Branch]]]:
        calls: list[Branch] = []
        for number, branch in enumerate(self.branches()):
            name = self.code.get(branch.source, (0, ""))[1]
            if name in ("call", "bl", "blr"):
                calls.append(branch)
            elif calls and branch.target == calls[-1].source + self.code[calls[-1].source][0]:
                calls.pop()
            if calls and number % PERIOD == 0:
                yield branch.target, calls[::-1][:DEPTH]

    def mapping(self, path: str) -> bytes:
        before = self.offset % samples.PAGE_SIZE
        size = -(-(self.size + before) // samples.PAGE_SIZE) * samples.PAGE_SIZE
        fixed = struct.pack("<3Q24x2I", self.start - before, size, self.offset - before, 5, 2)
        return samples.record(RECORD_MMAP2, samples.TASK + fixed + path.encode() + b"\0")


def truth(run: Run) -> dict[str, dict[str, int]]:
    """What the stacks saw of each instruction, in the form of annotate's JSON."""
    seen: dict[int, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for stack in run.stacks():
        for branch in stack:
            if branch is not stack[-1]:
                for place in branch.ran:
                    seen[place]["count"] += 1
                seen[branch.source].update(taken=1, cycles=len(branch.ran))
            seen[branch.source]["mispredicted"] += branch.mispredicted
    return {hex(place - run.base): +counts for place, counts in seen.items()
            if place in run.code and counts["count"]}


def stack_field(stack: list[Branch], branch_type: int) -> bytes:
    index = bytes(8 if branch_type & BRANCH_HW_INDEX else 0)
    counters = b"\1" * (8 * len(stack) if branch_type & BRANCH_COUNTERS else 0)
    return struct.pack("<Q", len(stack)) + index + b"".join(map(Branch.entry, stack)) + counters


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", action="store_true", help="as with --call-graph lbr")
    parser.add_argument("--counters", action="store_true", help="as on Intel's newer processors")
    parser.add_argument("--truth", type=argparse.FileType("w"))
    parser.add_argument("machine", choices=OBJDUMP)
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    run, path = Run(args.machine, args.command), os.path.abspath(args.command[0])
    kind = BRANCH_USER | (BRANCH_CALL_STACK | BRANCH_HW_INDEX if args.calls else BRANCH_ANY)
    kind |= BRANCH_HW_INDEX | BRANCH_COUNTERS if args.counters else 0
    if args.calls:
        fields = [(place, struct.pack("<3Q", 2, CONTEXT_USER, place) + stack_field(stack, kind))
                  for place, stack in run.call_stacks() if place in run.code]
    else:
        fields = [(stack[0].target, stack_field(stack, kind)) for stack in run.stacks()]
    records = b"".join(samples.sample(place, PERIOD, more_fields=more) for place, more in fields)
    notes = subprocess.check_output(["readelf", "-n", path], text=True)
    samples.write(args.machine, run.mapping(path) + records,
                  samples.build_id_feature(re.findall(r"Build ID: (\w+)", notes)[0], path),
                  SAMPLE_BRANCH_STACK | (SAMPLE_CALLCHAIN if args.calls else 0), kind)
    if args.truth:
        json.dump(truth(run), args.truth)


if __name__ == "__main__":
    main()
