"""Prints what a program can see of a function and of the interpreter, which counting must not change."""

import builtins
import inspect
import marshal
import os
import pickle
import sys
import traceback
import types

import cloudpickle


def work(items: list[int], fails: bool = False) -> int:
    """Has a cell, a loop and handlers."""
    total = 0
    try:
        while items:
            total += (lambda: items.pop())()
        return total // (not fails)
    finally:
        items.append(total)


def events_of(install) -> list[tuple[str, str, int]]:
    events = []

    def note(frame, event, _):
        events.append((frame.f_code.co_name, event, frame.f_lineno))
        return note

    install(note)
    work([1, 2])
    install(None)
    return events


def run_text() -> None:
    local = 5  # noqa: F841
    exec(compile("print(local)", "text", "exec"))


print(sys.gettrace(), sys.getprofile(), sys.path, sorted(sys.modules), sorted(set(os.environ) - {"LD_PRELOAD"}))
print(events_of(sys.settrace), events_of(sys.setprofile))
print(work.__doc__, inspect.signature(work), inspect.getsourcelines(work))
print(sorted({line for _, _, line in work.__code__.co_lines() if line}))
try:
    work([1], fails=True)
except ZeroDivisionError:
    traceback.print_exc(file=sys.stdout)
print(pickle.loads(cloudpickle.dumps(work))([3, 4]))
print(types.FunctionType(marshal.loads(marshal.dumps(work.__code__)), vars(builtins))([5], False))
print(exec, inspect.signature(exec), pickle.loads(pickle.dumps(exec)) is exec)
run_text()
