#!/usr/bin/env python3
"""The time to the first experiment with 100 MB of debug information, beside gdb's search for the same target."""

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import ROOT, new_parser

DEBUG_BYTES = 100 << 20
ROUNDS = 3
BALLAST = """
#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>
std::size_t ballast(std::vector<std::string> words) {
  std::map<std::string, int> ordered;
  std::unordered_map<std::string, int> hashed;
  std::stable_sort(words.begin(), words.end());
  for (const auto& word : words) ordered[word] += ++hashed[word];
  return ordered.size();
}
"""


def build(folder: Path) -> None:
    """Links one unit of templates many times over, which is much quicker than compiling that many."""
    (folder / "ballast.cpp").write_text(BALLAST)
    subprocess.run(["c++", "-O2", "-g", "-fPIC", "-c", "ballast.cpp"], cwd=folder, check=True)
    subprocess.run(["objcopy", "-R", ".group", "-G", "nothing", "ballast.o"], cwd=folder, check=True)
    subprocess.run(["c++", "-shared", "ballast.o", "-o", "one"], cwd=folder, check=True)
    copies = ["ballast.o"] * (DEBUG_BYTES // (folder / "one").stat().st_size * 2)
    source = ROOT / "examples" / "frames.cpp"
    flags = ["-std=c++20", "-O2", "-g", f"-I{ROOT / 'libcausal' / 'include'}"]
    subprocess.run(["c++", *flags, *copies, str(source), "-o", "large"], cwd=folder, check=True)


def seconds(command: list[str], folder: Path) -> float:
    began = time.monotonic()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.monotonic() - began


def shortest_useful_run(causal: str, options: list[str], folder: Path) -> float:
    """The time of the whole command, for the fewest frames with which it finishes an experiment."""
    for frames in range(50, 1000, 50):
        taken = seconds([causal, "run", *options, "./large", "100", str(frames)], folder)
        if json.loads(subprocess.check_output([causal, "report", "--json"], cwd=folder))["experiments"] > 0:
            return taken
    raise SystemExit("no experiment ran")


def main() -> None:
    causal = str(new_parser(__doc__).parse_args().causal)
    cases = {
        "chosen targets": ([], "info line main"),
        "--line": (["--line", "frames.cpp:15"], "break frames.cpp:15"),
        "--function": (["--function", "simulate"], "break simulate"),
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder)
        print(f"The program has {(folder / 'large').stat().st_size >> 20} MB.\n")
        print("| targets | causal run, s | gdb, s | ratio |\n|---|---|---|---|")
        for case, (options, query) in cases.items():
            gdb = ["gdb", "-nx", "-batch", "-ex", query, "large"]
            rounds = [(shortest_useful_run(causal, options, folder), seconds(gdb, folder)) for _ in range(ROUNDS)]
            ours, theirs = map(statistics.median, zip(*rounds, strict=True))
            print(f"| {case} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
