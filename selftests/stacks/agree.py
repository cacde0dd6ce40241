#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""usage: agree.py TRACETOOL INPUT...

Checks that each view of an input gives each function the name and the calls that `report --flat`
does, and that the timeline's slices nest, no deeper than Perfetto allows.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from decimal import Decimal
from typing import Any, Iterable

PERFETTO_DEPTH = 255  # of its older versions


def run(*words: str) -> str:
    return subprocess.run([sys.argv[1], *words, *sys.argv[2:]], check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def export(name: str) -> str:
    return run("export", "--format", name, "-o", "-")


def title(function: dict[str, Any]) -> str:
    name: str = function["name"]
    return f"{os.path.basename(function['image'])}+{name}" if name.startswith("0x") else name


def add_up(pairs: Iterable[tuple[str, int]]) -> Counter[str]:
    sums: Counter[str] = Counter()
    for name, count in pairs:
        sums[name] += count
    return sums


def callgrind_calls() -> Iterable[tuple[str, int]]:
    names: dict[str, str] = {}
    pattern = r"^c?fn=(\(\d+\)) ?(.*)\n(?:calls=(\d+))?"
    for number, name, count in re.findall(pattern, export("callgrind"), re.M):
        yield names.setdefault(number, name), int(count or 0)


def check_nesting(slices: list[dict[str, Any]]) -> None:
    ends: dict[int, list[Decimal]] = defaultdict(list)
    for each in sorted(slices, key=lambda each: (each["ts"], -each["dur"])):
        stack, end = ends[each["tid"]], each["ts"] + each["dur"]
        while stack and stack[-1] <= each["ts"]:
            stack.pop()
        if len(stack) >= PERFETTO_DEPTH or (stack and end > stack[-1]):
            sys.exit(f"{each} is {len(stack)} deep, in a slice that ends at {stack[-1]}")
        stack.append(end)


def main() -> bool:
    flat = json.loads(run("report", "--json", "--flat"))["functions"]
    wanted = add_up((title(each), each["calls"]) for each in flat)
    tree = json.loads(run("report", "--json", "--tree", "--min-share", "0"))["tree"]
    page = json.loads(re.findall(r'"application/json">(.*)</script>', export("html"))[0])
    events = json.loads(export("timeline"), parse_float=Decimal)["traceEvents"]
    slices = [each for each in events if each["ph"] == "X"]
    split = {each["name"]: wanted[each["name"]] for each in slices if ",partial" in each["cat"]}
    whole = add_up((each["name"], 1) for each in slices)
    rows = re.findall(r"^ *(\d+)(?: +\S+){5}  (.*)$", run("report", "--durations"), re.M)
    timed = add_up((name, int(calls)) for calls, name in rows)
    views = {
        "the tree": add_up((title(node), node["calls"]) for node in tree),
        "the page": add_up((each["name"], each["calls"]) for each in page["functions"]),
        "the durations": Counter({**wanted, **timed}),
        # These two formats can show a part of a call only as a call.
        "callgrind": Counter({**add_up(callgrind_calls()), **split}),
        "the timeline": Counter({**whole, **split}),
    }
    folded = set(re.split(r";| \d+\n", export("folded")))
    faults = [f"{name} has {calls[name]} calls in {view}, and not {wanted[name]}"
              for view, calls in views.items() for name in {*calls, *wanted}
              if calls[name] != wanted[name]]
    faults += [f"{name} is not in the timeline" for name in wanted if name not in whole]
    faults += [f"{name} is not in the folded stacks" for name in wanted if name not in folded]
    check_nesting(slices)
    print(*faults, f"{len(wanted)} functions, {len(timed)} timed, {len(slices)} slices", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
