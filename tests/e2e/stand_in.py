"""A stand-in for a host's terminal program. It draws $OUT/screen, and logs each byte that it gets to $OUT/typed.

A paste makes $OUT/after-paste the screen, if there is one. {now} is a running clock. Ctrl-D ends it.
"""

import os
import select
import sys
import time
import tty
from pathlib import Path

out = Path(sys.argv[0]).parents[1]
tty.setcbreak(0)
shown = None
while True:
    if (screen := (out / "screen").read_text().replace("{now}", str(time.time()))) != shown:
        shown = screen
        print("\x1b[?2004h\x1b[H\x1b[2J" + screen, end="", flush=True)
    if select.select([0], [], [], 0.05)[0]:
        typed = os.read(0, 4096)
        if typed in (b"", b"\x04"):
            break
        with open(out / "typed", "ab") as log:
            log.write(typed)
        if (out / "after-paste").exists():
            (out / "after-paste").replace(out / "screen")
