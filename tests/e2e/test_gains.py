"""Predicted gains against real ones, with margins for a busy machine. The benchmarks say how close they are."""

import os
import subprocess

import pytest

TRIES = 3


@pytest.fixture
def predict(causal, build, line_of):
    """predict(shape, text, is_right) runs until `is_right(target)` holds, since a busy machine can spoil one run."""

    def run(shape, text, is_right, *options, before=(), source="known_gains.cpp"):
        line = line_of(source, text)
        for _ in range(TRIES):
            program = [*before, build(source), shape]
            done = causal("run", *options, "--line", line, "--speedup", 50, "--duration", "2s", *program, status=None)
            if done.returncode == 3:
                pytest.skip("io_uring is forbidden here")
            point = causal.report()["points"][0]
            if is_right(point["targets"][0]):
                return point
        return pytest.fail(f"wrong in {TRIES} runs; the last gave {point['targets'][0]}")

    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("the gains are those of two cores")
    return run


@pytest.mark.parametrize(
    ("shape", "text", "real", "options"),
    [
        ("barrier", "the slower side", 50, []),
        ("barrier", "the faster side", 0, []),
        ("hot_mutex", "inside the mutex", 47, ["--no-perf"]),
        ("spin_lock", "inside the spin lock", 50, ["--no-perf"]),
        ("spin_lock", "before the spin lock", 0, []),
        ("ring", "in the ring", 50, []),
        ("schedule", "on the schedule", 0, []),
    ],
)
def test_gain(predict, shape, text, real, options):
    def is_right(target):
        is_near = abs(target["curve"][0]["gain"] - real) < 12
        return is_near and (target["verdict"] == "pays") == (real > 0) and (target["check"] or {}).get("passed")

    point = predict(shape, text, is_right, *options)
    assert [row["speedup"] for row in point["targets"][0]["curve"]] == [50]


def test_time_that_escapes_makes_a_gain_unreliable(causal, predict):
    point = predict("unseen_wait", "beside the unseen wait", lambda target: target["verdict"] == "unreliable")
    target = point["targets"][0]
    assert not target["check"]["passed"]
    assert target["curve"][0]["high"] - target["curve"][0]["low"] > 2 * target["check"]["error"]
    assert "where the runtime cannot see" in " ".join(causal("report", "profile.causal").stdout.split())


def test_spinning_without_fine_ticks_is_unreliable(causal, build, predict):
    denial = [build("record/deny.c"), "prctl"]
    predict("spin_lock", "before the spin lock", lambda target: target["verdict"] == "unreliable", before=denial)
    assert "fine ticks" in " ".join(causal("report", "profile.causal").stdout.split())


def test_clients_outside_the_profile_are_held_back(predict, build, tmp_path):
    def is_right(target):
        return abs(target["curve"][0]["gain"] - 17) < 10 and target["verdict"] != "unreliable"

    with subprocess.Popen([build("serves.c"), "ask"], cwd=tmp_path) as clients:
        try:
            predict("serve", "the request", is_right, source="serves.c")
        finally:
            clients.kill()


def test_a_recursive_mutex_does_not_contend_with_its_owner(causal, build):
    done = causal("run", "--duration", "1s", "--function", "read_row", "--speedup", 50, build("relocks.c"))
    assert causal.report()["points"][0]["functions"]
    assert "contend" not in done.stdout + done.stderr


def test_each_contended_lock_is_a_target(causal, build, line_of):
    causal("run", "--duration", "6s", "--speedup", 50, build("locks.c"))
    classes = causal.report()["points"][0]["classes"]
    gains = {row["target"]: row["curve"][0]["gain"] for row in classes if row["target"].startswith("lock:")}
    journal, table = sorted(gains, key=lambda name: "journal_mutex" not in name)
    assert journal.startswith("lock:journal_mutex (")
    assert table.endswith(line_of("locks.c", "a bucket"))
    assert gains[journal] > 25 > abs(gains[table])
