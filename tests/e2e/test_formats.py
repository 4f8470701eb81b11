"""export and diff, and the other tools that read and write our formats."""

import csv
import gzip
import io
import json
import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).resolve().parents[1] / "profile" / "version-1.causal"


def perf_text(*samples):
    return "".join(
        f"srv 5 {time:.6f}: 1000000 cpu-clock:\n\t10 {name} (/srv)\n\t20 main (/srv)\n\n" for time, name in samples
    )


@pytest.fixture
def sides(tmp_path):
    (tmp_path / "before").write_text("S;foo 1000\nS;other 1000\nA;B;C 1000\nA;B;D 400\n")
    (tmp_path / "after").write_text("S;foo 1000\nA;B;C 400\nA;B;D 1000\n")
    return "before", "after"


def test_folded_is_in_microseconds_or_bytes_under_the_thread(causal):
    assert causal.folded(EXAMPLE) == {"shop;main;tally": 3000}
    assert causal.folded("--view", "alloc", EXAMPLE) == {"shop;main;tally": 4096}
    raw = causal("export", "--format", "folded", "--view", "offcpu", EXAMPLE, text=False, errors=None)
    assert raw.stdout == b"caf\xe9;main;wait 1000000\n"


def test_a_folder_is_merged_and_chosen_from_by_label(causal, tmp_path):
    shutil.copy(EXAMPLE, tmp_path / "a.causal")
    (tmp_path / "b.causal.gz").write_bytes(gzip.compress(EXAMPLE.read_bytes()))
    (tmp_path / "notes.txt").write_text("main 5\n")
    assert causal.folded("--label", "version=1.4", ".") == {"shop;main;tally": 6000}
    assert "version=1.4" in causal("export", "--format", "folded", "--label", "version=2", ".", status=125).stderr


def test_csv_has_stacks_or_curves(causal):
    stacks = list(csv.DictReader(io.StringIO(causal("export", "--format", "csv", "--view", "wall", EXAMPLE).stdout)))
    assert [(row["activity"], row["stack"], row["weight"]) for row in stacks] == [
        ("user", "main;tally", "3000"),
        ("lock", "main;wait", "1000000"),
    ]
    assert "speedup,gain,low,high" in causal("export", "--format", "csv", EXAMPLE).stdout


def test_trace_joins_samples_into_nested_slices(causal):
    text = perf_text((1.000, "a"), (1.001, "a"), (1.002, "b"), (1.500, "a"))
    events = json.loads(causal("export", "--format", "trace", "-", input=text).stdout)["traceEvents"]
    # In the file's order, which is how Perfetto nests slices of equal times.
    slices = [(one["ts"], one["name"], one["dur"]) for one in events if one["ph"] == "X"]
    assert slices == [(0, "main", 3000), (0, "a", 2000), (2000, "b", 1000), (500000, "main", 1000), (500000, "a", 1000)]
    names = {one["name"] for one in json.loads(causal("export", "--format", "trace", EXAMPLE).stdout)["traceEvents"]}
    assert names >= {"[lock]", "order", "sale"}


def test_trace_gives_threads_without_ids_a_track_each(causal):
    text = "".join(f"{name} 1.000{n}00: 1000000 cpu-clock:\n\t10 work (/srv)\n\n" for n, name in enumerate("xy"))
    events = json.loads(causal("export", "--format", "trace", "-", input=text).stdout)["traceEvents"]
    assert len({one["tid"] for one in events if one["ph"] == "X"}) == 2


def test_pyroscope_export_says_what_it_left_out_and_keeps_the_total(causal, tmp_path):
    (tmp_path / "wide").write_text("main;hot 50000\n" + "".join(f"main;f{n // 200};g{n} 1\n" for n in range(20000)))
    done = causal("export", "--format", "pyroscope", "--output", "wide.pb.gz", "wide")
    assert "[other]" in done.stderr
    assert causal.folded("wide.pb.gz") == {"main;hot": 50000, **{f"main;f{n};[other]": 200 for n in range(100)}}


def test_a_folder_takes_memory_for_its_distinct_stacks(causal, tmp_path):
    (tmp_path / "perf.txt").write_text(perf_text(*((tick / 100, f"f{tick}" + "x" * 2000) for tick in range(200))))
    # In a small process, since a child's peak starts at its parent's.
    measure = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"

    def peak_kilobytes(files, *options):
        folder = tmp_path / f"{files}{len(options)}"
        folder.mkdir()
        for index in range(files):
            (folder / str(index)).hardlink_to(tmp_path / "perf.txt")
        command = [sys.executable, "-c", measure, causal.path, "export", "--format", "folded", *options, folder]
        *stacks, peak = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
        assert [int(line.split()[1]) for line in stacks] == [files * 1000000] * 200
        return int(peak)

    assert max(peak_kilobytes(100), peak_kilobytes(100, "--until", "10s")) < 2 * peak_kilobytes(3)


