#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""usage: against_perf.py TRACETOOL PERF DIRECTORY

Compares what the two read from synthesise.py's DIRECTORY: each sample, and then the sums for each
function, instruction and cache line.
"""
import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from typing import Any

Sample = dict[str, Any]
LINE = re.compile(r" *(?P<pid>\d+)/(?P<tid>\d+) +(?:\[(?P<cpu>\d+)\] +(?P<time>[\d.]+): +)?"
                  r"(?P<event>[\w-]+): +(?P<address>\w+) +(?P<data_src>\w+) \|OP (?P<op>\w+)"
                  r"\|LVL (?P<level>[^|]*)\|SNP (?P<snoop>[^|]*)\|.*BLK +N/A +(?P<latency>\d+) "
                  r" *(?P<pc>\w+) (?P<function>\S+) +(?P<physical>\w+)$")
DATA_SRC_REMOTE = 1 << 37
EVENTS = {"l1d-access": "l1-access", "l1d-miss": "l1-miss", "remote-access": "remote",
          **{name: name for name in ("llc-access", "llc-miss", "tlb-access", "tlb-miss")}}
# perf merges some sources. Each of ours has the levels that it may give, and whether from a peer.
LEVELS = {"l1": ("L1 hit", False), "fill-buffer": ("LFB/MAB hit", False), "l2": ("L2 hit", False),
          "peer-core": ("L2 hit", True), "cluster": ("L3 hit", True), "llc": ("L3 hit", False),
          "peer-cluster": ("L3 hit", True), "dram": ("RAM hit", False),
          "remote-dram": ("RAM hit", False), "device": ("I/O hit", False)}
MISSES = {"l1_misses": "l1-miss", "llc_misses": "llc-miss", "tlb_misses": "tlb-miss",
          "mispredictions": "mispredicted"}


def run(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def expect(what: str, ours: object, perfs: object) -> None:
    if ours != perfs:
        sys.exit(f"{what}:\n  tracetool: {ours}\n  perf:      {perfs}")


def add_branches(sample: Sample, line: str) -> None:
    for source, target, flags in re.findall(r"0x(\w+)/0x(\w+)/([^/]*)/", line):
        if source == "0":
            sample["previous"] = int(target, 16)
            continue
        sample["target"] = int(target, 16)
        sample["events"] |= {name for flag, name in (("M", "mispredicted"), ("N", "not-taken"))
                             if flag in flags}


def perf_samples(perf: str, directory: str, timed: bool) -> list[Sample]:
    """perf gives a line for each event of a record, and its "instructions" last."""
    script = [perf, "script", "-i", f"{directory}/perf.data", "--symfs", directory, "--ns"]
    fields = "hw:event,pid,tid,ip,sym,addr,weight,data_src,phys_addr" + ",cpu,time" * timed
    samples: list[Sample] = []
    seen: dict[str, int] = {}
    for line in run(*script, "--itrace=i1ibfmtaM", "-F", fields).splitlines():
        match = LINE.match(line)
        assert match, line
        seen[match["event"]] = int(match["address"], 16)
        if match["event"] != "instructions":
            continue
        samples.append({**match.groupdict(), "address": seen.get("memory", 0),
                        "kind": "branch" if "branch" in seen else
                                match["op"].lower() if "memory" in seen else "other",
                        "events": {EVENTS[name] for name in seen if name in EVENTS},
                        "target": 0, "previous": 0})
        seen.clear()
    for sample, line in zip(samples, run(*script, "--itrace=i1il2", "-F", "hw:ip,brstack")
                            .splitlines(), strict=True):
        add_branches(sample, line)
    # Without timestamps, perf begins each thread with a sample of zeros that is not in the file.
    return [sample for sample in samples if timed or sample["pc"] != "0"]


def our_samples(tracetool: str, directory: str) -> list[Sample]:
    listing = run(tracetool, "decode", "--strict", "--format", "packets", f"{directory}/perf.data")
    return [{"cpu": cpu, "kind": kind, **dict(field.split("=") for field in fields)}
            for cpu, _, kind, *fields in map(str.split, listing.splitlines())]


def compare_source(what: str, ours: Sample, perfs: Sample) -> None:
    source = ours.get("source", "unknown")
    level = perfs["level"].removeprefix("Remote ")
    if source in LEVELS:
        expect(what, LEVELS[source], (level, "Peer" in perfs["snoop"]))
    else:
        remote = int(perfs["data_src"], 16) & DATA_SRC_REMOTE
        expect(what, (source, False), ("remote" if remote else "unknown", level.endswith("hit")))


def compare_sample(what: str, ours: Sample, perfs: Sample) -> None:
    for key in ("pid", "tid", "kind", "latency", "time"):
        expect(f"{what}, {key}", ours.get(key), perfs[key])
    expect(f"{what}, cpu", ours["cpu"], str(int(perfs["cpu"])) if perfs["cpu"] else "-")
    for key in ("pc", "physical"):
        expect(f"{what}, {key}", int(ours.get(key, "0"), 16), int(perfs[key], 16))
    for key in ("address", "target", "previous"):
        expect(f"{what}, {key}", int(ours.get(key, "0"), 16), perfs[key])
    expect(f"{what}, events", set(ours.get("events", "").split(","))
           & {*EVENTS.values(), "mispredicted", "not-taken"}, perfs["events"])
    if ours["kind"] == "load":
        compare_source(f"{what}, source", ours, perfs)
        perfs["source"] = ours.get("source", "unknown")


def compare_sums(what: str, ours: dict[str, Any], samples: list[Sample]) -> None:
    kinds, operations = Counter(sample["kind"] for sample in samples), ours["operations"]
    expect(what, [ours["samples"], *(operations[key] for key in ("loads", "stores", "branches"))],
           [len(samples), kinds["load"], kinds["store"], kinds["branch"]])
    for key, event in MISSES.items():
        expect(f"{what}, {key}", operations[key], sum(event in s["events"] for s in samples))
    expect(f"{what}, latency", operations["latency"]["total"],
           {"cycles": sum(int(sample["latency"]) for sample in samples), "samples": len(samples)})
    expect(f"{what}, sources", operations["sources"],
           dict(Counter(sample["source"] for sample in samples if "source" in sample)))


def compare_lines(what: str, ours: list[dict[str, Any]], samples: list[Sample], most: int) -> None:
    lines = Counter((-1 if s["address"] >> 63 else int(s["pid"]), s["address"] & ~63)
                    for s in samples if s["address"])
    expect(f"{what}, cache lines",
           [((line["pid"] or -1, int(line["address"], 16)), line["samples"]) for line in ours],
           sorted(lines.items(), key=lambda item: (-item[1], item[0]))[:most])


def compare_views(tracetool: str, directory: str, samples: list[Sample]) -> None:
    report, annotation = (json.loads(run(tracetool, view, "--json", "--symfs", directory,
                                         f"{directory}/perf.data"))
                          for view in ("report", "annotate"))
    functions = defaultdict(list)
    for sample in samples:
        functions[sample["function"]].append(sample)
    compare_sums("the whole", report, samples)
    compare_lines("the whole", report["cache_lines"], samples, 1000)
    expect("functions", {function["name"] for function in report["functions"]}, set(functions))
    for function in report["functions"]:
        compare_sums(function["name"], function, functions[function["name"]])
    for function in annotation["functions"]:
        own = functions[function["name"]]
        compare_lines(function["name"], function["cache_lines"], own, 10)
        for line in function["instructions"]:
            here = [s for s in own if int(s["pc"], 16) & 0xffffff == int(line["address"], 16)]
            if here or line["samples"]:
                compare_sums(f"{function['name']} at {line['address']}", line, here)


def main() -> None:
    tracetool, perf, directory = sys.argv[1:]
    ours = our_samples(tracetool, directory)
    timed = "time" in ours[0]
    perfs = perf_samples(perf, directory, timed)
    expect("the number of samples", len(ours), len(perfs))
    # Only the samples of one ring have an order.
    for samples in ours, perfs:
        samples.sort(key=lambda sample: int(sample["cpu" if timed else "tid"]))
    for number, pair in enumerate(zip(ours, perfs)):
        compare_sample(f"sample {number}", *pair)
    compare_views(tracetool, directory, perfs)
    print(len(ours), "samples agree")


if __name__ == "__main__":
    main()
