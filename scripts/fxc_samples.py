#!/usr/bin/env python3
"""Extracts bytecode made by Microsoft's FXC from the programs in Debian's vkd3d packages.

Usage: fxc_samples.py FOLDER

Each shader becomes FOLDER/<program>.<checksum>.dxbc. Tests that need the files skip without them.
The packages come from the system's own apt sources, through private lists, so root is not needed.
"""

import platform
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

PACKAGES = ["vkd3d-demos", "libvkd3d1"]
# Magic, checksum, version and size.
HEADER = struct.Struct("<4s16sII")


def run(command: list[str], folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def source_lines(folder: Path) -> str:
    """A deb line for each configured source that serves this release of the distribution."""
    codename = platform.freedesktop_os_release().get("VERSION_CODENAME")
    fields = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    targets = run(["apt-get", "indextargets", "--no-release-info", "--format", fields], folder)
    lines = {line for line in targets.splitlines() if line.split()[1:] == [codename, "main"]}
    return "".join(f"deb {line}\n" for line in sorted(lines))


def download(folder: Path) -> Path:
    """Unpacks the packages below the folder, and returns where."""
    for name in ("lists/partial", "cache", "parts"):
        (folder / name).mkdir(parents=True)
    (folder / "sources.list").write_text(source_lines(folder))
    settings = {
        "Dir::Etc::SourceList": "sources.list",
        "Dir::Etc::SourceParts": "parts",
        "Dir::State::Lists": "lists",
        "Dir::Cache": "cache",
    }
    apt = ["apt-get"] + [f"-o{key}={folder / name}" for key, name in settings.items()]
    run([*apt, "update"], folder)
    run([*apt, "download", *PACKAGES], folder)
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
        detail = getattr(error, "stderr", None) or error
        print(f"Could not get {' and '.join(PACKAGES)}: {str(detail).strip()}", file=sys.stderr)
        return 1
    stamp.touch()
    print(f"Extracted {count} shaders into {output}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
