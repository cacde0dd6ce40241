# SPDX-License-Identifier: MIT
"""What python3 runs in the guest: for each line of its input, one of several everyday jobs.

It writes each answer at once, so in a pipeline it wakes its reader for every line.
"""

import collections
import difflib
import fractions
import heapq
import json
import re
import sys
import textwrap
import zlib

seen: collections.Counter[str] = collections.Counter()
recent: collections.deque[str] = collections.deque([""], maxlen=8)


def count(line: str) -> object:
    found = re.findall(r"\w+", line.lower())
    seen.update(found)
    return heapq.nsmallest(3, found, key=seen.__getitem__)


def serialise(line: str) -> object:
    return json.loads(json.dumps({word: [len(word), seen[word] / 7] for word in line.split()}))


def compare(line: str) -> object:
    return difflib.SequenceMatcher(None, recent[0].split(), line.split()).get_opcodes()


def wrap(line: str) -> object:
    return textwrap.wrap(line.title(), 12 + len(line) % 20)


def add(line: str) -> object:
    return sum(fractions.Fraction(len(word), 1 + seen[word]) for word in line.split()[:5])


def evaluate(line: str) -> object:
    terms = (f"len({word!r}) * {seen[word]}" for word in line.split())
    return eval(" + ".join(terms) or "0")


def main() -> None:
    jobs = [count, serialise, compare, wrap, add, evaluate]
    for line in sys.stdin:
        print(jobs[zlib.crc32(line.encode()) % len(jobs)](line), flush=True)
        recent.append(line)


if __name__ == "__main__":
    main()