def test_output_never_replaces_a_profile_nor_survives_a_failure(causal, tmp_path, sides):
    shutil.copy(EXAMPLE, tmp_path / "p.causal")
    causal("flame", "--output", "p.causal", "before", status=125)
    causal("flame", "--output", "before", "before", status=125)
    causal("export", "--format", "trace", "--output", "after", "before", status=125)
    assert (tmp_path / "p.causal").read_bytes() == EXAMPLE.read_bytes()
    assert (tmp_path / "after").read_text().startswith("S;foo")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["after", "before", "p.causal"]


def test_control_characters_do_not_reach_a_terminal(causal_path):
    ours, theirs = pty.openpty()
    subprocess.run([causal_path, "export", "--format", "folded", "-"], input=b"a\x1b[2J 1\n", stdout=theirs, check=True)
    assert os.read(ours, 100) == b"a\\x1b[2J 1\r\n"


def test_a_decompression_bomb_is_refused(causal):
    bomb = gzip.compress((b"#" * 4095 + b"\n") * 2048) * 20
    assert b"limit" in causal("flame", "-", input=bomb, text=False, errors=None, status=125).stderr


def test_diff_as_folded_lines_keeps_what_vanished(causal, sides):
    lines = causal("diff", "--format", "folded", *sides).stdout.splitlines()
    assert lines == ["A;B;C 1000 400", "A;B;D 400 1000", "S;foo 1000 1000", "S;other 1000 0"]


def test_diff_table_is_in_percent_of_the_later_total(causal, sides):
    assert re.search(r"-25\.0% +-25\.0% .* C$", causal("diff", *sides).stdout, re.MULTILINE)


def test_normalize_evens_out_totals(causal, tmp_path):
    (tmp_path / "short").write_text("a 1000\nb 3000\n")
    (tmp_path / "long").write_text("a 3010\nb 8990\n")
    assert "Costs more" in causal("diff", "short", "long").stdout
    assert "No change beyond sampling noise" in causal("diff", "--normalize", "short", "long").stdout


def test_diff_compares_one_unit_of_work(causal, tmp_path):
    for name, visits, samples in (("before", 100, 1000), ("after", 50, 1000)):
        (tmp_path / name).write_text(
            f"experiment\tselected=a.c:1\tspeedup=0.00\tduration=1000\nthroughput-point\tname=job\tdelta={visits}\n"
            f"samples\tlocation=a.c:1\tcount={samples}\n"
        )
    assert "10 samples to 20 samples, per visit of 'job'" in causal("diff", "before", "after").stdout


def test_diff_compares_unequal_parts_of_a_recording_by_the_second(causal, tmp_path):
    steady = [(tick / 100, "steady") for tick in range(1000)]
    slowed = [(tick / 100, "slowed") for tick in range(700, 1000)]
    (tmp_path / "perf.txt").write_text(perf_text(*sorted(steady + slowed)))
    table = causal("diff", "--split", "7s", "perf.txt").stdout
    assert table.index("slowed") < table.index("main")
    assert "steady" not in table


@pytest.mark.skipif(not shutil.which("go"), reason="needs Debian's golang-go")
def test_go_tool_pprof_agrees_and_its_output_reads_back(causal, tmp_path):
    causal("export", "--format", "pprof", "--view", "wall", "--output", "wall.pb.gz", EXAMPLE)

    def pprof(*options):
        command = ["go", "tool", "pprof", *options, "wall.pb.gz"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout

    top = pprof("-top", "-unit=ms", "-nodefraction=0").decode()
    assert "of 1003ms total" in top
    assert re.search(r"3ms .* tally", top)
    assert b"1.4" in pprof("-tags")
    (tmp_path / "again.pb.gz").write_bytes(pprof("-proto"))
    assert causal.folded("again.pb.gz") == causal.folded("wall.pb.gz")


@pytest.mark.skipif(not shutil.which("perf"), reason="needs Debian's linux-perf")
def test_fresh_perf_script_text_has_perfs_own_total(causal, tmp_path):
    def perf(*arguments):
        return subprocess.run(["perf", *arguments], cwd=tmp_path, capture_output=True, text=True, check=False)

    count = "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done"
    if perf("record", "-o", "data", "-N", "-g", "-d", "-e", "cpu-clock:u", "--", "sh", "-c", count).returncode != 0:
        pytest.skip("perf events are forbidden here")
    total = sum(map(int, perf("script", "-i", "data", "-F", "period").stdout.split()))
    fields = [["-L"], ["-G", "-F", "+addr"], ["-F", "comm,period,ip,sym"], ["-G", "-F", "comm,period,ip,sym"]]
    for options in ([], ["--header", "-F", "+pid", "--ns"], ["-G"], ["-F", "-time"], ["--show-mmap-events"], *fields):
        (tmp_path / "perf.txt").write_text(perf("script", "-i", "data", *options).stdout)
        stacks = causal.folded("perf.txt")
        assert sum(stacks.values()) == total > 0, options
        assert {stack.split(";")[0] for stack in stacks} == {"sh"}, options


def test_diff_of_a_rotated_recordings_halves_names_the_slowed_function_first(causal, build):
    causal("record", "--rotate", "500ms", "--rate", "499", "--", build("slower_halfway.c"), 3, 8)
    table = causal("diff", "--split", "50%", "profiles").stdout
    assert "per visit of 'request'" in table
    assert table.split("function\n")[1].splitlines()[0].endswith("render")
