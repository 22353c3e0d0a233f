"""Check that each folder under src/ includes only itself and the folders that it may use."""

import re
import sys
from pathlib import Path

# A folder may use those before it in meson.build. These may use less than that.
NARROWER = {
    "output": {"base"},
    "contract": {"base"},
    "suspect": {"base", "contract"},
    "state": {"base", "contract"},
    "store": {"base", "contract", "state", "core"},
    "git": {"base"},
    "scan": {"base", "git"},
    "tree": {"base", "output", "git", "scan"},
    "lists": {"base", "contract"},
    "agents": {"base"},
    "install": {"base", "agents"},
    "view": {"base", "contract", "state"},
    "front": {"base", "lists", "commands"},  # lists reads the YAML of the settings files
}
# The drivers share what lies below them, and never use each other.
DRIVERS = {"runner", "hooks", "session"}


def main() -> int:
    listing = Path("meson.build").read_text().partition("foreach folder : [")[2].partition("]")[0]
    order = re.findall(r"'(\w+)'", listing)
    faults = []
    for path in sorted(Path("src").glob("*/**/*.[ch]")):
        folder = path.parts[1]
        allowed = NARROWER.get(folder, set(order[: order.index(folder)]))
        if folder in DRIVERS:
            allowed = allowed - DRIVERS
        allowed = allowed | {folder}
        for number, line in enumerate(path.read_text().splitlines(), 1):
            included = re.match(r'#\s*include "([^"/]+)/', line)
            if included and included[1] not in allowed:
                faults.append(f"{path}:{number}: {folder}/ may not include {included[1]}/")
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
