"""Each call of the package, on real programs."""

import json
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import threading
import typing
from pathlib import Path

import causalprof
import pytest


@pytest.fixture(scope="module")
def profile(endless, tmp_path_factory):
    output = tmp_path_factory.mktemp("run") / "out.causal"
    return causalprof.run(endless, function="adjustable_step", speedup=[25, 50], duration=2, output=output)


def test_run_gives_what_the_command_reports(profile):
    command = [Path(sys.executable).with_name("causal"), "report", "--json", profile.path]
    reported = json.loads(subprocess.check_output(command))
    assert profile.json == reported
    assert profile.status == 0
    assert [point.speedup for point in profile.point("unit").functions[0].curve] == [25, 50]
    assert profile.functions[0].curve[0].gain == reported["points"][0]["functions"][0]["curve"][0]["gain"]
    assert len(profile.experiments) == reported["experiments"]
    assert profile.time.cpu_s == reported["time"]["cpu_s"]


def test_profiles_survive_pickling_and_merge(profile):
    copy = pickle.loads(pickle.dumps(profile))
    assert copy.points == profile.points
    assert causalprof.load(copy, profile.path).point("unit").visits == 2 * profile.point("unit").visits


def test_tables_and_pictures(profile):
    assert set(profile.to_dataframe().speedup) == {25, 50}
    assert set(profile.to_dataframe("experiments").window) == {"baseline", "experiment"}
    assert "adjustable_step" in profile.plot().get_legend().get_texts()[0].get_text()
    assert "adjustable_step" in profile._repr_html_()
    assert profile.html("page.html") == Path("page.html").read_text()


def test_a_process_is_a_target():
    profile = causalprof.run(["sh", "-c", "sleep 0.02; true"], process="sleep *", speedup=50, repeat=5)
    assert [one.target for one in profile.point("run").classes] == ["process:sleep *"]
    assert json.loads(profile.export("firefox"))["threads"]


def test_critical_path():
    profile = causalprof.record(["sh", "-c", "sleep 0.3 & sleep 0.01; wait"])
    for read in profile, causalprof.load(profile):
        assert (read.time.critical_path[0].process, read.time.critical_path[0].activity) == ("sleep 0.3", "sleep")
    assert profile.to_dataframe("critical_path").seconds.sum() == pytest.approx(profile.time.elapsed_s)
    assert "Critical path" in profile.flame(view="critical")


def test_record_and_diff(program):
    before, after = (causalprof.record([program, 500, rounds]) for rounds in (50_000, 1_000_000))
    assert before.point("unit").visits == 500
    assert after.stacks()[0].frames[-1] == "adjustable_step"
    assert all(stack.frames[-1] != "fixed_step" for stack in after.stacks(ignore="fixed_step"))
    assert after.to_dataframe().weight.sum() == pytest.approx(sum(stack.weight for stack in after.stacks()))
    assert b"main;adjustable_step" in after.export("folded")
    assert "<svg" in after.flame(title="Later")
    assert after.plot().get_yticklabels()[0].get_text() == "adjustable_step"
    difference = causalprof.diff(before, after)
    change = next(one for one in difference.functions if one.function == "adjustable_step")
    assert change.changed and change.after > change.before
    assert "500 visits" in difference.basis


def test_imports_keep_their_counts_and_their_names_stay_text():
    Path("a.folded").write_text("main;<b>$\\x$ 3\nmain;_other 1\n")
    Path("b.folded").write_text("main;<b>$\\x$ 300\n")
    imported = causalprof.load("a.folded")
    assert [(stack.frames, stack.weight) for stack in imported.stacks()] == [
        (("main", "<b>$\\x$"), 3),
        (("main", "_other"), 1),
    ]
    assert "<b>" not in imported._repr_html_()
    imported.plot().figure.savefig("plot.png")
    difference = causalprof.diff("a.folded", "b.folded")
    assert (difference.before, difference.after) == (4, 300)
    assert "main;_other 1 0" in difference.export("folded")


def test_verify(program):
    result = causalprof.verify([program, 5, 10**6], f"{program} 10 1000", runs=6, point="unit")
    assert (result.runs, result.name) == (6, "unit")
    assert result.low <= result.gain <= result.high


def test_environment_folder_and_status(monkeypatch):
    os.mkdir("a folder")
    monkeypatch.setenv("GONE", "1")
    script = 'echo "$NAME ${GONE-gone} $1" > seen; exit 7'
    done = causalprof.record(["sh", "-c", script, "sh", "$a b"], env={"NAME": 3, "GONE": None}, cwd="a folder")
    assert Path("a folder/seen").read_text() == "3 gone $a b\n"
    assert done.status == 7


