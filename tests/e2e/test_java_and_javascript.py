"""Code that a JVM or Node compiles as it runs. $JAVA and $NODE choose other versions than those on the path."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from command import PROGRAMS
from recording import running, weight_of

SOURCES = PROGRAMS / "jit"


@dataclass
class Shop:
    """One program in either language. Three quarters of its time are in `price`, and the rest is in `wrap`."""

    runtime: str
    arguments: list
    source: str
    frame: str
    unit: str

    def command(self, rounds, *flags):
        return [self.runtime, *flags, *self.arguments, rounds]

    def weight(self, folded, *functions):
        return weight_of(folded, *map(self.frame.format, functions))


def runtime_named(name):
    return shutil.which(os.environ.get(name.upper(), name)) or pytest.skip(f"{name} is not installed")


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    runtime, classes = runtime_named("java"), tmp_path_factory.mktemp("classes")
    compiler = shutil.which(Path(runtime).with_name("javac")) or pytest.skip("javac is not installed")
    subprocess.run([compiler, "-d", classes, SOURCES / "Shop.java"], check=True, timeout=120)
    return Shop(runtime, ["-cp", classes, "Shop"], "jit/Shop.java", "Shop.{}", "JVM_FreeMemory")


@pytest.fixture(scope="module")
def node():
    return Shop(runtime_named("node"), [SOURCES / "shop.js"], "jit/shop.js", "{} (shop.js)", "uv_getrusage")


@pytest.fixture(params=["java", "node"])
def shop(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def without_reading(build, causal_path):
    """Runs the command with no leave to read other processes, and then removes the perf maps that were written."""
    profiles = []

    def run(causal, *arguments):
        command = [build("record/deny.c"), "process_vm_readv", causal_path, *map(str, arguments)]
        done = subprocess.run(command, cwd=causal.folder, capture_output=True, text=True, timeout=60, check=False)
        assert done.returncode == 3, done.stderr
        profiles.append(causal.report())
        return " ".join(done.stderr.split())

    yield run
    for pid in {thread["pid"] for profile in profiles for thread in profile["time"]["threads"]}:
        Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)


def assert_whole_and_named(shop, cpu):
    hot = shop.weight(cpu, "mix")
    assert 0.55 < shop.weight(cpu, "price", "mix") / hot < 0.9
    assert shop.weight(cpu, "price", "mix") + shop.weight(cpu, "wrap", "mix") > 0.95 * hot
    assert weight_of(cpu, "[truncated]", shop.frame.format("mix")) < 0.02 * hot


def test_stacks_are_whole_and_named_with_no_flag(causal, shop):
    done = causal("record", "--", *shop.command(500), status=3)
    assert "-g" not in done.stderr.split()
    assert_whole_and_named(shop, causal.folded())


def test_so_are_those_of_a_node_that_was_running(causal, node):
    with running(*node.command(60_000)) as program:
        causal("record", "--pid", program.pid, "--duration", "800ms", "--rate", 499)
        assert program.poll() is None
    assert_whole_and_named(node, causal.folded())


def test_a_jvm_that_was_running_shows_its_work_and_its_waits_and_is_told_the_flag(causal, java, line_of):
    with running(*java.command(60_000)) as program:
        listing = causal("stacks", program.pid).stdout
        done = causal("record", "--pid", program.pid, "--duration", "600ms")
        assert program.poll() is None
    assert line_of(java.source, "// waits") in listing
    cpu = causal.folded()
    assert java.weight(cpu, "main", "serve") > 0.9 * java.weight(cpu, "serve") > 0
    assert "-XX:+DebugNonSafepoints" in done.stderr


def test_an_inlined_function_stays_a_target_when_it_is_compiled_again(causal, shop):
    causal("run", "--progress", shop.unit, "--function", "price", "--speedup", 50, "--", *shop.command(1600), status=3)
    (price,) = causal.report()["points"][0]["functions"]
    gain = price["curve"][-1]
    assert gain["gain"] > 10
    assert gain["low"] - 6 < 36 < gain["high"] + 6


def test_advice_is_in_the_words_of_the_language(causal, shop):
    done = causal("run", "--", *shop.command(20), status=3)
    assert shop.unit in done.stderr
    assert not {"-g", "Cargo,", "CAUSAL_PROGRESS"} & set(done.stderr.split())


def test_a_jvm_that_cannot_be_read_is_named_by_the_map_that_it_writes_at_exit(causal, java, without_reading):
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit"]
    if subprocess.run([java.runtime, *flags, "-XX:-DumpPerfMapAtExit", "-version"], check=False).returncode != 0:
        pytest.skip("a JVM writes such a map from Java 17")
    assert "-XX:+DumpPerfMapAtExit" in without_reading(causal, "record", "--", *java.command(100))
    assert "no names" not in without_reading(causal, "record", "--", *java.command(500, *flags, "-XX:-Inline"))
    assert java.weight(causal.folded(), "price", "mix") > 0


def test_a_node_that_cannot_be_read_is_named_by_its_map(causal, node, without_reading):
    assert "--perf-basic-prof" in without_reading(causal, "record", "--", *node.command(100))
    flags = ["--perf-basic-prof", "--no-turbo-inlining"]
    assert "no names" not in without_reading(causal, "record", "--", *node.command(300, *flags))
    assert node.weight(causal.folded(), "mix") > 0
