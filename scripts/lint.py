"""Runs every static check, or the formatters. `./dev lint` and `./dev format` prepare for it and call it."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import layers
from tidy import Tidy

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weft-lint"
CLANG_FORMAT = "clang-format-19"
SHELL_SCRIPTS = ("dev", ".ci/run", ".sh", ".bash")


def project_files(paths: list[Path]) -> list[str]:
    """The files under the paths that git tracks or would track, relative to the checkout."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listing = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False)
    if listing.returncode != 0:
        sys.exit("The lint finds its files with git, so it needs a git checkout.")
    files = sorted({file for file in listing.stdout.split("\0") if (ROOT / file).is_file()})
    chosen: list[str] = []
    for path in paths:
        below = [file for file in files if (ROOT / file).is_relative_to(path.resolve())]
        if not below:
            sys.exit(f"{path} is neither a file nor a folder of the project.")
        chosen += below
    return chosen


def find_ruff() -> str:
    """Debian 12 does not package ruff, so it may come from conda-forge."""
    environment = CACHE / "ruff"
    if found := shutil.which("ruff") or shutil.which(f"{environment}/bin/ruff"):
        return found
    options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    command = ["micromamba", "create", *options, "--prefix", str(environment), "ruff"]
    if not shutil.which("micromamba") or subprocess.run(command, check=False).returncode != 0:
        sys.exit("ruff is missing, and micromamba could not supply it. Put it on PATH: pipx install ruff")
    return str(environment / "bin/ruff")


def run(*command: str) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def check_includes(*files: str) -> bool:
    messages = [message for file in files for message in layers.check(file, (ROOT / file).read_text())]
    for message in messages:
        print(message)
    return not messages


def check_tidy(*files: str) -> bool:
    tidy = Tidy(ROOT, ROOT / "build/default", CACHE / "clang-tidy")
    clean = True
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for complaints in filter(None, pool.map(tidy.check, files)):
            print(complaints, flush=True)
            clean = False
    tidy.forget_unused()
    return clean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", action="store_true", help="rewrite the layout instead of checking")
    parser.add_argument("paths", nargs="*", type=Path, default=[ROOT], help="files or folders (default: all)")
    arguments = parser.parse_args()
    files = project_files(arguments.paths)

    cpp, python = (".h", ".c", ".cpp"), (".py",)
    steps: list[tuple[str, tuple[str, ...], Callable[..., bool]]]
    if arguments.format:
        steps = [
            ("clang-format", cpp, lambda *names: run(CLANG_FORMAT, "-i", *names)),
            ("ruff format", python, lambda *names: run(find_ruff(), "format", "--quiet", *names)),
        ]
    else:
        steps = [
            ("clang-format", cpp, lambda *names: run(CLANG_FORMAT, "--dry-run", "--Werror", *names)),
            ("includes", cpp, check_includes),
            ("ruff format", python, lambda *names: run(find_ruff(), "format", "--quiet", "--diff", *names)),
            ("ruff", python, lambda *names: run(find_ruff(), "check", "--quiet", *names)),
            ("mypy", python, lambda *names: run("mypy", "--no-error-summary", *names)),
            ("shellcheck", SHELL_SCRIPTS, lambda *names: run("shellcheck", *names)),
            ("clang-tidy", (".c", ".cpp"), check_tidy),
        ]

    failed = []
    for name, endings, step in steps:
        if chosen := [file for file in files if file.endswith(endings)]:
            print(f"{name}: {len(chosen)} file(s)", flush=True)
            if not step(*chosen):
                failed.append(name)
    if failed:
        print(f"Failed: {', '.join(failed)}.")
    if any("format" in name for name in failed):
        print("./dev format mends the layout.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
