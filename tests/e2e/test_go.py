"""Go programs, which are watched from outside and named by their own table."""

import os
import shutil
import subprocess

import pytest
from command import PROGRAMS
from recording import running, weight_of

ROOTS = {"runtime.goexit", "runtime.mstart", "runtime.mcall", "runtime.morestack", "runtime.rt0_go"}


def build_go(folder, cgo, *flags):
    if shutil.which("go") is None:
        pytest.skip("needs Go")
    binary = folder.mktemp("go") / "subject"
    command = ["go", "build", "-buildvcs=false", *flags, "-o", binary, "."]
    environment = {"GOCACHE": str(folder.getbasetemp() / "go-cache"), **os.environ, "CGO_ENABLED": str(cgo)}
    subprocess.run(command, cwd=PROGRAMS / "go", env=environment, check=True, timeout=300)
    return binary


@pytest.fixture(scope="module")
def stripped(tmp_path_factory):
    return build_go(tmp_path_factory, 0, "-ldflags=-s -w")


@pytest.fixture(scope="module")
def with_c(tmp_path_factory):
    return build_go(tmp_path_factory, 1, "-buildmode=pie", "-ldflags=-buildid=")


def share_of_whole(folded):
    whole = sum(weight for stack, weight in folded.items() if stack.split(";")[1] in ROOTS)
    return whole / sum(weight for stack, weight in folded.items() if "not seen]" not in stack)


@pytest.mark.parametrize("options", [[], ["--no-perf"]])
def test_a_stripped_program_has_whole_named_stacks(causal, stripped, options):
    done = causal("record", *options, "--", stripped, 300, status=3)
    assert "is a Go program" not in done.stderr
    cpu = causal.folded()
    assert share_of_whole(cpu) > 0.95
    assert weight_of(cpu, "runtime.main", "main.main", "main.compute[...]", "main.mix") > 0
    waits = causal.report()["time"]["waits"]
    assert any("runtime.sysmon" in wait["stack"] for wait in waits["idle"])
    assert not any("runtime.sysmon" in wait["stack"] for wait in waits["stuck"])
    in_clock = weight_of(cpu, "time.now")
    assert weight_of(cpu, "main.main", "main.readClock", "time.Now", "time.now") >= 0.9 * in_clock > 0


def test_a_blocked_thread_has_its_lines_and_the_library_is_charged_to_its_caller(causal, stripped, line_of):
    with running(stripped) as program:
        listing = causal("stacks", program.pid).stdout
        causal("record", "--pid", program.pid, "--duration", "300ms")
    assert line_of("go/main.go", "// waits") in listing
    assert "[truncated]" not in listing
    waits = causal.report()["time"]["waits"]
    read = next(wait for wait in waits["stuck"] + waits["idle"] if "os.(*File).Read" in wait["stack"])
    assert "main.awaitInput" in str(read["where"])


def test_c_code_lies_under_the_goroutine_that_called_it_also_behind_a_script(causal, with_c):
    causal("record", "--", "sh", "-c", f"{with_c} 250; exit $?", status=3)
    cpu = causal.folded()
    assert share_of_whole(cpu) > 0.8
    for function in "long_call", "short_call":
        assert weight_of(cpu, "main.main", "main.callC", f"main._Cfunc_{function}", function) > 0
    called_back = weight_of(cpu, "main.calledBack")
    assert weight_of(cpu, "main.main", "main.callC", "main.calledBack") >= 0.8 * called_back > 0
    assert weight_of(cpu, "main._Cfunc_long_call", "short_call") < 0.2 * weight_of(cpu, "short_call")


def test_a_damaged_name_stays_text(causal, stripped):
    content = bytearray(stripped.read_bytes())
    names = content.index(b"main.readClock\0")
    content[names : names + 14] = b'\xff\x1b[2J;\n<b>\xc3"&.'
    damaged = causal.folder / "damaged"
    damaged.write_bytes(content)
    damaged.chmod(0o755)
    assert "\x1b" not in causal("record", "--", damaged, 100, status=3).stderr
    assert "\x1b" not in causal("report", "profile.causal").stdout
    assert weight_of(causal.folded(), "main.main", "time.Now") > 0


def test_run_and_doctor_say_what_go_allows(causal, stripped):
    assert "no experiments" in causal("run", "--", stripped, 1, status=3).stderr
    assert "`causal record` shows" in " ".join(causal("doctor", stripped).stdout.split())
