"""`causal run` from the outside. test_gains.py checks its numbers."""

import signal
import subprocess

import pytest

UNITS = 1000


def point_of(report, name="unit"):
    return next(point for point in report["points"] if point["name"] == name)


def names(targets):
    return [target["target"].rsplit("/", 1)[-1] for target in targets]


def warned(causal, text):
    return any(text in warning for warning in causal.report()["warnings"])


@pytest.mark.parametrize("options", [[], ["--no-perf"]])
def test_finds_lines_and_functions_by_itself(causal, build, line_of, options):
    done = causal("run", *options, "--duration", "3s", "--", build("stages.cpp"), 10**9)
    point = point_of(causal.report())
    assert line_of("stages.cpp", "heavy line") in names(point["targets"])
    assert "heavy" in names(point["functions"])
    assert "stages.cpp" in done.stderr


def test_named_targets_get_the_named_speedups(causal, build, line_of):
    line = line_of("stages.cpp", "sleeping line")
    targets = ["--line", line, "--function", "light", "--waits", "sleep", "--thread", "helper-*"]
    causal("run", *targets, "--speedup", 20, "--speedup", "70%", "--duration", "3s", "--", build("stages.cpp"), 10**9)
    point = point_of(causal.report())
    assert line in names(point["targets"])
    assert names(point["functions"]) == ["light"]
    assert [row["speedup"] for row in point["functions"][0]["curve"] if row["speedup"]] == [20, 70]
    assert not warned(causal, "no sample")
    assert {"waits:sleep", "thread:helper-*"} <= set(causal("report", "profile.causal").stdout.split())


@pytest.mark.parametrize("flags", [[], ["-DWITH_COZ_COUNTERS"]])
def test_counts_every_visit(causal, build, flags):
    causal("run", "--", build("stages.cpp", *flags), 300)
    assert point_of(causal.report())["visits"] == 300


@pytest.mark.parametrize("flags", [[], ["-no-pie"], ["-fcf-protection"]])
def test_progress_function_is_counted_through_a_script(causal, build, flags):
    program = build("stages.cpp", "-DWITHOUT_POINTS", *flags)
    done = causal("run", "--no-perf", "--progress", "finish_unit", "--", "sh", "-c", '"$0" 100; "$0" 50', program)
    assert done.stdout == "100 units\n50 units\n"
    assert point_of(causal.report(), "finish_unit")["visits"] == 150


def test_progress_line_is_counted_or_explained(causal, build, line_of):
    line = line_of("stages.cpp", "finishing line")
    causal("run", "--progress", line, "--", build("stages.cpp", "-DWITHOUT_POINTS"), 200)
    if not warned(causal, "needs perf events"):
        assert point_of(causal.report(), line)["visits"] == 200
        script = '"$0" 3; "$0" 3; "$0" 3'
        causal("run", "--repeat", 2, "--progress", line, "sh", "-c", script, build("stages.cpp", "-DWITHOUT_POINTS"))
        assert point_of(causal.report(), line)["visits"] == 18
    causal("run", "--no-perf", "--progress", line, "--", build("stages.cpp", "-DWITHOUT_POINTS"), 10)
    assert warned(causal, "needs perf events")


def test_point_and_target_in_a_library_that_is_opened_late(causal, build):
    library = build("plugin.c", "-DPLUGIN", "-shared", "-fPIC", output="libplugin.so")
    causal("run", "--progress", "plugin_step", "--function", "plugin_step", "--", build("plugin.c"), library)
    point = point_of(causal.report(), "plugin_step")
    assert point["visits"] == 2000
    assert names(point["functions"]) == ["plugin_step"]


def test_requests_with_ids_get_percentiles(causal, build):
    causal("run", "--function", "toil", "--speedup", 50, "--duration", "3s", "--", build("requests.c"), 10**9)
    point = point_of(causal.report(), "request")
    assert point["kind"] == "latency"
    assert point["functions"][0]["curve"]
    assert "p99" in causal("report", "profile.causal").stdout


@pytest.mark.parametrize("flags", [[], ["-DCAUSAL_DISABLE"]])
def test_an_id_is_evaluated_with_no_profiler_too(build, flags):
    assert subprocess.run([build("requests.c", *flags), "3"], timeout=60, check=False).returncode == 0


def test_whole_runs_are_the_unit_without_a_point(causal, build, line_of):
    program = build("stages.cpp", "-DWITHOUT_POINTS")
    done = causal("run", "--repeat", 13, "--prepare", "echo x >> prepared", "--quiet", "--", program, 100)
    point = point_of(causal.report(), "run")
    assert "main" not in names(point["functions"])
    assert (point["visits"], done.stdout) == (13, "")
    assert line_of("stages.cpp", "heavy line") in names(point["targets"])
    assert (causal.folder / "prepared").read_text() == "x\n" * 13