def test_failures_are_exceptions(endless):
    with pytest.raises(causalprof.Error, match="no such file") as failure:
        causalprof.run(["./absent"])
    assert pickle.loads(pickle.dumps(failure.value)).status == 127
    with pytest.raises(causalprof.Error, match="Similar names: fixed_step"):
        causalprof.run(endless, function="fixed_stop")
    with pytest.raises(TypeError, match="'durations'"):
        causalprof.run(endless, durations=1)
    with pytest.raises(TypeError, match="speedup cannot be 'half'"):
        causalprof.run(endless, speedup="half")


def test_timeout_keeps_the_profile(endless):
    done = causalprof.run(endless, timeout=0.5)
    assert done.timed_out
    assert done.time.elapsed_s > 0


def test_other_threads_run_meanwhile():
    os.mkfifo("pipe")
    os.mkfifo("back")
    threading.Thread(target=lambda: Path("back").write_text(Path("pipe").read_text()), daemon=True).start()
    assert not causalprof.record(["sh", "-c", "echo hello > pipe; cat back"], timeout=30, quiet=True).timed_out


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["notebook", "terminal"])
def test_ctrl_c_ends_the_program_and_keeps_the_profile(program, send, wait_until):
    script = f"""
import causalprof, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    causalprof.run(["sh", "-c", "{program} 9 9; echo $$ > pid; exec {program} 1000000000 9"])
except KeyboardInterrupt as interrupted:
    print(interrupted.result.point("unit").visits)
"""
    python = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, start_new_session=True)
    pid = wait_until(lambda: Path("pid").exists() and Path("pid").read_text().strip())
    send(python.pid, signal.SIGINT)
    assert int(python.communicate(timeout=30)[0]) == causalprof.load("profile.causal").point("unit").visits >= 9
    assert not Path("/proc", pid).exists()


def test_session(endless):
    with causalprof.Session(endless) as session:
        one = session.experiment(function="fixed_step", speedup=50, duration=0.5)
        both = session.experiment(function=["fixed_step", "adjustable_step"], duration=0.5)
        with pytest.raises(causalprof.Error, match="nearest lines"):
            session.experiment(line="counted_work.c:2")
    assert one.low <= one.gain <= one.high
    assert "fixed_step" in both.target and "adjustable_step" in both.target
    assert {pair.target for pair in session.close().experiments} == {one.target, both.target}
    assert not Path("/proc", str(session.pid)).exists()


def test_a_python_program_marks_its_progress():
    script = "import causalprof as c\nfor i in range(70): c.begin('job', i); c.end('job', i); c.progress('item')"
    subprocess.run([sys.executable, "-c", script], check=True)
    done = causalprof.record([sys.executable, "-c", script])
    assert {(point.name, point.kind, point.visits) for point in done.points} == {
        ("item", "throughput", 70),
        ("job", "latency", 70),
    }


def test_doctor(program):
    assert {point.name for point in causalprof.doctor([program, 20, 10]).points} == {"unit", "request"}


@pytest.mark.parametrize("verb", ["run", "record", "doctor"])
def test_each_option_of_the_command_is_a_typed_keyword(verb):
    shown = subprocess.check_output([Path(sys.executable).with_name("causal"), verb, "--help"], text=True)
    options = {name.replace("-", "_") for name in re.findall(r"^  (?:-. \[ )?--([a-z-]+)", shown, re.MULTILINE)}
    (keywords,) = typing.get_args(typing.get_type_hints(getattr(causalprof, verb))["options"])
    assert set(typing.get_type_hints(keywords)) == options - {"help"} | {"env", "cwd"}


def test_results_have_every_field_of_the_json(profile):
    def compare(found, result):
        if isinstance(found, dict):
            for name, value in found.items():
                compare(value, result[name] if isinstance(result, dict) else getattr(result, name))
        elif isinstance(found, list):
            for value, item in zip(found, result, strict=True):
                compare(value, item)
        else:
            assert found == result

    compare(profile.json["points"], profile.points)
    compare(profile.json["time"], profile.time)
    assert profile.functions[0].phase_share == 1


def test_a_profile_in_memory_needs_no_file(profile, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/absent")
    assert "adjustable_step" in causalprof.load(profile).report()
    assert causalprof.diff(profile, profile).before > 0
