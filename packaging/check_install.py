"""Builds and runs the demo outside the checkout, against each way of getting Weft."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PUBLISHED = ROOT / "docs/images/filtering.png"
# Compilers round the demo's own matrices differently, which moves a few pixels of edges.
DEMO_TOLERANCE = "--tolerance 2 --max-pixels 2000"


def run(*command: str | Path, env: dict[str, str] | None = None, cwd: Path | None = None) -> str:
    result = subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        words = " ".join(map(str, command))
        raise AssertionError(f"{words} gave {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def make_package(build: Path, folder: Path) -> Path:
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", folder)
    return next(folder.glob("weft_*.deb"))


def copy_demo(folder: Path) -> Path:
    source = folder / "demo"
    shutil.copytree(ROOT / "packaging/demo", source)
    for name in ("common", "filtering"):
        shutil.copytree(ROOT / "examples" / name, source / name)
    return source


def draw_demo(folder: Path, weft: Path, *options: str) -> None:
    """Builds the demo with these CMake options, runs it, and has the command `weft` check its picture."""
    build = folder / "demo-build"
    run("cmake", "-GNinja", "-S", copy_demo(folder), "-B", build, *options)
    run("cmake", "--build", build)
    run(build / "demo", folder / "demo.png", env={"WEFT_ADAPTER": "cpu"}, cwd=folder)
    run(weft, "compare", folder / "demo.png", PUBLISHED, *DEMO_TOLERANCE.split(), env={})


def from_package(folder: Path) -> None:
    """Unpacks it without installing. fresh_debian.py installs it with apt, which tests its dependencies."""
    run(ROOT / "dev", "package")
    run("dpkg-deb", "--extract", next(ROOT.glob("build/minimal/weft_*.deb")), folder / "root")
    draw_demo(folder, folder / "root/usr/bin/weft", f"-DCMAKE_PREFIX_PATH={folder}/root/usr")


def from_moved_prefix(folder: Path) -> None:
    run(ROOT / "dev", "install", folder / "first")
    prefix = (folder / "first").rename(folder / "moved here")
    draw_demo(folder, prefix / "bin/weft", f"-DCMAKE_PREFIX_PATH={prefix}")


def from_fetch_content(folder: Path) -> None:
    """Takes the last commit, without any change that is not committed."""
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    weft = folder / "demo-build/_deps/weft-build/bin/weft"
    draw_demo(folder, weft, f"-DWEFT_GIT_URL={ROOT.as_uri()}", f"-DWEFT_GIT_TAG={commit}")


WAYS: dict[str, Callable[[Path], None]] = {
    "deb": from_package,
    "prefix": from_moved_prefix,
    "fetch": from_fetch_content,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev check-install", description=__doc__)
    parser.add_argument("ways", nargs="*", metavar="WAY", help=f"of {', '.join(WAYS)} (default: all)")
    ways = parser.parse_args().ways or list(WAYS)
    if unknown := [way for way in ways if way not in WAYS]:
        parser.error(f"there is no way {unknown[0]}; there are {', '.join(WAYS)}")
    for way in ways:
        print(f"{way}: building", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            try:
                WAYS[way](Path(folder))
            except AssertionError as failure:
                sys.exit(f"{way}: {failure}")
        print(f"{way}: the demo draws the published picture", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
