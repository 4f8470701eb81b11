"""A program behaves the same under the profiler, and a profile survives what goes wrong around it."""

import ctypes.util
import os
import pty
import resource
import select
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from waiting import wait_until

HABITS = sorted(path.name for path in (Path(__file__).parents[1] / "programs" / "habits").glob("*.c*"))
MODES = [["run", "--function", "toil", "--speedup", "60"], ["record"]]


def assert_unharmed(causal, program, modes=MODES, **options):
    options["start_new_session"] = True  # Some signal their process group.
    plain = subprocess.run([program], capture_output=True, text=True, check=False, **options)
    assert plain.stdout
    assert "failed" not in plain.stdout
    status = plain.returncode if plain.returncode >= 0 else 128 - plain.returncode
    for mode in modes:
        assert causal(*mode, "--", program, status=status, **options).stdout == plain.stdout
        assert any(";toil" in stack for stack in causal.folded("--view", "cpu", "profile.causal"))


@pytest.mark.parametrize("habit", HABITS)
def test_habit(causal, build, habit):
    assert_unharmed(causal, build(f"habits/{habit}"))


@pytest.mark.parametrize("habit", ["bare_calls", "blocked", "handlers", "children", "own_sigsys", "small_stack"])
def test_habit_under_fine_ticks(causal, build, habit):
    program = build("among_spinners.c")
    assert subprocess.run([program, habit], capture_output=True, check=False).stdout == b"done\n"
    done = causal("run", "--function", "toil", "--speedup", 20, "--", program, habit, "await")
    if done.stdout == "no dispatch\n":
        pytest.skip("this kernel has no syscall user dispatch")
    assert done.stdout == "done\n"


def test_a_sigsys_that_is_not_ours_still_ends_the_program(causal, build):
    program = build("among_spinners.c")
    done = causal("run", "--function", "toil", "--", program, "dies", "await", status=None)
    assert done.returncode == 128 + signal.SIGSYS or done.stdout == "no dispatch\n"


@pytest.mark.parametrize("allocator", ["jemalloc", "tcmalloc_minimal"])
def test_other_allocator(causal, build, allocator):
    library = ctypes.util.find_library(allocator) or pytest.skip(f"{allocator} is not installed")
    modes = [MODES[0], ["record", "--alloc"]]
    assert_unharmed(causal, build("habits/allocates.cpp"), modes, env={**os.environ, "LD_PRELOAD": library})


@pytest.mark.parametrize("flags", [[], ["-DOWN_NEW"]])
@pytest.mark.parametrize("mode", [["run"], ["record", "--alloc"]])
def test_plugin_whose_constructor_waits_for_threads(causal, build, mode, flags):
    causal(*mode, "--", build("plugin.c"), build("plugin_habits.cpp", *flags))


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_sanitizer(causal, build, sanitizer):
    program = build("habits/allocates.cpp", f"-fsanitize={sanitizer}")
    if subprocess.run([program], capture_output=True, check=False).returncode != 0:
        pytest.skip(f"the {sanitizer} sanitizer does not run on this kernel")
    assert_unharmed(causal, program)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("mode", ["run", "record"])
def test_scribbles_on_the_shared_memory_are_survived_and_reported(causal, build, mode, seed):
    # The program may kill itself that way, but not us.
    assert causal(mode, "--", build("scribbles.c"), seed, status=None).returncode in (5, 128 + signal.SIGSEGV)
    assert any("shared memory" in warning for warning in causal.report()["warnings"])


@pytest.fixture
def endless_run(causal, build, tmp_path):
    """A run that has stored some pairs. Its program ends when its input does."""
    script = '"$0" 1000000000 & read line; kill $!; echo "still here"'
    command = [causal.path, "run", "--", "sh", "-c", script, build("stages.cpp")]
    options = {"cwd": tmp_path, "env": {**os.environ, "TMPDIR": str(tmp_path)}, "start_new_session": True}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        wait_until(lambda: '"curve"' in causal("report", "--json", "profile.causal", status=None).stdout)
        yield process


def test_killed_profiler_leaves_the_program_and_a_readable_profile(causal, endless_run, tmp_path):
    endless_run.kill()
    assert endless_run.communicate(b"\n")[0] == b"still here\n"
    assert causal.report()["points"][0]["visits"] > 0


def test_links_for_an_awkward_installation_are_cleaned_up_after_a_kill(causal, tmp_path):
    for part in ("bin", "lib"):
        shutil.copytree(causal.path.parents[1] / part, tmp_path / "my tools" / part)
    command = [tmp_path / "my tools" / "bin" / "causal", "run", "--"]
    options = {"cwd": tmp_path, "env": {**os.environ, "TMPDIR": str(tmp_path)}}
    with subprocess.Popen([*command, "cat"], stdin=subprocess.PIPE, **options) as killed:
        wait_until(lambda: list(tmp_path.glob("causal-runtime-*/libcausal.so")))
        killed.kill()

    def next_run_cleans_up():
        subprocess.run([*command, "true"], check=True, **options)
        return not list(tmp_path.glob("causal-runtime-*"))

    wait_until(next_run_cleans_up)


