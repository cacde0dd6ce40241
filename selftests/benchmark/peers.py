# SPDX-License-Identifier: MIT
"""The other decoders: this machine's, and the newest that Debian has."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from process import Command, output

PROVIDE = Path(__file__).resolve().parents[2] / "scripts/provide"


@dataclass(frozen=True)
class Peer:
    name: str
    launcher: tuple[str | Path, ...]

    def command(self, *arguments: str | Path) -> Command:
        return [*self.launcher, *arguments]


def packages(suite: str, name: str) -> Path:
    return Path(output([PROVIDE, "--host", "--suite", suite, "packages", name]).strip()) / "root"


def version(text: str, parts: int) -> str:
    return ".".join(re.findall(r"\d+", text)[:parts])


def distinct(peers: list[Peer]) -> list[Peer]:
    return list({peer.name: peer for peer in reversed(peers)}.values())[::-1]


@cache
def opencsd_peers(counter: Path) -> list[Peer]:
    """The same program serves for each version, since they have one ABI."""
    own = output(["dpkg-query", "--show", "--showformat", "${Version}", "libopencsd1"])
    root = packages("trixie", "libopencsd1")
    library = next(root.glob("usr/lib/*/libopencsd.so.*.*.*"))
    loader = next(library.parent.glob("ld-linux*"))
    return distinct([Peer(f"OpenCSD {version(own, 3)}", (counter,)),
                     Peer(f"OpenCSD {version(library.name, 3)}",
                          (loader, "--library-path", library.parent, counter))])


@cache
def perf_peers() -> list[Peer]:
    programs: list[str | Path] = ["perf",
                                  packages("trixie-backports", "linux-perf") / "usr/bin/perf"]
    return distinct([Peer(f"perf {version(output([program, '--version']), 2)}", (program,))
                     for program in programs])
