"""`causal verify`. Where a test needs a gain, the commands differ a hundredfold, which no busy machine hides."""

import json

import pytest

SLOW, FAST = "sleep 0.25", "true"


def verify(causal, *arguments, **options):
    return json.loads(causal("verify", "--json", *arguments, **options).stdout)


def test_the_gate_passes_a_gain_and_fails_a_loss(causal):
    result = verify(causal, "--runs", 3, "--fail-below", "10%", SLOW, FAST)
    assert result["low"] <= result["gain"] <= result["high"] <= 100
    assert (result["name"], result["runs"]) == ("run", 3)
    done = causal("verify", "--runs", 3, "--fail-below", -5, FAST, SLOW, status=1)
    assert "run time" in done.stdout
    assert "is below -5.0%" in done.stderr


def test_runs_are_interleaved_in_an_order_that_the_seed_repeats(causal, tmp_path):
    orders = []
    for _ in range(2):
        verify(causal, "--runs", 12, "--seed", 3, "printf o >> order", "printf n >> order")
        orders.append((tmp_path / "order").read_text())
        (tmp_path / "order").unlink()
    assert orders[0] == orders[1]
    assert {orders[0][start : start + 2] for start in range(0, 26, 2)} == {"on", "no"}


def test_every_run_is_prepared_and_gets_the_whole_input(causal, tmp_path):
    (tmp_path / "input").write_text("line\n")
    command = "rm eaten && cat >> seen"
    verify(causal, "--runs", 2, "--prepare", "touch eaten", "--input", "input", command, command)
    assert (tmp_path / "seen").read_text() == "line\n" * 6


def test_the_commands_output_stays_out_of_the_result(causal):
    done = causal("verify", "--json", "--runs", 2, "echo $((6 * 7))x", "true")
    assert json.loads(done.stdout)["runs"] == 2
    assert "42x" in done.stderr
    assert "42x" not in causal("verify", "--quiet", "--runs", 2, "echo $((6 * 7))x", "true").stderr


def test_progress_points_are_compared_and_the_first_decides(causal, build):
    program = build("counted_work.c")
    result = verify(causal, "--runs", 3, f"{program} 2 30000000", f"{program} 200 0")
    assert [(point["name"], point["kind"]) for point in result["points"]] == [
        ("run", "throughput"),
        ("unit", "throughput"),
        ("request", "latency"),
    ]
    assert result["name"] == "unit"
    assert result["gain"] > 50
    assert result["points"][2]["gain"] > 50


def test_a_function_can_be_the_point_and_a_duration_ends_each_run(causal, build):
    command = f"{build('counted_work.c')} 1000000000 1"
    options = ["--runs", 2, "--duration", "300ms", "--progress", "fixed_step", "--point", "fixed_step"]
    assert verify(causal, *options, command, command)["name"] == "fixed_step"


def test_a_prediction_is_set_beside_the_result(causal, build, line_of):
    program, line = build("counted_work.c"), line_of("counted_work.c", "// adjustable")
    causal("run", "--line", line, "--duration", "1.5s", "--", program, 1000000, 600000)
    commands = ["--profile", "profile.causal", f"{program} 100 600000", f"{program} 100 6000"]
    prediction = verify(causal, "--runs", 3, "--line", line, *commands)["prediction"]
    assert prediction["speedup"]["gain"] > 50
    assert prediction["gain"] is not None
    assert "has no experiments on other.c:1" in causal("verify", "--line", "other.c:1", *commands, status=125).stderr


def test_the_profile_supplies_its_progress_function(causal, build, line_of):
    program, line = build("counted_work.c"), line_of("counted_work.c", "// adjustable")
    causal("run", "--progress", "fixed_step", "--line", line, "--duration", "1.5s", "--", program, 1000000, 600000)
    options = ["--runs", 2, "--profile", "profile.causal", "--line", line, "--point", "fixed_step"]
    for repeated in [], ["--progress", "fixed_step"]:
        result = verify(causal, *options, *repeated, f"{program} 50 600000", f"{program} 50 6000")
        assert result["name"] == "fixed_step"


def test_a_targets_time_includes_its_waits(causal, build, line_of):
    program, line = build("stages.cpp"), line_of("stages.cpp", "sleeping line")
    causal("run", "--line", line, "--duration", "1.5s", "--", program, 10**9)
    commands = [f"{program} 100", f"{build('stages.cpp', '-DNAP=20000')} 10"]
    prediction = verify(causal, "--runs", 3, "--profile", "profile.causal", "--line", line, *commands)["prediction"]
    assert prediction["speedup"]["gain"] < -300


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["true"], 125, "two commands"),
        (["true", " "], 125, "new command is empty"),
        (["true", "exit 3"], 125, "exited with status 3"),
        (["no-such-program", "true"], 127, "the old command"),
        (["--runs", "1", "true", "true"], 125, "at least 2"),
        (["--fail-below", "nan", "true", "true"], 125, "takes a percentage"),
        (["--runs", "2", "--duration", "50ms", "sleep 9", "sleep 99"], 125, "--duration ended runs"),
        (["--runs", "2", "--duration", "200ms", "true", "sleep 99"], 125, "--duration ended runs"),
        (["--line", "a.c:1", "true", "true"], 125, "--profile"),
        (["--point", "absent", "true", "true"], 125, "one of: run"),
    ],
)
def test_a_mistake_is_explained(causal, arguments, status, message):
    assert message in causal("verify", *arguments, status=status).stderr
