#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Compares `tracetool decode --format branches` with `perf script --itrace=b -F flags,ip,addr`.

Each allowance is one of the faults of perf's that docs/inputs.md describes.
"""

import argparse
import sys
from collections import Counter
from typing import NamedTuple

EXCEPTIONS = {"syscall", "int", "hw-int"}
STARTS = ("trace-begin", "end")
FEWEST_BRANCHES = 1000
KERNEL_HALF = 1 << 63
LONGEST_DETOUR = 200


class Branch(NamedTuple):
    source: str
    target: str
    kind: str


END = Branch("", "", "end")


def read_ours(path: str) -> list[Branch]:
    with open(path) as lines:
        return [Branch(*line.split()[:3]) for line in lines]


def perf_kind(flags: str) -> str:
    if flags.startswith("tr strt"):
        return "trace-begin"
    kind = flags.removeprefix("tr end").strip().replace("hw int", "hw-int")
    return "trace-end" if flags.startswith("tr end") and kind not in EXCEPTIONS else kind


def read_perfs(path: str) -> list[Branch]:
    with open(path) as lines:
        fields = [line.split() for line in lines]
    return [Branch(source, target, perf_kind(" ".join(flags)))
            for *flags, source, _, target in fields]


class Fault(NamedTuple):
    name: str
    our_lines: int
    perf_lines: int


def module_detour(ours: list[Branch], perf: Branch, text: int) -> Fault | None:
    """perf joins the branch into a module to the next address for which it has code."""
    if ours[0] == END or not KERNEL_HALF <= int(ours[0].target, 16) < text:
        return None
    if perf == END and END in ours:
        return Fault("module below _text skipped", ours.index(END), 0)
    if perf.source == ours[0].source:
        for count, branch in enumerate(ours, 1):
            if branch.target == perf.target:
                return Fault("module below _text skipped", count, 1)
    return None


def single_fault(before: Branch, ours: list[Branch], perf: Branch, ete: bool) -> Fault | None:
    here, after = ours[:2]
    if here[:2] == perf[:2] and (here.kind, perf.kind) == ("jmp", "return"):
        return Fault("indirect jump called a return", 1, 1)
    if here.kind not in EXCEPTIONS:
        if after.kind in EXCEPTIONS and after.source == here.source:
            return Fault("branch before an exception dropped", 1, 0)
    elif ete and here[:2] == perf[:2] and perf.kind in ("", "trace-end"):
        return Fault("ETE exception unlabelled", 1, 1)
    elif before == after == Branch("0", here.source, "trace-begin"):
        return Fault("exception before any instruction dropped", 2, 0)
    return None


def tail_dropped(ours: list[Branch], perf: Branch, timed: bool) -> Fault | None:
    """perf loses a fragment's last branch and exception, or all since its last timestamp."""
    if perf.kind not in ("trace-end", *STARTS):
        return None
    if ours[0].kind in STARTS and not (timed and ours[0] != END):
        return None
    for count, branch in enumerate(ours[1:None if timed else 3], 1):
        if branch.kind in STARTS:
            return Fault("fragment's tail dropped", count, int(perf.kind == "trace-end"))
    return None


def show(name: str, branches: list[Branch], at: int) -> None:
    for number in range(max(at - 3, 0), min(at + 4, len(branches))):
        print(name, number + 1, *branches[number], "<" if number == at else "")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ours")
    parser.add_argument("perfs")
    parser.add_argument("--text", default="0", help="the address of the kernel's text")
    parser.add_argument("--timed", action="store_true", help="the trace has timestamps")
    parser.add_argument("--ete", action="store_true")
    options = parser.parse_args()
    ours, perfs = read_ours(options.ours) + [END] * 2, read_perfs(options.perfs) + [END]
    allowed: Counter[str] = Counter()
    at = perf_at = same = 0
    while ours[at] != END or perfs[perf_at] != END:
        perf = perfs[perf_at]
        if ours[at] == perf:
            at, perf_at, same = at + 1, perf_at + 1, same + 1
            continue
        ahead = ours[at:at + LONGEST_DETOUR]
        fault = (module_detour(ahead, perf, int(options.text, 16))
                 or single_fault(ours[at - 1], ahead, perf, options.ete)
                 or tail_dropped(ahead, perf, options.timed))
        if not fault:
            show("ours", ours, at)
            show("perf", perfs, perf_at)
            return 1
        allowed[fault.name] += 1
        at, perf_at = at + fault.our_lines, perf_at + fault.perf_lines
    print(f"{same} branches agree; allowed for: {dict(allowed)}")
    return same < FEWEST_BRANCHES


if __name__ == "__main__":
    sys.exit(main())