def test_a_signal_to_the_profiler_reaches_the_program(causal, build, tmp_path):
    command = [causal.path, "run", "--", build("stages.cpp"), "1000000000"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        wait_until(lambda: '"curve"' in causal("report", "--json", "profile.causal", status=None).stdout)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert not any("cut off" in warning for warning in causal.report()["warnings"])


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once(causal, tmp_path, send):
    script = """
import signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGRTMIN])
print("ready", flush=True)
assert signal.sigtimedwait([signal.SIGRTMIN], 30)
print("twice" if signal.sigtimedwait([signal.SIGRTMIN], 0.5) else "once")
"""
    command = [causal.path, "record", sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout.readline() == b"ready\n"
        send(process.pid, signal.SIGRTMIN)
        assert process.stdout.read() == b"once\n"
    assert process.returncode == 0


def test_terminal_suspends_resumes_and_interrupts(causal, build, tmp_path):
    pid, terminal = pty.fork()
    if pid == 0:
        os.chdir(tmp_path)
        os.execvpe("bash", ["bash", "--norc", "-i"], {**os.environ, "PS1": "> "})

    def type_and_await(keys, text):
        os.write(terminal, keys)
        screen = b""
        deadline = time.monotonic() + 20
        while text not in screen:
            assert select.select([terminal], [], [], 20)[0] and time.monotonic() < deadline, screen[-600:]
            screen += os.read(terminal, 4096)

    try:
        type_and_await(f"{causal.path} run -- {build('stages.cpp')} 1000000000\n".encode(), b" pairs on ")
        type_and_await(b"\x1a", b"Stopped")
        type_and_await(b"fg; echo status=$?\n", b" pairs on ")
        type_and_await(b"\x03", b"status=130")
    finally:
        # Not SIGHUP: bash sleeps through one that comes just before it waits at its prompt.
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        os.close(terminal)
    assert causal.report()["points"][0]["targets"]


def test_a_full_disk_costs_only_the_end_of_the_profile(causal, build):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    done = causal("run", "--", build("stages.cpp"), 1000, preexec_fn=limit_files)
    assert done.stdout == "1000 units\n"
    assert any("cut off" in warning for warning in causal.report()["warnings"])


def test_unwritable_output_is_refused_before_the_run(causal, tmp_path):
    causal("run", "--output", "nowhere/profile.causal", "--", "touch", "ran", status=125)
    assert not (tmp_path / "ran").exists()


def test_program_keeps_its_own_limit_of_open_files(causal):
    def limit_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 1024))

    assert causal("run", "--", "sh", "-c", "ulimit -n", preexec_fn=limit_descriptors).stdout == "256\n"


@pytest.mark.parametrize("options", [[], ["--no-perf"]])
def test_no_mask_hides_time(causal, build, options):
    causal("record", *options, "--", build("masks.c"))
    stacks = causal.folded("--view", "cpu", "profile.causal")
    for step in ("in_the_open", "in_handler", "in_fiber", "after_cancellation"):
        assert 0.15 < sum(weight for stack, weight in stacks.items() if step in stack) / sum(stacks.values()) < 0.35


def test_ticks_never_fill_a_short_queue_of_signals(causal, build):
    def limit():
        resource.setrlimit(resource.RLIMIT_SIGPENDING, (40, 40))

    assert causal("record", "--rate", 10000, "--", build("habits/tick_signal.c"), preexec_fn=limit).stdout


def test_children_are_followed_after_the_temporary_folder_is_cleaned(causal, build, tmp_path):
    (tmp_path / "tmp").mkdir()
    command = ["sh", "-c", 'rm -rf tmp/*; "$0"; true', build("masks.c")]
    causal("run", "--", *command, env={**os.environ, "TMPDIR": str(tmp_path / "tmp")})
    assert any("in_the_open" in stack for stack in causal.folded("--view", "cpu", "profile.causal"))


def test_a_function_is_counted_where_code_may_not_be_changed(causal, build):
    def deny_write_execute():
        pr_set_mdwe, refuse_exec_gain = 65, 1
        ctypes.CDLL(None).prctl(pr_set_mdwe, *map(ctypes.c_ulong, (refuse_exec_gain, 0, 0, 0)))

    causal("record", "--progress", "finish_unit", "--", build("unmarked_units.c"), 50, preexec_fn=deny_write_execute)
    report = causal.report()
    if any("no hardware breakpoint" in warning for warning in report["warnings"]):
        pytest.skip("perf events are forbidden here")
    assert report["points"][0]["visits"] == 50
