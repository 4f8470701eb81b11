"""Stacks that the usual tables do not cover."""

import platform

import pytest
from recording import running, weight_of

only_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 machine code")


def record(causal, how, *command):
    if how == "launched":
        causal("record", *command)
    else:
        with running(*command) as program:
            causal("record", "--pid", program.pid)
    return causal.folded()


@only_x86
@pytest.mark.parametrize("how", ["launched", "attached"])
@pytest.mark.parametrize("flags", [[], ["-O0"]])
def test_assembly_without_tables_has_its_callers(causal, build, how, flags):
    cpu = record(causal, how, build("record/no_tables.c", *flags), 0.3)
    assert weight_of(cpu, "main", "serve", "encrypt", "mix") == weight_of(cpu, "mix") > 0
    assert weight_of(cpu, "[truncated]", "mix") == 0


@only_x86
@pytest.mark.parametrize("packing", ["-gz=none", "-gz"])
def test_debug_frame_is_read(causal, build, packing):
    cpu = record(causal, "attached", build("record/no_tables.c", "-fno-asynchronous-unwind-tables", packing), 0.3)
    assert weight_of(cpu, "main", "serve", "encrypt", "mix") == weight_of(cpu, "mix") > 0
    assert weight_of(cpu, "[truncated]", "mix") == 0


@pytest.mark.parametrize("how", ["launched", "attached"])
def test_a_fiber_is_whole_from_its_first_function(causal, build, how):
    cpu = record(causal, how, build("record/shapes.c"), "fiber")
    assert {stack.split(";")[1] for stack in cpu if "in_fiber" in stack} == {"in_fiber"}
