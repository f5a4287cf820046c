"""Holds the edge counts of `gpusim graph --ptx` to the masks of `gpusim steps`, on random control flow."""

import json
import random
import re
import subprocess
from collections import Counter
from pathlib import Path

KERNELS = 120
Edges = Counter[tuple[int, int, str]]  # by the two nodes and "warp" or "lane"


def random_kernel(rng: random.Random) -> str:
    """Blocks that jump anywhere by a hash of the lane, but back only in a lane's first few."""
    lines = [".version 9.0", ".target sm_90", ".address_size 64", ".visible .entry k() {"]
    lines += [".reg .b32 %hash, %count; .reg .pred %p;", "mov.u32 %hash, %tid.x;", "mov.u32 %count, 0;"]
    blocks = rng.randint(2, 9)
    for block in range(blocks):
        target = rng.randint(0, blocks)
        lines.append(f"B{block}: mad.lo.u32 %hash, %hash, 1664525123, {rng.randint(1, 9999)};")
        lines.append("add.u32 %count, %count, 1;")
        lines.append(f"setp.lt.u32 %p, %hash, {rng.choice([0, 1 << 28, 1 << 31, 3 << 30])};")
        if target <= block:
            lines.append("setp.lt.and.u32 %p, %count, 12, %p;")
        lines.append("@%p ret;" if rng.random() < 0.1 else f"@%p bra B{target};")
    return "\n".join([*lines, f"B{blocks}: ret; }}"])


def drawn_edges(dot: str) -> Edges:
    edges: Edges = Counter()
    for upper, lower, direction, label in re.findall(r"n(\d+) -> n(\d+) \[dir=(\w+)(.*)", dot):
        source, target = (lower, upper) if direction == "back" else (upper, lower)
        for count, unit in re.findall(r"([\d,]+) (warp|lane)", label):
            edges[int(source), int(target), unit] = int(count.replace(",", ""))
    return edges


def taken_edges(dot: str, steps: list[dict[str, int]]) -> Edges:
    labels = re.findall(r"^  n\d+ \[label=(.*)", dot, re.MULTILINE)
    blocks = [[int(line) for line in re.findall(r"<b>  (\d+)  ", label)] for label in labels]
    node_of = {line: node for node, lines in enumerate(blocks) for line in lines}
    next_nodes = [len(blocks) - 1] * 32
    edges: Edges = Counter()
    for step in reversed(steps):
        node = node_of[step["ptx_line"]]
        lanes = [lane for lane in range(32) if step["mask"] >> lane & 1]
        if step["ptx_line"] == blocks[node][-1]:
            for target, count in Counter(next_nodes[lane] for lane in lanes).items():
                edges[node, target, "warp"] += 1
                edges[node, target, "lane"] += count
        for lane in lanes:
            next_nodes[lane] = node
    return edges


def main() -> None:
    launch = {"kernel": "k", "ptx": "k.ptx", "grid": 1, "block": 32, "arguments": []}
    Path("trace.json").write_text(json.dumps({"launches": [launch]}))
    checked: Counter[str] = Counter()
    for seed in range(KERNELS):
        Path("k.ptx").write_text(random_kernel(random.Random(seed)))
        subprocess.run(["gpusim", "steps", ".", "-q", "--count", "10000", "--json", "steps.json"], check=True)
        subprocess.run(["gpusim", "graph", ".", "-q", "--ptx", "-o", "g.dot"], check=True)
        dot = Path("g.dot").read_text()
        taken = taken_edges(dot, json.loads(Path("steps.json").read_text())["steps"]["instructions"])
        for edge, count in drawn_edges(dot).items():
            assert count == taken[edge], f"seed {seed}: {edge} is drawn as {count}, but was {taken[edge]}"
            checked[edge[2]] += 1
    assert min(checked["warp"], checked["lane"]) > 3 * KERNELS, f"too few counts were drawn: {checked}"


if __name__ == "__main__":
    main()
