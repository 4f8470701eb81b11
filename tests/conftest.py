"""What all Python tests share."""

import signal


def pytest_configure():
    # `nohup` and a script's `&` ignore these signals, and every program that a test starts would inherit that.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
