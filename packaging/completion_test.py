"""Asks bash, zsh and fish to complete lines of the program WEFT_COMMAND."""

import os
import shlex
import tempfile
import unittest
from pathlib import Path

from check_install import ROOT, run

SCRIPTS = ROOT / "packaging/completion"
ENVIRONMENT = {**os.environ, "PATH": f"{Path(os.environ['WEFT_COMMAND']).parent}:{os.environ['PATH']}"}
FILES = ["wall.png"]

# What follows "weft ", and the words that are offered. FILES is for the files of the current folder.
CASES = [
    ("te", ["texture"]),
    ("texture ", ["convert", "info", "sheet"]),
    ("help texture s", ["sheet"]),
    ("--v", ["--version"]),
    ("compare --t", ["--tolerance"]),
    ("run --frames 3 --adapter ", ["cpu", "gpu", "reference"]),
    ("texture convert a.png -f bc6", ["bc6h"]),
    ("texture info ", FILES),
    ("compare a b --diff ", FILES),
    ("run -- ./app ", FILES),
]


class CompletionTest(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = self.home / "work"
        self.folder.mkdir()
        (self.folder / FILES[0]).touch()

    def offers(self, *command: str) -> list[str]:
        output = run(*command, env={**ENVIRONMENT, "HOME": str(self.home)}, cwd=self.folder)
        return [line.replace(":", "\t").split("\t")[0] for line in output.splitlines() if line]

    def test_bash(self) -> None:
        for line, expected in CASES:
            words = ["weft", *line.split(" ")]
            script = f"source {shlex.quote(str(SCRIPTS))}/weft.bash; COMP_WORDS=({shlex.join(words)})"
            script += f'; COMP_CWORD={len(words) - 1}; _weft weft; printf "%s\\n" "${{COMPREPLY[@]}}"'
            # Bash itself lists the files when there is no offer.
            self.assertEqual(self.offers("bash", "-c", script) or FILES, expected, line)

    def test_zsh(self) -> None:
        # These stand in for the two functions of zsh's completion system, which work only in its line editor.
        system = "_describe() { print -rl -- ${(P)2} }; _files() { print -rl -- * }"
        for line, expected in CASES:
            words = ["weft", *line.split(" ")]
            script = f"{system}; words=({shlex.join(words)}); CURRENT={len(words)}"
            script += f"; source {shlex.quote(str(SCRIPTS))}/weft.zsh"
            self.assertEqual(self.offers("zsh", "-f", "-c", script), expected, line)

    def test_fish(self) -> None:
        for line, expected in CASES:
            script = f"source {shlex.quote(str(SCRIPTS))}/weft.fish; complete --do-complete 'weft {line}'"
            self.assertEqual(self.offers("fish", "--no-config", "-c", script), expected, line)


if __name__ == "__main__":
    unittest.main()
