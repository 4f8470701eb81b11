#!/usr/bin/env python3
"""How often `causal verify` reports a change, for a command against itself and against one that does less work."""

from __future__ import annotations

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT, new_parser

UNITS = 20
FIXED_ROUNDS = 200_000  # In each unit of counted_work.c.
ADJUSTABLE_ROUNDS = 300_000


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--runs", type=int, default=15, help="of each command in one trial")
    options = parser.parse_args()
    print("| work removed | changes reported | median gain | median margin |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "counted_work"
        source = ROOT / "tests" / "programs" / "counted_work.c"
        subprocess.run(["cc", "-O2", f"-I{ROOT / 'libcausal' / 'include'}", source, "-o", program], check=True)
        for removed in 0, 20:
            rounds = ADJUSTABLE_ROUNDS - (FIXED_ROUNDS + ADJUSTABLE_ROUNDS) * removed // 100
            commands = [f"{program} {UNITS} {count}" for count in (ADJUSTABLE_ROUNDS, rounds)]
            verify = [options.causal, "verify", "--json", "--runs", str(options.runs), *commands]
            results = [json.loads(subprocess.check_output(verify)) for _ in range(options.trials)]
            changes = sum(result["change"] != "no change" for result in results)
            gain = statistics.median(result["gain"] for result in results)
            margin = statistics.median((result["high"] - result["low"]) / 2 for result in results)
            print(f"| {removed}% | {changes} of {options.trials} | {gain:.1f}% | ±{margin:.1f} |")


if __name__ == "__main__":
    main()
