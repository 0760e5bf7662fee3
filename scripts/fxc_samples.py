#!/usr/bin/env python3
"""Extracts bytecode made by Microsoft's FXC from the programs in Debian's vkd3d packages.

Usage: fxc_samples.py FOLDER

Each shader becomes FOLDER/<program>.<checksum>.dxbc. Tests that need the files skip without them.
The packages come from the system's own apt sources, through private lists, so root is not needed.
"""

import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from private_apt import PrivateApt, explain, run

PACKAGES = ["vkd3d-demos", "libvkd3d1"]
# Magic, checksum, version and size.
HEADER = struct.Struct("<4s16sII")


def download(folder: Path) -> Path:
    """Unpacks the packages below the folder, and returns where."""
    PrivateApt(folder).get("download", *PACKAGES)
    for package in folder.glob("*.deb"):
        run(["dpkg-deb", "--extract", package.name, "root"], folder)
    return folder / "root"


def shaders(data: bytes) -> Iterator[tuple[str, bytes]]:
    """Each DXBC container in the bytes, with the start of its checksum."""
    start = -1
    while 0 <= (start := data.find(b"DXBC", start + 1)) <= len(data) - HEADER.size:
        _, checksum, version, size = HEADER.unpack_from(data, start)
        if version == 1 and HEADER.size < size <= len(data) - start:
            yield checksum[:4].hex(), data[start : start + size]


def extract(root: Path, output: Path) -> int:
    found = {
        f"{path.name.partition('.')[0]}.{checksum}": blob
        for path in root.rglob("*")
        if path.is_file() and not path.is_symlink()
        for checksum, blob in shaders(path.read_bytes())
    }
    output.mkdir(parents=True, exist_ok=True)
    for name, blob in found.items():
        (output / f"{name}.dxbc").write_bytes(blob)
    return len(found)


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    output = Path(sys.argv[1])
    stamp = output / "complete"
    if stamp.exists():
        return 0
    try:
        with tempfile.TemporaryDirectory() as folder:
            count = extract(download(Path(folder)), output)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"Could not get {' and '.join(PACKAGES)}: {explain(error)}", file=sys.stderr)
        return 1
    stamp.touch()
    print(f"Extracted {count} shaders into {output}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
