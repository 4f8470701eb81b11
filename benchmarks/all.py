#!/usr/bin/env python3
"""Runs every benchmark, and prints its table. Run it on a quiet machine."""

import subprocess
import sys
from pathlib import Path

from harness import Word, new_parser


def main() -> int:
    parser = new_parser(__doc__)
    parser.add_argument("--flamegraph", type=Path, help="a checkout of Brendan Gregg's FlameGraph, for reading.py")
    args = parser.parse_args()
    benchmarks: dict[str, list[Word]] = {
        "accuracy.py": [],
        "page.py": [],
        "verify.py": [],
        "build_steps.py": [],
        "record_accuracy.py": ["--deny-perf"],
        "critical_path.py": [],
        "run_cost.py": [],
        "python_points.py": [],
        "databases.py": [],
        "record_cost.py": [],
        "go_and_kernel.py": [],
        "java_and_javascript.py": [],
        "large_program.py": [],
        "python_frames.py": [],
    }
    if args.flamegraph:
        benchmarks["reading.py"] = ["--flamegraph", args.flamegraph]
    status = 0
    for name, options in benchmarks.items():
        print(f"\n## {name}\n", flush=True)
        command = [sys.executable, Path(__file__).with_name(name), "--causal", args.causal, *options]
        status |= subprocess.run(list(map(str, command)), check=False).returncode != 0
    return status


if __name__ == "__main__":
    sys.exit(main())
