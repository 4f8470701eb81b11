"""Processes as steps: their names, their secrets, and their gains."""

import gzip
import json

import pytest

# The chain takes 120 ms. The step beside it is the longest of all, and does not matter.
BUILD = "sleep 0.08 & sleep 0.06; sleep 0.035; sleep 0.025; wait"


def test_steps_have_their_short_names_everywhere(causal):
    causal("record", "--", "sh", "-c", BUILD)
    steps = {"sleep 0.08", "sleep 0.06"}
    assert steps <= {thread["label"] for thread in causal.report()["time"]["threads"]}
    assert steps <= {stack.split(";")[0] for stack in causal.folded("--view", "wall", "profile.causal")}
    for output in [causal("report"), *(export(causal, name) for name in ("csv", "trace", "firefox"))]:
        assert all(step.encode() in as_bytes(output.stdout) for step in steps)
    assert b"sleep 0.08" in gzip.decompress(export(causal, "pprof").stdout)
    chosen = causal.folded("--view", "wall", "--thread", "sleep 0.08", "profile.causal")
    assert {stack.split(";")[0] for stack in chosen} == {"sleep 0.08"}


def as_bytes(text):
    return text if isinstance(text, bytes) else text.encode()


def export(causal, name):
    return causal("export", "--format", name, "--view", "wall", "profile.causal", text=False, errors=None)


@pytest.mark.parametrize("verb", [["record"], ["run", "--repeat", 3]])
def test_no_secret_is_stored_or_shown(causal, build, verb):
    program = build("retitles.c")
    script = f"DB_PASSWORD=hunter2 {program} --token hunter2 --db ann:hunter2@db; sleep 0.02"
    shown = [causal(*verb, "--", "sh", "-c", script).stderr, causal("report", "--json").stdout]
    shown += [export(causal, name).stdout for name in ("folded", "csv", "trace", "firefox")]
    shown += [gzip.decompress(export(causal, "pprof").stdout), causal("report", "--html", "-").stdout]
    shown.append(gzip.decompress((causal.folder / "profile.causal").read_bytes()[9:]))
    assert not [text for text in map(as_bytes, shown) if b"hunter" in text or b"unter2" in text]
    commands = {thread["process"] for thread in causal.report()["time"]["threads"]}
    assert {f"{program} --token *** --db ann:***@db", "db: token=***"} <= commands


def test_a_process_is_a_target(causal):
    targets = ["--process", "sleep 0.06", "--process", "*0.08", "--process", "absent*"]
    causal("run", "--repeat", 13, "--speedup", 50, *targets, "--", "sh", "-c", BUILD)
    report = causal.report()
    shares = {one["target"]: one["share"] for one in report["points"][0]["classes"]}
    assert set(shares) == {"process:sleep 0.06", "process:*0.08"}
    assert 0 < shares["process:sleep 0.06"] < shares["process:*0.08"] < 1
    assert any("no process had such a command line" in warning for warning in report["warnings"])


def test_whole_runs_begin_with_the_step_on_the_critical_path(causal):
    done = causal("run", "--repeat", 9, "--", "sh", "-c", BUILD)
    (point,) = causal.report()["points"]
    assert [one["target"] for one in point["classes"] + point["functions"]] == ["process:sleep 0.06"]
    assert "The likeliest is process:sleep 0.06" in " ".join(done.stderr.split())


def test_an_arrow_leads_from_each_step_to_the_shell_that_waited(causal):
    causal("record", "--", "sh", "-c", "sleep 0.03; sleep 0.02; true")
    events = json.loads(export(causal, "trace").stdout)["traceEvents"]
    names = {one["tid"]: one["args"]["name"] for one in events if one["name"] == "thread_name"}
    starts, ends = ({one["id"]: names[one["tid"]] for one in events if one["ph"] == phase} for phase in "sf")
    assert {"sleep 0.03", "sleep 0.02"} <= {starts[key] for key, name in ends.items() if name.startswith("sh")}


def test_stacks_in_the_loader_are_whole(causal):
    causal("record", "sh", "-c", "for i in $(seq 300); do /bin/true; done")
    starting = [stack for stack in causal.folded() if "ld-linux" in stack or "_dl_init" in stack]
    assert starting
    assert not [stack for stack in starting if "[truncated];ld-linux" in stack or "[truncated];_dl_start" in stack]
