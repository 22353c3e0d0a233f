#!/usr/bin/env python3
"""Write the files under assets/ and skills/ as the C table of base/assets.h: embed.py ROOT OUTPUT DEPFILE."""

import os
import sys
from pathlib import Path


def main(root: Path, output: Path, depfile: Path) -> None:
    folders = [root / "assets", root / "skills"]
    entries = sorted(path for folder in folders for path in folder.rglob("*"))
    lines = ['#include "base/assets.h"']
    rows = []
    for number, path in enumerate(path for path in entries if path.is_file()):
        data = path.read_bytes()
        executable = "true" if os.access(path, os.X_OK) else "false"
        lines.append(f"static const unsigned char data{number}[] = {{{','.join(map(str, [*data, 0]))}}};")
        rows.append(f'{{"{path.relative_to(root)}", (const char *)data{number}, {len(data)}, {executable}}},')
    output.write_text("\n".join([*lines, "const Asset ASSETS[] = {", *rows, "{0}};", ""]))
    inputs = [str(path).replace(" ", "\\ ") for path in [*folders, *entries] if path.exists()]
    depfile.write_text(f"{output}: {' '.join(inputs)}\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]))