def test_each_run_gets_the_input_and_a_failing_run_ends_them(causal):
    (causal.folder / "input").write_text("text\n")
    script = "cat; mkdir once"
    done = causal("run", "--repeat", 5, "--input", "input", "--", "sh", "-c", script, status=1)
    assert done.stdout == "text\n" * 2
    assert warned(causal, "--prepare")


def test_virtual_clock_keeps_deadlines(causal, build):
    done = causal("run", "--clock", "virtual", "--function", "toil", "--speedup", 80, "--", build("metronome.c"))
    assert done.stdout == ""
    assert point_of(causal.report())["functions"]


@pytest.mark.parametrize("kind", ["descriptor", "posix", "interval"])
def test_periodic_timers_follow_the_virtual_clock(causal, build, kind):
    done = causal("run", "--clock", "virtual", "--function", "toil", "--speedup", 80, "--", build("beats.c"), kind)
    assert done.stdout == "in step\n"
    assert point_of(causal.report())["functions"]


def test_wait_for_a_peer_is_explained(causal, build, line_of):
    line = line_of("requests.c", "read(ends[0]")
    causal("run", "--line", line, "--", build("requests.c"), UNITS)
    assert warned(causal, "waits for another thread")


def test_ticks_that_miss_a_thread_are_reported(causal, build):
    causal("run", "--no-perf", "--", build("blocks_ticks.c"))
    assert warned(causal, "missed most of the CPU time of thread blocks_ticks")
    causal("run", "--no-perf", "--", "env", build("blocks_ticks.c", "-static"))
    assert not warned(causal, "missed most")


def test_a_run_gives_no_verdict_on_waits_and_takes_a_join_for_idle(causal, build):
    done = causal("run", "--output", "a b.causal", "--", "sh", "-c", "sleep 0.1; true")
    assert "causal report 'a b.causal'" in done.stderr
    time = causal.report("a b.causal")["time"]
    assert time["verdict"] == ""
    assert [wait["kind"] for wait in time["waits"]["idle"]] == ["child"]


def test_a_missing_target_is_the_only_reason_given(causal, build):
    causal("run", "--function", "absent", "--", "sh", "-c", '"$0" 20', build("stages.cpp"))
    assert warned(causal, "absent")
    assert not warned(causal, "too few visits")


def test_a_target_that_never_runs_gets_no_verdict(causal, build):
    causal("run", "--function", "heavy", "--waits", "network", "--", build("stages.cpp"), 300)
    point = causal.report()["points"][0]
    assert point["classes"] == []
    assert warned(causal, "no sample fell in waits:network")
    assert 0.5 < point["coverage"] <= 1


def test_the_closing_summary_fits_one_screen(causal, build):
    assert len(causal("run", "--", build("stages.cpp"), UNITS).stderr.splitlines()) <= 24


def test_a_system_library_that_does_the_work_has_targets(causal, build):
    causal("run", "--duration", "2s", "--", build("compresses.c", "-g0"))
    assert "libz.so.1" in {
        target["module"] for target in causal.report()["points"][0]["functions"] if not target["refines"]
    }


@pytest.mark.parametrize(
    ("flags", "options", "units", "reason"),
    [
        (["-DWITHOUT_POINTS"], [], 50, "never reached a progress point"),
        ([], [], 2, "too few visits"),
        ([], ["--warmup", "1h"], 2, "warm-up"),
        ([], ["--exclude", "*"], UNITS, "in scope"),
        (["-DWITHOUT_POINTS", "-static"], [], 2, "static"),
    ],
)
def test_an_empty_answer_has_a_reason(causal, build, flags, options, units, reason):
    done = causal("run", *options, "--", build("stages.cpp", *flags), units)
    assert done.stdout == f"{units} units\n"
    assert warned(causal, reason)


def test_what_cannot_work_is_refused_before_the_run(causal, build, line_of):
    program = build("stages.cpp", "-DWITHOUT_POINTS")
    for options, message in [
        (["--line", line_of("stages.cpp", "a line without code")], "nearest lines"),
        (["--line", "stages.cpp"], "FILE:LINE"),
        (["--function", "heavvy"], "heavy"),
        (["--progress", "finish_units"], "finish_unit."),
        (["--speedup", "95"], "0 to 90"),
        (["--speedup", "0.5"], "whole number"),
        (["--output", "-"], "standard output"),
        (["--clock", "wall"], "real or virtual"),
    ]:
        done = causal("run", *options, "--", program, 1, status=125)
        assert (done.stdout, message in done.stderr) == ("", True), done.stderr
    assert not (causal.folder / "profile.causal").exists()


def test_statuses(causal):
    (causal.folder / "text").write_text("")
    causal("run", "--", "./missing", status=127)
    causal("run", "--", "./text", status=126)
    causal("run", "sh", "-c", "exit 42", status=42)
    causal("run", "--", "sh", "-c", "kill -9 $$", status=128 + signal.SIGKILL)
    causal("run", "--duration", "0.1s", "--", "sleep", "1000", status=0)
