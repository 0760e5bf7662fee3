"""Runs clang-tidy, and remembers clean results by content, so that any clone can reuse them."""

import hashlib
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

# Earlier versions run every check over the standard headers too, and take three times as long.
PROGRAM = "clang-tidy-22"
UNUSED_ENTRY_SECONDS = 30 * 24 * 60 * 60

# With -H, the compiler lists each header that it opens, after one dot for each level of nesting.
HEADER_LINE = re.compile(r"^\.+ (.+)\n", re.MULTILINE)
PRECOMPILED = re.compile(r"-include\w+_prefix\.h")


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Tidy:
    """An entry is keyed by the tool, its settings, the command and the source, and lists the headers read."""

    def __init__(self, root: Path, build: Path, cache: Path) -> None:
        self._root = root
        self._build = build
        self._cache = cache
        self._digests: dict[str, str | None] = {}
        self._version = subprocess.check_output([PROGRAM, "--version"], text=True)
        database = json.loads((build / "compile_commands.json").read_text())
        self._commands = {Path(entry["file"]).resolve(): entry["command"] for entry in database}
        cache.mkdir(parents=True, exist_ok=True)

    def check(self, source: str) -> str:
        """Returns the complaints about a source, given relative to the checkout; nothing if it is clean."""
        if self._root / source not in self._commands:
            return f"{source}: no CMake target compiles this file."
        if self.is_known_clean(source):
            return ""
        entry, started = self._entry(source), time.time()
        command = [PROGRAM, "--quiet", "-p", str(self._build), "--extra-arg=-H", source]
        # Clang blames us for a deprecated call inside libstdc++ 12's stable_sort. g++ reports real ones.
        command.append("--extra-arg=-Wno-deprecated-declarations")
        precompiled = PRECOMPILED.findall(self._commands[self._root / source])
        command += [f"--removed-arg={flag}" for flag in precompiled]
        result = subprocess.run(command, cwd=self._root, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            remarks = HEADER_LINE.sub("", result.stderr)
            return f"{result.stdout}{remarks}{source}: {PROGRAM} ended with status {result.returncode}."
        headers = {(self._build / header).resolve() for header in HEADER_LINE.findall(result.stderr)}
        # A file that was saved during the run may not be the one that was checked.
        if all(file.stat().st_mtime <= started for file in (self._root / source, *headers)):
            self._remember(entry, headers)
        return ""

    def is_known_clean(self, source: str) -> bool:
        entry = self._entry(source)
        try:
            headers = dict(json.loads(entry.read_text()))
        except (OSError, ValueError, TypeError):
            return False
        entry.touch()
        return all(self._digest(header) == expected for header, expected in headers.items())

    def forget_unused(self) -> None:
        for entry in self._cache.glob("*.json"):
            if entry.stat().st_mtime < time.time() - UNUSED_ENTRY_SECONDS:
                entry.unlink(missing_ok=True)

    def _entry(self, source: str) -> Path:
        command = self._commands[self._root / source].replace(str(self._root), "")
        settings = [self._digest(str(folder / ".clang-tidy")) for folder in Path(source).parents]
        key = json.dumps([self._version, settings, command, source, self._digest(source)])
        return self._cache / f"{digest(key.encode())}.json"

    def _digest(self, path: str) -> str | None:
        if path not in self._digests:
            file = self._root / path
            self._digests[path] = digest(file.read_bytes()) if file.is_file() else None
        return self._digests[path]

    def _remember(self, entry: Path, headers: set[Path]) -> None:
        names = [str(header).removeprefix(f"{self._root}/") for header in headers]
        with tempfile.NamedTemporaryFile("w", dir=self._cache, delete=False) as file:
            json.dump({name: self._digest(name) for name in names}, file)
        os.replace(file.name, entry)
