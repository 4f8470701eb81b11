"""The live view, in a real pseudo-terminal."""

import contextlib
import os
import select
import signal
import subprocess
import termios
import time

import pytest
from recording import running

ENTER, LEAVE = b"\x1b[?1049h", b"\x1b[?25h\x1b[?1049l"


class Terminal:
    def __init__(self, keyboard, screen, process):
        self.keyboard, self.screen, self.process = keyboard, screen, process

    def expect(self, text):
        seen = b""
        deadline = time.monotonic() + 60
        while text not in seen:
            assert select.select([self.keyboard], [], [], 20)[0] and time.monotonic() < deadline, seen[-2000:]
            seen += os.read(self.keyboard, 1)

    def press(self, keys):
        os.write(self.keyboard, keys)

    def echoes(self):
        return bool(termios.tcgetattr(self.screen)[3] & termios.ECHO)


@pytest.fixture
def terminal(causal, build):
    keyboard, screen = os.openpty()
    termios.tcsetwinsize(screen, (30, 120))
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, keyboard)
        stack.callback(os.close, screen)
        program = stack.enter_context(running(build("record/known_waits.c"), 600))
        command = [causal.path, "top", "--pid", str(program.pid)]
        environment = {**os.environ, "TERM": "xterm"}
        options = {"stdin": screen, "stdout": screen, "env": environment, "cwd": causal.folder, "process_group": 0}
        top = stack.enter_context(subprocess.Popen(command, **options))
        stack.callback(top.kill)
        opened = Terminal(keyboard, screen, top)
        opened.expect(ENTER)
        assert not opened.echoes()
        yield opened


def test_keys_switch_view_and_thread(terminal):
    terminal.expect(b"spin")
    terminal.expect(b"wait_for_lock")
    terminal.press(b"l")
    terminal.expect(b"feeder")
    terminal.press(b"cT")
    terminal.expect(b"thread subject")
    terminal.press(b"q")
    terminal.expect(LEAVE)
    assert terminal.process.wait() == 0
    assert terminal.echoes()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGALRM])
def test_a_signal_leaves_the_terminal_as_it_was(terminal, number):
    terminal.process.send_signal(number)
    terminal.expect(LEAVE)
    terminal.process.wait()
    assert terminal.echoes()


def test_it_can_be_suspended(terminal):
    terminal.process.send_signal(signal.SIGTSTP)
    terminal.expect(LEAVE)
    os.waitpid(terminal.process.pid, os.WUNTRACED)
    assert terminal.echoes()
    terminal.process.send_signal(signal.SIGCONT)
    terminal.expect(ENTER)
    assert not terminal.echoes()


def test_a_pipe_gets_plain_text(causal, build):
    with running(build("record/known_waits.c"), 60) as program:
        text = causal("top", "--pid", program.pid, "--duration", "1s").stdout
    assert "spin" in text
    assert "take_nap" in text
    assert "\x1b" not in text
