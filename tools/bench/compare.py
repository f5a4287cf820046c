#!/usr/bin/env python3
"""Times gpusim beside PoCL, which compiles the same kernels to native code, and prints the ratios.

Needs nvcc, and the packages pocl-opencl-icd and ocl-icd-opencl-dev. Options after -- go to gpusim, as in
    tools/bench/compare.py matmul_tiled scan -- --vector avx2
"""

from __future__ import annotations

import argparse
import itertools
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 4  # as in host.cu


@dataclass
class Timing:
    name: str
    size: int
    launches: int
    seconds: float
    result: str
    instructions: int = 0  # by threads, in one round

    def agrees_with(self, other: Timing) -> bool:
        if self.result.startswith("~"):
            return math.isclose(float(self.result[1:]), float(other.result[1:]), rel_tol=1e-5)
        return self.result == other.result


def run_timed(command: list[str], environment: dict[str, str] | None = None) -> list[Timing]:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, env=environment, cwd=HERE, check=False)
    if done.returncode:
        sys.exit(f"{Path(command[0]).name} failed with status {done.returncode}")
    rows = (line.split() for line in done.stdout.splitlines())
    return [Timing(name, int(size), int(count), float(seconds), result) for name, size, count, seconds, result in rows]


def time_pocl(args: argparse.Namespace, scratch: Path) -> list[Timing]:
    program = str(scratch / "opencl")
    subprocess.run(["c++", "-O2", "-x", "c++", str(HERE / "host.cu"), "-o", program, "-lOpenCL"], check=True)
    environment = {**os.environ, "POCL_MAX_PTHREAD_COUNT": str(args.threads)}
    return run_timed([program, str(HERE), *args.names], environment)


def time_gpusim(args: argparse.Namespace, options: list[str], scratch: Path) -> list[Timing]:
    report = scratch / "report.json"
    command = [str(args.gpusim.resolve()), args.command, "host.cu", "--nvcc-flags", "-O2", "--quiet"]
    command += ["--threads", str(args.threads), "--json", str(report), *options, "--", str(HERE), *args.names]
    timings = run_timed(command)
    launches = iter(json.loads(report.read_text())["launches"])
    for timing in timings:
        own = itertools.islice(launches, timing.launches)
        timing.instructions = sum(launch["counters"]["thread_instructions"] for launch in own) // ROUNDS
    return timings


def print_table(ours: list[Timing], theirs: list[Timing]) -> bool:
    """Returns whether all results agree."""
    native = {(timing.name, timing.size): timing for timing in theirs}
    ratios: dict[str, list[tuple[float, str]]] = {"small": [], "large": []}
    agreed = True
    print(f"{'kernel':<18}{'size':>9}{'gpusim ms':>12}{'G instr/s':>11}{'PoCL ms':>10}{'ratio':>8}")
    for timing, size in zip(ours, itertools.cycle(ratios)):
        row = f"{timing.name:<18}{timing.size:>9}{timing.seconds * 1e3:>12.3f}"
        row += f"{timing.instructions / timing.seconds / 1e9:>11.2f}"
        if other := native.get((timing.name, timing.size)):
            ratio, right = timing.seconds / other.seconds, timing.agrees_with(other)
            row += f"{other.seconds * 1e3:>10.3f}{ratio:>8.2f}{'' if right else '  WRONG RESULT'}"
            ratios[size].append((ratio, timing.name))
            agreed &= right
        print(row)
    for size, found in ratios.items():
        if found:
            mean, (worst, name) = statistics.geometric_mean(ratio for ratio, _ in found), max(found)
            print(f"{size} sizes: {mean:.2f} times PoCL's time (geometric mean); at worst {worst:.2f}, in {name}")
    return agreed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="KERNEL", help="time only these")
    parser.add_argument("--gpusim", type=Path, default=HERE / "../../build/gpusim")
    parser.add_argument("--command", default="run", help="the gpusim command to time")
    parser.add_argument("--threads", type=int, default=1, help="cores for each side (default 1)")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_args(sys.argv[1:split])
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-args.threads :])
    with tempfile.TemporaryDirectory() as scratch:
        ours = time_gpusim(args, sys.argv[split + 1 :], Path(scratch))
        if unknown := set(args.names) - {timing.name for timing in ours}:
            sys.exit(f"host.cu has no workload named {', '.join(sorted(unknown))}")
        return 0 if print_table(ours, time_pocl(args, Path(scratch))) else 1


if __name__ == "__main__":
    sys.exit(main())
