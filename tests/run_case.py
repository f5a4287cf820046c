#!/usr/bin/env python3
"""Runs end-to-end cases from a file under tests/cases. docs/testing.md describes their format."""

from __future__ import annotations

import argparse
import difflib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SKIPPED = 77  # CTest's SKIP_RETURN_CODE
TIMEOUT_SECONDS = 300
STEP_KEYS = {"files", "run", "status", "stdout", "stderr", "absent", "json"}
CASE_KEYS = STEP_KEYS | {"name", "needs", "then"}

Json = Any


def as_list(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def check_keys(given: dict[str, Json], known: set[str]) -> None:
    for key in given.keys() - known:
        sys.exit(f"unknown key {key!r} in a case; the nearest known: {difflib.get_close_matches(key, known, 1, 0)[0]}")


def look_up(value: Json, path: str) -> Json:
    """Follows a path such as "launches.0.grid". "#" counts, and KEY=VALUE picks the first such item of an array."""
    for part in path.split("."):
        if part == "#" and isinstance(value, (list, dict)):
            value = len(value)
        elif isinstance(value, list) and "=" in part:
            key, wanted = part.split("=", 1)
            value = next(
                (item for item in value if wanted in (str(item.get(key)), str(item.get(key)).split("(")[0])), None
            )
        elif isinstance(value, list):
            value = value[int(part)] if -len(value) <= int(part) < len(value) else None
        else:
            value = value.get(part) if isinstance(value, dict) else None
    return value


def report_misses(expected: dict[str, Json], report_file: Path) -> Iterator[str]:
    if not report_file.exists():
        yield "no report.json was written"
        return
    report = json.loads(report_file.read_text(encoding="utf-8"))
    for path, wanted in expected.items():
        found = look_up(report, path)
        if isinstance(wanted, dict) and set(wanted) == {"contains"}:
            right = isinstance(found, str) and wanted["contains"] in found
        else:
            right = found == wanted
        if not right:
            yield f"{path} is {json.dumps(found)}, not {json.dumps(wanted)}"


def squeezed(text: str) -> str:
    return " ".join(text.split())


def misses(step: dict[str, Json], done: subprocess.CompletedProcess[str], folder: Path) -> Iterator[str]:
    if done.returncode != step.get("status", 0):
        yield f"the exit status is {done.returncode}, not {step.get('status', 0)}"
    for stream, text in (("stdout", done.stdout), ("stderr", done.stderr)):
        if step.get(stream) == "" and text:
            yield f"{stream} is not empty"
        yield from (f"{stream} lacks {p!r}" for p in as_list(step.get(stream, [])) if squeezed(p) not in squeezed(text))
    unwanted = [*as_list(step.get("absent", [])), "Sanitizer", "runtime error:"]
    yield from (f"the output holds {part!r}" for part in unwanted if part in done.stdout + done.stderr)
    if "json" in step:
        yield from report_misses(step["json"], folder / "report.json")


def execute(command: str, folder: Path, environment: dict[str, str]) -> subprocess.CompletedProcess[str]:
    with subprocess.Popen(
        ["bash", "-e", "-o", "pipefail", "-c", command + "\nexit"],
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            stdout, stderr = process.communicate()
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def run_step(step: dict[str, Json], folder: Path, environment: dict[str, str]) -> bool:
    for name, content in step.get("files", {}).items():
        text = json.dumps(content) if isinstance(content, dict) else "\n".join(as_list(content)) + "\n"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    (folder / "report.json").unlink(missing_ok=True)
    command = "\n".join(as_list(step["run"]))
    done = execute(command, folder, environment)
    wrong = list(misses(step, done, folder))
    if wrong:
        print(f"$ {command}\n--- stdout\n{done.stdout}--- stderr\n{done.stderr}---", *wrong, sep="\n")
    return not wrong


def run_case(case: dict[str, Json], build: Path) -> int:
    check_keys(case, CASE_KEYS)
    for step in case.get("then", []):
        check_keys(step, STEP_KEYS)
    missing = [tool for tool in as_list(case.get("needs", [])) if not shutil.which(tool)]
    if missing:
        print(f"this case needs {' and '.join(missing)}")
        return 1 if os.environ.get("GPUSIM_REQUIRE_TOOLS") else SKIPPED
    environment = {
        **os.environ,
        "PATH": f"{build}{os.pathsep}{os.environ['PATH']}",
        "ROOT": str(ROOT),
        "BUILD": str(build),
        "GPUSIM_CACHE": str(build / "test-cache"),
    }
    with tempfile.TemporaryDirectory() as folder:
        return 0 if all(run_step(step, Path(folder), environment) for step in [case, *case.get("then", [])]) else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("index", type=int, nargs="*", help="which cases, from 0 (default: all)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the folder that holds gpusim")
    args = parser.parse_args()
    cases = json.loads(args.file.read_text(encoding="utf-8"))
    statuses = set()
    for index in args.index or range(len(cases)):
        status = run_case(cases[index], args.build.resolve())
        print({0: "passed", SKIPPED: "skipped"}.get(status, "FAILED"), index, cases[index]["name"], flush=True)
        statuses.add(status)
    return 1 if 1 in statuses else max(statuses, default=0)


if __name__ == "__main__":
    sys.exit(main())
