"""The `pavane` command, also as `python -m pavane`."""

import signal
import sys

from pavane import _native


def main() -> None:
    # The command answers Ctrl-C itself. Python's handler would only speak after it, with a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(sys.argv))


if __name__ == "__main__":
    main()
