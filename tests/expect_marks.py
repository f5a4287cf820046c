#!/usr/bin/env python3
"""Hold a JSON report to the marks in a source file: a line that ends in "// finds KIND" must be in a finding of that
kind, and every finding must name such a line. A mark may go on with ": WORDS" that the message must hold."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path

MARK = re.compile(r"// finds ([a-z-]+)(?:: (.*))?$")


def main(source: Path, report: Path) -> int:
    marks = {
        (match[1], number): match[2] or ""
        for number, text in enumerate(source.read_text().splitlines(), 1)
        if (match := MARK.search(text))
    }
    missed, faults = set(marks), []
    for finding in json.loads(report.read_text())["findings"]:
        named = [(finding["kind"], at["line"]) for at in finding["locations"] if Path(at["file"]).name == source.name]
        if not any(key in marks for key in named):
            faults.append(f"false alarm in {finding.get('kernel')} at {named}: {finding['message']}")
        missed -= {key for key in named if key in marks and marks[key] in finding["message"]}
    faults += [f"missed {kind} at line {line} {marks[kind, line]}" for kind, line in sorted(missed)]
    print("\n".join(faults) or f"all {len(marks)} marks found")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
