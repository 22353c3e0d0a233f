"""The pinned npm programs that tests run. Each set is a tests/tools/NAME/package.json."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

MANIFESTS = Path(__file__).resolve().parent / "tools"
CACHE = Path(os.environ.get("RAPHAEL_TEST_CACHE") or Path.home() / ".cache" / "raphael-tests")


def npm_tools(name):
    """The folder whose node_modules holds the set. It is installed once, and shared: do not write to it."""
    sources = sorted(path for path in (MANIFESTS / name).glob("*") if path.is_file())
    assert sources, f"no package.json in {MANIFESTS / name}"
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    folder = CACHE / f"{name}-{digest[:16]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "installed").exists():
            install(sources, folder)
    return folder


def install(sources, folder):
    print(f"Installing {sources[0].parent} with npm into {folder}", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for source in sources:
        shutil.copy(source, folder)
    subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=folder, stdin=subprocess.DEVNULL, check=True)
    (folder / "installed").touch()
