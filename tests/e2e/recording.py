"""What the tests of record, stacks and top share."""

import contextlib
import subprocess


@contextlib.contextmanager
def running(*command):
    """A program of tests/programs/record, once it is ready to be attached to."""
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def weight_of(folded, *functions):
    """The weight of the stacks that hold these frames, in this order."""

    def holds(stack):
        frames = iter(stack.split(";"))
        return all(function in frames for function in functions)

    return sum(weight for stack, weight in folded.items() if holds(stack))


def wait_at(report, function):
    """The longest wait of a JSON report with this function on its stack."""
    waits = report["time"]["waits"]
    return max(
        (wait for wait in waits["stuck"] + waits["idle"] if function in wait["stack"]), key=lambda w: w["amount"]
    )
