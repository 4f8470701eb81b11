"""The critical path of real programs. Their tasks sleep, so that a busy machine does not change it."""

from collections import Counter

import pytest
from recording import running, weight_of

WAYS = ["mutex", "condition", "semaphore", "pipe", "stdio", "poll", "eventfd", "socketpair", "epoll", "unix", "tcp"]


def seconds_by(report, field):
    seconds = Counter()
    for entry in report["time"]["critical_path"]:
        seconds[entry[field]] += entry["seconds"]
    return seconds


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_path_follows_every_kind_of_wake(causal, build, kind):
    chain = [f"40s:{task}/{way}" for task, way in enumerate(WAYS)]
    causal("record", build("record/task_graph.c"), kind, "40s", *chain)
    report = causal.report()
    seconds = seconds_by(report, "function")
    assert [task for task in range(len(WAYS) + 1) if seconds[f"task_{task}"] < 0.03] == []
    assert sum(seconds.values()) == pytest.approx(report["time"]["elapsed_s"], rel=0.01)


@pytest.mark.parametrize("kind", ["threads", "processes"])
def test_path_leaves_out_what_ended_early(causal, build, kind):
    causal("record", build("record/task_graph.c"), kind, "100", "400s", "100s", "50s:0/pipe:1/join:2/semaphore")
    seconds = seconds_by(causal.report(), "function")
    assert seconds["task_1"] > 0.3
    assert seconds["task_0"] + seconds["task_2"] == 0
    assert weight_of(causal.folded("--view", "critical", "profile.causal"), "task_1") > 0
    assert "Critical path of task_graph" in causal("flame", "--view", "critical", "profile.causal").stdout


@pytest.mark.parametrize("jobs", ["-j", "-j3"])
def test_build_names_its_chain_and_not_its_busiest_step(causal, build, jobs):
    step = f"\t@{build('record/task_graph.c')} step"
    rules = f"all: busy second\nbusy:\n{step} 0 200\nfirst:\n{step} 1 300s\nsecond: first\n{step} 2 300s\n"
    (causal.folder / "Makefile").write_text(rules)
    summary = " ".join(causal("record", "make", jobs).stderr.split())
    assert "The critical path goes through" in summary
    assert "has most CPU time, but is not on it" in summary
    longest = causal.report()["time"]["critical_path"][:2]
    assert {(entry["process"].split(maxsplit=1)[1], entry["function"], entry["activity"]) for entry in longest} == {
        ("step 1 300s", "task_1", "sleep"),
        ("step 2 300s", "task_2", "sleep"),
    }
    assert "in the path's order" in causal("report").stdout


def test_pipeline_leads_back_to_its_slow_source(causal):
    causal("record", "--", "sh", "-c", "(sleep 0.4; seq 1000) | sort | tail -1")
    assert causal.report()["time"]["critical_path"][0]["process"] == "sleep 0.4"


def test_unseen_waker_is_called_unknown(causal, build):
    """`head` waits for a write that `printf` makes inside libc."""
    causal("record", "--", "sh", "-c", '"$0" | (head -c 1; sleep 0.3)', build("record/late_printf.c"))
    assert seconds_by(causal.report(), "activity")["unknown"] > 0.15
    assert "waker unknown" in causal("report").stdout


def test_fast_wakes_are_followed_but_few_are_stored(causal, build):
    causal("record", build("record/relay.c"), "semaphore", 15_000, 4000, input="\n")
    assert (causal.folder / "profile.causal").stat().st_size < 15 * 30_000
    path = causal.folded("--view", "critical", "profile.causal")
    assert weight_of(path, "long_leg") > weight_of(path, "short_leg") > 0


def test_attaching_claims_no_path(causal, build):
    with running(build("record/known_waits.c"), 30) as process:
        causal("record", "--pid", process.pid, "--duration", "200ms")
    assert causal.report()["time"]["critical_path"] == []
    assert "no wakers were recorded" in causal("report").stdout


def test_slow_requests_have_paths_that_cross_threads(causal, build):
    causal("record", build("record/slow_answers.c"))
    report = causal.report("--slower-than", "150ms", "profile.causal")
    longest = report["time"]["critical_path"][0]
    assert (longest["label"], longest["function"], longest["activity"]) == ("backend", "fetch_cold", "sleep")
    assert longest["seconds"] >= 0.2
