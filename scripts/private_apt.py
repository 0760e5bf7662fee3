"""Runs apt-get on the system's Debian mirror with private lists, so it needs no root and changes nothing."""

import platform
import subprocess
from pathlib import Path


def run(command: list[str], folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def explain(error: OSError | subprocess.CalledProcessError) -> str:
    return str(getattr(error, "stderr", None) or error).strip()


def codename() -> str | None:
    return platform.freedesktop_os_release().get("VERSION_CODENAME")


def mirrors(release: str | None = None) -> list[str]:
    """The configured sources that serve a release. apt reads them, so either list format will do."""
    fields = "$(REPO_URI) $(RELEASE) $(COMPONENT)"
    targets = run(["apt-get", "indextargets", "--no-release-info", "--format", fields], Path("/"))
    rows = [line.split() for line in targets.splitlines()]
    return sorted({row[0] for row in rows if row[1:] == [release or codename(), "main"]})


class PrivateApt:
    """Downloads into a folder. `kind` is deb or deb-src, and `release` defaults to the system's."""

    def __init__(self, folder: Path, kind: str = "deb", release: str | None = None) -> None:
        self._folder = folder
        for name in ("lists/partial", "cache", "parts"):
            (folder / name).mkdir(parents=True)
        lines = [f"{kind} {mirror} {release or codename()} main\n" for mirror in mirrors()]
        (folder / "sources.list").write_text("".join(lines))
        self.get("update")

    def get(self, *arguments: str) -> None:
        settings = {
            "Dir::Etc::SourceList": "sources.list",
            "Dir::Etc::SourceParts": "parts",
            "Dir::State::Lists": "lists",
            "Dir::Cache": "cache",
        }
        options = [f"-o{key}={self._folder / name}" for key, name in settings.items()]
        run(["apt-get", *options, *arguments], self._folder)
