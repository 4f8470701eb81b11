"""The command under test, and where its programs are."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"


class Causal:
    """Runs the command in a test's own folder."""

    def __init__(self, path, folder):
        self.path = path
        self.folder = folder

    def __call__(self, *arguments, status=0, timeout=60, **options):
        """Returns the finished process, with text output. `status=None` accepts any."""
        options = {"text": True, "errors": "replace", "cwd": self.folder, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        command = [self.path, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, timeout=timeout, check=False, **options)
        assert status in (None, done.returncode), done.stderr
        return done

    def report(self, *arguments):
        return json.loads(self("report", "--json", *(arguments or ["profile.causal"])).stdout)

    def folded(self, *arguments):
        """Stack text to weight."""
        lines = self("export", "--format", "folded", *(arguments or ["profile.causal"])).stdout.splitlines()
        return {stack: float(weight) for stack, weight in (line.rsplit(" ", 1) for line in lines)}
