"""CPU stacks that go on into the kernel, where that is allowed."""

import re
import subprocess

import pytest
from recording import running, weight_of

PROGRAM = "record/kernel_work.c"


@pytest.fixture(scope="module")
def allowed(causal_path):
    text = subprocess.run([causal_path, "doctor"], capture_output=True, text=True, check=False, timeout=30).stdout
    if not re.search(r"ok\s+kernel frames", text):
        pytest.skip("needs perf events that see the kernel, and the addresses in /proc/kallsyms")


def check_frames(causal):
    cpu = causal.folded()
    in_kernel = {stack: weight for stack, weight in cpu.items() if stack.endswith("_[k]")}
    assert weight_of(in_kernel, "read_random") > 0.7 * weight_of(cpu, "read_random") > 0
    assert weight_of(in_kernel, "compute") < 0.3 * weight_of(cpu, "compute")
    in_driver = {stack: weight for stack, weight in cpu.items() if "random" in stack.partition("_[k]")[2]}
    assert weight_of(in_driver, "main", "read_random") > 0.8 * sum(in_driver.values()) > 0
    assert not [stack for stack in cpu if re.search("ffff|sigreturn|do_signal", stack)]
    assert sum(cpu.values()) / 1e6 == pytest.approx(causal.report()["time"]["cpu_s"], rel=0.25)


@pytest.mark.usefixtures("allowed")
def test_a_launched_program_has_them(causal, build):
    causal("record", "--", build(PROGRAM), 0.8)
    check_frames(causal)


@pytest.mark.usefixtures("allowed")
def test_an_attached_one_has_them_in_its_cpu_time_only(causal, build):
    with running(build(PROGRAM), 60) as program:
        causal("record", "--pid", program.pid, "--rate", 499, "--duration", "0.8s")
    check_frames(causal)
    assert not [stack for stack in causal.folded("--view", "offcpu", "profile.causal") if "_[k]" in stack]


def test_without_them_stacks_end_at_the_call_and_nothing_is_said(causal, causal_path, build):
    denied = [build("record/deny.c"), "perf_event_open", causal_path]
    options = {"cwd": causal.folder, "capture_output": True, "text": True, "check": True, "timeout": 30}
    assert "kernel frames" not in subprocess.run([*denied, "record", "--", build(PROGRAM), "0.3"], **options).stderr
    assert any(stack.endswith("read_random;read") for stack in causal.folded())
    assert not any("_[k]" in stack for stack in causal.folded())
    assert re.search(r"limited\s+kernel frames", subprocess.run([*denied, "doctor"], **options).stdout)
