import signal


def pytest_configure():
    # A shell's background job starts with Ctrl-C ignored, and would pass that on to the tests of it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
