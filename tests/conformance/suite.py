"""Gets Wine's Direct3D 11 tests from Debian's source package, and builds them as a module in the cache."""

import hashlib
import os
import re
import sys
import tempfile
from pathlib import Path

from private_apt import PrivateApt, run

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weft-conformance"
# Debian 12 has Wine 8.0. Later releases get the same file, so that the count means one thing.
RELEASE = "bookworm"
SOURCE_IN_ARCHIVE = "dlls/d3d11/tests/d3d11.c"

# A statement of the suite's entry point that runs a function, or queues it for one or more feature levels.
STATEMENT = re.compile(r"^    ((?:queue_\w+\([^;]*?)?\btest_(\w+)(?:\(\)|\));)", re.MULTILINE)


def get_source() -> Path:
    source = CACHE / RELEASE / "d3d11.c"
    if not source.exists():
        print("Getting Debian's wine source package.", file=sys.stderr)
        source.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as name:
            folder = Path(name)
            PrivateApt(folder, "deb-src", RELEASE).get("source", "--download-only", "wine")
            archive = next(folder.glob("wine_*.orig.tar.*"))
            member = ["--strip-components=1", "--wildcards", f"*/{SOURCE_IN_ARCHIVE}"]
            run(["tar", "--extract", "--no-same-owner", "--file", archive.name, *member], folder)
            (folder / SOURCE_IN_ARCHIVE).replace(source)
    return source


def find_functions(text: str) -> dict[str, str]:
    """The name of each test function, with the statement by which the suite starts it."""
    return {name: statement for statement, name in STATEMENT.findall(text.partition("\nSTART_TEST(")[2])}


def wrapper(source: Path, functions: dict[str, str]) -> str:
    lines = [f'#include "{source.name}"']
    for name, statement in functions.items():
        lines.append(f"void run_{name}(void) {{ use_mt = FALSE; {statement} run_queued_tests(); }}")
    return "\n".join(lines) + "\n"


def build_module(source: Path, functions: dict[str, str], headers: Path) -> Path:
    """The module links to nothing, so it serves every build of Weft that has the same headers."""
    text = wrapper(source, functions)
    key = hashlib.sha256(text.encode())
    for file in [source, *sorted(HERE.rglob("*.h")), *sorted(headers.rglob("*.h"))]:
        key.update(file.read_bytes())
    module = CACHE / f"d3d11-{key.hexdigest()[:16]}.so"
    if not module.exists():
        print(f"Compiling {source}.", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=CACHE) as name:
            folder = Path(name)
            (folder / "wrapper.c").write_text(text)
            includes = [f"-I{path}" for path in (source.parent, HERE, headers)]
            options = ["-std=gnu17", "-O0", "-g1", "-w", "-shared", "-fPIC"]
            run(["gcc", *options, *includes, "wrapper.c", "-o", "module.so", "-lm"], folder)
            (folder / "module.so").replace(module)
    return module
