"""Code keeps its own names, wherever its file has gone."""

import os
import re
import shutil
import subprocess

import pytest
from recording import running, weight_of

WAYS = ["deleted", "replaced", "memory", "namespace", "moved"]
# Without these, not even root can open a deleted file through /proc.
UNPRIVILEGED = ["setpriv", "--bounding-set=-sys_admin,-checkpoint_restore"] if os.getuid() == 0 else []


@pytest.fixture
def loser(build, tmp_path):
    """loser(way, milliseconds) is a command that works in `wanted`, while `decoy` has the same address elsewhere."""

    def command(way, milliseconds, *flags):
        if way == "namespace" and subprocess.run(["unshare", "--user", "--mount", "true"], check=False).returncode:
            pytest.skip("namespaces are forbidden here")
        libraries = [
            shutil.copy(build("names/engine.c", f"-DNAME={name}", *flags), tmp_path / f"lib{name}.so")
            for name in ("wanted", "decoy")
        ]
        return [build("names/loses_library.c"), way, milliseconds, *libraries]

    return command


def unprivileged(causal, *arguments):
    command = map(str, [*UNPRIVILEGED, causal.path, *arguments])
    subprocess.run(list(command), cwd=causal.folder, check=True, timeout=60, capture_output=True)


def share_of(causal, *functions):
    folded = causal.folded()
    assert not weight_of(folded, "decoy")
    return weight_of(folded, *functions) / sum(folded.values())


@pytest.mark.parametrize("way", WAYS)
def test_launched(causal, loser, way):
    unprivileged(causal, "record", "--", *loser(way, 150))
    assert share_of(causal, "main", "run_engine", "wanted") > 0.7


def test_library_that_does_not_announce_itself(causal, loser):
    unprivileged(causal, "record", "--", *loser("replaced", 150, "-nostartfiles"))
    assert share_of(causal, "main", "run_engine") > 0.7


def test_lost_library_can_be_a_target(causal, loser):
    causal("run", "--progress", "run_engine", "--function", "wanted", "--", *loser("memory", 100))
    assert causal.report()["points"][0]["visits"] == 1


@pytest.mark.parametrize("way", WAYS)
def test_attached(causal, loser, way):
    """Of a file that is gone, only the exported names are left in memory."""
    with running(*UNPRIVILEGED, *loser(way, 60_000)) as process:
        unprivileged(causal, "record", "--pid", process.pid, "--duration", "200ms")
    assert share_of(causal, "main", "run_engine", *(["wanted"] if way in ("namespace", "moved") else [])) > 0.7


def test_program_started_through_the_loader(causal, loser):
    program, *arguments = loser("moved", 150)
    headers = subprocess.run(["readelf", "-l", program], capture_output=True, text=True, check=True).stdout
    done = causal("record", "--", re.search(r"interpreter: (.*)]", headers)[1], program, *arguments)
    assert "no debug information" not in done.stderr
    assert share_of(causal, "main", "run_engine", "wanted") > 0.7


@pytest.mark.parametrize("verb", [["run"], ["record", "--alloc"]])
def test_address_sanitizer_keeps_its_own_options(causal, build, verb):
    program = build("names/sanitized.c")
    assert causal(*verb, "--", program).stdout == "0 unset\n"
    assert "heap-buffer-overflow" in causal(*verb, "--", program, "overflow", status=42).stderr


def test_nameless_target_is_described(causal, build):
    library = build("names/engine.c", "-DNAME=wanted", "-s", output="libbare.so")
    causal("run", "--duration", "1s", "--", build("names/calls_engine.c"), library)
    names = [target["target"] for target in causal.report()["points"][0]["functions"]]
    assert any(re.fullmatch(r"libbare.so\+0x\w+ \[under run_engine; calls clock]", name) for name in names), names
