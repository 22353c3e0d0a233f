"""Print the closing line of a test run from a folder of JUnit reports: tally.py FOLDER BROKEN.

BROKEN counts the runners that failed. Each is a failure even if no report shows one, as after a crash or a leak.
"""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def verdict(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    return "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"


def main(folder: Path, broken: int) -> int:
    counts = Counter(verdict(case) for path in folder.iterdir() for case in ElementTree.parse(path).iter("testcase"))
    failed = max(counts["failed"], broken)
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {failed} failed{skipped}")
    return 1 if failed or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
