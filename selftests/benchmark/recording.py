# SPDX-License-Identifier: MIT
"""A recording, the commands that read it, and the checks that come before any timing."""

import hashlib
import json
import re
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from peers import Peer
from perf_prefix import write_prefix
from process import Command, Failure, lines, numbers, output

HERE = Path(__file__).resolve().parent
INSTRUCTION_SIZE = 4
# More loss than this is serious, and so is any of unknown size in a buffer.
GAPS_PER_MB = 1
LOST_SHARE = 0.001


@dataclass
class Prefix:
    """A peer's command that decodes the first `instructions` of a recording."""

    command: Command
    instructions: int


class Recording:
    def __init__(self, name: str, build: Path, scratch: Path) -> None:
        self.name = name
        self.tool = build / "tracetool"
        self.helpers = build / "selftests/benchmark"
        self.counter = self.helpers / "opencsd_count"
        self.scratch = scratch
        made = subprocess.run([HERE / "record", name], stdout=subprocess.PIPE, text=True)
        if made.returncode:
            raise Failure("it could not be recorded")
        self.directory = Path(made.stdout.rstrip("\n"))
        self.trace = self.directory / "trace"
        self.symfs = self.directory / "symfs"
        self.perf_prefixes: dict[tuple[Peer, int], int] = {}

    def ours(self, *arguments: str, threads: int = 1) -> Command:
        return [self.tool, *arguments, "--threads", str(threads), "--symfs", self.symfs, self.trace]

    def profile(self, threads: int = 1) -> Command:
        return self.ours("export", "--format", "blocks", "-o", "-", threads=threads)

    def perf(self, peer: Peer, arguments: list[str], file: Path) -> Command:
        return peer.command(*arguments, "--force", "--symfs", self.symfs, "--input", file)

    @cached_property
    def totals(self) -> list[int]:
        """libopencsd's bytes and instructions in the whole trace: slow, so kept beside it."""
        peer = (HERE / "opencsd_count.c").read_text()
        peer += output(["dpkg-query", "--show", "libopencsd1"])
        kept = self.directory / f"totals-{hashlib.sha256(peer.encode()).hexdigest()[:16]}"
        if not kept.exists():
            fresh = kept.with_suffix(".new")
            fresh.write_text(output([self.counter, self.trace, self.symfs]))
            fresh.replace(kept)
        return [int(word) for word in kept.read_text().split()]

    @property
    def size(self) -> int:
        return self.totals[0]

    @property
    def instructions(self) -> int:
        return self.totals[1]

    def opencsd_prefix(self, peer: Peer, size: int) -> Prefix:
        command = peer.command(self.trace, self.symfs, str(size))
        return Prefix(command, numbers(command)[1])

    def perf_prefix(self, arguments: list[str], peer: Peer, size: int) -> Prefix:
        file = self.scratch / f"{self.name}-{size}.data"
        if not file.exists():
            write_prefix(self.trace, file, size)
        if (peer, size) not in self.perf_prefixes:
            text = output(self.perf(peer, ["report", "--stdio", "--itrace=i1i"], file))
            count = re.search(r"'instructions.*\n# Event count \(approx\.\): (\d+)", text)
            if not count:
                raise Failure("it decoded no instruction")
            self.perf_prefixes[peer, size] = int(count[1])
        return Prefix(self.perf(peer, arguments, file), self.perf_prefixes[peer, size])

    def check_totals(self, reported: int) -> None:
        blocks = (line.split() for line in lines(self.profile()))
        profiled = sum((int(end, 16) - int(start, 16)) // INSTRUCTION_SIZE * int(executed)
                       for start, end, executed, *_ in blocks)
        if not profiled == reported == self.instructions:
            raise Failure(f"the profile has {profiled} instructions, the report {reported} "
                          f"and libopencsd {self.instructions}")

    def check(self) -> str:
        """Returns the gaps, in words."""
        report = json.loads(output(self.ours("report", "--json")))
        gaps = report["gaps"]
        words = ", ".join(f"{gap['count']} {gap['reason']}" for gap in gaps) or "none"
        if (sum(gap["count"] for gap in gaps) > GAPS_PER_MB * self.size / 1e6
                or sum(gap.get("bytes") or 0 for gap in gaps) > LOST_SHARE * self.size
                or any(gap["reason"] in ("wrap", "ring-full", "no-data") for gap in gaps)):
            raise Failure(f"it lost too much ({words}): delete {self.directory} to record again")
        self.check_totals(report["instructions"])
        return words
