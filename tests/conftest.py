"""What every test run shares. The fixtures are in e2e/harness.py."""

import signal

# A signal that is ignored here (under nohup, or in a background job) would be ignored by the product too.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
