#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Measures snippets whose cost on x86-64 is known, beside llvm-exegesis where it can run.

usage: snippets.py TRACETOOL

Each is measured by five whole runs of `tracetool bench`. Every run must take under a second,
and be within 5% of the known latency; for the pointer chase, within 5% of the runs' median.
"""

import json
import os
import re
import statistics
import sys
import tempfile
import time

from process import Failure, output

RUNS = 5
TOLERANCE = 0.05
DEFINE_RAX = "# LLVM-EXEGESIS-DEFREG RAX 100000\n"
SNIPPETS = {
    "imul": (3, DEFINE_RAX + "imul %rax, %rax\n"),
    "two additions": (2, DEFINE_RAX + "add %rax, %rax\nadd %rax, %rax\n"),
    "pointer chase": (None, DEFINE_RAX + "# LLVM-EXEGESIS-MEM-DEF self 4096 0000000000100000\n"
                      "# LLVM-EXEGESIS-MEM-MAP self 1048576\nmov (%rax), %rax\n"),
}


def ours(tool: str, path: str) -> tuple[float, float, bool]:
    start = time.perf_counter()
    measurement = json.loads(output([tool, "bench", "--json", path]))["measurements"][0]
    return measurement["per_snippet"], time.perf_counter() - start, measurement["estimated"]


def theirs(path: str) -> str:
    exegesis = ["llvm-exegesis-19", "--mode=latency"]
    try:
        # With no counter its subprocess mode hangs, where this fails.
        output([*exegesis, "--opcode-name=ADD64rr"])
        text = output([*exegesis, "--execution-mode=subprocess", f"--snippets-file={path}"])
    except Failure:
        return "cannot run"
    value = re.search(r"per_snippet_value: +([0-9.]+)", text)
    return f"{float(value[1]):.2f}" if value else "cannot run"


def measure(tool: str, name: str) -> bool:
    known, text = SNIPPETS[name]
    with tempfile.NamedTemporaryFile("w", suffix=".s") as file:
        print(text, file=file, flush=True)
        cycles, seconds, estimated = zip(*(ours(tool, file.name) for _ in range(RUNS)))
        peer = theirs(file.name)
    wanted = known or statistics.median(cycles)
    met = max(seconds) < 1 and all(abs(value / wanted - 1) <= TOLERANCE for value in cycles)
    print(f"  {name:<14}{min(cycles):>8.2f}{max(cycles):>8.2f}{known or 'steady':>8}"
          f"{max(seconds):>9.2f}{peer:>15}  {'met' if met else 'MISSED'}"
          f"{', estimated' if any(estimated) else ''}", flush=True)
    return met


def main() -> int:
    print("\nCycles for a snippet")
    if os.uname().machine != "x86_64":
        print("  skipped: the snippets are x86-64's")
        return 0
    print(f"  {'':<14}{'least':>8}{'most':>8}{'known':>8}{'seconds':>9}{'llvm-exegesis':>15}")
    return [measure(sys.argv[1], name) for name in SNIPPETS].count(False)


if __name__ == "__main__":
    sys.exit(main())
