"""`causal doctor`, on programs with each kind of obstacle."""

import re
import subprocess


def words(done):
    return " ".join(done.stdout.split())


def test_checks_the_machine_alone(causal):
    text = words(causal("doctor"))
    assert all(f"{subject}:" in text for subject in ["runtime", "processors", "perf events", "attaching"])
    assert "The program" not in text


def test_names_what_a_container_denies(causal_path, build):
    command = [build("record/deny.c"), "perf_event_open,process_vm_readv", causal_path, "doctor"]
    text = words(subprocess.run(command, capture_output=True, text=True, check=True))
    assert "limited perf events: not allowed" in text
    assert "limited hardware breakpoints" in text
    assert "limited attaching: process_vm_readv is denied" in text


def test_suggests_a_point_that_counts_the_units(causal, build):
    program = build("unmarked_units.c")
    text = words(causal("doctor", "--trial", "1s", program, 10**9))
    assert "helper" in text
    suggested = re.search(r"causal run --progress (\S+)", text).group(1)
    assert suggested == "finish_unit"
    causal("run", "--progress", suggested, "--", program, 50)
    assert causal.report()["points"][0]["visits"] == 50


def test_gives_the_rates_of_points_that_exist(causal, build):
    text = words(causal("doctor", build("counted_work.c"), 50, 1000))
    assert "ok progress points: reached" in text
    assert "% unit" in text


def test_says_when_the_trial_fails(causal, build):
    assert "it ended with status 2" in words(causal("doctor", build("unmarked_units.c")))


def test_can_leave_the_program_unrun(causal):
    causal("doctor", "--no-trial", "touch", "ran")
    assert not (causal.folder / "ran").exists()


def test_fails_for_what_cannot_be_profiled(causal, build):
    assert "statically linked" in words(causal("doctor", build("unmarked_units.c", "-static"), status=1))
    assert "no such file" in causal("doctor", "./absent", status=127).stderr
